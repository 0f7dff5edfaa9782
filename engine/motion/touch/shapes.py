"""The shapes in which a hand touches things, as data."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...arrays import Array
from ...hand.digit_gaps import INDEX, MIDDLE, PALM, PINKY, RING, THUMB
from ...hand.joints import degrees, uniform_degrees
from ...hand.probes import PAD_NAMES
from ...hand.touch_grips import FINGERS, FINGERTIP, FLAT_HAND, KNUCKLES, LEANING


@dataclass(frozen=True, eq=False)
class TouchShape:
    """A pose of the fingers, and the ways in which it can meet a surface."""

    grip: str
    angles: Array  # (21,) radians
    pitches: tuple[float, ...]  # degrees by which the hand tips from palm down on the surface to fingers into it
    digits: tuple[int, ...]  # that may touch. The first goes on the chosen place
    footprint: float  # metres round that place which it would like to be on the surface
    pads: dict[str, float] = field(default_factory=dict)  # that are drawn on to the surface; none keeps the pose
    rolls: tuple[float, ...] = (0, 18)  # degrees by which the thumb's side is raised
    only_shoves: bool = False

    @property
    def pad_weights(self) -> Array:
        """(len(PADS),) as the contact solver takes them."""
        return np.array([self.pads.get(name, 0.0) for name in PAD_NAMES])

    @property
    def is_flat(self) -> bool:
        return PALM in self.digits


_CURLED = (0, 62, 92, 52), (2, 68, 92, 54), (4, 70, 86, 52), (30, 17, 6, 22, 24)  # all but the index
_LOOSE = (0, 46, 86, 50), (2, 52, 90, 54), (5, 52, 84, 52), (18, 12, 2, 20, 22)
_ASIDE = (8, 4, 0, 8, 10)  # a thumb that keeps out of the way
POINTED = degrees((0, 14, 3, 2), *_CURLED)
_FLAT = degrees((4, 4, 6, 4), (0, 4, 7, 4), (-3, 4, 7, 4), (-6, 3, 6, 4), (-8, -4, -5, 2, 0))
_SPREAD = degrees((9, 0, 6, 4), (0, 0, 7, 4), (-6, 0, 7, 4), (-13, 0, 6, 4), (-10, -14, -5, 0, -4))
_CURVED = degrees((1, 14, 18, 10), (0, 13, 22, 12), (-1, 14, 22, 12), (-4, 12, 20, 12), (8, 6, 0, 8, 10))
_STIFF = degrees((-1, 14, 8, 5), (0, 14, 18, 10), (1, 14, 12, 7), (0, 12, 10, 6), (10, 14, 0, 10, 10))
_HOOKED = degrees((0, 30, 40, 20), (0, 30, 46, 22), (1, 30, 44, 22), (0, 24, 36, 20), (0, -4, 0, 6, 8))
_FIST = degrees((-2, 66, 100, 56), (0, 66, 100, 58), (2, 72, 98, 58), (4, 76, 94, 56), (4, 2, 27, 36, 45))

_TIPS = {"index3": 1.0, "middle3": 1.0, "ring3": 0.8}
_WHOLE = _TIPS | {"pinky3": 0.7, "palm": 0.7, "index1": 0.3, "middle1": 0.3, "ring1": 0.3, "thumb3": 0.3}
_THREE, _ALL = (MIDDLE, INDEX, RING, PINKY), (MIDDLE, INDEX, RING, PINKY, PALM)

SHAPES = (
    TouchShape(FINGERTIP, degrees((1, 26, 22, 12), *_LOOSE), (10, 20), (INDEX,), 0.012),
    TouchShape(FINGERTIP, degrees((1, 18, 12, 7), *_CURLED), (26, 42, 58), (INDEX,), 0.012),
    TouchShape(
        FINGERTIP,
        degrees((4, 6, 14, 8), (0, 38, 20, 10), (-2, 8, 18, 10), (-6, 2, 16, 10), _ASIDE),
        (6, 20, 36),
        (MIDDLE,),
        0.012,
    ),
    TouchShape(
        FINGERTIP,
        degrees((4, 0, 14, 8), (1, 8, 16, 9), (0, 42, 20, 10), (-6, 8, 18, 10), _ASIDE),
        (6, 20, 36),
        (RING,),
        0.012,
        rolls=(6, 22),
    ),
    TouchShape(
        FINGERTIP,
        degrees((0, 58, 92, 52), (0, 62, 92, 52), (2, 58, 92, 54), (-8, 16, 10, 6), (-6, 4, 10, 24, 30)),
        (26, 42, 58),
        (PINKY,),
        0.01,
        rolls=(18, 36),
    ),
    TouchShape(
        FINGERTIP, uniform_degrees((0, 14, 26, 14), (58, -16, 10, 0, -6)), (-8, 4), (THUMB,), 0.014, rolls=(-12, 4)
    ),
    TouchShape(
        FINGERTIP,
        degrees((0, 72, 96, 56), *_CURLED[:3], (18, -14, 0, -2, -8)),
        (10, 30, 50),
        (THUMB,),
        0.014,
        rolls=(-70, -45),
    ),
    TouchShape(KNUCKLES, _FIST, (18, 32, 46), (MIDDLE, INDEX, RING), 0.03, rolls=(3, 12)),
    TouchShape(FINGERS, _CURVED, (6, 18, 34), _THREE, 0.03, _TIPS, (6, 16)),
    TouchShape(
        FINGERS, _STIFF, (55, 75), _THREE, 0.02, {"middle3": 1.0, "index3": 0.5, "ring3": 0.5}, only_shoves=True
    ),
    TouchShape(FINGERS, _HOOKED, (-60, -40, -20), _THREE, 0.02, _TIPS, only_shoves=True),
    TouchShape(FLAT_HAND, _FLAT, (5,), _ALL, 0.06, _WHOLE, (3, 8)),
    TouchShape(LEANING, _SPREAD, (6,), _ALL, 0.09, _WHOLE | {"heel": 1.0, "thumb3": 0.7}, (2,)),
)
