"""GRAB (Taheri et al., ECCV 2020): whole-body motion capture of people who handle small objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid
from ...errors import HandfulError
from ...files import PathLike, reading
from ...hand.joints import Posture
from ...hand.mano import MANO_WRIST
from ...hand.model import bundled_hand
from ...hand.skeleton import SIDES, Side
from ...runtime.safe_pickle import load_archive
from ...scene.performer import Performer
from ..recording import Recordings
from .capture import Capture, numbers, placed_model, postures
from .grab_names import HELD_OUT, OBJECT_KINDS, action_of
from .job import ReadJob, files_in, key_of
from .sequences import MARGIN, sequence_recordings
from .spans import steady_runs

FPS, FRAMES = 20.0, 160
KIND = "a GRAB sequence"
MESHES = Path("tools", "object_meshes", "contact_meshes")
HAND_ENTRIES = {"right": "rhand", "left": "lhand"}
# The numbers with which GRAB marks a vertex that a palm touches, and the first of its 15 for the finger bones.
PALM_LABELS, FINGER_LABELS = {"right": 22, "left": 21}, {"right": 41, "left": 26}

# A model turns about its root joint, and `transl` is added to where that joint is at rest. This is the mean shape's.
SMPLX_PELVIS = np.array([0.0, -0.35, 0.01])
PELVIS_TO_TABLE = 0.18  # up to the performer's origin, which puts its mouth and shoulders near the body's


def read_grab(folder: PathLike) -> Iterator[ReadJob]:
    """Yield a job for each sequence. `folder` holds `grab` and `tools`."""
    root = Path(folder)
    paths = files_in(root, "grab/*/*.npz", "GRAB's sequences, as in grab/s1/mug_drink_1.npz,")
    if not (root / MESHES).is_dir():
        raise HandfulError(f"GRAB's object meshes are not in {root / MESHES}: they are a separate download.")
    return (_job(root, path) for path in paths)


def _job(root: Path, path: Path) -> ReadJob:
    name = f"{path.parent.name}/{path.name}"
    return ReadJob(key_of("grab", name), path.stem.split("_")[0] in HELD_OUT, name, partial(_load, root, path))


def _labels(path: Path) -> tuple[str, str]:
    """Return the object's name and the action. The file's name is tried first, as it can be more exact."""
    entries = load_archive(path, ("obj_name", "motion_intent"), KIND)
    name, intents = str(entries["obj_name"]), [*path.stem.split("_")[1:2], str(entries["motion_intent"])]
    for intent in intents:
        if action := action_of(name, intent):
            return name, action
    raise HandfulError(f"Handful has no action like GRAB's '{intents[0]}' with the {name}.")


def _load(root: Path, path: Path) -> Recordings:
    name, action = _labels(path)
    entries = load_archive(path, ("framerate", "contact", "object", "body", *HAND_ENTRIES.values()), KIND)
    with reading(path, KIND):
        frames, touching = _interaction(entries["contact"]["object"], float(entries["framerate"]))
        turns, places = _rigid_parameters(entries["object"], frames)
        poses = rigid(Rotation.from_rotvec(turns).inv().as_matrix(), places)  # GRAB multiplies rows of vertices
        hands = {side: _hand(entries[HAND_ENTRIES[side]], side, frames) for side in touching}
        performer = _performer(entries["body"], frames[np.any([*touching.values()], axis=(0, 2))])
    subject, motion = placed_model(root / MESHES / f"{name}.ply", name, poses)
    capture = Capture(subject, OBJECT_KINDS.get(name), FPS, motion, hands, performer)
    return sequence_recordings(capture, action, FRAMES, touching)


def _touching_parts(labels: Array, side: Side) -> Array:
    """Return (T, 6) which digits and palm of a hand touch, from the (T, V) labels of the object's vertices."""
    present = np.array([np.bincount(row.astype(int), minlength=56)[:56] > 0 for row in labels])
    digits = present[:, FINGER_LABELS[side] :][:, :15].reshape(-1, 5, 3).any(axis=2)
    return np.c_[digits, present[:, PALM_LABELS[side]]]


def _interaction(labels: Array, framerate: float) -> tuple[Array, dict[Side, Array]]:
    """Return the frames to keep, from a little before the first hold, and each holding hand's (T, 6) touches."""
    if not framerate >= FPS:
        raise HandfulError(f"The frame rate is {framerate:g}, and GRAB's is 120.")
    frames = np.arange(0, len(labels), framerate / FPS).astype(int)
    touching = {side: _touching_parts(labels[frames], side) for side in SIDES}
    firsts = {side: runs[0][0] for side in SIDES if (runs := steady_runs(touching[side], FPS))}
    if not firsts:
        raise HandfulError("No hand takes hold of the prop.")
    start = max(min(firsts.values()) - round(MARGIN * FPS), 0)
    return frames[start:], {side: touching[side][start:] for side in firsts}


def _rigid_parameters(entry: Mapping[str, Any], frames: Array) -> tuple[Array, Array]:
    parameters = entry["params"]
    return numbers(parameters["global_orient"][frames], -1, 3), numbers(parameters["transl"][frames], -1, 3)


def _hand(entry: Mapping[str, Any], side: Side, frames: Array) -> Posture:
    turns, places = _rigid_parameters(entry, frames)
    fingers = numbers(entry["params"]["fullpose"][frames], -1, 45)
    wrist = MANO_WRIST * [bundled_hand(side).handedness, 1, 1]
    return postures(side, np.c_[turns, fingers].reshape(-1, 16, 3), places + wrist)


def _performer(body: Mapping[str, Any], frames: Array) -> Performer:
    """Return a performer where the body stands in these frames. At rest, SMPL-X faces +Z."""
    turns, places = _rigid_parameters(body, frames)
    forward = Rotation.from_rotvec(turns).as_matrix()[:, :, 2].mean(axis=0)
    position = np.median(places, axis=0) + SMPLX_PELVIS + PELVIS_TO_TABLE * UP
    return Performer(position, float(np.arctan2(forward[0], -forward[1])))
