"""A piece among the rest of its assembly: where it touches, and how far it can move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...arrays import Array, length, transform, unit
from ..joint import Joint
from .naming import meaning_of, says
from .shape import Shape

TOUCH, TOUCH_SHARE = 0.0015, 0.015  # metres, and of the piece's size: beyond its nearest point, what also touches
SWEPT_POINTS = 48
TURN_STEP = np.radians(10)
BLOCKED = 0.12  # the share of a piece's points that must run into something, since artists let parts overlap a little
ORIGIN_APART = 1e-4  # metres: an origin this near to its parent's was not placed for the piece


@dataclass(frozen=True)
class Guess:
    """A joint that a piece may have. Costs are like negative log-odds: one unit is one fair piece of evidence."""

    cost: float
    joint: Joint


@dataclass(frozen=True, eq=False)
class Mount:
    shape: Shape
    host: Shape  # what it is mounted on. For a door that stands alone, its own shape
    rest: Sequence[Shape]  # the host, and the other pieces near it that it does not carry
    riders: Sequence[Shape] = ()  # those that it does carry
    host_joint: Joint = field(default_factory=lambda: Joint("fixed"))  # of the moving part that carries it, if any

    @cached_property
    def meaning(self) -> str:
        """Of its name. The handle of something that is named as a tap or a lever, and stays put, is that lever."""
        own, hosts = meaning_of(self.shape.mesh.group or self.shape.mesh.name), meaning_of(self.host.mesh.name)
        return hosts if own == "handle" and hosts in ("lever", "knob", "switch") and not self.host_joint.moves else own

    def says(self, *stems: str) -> bool:
        return says(f"{self.shape.mesh.name} {self.shape.mesh.group}", *stems)

    @cached_property
    def origin(self) -> Array | None:
        """(3,) the point that its user has placed for it, if there is one."""
        mesh, hosts = self.shape.mesh, self.host.mesh.origin
        if mesh.statement and mesh.statement.pivot is not None:
            return mesh.statement.pivot
        if mesh.origin is None:
            return None
        if self.host is self.shape or hosts is None:
            return mesh.origin[:3, 3]
        return None if length(mesh.origin[:3, 3] - hosts[:3, 3]) < ORIGIN_APART else mesh.origin[:3, 3]

    @cached_property
    def _nearest(self) -> tuple[Array, Array, Array]:
        return self.host.surface.closest(self.shape.points)

    @property
    def gaps(self) -> Array:
        """(N,) from each of the shape's points to the host."""
        return self._nearest[0]

    @cached_property
    def touching(self) -> Array:
        """(N,) mask of the shape's points that are nearest to the host."""
        return self.gaps <= self.gaps.min() + TOUCH + TOUCH_SHARE * self.shape.size

    @property
    def contact(self) -> Array:
        """(N, 3) the points that are nearest to the host."""
        return self.shape.points[self.touching]

    @property
    def host_normals(self) -> Array:
        """(N, 3) of the host's faces under the contact, either way round."""
        return self.host.surface.normals[self._nearest[2][self.touching]]

    def gaps_of(self, points: Array) -> Array:
        """Return the distances of (..., 3) points from the rest. With no rest, they are zero."""
        flat = points.reshape(-1, 3)
        gaps = [other.surface.closest(flat)[0] for other in self.rest] or [np.zeros(len(flat))]
        return np.min(gaps, axis=0).reshape(points.shape[:-1])

    def room(self, points: Array, directions: Array, among: Sequence[Shape] | None = None) -> Array:
        """Return how far (..., 3) points can go along unit directions before they meet the rest, or other shapes."""
        rays = [other.surface.ray(points, directions) for other in (self.rest if among is None else among)]
        return np.min(rays, axis=0) if rays else np.full(points.shape[:-1], np.inf)

    def travel(self, joint: Joint, start: float, end: float, points: Array) -> float:
        """Return the value up to which some (N, 3) of the piece's points can move from `start` towards `end`."""
        count = int(np.ceil(abs(end - start) / TURN_STEP)) if joint.kind == "hinge" else 1
        if not (len(points) and count and end != start):
            return end
        path = transform(joint.motion(np.linspace(start, end, count + 1)), points[:: len(points) // SWEPT_POINTS + 1])
        steps = np.diff(path, axis=0)
        shares = self.room(path[:-1], unit(steps)) / np.maximum(length(steps), 1e-9)
        stops = np.where(shares < 1, np.arange(count)[:, None] + shares, count).min(axis=0)
        return float(start + (end - start) * np.quantile(stops, BLOCKED, method="lower") / count)


def distance_to_axis(points: Array, pivot: Array, axis: Array) -> Array:
    return length(np.cross(points - pivot, axis))


def turn_between(first: Array, second: Array, axis: Array) -> Array:
    """Return the signed angles about an axis from one (..., 3) direction to another."""
    along = (first @ axis) * (second @ axis)
    return np.arctan2(np.cross(first, second) @ axis, (first * second).sum(axis=-1) - along)


def ranged(joint: Joint, shut: float, opened: float, back: float | None = None) -> Joint:
    """Return a joint that runs from `shut` to `opened`, and `back` the other way. Its range includes 0."""
    values = (0.0, shut, opened, shut if back is None else back)
    opened = 0.0 if min(shut, 0) < opened < max(shut, 0) else opened
    low, high = float(min(values)), float(max(values))
    return Joint(joint.kind, joint.pivot, joint.axis, low, high, float(shut), float(opened), role=joint.role)
