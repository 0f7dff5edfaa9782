"""A piece as points on its surface, with the box that fits it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import UP, Array, frame, length, unit
from ..mesh import Mesh
from ..surface import Surface

SAMPLES = 900
PARALLEL = np.cos(np.radians(8))  # two directions that an artist meant to be the same
TIGHTER = 0.93  # of the volume of a box on the object's own axes: what another box must beat
EXACT = 0.999  # likewise, for one whose axes are nearly the same
NORMALS_TRIED = 150  # samples whose normals stand for all of them
SLICES = 20  # along each axis, in which the main body is told from its handles
FULL_SLICE = 0.42  # of the largest cross-section: a smaller one belongs to a handle
BUILT = 0.5  # the least `squareness` of furniture and machines, unlike fruit, pans and shoes
ROUND = 0.88  # the least ratio of an outline's smallest width to its largest. A square has 0.71, and an octagon 0.92


@dataclass(frozen=True, eq=False)
class Box:
    axes: Array  # (3, 3), a row for each
    low: Array  # (3,) along those axes
    high: Array

    @classmethod
    def around(cls, points: Array, axes: Array) -> Box:
        along = points @ axes.T
        return cls(axes, along.min(axis=0), along.max(axis=0))

    @property
    def extents(self) -> Array:
        return self.high - self.low

    @property
    def middle(self) -> Array:
        return (self.low + self.high) / 2 @ self.axes

    @property
    def corners(self) -> Array:
        return np.where(np.indices((2, 2, 2)).reshape(3, 8).T, self.high, self.low) @ self.axes

    def span(self, direction: Array) -> Array:
        """Return the (2,) least and greatest coordinate along a direction."""
        along = self.corners @ direction
        return np.array([along.min(), along.max()])

    def width(self, direction: Array) -> float:
        return float(np.abs(self.axes @ direction) @ self.extents)

    def outside(self, points: Array) -> Array:
        """Return how far (..., 3) points lie beyond the nearest face. It is negative inside."""
        along = points @ self.axes.T
        return np.maximum(self.low - along, along - self.high).max(axis=-1)

    def nearest_axis(self, direction: Array) -> Array:
        """Return the axis that is nearest to a direction, pointing the same way."""
        cosines = self.axes @ direction
        best = np.abs(cosines).argmax()
        return self.axes[best] * np.copysign(1, cosines[best])


class Shape:
    """Each measure is taken when it is first asked for, so a dense mesh that its name settles costs nothing."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.bounds = np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)], float)
        self.span = float(length(self.bounds[1] - self.bounds[0]))

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.mesh.vertices, self.mesh.faces)

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        return self.surface.sample(SAMPLES)

    @property
    def points(self) -> Array:
        """(N, 3), spread evenly by area."""
        return self._samples[0]

    @property
    def normals(self) -> Array:
        return self.surface.normals[self._samples[1]]

    @cached_property
    def outline(self) -> Array:
        """(N, 3) the points, and enough vertices to reach the corners."""
        corners = self.surface.vertices[self.surface.faces.ravel()]
        return np.r_[self.points, corners[:: len(corners) // SAMPLES + 1]]

    @cached_property
    def box(self) -> Box:
        """A tight box. It lies on the object's own axes or the world's, unless its faces give a smaller one."""
        own = [] if self.mesh.origin is None else [self.mesh.origin[:3, :3].T]
        principal = np.linalg.eigh(np.cov(self.points.T))[1].T
        boxes = [Box.around(self.outline, axes) for axes in (*own, np.eye(3), _face_axes(self.normals), principal)]
        slack = 0.01 * length(boxes[0].extents)  # so that a sheet has a volume
        best, *others = boxes
        for box in others:
            best = box if (box.extents + slack).prod() < TIGHTER * (best.extents + slack).prod() else best
        faces = boxes[-2]  # nearly the same axes, and a little tighter: the prop is turned by a degree or so
        is_alike = (np.abs(faces.axes @ best.axes.T).max(axis=1) > PARALLEL).all()
        return faces if is_alike and (faces.extents + slack).prod() < EXACT * (best.extents + slack).prod() else best

    @cached_property
    def size(self) -> float:
        return float(length(self.box.extents))

    @cached_property
    def core(self) -> Box:
        """The box of the main body, without the handles that stick out of it."""
        along = self.outline @ self.box.axes.T
        for axis in np.argsort(self.box.extents):
            along = along[_in_full_slices(along, axis)]
        return Box(self.box.axes, along.min(axis=0), along.max(axis=0))

    @cached_property
    def squareness(self) -> float:
        """The share of its surface that is parallel to the faces of its box."""
        return float((np.abs(self.normals @ self.box.axes.T).max(axis=1) > PARALLEL).mean())

    def is_round(self, axis: Array) -> bool:
        """Return whether it is about as wide in every direction across an axis."""
        across = frame(axis, np.eye(3)[np.abs(axis).argmin()])[:, 1:]
        turns = np.linspace(0, np.pi, 12, endpoint=False)
        widths = np.ptp(self.outline @ across @ np.array([np.cos(turns), np.sin(turns)]), axis=0)
        return bool(widths.min() > ROUND * widths.max())


def is_parallel(first: Array, second: Array) -> bool:
    return bool(abs(first @ second) > PARALLEL)


def is_across(first: Array, second: Array) -> bool:
    return bool(abs(first @ second) < np.sqrt(1 - PARALLEL**2))


def is_level(direction: Array) -> bool:
    return is_across(direction, UP)


def commonest(normals: Array) -> Array:
    """Return the (3,) direction that most of some (N, 3) normals lie along, whichever way they face."""
    tried = normals[:: len(normals) // NORMALS_TRIED + 1]
    alike = np.abs(tried @ tried.T) > PARALLEL
    best = alike.sum(axis=1).argmax()
    return unit(np.median(tried[alike[best]] * np.sign(tried[alike[best]] @ tried[best])[:, None], axis=0))


def _face_axes(normals: Array) -> Array:
    first = commonest(normals)
    across = normals[np.abs(normals @ first) < 1 - PARALLEL]
    return frame(first, commonest(across) if len(across) else np.eye(3)[np.abs(first).argmin()]).T


def _in_full_slices(along: Array, axis: int) -> Array:
    """Return the (N,) mask of the points from the first to the last slice that is nearly as large as any."""
    depth, across = along[:, axis], np.delete(along, axis, axis=1)
    slices = np.minimum((depth - depth.min()) / max(np.ptp(depth), 1e-9) * SLICES, SLICES - 1).astype(int)
    inside = (slices == np.arange(SLICES)[:, None])[:, None]
    spans = np.where(inside, across.T, -np.inf).max(axis=2) - np.where(inside, across.T, np.inf).min(axis=2)
    areas = np.maximum(spans, 0).prod(axis=1)
    full = np.flatnonzero(areas >= FULL_SLICE * areas.max())
    return (full[0] <= slices) & (slices <= full[-1])
