"""Distance fields of objects, for Live Snap. A worker measures each once, and it then moves with its object."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.reference.following import PropField, measure_field
from ..scene.geometry import read_meshes
from ..scene.units import metres_per_unit
from ..worker.client import Worker

FIELDS_KEPT = 12  # of about 6 MB each
SIZE_DIGITS = 1  # decimals of the logarithm of an object's size against the hand's, within which a field still serves

Key = tuple[int, int, tuple[float, ...]]  # an object's `session_uid`, a checksum of its shape, and its relative size


@dataclass(frozen=True, eq=False)
class ObjectField:
    shape: PropField
    from_object: Array  # (4, 4) from the object's own space to the field's


def key_of(context: bpy.types.Context, obj: bpy.types.Object, hand_size: float) -> Key:
    """Return what changes whenever an object needs another field. `hand_size` is in Blender units to a real metre."""
    evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
    points = np.array(evaluated.bound_box, np.float32)
    if obj.type == "MESH" and (positions := evaluated.data.attributes.get("position")):
        points = np.empty(3 * len(positions.data), np.float32)
        positions.data.foreach_get("vector", points)
    sizes = np.log(np.maximum(np.abs(obj.matrix_world.to_scale()) / hand_size, np.finfo(float).tiny))
    return obj.session_uid, zlib.crc32(points.data), tuple(sizes.round(SIZE_DIGITS).tolist())


class Fields:
    """It holds no Blender data, so it outlives an undo."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._known: dict[Key, ObjectField | None] = {}  # None for an object that has no usable surface
        self._pending: tuple[Key, Array] | None = None  # with the object's matrix to metres when it was read

    def __contains__(self, key: Key) -> bool:
        return key in self._known

    def __getitem__(self, key: Key) -> ObjectField | None:
        self._known[key] = self._known.pop(key)  # the last to be forgotten
        return self._known[key]

    @property
    def is_measuring(self) -> bool:
        return self._pending is not None

    def request(self, context: bpy.types.Context, obj: bpy.types.Object, key: Key, hand_size: float) -> None:
        """Have an object measured, unless it has been or the worker is busy."""
        if key in self._known or self._worker.busy:
            return
        unit = metres_per_unit(context.scene)
        if mesh := read_meshes(context, [obj]).get(obj):
            self._worker.start("call", measure_field, {"mesh": mesh, "scale": hand_size * unit})
            self._pending = key, np.diag([unit, unit, unit, 1]) @ np.array(obj.matrix_world)
        else:
            self._known[key] = None

    def collect(self) -> None:
        """Take the worker's answer if it has come, and raise its refusal."""
        if self._pending is None:
            return
        key, placed = self._pending
        try:
            shape = self._worker.poll()
        except HandfulError:
            self._known[key], self._pending = None, None
            raise
        if shape:
            self._known[key], self._pending = ObjectField(shape, shape.from_user @ placed), None
            self._known = dict(list(self._known.items())[-FIELDS_KEPT:])
