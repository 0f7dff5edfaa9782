"""Drawing a clip again until one passes the check, or until further attempts would waste the user's time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import numpy as np

from ..arrays import unit
from ..errors import DeadEnd, NoWay
from ..motion.learned.scope import Unlearned
from ..plan.workspace import Workspace
from ..request import Progress
from .attempt import Attempt, Inputs, draw_following, draw_learned, draw_scripted

ATTEMPTS, LEARNED_ATTEMPTS = 10, 4  # the second is how often the learned source is tried before the scripted one
DEAD_ENDS = 6  # of one kind, after which no further attempt is made
# Work is counted, not timed, so that a seed gives the same result on any machine.
WORK_COSTS = {"search": 2, "reach": 1}  # in about a tenth of a second of one core
MOST_WORK, STEP_WORK = 70, 10  # after the first, and the second for each step, no further attempt is begun
CROWDING_RADIUS, CROWDED = 0.15, 0.1  # metres round the prop, and the share of the ways to it that an object shuts


def best_draw(inputs: Inputs, report: Progress) -> Attempt:
    """The first clean attempt of the request's source, or else the one with the fewest faults."""
    source, scripted = inputs.request.source, draw_following if inputs.request.path else draw_scripted
    if source in ("learned", "raw"):
        return _first_clean(draw_learned, inputs, ATTEMPTS, report)
    learned = _clean_learned(inputs, report) if source == "auto" else None
    return learned or _first_clean(scripted, inputs, ATTEMPTS, report)


def _clean_learned(inputs: Inputs, report: Progress) -> Attempt | None:
    try:
        best = _first_clean(draw_learned, inputs, LEARNED_ATTEMPTS, report)
    except (Unlearned, NoWay):
        return None
    return None if best.check.faults else best


def _first_clean(draw: Callable[[Inputs, int], Attempt], inputs: Inputs, attempts: int, report: Progress) -> Attempt:
    best: Attempt | None = None
    reasons: Counter[str] = Counter()
    most_work = MOST_WORK + STEP_WORK * len(inputs.plan.steps)
    inputs.work.clear()
    for attempt in range(attempts):
        if sum(cost * inputs.work[kind] for kind, cost in WORK_COSTS.items()) > most_work:
            break
        gone = attempt + LEARNED_ATTEMPTS * (draw is not draw_learned and inputs.request.source == "auto")
        report(1 - 0.8 * 0.7**gone, "Finding a grasp" if gone == 0 else "Trying another grasp")
        try:
            drawn = draw(inputs, attempt)
        except DeadEnd as dead_end:
            reasons[str(dead_end)] += 1
            if max(reasons.values()) == DEAD_ENDS:
                break
            continue
        if best is None or len(drawn.check.faults) < len(best.check.faults):
            best = drawn
        if not drawn.check.faults or inputs.request.source == "raw":
            break
    if best is None:
        raise NoWay(f"No way to do that was found: {reasons.most_common(1)[0][0]}{_crowding(inputs.workspace)}.")
    return best


def _crowding(workspace: Workspace) -> str:
    """A clause that names the object which shuts most ways to the prop, or nothing if the prop stands free."""
    prop, ways = workspace.prop, unit(np.random.default_rng(0).normal(size=(200, 3)))
    ends = prop.outline[(ways @ prop.outline.T).argmax(axis=1)] + CROWDING_RADIUS * ways
    blocked, points = workspace.barriers.crossings(prop.centroid, ends)
    return f", with '{workspace.barriers.commonest(points[blocked])}' so near" if blocked.mean() > CROWDED else ""
