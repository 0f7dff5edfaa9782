"""Reading poses over many frames, without moving the user's playhead or evaluating anything else of theirs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.body.anatomy import OBJECT
from ...engine.body.driving import Sample
from ..scene.temporary import temporarily
from ..scene.units import metres_per_unit


@contextmanager
def rehearsal(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]) -> Iterator[Rehearsal]:
    """Make a scene of some objects alone. Blender brings in whatever moves them, and leaves a character's skin out."""
    with ExitStack() as stack:
        room = bpy.data.scenes.new("Handful Rehearsal")
        stack.callback(bpy.data.scenes.remove, room)
        room.render.fps, room.render.fps_base = scene.render.fps, scene.render.fps_base
        for obj in set(objects):
            room.collection.objects.link(obj)
            stack.enter_context(temporarily(obj, "hide_viewport", False))
        yield Rehearsal(room, metres_per_unit(scene))


class Rehearsal:
    def __init__(self, room: bpy.types.Scene, unit: float) -> None:
        self._room, self._layer, self.to_metres = room, room.view_layers[0], np.diag([unit, unit, unit, 1])

    def play(self, frames: Iterable[int]) -> Iterator[int]:
        for frame in frames:
            self._room.frame_set(int(frame))
            yield frame

    def posed(self, obj: bpy.types.Object) -> bpy.types.Object:
        """Return the object at the frame that was played last."""
        return obj.evaluated_get(self._layer.depsgraph)

    def matrix(self, obj: bpy.types.Object, bone: str = "") -> Array:
        posed = self.posed(obj)
        world = self.to_metres @ _matrix(posed)
        return world @ np.array(posed.pose.bones[bone].matrix) if bone else world

    def sample(self, armature: bpy.types.Object, bones: Sequence[str], frames: Iterable[int]) -> Sample:
        recorder = Recorder(self, armature, bones)
        for _ in self.play(frames):
            recorder.record()
        return recorder.sample()


class Recorder:
    """Some bones of an armature, a frame at a time."""

    def __init__(self, room: Rehearsal, armature: bpy.types.Object, bones: Sequence[str]) -> None:
        self._room, self._armature, self._bones = room, armature, bones
        self._rows = np.array([armature.pose.bones.find(bone) for bone in bones], int)
        self._matrices: list[Array] = []
        self._objects: list[Array] = []

    def record(self) -> None:
        posed = self._room.posed(self._armature)
        bones = posed.pose.bones
        matrices = np.empty((2, len(bones), 4, 4), np.float32)
        bones.foreach_get("matrix", matrices[0].ravel())
        bones.foreach_get("matrix_basis", matrices[1].ravel())
        self._matrices.append(matrices.take(self._rows, axis=1))
        self._objects.append(_matrix(posed))

    def sample(self) -> Sample:
        posed, bases = np.array(self._matrices, float).transpose(1, 2, 0, 4, 3)
        world = self._room.to_metres @ np.array(self._objects)
        return Sample({OBJECT: world, **dict(zip(self._bones, world @ posed))}, dict(zip(self._bones, bases)))


def _matrix(posed: bpy.types.Object) -> Array:
    """Return an object's (4, 4) world matrix. Slices of its rows convert several times quicker than the whole."""
    return np.array([row[:] for row in posed.matrix_world])
