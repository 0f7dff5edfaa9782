"""One attempt at a clip, in working space."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .check import RATE, check
from .clip import Check
from .errors import HandfulError
from .grasp.grips import GRIPS
from .grasp.search import Grasp
from .grasp.stability import skin_contacts
from .hand.joints import linkage_of
from .hand.probes import Body
from .hand.skeleton import Side
from .hand.skinning import skin
from .language.plan import Plan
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

    def times(self, fps: float) -> np.ndarray:
        """The timeline's time at each frame."""
        return np.linspace(0, self.timeline.seconds, max(round(self.seconds * fps), 1) + 1)


def _resume(performance: Performance, start: HandStart) -> None:
    """Put a hand from an earlier clip into this one."""
    workspace, model = performance.workspace, performance.bodies[start.side].model
    linkage = linkage_of(model)
    posture = linkage.from_pose(start.pose, (start.wrist_position - workspace.origin) / workspace.scale)[None]
    grasp = None
    if start.holding == "this prop":
        contacts = skin_contacts(workspace.prop, model, skin(model, linkage.transforms(posture))[0])
        if len(contacts.points):
            shares = np.linspace(0, 1, 5)
            grip = min(GRIPS.values(), key=lambda grip: np.abs(grip.pose(shares) - posture.angles).sum(axis=1).min())
            grasp = Grasp(grip, posture, grip.pad_weights, contacts, 0.0)
    performance.begin(start.side, posture, grasp)


def _timeline(
    workspace: Workspace, bodies: dict[Side, Body], plan: Plan, request: Request, attempt: int, spare_seconds: float
) -> Timeline:
    performance = Performance(workspace, bodies, np.random.default_rng([request.seed, attempt]), attempt)
    for start in request.starts:
        if start.holding == "another prop":
            performance.occupied.add(start.side)
        else:
            _resume(performance, start)
    return Director(performance, request.hand, spare_seconds).run(plan.steps)


def draw(workspace: Workspace, bodies: dict[Side, Body], plan: Plan, request: Request, attempt: int) -> Draw:
    timeline = _timeline(workspace, bodies, plan, request, attempt, 0.0)
    seconds = request.seconds or timeline.seconds
    if seconds > SLOWEST * timeline.seconds:  # the same draw again, with longer holds or more strokes
        timeline = _timeline(workspace, bodies, plan, request, attempt, seconds / 1.1 - timeline.seconds)
    if seconds < timeline.seconds / FASTEST:
        raise HandfulError(f"That needs at least {timeline.seconds / FASTEST + 0.1:.1f} seconds, not {seconds:g}.")
    if seconds > LONGEST_SECONDS:
        raise HandfulError(f"That would take {seconds:.0f} seconds, and the limit is {LONGEST_SECONDS:.0f}.")
    unchecked = Draw(timeline, seconds, Check({}))
    return replace(unchecked, check=check(workspace, bodies, timeline, timeline.sample(unchecked.times(RATE))))
