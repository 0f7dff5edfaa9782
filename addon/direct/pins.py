"""Pinning and unpinning what a take already has, which changes no key."""

from __future__ import annotations

from dataclasses import replace

import bpy

from ...engine.clip import Clip
from ...engine.errors import HandfulError
from ...engine.io.clip_file import describe_timing
from ...engine.marks import frame_at, marks_of
from ...engine.sheet import BeatSheet, PosePin, TimePin
from ...engine.shot.pins import with_pins_marked
from ..takes import store
from ..takes.record import Take
from .reading import actor_of, directed_take, read_beats
from .sheet import own_sheet, pin_of, with_pin, with_pins


def pin_beat(scene: bpy.types.Scene, index: int, pinned: bool) -> None:
    take = directed_take(takes := store.load(scene))
    marks, steps = marks_of((clip := read_beats(scene, take)).beats), list(own_sheet(clip).steps)
    if index >= len(marks):
        raise HandfulError(f"There is no beat {index}; the take has {len(marks)}, counted from 0.")
    mark = marks[index]
    steps[mark.step] = with_pin(steps[mark.step], mark, frame_at(mark.time, clip.fps) if pinned else None, clip.fps)
    _store(scene, takes, take, with_pins(clip, BeatSheet(tuple(steps), clip.poses)))


def other_pins(clip: Clip) -> list[tuple[int, PosePin | TimePin]]:
    """Return the pinned poses, and the pinned times that no beat stands for, each with its frame from 0."""
    held = {id(pin_of(mark, clip.steps[mark.step].pins, clip.fps)) for mark in marks_of(clip.beats)}
    times = [(frame_at(pin.time, clip.fps), pin) for step in clip.steps for pin in step.pins if id(pin) not in held]
    return sorted([*times, *((pin.frame, pin) for pin in clip.poses)], key=lambda each: each[0])


def unpin(scene: bpy.types.Scene, index: int) -> None:
    """Remove one of the last take's `other_pins`."""
    take = directed_take(takes := store.load(scene))
    if index >= len(pins := other_pins(clip := read_beats(scene, take))):
        raise HandfulError(f"There is no pin {index}; the list has {len(pins)}, counted from 0.")
    gone = pins[index][1]
    steps = tuple(replace(step, pins=tuple(pin for pin in step.pins if pin is not gone)) for step in clip.steps)
    _store(scene, takes, take, replace(clip, steps=steps, poses=tuple(pin for pin in clip.poses if pin is not gone)))


def _store(scene: bpy.types.Scene, takes: list[Take], take: Take, clip: Clip) -> None:
    beats = with_pins_marked(clip.beats, clip.steps, clip.fps)
    timing = describe_timing(replace(clip, beats=beats))
    for stored, new in zip(take.summary["steps"], timing["steps"]):
        stored["pins"] = new["pins"]
    for stored, beat in zip(take.summary["beats"], beats):
        stored["pinned"] = beat.pinned
    take.summary["poses"] = timing["poses"]
    for key in {beat.performer for beat in beats}:
        for keyed, beat in zip(actor_of(take, key).beats, (beat for beat in beats if beat.performer == key)):
            keyed.pinned = beat.pinned
    store.save(scene, takes)
