"""One quick pass over the view layer: where everything is, and what hangs under what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from copy import copy
from typing import Any

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from .. import names
from .hidden import revealed
from .parents import parents_of

GEOMETRY_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T.astype(bool)


class Survey:
    """The view layer's objects, with their bounding boxes in Blender units."""

    def __init__(self, context: bpy.types.Context) -> None:
        objects = context.view_layer.objects
        self.scene: bpy.types.Scene = context.scene
        self.objects: list[bpy.types.Object] = list(objects)
        self._rows = {obj: row for row, obj in enumerate(self.objects)}
        self._children = defaultdict(list)
        self._detached: Collection[bpy.types.Object] = ()
        self.assemblies: dict[Hashable, Any] = {}  # that have been read, so that none is measured twice
        self._remeasured: set[int] = set()
        matrices = np.empty((len(self.objects), 4, 4), np.float32)
        corners = np.empty((len(self.objects), 8, 3), np.float32)
        objects.foreach_get("matrix_world", matrices.ravel())
        objects.foreach_get("bound_box", corners.ravel())
        instanced: dict[bpy.types.Collection, Array] = {}
        for row, obj in enumerate(self.objects):
            for parent in parents_of(obj):
                self._children[parent].append(obj)
            if collection := obj.instance_collection:
                corners[row] = _collection_corners(collection, instanced)
        with np.errstate(invalid="ignore", over="ignore"):
            corners = transform(matrices.transpose(0, 2, 1), corners)
        self.low, self.high = corners.min(axis=1), corners.max(axis=1)

    def __contains__(self, obj: bpy.types.Object) -> bool:
        return obj in self._rows

    def detaching(self, objects: Collection[bpy.types.Object]) -> Survey:
        """Return the same survey, in which some objects are not of their parents' families."""
        survey = copy(self)
        survey._detached = {*self._detached, *objects}
        return survey

    def family(self, obj: bpy.types.Object) -> list[bpy.types.Object]:
        """Return the object and all that `parents_of` puts under it, less those that Handful made."""
        members, seen = [obj], {obj, *self._detached}
        for member in members:
            for child in self._children.get(member, ()):
                if child not in seen and not names.role(child):
                    seen.add(child)
                    members.append(child)
        return members

    def box(self, objects: Iterable[bpy.types.Object]) -> Array:
        """Return the (2, 3) low and high corners of a box around some objects."""
        rows = [self._rows[obj] for obj in objects]
        self._measure_hidden(rows)
        return np.array([self.low[rows].min(axis=0), self.high[rows].max(axis=0)], float)

    def gaps(self, box: Array) -> Array:
        """Return (N,) distances from a box to each object's."""
        return gap(box, np.array([self.low, self.high]))

    def gap_to(self, box: Array) -> Callable[[bpy.types.Object], float]:
        """Return a function that gives an object's distance from a box."""
        gaps = self.gaps(box)
        return lambda obj: gaps[self._rows[obj]]

    def _measure_hidden(self, rows: list[int]) -> None:
        """Measure hidden objects again.

        The box of an object that is disabled in viewports is where that object was last seen.
        """
        hidden = {row: self.objects[row] for row in set(rows) - self._remeasured if not self.objects[row].visible_get()}
        if not hidden:
            return
        self._remeasured.update(hidden)
        with revealed(bpy.context, hidden.values()):
            bpy.context.view_layer.update()
            for row, obj in hidden.items():
                corners = _world_corners(obj, {})
                self.low[row], self.high[row] = corners.min(axis=0), corners.max(axis=0)


def gap(box: Array, other: Array) -> Array:
    """Return the distance between two boxes; zero where they overlap."""
    return np.linalg.norm(np.maximum(np.maximum(box[0] - other[1], other[0] - box[1]), 0), axis=-1)


def diagonal(box: Array) -> float:
    return float(np.linalg.norm(box[1] - box[0]))


def has_geometry(obj: bpy.types.Object) -> bool:
    return obj.type in GEOMETRY_TYPES or (obj.instance_type == "COLLECTION" and obj.instance_collection is not None)


def _world_corners(obj: bpy.types.Object, known: dict[bpy.types.Collection, Array]) -> Array:
    """Return (8, 3) corners of a box around an object, or around the collection that it instances."""
    inner = obj.instance_collection
    return transform(
        np.array(obj.matrix_world), _collection_corners(inner, known) if inner else np.array(obj.bound_box)
    )


def _collection_corners(collection: bpy.types.Collection, known: dict[bpy.types.Collection, Array]) -> Array:
    """Return (8, 3) corners of a box around a collection, in the space of an object that instances it."""
    if collection not in known:
        points = [_world_corners(obj, known) for obj in collection.all_objects if has_geometry(obj)]
        cloud = np.concatenate(points) - collection.instance_offset if points else np.zeros((1, 3))
        known[collection] = np.where(CORNERS, cloud.max(axis=0), cloud.min(axis=0))
    return known[collection]
