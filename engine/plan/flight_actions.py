"""Letting a prop fly, and catching it, as data."""

from __future__ import annotations

from .primitives import Action

FLIGHT_ACTIONS: dict[str, Action] = {}
