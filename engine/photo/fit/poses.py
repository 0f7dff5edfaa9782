"""A batch of templates, each turned, moved and stretched. Vectors have their three components on the first axis."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array
from ...scene.mesh import Mesh
from .library import library

FREEDOMS = 9  # a turn, a shift, and the logarithm of the stretch along each of the template's axes


def inner(first: Array, second: Array) -> Array:
    """Return dot products along the first axis."""
    return np.einsum("i...,i...->...", first, second)


def turned(matrices: Array, vectors: Array) -> Array:
    """Return (3, B, N) vectors multiplied by (B, 3, 3) matrices."""
    result = np.empty(vectors.shape, np.float32)
    np.matmul(matrices.astype(np.float32), vectors.swapaxes(0, 1), out=result.swapaxes(0, 1))
    return result


@dataclass(frozen=True, eq=False)
class TemplatePoses:
    templates: Array  # (B,) numbers in the library
    rotations: Array  # (B, 3, 3)
    positions: Array  # (B, 3) in the camera's space
    stretches: Array  # (B, 3) logarithms

    def __len__(self) -> int:
        return len(self.templates)

    def __getitem__(self, rows: Array | slice) -> TemplatePoses:
        return TemplatePoses(*(values[rows] for values in vars(self).values()))

    @staticmethod
    def joined(parts: list[TemplatePoses]) -> TemplatePoses:
        return TemplatePoses(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))

    @property
    def matrices(self) -> Array:
        return self.rotations * np.exp(self.stretches)[:, None]

    def points(self, count: int) -> Array:
        """Return the first (3, B, count) surface points of each template, in the camera's space."""
        levers = turned(self.matrices, library().points[:, self.templates, :count])
        return levers + self.positions.T[..., None].astype(np.float32)

    def normals(self, count: int) -> Array:
        normals = turned(self.rotations / np.exp(self.stretches)[:, None], library().normals[:, self.templates, :count])
        return normals / np.sqrt(inner(normals, normals))

    def spacings(self, count: int) -> Array:
        """Return the (B, 1) distance in metres between neighbours among `count` points of each template."""
        spacings = np.sqrt(library().areas[self.templates] / count) * np.exp(self.stretches.mean(axis=1))
        return spacings[:, None].astype(np.float32)

    def stepped(self, steps: Array) -> TemplatePoses:
        """Return the poses after (B, FREEDOMS) steps."""
        rotations = Rotation.from_rotvec(steps[:, :3]).as_matrix() @ self.rotations
        return TemplatePoses(self.templates, rotations, self.positions + steps[:, 3:6], self.stretches + steps[:, 6:])

    def jacobian(self, points: Array, directions: Array) -> Array:
        """Return (B, FREEDOMS, N): how far each freedom moves (3, B, N) template points along their directions."""
        levers: Array = points - self.positions.T[..., None].astype(np.float32)
        back = self.rotations.swapaxes(1, 2)
        turns = [levers[axis - 2] * directions[axis - 1] - levers[axis - 1] * directions[axis - 2] for axis in range(3)]
        return np.stack([*turns, *directions, *(turned(back, levers) * turned(back, directions))], axis=1)

    def mesh(self, row: int) -> Mesh:
        template = library().mesh(self.templates[row])
        return replace(template, vertices=template.vertices @ self.matrices[row].T + self.positions[row])
