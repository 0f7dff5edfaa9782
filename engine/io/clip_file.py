"""Clips as .npz files. docs/scripting.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..clip import Check, Clip, Contact, HandTrack, Marker, PartTrack
from ..errors import HandfulError
from ..files import PathLike, save_arrays
from ..hand.choice import ManoChoice
from ..hand.model import HandModel
from ..hand.model_file import describe_model, model_arrays, read_model
from ..hand.skinning import bone_ends
from ..runtime.safe_pickle import checked_numbers, open_arrays
from ..scene.performer import Performer
from ..scene.stage import Stage

FORMAT_VERSION = 2
FASTEST_RATE = 1000


def describe(clip: Clip) -> dict[str, Any]:
    """Everything about a clip but its motion, as plain values that JSON can hold."""
    stage, performer = clip.stage, clip.stage.performer
    summary = {
        "prompt": clip.prompt,
        "seed": clip.seed,
        "source": clip.source,
        "fps": clip.fps,
        "frames": clip.frame_count,
        "reading": clip.reading,
        "notes": clip.notes,
        "check": asdict(clip.check),
        "hands": [
            {
                **describe_model(hand.model),
                "contacts": [asdict(contact) for contact in hand.contacts],
            }
            for hand in clip.hands
        ],
        "parts": [part.name for part in clip.parts],
        "markers": [asdict(marker) for marker in clip.markers],
        "stage": {
            "table_height": stage.table_height,
            "mid_air": stage.mid_air,
            "performer": asdict(performer) if performer else None,
        },
    }
    return json.loads(json.dumps(summary, default=lambda numpy_value: numpy_value.tolist()))


def save_clip(clip: Clip, path: PathLike) -> None:
    """Write `clip` as an .npz. A file already there is replaced only once the new one is whole."""
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "info": json.dumps(describe(clip)),
        "prop_motion": np.stack([part.motion for part in clip.parts]),
    }
    for hand in clip.hands:
        arrays |= model_arrays(hand.model) | track_arrays(hand)
    save_arrays(Path(path), arrays)


def load_clip(path: PathLike, mano: ManoChoice = None) -> Clip:
    """Read a clip that this or an earlier version of Handful saved. One that was made on MANO needs `mano`."""
    path = Path(path)
    with open_arrays(path, "a Handful clip") as arrays:
        if (version := int(checked_numbers(arrays["format_version"], ()))) > FORMAT_VERSION:
            raise HandfulError(f"{path.name} has clip format {version}, which needs a newer version of Handful.")
        info = json.loads(arrays["info"].item())
        frames, sides = info["frames"], [hand["side"] for hand in info["hands"]]
        _require(frames > 0 and len(info["parts"]) > 0 and len(set(sides)) == len(sides))
        motions = checked_numbers(arrays["prop_motion"], (len(info["parts"]), frames, 4, 4))
        figures = {name: float(value) for name, value in info["check"]["figures"].items()}
        return Clip(
            prompt=_text(info["prompt"]),
            seed=index(info["seed"]),
            source=_text(info["source"]),
            fps=checked_rate(info["fps"]),
            hands=tuple(_read_hand(hand, arrays, frames, read_model(hand, arrays, mano)) for hand in info["hands"]),
            parts=tuple(map(PartTrack, map(_text, info["parts"]), motions)),
            markers=tuple(Marker(_text(marker["name"]), index(marker["frame"])) for marker in info["markers"]),
            check=Check(figures, tuple(map(_text, info["check"]["faults"]))),
            stage=_read_stage(info["stage"]),
            reading=tuple(map(_text, info["reading"])),
            notes=tuple(map(_text, info["notes"])),
        )


def track_arrays(hand: HandTrack) -> dict[str, Array]:
    """A hand's motion under smplx's names, each after its side."""
    ends = bone_ends(hand.model, hand.transforms())
    arrays = {
        "global_orient": hand.pose[:, 0],
        "hand_pose": hand.pose[:, 1:].reshape(-1, 45),
        "transl": hand.wrist_position - hand.model.joints[0] - hand.model.origin,
        "joints": np.concatenate([ends[:, :, 0], ends[:, 3::3, 1]], axis=1).astype(np.float32),
    }
    return {f"{hand.model.side}_{name}": array for name, array in arrays.items()}


def read_track(model: HandModel, arrays: Mapping[str, Array], frames: int) -> HandTrack:
    """The reverse of `track_arrays`, with no contacts."""
    orientation, fingers, shift = (
        checked_numbers(arrays[f"{model.side}_{name}"], (frames, width))
        for name, width in (("global_orient", 3), ("hand_pose", 45), ("transl", 3))
    )
    return HandTrack(model, np.c_[orientation, fingers].reshape(frames, 16, 3), shift + model.joints[0] + model.origin)


def _read_hand(info: Mapping[str, Any], arrays: Mapping[str, Array], frames: int, model: HandModel) -> HandTrack:
    contacts = tuple(
        Contact(index(each["first"]), index(each["last"]), _text(each["grip"])) for each in info["contacts"]
    )
    if not all(0 <= contact.first <= contact.last < frames for contact in contacts):
        raise HandfulError("A hand's contacts are not in order, or not within the clip.")
    return replace(read_track(model, arrays, frames), contacts=contacts)


def _read_stage(info: Mapping[str, Any]) -> Stage:
    performer, table = info["performer"], info["table_height"]
    if performer is not None:
        heading, size = checked_numbers([performer["heading"], performer["size"]], (2,)).tolist()
        performer = Performer(checked_numbers(performer["position"], (3,)), heading, size)
    height = None if table is None else float(checked_numbers(table, ()))
    return Stage(table_height=height, mid_air=bool(info["mid_air"]), performer=performer)


def checked_rate(value: Any) -> float:
    if not 1 <= (fps := float(value)) <= FASTEST_RATE:
        raise HandfulError(f"The frame rate must be between 1 and {FASTEST_RATE}, not {fps:g}.")
    return fps


def _text(value: Any) -> Any:
    _require(isinstance(value, str))
    return value


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the summary is not a clip's")
