"""Reference grasps as .npz files. docs/grasps.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..clip import HandTrack
from ..errors import HandfulError
from ..files import PathLike, save_arrays
from ..hand.choice import ManoChoice
from ..hand.model_file import describe_model, model_arrays, read_model
from ..hand.skeleton import SIDES
from ..io.clip_file import read_track, track_arrays
from ..runtime.safe_pickle import open_arrays
from .grasp_set import GraspSet, PosedHand, ReferenceGrasp

FORMAT_VERSION = 1


def describe(grasps: GraspSet) -> dict[str, Any]:
    """Return everything about a set but its poses, as plain values that JSON can hold."""
    return {
        "prop": grasps.prop,
        "prompt": grasps.prompt,
        "seed": grasps.seed,
        "reading": grasps.reading,
        "notes": list(grasps.notes),
        "hands": [describe_model(track.model) for track in _tracks(grasps)],
        "grasps": [
            {
                "name": grasp.name,
                "grips": {hand.model.side: hand.grip for hand in grasp.hands},
                **{field: getattr(grasp, field) for field in ("part", "approach", "lifted", "cost", "figures")},
            }
            for grasp in grasps
        ],
    }


def save_grasps(grasps: GraspSet, path: PathLike) -> None:
    """Write an .npz. A file already there is replaced only once the new one is whole."""
    arrays: dict[str, Any] = {"format_version": FORMAT_VERSION, "info": json.dumps(describe(grasps))}
    for track in _tracks(grasps):
        arrays |= model_arrays(track.model) | track_arrays(track)
    save_arrays(Path(path), arrays)


def load_grasps(path: PathLike, mano: ManoChoice = None) -> GraspSet:
    """Read grasps that this or an earlier version of Handful saved. Those that were found on MANO need `mano`."""
    path = Path(path)
    with open_arrays(path, "a file of Handful's grasps") as arrays:
        info = json.loads(arrays["info"].item())
        entries = info["grasps"]
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            raise HandfulError(f"{path.name} has grasp format {version}, which needs a newer version of Handful.")
        hands = {hand["side"]: _read_hands(hand, entries, arrays, mano) for hand in info["hands"]}
        grasps = tuple(_read_grasp(entry, [next(hands[side]) for side in entry["grips"]]) for entry in entries)
        prop, prompt, reading = (str(info[field]) for field in ("prop", "prompt", "reading"))
        return GraspSet(grasps, prop, prompt, index(info["seed"]), reading, tuple(map(str, info["notes"])))


def _tracks(grasps: GraspSet) -> Iterator[HandTrack]:
    """Yield a track for each side that is used, with one frame for each grasp that has such a hand."""
    for side in SIDES:
        if hands := [hand for grasp in grasps for hand in grasp.hands if hand.model.side == side]:
            poses, wrists = np.array([hand.pose for hand in hands]), np.array([hand.wrist_position for hand in hands])
            yield HandTrack(hands[0].model, poses, wrists)


def _read_hands(
    info: Mapping[str, Any], entries: list[Any], arrays: Mapping[str, Array], mano: ManoChoice
) -> Iterator[PosedHand]:
    """Return the stored hands of one side, in the order of the grasps."""
    model = read_model(info, arrays, mano)
    grips = [str(entry["grips"][model.side]) for entry in entries if model.side in entry["grips"]]
    track = read_track(model, arrays, len(grips))
    return (PosedHand(model, *hand) for hand in zip(track.pose, track.wrist_position, grips))


def _read_grasp(entry: Mapping[str, Any], hands: list[PosedHand]) -> ReferenceGrasp:
    if not hands:
        raise ValueError("a grasp has a hand")
    figures = {name: float(value) for name, value in entry["figures"].items()}
    return ReferenceGrasp(
        tuple(hands), str(entry["part"]), str(entry["approach"]), bool(entry["lifted"]), float(entry["cost"]), figures
    )
