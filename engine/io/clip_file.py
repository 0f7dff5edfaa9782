"""Clips as .npz files. docs/scripting.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from operator import index
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..arrays import Array
from ..clip import Beat, BeatKind, Check, Clip, ClipStep, Contact, HandTrack, Marker, PartTrack, Phase
from ..errors import HandfulError
from ..files import PathLike, save_arrays
from ..hand.choice import ManoChoice
from ..hand.model import HandModel
from ..hand.model_file import describe_model, model_arrays, read_model
from ..hand.skeleton import SIDES
from ..hand.skinning import bone_ends
from ..runtime.safe_pickle import checked_numbers, open_arrays
from ..scene.blocking import Blocking
from ..scene.joint import Joint, JointKind, Role
from ..scene.performer import Performer
from ..scene.stage import Stage
from ..sheet import TimePin
from .sheet_file import MOMENTS, describe_pose, read_pose

FORMAT_VERSION = 3
SOLO_VERSION = 2  # for one prop and one performer, which programs that know only that format read correctly
FASTEST_RATE = 1000  # frames a second

Info = Mapping[str, Any]


def describe(clip: Clip) -> dict[str, Any]:
    """Return everything about a clip but its motion, as plain values that JSON can hold."""
    stage = clip.stage
    summary = {
        "prompt": clip.prompt,
        "seed": clip.seed,
        "source": clip.source,
        "fps": clip.fps,
        "frames": clip.frame_count,
        "loop": clip.loop,
        "reading": clip.reading,
        "notes": clip.notes,
        "check": asdict(clip.check),
        "hands": [
            {
                **describe_model(hand.model),
                "performer": hand.performer,
                "prefix": entry_prefix(clip, hand),
                "contacts": [asdict(contact) for contact in hand.contacts],
            }
            for hand in clip.hands
        ],
        "parts": [part.name for part in clip.parts],
        "piece_of": [part.piece_of for part in clip.parts],
        "joints": [part.joint and asdict(part.joint) for part in clip.parts],
        "targets": clip.targets,
        "markers": [asdict(marker) for marker in clip.markers],
        **describe_timing(clip),
        "places": clip.places,
        "stage": {
            "table_height": stage.table_height,
            "mid_air": stage.mid_air,
            "performer": _describe_performer(stage.performer) if stage.performer else None,
            "partners": [_describe_performer(partner) for partner in stage.partners],
        },
    }
    return json.loads(json.dumps(summary, default=lambda numpy_value: numpy_value.tolist()))


def save_clip(clip: Clip, path: PathLike) -> None:
    """Write `clip` as an .npz. A file already there is replaced only once the new one is whole."""
    is_solo = all(part.piece_of for part in clip.parts[1:]) and not any(hand.performer for hand in clip.hands)
    arrays: dict[str, Any] = {
        "format_version": SOLO_VERSION if is_solo else FORMAT_VERSION,
        "info": json.dumps(describe(clip)),
        "prop_motion": np.stack([part.motion for part in clip.parts]),
    }
    if any(part.joint for part in clip.parts):
        still = np.zeros(clip.frame_count)
        arrays["joint_values"] = np.stack([still if part.values is None else part.values for part in clip.parts])
    for hand in clip.hands:
        entries = model_arrays(hand.model) | track_arrays(hand)
        arrays |= {entry_prefix(clip, hand) + name: array for name, array in entries.items()}
    save_arrays(Path(path), arrays)


def load_clip(path: PathLike, mano: ManoChoice = None) -> Clip:
    """Read a clip that this or an earlier version of Handful saved. One that was made on MANO needs `mano`."""
    path = Path(path)
    with open_arrays(path, "a Handful clip") as arrays:
        if (version := int(checked_numbers(arrays["format_version"], ()))) > FORMAT_VERSION:
            raise HandfulError(f"{path.name} has clip format {version}, which needs a newer version of Handful.")
        info = json.loads(arrays["info"].item())
        frames, hands = info["frames"], {(hand.get("performer", ""), hand["side"]) for hand in info["hands"]}
        _require(frames > 0 and len(hands) == len(info["hands"]))
        figures = {name: float(value) for name, value in info["check"]["figures"].items()}
        clip = Clip(
            prompt=_text(info["prompt"]),
            seed=index(info["seed"]),
            source=_text(info["source"]),
            fps=checked_rate(info["fps"]),
            hands=tuple(_read_hand(hand, hand_entries(hand, arrays), frames, mano) for hand in info["hands"]),
            parts=_read_parts(info, arrays),
            markers=tuple(Marker(_text(marker["name"]), index(marker["frame"])) for marker in info["markers"]),
            check=Check(figures, tuple(map(_text, info["check"]["faults"]))),
            stage=_read_stage(info["stage"]),
            reading=tuple(map(_text, info["reading"])),
            notes=tuple(map(_text, info["notes"])),
            targets=tuple(map(_text, info.get("targets", ()))),
            places={
                _text(name): checked_numbers(each, (len(each), 3)) for name, each in info.get("places", {}).items()
            },
            **read_timing(info),
            loop=bool(info.get("loop")),
        )
        _check_names(clip)
        return clip


def describe_timing(clip: Clip) -> dict[str, Any]:
    return {
        "beats": [asdict(beat) for beat in clip.beats],
        "steps": [asdict(step) for step in clip.steps],
        "phases": [asdict(phase) for phase in clip.phases],
        "poses": [describe_pose(pin, 0) for pin in clip.poses],
    }


def read_timing(info: Info) -> dict[str, Any]:
    """Return a clip's beats, steps, phases and poses, from what `describe_timing` gave."""
    return {
        "beats": tuple(map(_read_beat, info.get("beats", ()))),
        "steps": tuple(map(_read_step, info.get("steps", ()))),
        "phases": tuple(map(_read_phase, info.get("phases", ()))),
        "poses": tuple(read_pose(each, 0) for each in info.get("poses", ())),
    }


