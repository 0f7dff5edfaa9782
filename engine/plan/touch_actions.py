"""Touching a thing without a grasp, as data."""

from __future__ import annotations

from .primitives import Action

TOUCH_ACTIONS: dict[str, Action] = {}
