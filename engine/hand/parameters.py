"""MANO's parameters under the names and in the shapes that other programs save them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array
from ..errors import HandfulError
from ..runtime.safe_pickle import LARGEST_NUMBER
from .skeleton import SHAPE_VALUES, SIDES, Side

MOST_FRAMES = 50_000
# The keys under which each parameter may be stored, the likeliest first.
ROTATION_KEYS = ("global_orient", "root_orient", "rot")
POSE_KEYS = ("fullpose", "hand_pose", "pose_hand", "pose", "poses", "pose_m")
TRANSLATION_KEYS = ("transl", "trans", "translation")
SHAPE_KEYS = ("betas", "shape", "beta")
RATES = ("fps", "mocap_framerate", "mocap_frame_rate", "framerate", "frame_rate")
SIDE_NAMES, FLAGS = ("side", "is_rhand", "is_right"), ("use_pca", "flat_hand_mean")
PER_HAND = (*ROTATION_KEYS, *POSE_KEYS, *TRANSLATION_KEYS, *SHAPE_KEYS, *FLAGS)
GROUPS: dict[Side, tuple[str, ...]] = {"right": ("right", "rhand"), "left": ("left", "lhand")}  # pickled dictionaries
KNOWN = {*PER_HAND, *RATES, *SIDE_NAMES, *(f"{side}_{name}" for side in SIDES for name in PER_HAND)}
KNOWN |= {name for names in GROUPS.values() for name in names}
DETERMINANT_TOLERANCE = 0.1  # a matrix whose determinant is further from 1 is no rotation


@dataclass(frozen=True, eq=False)
class Parameters:
    """One hand's MANO parameters, in the frames that have no gaps."""

    side: Side | None  # None where the file does not say; so too for the last three
    frames: Array  # (T,) their numbers in the file
    turns: Array  # (T, 3) of the wrist
    fingers: Array  # (T, 45) axis-angle, or (T, up to 45) weights of the principal components
    shifts: Array  # (T, 3)
    betas: tuple[float, ...] | None
    use_pca: bool | None
    flat_hand_mean: bool | None


