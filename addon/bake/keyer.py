"""Keying objects for one take. Each gets a copy of its Action, so the one that it had is never changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array
from .. import names
from ..curves import action_of, curve_in, curves_of, play_copy, slot_of
from ..takes.edits import fingerprint
from ..takes.record import Binding, Take
from .journal import Journal
from .splice import splice
from .thinning import Channels, Group, thinned


def read_values(obj: bpy.types.Object, paths: Iterable[str]) -> dict[str, list[float]]:
    return {path: np.ravel(obj.path_resolve(path)).tolist() for path in paths}


def values_at(obj: bpy.types.Object, paths: list[str], frame: int) -> dict[str, list[float]]:
    """What the object's own keys make of some properties at a frame."""
    values = read_values(obj, paths)
    for curve in curves_of(obj):
        if curve.data_path in values and curve.keyframe_points:
            values[curve.data_path][curve.array_index] = curve.evaluate(frame)
    return values


def present_paths(obj: bpy.types.Object, paths: Iterable[str]) -> Iterator[str]:
    """Less those of any bone or constraint that the user has since removed or renamed."""
    for path in paths:
        with suppress(ValueError):
            obj.path_resolve(path)
            yield path


def set_values(obj: bpy.types.Object, values: dict[str, list[float]]) -> None:
    for path in present_paths(obj, values):
        if len(values[path]) > 1:
            obj.path_resolve(path, False)[:] = values[path]
        else:
            owner, _, name = path.rpartition(".")
            setattr(obj.path_resolve(owner), name, values[path][0])


def keyed_after(curves: list[bpy.types.FCurve], frame: int) -> bool:
    return any(curve.keyframe_points and curve.keyframe_points[-1].co.x > frame for curve in curves)


@dataclass(frozen=True)
class Keyer:
    journal: Journal
    take: Take
    stale: dict[bpy.types.Object, list[str]]  # the data paths on which other takes' keys must go, up to take.cleared
    frames: Array | None  # at which the wrists and the prop are keyed; None for a key at every frame
    scale: float  # of the hands, which the tolerances follow

    def last_frame(self, obj: bpy.types.Object) -> int:
        """The last frame that the take decides for an object."""
        return max(self.take.end, self.take.cleared) if obj in self.stale else self.take.end

    def key(
        self,
        obj: bpy.types.Object,
        channels: Channels,
        groups: Sequence[Group] = (),
        resume: bool = False,
        jumps: Sequence[int] = (),
    ) -> None:
        """After the take the object stays as it is, unless it has later keys or is told to `resume`."""
        take, until = self.take, self.last_frame(obj)
        unkeyed = read_values(obj, channels)
        before, before_slot = action_of(obj), slot_of(obj)
        resume = resume or keyed_after([curve for curve in curves_of(obj) if curve.data_path in channels], until)
        self.journal.on_failure(lambda: set_values(obj, unkeyed))
        self.journal.watch_action(obj)
        holder = play_copy(obj, names.action(obj.name, take.prompt, take.seed))
        self.journal.created(action_of(obj))
        for path, columns in thinned(channels, () if self.frames is None else groups, jumps).items():
            for index, keys in enumerate(columns):
                splice(curve_in(holder, path, index), keys, take.start, until, resume, unkeyed[path][index])
        take.bindings.append(Binding(obj, action_of(obj), slot_of(obj), before, before_slot, unkeyed, fingerprint(obj)))

    def still(self, obj: bpy.types.Object) -> None:
        """Stop an object that an earlier take would go on moving, unless this one has keyed it."""
        if obj in self.stale and obj not in self.take.keyed:
            values = values_at(obj, list(present_paths(obj, self.stale[obj])), self.take.start)
            self.key(obj, {path: np.array([row]) for path, row in values.items()})
