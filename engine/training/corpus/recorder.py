"""Recording one scenario: the prop is taken hold of once, and several clips go on from that grasp."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...arrays import UP, rigid
from ...check.check import RATE, check
from ...errors import DeadEnd, HandfulError
from ...grasp.grips import GRIPS
from ...grasp.objective import GraspObjective
from ...grasp.search import Grasp
from ...grasp.surroundings import Surroundings
from ...hand.probes import bundled_bodies
from ...hand.skeleton import Side
from ...language.plan import Plan, Step
from ...motion.builder import MotionBuilder
from ...motion.grasp_task import GraspTask
from ...motion.learned.shape import prop_features
from ...motion.schedule import Schedule
from ...motion.scripted.hand_choice import suits, take
from ...motion.scripted.source import ScriptedSource
from ...motion.steps import perform_steps
from ...motion.strip import Strip
from ...plan.actions import ACTIONS
from ...plan.activities import Activity
from ...plan.workspace import Workspace, build_workspace, workspace_in
from ...request import Request
from ...runtime.threads import single_threaded_blas
from ...scene.scale import fitting_scale
from ...shot.attempt import LAST_MOMENT
from ..recording import Recording, Recordings, StaticGrasp
from .scenario import ANYTHING, USES, Scenario, draw_scenario

RUNNERS_UP = 2  # grasps after each search's best that are kept as single frames
MOVED = 0.3  # the share of scenarios whose performer is not in the usual place
AGAIN, INSTEAD, AFTERWARDS, PUT_DOWN = 0.8, 0.5, 0.35, 0.3  # how often each further clip is tried
# Metres along X, Y and Z by which such a performer is moved.
MOVE_MEAN, MOVE_SIGMA = (0, 0.02, -0.01), (0.11, 0.05, 0.03)
# Metres from where it stood that a prop is put: standard deviations, and most height.
PUT_ASIDE, PUT_ABOVE = (0.14, 0.06), 0.2


class _GraspKeepingBuilder(MotionBuilder):
    """A builder that keeps the best few grasps of every search, used or not."""

    stills: list[StaticGrasp]

    def search(
        self,
        side: Side,
        objective: GraspObjective,
        surroundings: Surroundings,
        ceiling: float = np.inf,
        passing: bool = False,
    ) -> Iterator[Grasp]:
        grasps = super().search(side, objective, surroundings, ceiling, passing)
        best = list(islice(grasps, RUNNERS_UP))
        self.stills += [StaticGrasp(side, grasp.grip.name, grasp.posture) for grasp in best]
        yield from best
        yield from grasps


def _workspace(scenario: Scenario, rng: np.random.Generator) -> Workspace:
    plan, subject = Plan((Step(scenario.action),), scenario.kind), scenario.subject
    scale = fitting_scale(subject.whole.vertices, scenario.kind, False)
    workspace = build_workspace(subject, Request(""), plan, scale, bundled_bodies())
    if rng.random() > MOVED:
        return workspace
    position = workspace.performer.position + rng.normal(MOVE_MEAN, MOVE_SIGMA)
    performer = replace(workspace.performer, position=position).moved(np.linalg.inv(workspace.from_user))
    return workspace_in(replace(workspace.scene, performers={"": performer}), workspace.handled)


def _fork(builder: MotionBuilder, rng: np.random.Generator) -> MotionBuilder:
    """Return a copy of the builder that can go on by itself."""
    shared = (builder.workspace, builder.bodies, builder.chosen_for, *GRIPS.values())
    return deepcopy(builder, {id(thing): thing for thing in shared} | {id(builder.rng): rng})


class _ClipRecorder:
    def __init__(self, scenario: Scenario) -> None:
        self.hand = scenario.hand
        self.recordings: list[Recording] = []

    def add(self, builder: MotionBuilder, steps: tuple[tuple[str, float], ...], fresh_from: float) -> bool:
        """Perform the last of the steps, and keep the clip if what is new in it passes the check."""
        step = Step(steps[-1][0])
        try:
            perform_steps(builder, ScriptedSource(builder), (step,), (), "both" if self.hand == "both" else "auto")
        except (DeadEnd, HandfulError):
            return False
        builder.wait(LAST_MOMENT)
        workspace, timeline = builder.workspace, builder.timeline
        timeline.seconds, times = builder.time, np.arange(int(builder.time * RATE) + 2) / RATE
        strip = Strip(Activity("", workspace.handled, (step,)), builder, "scripted", 0)
        fresh = Schedule(workspace.scene, {}, (strip,)).sample(times[max(int(fresh_from * RATE) - 4, 0) :])
        if check(workspace.scene, fresh).faults:
            return False
        frames, spans = timeline.sample(times), tuple(deepcopy(timeline.spans))
        assert workspace.table_height is not None
        self.recordings.append(
            Recording(
                RATE, frames.prop, frames.hands, spans, steps, workspace.performer, workspace.table_height, fresh_from
            )
        )
        return True


def _served(builder: MotionBuilder, rng: np.random.Generator) -> str | None:
    """Return another action that the hands could go on to with the grasp that they have, if there is one."""
    for action in rng.permutation([*2 * USES.get(builder.workspace.parts.kind or "", "").split(), *ANYTHING])[:3]:
        task = GraspTask.starting(builder, (Step(action),), "auto")
        if ACTIONS[action].takes_two or not ACTIONS[action].waypoints:
            continue
        if len(builder.grasps) == 1 and suits(task, builder.lead):
            return str(action)
    return None


def _go_on(clips: _ClipRecorder, builder: MotionBuilder, action: str, rng: np.random.Generator) -> None:
    """Record further steps after a first one: another action, and putting the prop down where it stood or elsewhere."""
    steps: tuple[tuple[str, float], ...] = ((action, 0.0),)
    if rng.random() < AFTERWARDS and (following := _served(builder, rng)):
        steps += ((following, builder.time),)
        if not clips.add(builder, steps, steps[-1][1]):
            return
    if rng.random() < PUT_DOWN and not builder.resting:
        if rng.random() < 0.5:
            shift = np.r_[rng.normal(0, PUT_ASIDE), 0] + rng.choice([0, rng.uniform(0, PUT_ABOVE)]) * UP
            builder.rest = rigid(np.eye(3), shift) @ builder.rest
        steps += (("put_down", builder.time),)
        clips.add(builder, steps, steps[-1][1])


@single_threaded_blas()
def record_scenario(files: tuple[Path, ...], seed: int, number: int) -> Recordings:
    """Return the recordings of one seeded scenario. There are no clips among them if the first one failed."""
    rng = np.random.default_rng([seed, number])
    scenario = draw_scenario(files, rng)
    workspace, clips, action = _workspace(scenario, rng), _ClipRecorder(scenario), scenario.action
    taken = _GraspKeepingBuilder(workspace, bundled_bodies(), rng, 0)
    taken.stills = []
    try:
        take(GraspTask.starting(taken, (Step(action),), scenario.hand), scenario.hand)
    except (DeadEnd, HandfulError):
        taken.stills.clear()
    else:
        first = _fork(taken, rng)
        if clips.add(first, ((action, 0.0),), 0.0):
            taken.stills, held_at = first.stills, taken.timeline.spans[-1].start  # type: ignore[attr-defined]
            if not ACTIONS[action].needs_a_free_hand and action not in ANYTHING and rng.random() < AGAIN:
                clips.add(_fork(taken, rng), ((action, 0.0),), held_at)
            if rng.random() < INSTEAD and (other := _served(taken, rng)):
                clips.add(_fork(taken, rng), ((other, 0.0),), held_at)
            _go_on(clips, first, action, rng)
    shape = prop_features(workspace.prop, workspace.parts)
    return Recordings(scenario.subject.name, shape, tuple(clips.recordings), tuple(taken.stills))