def entry_prefix(clip: Clip, hand: HandTrack) -> str:
    """Return the prefix of a hand's entries: none for the performer, and "partner1_" for the first partner."""
    if not hand.performer:
        return ""
    partners = [partner.name for partner in clip.stage.partners]
    if hand.performer not in partners:
        raise HandfulError(f"A hand belongs to {hand.performer!r}, who is not one of the stage's partners.")
    return f"partner{partners.index(hand.performer) + 1}_"


def hand_entries(info: Info, arrays: Mapping[str, Array]) -> Mapping[str, Array]:
    """Return the entries of the hand that `info` describes, under names that begin with its side."""
    prefix = _text(info.get("prefix", ""))
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(f"{prefix}{info['side']}_")}


def track_arrays(hand: HandTrack) -> dict[str, Array]:
    """Return a hand's motion under smplx's names, each after its side."""
    ends = bone_ends(hand.model, hand.transforms())
    arrays = {
        "global_orient": hand.pose[:, 0],
        "hand_pose": hand.pose[:, 1:].reshape(-1, 45),
        "transl": hand.wrist_position - hand.model.joints[0] - hand.model.origin,
        "joints": np.concatenate([ends[:, :, 0], ends[:, 3::3, 1]], axis=1).astype(np.float32),
    }
    return {f"{hand.model.side}_{name}": array for name, array in arrays.items()}


def read_track(model: HandModel, arrays: Mapping[str, Array], frames: int) -> HandTrack:
    """Return the track that `track_arrays` stored, with no contacts."""
    orientation, fingers, shift = (
        checked_numbers(arrays[f"{model.side}_{name}"], (frames, width))
        for name, width in (("global_orient", 3), ("hand_pose", 45), ("transl", 3))
    )
    return HandTrack(model, np.c_[orientation, fingers].reshape(frames, 16, 3), shift + model.joints[0] + model.origin)


def checked_rate(value: Any) -> float:
    """Return a file's or a user's frame rate as a float, or refuse it."""
    if not 1 <= (fps := float(value)) <= FASTEST_RATE:
        raise HandfulError(f"The frame rate must be between 1 and {FASTEST_RATE}, not {fps:g}.")
    return fps


def _describe_performer(performer: Performer) -> dict[str, Any]:
    """Colliders and motion are left out: they belong to the scene, and are large."""
    fields = ("name", "position", "heading", "size", "hand_scale", "landmarks")
    moves = {"stances": performer.blocking.stances} if performer.blocking.stances[:, 1:].any() else {}
    return {field: getattr(performer, field) for field in fields} | moves


def _read_hand(info: Info, arrays: Mapping[str, Array], frames: int, mano: ManoChoice) -> HandTrack:
    contacts = tuple(
        Contact(index(each["first"]), index(each["last"]), _text(each["grip"]), _text(each.get("part", "")))
        for each in info["contacts"]
    )
    if not all(0 <= contact.first <= contact.last < frames for contact in contacts):
        raise HandfulError("A hand's contacts are not in order, or not within the clip.")
    track = read_track(read_model(info, arrays, mano), arrays, frames)
    return replace(track, contacts=contacts, performer=_text(info.get("performer", "")))


