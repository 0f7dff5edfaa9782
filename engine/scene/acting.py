"""How much of a character acts besides its arms. Importing this loads nothing heavy."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Acting:
    """Amounts from 0, which leaves those bones to the user, to 1."""

    gaze: float = 1.0  # the eyes, the head and the neck
    trunk: float = 1.0  # the back, and an arm that has nothing to do
    legs: float = 1.0  # the hips and the legs
