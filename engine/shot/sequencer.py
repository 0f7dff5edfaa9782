"""The sequencer: each activity is drawn in turn, among all that the earlier ones have set in motion.

Only what fails is drawn again. If an activity finds no way, the sequencer goes back to the one that is to blame.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array, transform
from ..check.check import RATE, check
from ..errors import HandfulError
from ..motion.schedule import Schedule
from ..plan.activities import Activity, aims_at
from ..plan.conflicts import check_obeyed
from ..plan.flight_actions import LAUNCHES
from ..plan.hands import HandsState, choices, preparations
from ..plan.repeats import roomiest
from ..request import Progress, Request
from ..scene.obstacles import box_around
from ..scene.prop import Prop
from .attempt import FASTEST, SLOWEST, STRETCH, too_short
from .blocked import without_hands_left_behind
from .footwork import Footwork
from .length import blocked_until, natural_seconds, shot_seconds
from .retries import Attempt, Failures, clean_attempts
from .setup import Setup

RETURNS = 3  # how often the sequencer goes back for one step
ROUNDS = 2  # how often a whole shot is drawn, if a fault shows only once all its activities are there
STREAMS = 1000  # of random numbers: more than a shot has steps, or a step has activities
FITTINGS, SLACK = 3, 0.985  # draws that bring a shot to a chosen length, and the share of it that they aim for


@dataclass(frozen=True)
class Tempo:
    speed: float = 1.0
    spare_seconds: float = 0.0  # to be spent on one step's holds or strokes
    step: int = -1  # that step's number


def sequence(
    schedule: Schedule, activities: list[Activity], request: Request, report: Progress, is_part: bool = False
) -> Attempt:
    """Return the whole shot and its check, which has faults only if the request allows them.

    If the activities are only a part of a shot, each is checked by itself, and the whole is left to the caller.
    """
    schedule = without_hands_left_behind(schedule)
    if is_part:
        return _Sequencer(request, Tempo(), report, 0, len(activities)).run(schedule, activities)
    attempt = _drawn(schedule, activities, request, Tempo(), report)
    if request.seconds and not _is_lone(attempt.schedule):
        attempt = _fitted(schedule, activities, request, attempt.schedule, report)
    if attempt.check.faults and not (request.allow_faults or request.source == "raw"):
        raise Failures(attempt).error("")
    return attempt


def _is_lone(schedule: Schedule) -> bool:
    """Return whether a shot is one strip, with no footwork or flight, and so is simply played in a chosen length."""
    return len(schedule.strips) == 1 and not (blocked_until(schedule) or schedule.flights)


def _fitted(
    schedule: Schedule, activities: list[Activity], request: Request, drawn: Schedule, report: Progress
) -> Attempt:
    """Return the shot again, at the tempo that makes it last the request's seconds."""
    seconds, fixed = request.seconds, drawn.airborne
    assert seconds
    natural, wanted = natural_seconds(drawn) - fixed, SLACK * seconds - fixed
    if seconds - fixed < natural / FASTEST:
        raise too_short(natural + FASTEST * fixed, seconds)
    tempo = Tempo(natural / wanted)
    if seconds - fixed > SLOWEST * natural:
        steps = tuple(step for each in activities if each.partner is None for step in each.steps) or activities[0].steps
        tempo = Tempo(1 / STRETCH, wanted / STRETCH - natural, roomiest(steps).number)
    for _ in range(FITTINGS):
        attempt = _drawn(schedule, activities, request, tempo, report)
        if (lasts := natural_seconds(attempt.schedule)) <= seconds:
            return attempt
        tempo = replace(tempo, speed=tempo.speed * (lasts - fixed) / wanted)
    raise HandfulError(f"The shot could not be fitted into {seconds:g} seconds, so allow it a little longer.")


def _drawn(schedule: Schedule, activities: list[Activity], request: Request, tempo: Tempo, report: Progress) -> Attempt:
    """Return the first shot that passes the last check, or else the one with the fewest faults."""
    attempts = []
    for number in range(ROUNDS):
        attempt = _Sequencer(request, tempo, report, number, len(activities)).run(schedule, activities)
        if not attempt.whole or (request.seconds and not _is_lone(attempt.schedule)):
            seconds = max(shot_seconds(attempt.schedule, request), attempt.schedule.end)
            motion = attempt.schedule.sample(np.arange(int(np.ceil(seconds * RATE - 1e-6)) + 1) / RATE)
            attempt = Attempt(attempt.schedule, check(attempt.schedule.scene, motion), True)
        attempts.append(attempt)
        if not attempt.check.faults or request.allow_faults or request.source == "raw":
            break
    return min(attempts, key=lambda attempt: len(attempt.check.faults))


@dataclass
class _Choice:
    """A point from which the shot can go on in several ways."""

    schedule: Schedule
    pending: list[Activity]
    failures: Failures = field(default_factory=Failures)
    ways: Iterator[tuple[Attempt | None, list[Activity]]] = field(
        init=False
    )  # an attempt, or None and more to do first

    @property
    def step(self) -> int:
        return self.pending[0].steps[0].number

    @property
    def drew(self) -> bool:
        """Whether an attempt at it has failed."""
        return bool(self.failures.best or self.failures.reasons)


