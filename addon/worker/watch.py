"""Whether the user has worked on what a job is about, while the worker had it."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction

import bpy
import numpy as np

from ...engine.errors import HandfulError
from ...engine.scene.mesh import Mesh, Subject
from ..scene.geometry import read_meshes
from ..scene.units import at_scene_frame
from ..takes.edits import fingerprint

SAME = 1e-4  # of a piece's size: more than the rounding of another evaluation


class Watch:
    """A job's objects as they were when it began. It holds no Blender data, so it outlives an undo or a deletion."""

    def __init__(
        self, context: bpy.types.Context, subject: Subject, scene_frame: int | Fraction, others: Collection[int] = ()
    ) -> None:
        """Remember what a job has read.

        `subject` was read at `scene_frame`. The job read the keys or pose of `others`, given by `session_uid`.
        """
        pieces = {piece.name: piece for piece in subject.pieces}
        objects = [obj for obj in context.view_layer.objects if obj.name in pieces or obj.session_uid in others]
        self._scene_frame = scene_frame
        self._names = {obj.session_uid: obj.name for obj in objects}
        self._pieces = {obj.session_uid: pieces[obj.name] for obj in objects if obj.name in pieces}
        self._states = {obj.session_uid: _state(obj) for obj in objects}

    def verify(self, context: bpy.types.Context) -> None:
        """Raise HandfulError if any has changed, since the result would miss the prop or overwrite the user's work."""
        found = {obj.session_uid: obj for obj in context.view_layer.objects if obj.session_uid in self._names}
        for uid in self._names.keys() - found.keys():
            raise HandfulError(f'"{self._names[uid]}" left the scene before Handful had finished.')
        changed = [obj for uid, obj in found.items() if _state(obj) != self._states[uid]]
        with at_scene_frame(context, self._scene_frame):
            meshes = read_meshes(context, [found[uid] for uid in self._pieces])
        changed += [found[uid] for uid, piece in self._pieces.items() if not _is_same(piece, meshes.get(found[uid]))]
        if changed:
            raise HandfulError(f'"{changed[0].name}" was changed before Handful had finished, so try again.')


def _state(obj: bpy.types.Object) -> tuple[str, list[list[float]]]:
    """Return an object's keys, and its pose unless that is the keys' doing."""
    bones = obj.pose.bones if obj.pose and not obj.animation_data else ()
    return fingerprint(obj), [np.ravel(bone.matrix_basis).tolist() for bone in bones]


def _is_same(before: Mesh, now: Mesh | None) -> bool:
    if now is None or (before.vertices.shape, before.faces.shape) != (now.vertices.shape, now.faces.shape):
        return False
    return bool(np.abs(now.vertices - before.vertices).max() <= SAME * np.ptp(before.vertices, axis=0).max())
