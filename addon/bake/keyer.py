"""Keying objects for one take. Each gets a copy of its Action or a new strip, so what it had is never changed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.maths.key_curves import Keys
from ...engine.maths.seams import seam_frames
from .. import names
from ..curves import action_of, curve_in, curves_of, play_copy, set_property, slot_of, strip_slot
from ..scene.bones import bone_names
from ..takes.edits import fingerprint, strip_fingerprint
from ..takes.record import Binding, Take
from ..takes.timing import wrist_frames
from .baked_keys import remember_keys
from .layering import is_layered, lay_on_top
from .patch import Patch
from .rebinding import play_again, refreshed
from .splice import splice
from .strips import new_action
from .thinning import Channels, Group, thinned
from .transaction import Transaction

Values = dict[str, list[float]]  # by data path
PathKeys = dict[str, list[Keys | None]]  # by data path: the keys of each of its channels, or None to leave it


@dataclass(eq=False)
class OwnKeys:
    """What to key on one object, for itself or for its bones."""

    channels: Channels = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    only: dict[str, list[int]] = field(default_factory=dict)  # by data path: the channels that change


def read_values(obj: bpy.types.Object, paths: Iterable[str]) -> Values:
    return {path: np.ravel(obj.path_resolve(path)).tolist() for path in paths}


def values_at(obj: bpy.types.Object, paths: list[str], frame: int) -> Values:
    """Return what the object's own keys make of some properties at a frame.

    With NLA strips, the scene must be there.
    """
    values = read_values(obj, paths)
    for curve in () if is_layered(obj, paths) else curves_of(obj):
        if curve.data_path in values and curve.keyframe_points:
            values[curve.data_path][curve.array_index] = curve.evaluate(frame)
    return values


def present_paths(obj: bpy.types.Object, paths: Iterable[str]) -> Iterator[str]:
    """Less those of any bone or constraint that the user has since removed or renamed."""
    for path in paths:
        with suppress(ValueError):
            obj.path_resolve(path)
            yield path


def set_values(obj: bpy.types.Object, values: Values) -> None:
    for path in present_paths(obj, values):
        set_property(obj, path, values[path] if len(values[path]) > 1 else values[path][0])


def keyed_after(curves: list[bpy.types.FCurve], frame: int) -> bool:
    return any(curve.keyframe_points and curve.keyframe_points[-1].co.x > frame for curve in curves)


def _is_among(curve: bpy.types.FCurve, keys: PathKeys) -> bool:
    return any(each is not None for each in keys.get(curve.data_path, [])[curve.array_index :][:1])


@dataclass(frozen=True)
class Keyer:
    transaction: Transaction
    take: Take
    stale: dict[bpy.types.Object, list[str]]  # the data paths on which other takes' keys must go, up to take.cleared
    frames: Array | None  # at which the wrists and the prop are keyed; None for a key at every frame
    scale: float  # of the hands, which the tolerances follow
    patch: Patch | None = None  # with one, an object that has a binding in `patched` keeps its Action
    patched: Sequence[Binding] = ()

    def last_frame(self, obj: bpy.types.Object) -> int:
        """Return the last frame that the take decides for an object."""
        return max(self.take.end, self.take.cleared) if obj in self.stale else self.take.end

    def key(
        self,
        obj: bpy.types.Object,
        channels: Channels,
        groups: Sequence[Group] = (),
        resume: bool = False,
        jumps: Sequence[int] = (),
        only: Mapping[str, Collection[int]] | None = None,
    ) -> None:
        """Key some channels of an object. Of a data path in `only`, just those channels are keyed.

        After the take the object stays as it is, unless it has later keys or is told to `resume`.
        """
        take, unkeyed = self.take, read_values(obj, channels)
        self.transaction.on_failure(lambda: set_values(obj, unkeyed))
        seam = seam_frames(0, take.end - take.start) if take.loops else ()
        if self.patch and (old := next((each for each in self.patched if each.object == obj), None)):
            self.patch.rekey(
                self.transaction,
                obj.name,
                old.action,
                play_again(self.transaction, old),
                channels,
                () if self.frames is None else groups,
                None,
                jumps,
                only,
            )
            take.bindings.append(refreshed(self.transaction, old, self.patch, unkeyed))
            return
        keys: PathKeys = {
            path: [each if index in (only or {}).get(path, [index]) else None for index, each in enumerate(columns)]
            for path, columns in thinned(channels, () if self.frames is None else groups, jumps, seam).items()
        }
        key_into = self._lay_strip if is_layered(obj, channels) else self._splice_copy
        binding = key_into(obj, names.action(obj.name, take.prompt, take.seed), keys, unkeyed, resume)
        if names.role(obj) == "rig":
            binding.bones, binding.frames = list(bone_names(obj).values()), wrist_frames(binding).tolist()
        take.bindings.append(binding)

    def _splice_copy(self, obj: bpy.types.Object, name: str, keys: PathKeys, unkeyed: Values, resume: bool) -> Binding:
        before, before_slot, until = action_of(obj), slot_of(obj), self.last_frame(obj)
        resume = resume or keyed_after([curve for curve in curves_of(obj) if _is_among(curve, keys)], until)
        self.transaction.watch_action(obj)
        holder = play_copy(obj, name)
        action = self.transaction.created(obj.animation_data.action)
        for path, columns in keys.items():
            for index, column in enumerate(columns):
                if column is not None:
                    splice(curve_in(holder, path, index), column, self.take.start, until, resume, unkeyed[path][index])
        remember_keys(action, holder.fcurves)
        return Binding(obj, action, slot_of(obj), before, before_slot, unkeyed, fingerprint(obj), action.name)

    def _lay_strip(self, obj: bpy.types.Object, name: str, keys: PathKeys, unkeyed: Values, resume: bool) -> Binding:
        action = self.transaction.created(new_action(name, keys, self.take.start))
        strip = lay_on_top(
            self.transaction, obj, action, keys, range(self.take.start, self.last_frame(obj) + 1), resume
        )
        slot = strip_slot(strip)
        return Binding(obj, action, slot, None, "", unkeyed, strip_fingerprint(strip), action.name, layered=True)

    def still(self, obj: bpy.types.Object) -> None:
        """Stop an object that an earlier take would go on moving, unless this one has keyed it."""
        if obj in self.stale and obj not in self.take.keyed:
            values = values_at(obj, list(present_paths(obj, self.stale[obj])), self.take.start)
            self.key(obj, {path: np.array([row]) for path, row in values.items()})