def _read_parts(info: Info, arrays: Mapping[str, Array]) -> tuple[PartTrack, ...]:
    """Return the parts. In a file without `piece_of`, every part but the first is a piece of the first."""
    first, *others = names = list(map(_text, info["parts"]))
    motions = checked_numbers(arrays["prop_motion"], (len(names), info["frames"], 4, 4))
    owners = map(_text, info.get("piece_of", ["", *[first] * len(others)]))
    parts = tuple(PartTrack(*fields) for fields in zip(names, motions, owners, strict=True))
    if not any(info.get("joints", ())):
        return parts
    values = checked_numbers(arrays["joint_values"], motions.shape[:2])
    return tuple(
        replace(part, joint=_read_joint(joint), values=row) if joint else part
        for part, joint, row in zip(parts, info["joints"], values, strict=True)
    )


def _read_joint(info: Info) -> Joint:
    _require(info["kind"] in get_args(JointKind) and info["role"] in get_args(Role))
    pivot, axis = (checked_numbers(info[name], (3,)) for name in ("pivot", "axis"))
    low, high, shut, opened = (_number(info[name]) for name in ("low", "high", "shut", "opened"))
    return Joint(info["kind"], pivot, axis, low, high, shut, opened, _text(info["stated_by"]), info["role"])


def _read_beat(info: Info) -> Beat:
    _require(info["kind"] in get_args(BeatKind) and info["side"] in SIDES)
    texts = {field: _text(info[field]) for field in ("performer", "part", "grip")} | {
        "action": _text(info.get("action", ""))
    }
    step, seed, time = index(info["step"]), index(info["seed"]), _number(info["time"])
    return Beat(info["kind"], time, info["side"], step=step, seed=seed, pinned=bool(info["pinned"]), **texts)


def _read_step(info: Info) -> ClipStep:
    _require(all(pin["moment"] in MOMENTS for pin in info["pins"]))
    return ClipStep(
        _text(info["words"]),
        _text(info["action"]),
        _number(info["start"]),
        _number(info["end"]),
        index(info["seed"]),
        index(info["grasp_seed"]),
        tuple(TimePin(pin["moment"], _number(pin["time"]), index(pin["index"])) for pin in info["pins"]),
        tuple((_text(name), _number(amount)) for name, amount in info["manners"]),
        _number(info["hesitation"]),
        bool(info["looks"]),
    )


def _read_phase(info: Info) -> Phase:
    action, performer, part, target = (_text(info[name]) for name in ("action", "performer", "part", "target"))
    onset, start, end = (_number(info[name]) for name in ("onset", "start", "end"))
    flights = tuple((_number(first), _number(lands), _number(last)) for first, lands, last in info["flights"])
    return Phase(index(info["step"]), action, performer, part, target, onset, start, end, flights)


def _read_stage(info: Info) -> Stage:
    return Stage(
        table_height=None if info["table_height"] is None else _number(info["table_height"]),
        mid_air=bool(info["mid_air"]),
        performer=None if info["performer"] is None else _read_performer(info["performer"]),
        partners=tuple(map(_read_performer, info.get("partners", ()))),
    )


def _read_performer(info: Info) -> Performer:
    landmarks = {name: checked_numbers(point, (3,)) for name, point in (info.get("landmarks") or {}).items()}
    return Performer(
        checked_numbers(info["position"], (3,)),
        _number(info["heading"]),
        _number(info["size"]),
        landmarks or None,
        name=_text(info.get("name", "")),
        hand_scale=None if info.get("hand_scale") is None else _number(info["hand_scale"]),
        blocking=Blocking(checked_numbers(keys, (len(keys), 6))) if (keys := info.get("stances")) else Blocking(),
    )


def _check_names(clip: Clip) -> None:
    """Raise if a clip is inconsistent. Every part and performer that a clip refers to must be in it."""
    parts = {"", *(part.name for part in clip.parts)}
    _require({part.piece_of for part in clip.parts} <= parts)
    _require({contact.part for hand in clip.hands for contact in hand.contacts} <= parts)
    _require({hand.performer for hand in clip.hands} <= {"", *(partner.name for partner in clip.stage.partners)})


def _number(value: Any) -> float:
    return float(checked_numbers(value, ()))


def _text(value: Any) -> Any:
    _require(isinstance(value, str))
    return value


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the summary is not a clip's")
