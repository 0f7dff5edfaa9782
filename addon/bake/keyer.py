"""Keying objects for one take. Each gets a copy of its Action, so the one that it had is never changed."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array
from .. import names
from ..curves import action_of, curves_of, play_copy, slot_of
from ..takes.edits import fingerprint
from ..takes.record import Binding, Take
from .journal import Journal
from .splice import splice

Channels = dict[str, Array]  # by data path: (T, N) values, a row for each frame


def values_at(obj: bpy.types.Object, paths: list[str], frame: int) -> dict[str, list[float]]:
    """What the object's own keys make of some properties at a frame."""
    values = {path: list(obj.path_resolve(path)) for path in paths}
    for curve in curves_of(obj):
        if curve.data_path in values and curve.keyframe_points:
            values[curve.data_path][curve.array_index] = curve.evaluate(frame)
    return values


def set_values(obj: bpy.types.Object, values: dict[str, list[float]]) -> None:
    for path, value in values.items():
        obj.path_resolve(path, False)[:] = value


def keyed_after(curves: list[bpy.types.FCurve], frame: int) -> bool:
    return any(curve.keyframe_points and curve.keyframe_points[-1].co.x > frame for curve in curves)


@dataclass(frozen=True)
class Keyer:
    journal: Journal
    take: Take
    stale: dict[bpy.types.Object, list[str]]  # the data paths on which other takes' keys must go, up to take.cleared

    def last_frame(self, obj: bpy.types.Object) -> int:
        """The last frame that the take decides for an object."""
        return max(self.take.end, self.take.cleared) if obj in self.stale else self.take.end

    def key(self, obj: bpy.types.Object, channels: Channels, resume: bool = False) -> None:
        """After the take the object stays as it is, unless it has later keys or is told to `resume`."""
        take, until = self.take, self.last_frame(obj)
        unkeyed = {path: list(obj.path_resolve(path)) for path in channels}
        before, before_slot = action_of(obj), slot_of(obj)
        resume = resume or keyed_after([curve for curve in curves_of(obj) if curve.data_path in channels], until)
        self.journal.on_failure(lambda: set_values(obj, unkeyed))
        self.journal.watch_action(obj)
        holder = play_copy(obj, names.action(obj.name, take.prompt, take.seed))
        self.journal.created(action_of(obj))
        for path, values in channels.items():
            for index, column in enumerate(values.T):
                splice(_curve(holder, path, index), column, take.start, until, resume, unkeyed[path][index])
        take.bindings.append(Binding(obj, action_of(obj), slot_of(obj), before, before_slot, unkeyed, fingerprint(obj)))

    def still(self, obj: bpy.types.Object) -> None:
        """Stop an object that an earlier take would go on moving, unless this one has keyed it."""
        if obj in self.stale and obj not in self.take.keyed:
            values = values_at(obj, self.stale[obj], self.take.start)
            self.key(obj, {path: np.array([row]) for path, row in values.items()})


def _curve(holder: bpy.types.Action, path: str, index: int) -> bpy.types.FCurve:
    curve = holder.fcurves.find(path, index=index)
    if curve is None:
        curve = holder.fcurves.new(path, index=index)
        group = path.split('"')[1] if path.startswith("pose.bones") else "Object Transforms"
        curve.group = holder.groups.get(group) or holder.groups.new(group)
    return curve
