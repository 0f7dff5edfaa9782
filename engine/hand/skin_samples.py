"""Sample points all over a skin, a few millimetres apart however coarse its mesh is."""

from __future__ import annotations

from dataclasses import dataclass

import igl
import numpy as np
from scipy.sparse import csr_matrix, identity, vstack

from ..arrays import Array, length, unit
from .model import HandModel
from .skinning import RIGID_ROWS, skinning_basis

FINE = 0.005  # metres; a skin with a vertex for every square of this side needs no more. The bundled one's is 4 mm
SPACING = 0.003  # metres between the samples that are added to a coarser skin
CUT_LENGTH = 1.5  # times SPACING, of the pieces into which a face's longest edge is cut
MOST_CUTS = 8  # pieces of one edge


@dataclass(frozen=True, eq=False)
class SkinSamples:
    model: HandModel
    shares: csr_matrix  # (N, V): each sample as a weighted mean of vertices
    points: Array  # (N, 3)
    normals: Array  # (N, 3)

    def basis(self, chosen: Array, depths: Array) -> Array:
        """Return the skinning basis of points at `depths` under the `chosen` samples, which follow the triangles."""
        model, shares = self.model, self.shares[chosen]
        basis = np.ascontiguousarray((shares @ skinning_basis(model.vertices, model.weights, model.correctives).T).T)
        bones = basis[:RIGID_ROWS].reshape(16, 4, -1)
        bones[:, :3] -= bones[:, 3:] * (depths[:, None] * self.normals[chosen]).T
        return basis


def sample_skin(model: HandModel) -> SkinSamples:
    """Return the skin's vertices, followed by points within its faces if it is coarse."""
    vertices, faces = model.vertices, model.faces
    shares, normals = identity(len(vertices), format="csr"), igl.per_vertex_normals(vertices, faces)
    if igl.doublearea(vertices, faces).sum() / 2 > FINE**2 * len(vertices):
        shares = vstack([shares, _within_faces(vertices, faces)], format="csr")
        normals = unit(shares @ normals)
    return SkinSamples(model, shares, shares @ vertices, normals)


def _within_faces(vertices: Array, faces: Array) -> csr_matrix:
    """Return (N, V) vertex weights of points within the faces: the middles of each face's similar subtriangles."""
    longest = length(vertices[faces] - vertices[np.roll(faces, 1, axis=1)]).max(axis=1)
    cuts = np.clip(np.rint(longest / (CUT_LENGTH * SPACING)), 1, MOST_CUTS).astype(int)
    corners, shares = [], []
    for count in np.unique(cuts):
        steps = np.array([(a, b, count - 1 - a - b) for a in range(count) for b in range(count - a)])
        corners.append(np.repeat(faces[cuts == count], len(steps), axis=0))
        shares.append(np.tile((steps + 1 / 3) / count, ((cuts == count).sum(), 1)))
    columns, values = np.concatenate(corners).ravel(), np.concatenate(shares).ravel()
    return csr_matrix((values, (np.arange(len(values)) // 3, columns)), (len(values) // 3, len(vertices)))
