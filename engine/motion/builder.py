"""An activity in the making: where the prop and the hands are, and the basic segments that add to its timeline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..arrays import UP, Array, Distance, length, transform
from ..clip import Beat, BeatKind
from ..errors import DeadEnd
from ..grasp.depth import DEEPEST_IN_MOTION
from ..grasp.objective import IMPOSSIBLE, GraspObjective
from ..grasp.search import Grasp, search
from ..grasp.specs import GraspSpec
from ..grasp.surroundings import CachedDistance, Surroundings, distance_to_spheres
from ..hand.joints import Posture, linkage_of
from ..hand.paths import HandPath, backwards, detour, distance_along, placed, still, turned
from ..hand.probes import HandBody
from ..hand.skeleton import SIDES, Side, other_side
from ..manner.style import CARRY_STALLS, PLAIN, REACH_STALLS, Move, Retiming, Style, hesitating
from ..maths.easing import arrive, ease
from ..plan.workspace import Workspace
from ..scene.prop_shape import PropShape
from ..scene.world import Spheres, World
from .closing import closing_path, still_closing, tightened
from .durations import TIMING, deviation, heaviness
from .flourishes import BALK_SECONDS, BALKS, Flourish, Gaps, balking, flourished, missing, retimed
from .places import waiting_posture
from .reach import reach_path, repaired, rerouted, retraced
from .timeline import LinkPath, Segment, SegmentKind, Span, Timeline
from .transport import DEPTH_TOLERANCE, JUDGED_POSES, Glide, Load, cleared
from .turns import easiest_turning, pivot_of, turns_to

VARIETY = 0.13  # noise on the ranking of grasps, so that seeds choose among those that are about as good
FIRST_BREADTH = 0.55  # of a first attempt's searches in a shot of several props, which has many to make
PRELUDE = 1.25  # the pace of moves that only get the prop ready
FIRST_MOMENT, LAG = 0.06, 0.05  # seconds of stillness that a clip begins with, and by which a second hand is behind
TRIED_GRASPS = 4  # for a way in
HAND_GAP, SEEN_HAND_GAP = 0.003, 0.011  # kept between two floating hands, and at first between two of characters
FIRST_CONTACT, CARRY_SECONDS = 1.0, 1.1  # about how long a first reach and a carry take, to look ahead by
LETTING_GO = np.array([0.55, 0.72])  # shares of a reach at which the hand is open and still near
PAST_STEP = 0.15  # seconds between the earlier moments at which a hand that enters the shot must have been clear
REST_TOLERANCE = 1e-3  # on each entry of a pose's matrix, within which the prop is still where it rested
HAND_CELL = 0.006  # metres: the grid on which the distance to another hand is cached
FREE_HAND_ARCH = 0.08  # metres; a free hand's move arches by a quarter of this

# Where a hand waits between two grasps.
HOVER_AT_GRASP, HOVER_AT_REST = 0.45, 0.55  # weights of the wrist's position in the grasp and at rest
HOVER_OUTWARD = 0.05  # metres from there towards the hand's own side
HOVER_TURN = 0.6  # the share of the turn from the grasp to rest
FURTHEST_HOVER = 0.14  # metres from a grasp on a large thing
HOVER_ROOM = 0.012  # metres that it needs round it, or else it goes all the way to rest

# From shares of a release's time to shares of its way in, played backwards. Its speed then peaks at about 0.45.
_WAY_OUT_CLOCK = CubicHermiteSpline([0, 0.46, 1], [0, 0.53, 1], [0.6, 1.25, 0.6])
DIRECT = 1.14  # a reach's length from peak speed on, over the straight line's, that 19 of 20 people stay within
DETOUR_COST, LONGEST_WAY_ROUND = 8.0, 1.4  # on the scale of a grasp's cost, for each 1 more, up to this length
TIGHTENS_FROM = 0.2  # the heaviness from which a grasp is tightened
PLAIN_REACH = 1.25  # seconds before it has its prop, at the most, at which a hand sets off
HARDEST_LANDING = 3.0  # times a carry's mean speed
MOST_OVERLAP = 0.45  # the share of a carry that a manner may run into another


@dataclass(frozen=True, eq=False)
class Approach:
    """A grasp, and the way in to it from where the hand is."""

    side: Side
    grasp: Grasp
    path: HandPath  # in the prop's space. It ends at the first touch, from which the hand closes into the grasp
    seconds: float | None = None  # None: as long as its length needs
    draft: Posture | None = None  # the frames that the path was made from, if it was sampled
    straightening: float = 0.0  # metres by which those frames were first drawn towards the straight line


@dataclass(frozen=True, eq=False)
class Stride:
    """A step of the performer's body."""

    start: float
    seconds: float
    change: Array  # (3,) its level shift in the world, and its turn