def first(entries: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    """Return the first of `names` that is a key of `entries`, or None."""
    return next((name for name in names if name in entries), None)


def hands_in(entries: Mapping[str, Any]) -> list[Parameters]:
    """Return the hands that a file names by a prefix or a dictionary, or else its one hand."""
    named = list(_named_hands(entries))
    if not named and not first(entries, POSE_KEYS):
        raise HandfulError("The file has no entry named hand_pose, pose or poses, so it holds no MANO parameters.")
    return [_parameters(own, side) for own, side in named] or [_parameters(entries, _stated_side(entries))]


def _named_hands(entries: Mapping[str, Any]) -> Iterator[tuple[Mapping[str, Any], Side]]:
    """Yield the entries and the side of each hand that is named by a prefix or a dictionary."""
    of_body = first(entries, ROTATION_KEYS) is not None  # as in SMPL-X's files, whose betas are not MANO's
    shared = {name: entries[name] for name in (FLAGS if of_body else FLAGS + SHAPE_KEYS) if name in entries}
    for side in SIDES:
        own = {name: entries[f"{side}_{name}"] for name in PER_HAND if f"{side}_{name}" in entries}
        if (group := first(entries, GROUPS[side])) and isinstance(entries[group], dict):
            own = entries[group].get("params", entries[group])
        if first(own, POSE_KEYS):
            yield shared | own, side


def _stated_side(entries: Mapping[str, Any]) -> Side | None:
    """Return the side that an entry states, or None."""
    if (name := first(entries, SIDE_NAMES)) is None:
        return None
    value = np.ravel(entries[name])[:1].astype(str)[0].lower()
    return "left" if value in ("left", "l", "false", "0", "0.0") else "right"


def _parameters(entries: Mapping[str, Any], side: Side | None) -> Parameters:
    """Return one hand's parameters from its entries, in whichever layout they have."""
    name, turn, shift = first(entries, POSE_KEYS), first(entries, ROTATION_KEYS), first(entries, TRANSLATION_KEYS)
    assert name is not None
    fingers, are_joints = _rows(entries[name], name)
    turns, shifts = (_rows(entries[each], each, 3)[0] if each else np.zeros((1, 3)) for each in (turn, shift))
    flags = {flag: bool(np.ravel(entries[flag])[0]) if flag in entries else None for flag in FLAGS}
    if name == "pose_m" and fingers.shape[1] == 51:  # DexYCB's, with zeros for a frame that has no hand
        fingers = np.where(fingers.any(axis=1, keepdims=True), fingers, np.nan)
        fingers, shifts, flags["use_pca"] = fingers[:, :48], fingers[:, 48:], True
    if fingers.shape[1] == 48 or (
        name.startswith("pose") and name != "pose_hand" and not turn and fingers.shape[1] != 45
    ):
        turns, fingers = fingers[:, :3], fingers[:, 3:]
    if not 0 < fingers.shape[1] <= 45:
        raise HandfulError(
            f"The entry {name!r} is not one hand's pose: that has 45 numbers a frame, 48, or fewer for PCA."
        )
    if are_joints or name == "fullpose" or fingers.shape[1] < 45:
        flags["use_pca"] = fingers.shape[1] < 45
    count = len(fingers)
    if not {len(turns), len(shifts)} <= {1, count}:
        raise HandfulError(f"The entry {name!r} has {count} frames, but the hand's turn or position has not.")
    rows = np.c_[np.broadcast_to(turns, (count, 3)), np.broadcast_to(shifts, (count, 3)), fingers]
    frames = np.flatnonzero((np.abs(rows) < LARGEST_NUMBER).all(axis=1))
    if not len(frames):
        raise HandfulError(f"The entry {name!r} has no frame without gaps.")
    rows = rows[frames]
    return Parameters(side, frames, rows[:, :3], rows[:, 6:], rows[:, 3:6], _betas(entries), **flags)


def _numbers(value: Any, name: str) -> Array:
    """Return an entry as an array of floats, or raise if it is none or is too long."""
    array = np.asarray(value)
    if array.dtype.kind not in "iuf" or not array.ndim or not array.size:
        raise HandfulError(f"The entry {name!r} is not an array of numbers.")
    if array.size > MOST_FRAMES * 16 * 9 or len(array) > MOST_FRAMES:
        raise HandfulError(f"The entry {name!r} has more than {MOST_FRAMES:,} frames, which is the limit.")
    return array.astype(float)


def _rows(value: Any, name: str, width: int | None = None) -> tuple[Array, bool]:
    """Return an entry as (T, N) with any matrices as axis-angle, and whether its shape is that of joint rotations."""
    array = _numbers(value, name)
    if array.ndim > 2 and array.shape[-2:] == (3, 3):
        array = _axis_angles(array)
    are_joints = width is None and array.shape[-2:] in ((15, 3), (16, 3))
    rows = array.reshape(1 if array.ndim == 1 + are_joints else len(array), -1)
    if width and rows.shape[1] != width:
        raise HandfulError(f"The entry {name!r} should have {width} numbers a frame, not {rows.shape[1]}.")
    return rows, are_joints


def _axis_angles(matrices: Array) -> Array:
    """Return (..., 3) axis-angle for (..., 3, 3) matrices, and NaN for those that are not rotations."""
    turns = np.full(matrices.shape[:-1], np.nan)
    matrices = np.where(np.abs(matrices) < 2, matrices, 0)
    sound = np.abs(np.linalg.det(matrices) - 1) < DETERMINANT_TOLERANCE
    if sound.any():
        turns[sound] = Rotation.from_matrix(matrices[sound]).as_rotvec()
    return turns


def _betas(entries: Mapping[str, Any]) -> tuple[float, ...] | None:
    """Return the shape parameters, or their median if they vary by frame, or None if there are none."""
    if (name := first(entries, SHAPE_KEYS)) is None:
        return None
    values = _numbers(entries[name], name)
    values = values.reshape(-1, values.shape[-1])[:, :SHAPE_VALUES]
    values = values[np.isfinite(values).all(axis=1)]
    return tuple(np.median(values, axis=0).tolist()) if len(values) else None
