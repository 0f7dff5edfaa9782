"""Matrices as the locations, rotations and scales that files can hold."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from ...engine.arrays import Array, rigid

Node = TypeVar("Node")

SHEAR = 1e-4  # what a parent may cost its child: a tenth of a millimetre in a metre
FLAT = 1e-12


def split(matrices: Array) -> tuple[Array, Array, Array]:
    """Return (T, 3) locations, (T, 3, 3) rotations and (T, 3) scales for (T, 4, 4) matrices, less any shear."""
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1)
    scales[:, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    left, _, right = np.linalg.svd(linear / np.where(np.abs(scales) < FLAT, 1, scales)[:, None])
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return matrices[:, :3, 3], left @ right, scales


def unsheared(matrices: Array) -> Array:
    locations, rotations, scales = split(matrices)
    return rigid(rotations * scales[:, None], locations)


def unscaled(matrices: Array) -> Array:
    locations, rotations, _ = split(matrices)
    return rigid(rotations, locations)


def stretch(worlds: Array, even: bool) -> Array:
    """Return the (4, 4) scale, shear and mirror to apply to an object's data, so that its path may be rigid."""
    linear = worlds[:, :3, :3]
    volumes = np.linalg.det(linear)
    solid = np.flatnonzero(np.abs(volumes) > FLAT * np.abs(volumes).max())
    if len(solid) == 0:
        return np.eye(4)
    if even:
        return rigid(np.cbrt(volumes[solid[0]]) * np.eye(3), np.zeros(3))
    return rigid(split(worlds[solid[:1]])[1][0].T @ linear[solid[0]], np.zeros(3))


def nest(worlds: Mapping[Node, Array], childless: Collection[Node] = ()) -> Iterator[tuple[Node, Node | None, Array]]:
    """Yield each object, after its parent: itself, that parent, and its (T, 4, 4) matrices in the parent's space.

    The parent is the nearest ancestor among them under which it needs no shear, as it would under a stretched one.
    It is never one of the `childless`.
    """
    played: dict[Node, Array] = {}
    for node in sorted(worlds, key=lambda node: len(ancestors(node))):
        world = worlds[node]
        for parent in [*(above for above in ancestors(node) if above in played and above not in childless), None]:
            space = np.eye(4) if parent is None else played[parent]
            local = unsheared(np.linalg.pinv(space) @ world)
            if np.abs(space @ local - world).max() <= SHEAR:
                break
        played[node] = space @ local
        yield node, parent, local


def ancestors(node: Any) -> list[Any]:
    return [node.parent, *ancestors(node.parent)] if node.parent else []
