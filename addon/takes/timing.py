"""Keeping takes' frames in step with their hands' keys, which the user may have moved or scaled."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from .. import names
from ..curves import action_of, curves_in, key_points, strips_with
from . import history
from .record import Binding, Take

Shift = tuple[Array, Array]  # frames at which keys were, and how far each has moved


def follow_retiming(takes: list[Take]) -> None:
    """Move takes along with keys that the user has retimed.

    A take whose Action was copied by the take that continues it moves with that one.
    """
    shifts: dict[bpy.types.Object, Shift | None] = {}
    for take in reversed(history.in_shot(takes)):
        hands = [binding for binding in take.bindings if binding.object and names.role(binding.object) == "rig"]
        for binding in hands:
            is_active = binding.action is not None and action_of(binding.object) == binding.action
            if is_active or strips_with(binding.object, binding.action):
                shifts[binding.object] = _shift(binding)
        if hands and (shift := shifts.get(hands[0].object)):
            move_times(take, shift)


def wrist_frames(binding: Binding) -> Array:
    """Return the frames of the wrist's keys in a hand's Action."""
    curves = (curve for curve in curves_in(binding.action, binding.slot) if curve.data_path.endswith("].location"))
    return next((key_points(curve)[:, 0].astype(float) for curve in curves), np.empty(0))


def _shift(binding: Binding) -> Shift | None:
    """Since this was last asked. Keys are matched by their order, so only a strip's move counts once some are added."""
    keys = wrist_frames(binding)
    strip = next(iter(strips_with(binding.object, binding.action)), None)
    now = strip.frame_start + (keys - strip.action_frame_start) * strip.scale if strip else keys
    matched = len(binding.frames) == len(keys)
    before = np.array(binding.frames) if matched else keys + binding.offset
    binding.frames, binding.offset = now.tolist(), float(now[0] - keys[0]) if len(keys) else 0.0
    return None if np.allclose(before, now, rtol=0, atol=0.5) else (before, now - before)


def move_times(take: Take, shift: Shift) -> None:
    """Move all that a take says of frames, but for its markers and its summary."""

    def moved(frame: int) -> int:
        return round(frame + float(np.interp(frame, *shift)))

    take.first_start = take.place
    take.start, take.end, take.cleared = moved(take.start), moved(take.end), moved(take.cleared)
    for hold in take.holds:
        hold.first, hold.last = moved(hold.first), moved(hold.last)
        hold.resumes = None if hold.resumes is None else moved(hold.resumes)
    for beat in (beat for actor in take.actors for beat in actor.beats):
        beat.frame += float(np.interp(beat.frame, *shift))
    for step in take.steps:
        step.first, step.last = (frame + float(np.interp(frame, *shift)) for frame in (step.first, step.last))
    for key in (key for actor in take.actors for key in (*actor.stances, *actor.nods)):
        key[0] += float(np.interp(key[0], *shift))
