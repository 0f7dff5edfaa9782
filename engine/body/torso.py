"""A character's trunk, as a stack of convex slices."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..scene.surface import Surface

SLICE = 0.025  # adult metres between slices
LOWEST, HIGHEST = -0.65, 0.125  # adult metres above the shoulders: from the crotch to the top of the neck
ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
NORMALS = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
SAMPLES = 20_000
FEWEST_SAMPLES = 12  # in a slice, for it to have a shape
THINNEST = 0.005  # adult metres from a slice's middle to its side, for a skin that is only a sheet
LIMB_RADIUS = 0.04  # adult metres: the ball for which `distance` allows for the slices above and below
# An adult's, for a character without a skin: heights, half widths and half depths.
USUAL = np.array(
    [[-0.65, -0.5, -0.35, -0.15, 0.0, 0.07], [0.16, 0.16, 0.13, 0.15, 0.14, 0.05], [0.1] * 4 + [0.07, 0.05]]
)


@dataclass(frozen=True, eq=False)
class Torso:
    """At rest, in adult metres along a performer's axes, from between the shoulders."""

    heights: Array  # (S,) rising by SLICE
    supports: Array  # (S, len(NORMALS)): how far each slice extends along each normal

    @staticmethod
    def usual() -> Torso:
        heights = np.arange(USUAL[0, 0], USUAL[0, -1], SLICE)
        halves = np.stack([np.interp(heights, USUAL[0], row) for row in USUAL[1:]], axis=1)
        return Torso(heights, np.sqrt(halves**2 @ NORMALS.T**2))

    @staticmethod
    def fitted(skin: Surface) -> Torso | None:
        """Return the slices round a trunk's skin, or None if there is hardly any."""
        points = skin.sample(SAMPLES)[0]
        numbers = np.rint((points[:, 2] - LOWEST) / SLICE).astype(int)
        extents = points[:, :2] @ NORMALS.T
        filled = [n for n in range(round((HIGHEST - LOWEST) / SLICE)) if (numbers == n).sum() >= FEWEST_SAMPLES]
        if len(filled) < 2:
            return None
        supports, every = (
            np.array([extents[numbers == n].max(axis=0) for n in filled]),
            np.arange(filled[0], filled[-1] + 1),
        )
        return Torso(LOWEST + SLICE * every, np.stack([np.interp(every, filled, row) for row in supports.T], axis=1))

    @cached_property
    def rings(self) -> Array:
        """(S, len(NORMALS), 3) points round the slices."""
        centres = 2 * self.supports @ NORMALS / len(NORMALS)  # Steiner points, which lie inside
        reach, cosines = np.maximum(self.supports - centres @ NORMALS.T, THINNEST), NORMALS @ NORMALS.T
        radii = (reach[:, None] / np.maximum(cosines, 1e-9)).min(axis=2)
        flat = centres[:, None] + radii[..., None] * NORMALS
        return np.concatenate([flat, np.broadcast_to(self.heights[:, None, None], (*radii.shape, 1))], axis=2)

    def mesh(self) -> tuple[Array, Array]:
        """Return the (V, 3) vertices and (F, 3) faces of a closed mesh that is wound outwards."""
        rings = self.rings
        here = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
        onward, bottom, top = np.roll(here, -1, axis=1), here.size, here.size + 1
        corners = (
            (here[:-1], onward[:-1], onward[1:]),
            (here[:-1], onward[1:], here[1:]),
            (onward[0], here[0], bottom),
            (here[-1], onward[-1], top),
        )
        faces = [np.stack(np.broadcast_arrays(*each), axis=-1).reshape(-1, 3) for each in corners]
        return np.r_[rings.reshape(-1, 3), rings[[0, -1]].mean(axis=1)], np.concatenate(faces)

    @cached_property
    def _rounded(self) -> Array:
        rises = self.heights[:, None] - self.heights
        lost = np.where(np.abs(rises) < LIMB_RADIUS, LIMB_RADIUS - np.sqrt(np.abs(LIMB_RADIUS**2 - rises**2)), np.inf)
        return (self.supports - lost[..., None]).max(axis=1).astype(np.float32)

    def distance(self, points: Array) -> Array:
        """Return the (...) signed distances of (..., 3) points. They are true for a ball of about a limb's radius."""
        heights = points[..., 2]
        numbers = np.rint((heights - self.heights[0]) / SLICE).astype(int).clip(0, len(self.heights) - 1)
        sideways = (points[..., :2].astype(np.float32) @ NORMALS.T.astype(np.float32) - self._rounded[numbers]).max(-1)
        return np.maximum(sideways, np.maximum(self.heights[0] - heights, heights - self.heights[-1]))
