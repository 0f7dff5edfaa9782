"""Text to motion: the whole pipeline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from .assemble import assemble
from .clip import Clip
from .draw import Brief, Draw, draw_following, draw_learned, draw_scripted
from .errors import DeadEnd, HandfulError, NoWay
from .given import behind_the_hands, given_grasps, with_whole_path
from .hand.choice import hand_bodies
from .language.plan import Plan
from .language.read import describe, read_prompt
from .mesh import Subject
from .motion.actions import ACTIONS
from .motion.learned.models import load_models
from .motion.learned.scope import Unlearned
from .offload import runs_networks
from .prop.scale import fitting_scale
from .request import Progress, Request
from .validate import validate_request, validate_subject
from .workspace import build_workspace

ATTEMPTS, LEARNED_ATTEMPTS = 10, 4  # the second is how often the learned source is tried before the scripted one
DEAD_ENDS = 6  # of one kind, after which another try is a waste of the user's time


@runs_networks
def animate(subject: Subject, request: Request, progress: Progress | None = None) -> Clip:
    """A clip that passes the check. The same subject and request always give the same clip."""
    report = progress or (lambda share, words: None)
    validate_request(request)
    validate_subject(subject)
    plan = read_prompt(
        request.prompt.strip() or ("hold it" if request.path else ""),
        subject.name,
        [mesh.name for mesh in request.stage.objects],
    )

    if request.path:
        request = with_whole_path(subject, request)

    report(0.05, "Measuring the prop")
    stays_put = all(step.action in ("grab", "let_go") for step in plan.steps)
    fit = 1.0 if request.scale else fitting_scale(subject.whole.vertices, plan.kind, stays_put)
    bodies = hand_bodies(request.mano)
    workspace = build_workspace(subject, request, plan, request.scale or fit * request.hand_size, bodies)

    given = given_grasps(workspace, bodies, request)
    if given and not (request.stage.performer or request.path):
        workspace = behind_the_hands(workspace, given)

    brief, scripted = Brief(workspace, bodies, plan, request, given), draw_following if request.path else draw_scripted
    best = _learned(brief, report) or _first_clean(scripted, brief, ATTEMPTS, report)
    if best.check.faults and not (request.allow_faults or request.source == "raw"):
        raise HandfulError(f"No clip passed the check: {' and '.join(best.check.faults)}.")

    clip = assemble(best, workspace, bodies, subject, request)
    reading = ("follow the prop's own motion",) if request.path else describe(plan)
    return replace(clip, reading=reading, notes=tuple(_notes(subject, plan, fit, best)))


def _first_clean(draw: Callable[[Brief, int], Draw], brief: Brief, attempts: int, report: Progress) -> Draw:
    """Or, if none is clean, the draw with the fewest faults."""
    best: Draw | None = None
    reasons: Counter[str] = Counter()
    for attempt in range(attempts):
        gone = attempt + LEARNED_ATTEMPTS * (draw is not draw_learned and brief.request.source == "auto")
        report(1 - 0.8 * 0.7**gone, "Finding a grasp" if gone == 0 else "Trying another grasp")
        try:
            drawn = draw(brief, attempt)
        except DeadEnd as dead_end:
            reasons[str(dead_end)] += 1
            if max(reasons.values()) == DEAD_ENDS:
                break
            continue
        if best is None or len(drawn.check.faults) < len(best.check.faults):
            best = drawn
        if not drawn.check.faults or brief.request.source == "raw":
            break
    if best is None:
        raise NoWay(f"No way to do that was found: {reasons.most_common(1)[0][0]}.")
    return best


def _learned(brief: Brief, report: Progress) -> Draw | None:
    """None if it is the scripted source's turn."""
    if brief.request.source != "auto":
        return None if brief.request.source == "scripted" else _first_clean(draw_learned, brief, ATTEMPTS, report)
    try:
        best = _first_clean(draw_learned, brief, LEARNED_ATTEMPTS, report)
    except (Unlearned, NoWay):
        return None
    return None if best.check.faults else best


def warm_up() -> None:
    """Load what every clip needs, so that the first is as quick as the rest."""
    hand_bodies(None)
    load_models()
    read_prompt("pick up the mug")


def _notes(subject: Subject, plan: Plan, fit: float, draw: Draw) -> Iterator[str]:
    if draw.check.figures["arm_strain"] > 1 and not draw.check.faults:
        yield f"'{subject.name}' turns further than a real wrist could follow in one grasp."
    if fit != 1:
        size = "large" if fit > 1 else "small"
        yield f"'{subject.name}' is too {size} for real hands, so they are scaled by {fit:g}."
    for step in plan.steps:
        if step.target and not ACTIONS[step.action].takes_target:
            action = step.action.replace("_", " ")
            yield f"'{action}' is not aimed at anything, so '{step.target}' is only kept clear of."
