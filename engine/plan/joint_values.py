"""From a verb, an amount and a direction to the value that a joint goes to."""

from __future__ import annotations

import numpy as np

from ..arrays import UP, Array, length, transform, unit
from ..errors import HandfulError
from ..language.plan import Step, Way
from ..scene.mechanism import Mechanism

WIDEST_DOOR, WIDEST_LID = np.radians(90), np.radians(100)  # that a person opens, unless told how far
USUAL_TURN = np.radians(90)
FULL_TURN = np.radians(359)  # the range from which a knob has no stop
# The shares of the way after which a door or a flap, and anything else, count as open.
DOOR_ENOUGH, ENOUGH = 0.74, 0.95
LEAST_MOVE = {"hinge": np.radians(2), "slide": 0.002}  # radians and metres
ALONG = 0.35  # the least cosine between a part's motion and a direction that describes it
UPRIGHT = 0.7  # the least cosine between an upright axis and the vertical
LOOKS_AT = 0.3  # the share of its room to move, at which a part's direction is judged
DONE = {"open": "open", "close": "shut"}


def is_door(part: Mechanism) -> bool:
    """Return whether a part swings about an upright hinge."""
    return part.is_panel and part.joint.kind == "hinge" and abs(part.joint.axis[2]) > UPRIGHT


def goal_of(step: Step, part: Mechanism, value: float, scale: float) -> tuple[float, float]:
    """Return the value that a step takes a joint to, and the one that would be enough. Raise if it cannot be done."""
    joint, name = part.joint, f"'{part.links[0].name}'"
    least = LEAST_MOVE[joint.kind] * (scale if joint.kind == "slide" else 1)
    if step.action == "turn" and joint.kind == "slide":
        raise HandfulError(f"{name} slides and does not turn, so slide, push or pull it.")
    if step.action == "slide" and joint.kind == "hinge" and part.is_panel:
        raise HandfulError(f"{name} swings on a hinge and does not slide, so open, push or pull it.")
    sign = _sign(step, part, value, least)
    endless = joint.kind == "hinge" and not part.is_panel and joint.high - joint.low > FULL_TURN
    stop = joint.shut if step.action == "close" else joint.high if sign > 0 else joint.low
    room = np.inf if endless and step.action != "close" else sign * (stop - value)
    amount = _amount(step, part, scale)
    if amount is None and step.share is not None and step.action not in DONE:
        amount = step.share * sign * (stop - value)
    elif amount is None and step.share is not None:
        amount = sign * (joint.shut + step.share * (joint.opened - joint.shut) - value)
        if amount < least < room:
            raise HandfulError(f"{name} is already past that point, so move it the other way.")
    if room < least:
        raise HandfulError(f"{name} is already {DONE.get(step.action, 'as far as it goes that way')}.")
    if amount is not None and amount > room + least:
        most = f"{np.degrees(room):.0f} degrees" if joint.kind == "hinge" else f"{100 * room:.0f} cm"
        raise HandfulError(f"{name} moves only {most} that way, so ask for less, or widen its limits.")
    if amount is not None:
        return (value + sign * min(amount, room),) * 2
    if sign * (joint.shut - value) > least and (part.is_panel or step.action == "close"):
        return joint.shut, joint.shut
    amount = min(room, _usual(step, part, value, sign))
    if amount < least:
        raise HandfulError(f"{name} is already open.")
    return value + sign * amount, value + sign * amount * (
        DOOR_ENOUGH if is_door(part) or joint.role == "door" else ENOUGH
    )


def _usual(step: Step, part: Mechanism, value: float, sign: float) -> float:
    """Return how far a person moves a part, away from shut, who has not been told."""
    joint = part.joint
    if joint.kind == "slide":
        return sign * (joint.opened - value) if sign == part.opening and joint.opened != joint.shut else np.inf
    if part.is_panel:
        return (WIDEST_DOOR if is_door(part) else WIDEST_LID) - sign * (value - joint.shut)
    return USUAL_TURN * (step.count or 1) * (4 if step.count and step.action == "turn" else 1)


