"""Working a hinge or a slide: one step's segments."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ...arrays import UP, Array, Distance, length, transform, unit
from ...errors import DeadEnd, HandfulError
from ...grasp.search import Grasp
from ...hand.joints import Posture
from ...hand.paths import HandPath, still
from ...hand.skeleton import SIDES, Side, other_side
from ...language.plan import Step
from ...maths.easing import arrive
from ...plan.joint_actions import JointStep
from ...plan.joint_values import is_door
from ...request import HandChoice
from ...scene.handholds import Handhold
from ..builder import Approach, MotionBuilder, Stride
from ..scripted.source import ScriptedSource
from ..timeline import Segment
from .holding import Site, site_of
from .lever import HELD_DOWN, RETURN_SECONDS, TURN_SECONDS, Lever
from .steadying import Steadying
from .strokes import LONGEST_TWIST, WIDEST_PIVOT, Follower, Stroke
from .travel import Travel

SPARE_GRIPS = 2  # that a step may take, beyond those that a long turn needs
WEIGHED_GRASPS = 3  # of one search
HOLD_COSTS = {"handle": 0.0, "edge": 1.5, "face": 0.5}
PUSHES, PULLS = (
    -0.5,
    0.3,
)  # cosines from a face's normal to its motion: a palm pushes under one, and slips over the other
FACES_AWAY = -0.45  # the cosine from a hold's normal to the shoulder, under which a hand cannot come to it
HANDY = (0.4, -0.2)  # adult metres ahead of the shoulder and above it, of the easiest place to hold
SWEEPS_ASIDE = 0.12  # metres that a handle goes sideways, from which the hand on that side takes it
OTHER_HAND_EVERY = 3  # attempts
STEADIED_ATTEMPTS = 4  # after which the other hand stays away


@dataclass(frozen=True)
class StrokeTiming:
    least: float = 0.5  # seconds
    by_distance: float = 1.15  # more, for the root of the metres that the hand goes
    by_twist: float = 0.12  # and for each radian of a knob
    settling: float = 0.12  # seconds from the first touch until the part gives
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
    travel = Travel.of(step, builder.workspace, builder.pose)
    _Working(builder, travel, _side(builder, travel, hand), Lever.of(travel)).run()


def _side(builder: MotionBuilder, travel: Travel, hand: HandChoice) -> Side:
    """Return the hand that works the part: for a door, the one that then sweeps outwards and not across the body."""
    free = builder.free_sides()
    if named := next((side for side in SIDES if side == hand), None) or next(iter(builder.grasps), None):
        if named not in free:
            raise HandfulError(f"The {named} hand is full, so put down what it holds first.")
        return named
    if not free:
        raise HandfulError(f"No hand is free for '{builder.workspace.handled.name}', so put something down first.")
    performer, ends = builder.workspace.performer, np.array([0.0, 1.0])
    places = transform(np.linalg.inv(travel.bodies(ends)) @ travel.poses(ends), travel.holds[0].centre[None])[:, 0]
    leftward = (places.mean(axis=0) - performer.position + places[1] - places[0]) @ performer.outward("left")
    if len(free) > 1 and is_door(travel.step.mechanism) and abs(leftward) > SWEEPS_ASIDE:
        side: Side = "left" if leftward > 0 else "right"
        return other_side(side) if builder.setbacks % OTHER_HAND_EVERY == OTHER_HAND_EVERY - 1 else side
    return free[builder.setbacks % OTHER_HAND_EVERY == OTHER_HAND_EVERY - 1 and not builder.preferred and len(free) > 1]


@dataclass(frozen=True, eq=False)
class _Grip:
    """A stroke that can be made: the way in to it, the hand's path on the part, and the grasp that it ends in."""

    follower: Follower
    stroke: Stroke
    way: Approach | None  # None if the hand has hold already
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
    _sites: dict[Handhold, Site] = field(default_factory=dict)

    def run(self) -> None:
        builder, travel, step = self.builder, self.travel, self.travel.step
        helper, opens = other_side(self.side), travel.span * step.mechanism.opening > 0
        for link in self.lever.links if self.lever else ():  # it goes with the door in every strip
            builder.move_link("joint", link, 0.0, 1.0, lambda _, poses: poses)
        if step.steadied and opens and helper in builder.free_sides() and builder.setbacks < STEADIED_ATTEMPTS:
            self.helper = Steadying.planned(builder, travel, helper)
        twists = abs(travel.span) / LONGEST_TWIST if travel.joint.kind == "hinge" else 1
        for _ in range(int(np.ceil(twists)) * (1 if step.mechanism.is_panel else 2) + SPARE_GRIPS):
            if self._work(self._next_grip()):
                return
        raise DeadEnd(f"the hand cannot take '{builder.workspace.handled.name}' that far")

    def _holds(self) -> Iterator[Handhold]:
        """Yield the holds that can move the part from where it is, the likeliest first."""
        travel, pose, performer = self.travel, self.builder.pose, self.builder.workspace.performer
        shoulder = transform(np.linalg.inv(pose), performer.landmark(f"{self.side}_shoulder")[None])[0]
        ranked = []
        for hold in travel.holds:
            along, seen = unit(travel.heading(hold.centre)) @ hold.normal, unit(shoulder - hold.centre) @ hold.normal
            if hold.kind == "face" and (along > PULLS or seen < FACES_AWAY):
                continue
            shuts = travel.step.goal == travel.step.mechanism.joint.shut and not self.lever
            wants_palm = along < PUSHES and seen > 0 and (shuts or (travel.step.action == "push" and not self.lever))
            rank = (
                -1.0
                if hold.kind == "face" and wants_palm
                else HOLD_COSTS[hold.kind] + 2 * (along > PUSHES) * (hold.kind == "face")
            )
            ranked.append((rank + 2 * (seen < FACES_AWAY and hold.kind == "handle" and len(travel.holds) > 1), hold))
        yield from (hold for _, hold in sorted(ranked, key=lambda each: each[0]))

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
        builder, side = self.builder, self.side
        if grasp := builder.grasps.get(side):
            follower = self._follower(min(self.travel.holds, key=lambda hold: length(hold.points - grasp.centre).min()))
            if (stroke := follower.stroke(grasp)) and (grip := self._made(follower, stroke)):
                return grip
            builder.release(*builder.grasps, briefly=True)
        options: list[tuple[float, Follower, Stroke]] = []
        for rank, hold in enumerate(self._holds()):
            follower = self._follower(hold)
            with self._focus(follower):
                objective = replace(follower.site.objective, effort=follower.effort)
                grasps = builder.search(side, objective, builder.surroundings(side))
                strokes = filter(
                    None, map(follower.stroke, islice(grasps, WEIGHED_GRASPS * (1 + bool(builder.setbacks))))
                )
                options += [(stroke.cost + rank, follower, stroke) for stroke in strokes]
            options.sort(key=lambda option: option[0])
            while options and options[0][2].last >= min(self.travel.enough, options[0][1].furthest) - 1e-9:
                if grip := self._made(*options.pop(0)[1:]):
                    return grip
            if options and not self.travel.step.mechanism.is_panel:
                break
        for _, follower, stroke in options[:WEIGHED_GRASPS]:
            if grip := self._made(follower, stroke):
                return grip
        raise DeadEnd(f"the hand finds no hold by which to move '{builder.workspace.handled.name}'")

    def _made(self, follower: Follower, stroke: Stroke) -> _Grip | None:
        """Return a stroke with its pivot and its way in, or None if it has none. The pivot may have to be less."""
        builder, side = self.builder, self.side
        with self._focus(follower):
            surroundings, moves = builder.surroundings(side), None
            for most in (0.5, 0.0):
                moves = follower.pivoting(stroke, surroundings) if stroke.pivot else None
                if not stroke.pivot or (moves and follower.is_clear(stroke, moves[0])):
                    break
                if not (lesser := follower.stroke(stroke.grasp, most * abs(stroke.pivot) / WIDEST_PIVOT)):
                    return None
                stroke, moves = lesser, None
            path, ended = moves or (still(stroke.grasp.posture), stroke.grasp)
            if side in builder.grasps:
                return _Grip(follower, stroke, None, path, ended)
            way = builder.approach(side, [stroke.grasp], surroundings)
        return _Grip(follower, stroke, way, path, ended) if way else None

    def _work(self, grip: _Grip) -> bool:
        """Take hold, move the part and let go. Return whether that was enough."""
        builder, travel, side, stroke = self.builder, self.travel, self.side, grip.stroke
        if grip.way:
            builder.take(grip.way)
        if self.helper and not self.progress:
            builder.time = max(builder.time, self.helper.arrive(builder, builder.time - TIMING.settling))
        builder.wait(builder.lasting(TIMING.settling))
        lever = self.lever if grip.follower.site.hold is travel.holds[0] else None
        if lever:
            builder.timeline.spans[-1].link = lever.links[0]
        self._move(grip, lever if lever and lever.angle and not self.progress else None)
        self.progress, is_done = stroke.last, stroke.last >= travel.enough - 1e-9
        builder.grasps[side], builder.workspace = grip.ended, travel.workspace_at(stroke.last)
        if stroke.pivot:
            builder.ways_in.pop(side, None)
        builder.set_down()
        stopped = builder.time
        with self._focus(grip.follower):
            builder.release(side, briefly=not is_done)
        if self.helper and is_done:
            self.helper.leave(builder, stopped)
        return is_done

    def _move(self, grip: _Grip, lever: Lever | None) -> None:
        builder, travel, stroke = self.builder, self.travel, grip.stroke
        share, metres = stroke.last - stroke.first, grip.follower.distance(stroke)
        twist = abs(travel.span) * share * (travel.joint.kind == "hinge" and not travel.step.mechanism.is_panel)
        seconds = builder.lasting(TIMING.least + TIMING.by_distance * metres**0.5 + TIMING.by_twist * twist)
        seconds = max(seconds, TIMING.quickest_step * travel.stride.any(), (HELD_DOWN + RETURN_SECONDS) * bool(lever))
        seconds = travel.step.seconds * share if travel.step.seconds else seconds
        meets_stop = stroke.last == 1 and travel.step.goal in (
            travel.step.mechanism.joint.low,
            travel.step.mechanism.joint.high,
        )
        thud = min(TIMING.thud * seconds / (metres + 1e-9), TIMING.hardest_thud) * meets_stop

        def gone(time: Array) -> Array:
            return arrive(time, peak_at=TIMING.peak_at, final_speed=thud)

        began, delay = builder.time, TURN_SECONDS * bool(lever)
        builder.wait(delay)
        start = builder.move_prop(
            lambda time, poses: poses @ travel.joint.motion(travel.span * share * gone(time)), seconds, kind="joint"
        )
        builder.beat("lift", self.side, start)
        builder.beat("arrive", self.side, start + seconds)
        if travel.stride.any():
            builder.strides.append(Stride(start - TIMING.body_leads, seconds, share * travel.stride))
        whole = delay + seconds

        def on_part(time: Array) -> Posture:
            postures = grip.path(gone((time * whole - delay) / seconds))
            return postures.moved(lever.motions(time * whole)) if lever else postures

        for link in lever.links if lever else ():
            builder.move_link("joint", link, began, whole, lambda time, poses: poses @ lever.motions(time * whole))
        if lever or stroke.pivot:
            builder.add(self.side, Segment("touching", began, whole, on_part))
