"""What a manner can change. Every number is a departure from plain motion, so manners mix by adding.

Lengths are adult metres, and angles degrees.
"""

from __future__ import annotations

from dataclasses import dataclass

Vector = tuple[float, float, float]  # outwards, forwards and up


@dataclass(frozen=True)
class Clock:
    """The spacing of a move: how far along its plain timing it is at each moment. It may stall, or go back."""

    lasts: float = 1.0  # times as long as the plain move
    keys: tuple[tuple[float, float], ...] = ()  # shares of the new time, each with a share of the plain one


@dataclass(frozen=True)
class Spacing:
    reach: Clock = Clock()
    carry: Clock = Clock()
    landing: Clock = Clock()  # a carry that sets the prop down
    stroke: Clock = Clock()  # of a part along its joint
    leaving: Clock = Clock()


@dataclass(frozen=True)
class Force:
    """How the hands' moves are shaped."""

    pace: float = 0.0  # the logarithm of a factor, like the next three
    flow: float = 0.0  # on the time that two carries have in common
    opening: float = 0.0  # on how far the fingers open
    stroke: float = 0.0  # on the size of shakes, blows and taps
    unevenness: float = 0.0  # the standard deviation of the logarithm of each stroke's size
    flagging: float = 0.0  # the share of its size that the last stroke of a run has lost
    dwell: float = 0.0  # seconds between a touch and the prop's first move
    linger: float = 0.0  # seconds between a landing and the release
    tightness: float = 0.0  # of the grip, where 1 is as under a crushing load
    rise: float = 0.0  # shares of a move's span by which its arc is higher
    swing: float = 0.0  # further out to the side
    weave: float = 0.0  # and first to one side and then to the other
    miss: float = 0.0  # by which a reach first goes wide
    wind_up: float = 0.0  # by which a carry first draws back, or rises before it lands
    overshoot: float = 0.0  # by which it passes its end
    roll: float = 0.0  # by which the prop tips on the way
    thud: float = 0.0  # the speed of a landing, as a share of the carry's mean speed


@dataclass(frozen=True)
class Unrest:
    """What is laid over the hands and their props, as far as there is room. Waves are standard deviations."""

    tremor: float = 0.0
    sway: float = 0.0
    wobble: float = 0.0  # the turn that goes with the sway
    sag: float = 0.0
    droop: float = 0.0  # of the wrist
    steadiness: float = 0.0  # the share of a hold's usual drift that is taken away
    curl: float = 0.0  # of an empty hand's fingers, towards a fist
    fidget: float = 0.0  # of each of them


@dataclass(frozen=True)
class Pose:
    """How a character stands. "Aside" is towards the hand that is not at work."""

    bow: float = 0.0  # of the back, which rounds it
    hinge: float = 0.0  # of the hips, which leans a straight back
    slant: float = 0.0  # of the back, aside
    twist: float = 0.0  # of the chest, aside
    knees: float = 0.0  # by which the hips sink
    weight: float = 0.0  # aside, over that leg
    hip: float = 0.0  # by which that hip is raised
    crane: float = 0.0  # of the neck, forwards under a level head
    nod: float = 0.0  # of the head, down
    tilt: float = 0.0  # of the head, aside
    shrug: float = 0.0  # of the clavicles, up
    hunch: float = 0.0  # and forwards
    thrust: float = 0.0  # of the back, for each metre a second of a wrist that goes down or forwards


@dataclass(frozen=True)
class Rocking:
    """How a character moves where it stands."""

    breath: float = 0.0  # of the back. The shoulders go with it
    breath_seconds: float = 4.0
    weight: float = 0.0  # standard deviations: of the weight over the feet
    back: float = 0.0  # of the back, which trails the weight
    head: float = 0.0  # of the head, which trails the back
    seconds: tuple[float, float] = (2.0, 4.0)  # the periods of those


@dataclass(frozen=True)
class Gaze:
    stare: float = 0.0  # 1 keeps the eyes on the hand when nothing else draws them
    away: float = 0.0  # the share of the time for which they are elsewhere
    seconds: float = 1.0  # from one look away to the next
    aside: float = 0.0  # how far to the side they then go
    up: float = 0.0
    alternates: bool = False  # from side to side, and not always away from the working hand


@dataclass(frozen=True)
class ArmPose:
    """Where a free arm is held."""

    wrist: Vector  # from the shoulder
    fingers: Vector
    palm: Vector
    elbow: Vector  # the way that it is drawn
    curl: float = 0.0  # of the fingers: 1 is a fist, and under 0 they straighten
    stirs: float = 0.0  # the standard deviation of the wrist's place, in time with the `Rocking`


@dataclass(frozen=True)
class Traits:
    spacing: Spacing = Spacing()
    force: Force = Force()
    unrest: Unrest = Unrest()
    pose: Pose = Pose()
    rocking: Rocking = Rocking()
    gaze: Gaze = Gaze()
    arm: ArmPose | None = None  # without one it hangs, or rests on the table
