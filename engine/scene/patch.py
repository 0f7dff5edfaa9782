"""The stretch of a large thing that one hand takes hold of, as a shape of its own with a fine distance field."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length
from .mesh import Mesh
from .prop_shape import PropShape, prepared
from .surface import Surface

HALF_WIDTH, BEHIND = 0.1, 0.07  # metres from the place to the patch's sides, and to its back
FINEST_CUT = 0.025  # metres across a face that is no longer divided where it leaves the patch
MASS = 0.05  # kg: what a hand feels of a part that its joint bears


@dataclass(frozen=True, eq=False)
class Patch:
    shape: PropShape  # closed where it was cut
    rest: Surface | None  # all that was cut away


def patch_of(surface: Surface, place: Array, axes: Array) -> Patch:
    """Return the patch round a (3,) place, in a box along (3, 3) axes as columns. The first points out of the thing."""
    low, high = np.array([-BEHIND, -HALF_WIDTH, -HALF_WIDTH]), np.full(3, HALF_WIDTH)
    corners, kept, outside = ((surface.vertices - place) @ axes)[surface.faces], [], []
    while len(corners):
        least, most = corners.min(axis=1), corners.max(axis=1)
        is_inside, is_outside = (
            ((least >= low) & (most <= high)).all(axis=1),
            ((most < low) | (least > high)).any(axis=1),
        )
        is_cut = ~is_inside & ~is_outside & (length(most - least) > FINEST_CUT)
        kept.append(corners[is_inside])
        outside.append(corners[~is_inside & ~is_cut])
        corners = _halved(corners[is_cut])
    rest = np.concatenate(outside)
    # What lies outside is pressed flat against the box, which closes the cut.
    whole = np.concatenate([*kept, rest.clip(low, high)])
    whole = whole[length(np.cross(whole[:, 1] - whole[:, 0], whole[:, 2] - whole[:, 0])) > 0]
    shape = prepared((Mesh("", *_indexed((whole @ axes.T + place).round(6))),))
    return Patch(shape.weighing(MASS), Surface(*_indexed(rest @ axes.T + place)) if len(rest) else None)


def _halved(corners: Array) -> Array:
    """Return (F, 3, 3) triangles, each cut in two across its longest side."""
    longest = length(np.roll(corners, -1, axis=1) - corners).argmax(axis=1)
    first, second, third = (corners[np.arange(len(corners)), (longest + n) % 3] for n in range(3))
    middle = (first + second) / 2
    return np.concatenate([np.stack([first, middle, third], axis=1), np.stack([middle, second, third], axis=1)])


def _indexed(corners: Array) -> tuple[Array, Array]:
    return corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3)
