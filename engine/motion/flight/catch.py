"""A catch: open hands meet a flying prop, close on it, and give."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import TypeVar

import numpy as np

from ...arrays import Array, length, rigid, transform, unit
from ...errors import DeadEnd, HandfulError
from ...grasp.objective import PALMWARD, Aim, GraspObjective
from ...grasp.search import Grasp
from ...hand.joints import Posture
from ...hand.paths import difference, offset, still
from ...hand.skeleton import SIDES, Side
from ...maths.tracks import Track
from ...request import HandChoice
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..scripted.hand_choice import ONE_HAND_BULK
from ..scripted.two_hands import mirroring, pair_objective
from ..timeline import Segment
from ..waypoint_choice import MOST_STRAIN
from .curves import coming_to_rest
from .free_hand import clear_path
from .opening import EARLIEST, MOMENTS, Opener, Parting

Sample = TypeVar("Sample")

TRIED_GRASPS = 6
FACING, FACES_FROM = 2.5, 2.0  # the cost of a palm at right angles to the prop's way, and the m/s from which it is full
GIVES, MOST_GIVE = 0.42, 1.3  # the share of the prop's speed with which the hand draws back, and the most in m/s
HEAVY_GIVE = 0.5  # what a crushing load adds to a factor of 1 on the time of that
GIVE_SHARES = (1.0, 0.6, 0.3)  # of it, which are tried until there is room
GIVE_SECONDS, STAYS_BACK = 0.46, 0.12  # and the share of the way that its speed would cover, where the hand ends
DRAWS_BACK = 0.11  # seconds before the prop arrives in which the hand gets up to that speed
READY_BEFORE, QUICKEST, LONGEST_REACH = 0.22, 0.12, 0.75  # seconds: it waits open; and the range of its way there
INSTANT = 1e-3  # seconds over which a velocity is measured
TO_THE_LEFT = 0.08  # adult metres from the body's middle, past which the left hand catches
TOO_WIDE = 0.13  # metres across a prop, every way, from which one hand cannot catch it


def named_sides(builder: MotionBuilder, hand: HandChoice) -> list[Side]:
    """Return the hands that a choice names, which must be free."""
    sides = [side for side in builder.free_sides() if hand in (side, "both")]
    if len(sides) < (2 if hand == "both" else hand in SIDES):
        raise HandfulError("A hand that the catch needs is holding another prop, so put that down first.")
    return sides


def catching_sides(builder: MotionBuilder, hand: HandChoice) -> list[Side]:
    """Return the hands that catch a prop where the builder has it: the nearer one, or two for a large prop."""
    prop, performer, free = builder.workspace.prop, builder.workspace.performer, builder.free_sides()
    leftward = (transform(builder.pose, prop.centroid[None])[0] - performer.position) @ performer.outward("left")
    free.sort(key=lambda side: side != ("left" if leftward > TO_THE_LEFT * performer.size else "right"))
    is_large = prop.bulk > ONE_HAND_BULK or prop.extents.min() > TOO_WIDE or builder.setbacks % 3 == 2
    if not (sides := named_sides(builder, hand) or free[: 1 + is_large]):
        raise HandfulError("Both hands are full, so put something down before the catch.")
    return sides


@dataclass(frozen=True, eq=False)
class Catch:
    """Adds the hands of one catch to a builder. Seconds are a flight's, and count from the impact."""

    task: GraspTask
    incoming: Track  # the prop's poses until the impact, at the timeline's times
    moment: float  # of the impact, in the timeline's seconds
    stretch: float
    given: bool = False  # `incoming` goes on after the impact, as the path that the hands follow

    @property
    def builder(self) -> MotionBuilder:
        return self.task.builder

    @cached_property
    def pose(self) -> Array:
        return self.incoming(np.array([self.moment]))[0]

    def _velocity(self, seconds: float) -> Array:
        times = self.moment + self.stretch * (seconds + np.array([-INSTANT, 0]))
        return (
            np.diff(transform(self.incoming(times), self.builder.workspace.prop.centroid[None])[:, 0], axis=0)[0]
            / INSTANT
        )

    def _facing(self, objective: GraspObjective) -> GraspObjective:
        velocity = self._velocity(0.0)
        weight = FACING * min(float(length(velocity)) / FACES_FROM, 1)
        return replace(objective, aims=(Aim(PALMWARD, -unit(velocity) @ self.pose[:3, :3], weight),))

    def _grasps(self, sides: list[Side], known: dict[Side, Grasp]) -> Iterator[dict[Side, Grasp]]:
        """Yield grasps of the prop as it arrives, for one hand or for two. `known` ones are tried first."""
        builder, task, side = self.builder, self.task, sides[0]
        if set(known) == set(sides):
            yield known
        around = builder.around(self.pose)
        if len(sides) == 1:
            for _, objective in sorted(task.objectives(), key=lambda way: way[0]):
                objective = task.informed(self._facing(objective), side, self.pose, [])
                yield from ({side: grasp} for grasp in islice(builder.search(side, objective, around), TRIED_GRASPS))
            return
        for first in islice(builder.search(side, pair_objective(task, side, self.pose, False), around), 2):
            objective = mirroring(task, pair_objective(task, sides[1], self.pose, True), sides[1], first)
            seconds = builder.search(sides[1], objective, builder.beside(around, side, first.posture))
            yield from ({side: first, sides[1]: second} for second in islice(seconds, 2))

    def _giving(self, velocity: Array) -> tuple[Track, float]:
        """Return the prop's poses at seconds from the impact, as the hands give with a velocity, and for how long."""
        seconds = GIVE_SECONDS * (1 + HEAVY_GIVE * max(self.builder.heaviness, 0))
        if self.given:
            return lambda times: self.incoming(self.moment + self.stretch * times), seconds
        curve = coming_to_rest(velocity, np.zeros(3), STAYS_BACK * seconds * velocity, seconds)
        return lambda times: rigid(np.eye(3), curve(times.clip(0, seconds))) @ self.pose, seconds

    def _give_velocity(self) -> Array | None:
        """Return the (3,) velocity with which the hands have room to draw back, or None."""
        builder, arriving = self.builder, self._velocity(0.0)
        if self.given:
            return self._velocity(EARLIEST / 2)
        full = unit(arriving) * min(GIVES * float(length(arriving)), MOST_GIVE)
        for share in GIVE_SHARES:
            track, seconds = self._giving(share * full)
            poses = track(np.linspace(0, seconds, 7))
            if builder.arm_strain(poses).max() < MOST_STRAIN and builder.load().intrusion(poses).max() <= 0:
                return share * full
        return None

    def _hand(self, grasp: Grasp, velocity: Array, seconds: Array) -> Posture:
        """Return a hand in its grasp: where it waits, drawing back to meet the prop, and then on it."""
        gone = (1 + seconds / DRAWS_BACK).clip(0, 1)
        before = rigid(np.eye(3), (gone**3 - gone**4 / 2 - 1 / 2)[:, None] * DRAWS_BACK * velocity)
        return grasp.posture[0].moved(before @ self._giving(velocity)[0](seconds.clip(0)))

    def _prop(self, velocity: Array, seconds: Array) -> Array:
        flying = self.incoming(self.moment + self.stretch * seconds.clip(max=0))
        return np.where(seconds[:, None, None] < 0, flying, self._giving(velocity)[0](seconds.clip(0)))

    def add(self, sides: list[Side], known: dict[Side, Grasp], flies_for: float) -> None:
        """Add the catch. The prop has been on its way for so many of the timeline's seconds."""
        builder = self.builder
        builder.skip_to(self.moment, self.pose)
        around = builder.around(np.eye(4))
        for grasps in self._grasps(sides, known):
            builder.grasps, closings = dict(grasps), {}
            velocity = self._give_velocity()
            builder.grasps = {}
            if velocity is None:
                continue
            for side, grasp in grasps.items():
                hand, prop = partial(self._hand, grasp, velocity), partial(self._prop, velocity)
                opener = Opener(builder.workspace.prop, builder.bodies[side], grasp)
                until = min(flies_for / self.stretch / 2, MOMENTS[-1])
                if closing := opener.parting(_reversed(hand), _reversed(prop), around, until):
                    closings[side] = closing
            if len(closings) == len(grasps):
                self._commit(grasps, closings, velocity)
                return
        raise DeadEnd("no hand can close on the prop as it arrives")

    def _commit(self, grasps: dict[Side, Grasp], closings: dict[Side, Parting], velocity: Array) -> None:
        builder, (track, seconds) = self.builder, self._giving(velocity)
        closed = self.moment + self.stretch * EARLIEST
        for side, grasp in grasps.items():
            self._reach(side, grasp, closings[side], velocity)
            builder.add(side, Segment("held", closed, 1.0, still(grasp.posture)))
        for side, grasp in grasps.items():
            builder.hold(side, grasp, closed)
            builder.beat("contact", side, self.moment)
        if not self.given:
            builder.move_prop(lambda shares, _: track(shares * seconds), self.stretch * seconds)

    def _reach(self, side: Side, grasp: Grasp, closing: Parting, velocity: Array) -> None:
        """Add a hand's way from where it is to the prop, until its fingers have closed."""
        builder, moment, stretch = self.builder, self.moment, self.stretch

        def meeting(seconds: Array) -> Posture:
            return closing.of(self._hand(grasp, velocity, seconds), -seconds)

        ready, free = meeting(-MOMENTS[-1:]), builder.free_at.get(side, 0.0)
        if moment - free < 2 * QUICKEST and side not in builder.timeline.hand_segments:
            builder.begin(side, ready)  # the clip leaves no time for a reach
        elif moment - free < QUICKEST * stretch:
            raise DeadEnd("the hand is not free in time for the catch")
        arrives = moment - np.clip(moment - free - LONGEST_REACH / 2, EARLIEST / 2 * stretch, READY_BEFORE)
        start, end = max(arrives - LONGEST_REACH, free), moment + stretch * EARLIEST
        incoming = lambda times: self.incoming(times.clip(max=moment - DRAWS_BACK * stretch))  # noqa: E731
        reach = clear_path(builder, side, builder.free_posture(side), ready, start, arrives - start, incoming)[0]

        def path(shares: Array) -> Posture:
            times = start + shares * (end - start)
            near, far = meeting((times - moment) / stretch), reach(((times - start) / (arrives - start)).clip(0, 1))
            return offset(near, difference(far, ready))

        builder.beat("reach", side, start)
        builder.free_move(side, start, end - start, path)


def _reversed(track: Callable[[Array], Sample]) -> Callable[[Array], Sample]:
    return lambda seconds: track(-seconds)
