"""Text to motion: the whole pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .clip import Clip
from .errors import HandfulError
from .hand.choice import hand_bodies
from .language.encoder import embed
from .language.read import describe, read_prompt
from .motion.given.inputs import behind_the_hands, given_grasps, with_whole_path
from .motion.learned.models import load_models
from .plan.conflicts import check_obeyed, playable
from .plan.workspace import build_workspace
from .request import Progress, Request
from .runtime.offload import runs_networks
from .runtime.threads import single_threaded_blas
from .scene.mesh import Subject
from .scene.scale import fitting_scale
from .shot.assemble import assemble
from .shot.attempt import Attempt, Inputs
from .shot.retries import best_draw
from .shot.validate import validate_request, validate_subject


@runs_networks
def animate(subject: Subject, request: Request, progress: Progress | None = None) -> Clip:
    """A clip that passes the check. The same subject and request always give the same clip."""
    report = progress or (lambda share, words: None)
    validate_request(request)
    validate_subject(subject)
    prompt = request.prompt.strip() or ("hold it" if request.path else "")
    asked = read_prompt(prompt, subject.name, [mesh.name for mesh in request.stage.objects], request.fps)
    plan = playable(asked, request)

    if request.path:
        request = with_whole_path(subject, request)

    report(0.05, "Measuring the prop")
    stays_put = all(step.action in ("grab", "let_go") for step in plan.steps)
    fit = 1.0 if request.scale else fitting_scale(subject.whole.vertices, plan.kind, stays_put)
    bodies = hand_bodies(request.mano)
    workspace = build_workspace(subject, request, plan, request.scale or fit * request.hand_size, bodies)

    given = given_grasps(workspace, bodies, request)
    check_obeyed(plan, subject, request, workspace, given)
    if given and not (request.stage.performer or request.path):
        workspace = behind_the_hands(workspace, given)

    best = best_draw(Inputs(workspace, bodies, plan, request, given), report)
    if best.check.faults and not (request.allow_faults or request.source == "raw"):
        raise HandfulError(f"No clip passed the check: {' and '.join(best.check.faults)}.")

    clip = assemble(best, workspace, bodies, subject, request)
    reading = ("follow the prop's own motion",) if request.path else describe(asked)
    return replace(clip, reading=reading, notes=tuple(_notes(subject, fit, best)))


def warm_up() -> None:
    """Load what every clip needs, so that the first is as quick as the rest."""
    with single_threaded_blas():
        hand_bodies(None)
        load_models()
        embed("mug")
        read_prompt("pick up the mug")


def _notes(subject: Subject, fit: float, draw: Attempt) -> Iterator[str]:
    if draw.check.figures["arm_strain"] > 1 and not draw.check.faults:
        yield f"'{subject.name}' turns further than a real wrist could follow in one grasp."
    if fit != 1:
        size = "large" if fit > 1 else "small"
        yield f"'{subject.name}' is too {size} for real hands, so they are scaled by {fit:g}."
