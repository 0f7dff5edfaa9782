"""Drawing an activity again until it passes the check, or until further attempts would waste the user's time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ..arrays import transform, unit
from ..check.check import RATE, check, is_collision
from ..clip import Check
from ..errors import DeadEnd, HandfulError, NoWay
from ..motion.arm_posture import worst_posture
from ..motion.learned.scope import OutOfScope
from ..motion.schedule import Schedule
from ..motion.strip import Strip
from ..plan.actions import ACTIONS
from ..plan.workspace import Workspace
from .attempt import draw_given, draw_learned, draw_scripted
from .length import blocked_until, shot_seconds
from .setup import Setup

ATTEMPTS, LEARNED_ATTEMPTS = 10, 4  # the second is how often the learned source is tried before the scripted one
SHARED_ATTEMPTS, SHARED_LEARNED_ATTEMPTS = 3, 1  # the same for each of two choices of hand, among other activities
HOOKED, HOOKED_ATTEMPTS = np.radians(50), 2  # the bend of a wrist that shows, and the clean attempts to find less
HOOKED_AT_WORK = np.radians(64)  # the same on a door or a weapon, which leaves the wrist little choice
DEAD_ENDS = 6  # of one kind, after which no further attempt is made
# Work is counted, not timed, so that a seed gives the same result on any machine.
WORK_COSTS = {"search": 2, "reach": 1}  # in about a tenth of a second of one core
MOST_WORK, STEP_WORK = 70, 10  # after the first, and the second for each step, no further attempt is begun
DELAYS = (0.5, 1.0, 2.0, 3.5)  # seconds that an activity may wait for a keyed object to pass
SHORTEST_DELAY = 0.1  # seconds
CROWDING_RADIUS, CROWDED = 0.15, 0.1  # metres round the prop, and the share of the ways to it that an object shuts


@dataclass(frozen=True, eq=False)
class Attempt:
    """The shot with one more activity, and the check of the frames that this changes."""

    schedule: Schedule
    check: Check
    whole: bool  # the check covers the whole shot so far


@dataclass
class Failures:
    """What went wrong with the attempts at one activity."""

    best: Attempt | None = None  # with the fewest faults
    reasons: Counter[str] = field(default_factory=Counter)  # of those that came to a dead end
    workspace: Workspace | None = None

    def error(self, where: str) -> HandfulError:
        """Return the refusal. `where` names the step, as in " at step 2"."""
        if self.best:
            return HandfulError(f"No clip passed the check{where}: {' and '.join(self.best.check.faults)}.")
        assert self.workspace
        return NoWay(
            f"No way to do that was found{where}: {self.reasons.most_common(1)[0][0]}{_crowding(self.workspace)}."
        )


def clean_attempts(setup: Setup, failures: Failures, shared: bool, begin: Callable[[], None]) -> Iterator[Attempt]:
    """Yield each attempt of the request's source that passes the check. `begin` is called before each is drawn."""
    source, scripted = setup.request.source, draw_given if setup.request.path else draw_scripted
    lone = not (setup.followed or setup.schedule.strips)
    count = min(
        ATTEMPTS, ATTEMPTS if lone else SHARED_ATTEMPTS if shared or setup.timing.holding else 2 * SHARED_ATTEMPTS
    )
    # The model knows no character's body, and hardly any of its draws for one pass among other activities.
    # Nor does it know the inside of a drawer or a cupboard.
    is_fitted = any(prop.joint for prop in setup.schedule.handled)
    if source == "auto" and (lone or not (setup.workspace.is_seen or is_fitted)):
        with suppress(OutOfScope):
            yield from _drawn(
                draw_learned, setup, LEARNED_ATTEMPTS if lone else SHARED_LEARNED_ATTEMPTS, Failures(), begin
            )
    attempts = _drawn(draw_learned if source in ("learned", "raw") else scripted, setup, count, failures, begin)
    is_at_work = ACTIONS[setup.activity.steps[-1].action].family in ("joint", "tool")
    if setup.workspace.is_seen and not setup.given:
        attempts = _straightest_first(attempts, HOOKED_AT_WORK if is_at_work else HOOKED)
    yield from attempts


