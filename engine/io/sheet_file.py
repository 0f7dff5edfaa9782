"""Beat sheets as JSON. docs/directing.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import length, rigid
from ..clip import Clip
from ..errors import HandfulError
from ..files import PathLike, reading, replacing
from ..formats import check_suffix
from ..hand.skeleton import FINGERS, SIDES
from ..language.plan import NAMED_GRIPS, Moment
from ..language.step_words import joined_prompt
from ..marks import frame_at, marks_of
from ..request import Request
from ..sheet import BeatSheet, PosePin, SheetStep, TimePin, as_numbers, grip_note, hand_note

VERSION = 1
LARGEST_BYTES, MOST_ENTRIES = 2**20, 500
LARGEST_SEED, LARGEST_NUMBER = 2**31 - 1, 1e7
MOMENTS = get_args(Moment)
PINNABLE = ("wrist", "elbow", "prop", *FINGERS)

Json = Mapping[str, Any]


def beats_of(clip: Clip, first_frame: int = 1) -> dict[str, Any]:
    """Return a clip's steps, beats and pinned poses as plain values, with its first frame numbered `first_frame`."""
    marks, steps = marks_of(clip.beats), []
    for number, step in enumerate(clip.steps):
        pins = {(pin.moment, frame_at(pin.time, clip.fps)) for pin in step.pins}
        shown = [(mark.kind, frame_at(mark.time, clip.fps)) for mark in marks if mark.step == number]
        beats = sorted([*shown, *pins.difference(shown)], key=lambda beat: beat[1])
        listed = [
            {"kind": kind, "frame": first_frame + frame, "pinned": (kind, frame) in pins} for kind, frame in beats
        ]
        steps.append({"words": step.words, "seed": step.seed, "grasp_seed": step.grasp_seed, "beats": listed})
    poses = [describe_pose(pin, first_frame) for pin in clip.poses]
    return {"version": VERSION, "fps": clip.fps, "first_frame": first_frame, "steps": steps, "poses": poses}


def describe_pose(pin: PosePin, first_frame: int) -> dict[str, Any]:
    pose, found = np.array(pin.pose), dict[str, Any](of=pin.of, frame=first_frame + pin.frame)
    found |= {"part": pin.part} if pin.of == "prop" else {"side": pin.side, "performer": pin.performer}
    found |= {"bones": {name: np.array(pose).tolist() for name, pose in pin.bones}} if pin.bones else {}
    if pin.of in FINGERS:
        return found | {"joints": pose.tolist()}
    if pin.of == "elbow":
        return found | {"position": pose[0].tolist()}
    wxyz = np.roll(Rotation.from_matrix(pose[:3, :3]).as_quat(), 1)
    return found | {"position": pose[:3, 3].tolist(), "wxyz": wxyz.tolist()}


def load_beats(source: PathLike | Json) -> Json:
    """Return the plain values of a beat sheet, or of the file that holds one."""
    if isinstance(source, Mapping):
        return source
    with reading(path := Path(source), "a beat sheet"):
        if path.stat().st_size > LARGEST_BYTES:
            raise HandfulError(f"{path.name} is over {LARGEST_BYTES // 2**20} MB, which no beat sheet is.")
        return parse_beats(path.read_bytes(), path.name)


def save_beats(clip: Clip, path: PathLike, first_frame: int = 1) -> None:
    """Write a clip's beat sheet. A file already there is replaced only once the new one is whole."""
    check_suffix(path := Path(path), (".json",), "write")
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(beats_of(clip, first_frame), indent=1, ensure_ascii=False), encoding="utf-8")


def parse_beats(text: str | bytes, name: str = "The beat sheet") -> Json:
    try:
        return _fields(json.loads(text), name)
    except (ValueError, RecursionError) as error:
        raise HandfulError(f"{name} is not JSON: {error}.") from None


def with_beats(request: Request, data: Json, earlier: Clip | None = None) -> Request:
    """Return a request with a beat sheet, given as plain values. Its frames count from the request's first frame,
    unless the sheet names another. A beat that is not where an `earlier` clip has it counts as pinned.
    """
    fps = request.fps
    data = _fields(data, "The beat sheet", ("version", "fps", "first_frame", "steps", "poses"))
    if _whole(data, "version", VERSION) > VERSION:
        raise HandfulError("The beat sheet has a newer format, which needs a newer version of Handful.")
    if "fps" in data and not np.isclose(rate := float(_numbers(data, "fps", ())), fps, rtol=1e-4):
        raise HandfulError(f"The beats count {rate:g} frames a second, and the clip has {fps:g}.")
    first = _whole(data, "first_frame", request.first_frame, -LARGEST_NUMBER)
    known = {(mark.kind, frame_at(mark.time, fps)) for mark in marks_of(earlier.beats)} if earlier else None
    steps = tuple(_step(each, number, first, fps, known) for number, each in enumerate(_entries(data, "steps")))
    if len({bool(step.words.strip()) for step in steps}) > 1:
        raise HandfulError("Only some steps of the beat sheet have words, so give them to all or to none.")
    if earlier and not steps:
        raise HandfulError("The beat sheet has no steps.")
    sheet = BeatSheet(steps, tuple(read_pose(each, first) for each in _entries(data, "poses")))
    return replace(with_sheet(request, sheet), first_frame=first)


