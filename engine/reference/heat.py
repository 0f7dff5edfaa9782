"""Where hands touch a prop, as a heat from 0 to 1 over its surface."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, unit
from ..grasp.stability import TOUCH
from ..scene.mesh import Mesh, joined
from ..scene.surface import Surface

COLD_AT = 0.009  # metres from a real hand's skin
FINEST_EDGE = 0.002  # metres, of the faces near the skin
MOST_FACES = 250_000  # past which a mesh is divided no further
UNDER_SKIN = 0.003  # metres; further than a hand sinks into a prop
# sRGB, from cold to hot. It grows steadily lighter, so it reads in grey too.
RAMP = np.array([(0.16, 0.24, 0.50), (0.55, 0.22, 0.58), (0.92, 0.27, 0.22), (1.0, 0.62, 0.12), (1.0, 0.95, 0.45)])
FALLOFF = 1.5  # the power of nearness, which keeps the hottest colours for skin that really presses
RAY_OFFSET = 3e-4  # metres, so that a ray does not hit the face that it starts from
CORNER_REACH = 0.67  # of a triangle's longest side: the furthest that a corner is from its centroid


@dataclass(frozen=True, eq=False)
class HeatMap:
    """The prop's surface, finely divided where it is warm, and points spread evenly over it."""

    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    vertex_heat: Array  # (V,): 1 where skin presses, and 0 from COLD_AT away
    points: Array  # (N, 3)
    point_heat: Array  # (N,)


def heat_map(prop: Mesh, skins: tuple[Mesh, ...], scale: float = 1.0, points: int = 12_000) -> HeatMap:
    """Return the contact heat of hands' skins on a prop. `scale` is the hands' size, where 1 is a real hand's."""
    hands, faces = joined(skins)
    surface, skin = Surface(prop.vertices / scale, prop.faces), Surface(hands / scale, faces)
    corners = _divided(surface.vertices[surface.faces], skin).reshape(-1, 3)
    vertices, corner_of = np.unique(corners, axis=0, return_inverse=True)
    spread = surface.sample(points)[0]
    vertex_heat, point_heat = (_heat(places, surface, skin) for places in (vertices, spread))
    return HeatMap(scale * vertices, corner_of.reshape(-1, 3), vertex_heat, scale * spread, point_heat)


def heat_colours(heat: Array) -> Array:
    """Return (N, 3) sRGB colours for (N,) heats."""
    return np.stack([np.interp(heat, np.linspace(0, 1, len(RAMP)), channel) for channel in RAMP.T], axis=1)


def _heat(points: Array, surface: Surface, skin: Surface) -> Array:
    """Return the (N,) heat at points of the surface. A thin wall shields its far side, however near a finger is."""
    distance, nearest, face = skin.closest(points)
    heat = np.clip((COLD_AT - distance) / (COLD_AT - TOUCH / 2), 0, 1) ** FALLOFF
    warm = np.flatnonzero(heat)
    if len(warm):
        to_flesh = nearest[warm] - UNDER_SKIN * skin.normals[face[warm]] - points[warm]
        start = points[warm] + RAY_OFFSET * unit(to_flesh)
        heat[warm[surface.ray(start, unit(to_flesh)) < length(to_flesh) + UNDER_SKIN]] = 0
    return heat


def _divided(triangles: Array, skin: Surface) -> Array:
    """Return (F, 3, 3) triangles, halved across their longest sides until those near the skin are small."""
    finished: list[Array] = []
    while len(triangles) and sum(map(len, [triangles, *finished])) < MOST_FACES:
        sides = length(np.roll(triangles, -1, axis=1) - triangles)
        split = sides.max(axis=1) > FINEST_EDGE
        reach = COLD_AT + CORNER_REACH * sides[split].max(axis=1)
        split[split] = skin.closest(triangles[split].mean(axis=1))[0] < reach
        finished.append(triangles[~split])
        order = (sides[split].argmax(axis=1)[:, None] + np.arange(3)) % 3
        start, end, apex = np.swapaxes(np.take_along_axis(triangles[split], order[..., None], axis=1), 0, 1)
        middle = (start + end) / 2
        triangles = np.r_[np.stack([start, middle, apex], axis=1), np.stack([middle, end, apex], axis=1)]
    return np.concatenate([*finished, triangles])