def _straightest_first(attempts: Iterator[Attempt], hooked: float) -> Iterator[Attempt]:
    """Yield the attempts. If the first hooks a wrist, another is drawn, and the straighter goes first."""
    bends: dict[Attempt, float] = {}
    for attempt in islice(attempts, HOOKED_ATTEMPTS):
        bends[attempt] = worst_posture(attempt.schedule.strips[-1].builder)[0]
        if bends[attempt] < hooked:
            break
    yield from sorted(bends, key=bends.__getitem__)
    yield from attempts


def _drawn(
    draw: Callable[[Setup, int], Strip], setup: Setup, count: int, failures: Failures, begin: Callable[[], None]
) -> Iterator[Attempt]:
    most_work = MOST_WORK + STEP_WORK * len(setup.activity.steps)
    setup.work.clear()
    failures.workspace, reasons = setup.workspace, Counter[str]()
    for number in range(count):
        spent = sum(cost * setup.work[kind] for kind, cost in WORK_COSTS.items())
        if spent > most_work or DEAD_ENDS in reasons.values():
            return
        begin()
        try:
            attempt = _best_timed(setup, draw(setup, number))
        except DeadEnd as dead_end:
            reasons[str(dead_end)] += 1
            failures.reasons[str(dead_end)] += 1
            continue
        if not attempt.check.faults or setup.request.source == "raw":
            yield attempt
        elif failures.best is None or len(attempt.check.faults) < len(failures.best.check.faults):
            failures.best = attempt


def _best_timed(setup: Setup, strip: Strip) -> Attempt:
    """Return the strip as it was planned, or else later, if that lets something get out of its way first."""
    attempt, schedule = checked(setup, strip), setup.schedule
    follows = strip.ride and (strip.ride.anchors.support or strip.ride.anchors.target)
    fixed = follows or strip.timeline.since or strip.activity.together or setup.request.path or setup.request.seconds
    if fixed or not is_collision(attempt.check):
        return attempt
    delays = [schedule.end - time for time in (setup.timing.ready, strip.start) if schedule.end > time + SHORTEST_DELAY]
    for delay in (*delays, *DELAYS * (schedule.settles > max(schedule.end, strip.start))):
        if not (later := checked(setup, replace(strip, start=strip.start + delay))).check.faults:
            return later
    return attempt


def checked(setup: Setup, strip: Strip) -> Attempt:
    schedule = setup.then(strip)
    changed = (takeover.time for side, takeover in strip.takeovers.items() if side in strip.sides)
    enters = setup.is_wary and any(
        side not in strip.takeovers for side in strip.sides
    )  # and has waited since the start
    first = 0 if enters else max(int(min((setup.timing.start, setup.unchecked_from, *changed)) * RATE) - 2, 0)
    end = max(schedule.end, blocked_until(schedule)) if setup.followed else shot_seconds(schedule, setup.request)
    motion = schedule.sample(np.arange(first, int(np.ceil(end * RATE - 1e-6)) + 1) / RATE)
    return Attempt(schedule, check(schedule.scene, motion), first == 0)


def _crowding(workspace: Workspace) -> str:
    """Return a clause that names the object which shuts most ways to the prop, or nothing if the prop stands free."""
    outline, ways = (
        transform(workspace.start, workspace.prop.outline),
        unit(np.random.default_rng(0).normal(size=(200, 3))),
    )
    ends, barriers = outline[(ways @ outline.T).argmax(axis=1)] + CROWDING_RADIUS * ways, workspace.barriers()
    owners = barriers.blocks(transform(workspace.start, workspace.prop.centroid[None]), ends)
    crowded = (owners >= 0).mean() > CROWDED
    return f", with '{barriers.names[np.bincount(owners[owners >= 0]).argmax()]}' so near" if crowded else ""
