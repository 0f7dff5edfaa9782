"""One attempt at a clip, in working space."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ..check.check import RATE, check
from ..clip import Check, Source
from ..errors import HandfulError
from ..grasp.grips import GRIPS, nearest_grips
from ..grasp.search import Grasp
from ..grasp.stability import skin_contacts
from ..hand.joints import linkage_of
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..hand.skinning import skin
from ..language.plan import Plan
from ..motion.builder import MotionBuilder
from ..motion.given.inputs import posture_of
from ..motion.given.source import Follower
from ..motion.given.trajectory import Trajectory
from ..motion.learned import source as learned
from ..motion.learned.models import load_models
from ..motion.learned.raw import raw
from ..motion.learned.scope import Unlearned, check_scope
from ..motion.riding import performed
from ..motion.scripted.source import Director
from ..motion.timeline import Timeline
from ..plan.workspace import Workspace
from ..request import HandStart, Request
from .validate import LONGEST_SECONDS

SLOWEST, FASTEST = 1.25, 2.5  # how far timing is stretched or squeezed to a chosen length


@dataclass(frozen=True, eq=False)
class Attempt:
    timeline: Timeline
    seconds: float  # that it is to be played in
    check: Check
    source: Source

    def times(self, fps: float) -> np.ndarray:
        """The timeline's time at each frame."""
        return np.linspace(0, self.timeline.seconds, max(round(self.seconds * fps), 1) + 1)


def _resume(builder: MotionBuilder, start: HandStart) -> None:
    """Put a hand from an earlier clip into this one."""
    workspace, model = builder.workspace, builder.bodies[start.side].model
    linkage = linkage_of(model)
    posture = posture_of(workspace, builder.bodies[start.side], start)
    grasp = None
    if start.holding == "this prop":
        contacts = skin_contacts(workspace.prop, model, skin(model, linkage.transforms(posture))[0])
        if len(contacts.points):
            grip = list(GRIPS.values())[nearest_grips(posture.angles)[0]]
            grasp = Grasp(grip, posture, grip.pad_weights, contacts, 0.0)
    builder.begin(start.side, posture, grasp)


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that a clip is drawn from."""

    workspace: Workspace
    bodies: dict[Side, Body]
    plan: Plan
    request: Request
    given: dict[Side, Grasp]
    work: Counter[str] = field(default_factory=Counter)  # done so far by all draws, as in `MotionBuilder.work`

    def builder(self, attempt: int, *stream: int) -> MotionBuilder:
        rng = np.random.default_rng([self.request.seed, attempt, *stream])
        builder = MotionBuilder(self.workspace, self.bodies, rng, attempt)
        builder.given, builder.work = dict(self.given), self.work
        for start in self.request.starts:
            if start.holding == "another prop":
                builder.occupied.add(start.side)
            else:
                _resume(builder, start)
        return builder

    def checked(self, timeline: Timeline, source: Source, figures: dict[str, float]) -> Attempt:
        seconds = self.request.seconds or timeline.seconds
        if seconds > LONGEST_SECONDS:
            raise HandfulError(f"That would take {seconds:.0f} seconds, and the limit is {LONGEST_SECONDS:.0f}.")
        unchecked = Attempt(timeline, seconds, Check({}), source)
        times, request, ridden = unchecked.times(RATE), self.request, None
        if self.workspace.scenery and request.stage.performer and request.stage.performer.motion:
            ridden = performed(timeline, times, self.workspace, self.bodies, replace(request, fps=RATE))
        found = check(self.workspace, self.bodies, timeline, timeline.sample(times), bool(request.path), ridden)
        return replace(unchecked, check=replace(found, figures=found.figures | figures))


def draw_scripted(inputs: Inputs, attempt: int) -> Attempt:
    def timeline_with(spare_seconds: float) -> Timeline:
        return Director(inputs.builder(attempt), inputs.request.hand, spare_seconds, inputs.request.in_hand).run(
            inputs.plan.steps
        )

    timeline = timeline_with(0.0)
    seconds = inputs.request.seconds or timeline.seconds
    if seconds > SLOWEST * timeline.seconds:  # the same draw again, with longer holds or more strokes
        timeline = timeline_with(seconds / 1.1 - timeline.seconds)
    if seconds < timeline.seconds / FASTEST:
        raise HandfulError(f"That needs at least {timeline.seconds / FASTEST + 0.1:.1f} seconds, not {seconds:g}.")
    return inputs.checked(timeline, "scripted", {})


def draw_following(inputs: Inputs, attempt: int) -> Attempt:
    request = inputs.request
    assert request.path
    trajectory = Trajectory(inputs.workspace, inputs.workspace.motion_from_user(request.path.motion), request.fps)
    timeline = Follower(inputs.builder(attempt), trajectory, request.hand).run(inputs.plan.steps, request.path.holds)
    return inputs.checked(timeline, "scripted", {})


def draw_learned(inputs: Inputs, attempt: int) -> Attempt:
    request, models = inputs.request, load_models(inputs.request.models)
    check_scope(inputs.workspace, inputs.plan, models, request)
    play = raw if request.source == "raw" else learned.cleaned
    director = learned.Director(inputs.builder(attempt, 1), request.hand, models, play)
    timeline = director.run(inputs.plan.steps)
    if not timeline.seconds / FASTEST <= (request.seconds or timeline.seconds) <= SLOWEST * timeline.seconds:
        raise Unlearned("a length so far from the action's own")
    return inputs.checked(timeline, "learned", {} if request.source == "raw" else director.cleanup.figures)
