"""DexYCB (Chao et al., CVPR 2021): one hand picks a YCB object up from a table, seen by eight cameras."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from ...arrays import Array, rigid
from ...errors import HandfulError
from ...files import PathLike, reading
from ...hand.joints import Posture
from ...hand.mano_file import ManoLocation, file_name, find_mano
from ...hand.skeleton import SIDES, Side
from ...runtime.safe_pickle import load_archive
from ..recording import Recordings
from .capture import FEWEST_FRAMES, Capture, numbers, placed_model, postures
from .job import ReadJob, files_in, key_of
from .mano import decode
from .sequences import sequence_recordings

FPS, FRAMES = 30.0, 96
LONGEST_GAP = 10  # frames without a pose that are filled in
NO_POSE = (0, 0, 0, 1, 0, 0, 0)  # of an object; a hand without one is all zeros
# Each object's folder and kind, in the order of their numbers from 1.
OBJECTS = {
    "002_master_chef_can": "can",
    "003_cracker_box": "box",
    "004_sugar_box": "box",
    "005_tomato_soup_can": "can",
    "006_mustard_bottle": "bottle",
    "007_tuna_fish_can": "can",
    "008_pudding_box": "box",
    "009_gelatin_box": "box",
    "010_potted_meat_can": "can",
    "011_banana": "food",
    "019_pitcher_base": "pitcher",
    "021_bleach_cleanser": "bottle",
    "024_bowl": "bowl",
    "025_mug": "mug",
    "035_power_drill": "drill",
    "036_wood_block": "box",
    "037_scissors": "scissors",
    "040_large_marker": "pen",
    "051_large_clamp": "tool",
    "052_extra_large_clamp": "tool",
    "061_foam_brick": "box",
}
HELD_OUT = ("002_master_chef_can", "011_banana", "025_mug", "061_foam_brick")  # LatentHOI's unseen objects


class _Loader(yaml.SafeLoader):
    """A safe YAML loader that reads Python's tuples, as which DexYCB tags its matrices, as lists."""


_Loader.add_constructor("tag:yaml.org,2002:python/tuple", _Loader.yaml_constructors["tag:yaml.org,2002:seq"])


@dataclass(frozen=True)
class _Meta:
    model: str  # of the object that is picked up
    column: int  # its place among the sequence's objects
    side: Side
    extrinsics: Path  # these two are within the calibration folder
    hand_shape: Path


def read_dexycb(folder: PathLike, mano: PathLike | None = None) -> Iterator[ReadJob]:
    """Yield a job for each sequence. MANO's model files are looked for in `mano`, or else in `folder`."""
    root = Path(folder)
    paths = files_in(root, "*/*/meta.yml", "DexYCB's sequences, as in 20200709-subject-01/20200709_141754/meta.yml,")
    for name in ("calibration", "models"):
        if not (root / name).is_dir():
            raise HandfulError(f"DexYCB's {name} folder is not in {root}.")
    models = find_mano(mano or root)
    return (_job(root, path.parent, models) for path in paths)


def _job(root: Path, sequence: Path, mano: dict[Side, ManoLocation]) -> ReadJob:
    name, held_out = sequence.relative_to(root).as_posix(), False
    with suppress(HandfulError):  # loading it reports this
        held_out = _meta(sequence / "meta.yml").model in HELD_OUT
    return ReadJob(key_of("dexycb", name), held_out, name, partial(_load, root, sequence, mano))


def _yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), _Loader)


def _meta(path: Path) -> _Meta:
    with reading(path, "a DexYCB sequence's description"):
        meta = _yaml(path)
        column = meta["ycb_grasp_ind"]
        return _Meta(
            dict(enumerate(OBJECTS, 1))[meta["ycb_ids"][column]],
            column,
            SIDES[SIDES.index(meta["mano_sides"][0])],
            Path(f"extrinsics_{meta['extrinsics']}", "extrinsics.yml"),
            Path(f"mano_{meta['mano_calib'][0]}", "mano.yml"),
        )


def _camera_to_table(path: Path) -> Array:
    """Return the (4, 4) transform from the master camera's space to that of the tag on the table, with Z up."""
    with reading(path, "DexYCB's extrinsics"):
        tag = numbers(_yaml(path)["extrinsics"]["apriltag"], 12).reshape(3, 4)
        return np.linalg.inv(rigid(Rotation.from_matrix(tag[:, :3]).as_matrix(), tag[:, 3]))


def _shape_values(path: Path) -> Array:
    with reading(path, "a DexYCB hand's shape"):
        return numbers(_yaml(path)["betas"], 10)


def _tracked(path: Path, column: int) -> tuple[Array, Array, Array]:
    """Return the (N,) frames that have both poses, the hand's (N, 51) parameters and the object's (N, 4, 4) poses."""
    entries = load_archive(path, ("pose_m", "pose_y"), "DexYCB's poses")
    with reading(path, "DexYCB's poses"):
        hand = numbers(entries["pose_m"][:, 0], -1, 51)
        thing = numbers(entries["pose_y"][:, column], len(hand), 7)
        seen = np.flatnonzero(hand.any(axis=1) & thing[:, :4].any(axis=1) & np.not_equal(thing, NO_POSE).any(axis=1))
    seen = max(np.split(seen, np.flatnonzero(np.diff(seen) > LONGEST_GAP + 1) + 1), key=len)
    if len(seen) < FEWEST_FRAMES:
        raise HandfulError(f"The hand and the object are tracked together for only {len(seen)} frames.")
    return seen, hand[seen], rigid(Rotation.from_quat(thing[seen, :4]).as_matrix(), thing[seen, 4:])


def _filled(seen: Array, values: Array) -> Array:
    return make_interp_spline(seen, values, k=1)(np.arange(seen[0], seen[-1] + 1))


def _filled_turns(seen: Array, turns: Array) -> Array:
    return Slerp(seen, Rotation.from_matrix(turns))(np.arange(seen[0], seen[-1] + 1)).as_matrix()


def _load(root: Path, sequence: Path, mano: dict[Side, ManoLocation]) -> Recordings:
    meta = _meta(sequence / "meta.yml")
    to_table = _camera_to_table(root / "calibration" / meta.extrinsics)
    shape_values = _shape_values(root / "calibration" / meta.hand_shape)
    seen, parameters, poses = _tracked(sequence / "pose.npz", meta.column)

    if meta.side not in mano:
        raise HandfulError(f"This sequence needs {file_name(meta.side)}, which is not beside the other hand's file.")
    hand = postures(meta.side, *decode(mano[meta.side].read(), parameters, shape_values)).moved(to_table)
    hand = Posture(_filled_turns(seen, hand.rotation), _filled(seen, hand.position), _filled(seen, hand.angles))
    poses = to_table @ rigid(_filled_turns(seen, poses[:, :3, :3]), _filled(seen, poses[:, :3, 3]))
    subject, motion = placed_model(root / "models" / meta.model / "textured_simple.obj", meta.model, poses)
    return sequence_recordings(Capture(subject, OBJECTS[meta.model], FPS, motion, {meta.side: hand}), "lift", FRAMES)
