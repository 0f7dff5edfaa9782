"""One attempt at a clip, in working space."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from .character.riding import performed
from .check import RATE, check
from .clip import Check, Source
from .errors import HandfulError
from .given import posture_of
from .grasp.grips import GRIPS, nearest_grips
from .grasp.search import Grasp
from .grasp.stability import skin_contacts
from .hand.joints import linkage_of
from .hand.probes import Body
from .hand.skeleton import Side
from .hand.skinning import skin
from .language.plan import Plan
from .motion.course import Course
from .motion.following import Follower
from .motion.learned import director as learned
from .motion.learned.models import load_models
from .motion.learned.raw import raw
from .motion.learned.scope import Unlearned, check_scope
from .motion.performance import Performance
from .motion.scripted import Director
from .motion.timeline import Timeline
from .request import HandStart, Request
from .validate import LONGEST_SECONDS
from .workspace import Workspace

SLOWEST, FASTEST = 1.25, 2.5  # how far timing is stretched or squeezed to a chosen length


@dataclass(frozen=True, eq=False)
class Draw:
    timeline: Timeline
    seconds: float  # that it is to be played in
    check: Check
    source: Source

    def times(self, fps: float) -> np.ndarray:
        """The timeline's time at each frame."""
        return np.linspace(0, self.timeline.seconds, max(round(self.seconds * fps), 1) + 1)


def _resume(performance: Performance, start: HandStart) -> None:
    """Put a hand from an earlier clip into this one."""
    workspace, model = performance.workspace, performance.bodies[start.side].model
    linkage = linkage_of(model)
    posture = posture_of(workspace, performance.bodies[start.side], start)
    grasp = None
    if start.holding == "this prop":
        contacts = skin_contacts(workspace.prop, model, skin(model, linkage.transforms(posture))[0])
        if len(contacts.points):
            grip = list(GRIPS.values())[nearest_grips(posture.angles)[0]]
            grasp = Grasp(grip, posture, grip.pad_weights, contacts, 0.0)
    performance.begin(start.side, posture, grasp)


@dataclass(frozen=True, eq=False)
class Brief:
    """All that a clip is drawn from."""

    workspace: Workspace
    bodies: dict[Side, Body]
    plan: Plan
    request: Request
    given: dict[Side, Grasp]
    work: Counter[str] = field(default_factory=Counter)  # done so far by all draws, as in `Performance.work`

    def performance(self, attempt: int, *stream: int) -> Performance:
        rng = np.random.default_rng([self.request.seed, attempt, *stream])
        performance = Performance(self.workspace, self.bodies, rng, attempt)
        performance.given, performance.work = dict(self.given), self.work
        for start in self.request.starts:
            if start.holding == "another prop":
                performance.occupied.add(start.side)
            else:
                _resume(performance, start)
        return performance

    def checked(self, timeline: Timeline, source: Source, figures: dict[str, float]) -> Draw:
        seconds = self.request.seconds or timeline.seconds
        if seconds > LONGEST_SECONDS:
            raise HandfulError(f"That would take {seconds:.0f} seconds, and the limit is {LONGEST_SECONDS:.0f}.")
        unchecked = Draw(timeline, seconds, Check({}), source)
        times, request, ridden = unchecked.times(RATE), self.request, None
        if self.workspace.scenery and request.stage.performer and request.stage.performer.motion:
            ridden = performed(timeline, times, self.workspace, self.bodies, replace(request, fps=RATE))
        found = check(self.workspace, self.bodies, timeline, timeline.sample(times), bool(request.path), ridden)
        return replace(unchecked, check=replace(found, figures=found.figures | figures))


def draw_scripted(brief: Brief, attempt: int) -> Draw:
    def timeline_with(spare_seconds: float) -> Timeline:
        return Director(brief.performance(attempt), brief.request.hand, spare_seconds, brief.request.in_hand).run(
            brief.plan.steps
        )

    timeline = timeline_with(0.0)
    seconds = brief.request.seconds or timeline.seconds
    if seconds > SLOWEST * timeline.seconds:  # the same draw again, with longer holds or more strokes
        timeline = timeline_with(seconds / 1.1 - timeline.seconds)
    if seconds < timeline.seconds / FASTEST:
        raise HandfulError(f"That needs at least {timeline.seconds / FASTEST + 0.1:.1f} seconds, not {seconds:g}.")
    return brief.checked(timeline, "scripted", {})


def draw_following(brief: Brief, attempt: int) -> Draw:
    request = brief.request
    assert request.path
    course = Course(brief.workspace, brief.workspace.motion_from_user(request.path.motion), request.fps)
    timeline = Follower(brief.performance(attempt), course, request.hand).run(brief.plan.steps, request.path.holds)
    return brief.checked(timeline, "scripted", {})


def draw_learned(brief: Brief, attempt: int) -> Draw:
    request, models = brief.request, load_models(brief.request.models)
    check_scope(brief.workspace, brief.plan, models, request)
    play = raw if request.source == "raw" else learned.cleaned
    director = learned.Director(brief.performance(attempt, 1), request.hand, models, play)
    timeline = director.run(brief.plan.steps)
    if not timeline.seconds / FASTEST <= (request.seconds or timeline.seconds) <= SLOWEST * timeline.seconds:
        raise Unlearned("a length so far from the action's own")
    return brief.checked(timeline, "learned", {} if request.source == "raw" else director.cleanup.figures)
