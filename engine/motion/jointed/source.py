"""Working a hinge or a slide: one step's segments."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ...arrays import UP, Array, Distance, length, rigid, transform, unit
from ...errors import DeadEnd, HandfulError
from ...grasp.directions import MOST_COST
from ...grasp.objective import GraspObjective
from ...grasp.search import Grasp
from ...hand.joints import Posture
from ...hand.paths import HandPath, difference, distance_along, offset
from ...hand.skeleton import SIDES, Side, other_side
from ...language.plan import Step
from ...maths.easing import arrive, ease
from ...plan.joint_actions import JointStep
from ...plan.joint_values import ENOUGH, is_door
from ...request import HandChoice
from ...scene.handholds import Handhold
from ..builder import Approach, MotionBuilder, Stride
from ..directed_grasps import Asked, check_possible, directed, shifted
from ..scripted.source import ScriptedSource
from ..timeline import Segment
from .fingertips import FingertipSearch
from .holding import Site, site_of
from .leaving import let_go
from .lever import HELD_DOWN, RETURN_SECONDS, TURN_SECONDS, Lever
from .ratchet import again, ratchet
from .steadying import Steadying
from .strokes import LONGEST_TWIST, Follower, Stroke
from .travel import Travel

SPARE_GRIPS = 2  # that a step may take, beyond those that a long turn needs
WEIGHED_GRASPS, SEARCHES = 3, 3  # of one search; and the most searches at a handle, each for other grips
COSTLIEST_GRASP = 16.0
NEAR_REGRIP = 0.3  # metres
FINGER_ROOM = 0.02  # metres
GOOD_SHARE = 0.55  # of the way, with which a stroke is taken and no other hold is tried
HOLD_COSTS = {"shoved face": -1.0, "handle": 0.0, "face": 0.5, "edge": 1.5, "hidden": 2.0, "rubbed face": 2.5}
PUSHES, PULLS = (
    -0.5,
    0.3,
)  # cosines from a face's normal to its motion: a palm pushes under one, and slips over the other
FACES_AWAY = -0.45  # the cosine from a hold's normal to the shoulder, under which a hand cannot come to it
FACES_ONE = 0.5  # and that over which a person would rather push on it than look for the handle
HANDY = (0.4, -0.2)  # adult metres ahead of the shoulder and above it, of the easiest place to hold
SWEEPS_ASIDE = 0.12  # metres that a handle is or goes to the left, from which the left hand takes it
OTHER_HAND_EVERY = 3  # attempts
THOROUGH_ATTEMPTS = 3  # after which a flap may be left short, as a door is
STEADIED_ATTEMPTS = 4  # after which the other hand stays away


@dataclass(frozen=True)
class StrokeTiming:
    least: float = 0.5  # seconds
    by_distance: float = 1.15  # more, for the root of the metres that the hand goes
    by_twist: float = 0.12  # and for each radian of a knob
    settling: float = 0.12  # seconds from the first touch until the part gives
    regrip: float = 0.75  # seconds of the reach to a new grip that is near
    peak_at: float = 0.46  # the share of the time at which it is fastest, which is late since it has weight
    thud: float = 0.07  # m/s with which it meets its stop
    hardest_thud: float = 0.5  # of its mean speed
    body_leads: float = 0.1  # seconds by which a step begins before the part moves
    quickest_step: float = 1.1  # seconds


TIMING = StrokeTiming()


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add the first of some steps to the source's builder."""
    step, builder = steps[0], source.builder
    assert isinstance(step, JointStep)
    check_possible(Asked.by((step,), builder.workspace), builder.workspace, bears=False, hands=1)
    travel = Travel.of(step, builder.workspace, builder.pose)
    if builder.setbacks < THOROUGH_ATTEMPTS and not is_door(step.mechanism):  # a flap that hangs half open looks wrong
        travel = replace(travel, enough=max(travel.enough, ENOUGH))
    _Working(builder, travel, _side(builder, travel, hand), Lever.of(travel)).run()


