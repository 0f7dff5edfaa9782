"""Directing a clip: the whole pipeline of an update."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .arrays import Array
from .clip import Clip
from .direct.changes import first_block, new_lengths, steps_as_read
from .direct.inputs import Inputs, read_inputs
from .direct.posing import with_poses
from .direct.redraw import Redraw
from .direct.relocate import moves_since, places_of, rebased, relocated
from .direct.retime import retimed, unmet, with_lengths
from .direct.review import Reviewer, combined
from .direct.revision import Revision
from .direct.staleness import is_still, spoiled_steps
from .errors import HandfulError
from .loop.closing import close_loop
from .marks import markers_of
from .request import Progress, Request
from .runtime.offload import runs_networks
from .scene.blocking import Blocking
from .scene.mesh import Subject
from .shot.pins import with_pins_marked

UNSEEN = 5e-5  # metres, or radians


@runs_networks
def update(
    subject: Subject,
    request: Request,
    clip: Clip,
    moves: Mapping[str, Array] | None = None,
    steady: Sequence[float] = (),
    progress: Progress | None = None,
) -> Revision:
    """Return a clip as the request's beat sheet has it, with only the frames beside each change solved again.

    `moves` has the (4, 4) motion of each prop or target that has been moved; by default the clip's `places` tell.
    `steady` are times that retiming leaves alone if it can.
    """
    check_directable(clip, request)
    inputs = read_inputs(subject, _as_staged(request, clip), clip)
    if inputs.looping.cycle:
        raise HandfulError("A cycle of strokes has no beats to direct, so change its prompt and generate it again.")
    report = progress or (lambda share, words: None)
    scene, reviewer = inputs.before.scene, Reviewer(inputs.before, inputs.plan)
    moves = moves_since(clip, scene) if moves is None else moves
    clip = replace(rebased(clip, moves), poses=request.sheet.poses if request.sheet else ())
    revision, old = (
        relocated(clip, scene, inputs.plan, moves, reviewer.cargo(clip) if moves else ()),
        steps_as_read(clip, inputs),
    )
    is_alike = first_block(clip.steps, inputs.steps, ()) is None
    stale = spoiled_steps(revision, clip, reviewer, moves) if moves or (is_alike and _is_met(clip, inputs)) else set()
    stale |= set(request.redraws if moves else ())
    if (lengths := new_lengths(clip, old, inputs)) and is_still(scene, 0.0):
        revision = revision.then(with_lengths(revision.clip, lengths, request))
        revision = _with_steps(revision, inputs, lengths)
    else:
        stale |= lengths.keys()
    revision = _redrawn(revision, inputs, stale, report)
    revision = _with_steps(revision, inputs, range(len(inputs.steps)))
    timed = retimed(revision.clip, request, steady)
    if len(frames := np.flatnonzero(timed.touched)) and not is_still(scene, frames[0] / clip.fps):
        late = {knot.step for knot in unmet(revision.clip)}
        timed = _redrawn(Revision.of(revision.clip), inputs, late, report)
    revision = revision.then(timed)
    revision = revision.then(with_poses(revision.clip, reviewer, request))
    revision = revision.then(_closed(revision.clip)) if clip.loop else revision
    return replace(revision, clip=_finished(revision.clip, clip, inputs))


def check_directable(clip: Clip, request: Request) -> None:
    if request.path:
        raise HandfulError("Hands that follow a prop's own motion have no beats to direct, so change the prop's keys.")
    if not (clip.steps and clip.phases):
        raise HandfulError("An earlier Handful made this clip and kept no steps with it, so generate it again.")
    parts = {"", *(part.name for part in clip.parts)}
    if not all(phase.part in parts and 0 <= phase.step < len(clip.steps) for phase in clip.phases):
        raise HandfulError("The clip's parts are no longer those of its steps, so generate it again.")


def _as_staged(request: Request, clip: Clip) -> Request:
    """Return a request with the clip's table and hands, and with its performers unless the request has characters."""
    given, stage = request.stage, clip.stage
    cast = {each.name: each for each in (given.performer, *given.partners) if each and not given.performer_may_move}
    own = (
        each and cast.get(each.name, replace(each, blocking=Blocking())) for each in (stage.performer, *stage.partners)
    )
    performer, *partners = own
    others = (each for each in given.partners if each.name not in [one.name for one in stage.partners])
    given = replace(
        given,
        table_height=stage.table_height,
        mid_air=stage.mid_air,
        performer=performer,
        performer_may_move=False,
        partners=(*filter(None, partners), *others),
    )
    scale = next((hand.model.scale for hand in clip.hands if not hand.performer), request.scale)
    return replace(request, stage=given, scale=scale, fps=clip.fps, seed=clip.seed, seconds=None, loop=clip.loop)


def _is_met(clip: Clip, inputs: Inputs) -> bool:
    return not unmet(_with_steps(Revision.of(clip), inputs, range(len(inputs.steps))).clip)


def _with_steps(revision: Revision, inputs: Inputs, numbers: Sequence[int] | Mapping[int, float]) -> Revision:
    """Return a revision in which some steps have the words and the pins that are asked for, at the times they have."""
    steps = tuple(
        replace(inputs.steps[number], start=step.start, end=step.end) if number in numbers else step
        for number, step in enumerate(revision.clip.steps)
    )
    return replace(revision, clip=replace(revision.clip, steps=steps))


def _redrawn(revision: Revision, inputs: Inputs, stale: set[int], report: Progress) -> Revision:
    """Return a revision with each run of steps drawn again that has changed, or whose numbers are `stale`."""
    while block := first_block(revision.clip.steps, inputs.steps, stale):
        clip = revision.clip
        may_shift = is_still(
            inputs.before.scene, min((step.start for step in clip.steps[block.first :]), default=np.inf)
        )
        redrawn = Redraw(clip, steps_as_read(clip, inputs), inputs, block, report, may_shift).revision()
        frames = np.arange(len(redrawn.origins))
        poses = (replace(pin, frame=int(np.interp(pin.frame, redrawn.origins, frames).round())) for pin in clip.poses)
        revision = revision.then(replace(redrawn, clip=replace(redrawn.clip, poses=tuple(poses))))
        stale = {number for number in stale if number >= block.last and block.last == block.end}
    return revision


def _closed(clip: Clip) -> Revision:
    """Return a loop with its last frame flowing into its first again."""
    closed = close_loop(replace(clip, loop=True))
    tracks = [(one.motion, two.motion) for one, two in zip(clip.parts, closed.parts)]
    tracks += [(one.transforms(), two.transforms()) for one, two in zip(clip.hands, closed.hands)]
    changes = np.max([np.abs(one - two).reshape(len(one), -1).max(axis=1) for one, two in tracks], axis=0)
    return replace(Revision.of(closed), changed=changes > UNSEEN).exact(clip)


def _finished(clip: Clip, earlier: Clip, inputs: Inputs) -> Clip:
    scene = inputs.before.scene
    return replace(
        clip,
        prompt=inputs.request.prompt,
        reading=inputs.reading,
        notes=earlier.notes,
        targets=tuple(scene.targets),
        beats=with_pins_marked(clip.beats, clip.steps, clip.fps),
        markers=markers_of(clip.beats, clip.fps, clip.frame_count),
        places=places_of(scene, [part.name for part in clip.parts]),
        check=combined(replace(earlier.check, faults=()), clip.check),
    )