def _amount(step: Step, part: Mechanism, scale: float) -> float | None:
    if step.degrees is not None:
        if part.joint.kind == "slide":
            raise HandfulError(f"'{part.links[0].name}' slides, so say how far in centimetres, not in degrees.")
        return float(np.radians(abs(step.degrees)))
    if step.metres is None:
        return None
    return abs(step.metres) / (scale * part.reach if part.joint.kind == "hinge" else 1)


def _sign(step: Step, part: Mechanism, value: float, least: float) -> float:
    """Return 1 if a step raises the joint's value, and otherwise -1."""
    joint, name = part.joint, f"'{part.links[0].name}'"
    rooms = {1.0: joint.high - value, -1.0: value - joint.low}
    by_verb = {"open": part.opening, "close": float(np.sign(joint.shut - value)) or -part.opening}.get(step.action)
    way = step.direction or {"pull": "nearer", "push": "away"}.get(step.action)
    if way:
        scores = {
            sign: sign * _along(part, value + sign * LOOKS_AT * min(room, 1), way) for sign, room in rooms.items()
        }
        fitting = [sign for sign in rooms if scores[sign] > ALONG and by_verb in (None, sign)]
        if sign := max(fitting, key=rooms.__getitem__, default=None):
            if rooms[sign] > least or step.direction:
                return sign
            if part.is_panel:
                other = "push" if step.action == "pull" else "pull"
                raise HandfulError(f"{name} goes no further that way, so {other} it instead.")
        elif step.direction:
            raise HandfulError(f"{name} does not {step.action} {_WAYS.get(way, way)}, so leave the direction out.")
    if by_verb:
        return by_verb
    if abs(rooms[1] - rooms[-1]) > least:
        return max(rooms, key=rooms.__getitem__)
    downwards = _along(part, value, "down") if part.is_lopsided else 0.0
    return float(np.sign(downwards if abs(downwards) > ALONG else _along(part, value, "clockwise"))) or part.opening


_WAYS = {
    "away": "away from the performer",
    "nearer": "towards the performer",
    "left": "to the left",
    "right": "to the right",
}


def way_of(part: Mechanism, start: float, goal: float) -> Way:
    """Return the direction, as the performer sees it, that best names a knob's turn or a slide between two values."""
    is_turn, sign = part.joint.kind == "hinge", np.sign(goal - start)
    ways: tuple[Way, ...] = (
        ("clockwise", "anticlockwise") if is_turn else ("up", "down", "left", "right", "nearer", "away")
    )
    return max(ways, key=lambda way: sign * _along(part, start, way))


def _along(part: Mechanism, value: float, way: str) -> float:
    """Return the cosine between a direction, as the performer sees it, and the part's motion as its value rises."""
    joint, handle = part.joint, part.holds[0].centre
    nearer = part.facing if part.viewer is None or part.is_panel else unit((part.viewer - handle) * [1, 1, 0])
    if way in ("clockwise", "anticlockwise") or (joint.kind == "hinge" and not part.is_lopsided):
        seen_from = UP if abs(joint.axis[2]) > UPRIGHT else nearer
        turning = {"clockwise": -1, "right": -1, "up": -1, "anticlockwise": 1, "left": 1, "down": 1}.get(way, 0)
        return float(turning * joint.axis @ seen_from) * (joint.kind == "hinge")
    left = np.cross(nearer, UP)
    ways: dict[str, Array] = {"up": UP, "down": -UP, "left": left, "right": -left, "nearer": nearer, "away": -nearer}
    if joint.kind == "hinge":
        handle = transform(joint.motion(np.array([value]))[0], handle[None])[0]
    velocity = part.velocity(handle)
    return float(velocity @ ways[way] / (length(velocity) + 1e-12))
