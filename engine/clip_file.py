"""Clips as .npz files. docs/scripting.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Array
from .clip import Check, Clip, Contact, HandTrack, Marker, PartTrack
from .errors import HandfulError
from .files import PathLike, reading, replacing
from .hand.model import bundled_hand
from .hand.skeleton import SIDES
from .hand.skinning import bone_ends
from .stage import Performer, Stage

FORMAT_VERSION = 1
POSE_CONVENTION = "MANO axis-angle, flat_hand_mean=True, use_pca=False"
SHAPE_VALUES = 10  # MANO's betas; the bundled hand has one shape, so they are zero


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
                "side": hand.model.side,
                "model": hand.model.name,
                "scale": hand.model.scale,
                "pose_convention": POSE_CONVENTION,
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
        arrays |= {f"{hand.model.side}_{name}": array for name, array in _hand_arrays(hand).items()}
    with replacing(Path(path)) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_clip(path: PathLike) -> Clip:
    """Read a clip that this or an earlier version of Handful saved."""
    path = Path(path)
    with reading(path, "a Handful clip"), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            raise HandfulError(f"{path.name} has clip format {version}, which needs a newer version of Handful.")
        info = json.loads(str(arrays["info"]))
        motions = checked_numbers(arrays["prop_motion"], (len(info["parts"]), info["frames"], 4, 4))
        return Clip(
            prompt=info["prompt"],
            seed=info["seed"],
            source=info["source"],
            fps=info["fps"],
            hands=tuple(_read_hand(hand, arrays, info["frames"]) for hand in info["hands"]),
            parts=tuple(map(PartTrack, info["parts"], motions)),
            markers=tuple(Marker(**marker) for marker in info["markers"]),
            check=Check(info["check"]["figures"], tuple(info["check"]["faults"])),
            stage=_read_stage(info["stage"]),
            reading=tuple(info["reading"]),
            notes=tuple(info["notes"]),
        )


def _hand_arrays(hand: HandTrack) -> dict[str, Array]:
    ends = bone_ends(hand.model, hand.transforms())
    return {
        "global_orient": hand.pose[:, 0],
        "hand_pose": hand.pose[:, 1:].reshape(-1, 45),
        "transl": hand.wrist_position - hand.model.joints[0],
        "betas": np.zeros(SHAPE_VALUES),
        "rest_joints": np.r_[hand.model.joints, hand.model.tips],
        "joints": np.concatenate([ends[:, :, 0], ends[:, 3::3, 1]], axis=1).astype(np.float32),
    }


def _read_hand(info: Mapping[str, Any], arrays: Mapping[str, Array], frames: int) -> HandTrack:
    side = SIDES[SIDES.index(info["side"])]
    model = bundled_hand(side)
    if info["model"] != model.name:
        raise HandfulError(f"The clip was made for the hand model {info['model']!r}, which Handful does not have.")
    rest = checked_numbers(arrays[f"{side}_rest_joints"], (21, 3))
    orientation = checked_numbers(arrays[f"{side}_global_orient"], (frames, 3))
    fingers = checked_numbers(arrays[f"{side}_hand_pose"], (frames, 45))
    return HandTrack(
        model=replace(model.scaled(info["scale"]), joints=rest[:16], tips=rest[16:]),
        pose=np.c_[orientation, fingers].reshape(frames, 16, 3),
        wrist_position=checked_numbers(arrays[f"{side}_transl"], (frames, 3)) + rest[0],
        contacts=tuple(Contact(**contact) for contact in info["contacts"]),
    )


def _read_stage(info: Mapping[str, Any]) -> Stage:
    performer = info["performer"]
    if performer is not None:
        performer = Performer(checked_numbers(performer["position"], (3,)), performer["heading"], performer["size"])
    return Stage(table_height=info["table_height"], mid_air=info["mid_air"], performer=performer)


def checked_numbers(values: Array, shape: tuple[int, ...]) -> Array:
    array = np.asarray(values, float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers of shape {shape}, found shape {array.shape}")
    return array
