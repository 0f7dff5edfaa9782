"""The table of grips, after the GRASP taxonomy of human grasps. A new grip needs only a row here."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..hand.joints import degrees
from ..hand.probes import PAD_NAMES

FOUR_FINGERS = ("index", "middle", "ring", "pinky")


@dataclass(frozen=True, eq=False)
class Grip:
    """A type of grasp: a range of finger poses, and the pads that touch."""

    name: str
    widths: tuple[float, float]  # of what it closes on, in metres
    narrow: Array  # (21,) hinge angles in radians, on the narrowest object
    wide: Array  # (21,) the same on the widest
    jaws: tuple[tuple[str, ...], tuple[str, ...]]  # the pads that oppose each other across that width
    pads: dict[str, float]  # all that may touch, and how much each matters
    heaviest: float = 3.0  # kg; the most that a person would choose it for
    opening: float = 1.0  # how far the fingers open before they close, as a factor on an ordinary grip's

    @cached_property
    def pad_weights(self) -> Array:
        """(len(PADS),) how much each pad matters; 0 for one that does not touch."""
        return np.array([self.pads.get(name, 0.0) for name in PAD_NAMES])

    @property
    def uses_palm(self) -> bool:
        return "palm" in self.pads

    def pose(self, share: Array) -> Array:
        """Return (..., 21) hinge angles for (...) shares, from `narrow` at 0 to `wide` at 1."""
        return self.narrow + share[..., None] * (self.wide - self.narrow)

    def width_of(self, angles: Array) -> float:
        """Return the metres that (21,) hinge angles would close on."""
        return float(np.interp(self.share_of(angles), (0, 1), self.widths))

    def share_of(self, angles: Array) -> float:
        """Return the share, from 0 to 1, whose pose is nearest to (21,) hinge angles."""
        span = self.wide - self.narrow
        return float(np.clip((angles - self.narrow) @ span / (span @ span), 0, 1))


def _finger_pads(bone: int, *weights: float) -> dict[str, float]:
    """Return pad weights for one bone (1 to 3) of each finger, from the index on."""
    return {f"{finger}{bone}": weight for finger, weight in zip(FOUR_FINGERS, weights, strict=False)}


_WRAPPED = _finger_pads(3, 1, 1, 1, 0.7) | _finger_pads(2, 0.8, 0.8, 0.8, 0.5) | _finger_pads(1, 0.6, 0.6, 0.5, 0.3)

_GRIPS = (
    Grip(
        "large wrap",
        (0.042, 0.108),
        degrees((-3, 35, 55, 32), (0, 42, 55, 34), (3, 42, 52, 32), (6, 38, 42, 28), (78, 0, 15, 20, 35)),
        degrees((0, 12, 28, 18), (0, 12, 32, 20), (1, 12, 30, 19), (3, 12, 22, 15), (82, -20, 10, 4, 18)),
        (("thumb3",), ("index3", "middle3", "middle2")),
        _WRAPPED | {"thumb3": 1.2, "thumb2": 0.5, "palm": 0.5, "web": 0.5},
    ),
    Grip(
        "small wrap",
        (0.012, 0.045),
        degrees((-3, 58, 88, 50), (0, 70, 90, 52), (2, 75, 88, 52), (4, 78, 80, 50), (55, 8, 15, 30, 45)),
        degrees((-3, 36, 58, 35), (0, 46, 60, 36), (3, 50, 58, 35), (6, 50, 50, 32), (68, 2, 15, 22, 38)),
        (("palm", "middle1"), ("middle3", "ring3")),
        _WRAPPED | {"thumb3": 0.4, "palm": 0.7, "heel": 0.4, "web": 0.4},
    ),
    Grip(
        "tool",
        (0.009, 0.042),
        degrees((-2, 34, 74, 42), (0, 56, 86, 50), (1, 72, 88, 52), (2, 83, 84, 52), (28, 12, 5, 18, 5)),
        degrees((-2, 17, 52, 32), (0, 35, 60, 37), (1, 50, 63, 39), (2, 61, 60, 37), (42, -4, 8, 12, 5)),
        (("palm", "middle1"), ("middle3", "ring3")),
        _WRAPPED | {"thumb3": 1.0, "palm": 0.5, "heel": 0.6},
    ),
    Grip(
        "sphere",
        (0.048, 0.11),
        degrees((6, 32, 45, 28), (0, 36, 48, 30), (-4, 42, 48, 30), (-7, 50, 45, 28), (65, 2, 18, 15, 25)),
        degrees((10, 12, 26, 17), (0, 10, 28, 18), (-6, 16, 28, 18), (-12, 24, 24, 16), (62, -18, 12, 5, 15)),
        (("thumb3",), ("middle3", "ring3")),
        _finger_pads(3, 1, 1, 1, 0.7)
        | _finger_pads(2, 0.6, 0.6, 0.6, 0.3)
        | {"thumb3": 1.2, "thumb2": 0.3, "palm": 0.25},
    ),
    Grip(
        "disc",
        (0.055, 0.145),
        degrees((10, 18, 45, 25), (0, 17, 48, 27), (-6, 23, 47, 26), (-10, 32, 42, 24), (62, 0, 18, 10, 18)),
        degrees((8, -8, 22, 18), (0, -10, 25, 20), (-4, -7, 25, 19), (-8, 0, 20, 15), (50, -25, 12, -4, 18)),
        (("thumb3",), ("middle3", "ring3")),
        _finger_pads(3, 1, 1, 1, 0.5) | {"thumb3": 1.3},
        heaviest=0.25,
    ),
    Grip(
        "fingertips",
        (0.004, 0.10),
        degrees((-5, 37, 52, 26), (0, 40, 58, 28), (4, 43, 60, 30), (8, 46, 58, 30), (62, 14, 20, 12, 16)),
        degrees((-2, 1, 38, 22), (0, 1, 43, 24), (2, 4, 42, 24), (5, 9, 38, 22), (68, -16, 18, 3, 14)),
        (("thumb3",), ("index3", "middle3", "middle3", "ring3")),
        _finger_pads(3, 1, 1, 0.9, 0.35) | {"thumb3": 1.4},
        heaviest=0.35,
    ),
    Grip(
        "tripod",
        (0.004, 0.055),
        degrees((0, 39, 50, 24), (0, 46, 54, 26), (2, 52, 72, 42), (5, 54, 76, 46), (56, 14, 18, 13, 17)),
        degrees((4, 19, 42, 22), (0, 22, 47, 24), (2, 34, 60, 35), (5, 42, 66, 40), (60, 1, 18, 7, 15)),
        (("thumb3",), ("index3", "middle3")),
        {"thumb3": 1.3, "index3": 1, "middle3": 1},
        heaviest=0.05,
    ),
    Grip(
        "pinch",
        (0.001, 0.03),
        degrees((0, 41, 50, 24), (0, 44, 66, 38), (1, 48, 74, 44), (3, 50, 76, 46), (48, 14, 15, 14, 18)),
        degrees((0, 26, 43, 22), (0, 34, 60, 35), (1, 42, 68, 40), (3, 46, 72, 42), (52, 4, 15, 9, 15)),
        (("thumb3",), ("index3",)),
        {"thumb3": 1.3, "index3": 1.3},
        heaviest=0.025,
        opening=0.7,
    ),
    Grip(
        "lateral",
        (0.001, 0.022),
        degrees((-3, 48, 72, 40), (0, 58, 78, 45), (2, 64, 80, 46), (4, 68, 78, 46), (26, 14, 0, 18, 22)),
        degrees((-3, 46, 68, 38), (0, 56, 76, 44), (2, 62, 78, 45), (4, 66, 76, 45), (28, -2, 0, 14, 22)),
        (("thumb3",), ("index_side",)),
        {"thumb3": 1.3, "index_side": 1.3},
        heaviest=0.15,
        opening=0.5,
    ),
    Grip(
        "hook",
        (0.003, 0.024),
        degrees((-4, 32, 82, 48), (0, 42, 84, 50), (2, 60, 88, 54), (4, 68, 84, 52), (30, 16, 4, 26, 26)),
        degrees((-4, 26, 66, 40), (0, 36, 70, 42), (2, 56, 84, 52), (4, 64, 82, 50), (34, 10, 4, 22, 24)),
        (("index1", "middle1"), ("index3", "middle3")),
        {"index2": 1, "middle2": 1, "index3": 0.4, "middle3": 0.4, "thumb3": 1.1, "ring_side": 0.4},
        heaviest=0.6,
    ),
    Grip(
        "finger hook",
        (0.002, 0.02),
        degrees((0, 32, 78, 46), (0, 52, 80, 46), (2, 60, 84, 50), (4, 64, 82, 50), (32, 16, 6, 26, 26)),
        degrees((0, 26, 66, 40), (0, 50, 76, 44), (2, 58, 82, 48), (4, 62, 80, 48), (36, 10, 6, 22, 24)),
        (("index1",), ("index3",)),
        {"index2": 1, "index3": 0.6, "thumb3": 1.2, "middle_side": 0.6},
        heaviest=0.25,
    ),
    Grip(
        "rim",
        (0.001, 0.04),
        degrees((-4, 50, 36, 16), (0, 53, 41, 18), (3, 54, 44, 20), (7, 54, 44, 22), (56, 19, 20, 10, 8)),
        degrees((-4, 34, 31, 14), (0, 36, 36, 16), (3, 37, 38, 18), (7, 38, 38, 20), (62, 6, 20, 5, 7)),
        (("thumb3",), ("index3", "index2", "middle3", "middle2")),
        _finger_pads(3, 1, 1, 0.8, 0.3) | _finger_pads(2, 0.4, 0.4) | {"thumb3": 1.4},
        opening=0.8,
    ),
    Grip(
        "writing",
        (0.005, 0.022),
        degrees((0, 40, 48, 20), (0, 54, 56, 28), (2, 62, 70, 40), (4, 66, 74, 44), (46, 12, 14, 16, 22)),
        degrees((2, 32, 44, 18), (0, 50, 54, 26), (2, 60, 68, 40), (4, 64, 72, 42), (48, 6, 14, 12, 20)),
        (("thumb3",), ("index3", "middle_side")),
        {"thumb3": 1.2, "index3": 1.2, "middle_side": 1, "web": 0.6},
        heaviest=0.1,
        opening=0.6,
    ),
    Grip(
        "trigger",
        (0.018, 0.06),
        degrees((8, 26, 66, 38), (0, 60, 80, 48), (2, 66, 78, 48), (4, 68, 70, 44), (55, 6, 15, 24, 36)),
        degrees((8, 16, 54, 32), (0, 36, 52, 32), (3, 40, 50, 32), (6, 40, 44, 28), (66, -4, 15, 14, 28)),
        (("palm", "middle1"), ("middle3", "ring3")),
        _WRAPPED | {"index1": 0, "index2": 0.1, "index3": 1.1, "thumb3": 0.5, "palm": 0.7, "heel": 0.4, "web": 0.6},
    ),
    Grip(
        "cradle",  # the fingers lie under a thing, which leaves the thumb free to work on top
        (0.006, 0.055),
        degrees((2, 34, 46, 26), (0, 46, 54, 32), (0, 52, 58, 34), (0, 56, 56, 34), (26, 8, 2, 18, 28)),
        degrees((0, 32, 42, 24), (0, 42, 50, 30), (0, 48, 54, 32), (0, 52, 52, 32), (22, -20, 4, 12, 30)),
        (("thumb3",), ("index_side", "index3")),
        {"thumb3": 1.2, "index_side": 1, "index3": 0.5, "middle3": 0.6, "ring3": 0.2, "web": 0.5},
        opening=0.6,
    ),
    Grip(
        "palm on top",
        (0.04, 0.095),
        degrees((0, 16, 24, 14), (0, 18, 26, 16), (-4, 32, 34, 22), (-2, 44, 34, 22), (38, 10, 10, 8, 10)),
        degrees((2, 12, 20, 12), (0, 12, 22, 14), (-10, 22, 28, 18), (-12, 32, 26, 18), (30, -6, 10, 6, 10)),
        (("thumb3",), ("pinky3",)),
        {"thumb3": 1.2, "index3": 1, "middle3": 1, "ring3": 0.8, "pinky3": 0.8, "palm": 0.6},
    ),
    Grip(
        "edge",  # as "palm", where the side is too low for more than the fingertips
        (0.10, 2.0),
        degrees((-3, 20, 18, 10), (0, 22, 20, 12), (3, 24, 22, 12), (6, 22, 20, 12), (40, 8, 8, 8, 10)),
        degrees((-3, 16, 16, 9), (0, 18, 18, 10), (3, 20, 20, 11), (6, 20, 18, 11), (36, 4, 8, 6, 8)),
        ((), ("index3", "middle3", "ring3")),
        _finger_pads(3, 1, 1, 1, 0.5) | {"thumb3": 0.4},
        opening=0.7,
    ),
    Grip(
        "palm",  # one of two hands that press a large prop between them
        (0.10, 2.0),
        degrees((5, 18, 20, 12), (0, 18, 22, 13), (-3, 18, 22, 13), (-5, 18, 18, 12), (15, 0, 0, 5, 8)),
        degrees((5, 8, 6, 4), (0, 8, 7, 4), (-3, 8, 7, 4), (-5, 6, 6, 4), (0, -2, -5, 2, 2)),
        ((), ("palm", "index2", "middle2", "ring2", "heel")),
        _finger_pads(3, 1, 1, 1, 0.8) | _finger_pads(2, 0.4, 0.4, 0.4) | {"thumb3": 0.8, "palm": 0.4, "heel": 0.4},
        opening=0.5,
    ),
)
_OF_ONE_TOOL = (
    Grip(
        "shears",  # the thumb and the middle finger are in the loops of scissors, and the index steadies them
        (0.02, 0.07),
        degrees((4, 34, 56, 30), (0, 48, 50, 24), (2, 58, 72, 40), (4, 62, 74, 44), (58, 10, 18, 14, 18)),
        degrees((4, 24, 52, 28), (0, 34, 44, 20), (2, 52, 70, 40), (4, 58, 72, 42), (62, -6, 18, 8, 14)),
        (("thumb3",), ("middle3",)),
        {"thumb3": 1.3, "middle3": 1.3, "index3": 0.6},
        opening=0.15,
    ),
    Grip(
        "pistol",  # as "trigger", but the index lies straight along a gun's frame
        (0.018, 0.06),
        degrees((10, 26, 14, 8), (0, 60, 80, 48), (2, 66, 78, 48), (4, 68, 70, 44), (62, 4, 15, 18, 22)),
        degrees((10, 16, 12, 6), (0, 36, 52, 32), (3, 40, 50, 32), (6, 40, 44, 28), (70, -4, 15, 12, 18)),
        (("palm", "middle1"), ("middle3", "ring3")),
        _WRAPPED | {"index1": 0.2, "index2": 0, "index3": 0.7, "thumb3": 0.5, "palm": 0.7, "heel": 0.4, "web": 0.6},
    ),
)
# The networks and the photo's prior know only these. A trained network has one output for each, in this order.
EVERYDAY_GRIPS = {grip.name: grip for grip in _GRIPS}
GRIPS = EVERYDAY_GRIPS | {grip.name: grip for grip in _OF_ONE_TOOL}


def nearest_grips(angles: Array) -> Array:
    """Return the (B,) indices in GRIPS of the everyday grips that are nearest to (B, 21) hinge angles."""
    poses = np.array([grip.pose(np.linspace(0, 1, 5)) for grip in _GRIPS])
    return np.abs(poses - angles[:, None, None]).sum(axis=3).min(axis=2).argmin(axis=1)
