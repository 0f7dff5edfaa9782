"""Shape keys for what plain skinning misses: bendy bones, Preserve Volume, and modifiers that move the surface."""

from __future__ import annotations

import bpy
import numpy as np
from scipy.sparse import csr_array

from ...engine.arrays import Array, length
from ..scene.geometry import read_meshes
from .replica import Copies
from .sampling import Samples, probe, read_matrices
from .scratch import Scratch
from .shapes import Shape, add_shapes

# Metres.
TOLERANCE = 1e-3  # beyond this, the user is told
CLOSE = 4e-4  # beyond this, a shape is added; it leaves room for what formats round off
NOISE = 2e-5  # a vertex that strays less stays out of the shapes, which files store sparsely

MOST_SHAPES = 64
MOST_NUMBERS = 50_000_000  # in one mesh's shapes
DAMPING = 1e-6  # where blended bones have flattened the skin, no offset can move it


class Basis:
    """Orthogonal shapes, with their values at each frame. One is added whenever those so far cannot give a frame."""

    def __init__(self, frames: int, vertices: int) -> None:
        most = min(MOST_SHAPES, MOST_NUMBERS // (3 * vertices))
        self._shapes, self._values = np.zeros((most, 3 * vertices), np.float32), np.zeros((frames, most))
        self._count, self.error = 0, 0.0

    def fit(self, row: int, offsets: Array) -> None:
        known = self._shapes[: self._count]
        values = self._values[row, : self._count] = known @ offsets.ravel().astype(np.float32)
        rest = offsets.ravel() - values @ known
        error = float(length(rest.reshape(-1, 3)).max())
        if error > CLOSE and self._count < len(self._shapes):
            size = self._values[row, self._count] = np.linalg.norm(rest)
            self._shapes[self._count] = rest / size
            self._count += 1
        else:
            self.error = max(self.error, error)

    def shapes(self) -> list[Shape]:
        sizes = np.abs(self._values[:, : self._count]).max(axis=0)
        return [
            (f"Correction {number}", size * shape.reshape(-1, 3), values / size)
            for number, (size, shape, values) in enumerate(zip(sizes, self._shapes, self._values.T), 1)
        ]


def mend_drift(context: bpy.types.Context, scratch: Scratch, samples: Samples, copies: Copies) -> list[str]:
    """Give shape keys to the copies that stray from their originals. Returns notes on any that still do."""
    errors = _probed_errors(context, scratch, samples, copies)
    straying = {obj: copies[obj] for obj, error in errors.items() if CLOSE < error < np.inf}
    if straying:
        for obj, basis in _fitted(context, scratch, samples, straying).items():
            add_shapes(scratch, copies[obj], basis.shapes())
            errors[obj] = basis.error
    return [_note(obj.name, error) for obj, error in errors.items() if error > TOLERANCE]


def _probed_errors(
    context: bpy.types.Context, scratch: Scratch, samples: Samples, copies: Copies
) -> dict[bpy.types.Object, float]:
    """Infinite where the count of vertices changes."""
    errors: dict[bpy.types.Object, float] = {}
    for frame, originals in samples.probes.items():
        with scratch.at(frame - samples.frames[0]):
            played = probe(context, [copies[obj] for obj in originals])
        for obj, points in originals.items():
            points = samples.placed(frame - samples.frames[0], points)
            others = played.get(copies[obj], points[:0])
            error = float(length(points - others).max()) if len(points) == len(others) else np.inf
            errors[obj] = max(errors.get(obj, 0), error)
    return errors


def _fitted(
    context: bpy.types.Context, scratch: Scratch, samples: Samples, copies: Copies
) -> dict[bpy.types.Object, Basis]:
    frames = samples.frames
    bases = {obj: Basis(len(frames), len(copy.data.vertices)) for obj, copy in copies.items()}
    weights = {copy: _weights(copy) for copy in copies.values() if copy.modifiers}
    for row in np.random.default_rng(0).permutation(len(frames)).tolist():  # far apart, frames make better shapes
        if len(frames) > 1:
            context.scene.frame_set(frames[row])
        wanted = read_meshes(context, list(copies))
        with scratch.at(row):
            played = read_meshes(context, list(copies.values()))
            for obj, copy in copies.items():
                if obj in wanted and len(wanted[obj].vertices) == len(played[copy].vertices):
                    misses = samples.placed(row, wanted[obj].vertices) - played[copy].vertices
                    bases[obj].fit(row, _before_skinning(context, copy, weights.get(copy), misses))
                else:
                    bases[obj].error = np.inf
    return bases


def _weights(skin: bpy.types.Object) -> csr_array:
    """Return the (V, bones) weights, in the order of the pose's bones.

    Each row sums to 1, or to 0 where no bone moves the vertex.
    """
    bones = skin.parent.pose.bones
    columns = [bones.find(group.name) for group in skin.vertex_groups]
    entries = [(v.index, columns[g.group], g.weight) for v in skin.data.vertices for g in v.groups if g.weight > 0]
    rows, groups, amounts = np.reshape(entries, (-1, 3)).T
    shares = amounts / np.bincount(rows.astype(int), amounts)[rows.astype(int)]
    return csr_array((shares, (rows.astype(int), groups.astype(int))), shape=(len(skin.data.vertices), len(bones)))


def _before_skinning(
    context: bpy.types.Context, copy: bpy.types.Object, weights: csr_array | None, misses: Array
) -> Array:
    """Return (V, 3) offsets in the mesh that come out as `misses` in the world."""
    depsgraph, moved = context.evaluated_depsgraph_get(), np.flatnonzero(length(misses) > NOISE)
    linear = np.array(copy.evaluated_get(depsgraph).matrix_world)[None, :3, :3]
    if weights is not None:
        bones = copy.parent.evaluated_get(depsgraph).pose.bones
        turns = read_matrices(bones, "matrix_channel")[:, :3, :3] - np.eye(3)
        linear = linear @ (np.eye(3) + (weights[moved] @ turns.reshape(-1, 9)).reshape(-1, 3, 3))
    back, offsets = linear.swapaxes(1, 2), np.zeros_like(misses)
    offsets[moved] = np.linalg.solve(back @ linear + DAMPING * np.eye(3), back @ misses[moved, :, None])[..., 0]
    return offsets


def _note(name: str, error: float) -> str:
    if np.isinf(error):
        return f'"{name}" gains or loses vertices as it plays, and keeps those of its first frame in the file.'
    return f'"{name}" is up to {1000 * error:.0f} mm off, as it deforms in more ways than fit, so export fewer frames.'