def with_words(request: Request, data: Json) -> Request:
    """Return a request with the prompt that a beat sheet's words make, before the frame rate is known."""
    return replace(request, prompt=with_beats(request, {"steps": data.get("steps", ())}).prompt)


def with_sheet(request: Request, sheet: BeatSheet) -> Request:
    """Return a request with a sheet, and with its words as the prompt if it has any."""
    words = [step.words for step in sheet.steps if step.words.strip()]
    return replace(request, sheet=sheet, prompt=joined_prompt(words) if words else request.prompt)


def _step(data: Any, number: int, first: int, fps: float, known: set[tuple[Any, int]] | None) -> SheetStep:
    names = ("words", "note", "hand", "grip", "seed", "grasp_seed", "beats")
    data, pins, kinds = _fields(data, f"Step {number + 1}", names), [], list[str]()
    for beat in _entries(data, "beats"):
        beat = _fields(beat, f"A beat of step {number + 1}", ("kind", "frame", "pinned"))
        kind, frame = _choice(beat, "kind", MOMENTS), _whole(beat, "frame", None, -LARGEST_NUMBER) - first
        if _choice(beat, "pinned", (True, False), True) or (known is not None and (kind, frame) not in known):
            pins.append(TimePin(kind, frame / fps, kinds.count(kind)))
        kinds.append(kind)
    hand, grip = _choice(data, "hand", ("", "both", *SIDES), ""), _choice(data, "grip", ("", *sorted(NAMED_GRIPS)), "")
    notes = tuple(filter(None, (hand and hand_note(hand), grip and grip_note(grip), _text(data, "note").strip())))
    seeds = (_whole(data, name, 0, 0, LARGEST_SEED) for name in ("seed", "grasp_seed"))
    return SheetStep(_text(data, "words"), notes, next(seeds), next(seeds), tuple(pins))


def read_pose(data: Any, first_frame: int) -> PosePin:
    data = _fields(data, "A pose", ("of", "frame", "side", "performer", "part", "position", "wxyz", "joints", "bones"))
    of, frame = _choice(data, "of", PINNABLE), _whole(data, "frame", None, -LARGEST_NUMBER) - first_frame
    if of in FINGERS:
        pose = _numbers(data, "joints", (3, 3))
    elif of == "elbow":
        pose = _numbers(data, "position", (3,))[None]
    elif length(wxyz := _numbers(data, "wxyz", (4,))) < 1e-6:
        raise HandfulError('In the beat sheet, "wxyz" must be a quaternion that is not zero.')
    else:
        pose = rigid(Rotation.from_quat(np.roll(wxyz, -1)).as_matrix(), _numbers(data, "position", (3,)))
    side, names = _choice(data, "side", SIDES, "right"), (_text(data, name) for name in ("performer", "part"))
    bones = _fields(data.get("bones", {}), 'A pose\'s "bones"')
    posed = tuple((str(name), as_numbers(_numbers(bones, name, (4, 4)))) for name in bones)
    return PosePin(of, frame, as_numbers(pose), side, next(names), next(names), posed)


def _fields(data: Any, what: str, names: Sequence[str] | None = None) -> Json:
    if not isinstance(data, Mapping):
        raise HandfulError(f"{what} must be a JSON object.")
    if names and (unknown := [name for name in data if name not in names]):
        raise HandfulError(f'{what} has "{str(unknown[0])[:40]}", and can only have {", ".join(names)}.')
    return data


def _entries(data: Json, name: str) -> Sequence[Any]:
    if not isinstance(entries := data.get(name, ()), list | tuple) or len(entries) > MOST_ENTRIES:
        raise HandfulError(f'In the beat sheet, "{name}" must be a list of at most {MOST_ENTRIES}.')
    return entries


def _text(data: Json, name: str) -> str:
    if not isinstance(text := data.get(name, ""), str):
        raise HandfulError(f'In the beat sheet, "{name}" must be text.')
    return text


def _choice(data: Json, name: str, choices: Sequence[Any], default: Any = None) -> Any:
    if not isinstance(value := data.get(name, default), str | bool) or value not in choices:
        listed = ", ".join(json.dumps(each) for each in choices if each != "")
        raise HandfulError(f'In the beat sheet, "{name}" must be one of {listed}.')
    return value


def _whole(data: Json, name: str, default: int | None, least: float = 0, most: float = LARGEST_NUMBER) -> int:
    value = data.get(name, default)
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float | np.integer)
        or not least <= value <= most
        or value % 1
    ):
        raise HandfulError(f'In the beat sheet, "{name}" must be a whole number from {least:.0f} to {most:.0f}.')
    return int(value)


def _numbers(data: Json, name: str, shape: tuple[int, ...]) -> np.ndarray[Any, Any]:
    try:
        values = np.array(data.get(name), float)
    except (TypeError, ValueError, OverflowError):
        values = np.array(np.nan)
    if values.shape != shape or not (np.abs(values) < LARGEST_NUMBER).all():
        amount = " rows of ".join(map(str, shape)) + " numbers" if shape else "a number"
        raise HandfulError(f'In the beat sheet, "{name}" must be {amount}.')
    return values
