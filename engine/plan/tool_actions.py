"""Using a weapon, a long tool, or a joint in the hand, as data."""

from __future__ import annotations

from .primitives import Action

TOOL_ACTIONS: dict[str, Action] = {}
