"""The user's own clips, each with its prop's mesh beside it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...clip import Clip, HandTrack
from ...errors import HandfulError
from ...files import PathLike
from ...formats import MESH_FORMATS, Convention, listed
from ...grasp.grips import EVERYDAY_GRIPS
from ...io.clip_file import load_clip
from ...io.mesh_file import Selection, read_objects, select
from ...language.read import read_prompt
from ...motion.learned.shape import prop_features
from ...motion.timeline import Span
from ...plan.repeats import spelled_out
from ...scene.prop_shape import PropShape
from ..recording import Recording, Recordings
from .capture import Capture, performer_behind, postures, staged
from .job import ReadJob, files_in, key_of
from .spans import checked_spans, found_spans, grip_of, span_of, touching_parts
from .steps import tasks_of, timed_steps

ROUNDING = 1e-3  # in a matrix that another program wrote as text


def read_clips(folder: PathLike, mano: PathLike | None = None) -> Iterator[ReadJob]:
    """Yield a job for each .npz in a folder or below it. A clip that is edited gets a new key."""
    paths = files_in(folder, "**/*.[nN][pP][zZ]", "Handful's .npz clips, each beside its prop's mesh,")
    return (_job(path, path.relative_to(folder).as_posix(), mano) for path in paths)


def _job(path: Path, name: str, mano: PathLike | None) -> ReadJob:
    contents = b""
    with suppress(OSError):  # loading it reports this
        contents = path.read_bytes()
    return ReadJob(key_of("clip", name, contents), False, name, partial(_load, path, mano))


def _load(path: Path, mano: PathLike | None) -> Recordings:
    clip = load_clip(path, mano)
    clip = replace(clip, hands=tuple(_on_prop_only(hand, clip.parts[0].name) for hand in clip.hands))
    _validate(clip)
    selection = _selection(_mesh_beside(path, clip.parts[0].name), clip)
    plan = read_prompt(clip.prompt, selection.subject.name, [mesh.name for mesh in selection.others])
    tasks = tasks_of([step.action for step in spelled_out(plan.steps)])

    hands = {
        hand.model.side: postures(hand.model.side, hand.pose, hand.wrist_position, hand.model) for hand in clip.hands
    }
    stage, motion, scale = clip.stage, clip.parts[0].motion, clip.hands[0].model.scale
    capture = Capture(selection.subject, plan.kind, clip.fps, motion, hands, stage.performer, stage.table_height, scale)
    workspace, recording = staged(capture)
    prop = workspace.prop
    recording = replace(recording, spans=checked_spans(prop, recording, _spans(clip, prop, recording)))
    performer = recording.performer if stage.performer else performer_behind(recording)
    recording = replace(recording, steps=timed_steps(recording, prop.outline, tasks), performer=performer)
    return Recordings(selection.subject.name, prop_features(prop, workspace.parts), (recording,))


def _on_prop_only(hand: HandTrack, prop_name: str) -> HandTrack:
    """Return the hand without its contacts on pieces that have left the prop, such as a cap."""
    return replace(hand, contacts=tuple(contact for contact in hand.contacts if contact.part in ("", prop_name)))


def _validate(clip: Clip) -> None:
    """Raise a HandfulError if the clip cannot be learned from."""
    stage, motion, scales = clip.stage, clip.parts[0].motion, [hand.model.scale for hand in clip.hands]
    if not clip.prompt.strip() or not clip.parts[0].name.strip():
        raise HandfulError("The clip needs a prompt and a name for its prop.")
    if not scales or not np.allclose(scales, scales[0]):
        raise HandfulError("The clip needs one or two hands, at one scale.")
    if not all(part.piece_of for part in clip.parts[1:]) or any(hand.performer for hand in clip.hands):
        raise HandfulError("The clip has several props or performers, and the model learns from one of each.")
    if stage.mid_air:
        raise HandfulError("The prop is in mid-air, and the model only learns from props that stand on something.")
    turns = motion[:, :3, :3]
    rigid = np.allclose(turns @ np.swapaxes(turns, 1, 2), np.eye(3), atol=ROUNDING) and np.linalg.det(turns).min() > 0
    if not rigid or not np.allclose(motion[0], np.eye(4), atol=ROUNDING):
        raise HandfulError("The prop's motion must be rigid, and the identity at the first frame.")
    for hand in clip.hands:
        after = 0
        for contact in hand.contacts:
            if contact.first < after:
                raise HandfulError(f"The {hand.model.side} hand's contacts overlap, or are not in order in the clip.")
            after = contact.last + 1


def _mesh_beside(path: Path, prop_name: str) -> Path:
    files = {file.name.casefold(): file for file in sorted(path.parent.iterdir())}
    stems = list(dict.fromkeys([path.stem, prop_name]))
    for name in (f"{stem}{suffix}".casefold() for stem in stems for suffix in MESH_FORMATS):
        if name in files:
            return files[name]
    raise HandfulError(
        f"The prop's mesh is not beside it, as {listed([repr(stem) for stem in stems], 'or')} "
        f"with the suffix {listed(MESH_FORMATS, 'or')}."
    )


def _selection(path: Path, clip: Clip) -> Selection:
    """Return the prop as `animate` would choose it, unless the clip names another of the file's objects."""
    objects, name = read_objects(path, Convention()), clip.parts[0].name
    if not any(name in (item.mesh.name, *item.parents) for item in objects):
        return select(objects, clip.prompt)
    with suppress(HandfulError):
        if (chosen := select(objects, clip.prompt)).subject.name == name:
            return chosen
    return select(objects, clip.prompt, [name])


def _spans(clip: Clip, prop: PropShape, recording: Recording) -> Iterator[Span]:
    if any(hand.contacts for hand in clip.hands):
        for hand in clip.hands:
            yield from _given_spans(hand, recording)
    else:
        for side in recording.hands:
            yield from found_spans(prop, recording, side, touching_parts(prop, recording, side))


def _given_spans(hand: HandTrack, recording: Recording) -> Iterator[Span]:
    side = hand.model.side
    for contact in hand.contacts:
        known = str(contact.grip) in EVERYDAY_GRIPS
        grip = contact.grip if known else grip_of(recording.hands[side], contact.first, recording.fps)
        yield span_of(recording, side, grip, contact.first, contact.last + 1)