@dataclass
class _Sequencer:
    request: Request
    tempo: Tempo
    report: Progress
    round: int
    count: int  # of the activities that were planned
    _tries: int = 0  # at the present activity
    _share: float = 0.0  # done, as last reported

    def run(self, schedule: Schedule, activities: list[Activity]) -> Attempt:
        stack, returns = [self._choice(schedule, activities)], Counter[int]()
        furthest: _Choice | None = None  # of those that have failed
        while True:
            choice = stack[-1]
            attempt, pending = next(choice.ways, (None, []))
            if attempt is None and not pending:
                furthest = max(filter(None, (furthest, choice)), key=lambda failed: (failed.drew, failed.step))
                returns[furthest.step] += 1
                if returns[furthest.step] <= RETURNS and (culprit := _to_blame(stack)) is not None:
                    del stack[culprit + 1 :]
                    continue
                if not (self.request.allow_faults and furthest.failures.best):
                    raise furthest.failures.error(f" at step {furthest.step + 1}" * (self.count > 1))
                attempt, pending, stack, furthest = furthest.failures.best, furthest.pending[1:], [], None
            if attempt and not pending:
                return attempt
            stack.append(self._choice(attempt.schedule if attempt else choice.schedule, pending))

    def _choice(self, schedule: Schedule, pending: list[Activity]) -> _Choice:
        choice = _Choice(schedule, pending)
        choice.ways = self._ways(schedule, pending, choice.failures)
        return choice

    def _ways(
        self, schedule: Schedule, pending: list[Activity], failures: Failures
    ) -> Iterator[tuple[Attempt | None, list[Activity]]]:
        (activity, *later), scene, state = pending, schedule.scene, _state(schedule)
        previous = schedule.strips[-1].activity if schedule.strips else None
        if first := preparations(activity, later, state, scene, previous):
            yield None, [*first, *pending]
            return
        footwork = (
            None if self.request.path or self.request.in_hand else Footwork.of(schedule, activity, self.tempo.speed)
        )
        if footwork and (instead := footwork.preparations()):
            yield None, [*instead, *later]
            return
        self._tries, stays = 0, not footwork or footwork.stays_for(later)
        for placed in (
            footwork.approaches(self.request.redraws.count(activity.steps[0].number)) if footwork else [schedule]
        ):
            ways = choices(activity, later, _state(placed), placed.scene, previous)
            for way in ways:
                if len(way) > 1:
                    yield None, [*way, *later]
                    continue
                since = np.inf if placed is schedule else schedule.done
                setup = replace(self._setup(placed, way[0], later), stays_down=stays, unchecked_from=since)
                check_obeyed(setup.activity, setup.request, setup.workspace, setup.given)
                for attempt in clean_attempts(setup, failures, len(ways) > 1, lambda: self._begin(len(later))):
                    yield attempt, later

    def _setup(self, schedule: Schedule, activity: Activity, later: list[Activity]) -> Setup:
        request, tempo = self.request, self.tempo
        flies = any(step.action in LAUNCHES for step in activity.steps)
        if schedule.strips or later or blocked_until(schedule) or flies:
            request = replace(request, seconds=None)
        if schedule.strips_of(activity.prop) or activity.prop is not schedule.scene.named.get(None):
            request = replace(request, grasp=(), in_hand=False)
        spare = (
            tempo.spare_seconds
            * (not activity.implied or len(activity.steps) > 1)
            * any(step.number == tempo.step for step in activity.steps)
        )
        # By the step, so that drawing one anew leaves the others' random numbers as they were.
        number = activity.steps[0].number
        stream = number + STREAMS * (
            sum(s.activity.steps[0].number == number for s in schedule.strips) + STREAMS * self.round
        )
        return Setup(schedule, activity, request, tempo.speed, spare, bool(later), stream, self.round > 0)

    def _begin(self, left: int) -> None:
        done = max(self.count - left - 1, 0) + 1 - 0.8 * 0.7**self._tries
        self._share = max(self._share, done / self.count)
        self.report(self._share, "Trying another grasp" if self._tries else "Finding a grasp")
        self._tries += 1


def _to_blame(stack: list[_Choice]) -> int | None:
    """Return the place in the stack of the last activity that shaped how the failed one finds its prop, target or
    hands.
    """
    failed, schedule = stack[-1].pending[0], stack[-1].schedule

    def shapes(prop: Prop) -> bool:
        return prop is failed.prop or aims_at(failed, prop, schedule.scene)

    drawn = [number for number, choice in enumerate(stack[:-1]) if stack[number + 1].schedule is not choice.schedule]
    related = [number for number in drawn if shapes(stack[number].pending[0].prop)]
    in_the_way = [number for number in drawn if stack[number].pending[0].prop in schedule.held.values()]
    # A grip is chosen where the prop is taken, and the activities after that only keep it.
    taking = [number for number in related if stack[number].pending[0].prop not in stack[number].schedule.held.values()]
    return next(iter(taking[-1:] + related[-1:] + in_the_way[-1:]), None)


def _state(schedule: Schedule) -> HandsState:
    scene, now = schedule.scene, np.array([max(schedule.done, blocked_until(schedule))])

    def left_of(who: str, place: Array) -> float:
        performer = scene.performers[who]
        performer = performer.moved(performer.motion.at(now)[0][0]) if performer.motion else performer
        return float((place - performer.position) @ performer.outward("left") / performer.size)

    def leftward(who: str, thing: Prop | str) -> float:
        if prop := thing if isinstance(thing, Prop) else scene.targets[thing].prop:
            return left_of(who, schedule.middle(prop, now)[0])
        return left_of(who, box_around(scene.targets[str(thing)].mesh.vertices).mean(axis=0))

    def rested_leftward(who: str, prop: Prop) -> float:
        return left_of(who, transform(schedule.last_rest(prop), prop.box).mean(axis=0))

    return HandsState(
        schedule.held,
        {hand for hand, start in schedule.starts.items() if start.busy},
        {strip.activity.performer: strip.timeline.spans[-1].side for strip in schedule.strips},
        {strip.activity.prop: strip.activity.steps[-1].action for strip in schedule.strips},
        leftward,
        rested_leftward,
    )
