"""Touching a thing without a grasp, as data."""

from __future__ import annotations

from dataclasses import dataclass

from ..hand.touch_grips import FINGERS, FINGERTIP, FLAT_HAND, KNUCKLES, LEANING, POINTING, TYPING
from .handling import ANY
from .primitives import Action


@dataclass(frozen=True)
class TouchStyle:
    """Where and how a touch is made. Lengths are in metres, and times in seconds."""

    grips: tuple[str, ...]  # the best first
    seconds: float  # of one stroke, or of a touch that stays
    count: int = 1  # of strokes, unless the prompt says
    lift: float = 0.0  # how far the hand draws back between two strokes; 0 if it stays on the surface
    dwell: float = 0.0  # the share of a stroke that is spent on the surface
    top_cost: float = 0.0  # of a face that is turned up, against an upright one, in units of an arm's discomfort
    wall_height: float = -0.05  # above the shoulder, where a wall is touched
    second_cost: float = 1.5  # likewise, of each grip down the list. A flat hand has to be worth a bent wrist
    ahead: float = 0.42  # of the middle of the body, where a table is touched
    amounts: tuple[str, ...] = ()  # the fields of a Step that it obeys, besides the count and the seconds
    digit: str = "index"  # that makes a fingertip touch
    offset: tuple[float, float, float] | None = None  # a step's, from the place that would otherwise be touched


STYLES = {
    "press": TouchStyle((FINGERTIP,), 0.62, lift=0.016, dwell=0.55, top_cost=-0.8, wall_height=-0.12),
    "flip": TouchStyle((FINGERTIP,), 0.34, wall_height=-0.12, amounts=("direction", "share")),
    "tap": TouchStyle((FINGERTIP,), 0.3, 2, lift=0.026, dwell=0.11, top_cost=-0.8, wall_height=-0.12),
    "knock": TouchStyle((KNUCKLES,), 0.3, 3, lift=0.05, dwell=0.1, top_cost=-0.3, wall_height=0.0),
    "pat": TouchStyle((FLAT_HAND, FINGERS), 0.42, 3, lift=0.045, dwell=0.16, top_cost=-2.5, second_cost=6.0),
    "wipe": TouchStyle((FLAT_HAND, FINGERS), 0.72, 3, top_cost=-1.5, second_cost=10.0, amounts=("direction",)),
    "feel": TouchStyle((FINGERS, FINGERTIP), 1.3, top_cost=-0.6, second_cost=3.0, wall_height=-0.1),
    "lean": TouchStyle((LEANING,), 2.2, top_cost=-3.0, wall_height=0.06, ahead=0.34),
    "shove": TouchStyle(
        (FINGERS, FLAT_HAND, FINGERTIP), 1.0, second_cost=0.5, amounts=("direction", "metres", "share", "target")
    ),
    "point": TouchStyle((POINTING,), 1.3),
    "type": TouchStyle((TYPING,), 3.0, amounts=("text",)),
}
REPEATED_WHOLE = ("flip", "feel", "lean", "shove", "point")  # a count does not multiply their strokes

TOUCH_ACTIONS = {
    name: Action(ANY, ending="leave", between_repeats=() if name in REPEATED_WHOLE else None, family="touch")
    for name in STYLES
}
