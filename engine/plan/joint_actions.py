"""Working a hinge or a slide, as data."""

from __future__ import annotations

from .primitives import Action

JOINT_ACTIONS: dict[str, Action] = {}