def _side(builder: MotionBuilder, travel: Travel, hand: HandChoice) -> Side:
    """Return the hand that works the part: the nearer, or for a door the one that sweeps outwards as it opens."""
    free = builder.free_sides()
    if named := next((side for side in SIDES if side == hand), None) or next(iter(builder.grasps), None):
        if named not in free:
            raise HandfulError(f"The {named} hand is full, so put down what it holds first.")
        return named
    if not free:
        raise HandfulError(f"No hand is free for '{builder.workspace.handled.name}', so put something down first.")
    performer, ends = builder.workspace.performer, np.array([0.0, 1.0])
    places = transform(np.linalg.inv(travel.bodies(ends)) @ travel.poses(ends), travel.holds[0].centre[None])[:, 0]
    sweep = (places[1] - places[0]) * np.sign(travel.span * travel.step.mechanism.opening)
    aside = places.mean(axis=0) - performer.position + sweep * is_door(travel.step.mechanism)
    leftward = aside @ performer.outward("left")
    side: Side = "left" if leftward > SWEEPS_ASIDE else "right"
    side = next((each for each in SIDES if each == travel.step.quarter), side)
    side = other_side(side) if builder.setbacks % OTHER_HAND_EVERY == OTHER_HAND_EVERY - 1 else side
    return side if side in free else free[0]


@dataclass(frozen=True, eq=False)
class _Grip:
    """A stroke that can be made: the way in to it, the hand's path on the part, and the grasp that it ends in."""

    follower: Follower
    way: Approach | None  # None if the hand has hold already
    stroke: Stroke
    path: HandPath
    ended: Grasp


