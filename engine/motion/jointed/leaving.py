"""Letting go of a part, which has moved since the hand came to it."""

from __future__ import annotations

from ...errors import DeadEnd
from ...hand.paths import HandPath
from ...hand.skeleton import Side
from ..builder import Approach, MotionBuilder
from ..path_check import is_sound
from ..reach import repaired

BACKS_OFF_TO = (0.66, 0.55, 0.45)  # shares of its way in, to which a hand may draw back when it goes no further
SECONDS, FRAMES = 0.5, 15  # that this takes


def let_go(builder: MotionBuilder, side: Side, briefly: bool) -> None:
    """Have a hand go to rest. It only backs off if it will take hold again, or if the part now bars its way."""
    if briefly and _backs_off(builder, side, briefly):
        return
    try:
        builder.release(side, briefly=briefly)
    except DeadEnd:
        if briefly or not _backs_off(builder, side, briefly):
            raise


def _backs_off(builder: MotionBuilder, side: Side, briefly: bool) -> bool:
    if (way_in := builder.ways_in.get(side)) is None:
        return False
    shape, body, surroundings = builder.shape, builder.bodies[side], builder.surroundings(side)
    paths = [_last_stretch(way_in, share) for share in BACKS_OFF_TO]
    path = next((path for path in paths if is_sound(shape, body, surroundings, path, FRAMES)), None)
    if path := path or repaired(shape, body, surroundings, paths[-1], FRAMES):
        builder.withdraw(Approach(side, builder.grasps[side], path, builder.lasting(SECONDS)), briefly=briefly)
    return path is not None


def _last_stretch(way_in: HandPath, share: float) -> HandPath:
    """Return a way in from a share of its time on, starting from rest."""
    return lambda time: way_in(share + (1 - share) * time**2)
