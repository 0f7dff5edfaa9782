"""MANO's skeleton, under SMPL-X's names, and the number of its shape parameters."""

from __future__ import annotations

from typing import Literal

Side = Literal["right", "left"]

SIDES: tuple[Side, Side] = ("right", "left")
FINGERS = ("index", "middle", "pinky", "ring", "thumb")
BONES = ("wrist", *(f"{finger}{number}" for finger in FINGERS for number in (1, 2, 3)))
PARENTS = (-1, 0, 1, 2, 0, 4, 5, 0, 7, 8, 0, 10, 11, 0, 13, 14)
SHAPE_VALUES = 10  # MANO's betas


def other_side(side: Side) -> Side:
    return "left" if side == "right" else "right"
