"""The beat sheet that the user has made of a take, in the panel's rows and with the timeline's markers."""

from __future__ import annotations

from dataclasses import replace

import bpy

from ...engine.clip import Clip
from ...engine.errors import HandfulError
from ...engine.marks import Mark, frame_at, marks_of
from ...engine.sheet import BeatSheet, SheetStep, TimePin, grip_note, hand_note
from ..takes.markers import find_markers
from ..takes.record import Take
from ..takes.rows import shows
from ..takes.summary import new_names, renamed


def own_sheet(clip: Clip) -> BeatSheet:
    """Return the sheet that asks for a clip as it is."""
    return BeatSheet(
        tuple(SheetStep(each.words, (), each.seed, each.grasp_seed, each.pins) for each in clip.steps), clip.poses
    )


def with_pins(clip: Clip, sheet: BeatSheet) -> Clip:
    """Return a clip with the pinned times of a sheet that has the same steps."""
    return replace(clip, steps=tuple(replace(step, pins=line.pins) for step, line in zip(clip.steps, sheet.steps)))


def pin_of(mark: Mark, pins: tuple[TimePin, ...], fps: float) -> TimePin | None:
    """Return the one of its step's pins that holds a mark."""
    return next((p for p in pins if (p.moment, frame_at(p.time, fps)) == (mark.kind, frame_at(mark.time, fps))), None)


def with_pin(step: SheetStep, mark: Mark, frame: int | None, fps: float) -> SheetStep:
    """Return a step with one of its marks pinned to a frame, counted from 0, or with that unpinned."""
    others = tuple(pin for pin in step.pins if pin is not pin_of(mark, step.pins, fps))
    return replace(step, pins=others if frame is None else (*others, TimePin(mark.kind, frame / fps, mark.index)))


def read_sheet(scene: bpy.types.Scene, take: Take, clip: Clip) -> BeatSheet:
    """Return what the user now asks of a take, whose beats are a clip's. A marker that has been dragged is pinned."""
    steps = list(own_sheet(clip).steps)
    for mark, (_, frame), marker in zip(marks_of(clip.beats), take.markers, find_markers(scene, take)):
        if marker and marker.frame not in (frame, take.start + frame_at(mark.time, clip.fps)):
            if marker.frame < take.start:
                raise HandfulError(f'The marker "{marker.name}" is before the take begins, on frame {take.start}.')
            steps[mark.step] = with_pin(steps[mark.step], mark, marker.frame - take.start, clip.fps)
    if not shows(scene, take):
        return BeatSheet(tuple(steps), clip.poses)
    rows = scene.handful_steps.steps
    if blank := next((number for number, row in enumerate(rows, 1) if not row.words.strip()), None):
        raise HandfulError(f"Step {blank} has no words, so type some or remove it.")
    if not rows:
        raise HandfulError("No step is left, so add one, or press Revert.")
    origins = [row.origin for row in rows]
    is_in_order = sorted(kept := [origin for origin in origins if origin >= 0]) == kept
    found = []
    for row in rows:
        notes = (
            *[hand_note(row.hand.lower())] * (row.hand != "KEEP"),
            *[grip_note(row.grip.lower())] * (row.grip != "KEEP"),
            *filter(None, [row.note.strip()]),
        )
        # A step that has changed places with another cannot keep its frames.
        stays = 0 <= row.origin < len(steps) and (
            is_in_order or kept.index(row.origin) == sorted(kept).index(row.origin)
        )
        words = renamed(row.words, new_names(take), "words")
        found.append(SheetStep(words, notes, row.seed, row.grasp_seed, steps[row.origin].pins if stays else ()))
    return BeatSheet(tuple(found), tuple(pin for pin in clip.poses if _step_at(clip, pin.frame) in origins))


def _step_at(clip: Clip, frame: int) -> int:
    """Return the number of the step that is having its effect on a frame."""
    return next((number for number, step in enumerate(clip.steps) if frame <= step.end * clip.fps), len(clip.steps) - 1)
