"""Which directions of a step each action can show. The rest are refused by name, before any work is done."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from ..language.describe import action_name
from ..language.plan import Step
from .actions import ACTIONS
from .handling import MOVED
from .primitives import Waypoint

NO_OFFSET = (0.0, 0.0, 0.0)
FIELDS = {
    "grip": "a named grip",
    "quarter": "a side to come from",
    "fingers": "a finger held off",
    "offset": "a change of place",
    "height": "a named height",
    "digit": "a named finger",
    "metres": "a distance",
    "degrees": "an angle",
    "direction": "a direction",
}
OF_THE_GRASP = ("grip", "quarter", "fingers")
AMOUNTS = ("metres", "degrees", "direction")  # which every family but handling reads for itself
FACE_PLACES = {"mouth": "the mouth", "eyes": "the eyes", "ear": "the ear", "worn": "the head"}
ONLY_GRASPS = ("grab", "steady")  # the prop stays where it is, so an offset moves the hand along it
RAISES = ("lift", "hold", "present", "hold_out")  # by `metres`
AT_A_HEIGHT = (*RAISES, "inspect", "shake", "toast", "pass")
WITH_ONE_FINGER = ("press", "tap", "flip")
OWN_FIELDS = {
    "move": ("metres", "direction"),
    "tilt": ("degrees", "direction"),
    "rotate": ("degrees", "direction"),
    "pour": ("degrees",),
}
WAYS = {
    "move": ("up", "down", "left", "right", "away", "nearer"),
    "tilt": ("left", "right", "away", "nearer", "clockwise", "anticlockwise", None),
    "rotate": ("left", "right", "clockwise", "anticlockwise", None),
}
MOST_DEGREES = {"tilt": 180.0, "pour": 170.0, "rotate": 720.0}


def given(step: Step) -> list[str]:
    """Return the names of the FIELDS that a step sets."""
    return [name for name in FIELDS if getattr(step, name, None) not in (None, (), NO_OFFSET)]


def is_fixed(waypoint: Waypoint) -> bool:
    """Return whether a waypoint is against the face, where no offset can move it."""
    return waypoint.landmark in FACE_PLACES and waypoint.point != "centre"


def moves_the_hold(step: Step) -> bool:
    """Return whether a step has an offset that moves the hand on the prop, and not the prop."""
    return any(step.offset) and (step.action in ONLY_GRASPS or ACTIONS[step.action].family == "joint")


def only_taking(step: Step) -> Step:
    """Return a step with only those of its directions that say how the prop is taken."""
    quarter = None if step.action == "put_down" else step.quarter
    return replace(step, quarter=quarter, offset=NO_OFFSET, height=None, metres=None, degrees=None, direction=None)


def _shown(step: Step) -> tuple[str, ...]:
    """Return the FIELDS that a step's action can show."""
    name, action = step.action, ACTIONS[step.action]
    match action.family:
        case "joint":
            return (*AMOUNTS, *OF_THE_GRASP, "offset")
        case "touch":
            return (*AMOUNTS, *["digit"] * (name in WITH_ONE_FINGER))
        case "flight":
            return (*AMOUNTS, *OF_THE_GRASP * (name != "catch"))
        case "tool":
            return (*AMOUNTS, *OF_THE_GRASP * (name not in ("recap", "flip_open", "flip_shut")))
    if name == "let_go":
        return ()
    has_a_place = name not in (*MOVED, "offhand", "clink") and step.recipient is None
    raised = ("metres",) * (name in RAISES) + ("height",) * (name in AT_A_HEIGHT and has_a_place)
    return (*OF_THE_GRASP, *["offset"] * has_a_place, *raised, *OWN_FIELDS.get(name, ()))


def _check_offset(step: Step, called: str) -> None:
    is_level, is_upright = not step.offset[2], not any(step.offset[:2])
    if step.action == "put_down" and not is_level:
        raise HandfulError("A prop is put down at the height of what it stands on, so leave out higher or lower.")
    for waypoint in (each for each in ACTIONS[step.action].waypoints if not each.recovers):
        if is_fixed(waypoint):
            raise HandfulError(f"{called} happens at {FACE_PLACES[waypoint.landmark]}, so its place cannot be changed.")
        if waypoint.rests and not is_level:
            raise HandfulError(f"{called} happens on the table, so it cannot be higher or lower.")
        is_pinned = waypoint.at_target in ("on", "in") or (step.action == "pour" and not is_upright)
        if step.target and is_pinned:
            raise HandfulError(f"{called} happens at '{step.target}', so move that to change its place.")


def _check_amounts(step: Step, called: str) -> None:
    if step.action in WAYS and step.direction not in WAYS[step.action]:
        ways = ", ".join(way for way in WAYS[step.action] if way)
        raise HandfulError(f"{called} needs one of these directions: {ways}.")
    if (step.degrees or 0) > (most := MOST_DEGREES.get(step.action, float("inf"))):
        raise HandfulError(f"{called} goes through at most {most:g} degrees, not {step.degrees:g}.")
    if len([each for each in (step.metres, step.target) if each]) > 1:
        raise HandfulError(f"{called} takes only one of a distance, a named height and an object, so choose one.")


def checked(step: Step, follows_a_path: bool) -> Step:
    """Return the step as the action that shows its directions, or raise HandfulError if none does."""
    called = f'"{action_name(step.action).capitalize()}"'
    if step.action == "stab" and step.grip == "reverse":
        step = replace(step, action="plunge_into" if step.target else "plunge")
    if step.action in RAISES and step.direction == "up":
        step = replace(step, direction=None)
    if follows_a_path:
        _check_on_a_path(step)
        return step
    if refused := [name for name in given(step) if name not in _shown(step)]:
        raise HandfulError(f"{called} cannot be done with {FIELDS[refused[0]]}, so leave that out.")
    if step.action == "put_down" and step.quarter == "below":
        raise HandfulError("A prop cannot be put down from below, so name another side.")
    if step.hand == "both" and step.quarter in ("left", "right") and step.action != "put_down":
        raise HandfulError(f"Two hands cannot both come from the {step.quarter}, so name one hand.")
    if ACTIONS[step.action].family == "handling":
        _check_amounts(step, called)
        if any(step.offset):
            _check_offset(step, called)
    return step


def _check_on_a_path(step: Step) -> None:
    refused = [FIELDS[name] for name in given(step) if name not in (*OF_THE_GRASP, *AMOUNTS)]
    refused += [FIELDS[name] for name in given(step) if name in AMOUNTS and ACTIONS[step.action].family == "handling"]
    refused += ["a manner"] * bool(step.manners) + ["a pause or a hesitation"] * bool(step.pause or step.hesitation)
    if refused:
        raise HandfulError(f"The prop's own keys say how it moves, so {refused[0]} cannot be shown.")
