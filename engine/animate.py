"""Text to motion: the whole pipeline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from .assemble import assemble
from .clip import Clip
from .draw import Draw, draw
from .errors import DeadEnd, HandfulError
from .hand.probes import bundled_bodies
from .language.plan import Plan
from .language.read import describe, read_prompt
from .mesh import Subject
from .motion.actions import ACTIONS
from .prop.scale import fitting_scale
from .request import Progress, Request
from .validate import validate_request, validate_subject
from .workspace import build_workspace

ATTEMPTS = 10
DEAD_ENDS = 6  # of one kind, after which another try is a waste of the user's time


def animate(subject: Subject, request: Request, progress: Progress | None = None) -> Clip:
    """A clip that passes the check. The same subject and request always give the same clip."""
    report = progress or (lambda share, words: None)
    validate_request(request)
    validate_subject(subject)
    plan = read_prompt(request.prompt, subject.name, [mesh.name for mesh in request.stage.objects])

    report(0.05, "Measuring the prop")
    stays_put = all(step.action in ("grab", "let_go") for step in plan.steps)
    fit = 1.0 if request.scale else fitting_scale(subject.whole.vertices, plan.kind, stays_put)
    bodies = bundled_bodies()
    workspace = build_workspace(subject, request, plan, request.scale or fit * request.hand_size, bodies)

    best: Draw | None = None
    reasons: Counter[str] = Counter()
    for attempt in range(ATTEMPTS):
        report(1 - 0.8 * 0.7**attempt, "Finding a grasp" if attempt == 0 else "Trying another grasp")
        try:
            drawn = draw(workspace, bodies, plan, request, attempt)
        except DeadEnd as dead_end:
            reasons[str(dead_end)] += 1
            if max(reasons.values()) == DEAD_ENDS:
                break
            continue
        if best is None or len(drawn.check.faults) < len(best.check.faults):
            best = drawn
        if not drawn.check.faults:
            break
    if best is None:
        raise HandfulError(f"No way to do that was found: {reasons.most_common(1)[0][0]}.")
    if best.check.faults and not request.allow_faults:
        raise HandfulError(f"No clip passed the check: {' and '.join(best.check.faults)}.")

    clip = assemble(best, workspace, bodies, subject, request)
    return replace(clip, reading=describe(plan), notes=tuple(_notes(subject, plan, fit)))


def warm_up() -> None:
    """Load what every clip needs, so that the first is as quick as the rest."""
    bundled_bodies()
    read_prompt("pick up the mug")


def _notes(subject: Subject, plan: Plan, fit: float) -> Iterator[str]:
    if fit != 1:
        size = "large" if fit > 1 else "small"
        yield f"'{subject.name}' is too {size} for real hands, so they are scaled by {fit:g}."
    for step in plan.steps:
        if step.target and not ACTIONS[step.action].takes_target:
            action = step.action.replace("_", " ")
            yield f"'{action}' is not aimed at anything, so '{step.target}' is only kept clear of."
