"""Text to motion: the whole pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .clip import Clip
from .direct.inputs import read_inputs
from .direct.on_time import timed_shot
from .direct.posing import with_poses
from .direct.relocate import places_of
from .direct.review import Reviewer
from .hand.choice import hand_bodies
from .language.encoder import embed
from .language.read import read_prompt
from .motion.learned.models import load_models
from .plan.activities import activities_of
from .request import Progress, Request
from .runtime.offload import runs_networks
from .runtime.threads import single_threaded_blas
from .scene.mesh import Subject
from .shot.assemble import assemble
from .shot.retries import Attempt
from .shot.sequencer import sequence


@runs_networks
def animate(subject: Subject, request: Request, progress: Progress | None = None) -> Clip:
    """Return a clip that passes the check. The same subject and request always give the same clip."""
    report = progress or (lambda share, words: None)
    report(0.05, "Measuring the prop")
    inputs = read_inputs(subject, request)
    request, scene = inputs.request, inputs.before.scene

    shot = sequence(inputs.before, activities_of(inputs.plan, scene, request), request, report)
    shot = timed_shot(shot, inputs)

    clip = assemble(shot.schedule, shot.check, request, inputs.steps)
    clip = inputs.looping.finish(clip, shot.schedule)
    if request.sheet and request.sheet.poses:
        clip = with_poses(replace(clip, poses=request.sheet.poses), Reviewer(inputs.before, inputs.plan), request).clip
    places = places_of(scene, [part.name for part in clip.parts])
    return replace(clip, reading=inputs.reading, notes=(*_notes(shot), *inputs.notes), places=places)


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
