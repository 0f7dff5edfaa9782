"""What a step's directions mean, and which of them each action can show. The rest are refused by name."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import UP, Array
from ..errors import HandfulError
from ..language.describe import action_name
from ..language.plan import Height, Quarter, Step, Way
from ..scene.parts import Parts
from ..scene.performer import LANDMARKS, Performer
from .actions import ACTIONS
from .handling import MOVED
from .primitives import Waypoint
from .workspace import Workspace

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
AT_ANY_PLACE = ("press", "tap", "knock", "pat", "feel", "lean", "wipe")  # of the surface that they touch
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
USUAL_DEGREES = {"tilt": 35.0, "rotate": 90.0, "invert": 180.0}
ONE_GO, LONGEST_GO = 95.0, 130.0  # degrees by which a hand rotates a prop in one grasp: with ease, and at most
USUAL_METRES = 0.15  # of a move
UPRIGHT_WITHIN = np.cos(np.radians(20))  # of the vertical: a prop that leans less is tilted from upright
# As (left, forwards, up) for the performer.
QUARTERS = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "front": (0, -1, 0),
    "behind": (0, 1, 0),
    "above": (0, 0, 1),
    "below": (0, 0, -1),
}
AS_QUARTERS: dict[Way, Quarter] = {
    "left": "left",
    "anticlockwise": "left",
    "right": "right",
    "clockwise": "right",
    "nearer": "front",
    "away": "behind",
    "up": "above",
    "down": "below",
}
# A landmark, and adult metres above it.
HEIGHTS = {
    "waist": ("chest", -LANDMARKS["chest"][2] + 0.02),
    "chest": ("chest", 0.0),
    "shoulder": ("right_shoulder", 0.0),
    "eyes": ("eyes", 0.0),
    "overhead": ("eyes", 0.26),
}


def _axes(performer: Performer) -> Array:
    return np.array([performer.outward("left"), performer.forward, UP])


def quarter_of(performer: Performer, quarter: Quarter) -> Array:
    """Return the (3,) direction from a prop to one of its sides."""
    return np.array(QUARTERS[quarter]) @ _axes(performer)


def way_of(performer: Performer, way: Way) -> Array:
    """Return the (3,) direction in which a prop, or the top of one that is tilted, goes."""
    return quarter_of(performer, AS_QUARTERS[way])


def shift_of(workspace: Workspace, offset: tuple[float, float, float]) -> Array:
    """Return a step's offset as a (3,) vector of the workspace."""
    return np.array(offset) @ _axes(workspace.performer) / workspace.scale


def travel_of(step: Step, performer: Performer) -> Array:
    """Return the (3,) vector, in the user's metres, by which a step raises or moves its prop."""
    return (step.metres or USUAL_METRES) * way_of(performer, step.direction or "up")


def height_of(performer: Performer, height: Height) -> float:
    """Return the level of a named height."""
    landmark, above = HEIGHTS[height]
    return float(performer.landmark(landmark)[2] + performer.size * above)


def degrees_of(step: Step) -> float:
    return step.degrees or USUAL_DEGREES[step.action]


def turn_signs(step: Step) -> tuple[int, ...]:
    """Return the ways that a step may rotate its prop: 1 is anticlockwise from above."""
    return (1, -1) if step.direction is None else (1 if AS_QUARTERS[step.direction] == "left" else -1,)


def turns_palm_up(step: Step, parts: Parts) -> bool:
    """Return whether a step gets its underhand grip by turning the prop over, which must spill nothing."""
    is_free = step.action in ("lift", "hold", "pass", "offer") and step.hand != "both" and not step.metres
    return step.grip == "underhand" and is_free and parts.opening is None


def given(step: Step) -> list[str]:
    """Return the names of the FIELDS that a step sets."""
    return [name for name in FIELDS if getattr(step, name) not in (None, (), NO_OFFSET)]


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
            return (*AMOUNTS, *["digit"] * (name in WITH_ONE_FINGER), *["offset"] * (name in AT_ANY_PLACE))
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
    if len([each for each in (step.metres, step.height, step.target) if each]) > 1:
        raise HandfulError(f"{called} takes only one of a distance, a named height and an object, so choose one.")


def checked(step: Step, follows_a_path: bool) -> Step:
    """Return the step as the action that shows its directions, or raise HandfulError if none does."""
    called = f'"{action_name(step.action).capitalize()}"'
    if step.action == "stab" and step.grip == "reverse":
        step = replace(step, action="plunge_into" if step.target else "plunge")
        step = replace(step, direction=None) if step.direction == "down" else step
    if step.action == "put_down" and any(step.offset) and not step.target:  # it counts from where the prop stood
        step = replace(step, back=True)
    if step.action == "point" and step.digit == "index":
        step = replace(step, digit=None)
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
