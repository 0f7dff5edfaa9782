"""Any number of named meshes as one surface, which can say whose face a point is nearest to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, dot, length, unit
from .mesh import Mesh
from .surface import Surface

ABOVE_TABLE = 0.002  # metres: a face that rises less than this is the table itself
AIRBORNE = 0.004  # metres from its place of rest at which a prop counts as carried
NEARBY = 1.0  # metres round a prop's path within which obstacles count in planning
MOST_BOXES = 24  # with more meshes than this, testing the box of each costs more than it saves
NO_AREA = 1e-14  # twice the square metres of a face that is only a line
OFF_THE_GRID = 1e-6 * np.sqrt([2, 3, 5])  # metres: a ray that meets an edge exactly can slip between its two faces


@dataclass(frozen=True, eq=False)
class Obstacles:
    names: tuple[str, ...]  # one for each mesh; they need not differ
    boxes: Array  # (N, 2, 3) the low and high corners of each whole mesh
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    owners: Array  # (F,) the number of each face's mesh
    face_boxes: Array  # (F, 2, 3)

    @staticmethod
    def of(meshes: Sequence[Mesh], origin: Array | float = 0.0, scale: float = 1.0) -> Obstacles:
        """Join meshes, measured from `origin` in units of `scale`. Faces with NaN or infinite corners are left out."""
        owners = np.repeat(np.arange(len(meshes)), np.array([len(mesh.faces) for mesh in meshes], int))
        offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        vertices = (np.concatenate([np.zeros((0, 3)), *(mesh.vertices for mesh in meshes)]) - origin) / scale
        faces = np.concatenate([np.zeros((0, 3), np.int64), *(mesh.faces for mesh in meshes)]) + offsets[owners, None]
        sound = np.isfinite(vertices).all(axis=1)[faces].all(axis=1)
        faces, owners = faces[sound], owners[sound]
        corners = vertices[faces.T]
        low, high = corners.min(axis=0), corners.max(axis=0)
        boxes, (present, firsts) = np.zeros((len(meshes), 2, 3)), np.unique(owners, return_index=True)
        boxes[present, 0], boxes[present, 1] = np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)
        names = tuple(mesh.name for mesh in meshes)
        return Obstacles(names, boxes, vertices, faces, owners, np.stack([low, high], axis=1))

    def __bool__(self) -> bool:
        return len(self.faces) > 0

    def only(self, chosen: Array) -> Obstacles:
        """Keep the faces that an (F,) mask chooses."""
        if chosen.all():
            return self
        return replace(self, faces=self.faces[chosen], owners=self.owners[chosen], face_boxes=self.face_boxes[chosen])

    def within(self, low: Array, high: Array) -> Obstacles:
        """Keep the faces that have an area and reach into a box."""
        near = self.only(((self.face_boxes[:, 1] > low) & (self.face_boxes[:, 0] < high)).all(axis=1))
        first, second, third = near.vertices[near.faces.T]
        return near.only(length(np.cross(second - first, third - first)) > NO_AREA)

    def rescaled(self, origin: Array, scale: float) -> Obstacles:
        """Return the same meshes, measured from `origin` in units of `scale`."""
        boxes, vertices, face_boxes = ((each - origin) / scale for each in (self.boxes, self.vertices, self.face_boxes))
        return replace(self, boxes=boxes, vertices=vertices, face_boxes=face_boxes)

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        """The numbers of the meshes that have faces, and (K, 2, 3) boxes round those; one box if they are many."""
        present, firsts = np.unique(self.owners, return_index=True)
        if len(present) > MOST_BOXES:
            present, firsts = present[:1], firsts[:1]
        low, high = self.face_boxes[:, 0], self.face_boxes[:, 1]
        return present, np.stack([np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)], axis=1)

    def from_boxes(self, points: Array) -> tuple[Array, Array]:
        """Return the offsets of (..., 3) points from the nearest box round a mesh, and that mesh's number."""
        present, boxes = self._bounds
        offsets = points[..., None, :] - np.clip(points[..., None, :], boxes[:, 0], boxes[:, 1])
        if len(present) == 1:
            return offsets[..., 0, :], np.full(points.shape[:-1], present[0])
        nearest = dot(offsets, offsets).argmin(axis=-1)
        return np.take_along_axis(offsets, nearest[..., None, None], axis=-2)[..., 0, :], present[nearest]

    @cached_property
    def surface(self) -> Surface:
        """There must be some face."""
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        return Surface(self.vertices[used], (np.cumsum(used) - 1)[self.faces])

    def nearest(self, points: Array) -> tuple[Array, Array]:
        """Return the distances of (..., 3) points to the nearest mesh, and its number.

        Without faces, infinity and 0.
        """
        shape = points.shape[:-1]
        if not self:
            return np.full(shape, np.inf), np.zeros(shape, int)
        distance, _, faces = self.surface.closest(points.reshape(-1, 3))
        return distance.reshape(shape), self.owners[self.surface.source_faces[faces]].reshape(shape)

    def crossings(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Return whether segments between (..., 3) points meet a face, and where each first does or else ends."""
        starts, steps = np.broadcast_arrays(starts + OFF_THE_GRID, ends - starts)
        reach = self.surface.ray(starts, unit(steps)) if self and steps.size else np.full(steps.shape[:-1], np.inf)
        return reach < length(steps), starts + np.minimum(reach, length(steps))[..., None] * unit(steps)

    def commonest(self, points: Array) -> str:
        """Return the name of the mesh that most of some (N, 3) points are nearest to."""
        return self.names[np.bincount(self.nearest(points)[1]).argmax()]


def box_around(points: Array, margin: float = 0.0) -> Array:
    """Return the (2, 3) low and high corners of a box round (..., 3) points."""
    flat = points.reshape(-1, 3)
    return np.array([flat.min(axis=0) - margin, flat.max(axis=0) + margin])
