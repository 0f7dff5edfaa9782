"""A file of MANO's parameters, as hands in motion."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array
from ..clip import HandTrack
from ..errors import HandfulError
from ..files import PathLike, reading
from ..hand.choice import Mano, ManoChoice, as_mano, hand_model
from ..hand.mano import MANO_WRIST, pose_space
from ..hand.model_file import read_model, read_stand_in
from ..hand.parameters import KNOWN, MOST_FRAMES, RATES, Parameters, first, hands_in
from ..hand.skeleton import Side
from ..runtime.safe_pickle import checked_numbers, load_archive, open_arrays
from .clip_file import FORMAT_VERSION, checked_rate, hand_entries, read_track

KIND = "an .npz of MANO's parameters"
Up = Literal["Z", "Y", "-Y"]
QUARTER_TURNS = {"Z": 0, "Y": 1, "-Y": -1}  # about X, to bring that axis up


@dataclass(frozen=True)
class SequenceOptions:
    """How a file is to be read. What is None is taken from the file, or else guessed."""

    side: Side | None = None
    use_pca: bool | None = None
    flat_hand_mean: bool | None = None
    fps: float | None = None
    up: Up = "Z"


@dataclass(frozen=True, eq=False)
class SequenceHand:
    track: HandTrack
    frames: Array  # (T,) numbers in the file, which skip any gaps


@dataclass(frozen=True, eq=False)
class HandSequence:
    hands: tuple[SequenceHand, ...]
    fps: float | None
    notes: tuple[str, ...] = ()  # sentences for the user


def load_sequence(path: PathLike, mano: ManoChoice = None, options: SequenceOptions | None = None) -> HandSequence:
    """Read a file's hands. With no `mano` they are the bundled hand, but Handful's own files keep theirs."""
    path, options = Path(path), options or SequenceOptions()
    with open_arrays(path, KIND) as arrays:
        names = set(arrays)
        own = _own(arrays, as_mano(mano)) if {"format_version", "info"} <= names else None
    found = own or _foreign(path, names & KNOWN, as_mano(mano), options)
    hands = [_upright(hand, options.up) for hand in found.hands if options.side in (None, hand.track.model.side)]
    if not hands:
        raise HandfulError(f"{path.name} has no {options.side or 'posed'} hand.")
    return HandSequence(tuple(hands), checked_rate(options.fps) if options.fps else found.fps, found.notes)


def _own(arrays: Mapping[str, Array], mano: Mano | None) -> HandSequence:
    """Return the hands of all of a clip's performers, or of reference grasps, which have a frame each and no rate."""
    if checked_numbers(arrays["format_version"], ()) > FORMAT_VERSION:
        raise HandfulError("The file needs a newer version of Handful.")
    info, hands, notes = json.loads(arrays["info"].item()), {}, []
    for key, entry in {(entry.get("prefix", ""), entry["side"]): entry for entry in info["hands"]}.items():
        entries = hand_entries(entry, arrays)
        model = read_model(entry, entries, mano) if mano else read_stand_in(entry, entries)
        if not 0 < (count := len(entries[f"{model.side}_transl"])) <= MOST_FRAMES:
            raise HandfulError(f"A hand has {count:,} frames, and only 1 to {MOST_FRAMES:,} can be imported.")
        hands[key] = SequenceHand(read_track(model, entries, count), np.arange(count))
        if model.name != entry["model"]:
            notes = ["The file was made on MANO, which is not set, so the bundled hand's contacts differ."]
    return HandSequence(tuple(hands.values()), checked_rate(info["fps"]) if "fps" in info else None, tuple(notes))


def _foreign(path: Path, names: set[str], mano: Mano | None, options: SequenceOptions) -> HandSequence:
    entries = load_archive(path, names, KIND)
    with reading(path, KIND):
        rate = first(entries, RATES)
        fps = checked_rate(checked_numbers(np.ravel(entries[rate])[0], ())) if rate else None
        found = hands_in(entries)
    side: Side = options.side or ("left" if "left" in path.stem.lower() else "right")
    hands = tuple(_hand(each, each.side or side, mano, options) for each in found)
    return HandSequence(hands, fps, tuple(_notes(found, mano)))


def _notes(found: list[Parameters], mano: Mano | None) -> Iterator[str]:
    if mano is None:
        yield "MANO is not set, so this is the bundled hand, whose proportions differ."
    if gaps := sum(each.frames[-1] + 1 - len(each.frames) for each in found):
        yield f"Frames with gaps have no keys: {gaps} in all."


def _hand(given: Parameters, side: Side, mano: Mano | None, options: SequenceOptions) -> SequenceHand:
    if mano and given.betas is not None:
        mano = replace(mano, betas=given.betas)
    model = hand_model(mano, side)
    pose = np.c_[given.turns, _fingers(given, side, mano, options)].reshape(-1, 16, 3)
    wrist = model.origin if mano else MANO_WRIST * [model.handedness, 1, 1]
    return SequenceHand(HandTrack(model, pose, given.shifts + wrist), given.frames)


def _fingers(given: Parameters, side: Side, mano: Mano | None, options: SequenceOptions) -> Array:
    """Return (T, 45) axis-angle from the flat hand. By default, only PCA has the mean pose added."""
    use_pca = given.use_pca if options.use_pca is None else options.use_pca
    flat = next(each for each in (options.flat_hand_mean, given.flat_hand_mean, not use_pca) if each is not None)
    if not use_pca and given.fingers.shape[1] != 45:
        raise HandfulError(f"The pose has {given.fingers.shape[1]} numbers a frame, not 45, so it can only be PCA.")
    if flat and not use_pca:
        return given.fingers
    if mano is None:
        needed = "principal components" if use_pca else "mean pose"
        raise HandfulError(f"These poses need MANO's {needed}, so set your copy of MANO in Handful's preferences.")
    components, mean = pose_space(mano.path, side)
    fingers = given.fingers @ components[: given.fingers.shape[1]] if use_pca else given.fingers
    return fingers if flat else fingers + mean


def _upright(hand: SequenceHand, up: Up) -> SequenceHand:
    turn, track = Rotation.from_euler("x", 90 * QUARTER_TURNS[up], degrees=True), hand.track
    pose = track.pose.copy()
    pose[:, 0] = (turn * Rotation.from_rotvec(pose[:, 0])).as_rotvec()
    return replace(hand, track=replace(track, pose=pose, wrist_position=turn.apply(track.wrist_position)))