def most_direct(approaches: Iterator[Approach]) -> Approach | None:
    """Return the first of some approaches. If that goes a long way round, the next may take its place."""

    def cost(approach: Approach) -> float:
        return approach.grasp.cost + DETOUR_COST * max(min(detour(approach.path), LONGEST_WAY_ROUND) - DIRECT, 0)

    first = next(approaches, None)
    if first is None or cost(first) == first.grasp.cost:
        return first
    return min([first, *islice(approaches, 1)], key=cost)


def withdrawal(way_in: HandPath) -> HandPath:
    """Return a way in played backwards: more gently at the prop, and then quicker to speed up than to slow down."""
    return lambda time: way_in(np.clip(1 - _WAY_OUT_CLOCK(time), 0, 1))


class MotionBuilder:
    def __init__(
        self, workspace: Workspace, bodies: dict[Side, HandBody], rng: np.random.Generator, setbacks: int
    ) -> None:
        """Start an empty timeline.

        After `setbacks` failed draws, choices follow their costs less strictly, so as not to fail again.
        """
        self.workspace, self.bodies, self.rng, self.setbacks = workspace, bodies, rng, setbacks
        self.timeline = Timeline(workspace.start, rests=[workspace.home])
        self.time = 0.0
        self.pace = 1.0
        self.style = PLAIN  # the manner of the present step
        self.hesitation = 0.0  # that the step has yet to show, in its first reach or carry
        # With the prop's size in them, or else one seed would give every prop the same pace.
        own = np.random.default_rng(
            [rng.spawn(1)[0].integers(2**32), round(1e3 * length(workspace.prop.extents).item())]
        )
        self.tempo = float(np.exp(deviation(own, TIMING.take_spread)))  # the pace that this take has throughout
        self.life_seed: int | None = int(own.integers(2**32))  # of drift and breathing; None leaves them out
        self.step = 0  # the number of the prompt's step, for the beats
        self.pose = workspace.start  # of the prop, once every move so far has ended
        self.rest = workspace.home  # its pose when it last rested
        self.grasps: dict[Side, Grasp] = {}  # the hand that leads comes first
        self.chosen_for: GraspSpec | None = None  # what those grasps are known to suit
        self.ways_back: dict[Grasp, tuple[Grasp, HandPath]] = {}  # from a grasp that was slid into, to the one before
        self.occupied: set[Side] = set()  # hands that hold something else
        self.preferred: Side | None = None  # the planner's choice of hand, where either may do it
        self.elapsed = 0.0  # seconds of the shot before this activity
        self.followed = False  # by another activity
        self.given: dict[Side, Grasp] = {}  # the user's, until the hands have first taken hold
        self.work: Counter[str] = Counter()  # how many of each costly thing were tried: "search" and "reach"
        self.free: dict[Side, Posture] = {}  # in the world
        self._idle: list[Side] = []  # hands that earlier activities move, and this one has had no use for yet
        self.ways_in: dict[Side, HandPath] = {}
        self._closings: dict[Side, Segment[HandPath]] = {}  # the last by which each hand settled into a grasp
        self.free_at: dict[Side, float] = {}
        self._overlap = 0.0  # how long before the present the next move may begin
        self._not_before = 0.0
        self._partners: tuple[Distance, ...] = ()
        self._patch: PropShape | None = None
        self.strides: list[Stride] = []  # that the performer takes while its hand is on the prop

    @property
    def shape(self) -> PropShape:
        """What the hands take hold of: the prop, or the patch of it that is in focus."""
        return self._patch or self.workspace.prop

    @contextmanager
    def focused(self, patch: PropShape, rest: tuple[Distance, ...]) -> Iterator[None]:
        """Grasp, reach and let go by one patch of a large thing, clear of the rest. Both are in the prop's space."""
        usual = self._patch, self._partners
        self._patch, self._partners = patch, (*self._partners, *rest)
        try:
            yield
        finally:
            self._patch, self._partners = usual

    @property
    def lead(self) -> Side:
        return next(iter(self.grasps))

    @property
    def resting(self) -> bool:
        return bool(np.allclose(self.pose, self.rest, atol=REST_TOLERANCE))

    def lasting(self, seconds: float) -> float:
        """Return a move's length at the present pace, never twice the same."""
        return seconds / (self.pace * self.tempo) * float(np.exp(deviation(self.rng, TIMING.move_spread)))

    @property
    def heaviness(self) -> float:
        """How much the prop's weight shows in the hands that have it, from about 0 to 1."""
        return self._heaviness_in(len(self.grasps))

    def _heaviness_in(self, hands: int) -> float:
        prop = self.workspace.handled
        if prop.is_borne_by_joint:
            return 0.0
        return heaviness(prop.mass(self.workspace.scale), hands, prop.weight is not None)

    def carry_seconds(self, usual: float, metres: float, lands: bool) -> float:
        """Return the length of a carry, from a waypoint's seconds and the mean travel of the prop's points."""
        return self.lasting(TIMING.carry_seconds(usual, metres, self.heaviness, lands))

    def peak_at(self, lands: bool) -> float:
        """Return the share of a carry's time at which it is fastest, never twice the same."""
        usual = TIMING.landing_peak if lands else TIMING.carry_peak
        return usual + TIMING.heavy_peak * self.heaviness + deviation(self.rng, TIMING.peak_spread)

    @property
    def has_reached(self) -> bool:
        """Whether a hand has already reached for the prop in the present step."""
        return any(beat.kind == "reach" and beat.step == self.step for beat in self.timeline.beats)

    def retiming(self, move: Move, seconds: float) -> Retiming:
        """Return a move's timing in the step's manner. The first that can shows the step's hesitation."""
        # A false start or a miss is made once in a step: a hand that takes hold again knows the way.
        timing = self.style.retiming("carry" if move == "reach" and self.has_reached else move, seconds)
        if self.hesitation:
            stalls_at = REACH_STALLS if move == "reach" else CARRY_STALLS
            timing, self.hesitation = hesitating(timing, self.hesitation, stalls_at), 0.0
        return timing

    def reaching(self, side: Side, path: HandPath, timing: Retiming, gaps: Gaps | None) -> HandPath:
        """Return a reach in the workspace in the step's manner. It goes astray only where `gaps` can tell the room."""
        if not self.style:
            return path
        performer, path = self.workspace.performer, retimed(path, timing)
        if gaps and not self.has_reached:
            return missing(path, self.style, performer.outward(side), performer.forward, gaps)
        return path

    def _gaps(self, side: Side, postures: Posture) -> Array:
        centres, radii = self.spheres(side, postures.moved(np.linalg.inv(self.pose)))
        gaps = np.minimum(self.shape.field(centres)[0], self.surroundings(side)(centres)[0]) - radii
        return gaps.reshape(len(postures), -1).min(axis=1)

    @contextmanager
    def at_pace(self, pace: float) -> Iterator[None]:
        usual, self.pace = self.pace, pace
        try:
            yield
        finally:
            self.pace = usual

    def begin(self, side: Side, posture: Posture, grasp: Grasp | None = None) -> None:
        """Put a hand in the shot from the first frame."""
        self.timeline.hand_segments[side] = [Segment("held" if grasp else "free", 0.0, 1.0, still(posture))]
        if grasp:
            self.hold(side, grasp, 0.0)
        else:
            self.free[side] = posture

    def begin_free(self, side: Side, posture: Posture, free_at: float) -> None:
        """Put in a hand that can set off from `posture` at a time, and otherwise goes on as it was."""
        self.begin(side, posture)
        self.free_at[side] = free_at
        self._idle.append(side)

    def go_on_from(self, earlier: MotionBuilder) -> None:
        """Keep the grasps that an earlier activity with the same prop ended in."""
        self.chosen_for, self.ways_back = earlier.chosen_for, dict(earlier.ways_back)
        self.ways_in = dict(earlier.ways_in)
        for side, grasp in earlier.grasps.items():
            self.begin(side, grasp.posture, grasp)

    def hold_back(self, time: float) -> None:
        """Leave the prop alone until a time. A reach may begin earlier, so as to arrive then."""
        self.time = self._not_before = time
        self._overlap = 0.0 if self.grasps else time

    def act_in(self, style: Style) -> None:
        """Take on a step's manner. A reach that it makes longer ends later, and does not set off any sooner."""
        self.style, self.hesitation = style, style.amounts.get("hesitant", 0.0)
        if style:
            self._overlap = min(self._overlap, PLAIN_REACH)

    def pause(self, seconds: float) -> None:
        """Keep everything still for a while, from when the last step has had its effect."""
        opens_clip = not (self.elapsed or self._idle or self.timeline.steps)
        self.time = self._not_before = self.time + seconds
        self._overlap = min(self._overlap, PLAIN_REACH) * opens_clip

    def beat(self, kind: BeatKind, side: Side, time: float) -> None:
        grip = self.grasps[side].grip.name if side in self.grasps else ""
        self.timeline.beats.append(Beat(kind, time, side, step=self.step, grip=grip))

    def around(self, pose: Array, ahead: float = 0.0) -> Surroundings:
        """Return the table and the obstacles, seen from the prop in a pose, so many seconds from the present."""
        return self.workspace.around(pose, self.present + ahead)

    @property
    def present(self) -> float:
        """About when the next thing happens to the prop."""
        return self.time if self.timeline.spans else max(self.time, FIRST_CONTACT)

    def free_sides(self) -> list[Side]:
        """Return the hands that hold nothing else: the planner's choice first, or else one that is in the shot."""
        free = (side for side in SIDES if side not in self.occupied)
        return sorted(free, key=lambda side: (side != self.preferred, side not in self.timeline.hand_segments))

    def free_posture(self, side: Side) -> Posture:
        """Return where a hand that is not on the prop is. Asking does not yet put it in the shot."""
        if side not in self.free:
            times = np.linspace(-self.elapsed, self.present, int(self.elapsed / PAST_STEP) + 1)
            others = sum((self.workspace.idle(other, times) for other in self._idle if other != side), World())
            self.free[side] = waiting_posture(
                self.workspace, self.bodies[side], self.workspace.start, self.rng, times, others
            )
        return self.free[side]

    def spheres(self, side: Side, posture: Posture) -> tuple[Array, Array]:
        """Return the centres and radii of a hand's bulk spheres, in all of a batch's postures together."""
        body = self.bodies[side]
        centres = body.bulk.centres(linkage_of(body.model).transforms(posture))
        return centres.reshape(-1, 3), np.tile(body.bulk.radii, len(posture))

    def arm_strain(self, poses: Array) -> Array:
        """Return the (...) share of its range that the hardest-pressed arm uses, with the prop in (..., 4, 4) poses."""
        held = {side: grasp.posture[0].moved(poses) for side, grasp in self.grasps.items()}
        return np.max([self.workspace.arm(side).strain(hand.rotation, hand.position) for side, hand in held.items()], 0)

    def load(self) -> Load:
        free = {
            side: self.free[side] for side in self.timeline.hand_segments if side not in (*self.grasps, *self._idle)
        }
        return Load(
            self.workspace,
            self._cloud({side: grasp.posture for side, grasp in self.grasps.items()}),
            self._cloud(free),
            self.present + CARRY_SECONDS,
            tuple(self._idle),
        )

    def _cloud(self, postures: dict[Side, Posture]) -> tuple[Array, Array]:
        centres, radii = zip((np.zeros((0, 3)), np.zeros(0)), *(self.spheres(*hand) for hand in postures.items()))
        return np.concatenate(centres), np.concatenate(radii)

    def to_hand(self, centres: Array, radii: Array) -> Distance:
        """Return the distance to a hand's spheres, less a gap. Far from them it is only a lower bound."""
        gap = SEEN_HAND_GAP if self.workspace.is_seen and self.setbacks % 3 < 2 else HAND_GAP
        return CachedDistance(distance_to_spheres(centres, radii + gap), centres.mean(axis=0), HAND_CELL)

    def beside(self, surroundings: Surroundings, side: Side, posture: Posture) -> Surroundings:
        """Return the surroundings with a hand added, in any number of postures in the prop's space."""
        return surroundings.with_attached(self.to_hand(*self.spheres(side, posture)))

    def keep_clear_of(self, centres: Array, radii: Array) -> None:
        """Another performer's hand is on the prop. Its spheres are in the prop's space."""
        self._partners += (self.to_hand(centres, radii),)

    def surroundings(self, side: Side) -> Surroundings:
        """Return all that this hand must keep out of, with the prop where it is."""
        surroundings, other = replace(self.around(self.pose), attached=self._partners), other_side(side)
        if other in self._idle:
            (hand,) = (
                self.workspace.idle(other, self.present + CARRY_SECONDS / 2).moved(np.linalg.inv(self.pose)).members
            )
            assert isinstance(hand, Spheres)
            return surroundings.with_attached(self.to_hand(hand.centres[0], hand.radii))
        return self.beside(surroundings, other, self.grasps[other].posture) if other in self.grasps else surroundings

    def way_out(self, side: Side, stays: bool) -> Posture:
        """Return a hand's grasp and, unless it `stays`, the first postures by which it lets go."""
        way_in, grasp = self.ways_in.get(side), self.grasps[side].posture
        return grasp if stays or way_in is None else Posture.join([grasp, way_in(LETTING_GO)])

    def with_way_out(self, surroundings: Surroundings, side: Side) -> Surroundings:
        """Return the surroundings with the room that a hand needs to let go."""
        way_in = self.ways_in.get(side)
        return self.beside(surroundings, side, way_in(LETTING_GO)) if way_in else surroundings

    def search(
        self,
        side: Side,
        objective: GraspObjective,
        surroundings: Surroundings,
        ceiling: float = np.inf,
        passing: bool = False,
    ) -> Iterator[Grasp]:
        """Return grasps for an objective, about the best first.

        A grasp that is only `passing`, to get the prop ready, is never the given one.
        """
        if side in self.given and not passing:
            return self._given(side, objective, surroundings)
        self.work["search"] += 1
        return search(
            self.shape,
            self.bodies[side],
            objective,
            surroundings,
            self.rng,
            ceiling,
            VARIETY * (1 + self.setbacks),
            FIRST_BREADTH if self.workspace.has_neighbours and not self.setbacks else 1.0,
        )

    def _given(self, side: Side, objective: GraspObjective, surroundings: Surroundings) -> Iterator[Grasp]:
        """Yield the given grasp, if there is room for it, at no cost unless the arm cannot manage it."""
        grasp = self.given[side]
        centres, radii = self.spheres(side, grasp.posture)
        if (surroundings(centres)[0] - radii).min() > -HAND_GAP - DEEPEST_IN_MOTION:
            effort = float(objective.effort(grasp.posture)[0]) if objective.effort else 0.0
            yield from [replace(grasp, cost=effort * (effort > IMPOSSIBLE))] * TRIED_GRASPS  # by as many ways in

    def approach(self, side: Side, grasps: Iterable[Grasp], surroundings: Surroundings) -> Approach | None:
        """Return the first of a few grasps that the hand can get to, unless one about as good is more direct."""
        return most_direct(self._approaches(side, grasps, surroundings))

    def _approaches(self, side: Side, grasps: Iterable[Grasp], surroundings: Surroundings) -> Iterator[Approach]:
        far = self.free_posture(side).moved(np.linalg.inv(surroundings.prop_pose))
        for grasp in islice(grasps, TRIED_GRASPS):
            self.work["reach"] += 1
            grasp = self.under_load(side, grasp, surroundings)
            if path := reach_path(self.shape, self.bodies[side], surroundings, grasp, far, self.rng, self.style):
                yield Approach(side, grasp, path)

    def under_load(self, side: Side, grasp: Grasp, surroundings: Surroundings) -> Grasp:
        """Return a grasp as tight as the prop's weight or the manner makes it. The user's own stays as it is."""
        tightness = max(self.heaviness, min(self.style.boldness * self.style.force.tightness, 1))
        if tightness < TIGHTENS_FROM or side in self.given:
            return grasp
        return tightened(self.shape, self.bodies[side], surroundings, grasp, tightness)

    def add(self, side: Side, segment: Segment[HandPath]) -> None:
        if side not in self.timeline.hand_segments:
            self.begin(side, self.free_posture(side))
        segments = self.timeline.hand_segments[side]
        if (last := segments[-1]) is self._closings.get(side):
            segment = still_closing(last, segment)
        segments.append(segment)
        self._idle = [other for other in self._idle if other != side]
        self.free_at[side] = segment.start + segment.seconds

    def hold(self, side: Side, grasp: Grasp, time: float) -> None:
        self.grasps[side] = grasp
        self.timeline.spans.append(Span(side, grasp.grip.name, time))

    def end_span(self, side: Side, time: float) -> None:
        next(span for span in reversed(self.timeline.spans) if span.side == side).end = time

    def advance(self, seconds: float, overlap: float = 0.0, early: float = 0.0) -> float:
        """Book time for a move that may begin up to `early` before the last one ends, and return its start."""
        start = self.time - min(self._overlap, early)
        self.time, self._overlap = max(self.time, start + seconds), overlap
        return start

    def skip_to(self, time: float, pose: Array) -> None:
        """Go to a moment of a path that the prop already has."""
        self.time, self.pose, self._overlap = time, pose, 0.0

    def reach_seconds(self, approach: Approach) -> float:
        return approach.seconds or self.lasting(TIMING.reach_seconds(distance_along(approach.path)))

    def take(self, *approaches: Approach) -> None:
        """Reach, and close while the prop begins to move. Two hands go together, one a moment behind."""
        pose, now, ends, usual = self.pose, self.time - self._overlap, [], self.reach_seconds(approaches[0])
        # A heavy prop stays down until the grip has firmed up.
        firming = TIMING.heavy_firm_up * max(self._heaviness_in(len(self.grasps) + len(approaches)), 0)
        timing = None if approaches[0].seconds else self.retiming("reach", usual)  # else it has a moment to meet
        for number, approach in enumerate(approaches):
            side, seconds, way = approach.side, approach.seconds or usual, placed(approach.path, pose)
            if timing and not approach.seconds:
                gaps = partial(self._gaps, side) if len(approaches) == 1 else None
                seconds, way = timing.seconds, self.reaching(side, way, timing, gaps)
            start = max(now, self.free_at.get(side, 0.0), FIRST_MOMENT, self._not_before - seconds) + LAG * number
            self.add(side, Segment("free", start, seconds, way))
            path = closing_path(approach.path(np.ones(1)), approach.grasp.posture)
            self.add(side, closing := Segment("touching", start + seconds, TIMING.closing + 2 * firming, path))
            self._closings[side] = closing
            self.beat("reach", side, start)
            self.hold(side, approach.grasp, start + seconds)
            self.beat("contact", side, start + seconds)
            self.ways_in[side] = approach.path
            ends.append(start + seconds)
        self.time, self._overlap = max(ends) + TIMING.firm_up + firming + self.style.force.dwell * bool(timing), 0.0

    def release(self, *sides: Side, briefly: bool = False) -> None:
        """Open and withdraw: to rest, or `briefly` only far enough to take hold again."""
        self.withdraw(*self.ways_out(sides, briefly), briefly=briefly)

    def ways_out(self, sides: Iterable[Side], briefly: bool) -> list[Approach]:
        pose, ways = self.pose, []
        for side in sides:
            body, grasp, surroundings = self.bodies[side], self.grasps[side], self.surroundings(side)
            far = waiting_posture(self.workspace, body, pose, self.rng, np.array([self.time + CARRY_SECONDS]), World())
            if briefly:
                held = grasp.posture.moved(pose)
                position = (
                    HOVER_AT_GRASP * held.position
                    + HOVER_AT_REST * far.position
                    + HOVER_OUTWARD * self.workspace.performer.outward(side)
                )
                if self._patch:  # a fixture may be a long way from where the hand rests
                    position = held.position + (position - held.position) * min(
                        FURTHEST_HOVER / float(length(position - held.position)[0]), 1
                    )
                near = Posture(turned(held.rotation[0], far.rotation[0], np.array([HOVER_TURN])), position, far.angles)
                centres, radii = self.spheres(side, near.moved(np.linalg.inv(pose)))
                if (np.minimum(self.shape.field(centres)[0], surroundings(centres)[0]) - radii).min() > HOVER_ROOM:
                    far = near
            far, prop, way_in = far.moved(np.linalg.inv(pose)), self.shape, self.ways_in.get(side)
            # Fingers that went through a loop come out best by the way that they went in.
            path = way_in and retraced(prop, body, surroundings, way_in, far)
            path = path or reach_path(prop, body, surroundings, grasp, far, self.rng, self.style)
            path = path or (way_in and repaired(prop, body, surroundings, rerouted(way_in, far)))
            if path is None:
                raise DeadEnd("the hand cannot get free of the prop")
            ways.append(Approach(side, grasp, path, self.release_seconds(path, briefly)))
        return ways

    def release_seconds(self, path: HandPath, briefly: bool) -> float:
        return self.lasting(TIMING.release_seconds(distance_along(path), briefly))

    def _settled_at(self, side: Side) -> float:
        """Return the earliest time at which a hand on the prop can begin to relax."""
        last = self.timeline.hand_segments[side][-1]
        is_under_way = last.kind == "touching" and last is not self._closings.get(side)
        return last.start + last.seconds * is_under_way

    def withdraw(self, *ways: Approach, briefly: bool, at: float | None = None) -> None:
        """Hands relax as the prop comes to rest, and leave it along ways in that are played backwards.

        They let go as soon as they can, or `at` a given time.
        """
        settled, longest = max(self._settled_at(way.side) for way in ways), 0.0
        delay = TIMING.release_delay + TIMING.heavy_release_delay * max(self.heaviness, 0)
        delay += self.style.force.linger * (self.resting and not briefly)
        takers = [closing.start + TIMING.taking_over for side, closing in self._closings.items() if side in self.grasps]
        start = max(self.time + delay, settled + TIMING.least_loosening, *takers) if at is None else at
        for way in ways:
            assert way.seconds
            if (seconds := min(TIMING.loosening, start - settled)) > 0:
                loosening = backwards(closing_path(way.path(np.ones(1)), way.grasp.posture))
                self.add(way.side, Segment("touching", start - seconds, seconds, loosening))
            seconds, path = self.leaving(placed(withdrawal(way.path), self.pose), way.seconds)
            self.add(way.side, Segment("free", start, seconds, path))
            self.end_span(way.side, start)
            self.free[way.side], longest = way.path(np.zeros(1)).moved(self.pose), max(longest, seconds)
            del self.grasps[way.side]
            self.beat("regrip" if briefly else "release", way.side, start)
        self.time, self._overlap = start + longest, TIMING.overlap * longest

    def leaving(self, path: HandPath, seconds: float) -> tuple[float, HandPath]:
        """Return the seconds and the path of a hand's way back, in the step's manner."""
        timing = self.retiming("leaving", seconds)
        return timing.seconds, retimed(path, timing) if self.style else path

    def move_link(self, kind: SegmentKind, link: int, start: float, seconds: float, path: LinkPath) -> None:
        """Move one link against the rest of the prop."""
        self.timeline.link_segments.append(Segment(kind, start, seconds, path, link))

    def part_with(self, side: Side, link: int, motion: Callable[[Array], Array], seconds: float) -> None:
        """Have a hand take its link off the prop, with a motion in the world, and keep it."""
        start, grasp = self.time, self.grasps.pop(side)
        pose = self.timeline.poses(np.array([start]), link)[0]
        self.move_link("held", link, start, seconds, lambda time, _: motion(time) @ pose)
        self.add(
            side, Segment("held", start, seconds, still(grasp.posture.moved(np.linalg.inv(pose) @ self.pose)), link)
        )
        self.end_span(side, start)
        self.timeline.spans.append(Span(side, grasp.grip.name, start, link=link))
        self.free[side] = grasp.posture.moved(motion(np.ones(1)) @ self.pose)
        self.occupied.add(side)
        self.advance(seconds)

    def move_hand(self, side: Side, posture: Posture, seconds: float) -> None:
        """Move a free hand to a posture in the world, alongside whatever the prop is doing."""
        first = self.free_posture(side)

        def path(time: Array) -> Posture:
            gone = arrive(time)[:, None]
            position = (
                first.position + gone * (posture.position - first.position) + FREE_HAND_ARCH * gone * (1 - gone) * UP
            )
            angles = first.angles + ease(time)[:, None] * (posture.angles - first.angles)
            return Posture(turned(first.rotation[0], posture.rotation[0], ease(time)), position, angles)

        self.free_move(side, max(self.time - seconds, self.free_at.get(side, 0.0)), seconds, path)

    def free_move(self, side: Side, start: float, seconds: float, path: HandPath) -> None:
        """Move a hand that is not on the prop along a path in the world."""
        self.add(side, Segment("free", start, seconds, path))
        self.free[side] = path(np.ones(1))

    def move_prop(
        self, move: LinkPath, seconds: float, overlap: float = 0.0, early: float = 0.0, kind: SegmentKind = "held"
    ) -> float:
        start = self.advance(seconds, overlap, early)
        self.timeline.link_segments.append(Segment(kind, start, seconds, move))
        self.pose = move(np.ones(1), self.pose[None])[0]
        return start

    def carry(self, target: Array, seconds: float, lands: bool = False) -> float:
        """Carry the prop along an arc to a pose, and return when that starts. Far and heavy take longer."""
        pivot, leaves = pivot_of(self.grasps), self.resting
        travel = float(
            length(
                transform(target, self.workspace.prop.outline) - transform(self.pose, self.workspace.prop.outline)
            ).mean()
        )
        timing = self.retiming("landing" if lands else "carry", self.carry_seconds(seconds, travel, lands))
        seconds, force = timing.seconds, self.style.force
        overlap = min(TIMING.carry_overlap * float(np.exp(force.flow)), MOST_OVERLAP)
        overlap *= "hesitant" not in self.style.amounts  # a false start begins from rest
        early = min(self._overlap, overlap * seconds)
        times = self.time - early + seconds * np.linspace(0, 1, JUDGED_POSES)
        before, turn = self.timeline.poses(times), turns_to(self.workspace, self.grasps, self.pose, target[None])[0][0]
        way = Glide(self.pose, target, pivot, turn, leaves=leaves, lands=lands)
        way = replace(way, peak_at=self.peak_at(lands), final_speed=self._landing_speed * lands)
        way = easiest_turning(self.workspace, self.grasps, way, before)
        way, slower = cleared(self.load(), way, before, times, self.rng, self.arm_strain)
        seconds *= slower
        move = self._flourished(replace(way, clock=timing.clock), times) if self.style else way
        start = self.move_prop(move, seconds, 0.0 if lands else overlap * seconds, early)
        if leaves:
            self.beat("lift", self.lead, start + TIMING.lift_at * seconds)
        self.beat("land" if lands else "arrive", self.lead, start + seconds)
        if lands:
            self.timeline.rests.append(self.pose)
        return start

    @property
    def _landing_speed(self) -> float:
        return float(np.clip(TIMING.landing_speed + self.style.force.thud, 0, HARDEST_LANDING))

    def _flourished(self, way: Glide, times: Array) -> LinkPath:
        radius = float(length(self.workspace.prop.outline - way.pivot).max())
        flourish = Flourish.of(way, self.style, self.workspace.performer.outward(self.lead), radius)
        return flourished(self.load(), flourish, self.timeline.poses(times), times, self.arm_strain)

    def balk(self) -> None:
        """Show the step's hesitation with the prop in hand: it starts off, and comes back to where it was."""
        performer, load, shares = self.workspace.performer, self.load(), np.linspace(0, 1, JUDGED_POSES)
        self._overlap, amount, self.hesitation = 0.0, self.hesitation, 0.0
        for shift in min(amount, 1) * BALKS @ np.array([performer.forward, UP]):
            move = partial(balking, shift)
            poses = move(shares, self.pose[None])
            if load.intrusion(poses).max() <= load.intrusion(poses[:1])[0] + DEPTH_TOLERANCE:
                self.move_prop(move, BALK_SECONDS * np.sqrt(amount) / self.tempo)
                return
        raise DeadEnd("the hand has no room to hesitate")

    def glide(self, target: Array, seconds: float) -> None:
        """Move the prop straight to a pose, as into or out of a vessel."""
        way = Glide(self.pose, target, pivot_of(self.grasps), lands=True)
        self.move_prop(way, self.lasting(seconds), overlap=TIMING.overlap * seconds, early=TIMING.glide_early * seconds)

    def shove(self, target: Array, seconds: float) -> None:
        """Slide the prop along the table to a pose."""
        self.move_prop(Glide(self.pose, target, self.workspace.prop.centroid, lands=True), self.lasting(seconds))
        self.set_down()

    def set_down(self) -> None:
        self.rest = self.pose
        self.timeline.rests.append(self.pose)

    def wait(self, seconds: float) -> None:
        """Keep the prop where it is for a while. `life.py` has it drift."""
        self.advance(seconds)

    def finish(self) -> None:
        """End the timeline, with every grip settled."""
        for side, closing in self._closings.items():
            if (segments := self.timeline.hand_segments[side])[-1] is closing:
                self.time = max(self.time, closing.start + TIMING.least_closing)
                segments[-1] = replace(closing, seconds=min(closing.seconds, self.time - closing.start))
        self.timeline.seconds = self.time

    def slide(self, side: Side, path: HandPath, start: float, seconds: float, grasp: Grasp | None = None) -> None:
        """Move a hand over the prop that it holds, perhaps into another grasp."""
        self.add(side, Segment("touching", start, seconds, path))
        if grasp:
            self.end_span(side, start + seconds)
            self.hold(side, grasp, start + seconds)
            self.beat("regrip", side, start + seconds)
            self.ways_in.pop(side, None)
        if start + seconds > self.time:
            self.time, self._overlap = start + seconds, 0.0
