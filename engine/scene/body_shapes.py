"""A performer's head and trunk as closed meshes, in the space of its landmarks."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import dot, spread_directions
from .mesh import Mesh
from .obstacles import Obstacles
from .performer import Performer

# Centres and half-axes in metres. They lie just inside any adult, since an unseen performer has no size of its own.
ELLIPSOIDS = {"head": ((0.0, -0.003, 0.455), (0.062, 0.078, 0.095)), "trunk": ((0.0, 0.02, 0.1), (0.13, 0.08, 0.2))}
CORNERS = 120


@cache
def adult_colliders() -> tuple[Mesh, ...]:
    """Return the head and the trunk of a performer that has no colliders of its own."""
    points = spread_directions(CORNERS)
    faces = ConvexHull(points).simplices
    first, second, third = points[faces.T]
    faces = np.where(dot(np.cross(second - first, third - first), first)[:, None] > 0, faces, faces[:, ::-1])
    return tuple(Mesh(name, centre + points * axes, faces) for name, (centre, axes) in ELLIPSOIDS.items())


def body_obstacles(performer: Performer) -> dict[str, Obstacles]:
    """Return a performer's colliders by name, each labelled for messages, as in "the head of 'Anna'"."""
    whose = f"'{performer.name}'" if performer.name else "the performer"
    meshes = adult_colliders() if performer.colliders is None else performer.colliders
    return {mesh.name: Obstacles.of([replace(mesh, name=f"the {mesh.name} of {whose}")]) for mesh in meshes}