@dataclass(eq=False)
class _Working:
    builder: MotionBuilder
    travel: Travel
    side: Side
    lever: Lever | None
    progress: float = 0.0
    helper: Steadying | None = None
    _last: _Grip | None = None
    _sites: dict[Handhold, Site] = field(default_factory=dict)

    def run(self) -> None:
        builder, travel, step = self.builder, self.travel, self.travel.step
        helper, opens = other_side(self.side), travel.span * step.mechanism.opening > 0
        for link in self.lever.links if self.lever else ():  # it goes with the door in every strip
            builder.move_link("joint", link, 0.0, 1.0, lambda _, poses: poses)
        steadies = step.steadied and opens and not travel.stride.any()
        if steadies and helper in builder.free_sides() and builder.setbacks < STEADIED_ATTEMPTS:
            self.helper = Steadying.planned(builder, travel, helper)
        twists = abs(travel.span) / LONGEST_TWIST if travel.joint.kind == "hinge" else 1
        for _ in range(int(np.ceil(twists)) * (1 if step.mechanism.is_panel else 2) + SPARE_GRIPS):
            self._work(self._next_grip())
            if self.progress >= travel.enough - 1e-9:
                stopped = builder.time
                self._let_go(briefly=False)
                if self.helper:
                    self.helper.leave(builder, stopped)
                return
        raise DeadEnd(f"the hand cannot take '{builder.workspace.handled.name}' that far")

    def _holds(self) -> list[Handhold]:
        """Return the holds that can move the part from where it is, the likeliest first."""
        costs = {hold: self._hold_cost(hold) for hold in self.travel.holds}
        return sorted((hold for hold in costs if np.isfinite(costs[hold])), key=costs.__getitem__)

    def _hold_cost(self, hold: Handhold) -> float:
        travel, step, performer = self.travel, self.travel.step, self.builder.workspace.performer
        shoulder = transform(np.linalg.inv(self.builder.pose), performer.landmark(f"{self.side}_shoulder")[None])[0]
        along, seen = (float(unit(way) @ hold.normal) for way in (travel.heading(hold.centre), shoulder - hold.centre))
        if hold.kind != "face":
            return HOLD_COSTS[hold.kind] + HOLD_COSTS["hidden"] * (seen < FACES_AWAY and len(travel.holds) > 1)
        if along > PULLS or seen < FACES_AWAY or self._is_shut:
            return np.inf
        if along > PUSHES:
            return HOLD_COSTS["rubbed face"]
        is_shoved = (step.goal == step.mechanism.joint.shut or step.action == "push") and not self.lever
        return HOLD_COSTS["shoved face" if is_shoved and seen > FACES_ONE else "face"]

    def _follower(self, hold: Handhold) -> Follower:
        builder, travel, performer = self.builder, self.travel, self.builder.workspace.performer
        if hold not in self._sites:
            handy = performer.landmark(f"{self.side}_shoulder") + performer.size * (
                HANDY[0] * performer.forward + HANDY[1] * UP
            )
            handy = transform(np.linalg.inv(builder.pose), handy[None])[0]
            along = travel.joint.axis if abs(travel.joint.axis @ hold.normal) < PULLS else UP
            turns = travel.joint.kind == "hinge" and not travel.step.mechanism.is_lopsided
            self._sites[hold] = site_of(builder.workspace.prop.surface, hold, along, handy, turns)
        return Follower(travel, self._sites[hold], builder.bodies[self.side], self.progress, builder.present)

    def _focus(self, follower: Follower) -> AbstractContextManager[None]:
        beside: tuple[Distance, ...] = ()
        if self.helper:
            posture = self.helper.posture.moved(np.linalg.inv(self.builder.pose))
            beside = (self.builder.to_hand(*self.builder.spheres(self.helper.way.side, posture)),)
        return self.builder.focused(follower.site.shape, (*follower.site.rest, *beside))

    def _next_grip(self) -> _Grip:
        builder = self.builder
        if (grip := self._kept_grip() or self._same_grip()) is not None:
            return grip
        options: list[tuple[float, Follower, Stroke]] = []
        barred: set[tuple[Handhold, str]] = set()  # the grips that have no way in at each hold
        for rank, hold in enumerate(self._holds()):
            follower = self._follower(hold)
            for _ in range(SEARCHES):
                before = len(barred)
                with self._focus(follower):
                    grasps = self._grasps(follower, {name for where, name in barred if where is hold})
                    strokes = map(follower.stroke, islice(grasps, WEIGHED_GRASPS))
                    options += [(each.cost + rank, follower, each) for each in strokes if each]
                options.sort(key=lambda option: option[0])
                least = self.progress + GOOD_SHARE * (follower.furthest - self.progress)
                while options and options[0][2].last >= least:
                    if grip := self._first_made([options.pop(0)], barred):
                        return grip
                if len(barred) == before or hold.kind != "handle":
                    break
        if grip := self._first_made(options[:WEIGHED_GRASPS], barred):
            return grip
        name = builder.workspace.handled.name
        raise DeadEnd(f"the hand finds no hold by which to move '{name}' {self._asked.words}".rstrip())

    def _first_made(
        self, options: list[tuple[float, Follower, Stroke]], barred: set[tuple[Handhold, str]]
    ) -> _Grip | None:
        """Return the first of some strokes that can be made. The grips of those that cannot are added to `barred`."""
        for _, follower, stroke in options:
            if (key := (follower.site.hold, stroke.grasp.grip.name)) not in barred:
                if grip := self._made(follower, stroke):
                    return grip
                barred.add(key)
        return None

    @property
    def _is_shut(self) -> bool:
        """Whether a hinged panel lies too close to its base for a finger to get behind it."""
        travel, part = self.travel, self.travel.step.mechanism
        ajar = abs(travel.step.goal - travel.span * (1 - self.progress) - part.joint.shut) * part.reach
        return part.is_panel and travel.joint.kind == "hinge" and not part.is_free_standing and ajar < FINGER_ROOM

    def _grasps(self, follower: Follower, barred: set[str]) -> Iterator[Grasp]:
        builder, site = self.builder, follower.site
        grips = {name: cost for name, cost in site.objective.grips.items() if name not in barred}
        objective = replace(site.objective, grips=grips or site.objective.grips, effort=follower.effort)
        surroundings = builder.surroundings(self.side)
        if asked := self._asked:
            yield from self._as_asked(follower, objective, asked, barred)
            return
        tips = FingertipSearch(site, follower.body, objective, surroundings, builder.rng)
        if site.hold.kind == "face":
            builder.work["search"] += 1
            yield from tips.pushes()
            return
        if site.hold.kind == "edge" and self._is_shut:
            builder.work["search"] += 1
            yield from tips.lips(unit(self.travel.heading(site.hold.centre)))
        yield from builder.search(self.side, objective, surroundings, COSTLIEST_GRASP)

    @property
    def _asked(self) -> Asked:
        """What the step asks of the next grasp. Only its first has a side and a place."""
        asked = Asked.by((self.travel.step,), self.builder.workspace)
        return replace(asked, quarter=None, offset=None) if self._last else asked

    def _as_asked(
        self, follower: Follower, objective: GraspObjective, asked: Asked, barred: set[str]
    ) -> Iterator[Grasp]:
        builder, surroundings = self.builder, self.builder.surroundings(self.side)
        if follower.site.hold.kind == "face":  # a push has no grasp to direct
            return
        objective = directed(builder, objective, asked.on(builder, builder.pose))
        if grips := {name: cost for name, cost in objective.grips.items() if name not in barred}:
            objective = replace(objective, grips=grips)
        if asked.offset:
            if (usual := next(builder.search(self.side, objective, surroundings, COSTLIEST_GRASP), None)) is None:
                return
            objective = shifted(builder, objective, usual, follower.body.model.handedness, asked.offset)
        yield from builder.search(self.side, objective, surroundings, COSTLIEST_GRASP + MOST_COST)

    def _kept_grip(self) -> _Grip | None:
        """Return a stroke in the grasp that an earlier step took. If that will not do, the hand lets go."""
        builder = self.builder
        if self._last or not (grasp := builder.grasps.get(self.side)):
            return None
        follower = self._follower(min(self.travel.holds, key=lambda hold: length(hold.points - grasp.centre).min()))
        if not self._asked and (stroke := follower.stroke(grasp)) and (grip := self._made(follower, stroke)):
            return grip
        builder.release(*builder.grasps, briefly=True)
        return None

    def _same_grip(self) -> _Grip | None:
        """Return the last stroke over again, if the knob is alike all round."""
        last, travel = self._last, self.travel
        if not last or travel.joint.kind == "slide" or travel.step.mechanism.is_lopsided:
            return None
        follower = self._follower(last.follower.site.hold)
        back = travel.joint.motion(np.array([travel.span * (last.stroke.first - last.stroke.last)]))[0]
        with self._focus(follower):
            grasp = again(follower.site, follower.body, self.builder.surroundings(self.side), last.stroke.grasp, back)
        return self._made(follower, stroke) if grasp and (stroke := follower.stroke(grasp)) else None

    def _made(self, follower: Follower, stroke: Stroke) -> _Grip | None:
        """Return a stroke with its pivot and its way in, or None if it has none. The pivot may have to be less."""
        builder, side, last = self.builder, self.side, self._last
        with self._focus(follower):
            surroundings = builder.surroundings(side)
        if not (moves := follower.settled(stroke, surroundings)):
            return None
        if side in builder.grasps and not last:
            return _Grip(follower, None, *moves)
        if last and side in builder.grasps:
            sites = last.follower.site, follower.site
            if quick := ratchet(sites, follower.body, surroundings, last.ended, stroke.grasp):
                return _Grip(follower, Approach(side, stroke.grasp, quick[0], quick[1] / min(builder.pace, 1)), *moves)
            self._let_go(briefly=True)
        with self._focus(follower):
            way = builder.approach(side, [stroke.grasp], surroundings)
        if way and last and distance_along(way.path) < NEAR_REGRIP:
            way = replace(way, seconds=builder.lasting(TIMING.regrip))
        return _Grip(follower, way, *moves) if way else None

    def _let_go(self, briefly: bool) -> None:
        assert self._last
        with self._focus(self._last.follower):
            let_go(self.builder, self.side, briefly)

    def _work(self, grip: _Grip) -> None:
        """Take hold and move the part."""
        builder, travel, side, stroke = self.builder, self.travel, self.side, grip.stroke
        is_quick = bool(grip.way) and side in builder.grasps
        if is_quick:
            builder.beat("regrip", side, builder.time)
            builder.end_span(side, builder.time)
            builder.free_at[side] = builder.time
            del builder.grasps[side]
        if grip.way:
            builder.take(grip.way)
        if self.helper and not self.progress:
            builder.time = max(builder.time, self.helper.arrive(builder, builder.time - TIMING.settling))
        builder.wait(0.0 if is_quick else builder.lasting(TIMING.settling))
        lever = self.lever if grip.follower.site.hold is travel.holds[0] else None
        if lever:
            builder.timeline.spans[-1].link = lever.links[0]
        self._move(grip, lever if lever and lever.angle and not self.progress else None)
        self.progress, self._last = stroke.last, grip
        builder.grasps[side], builder.workspace = grip.ended, travel.workspace_at(stroke.last)
        if way_in := self._way_in(grip, is_quick):
            builder.ways_in[side] = way_in
        else:
            builder.ways_in.pop(side, None)
        builder.set_down()

    def _way_in(self, grip: _Grip, is_quick: bool) -> HandPath | None:
        """Return a way in to the grasp that a stroke ends in: the one that led to its first, turned with the hand."""
        way_in = None if is_quick else self.builder.ways_in.get(self.side)
        if not (way_in and grip.stroke.pivot):
            return way_in
        first, last = grip.stroke.grasp.posture, grip.ended.posture
        motion = rigid(last.rotation[0], last.position[0]) @ np.linalg.inv(rigid(first.rotation[0], first.position[0]))
        change = difference(last, first.moved(motion))
        return lambda time: offset(way_in(time).moved(motion), ease(time)[:, None] * change)

    def _move(self, grip: _Grip, lever: Lever | None) -> None:
        builder, travel, stroke = self.builder, self.travel, grip.stroke
        share, metres = stroke.last - stroke.first, grip.follower.distance(stroke)
        twist = abs(travel.span) * share * (travel.joint.kind == "hinge" and not travel.step.mechanism.is_panel)
        seconds = builder.lasting(TIMING.least + TIMING.by_distance * metres**0.5 + TIMING.by_twist * twist)
        seconds = max(
            seconds, TIMING.quickest_step * bool(travel.stride.any()), (HELD_DOWN + RETURN_SECONDS) * bool(lever)
        )
        timing = builder.retiming("stroke", seconds)
        seconds = travel.step.seconds * share if travel.step.seconds else max(timing.seconds, seconds)
        meets_stop = stroke.last == 1 and travel.step.goal in (
            travel.step.mechanism.joint.low,
            travel.step.mechanism.joint.high,
        )
        thud = min(TIMING.thud * seconds / (metres + 1e-9), TIMING.hardest_thud) * meets_stop

        def gone(time: Array) -> Array:
            time = time if travel.stride.any() else timing.clock(time)  # a stride keeps its own time
            return arrive(time, peak_at=TIMING.peak_at, final_speed=thud)

        began, delay = builder.time, TURN_SECONDS * bool(lever)
        builder.wait(delay)
        start = builder.move_prop(
            lambda time, poses: poses @ travel.joint.motion(travel.span * share * gone(time)), seconds, kind="joint"
        )
        if not self.progress:
            builder.beat("lift", self.side, start)
        builder.beat("arrive", self.side, start + seconds)
        if travel.stride.any():
            builder.strides.append(Stride(start - TIMING.body_leads, seconds, share * travel.stride))
        whole = delay + seconds

        def on_part(time: Array) -> Posture:
            postures = grip.path(gone((time * whole - delay) / seconds))
            return postures.moved(lever.motions(time * whole)) if lever else postures

        def turned(time: Array, poses: Array) -> Array:
            return poses @ lever.motions(time * whole) if lever else poses

        for link in lever.links if lever else ():
            builder.move_link("joint", link, began, whole, turned)
        if lever or stroke.pivot:
            builder.add(self.side, Segment("touching", began, whole, on_part))
