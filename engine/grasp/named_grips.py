"""The grips that a prompt can name, as data: the hand shapes that make each, and how it is told from the others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .digits import HeldOff, Nearness
from .grips import FOUR_FINGERS
from .specs import FIST

TOUCHING, AGAINST = 0.003, 0.008  # metres within which a digit is on a prop, and a palm against it
HOLLOW = 0.005  # metres over which a palm is off it
PALM = ("wrist",)
ROOTS = ("wrist", "index1", "middle1", "ring1")  # the palm, with the bones at which the fingers leave it


def _outer(digit: str) -> tuple[str, str]:
    return f"{digit}2", f"{digit}3"


@dataclass(frozen=True, eq=False)
class NamedGrip:
    called: str
    grips: dict[str, float] | None = None  # to try, and what each costs; None keeps the action's own
    touches: tuple[tuple[str, ...], ...] = ()  # groups of bones, of each of which one is on the prop
    fingers: int = 0  # how many of the four are on it, at least
    rests_on: tuple[str, ...] = ()  # bones of which one is against it
    hollow: tuple[str, ...] = ()  # bones that are all off it
    idle: HeldOff = ()
    heaviest: float = np.inf  # kg that it can lift
    settles: bool = False  # a flat prop is pinched up first, and slides into it
    handles: tuple[str, ...] = ()  # the shapes of handle of which it needs one
    palm_up: int = 0  # 1 or -1 if the palm faces up or down
    is_reversed: bool = False  # the working end leaves the fist by the little finger
    for_two: bool = False  # each of two hands may have it

    def is_made(self, near: Nearness, excused: tuple[str, ...] = ()) -> bool:
        """Return whether a hand lies on a prop as this grip does. The `excused` digits are told to stay off."""
        fingers = sum(finger in excused or near.gap(*_outer(finger)) < TOUCHING for finger in FOUR_FINGERS)
        return (
            fingers >= self.fingers
            and all(near.gap(*bones) < TOUCHING or bones[0][:-1] in excused for bones in self.touches)
            and (not self.rests_on or near.gap(*self.rests_on) < AGAINST)
            and (not self.hollow or near.gap(*self.hollow) > HOLLOW)
        )

    @property
    def needed(self) -> set[str]:
        """The digits without which it is another grip."""
        return {bones[0][:-1] for bones in self.touches}


_THUMB, _INDEX = ("thumb3",), ("index3",)
NAMED = {
    "fist": NamedGrip("a fist", FIST, fingers=3, rests_on=ROOTS, settles=True, for_two=True),
    "fingertips": NamedGrip(
        "a fingertip grip",
        {"fingertips": 0.0, "disc": 0.3, "tripod": 0.5},
        (_THUMB,),
        fingers=2,
        hollow=ROOTS,
        heaviest=3.0,
        for_two=True,
    ),
    "pinch": NamedGrip(
        "a pinch",
        {"pinch": 0.0, "tripod": 1.5},
        (_THUMB, _INDEX),
        hollow=PALM,
        idle=(("pinky", "idle"), ("ring", "idle"), ("middle", "idle")),
        heaviest=0.8,
        for_two=True,
    ),
    "tripod": NamedGrip(
        "a tripod grip",
        {"tripod": 0.0, "fingertips": 1.5},
        (_THUMB, _INDEX, ("middle3",)),
        hollow=PALM,
        idle=(("pinky", "idle"), ("ring", "idle")),
        heaviest=1.2,
        for_two=True,
    ),
    "key": NamedGrip(
        "a key grip", {"lateral": 0.0, "cradle": 1.5}, (_THUMB, ("index2",)), heaviest=1.2, settles=True, for_two=True
    ),
    "hook": NamedGrip(
        "a hook grip", {"hook": 0.0, "finger hook": 0.3}, (("index2", "index1"),), handles=("loop", "stick", "stem")
    ),
    "pen": NamedGrip("a pen grip", {"writing": 0.0}, (_THUMB, _INDEX, _outer("middle")), heaviest=0.6, settles=True),
    "palm": NamedGrip(
        "a palm grip",
        {"sphere": -0.5, "large wrap": -0.5, "palm on top": 0.0, "small wrap": 0.0},
        fingers=3,
        rests_on=PALM,
        settles=True,
        for_two=True,
    ),
    "overhand": NamedGrip("an overhand grip", palm_up=-1, for_two=True),
    "underhand": NamedGrip("an underhand grip", palm_up=1, for_two=True),
    "reverse": NamedGrip(
        "a reverse grip", FIST, fingers=3, rests_on=ROOTS, settles=True, handles=("stick",), is_reversed=True
    ),
}
