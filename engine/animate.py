"""Text to motion: the whole pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .clip import Clip
from .hand.choice import hand_bodies
from .language.encoder import embed
from .language.read import describe, read_prompt
from .motion.given.inputs import behind_the_hands, with_whole_path
from .motion.learned.models import load_models
from .motion.schedule import Schedule
from .plan.activities import activities_of
from .plan.conflicts import playable
from .plan.jointed import with_parts_apart
from .plan.lifting import weighed, with_hands_for_weight
from .plan.staging import build_scene, hand_scale, names_in, subjects_of
from .plan.tools import with_tools
from .request import Progress, Request
from .runtime.offload import runs_networks
from .runtime.threads import single_threaded_blas
from .scene.joints.find import with_joints
from .scene.mesh import Subject
from .scene.scene import HandId
from .shot.assemble import assemble, clip_steps
from .shot.retries import Attempt
from .shot.sequencer import sequence
from .shot.validate import validate_plan, validate_request, validate_subject


@runs_networks
def animate(subject: Subject, request: Request, progress: Progress | None = None) -> Clip:
    """Return a clip that passes the check. The same subject and request always give the same clip."""
    report = progress or (lambda share, words: None)
    validate_request(request)
    validate_subject(subject)
    subject = subject if request.path else with_joints(subject, (*request.stage.objects, *request.stage.background))
    prompt = request.prompt.strip() or ("hold it" if request.path else "")
    objects, performers = names_in(subject, request)
    pieces = sorted((piece.name for piece in subject.pieces), key=lambda name: name != subject.selected)
    asked = read_prompt(prompt, subject.name, objects, request.fps, performers, pieces)
    subject, request, plan = with_parts_apart(subject, request, with_tools(asked, subject, request))
    plan = playable(plan, request, subject)
    validate_plan(plan, subjects_of(subject, request), request)
    subject, request = weighed(subject, request, plan)
    if request.path:
        request = with_whole_path(subject, request, plan.steps[0].action == "catch")

    report(0.05, "Measuring the prop")
    scale, notes = hand_scale(subject, request, plan)
    scene = build_scene(subject, request, plan, scale, hand_bodies(request.mano))
    if request.grasp and not (request.stage.performer or request.path):
        scene = behind_the_hands(scene, request)
    plan = with_hands_for_weight(plan, scene, request)
    before = Schedule(scene, {HandId(start.performer, start.side): start for start in request.starts})
    shot = sequence(before, activities_of(plan, scene, request), request, report)

    clip = assemble(shot.schedule, shot.check, request)
    reading = ("follow the prop's own motion",) if request.path else describe(asked)
    clip = replace(clip, steps=clip_steps(shot.schedule, asked, describe(asked)))
    return replace(clip, reading=reading, notes=(*_notes(shot), *clip.notes, *notes))


def warm_up() -> None:
    """Load what every clip needs, so that the first is as quick as the rest."""
    with single_threaded_blas():
        hand_bodies(None)
        load_models()
        embed("mug")
        read_prompt("pick up the mug")


def _notes(shot: Attempt) -> Iterator[str]:
    strips = shot.schedule.strips
    if shot.check.figures["arm_strain"] > 1 and not shot.check.faults:
        yield f"'{strips[0].activity.prop.name}' turns further than a real wrist could follow in one grasp."
    if freed := dict.fromkeys(f"'{strip.activity.prop.name}'" for strip in strips if strip.activity.implied):
        yield f"{' and '.join(freed)} {'are' if len(freed) > 1 else 'is'} put down on the way, to free a hand."
