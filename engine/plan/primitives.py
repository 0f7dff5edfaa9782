"""The primitives that actions are written in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..grasp.specs import GraspSpec

# Either (outwards on the holding hand's side, forwards, up) for the performer, in metres where it is a
# distance, or the name of one of the prop's own directions. "toward" is the way that a waypoint faces.
Direction = tuple[float, float, float] | str
Vector = tuple[float, float, float]  # in the workspace
Profile = Literal["wave", "sway", "dwell", "blow", "circle", "ratchet", "scribble", "wander"]

UPWARD, DOWNWARD = (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
FORWARD, BACKWARD = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)
OUTWARD, INWARD = (1.0, 0.0, 0.0), (-1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Stroke:
    """A move of the prop away from a waypoint and back to it, made `count` times."""

    profile: Profile
    seconds: float  # of one stroke
    count: int = 1
    shift: tuple[Direction, float] | None = None
    cross: tuple[Direction, float] | None = None  # the second axis of a circle or a scribble
    turn: tuple[Direction, Direction, float] | None = None  # one direction tips towards another, by degrees
    pivot: Literal["point", "grip", "head"] = "point"
    overlap: float = 0.12  # seconds that it shares with the moves before and after it, if the prop is in the open air
    is_exact: bool = False  # a step has said its size, so that does not vary


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Press:
    """A lift and fall of the digit that the grasp's spec names, made `count` times."""

    count: int = 1
    both: bool = False  # by both hands in turn
    seconds: float = 0.36


@dataclass(frozen=True)
class Assist:
    """Work for the other hand: it twists a cap, flips a lid, rubs the prop, or is cupped by the working point."""

    job: Literal["twist", "flip", "rub", "cup"]
    count: int = 0
    seconds: float = 0.0  # of one twist or rub


@dataclass(frozen=True)
class Touch:
    """A move of the prop up to another performer's and back, which both performers make at the same time."""

    count: int = 1
    seconds: float = 0.7


Gesture = Stroke | Pause | Press | Assist | Touch


@dataclass(frozen=True)
class Waypoint:
    """A pose that the prop is carried to, and what happens there. What it leaves open, the arm's comfort decides."""

    landmark: str  # one of the performer's, or "home", "front", "table", "ear", "worn", "meeting" or "here"
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    point: Literal["centre", "grip", "tip", "end", "lip", "spout", "near"] = "centre"  # of the prop, which goes there
    axis: str | None = None  # a direction of the prop; None keeps it the way up that it rests
    along: tuple[Direction, ...] = (UPWARD,)  # where that may point, best first
    roll: tuple[str, Direction, float] | None = None  # a second direction, where it points, and degrees of slack
    leeway: float = 0.0  # degrees by which the axis may tip from there to ease the arm, unless that would spill
    play: float = 0.0  # adult metres by which the place may move to ease the arm
    toward: Direction = BACKWARD  # the side on which the lip or the near point is
    narrow_neck: float = 0.0  # degrees by which a bottle already leans that way, as it has further to tip
    rests: bool = False  # on the table
    at_target: Literal["on", "in", "over", "towards"] | None = None  # where it is if the prompt names an object
    seconds: float = 0.9
    gestures: tuple[Gesture, ...] = ()
    recovers: bool = False  # it only brings the prop back, so a next step with a place of its own skips it
    # What a step's directions make of it.
    spot: Vector | None = None  # in place of the landmark and the offset
    turns: tuple[Vector, ...] = ()  # rotation vectors from the prop's present pose, best first, in place of the axis
    is_exact: bool = False  # the spot does not give way, but for its play on the level
    shift: Vector | None = None  # from the place that would otherwise be chosen


@dataclass(frozen=True)
class Action:
    """What a verb means: the grasp that it needs, the waypoints that the prop visits, and how it ends."""

    spec: GraspSpec
    waypoints: tuple[Waypoint, ...] = ()
    ending: Literal["keep", "put down", "let go", "give up", "hand over", "leave"] = "keep"  # the last frees the hands
    between_repeats: tuple[str, ...] | None = None  # if a count repeats the whole action and not its main gesture
    family: Literal["handling", "joint", "touch", "flight", "tool"] = "handling"  # whose code performs and checks it
    watched: bool = True  # the eyes follow the prop to its waypoint, and do not look up at the company

    @property
    def needs_a_free_hand(self) -> bool:
        gestures = (gesture for waypoint in self.waypoints for gesture in waypoint.gestures)
        return self.ending == "hand over" or any(isinstance(gesture, Assist) for gesture in gestures)

    @property
    def takes_two(self) -> bool:
        return self.spec.pair or self.needs_a_free_hand

    @property
    def takes_target(self) -> bool:
        return self.ending in ("put down", "let go") or any(waypoint.at_target for waypoint in self.waypoints)
