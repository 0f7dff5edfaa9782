"""About what each action comes to when it is told no amount, from which "longer" and "one more" go on."""

from __future__ import annotations

from .plan import Step

# The seconds of each action's hold or strokes, and how many strokes those are.
_LENGTHS = {
    "aim": (1.1, 1), "browse": (1.8, 5), "brush": (2.2, 8), "call": (1.6, 1), "chop": (2.8, 5), "clean": (1.8, 5),
    "click": (0.7, 2), "cook": (1.9, 3), "cut": (2.5, 4), "drill": (1.8, 1), "drink": (1.6, 1), "eat": (0.4, 1),
    "feel": (1.3, 1), "fire": (0.6, 1), "grab": (0.4, 1), "hammer": (2.6, 4), "hold": (2.0, 1), "idle": (4.0, 1),
    "inspect": (2.1, 1), "knock": (0.9, 3), "lean": (2.2, 1), "lift": (0.45, 1), "pass": (0.7, 1), "pat": (1.3, 3),
    "peel": (2.5, 5), "photograph": (0.36, 1), "play": (1.4, 4), "point": (1.3, 1), "pour": (2.6, 1), "press": (0.6, 1),
    "screw": (3.0, 4), "see": (2.8, 1), "shake": (1.4, 5), "squeeze": (1.0, 1), "stir": (2.5, 4), "sweep": (4.0, 4),
    "tap": (0.6, 2), "toast": (0.55, 1), "type": (3.0, 1), "wear": (0.6, 1), "wipe": (2.2, 3), "write": (2.8, 1),
}  # fmt: skip
_DEGREES = {"tilt": 35.0, "rotate": 90.0, "turn": 90.0}
_METRES = {"move": 0.15, "toss": 1.15, "throw": 2.6}
_RISES = {"move": 0.15, "toss": 0.4, "throw": 0.9}  # metres, of a prop that goes straight up
SHARES = {"open": 0.75, "close": 0.0}  # of a joint's range, from shut


def usual_seconds(step: Step) -> float | None:
    """Return the length of a step's hold or strokes. None for one that is a single movement."""
    return _LENGTHS[step.action][0] if step.action in _LENGTHS else None


def usual_count(step: Step) -> int:
    return _LENGTHS.get(step.action, (0.0, 1))[1]


def usual_amount(step: Step, field: str) -> float | None:
    """Return a step's degrees or metres. None where the prop decides, as a drawer does."""
    return (_DEGREES if field == "degrees" else _RISES if step.direction == "up" else _METRES).get(step.action)
