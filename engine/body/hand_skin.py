"""A character's skin, made fit to be probed: whole, and facing outwards."""

from __future__ import annotations

from dataclasses import dataclass

import igl
import numpy as np

from ..arrays import Array, dot, length, unit
from ..hand.model import HandModel

MOST_VERTICES, WELD, COARSE_WELD = 9000, 2e-5, 0.0018  # the last is for a skin with more vertices than that
JUST_OUTSIDE = 0.0008
BURIED = 0.75  # the winding number, on both sides of a face, from which it is inside another part
JOINT_PADDING = 0.005  # metres added to a vertex's distance from a joint of the palm, so that no joint takes it over
MISSING_WEIGHT = 0.5  # the skinning weight on absent fingers above which a vertex is left out


@dataclass(frozen=True, eq=False)
class HandSkin:
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    weights: Array  # (V, 16)

    def only(self, faces: Array) -> HandSkin:
        """Return the (F,) chosen faces, and the vertices that they use."""
        used, renumbered = np.unique(self.faces[faces], return_inverse=True)
        return HandSkin(self.vertices[used], renumbered.reshape(-1, 3), self.weights[used])


def conditioned(flesh: HandSkin) -> HandSkin:
    """Return a skin that is welded and faces outwards. The hand must have its real size."""
    return _outermost(_welded(flesh))


def _welded(flesh: HandSkin) -> HandSkin:
    """Importers split a skin along its seams. Neighbouring fingers are never joined."""
    cell = COARSE_WELD if len(flesh.vertices) > MOST_VERTICES else WELD
    keys = np.c_[np.rint(flesh.vertices / cell), (flesh.weights.argmax(axis=1) + 2) // 3]
    _, first, cluster = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    faces = cluster.ravel()[flesh.faces]
    welded = HandSkin(flesh.vertices[first], faces, flesh.weights[first])
    return welded.only((faces != np.roll(faces, 1, axis=1)).all(axis=1))


def _outermost(flesh: HandSkin) -> HandSkin:
    """Facing outwards, and without the faces that are buried under a glove or inside a neighbouring part."""
    corners = flesh.vertices[flesh.faces]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    sides = corners.mean(axis=1) + JUST_OUTSIDE * np.array([1, -1])[:, None, None] * normals
    winding = igl.fast_winding_number(flesh.vertices, flesh.faces.astype(np.int64), sides.reshape(-1, 3))
    front, back = np.abs(winding).reshape(2, -1)
    faces = np.where((front > back)[:, None], flesh.faces[:, ::-1], flesh.faces)
    return HandSkin(flesh.vertices, faces, flesh.weights).only(np.minimum(front, back) < BURIED)


def borrowed(model: HandModel, joints: Array, tails: Array, counts: Array) -> HandSkin:
    """Return a model's skin, drawn onto another flat hand's (16, 3) bones.

    `counts` are the (5,) bones of its fingers.
    """
    spans = model.tails - model.joints
    along = np.clip(dot(model.vertices[:, None] - model.joints, spans) / dot(spans, spans), 0, 1)[..., None]
    shifts = (joints - model.joints) * (1 - along) + (tails - model.tails) * along
    palm = np.r_[0, 1:16:3]
    nearness = 1 / (length(model.vertices[:, None] - model.joints[palm]) + JOINT_PADDING) ** 3
    shifts[:, 0] = nearness @ (joints - model.joints)[palm] / nearness.sum(axis=1, keepdims=True)
    vertices = model.vertices + (model.weights[..., None] * shifts).sum(axis=1)

    finger, place = np.divmod(np.arange(15), 3)
    carrier = np.r_[0, np.where(counts[finger] > 0, 1 + 3 * finger + np.minimum(place, counts[finger] - 1), 0)]
    missing = model.weights[:, 1:] @ (counts[finger] == 0) > MISSING_WEIGHT
    return HandSkin(vertices, model.faces, model.weights @ np.eye(16)[carrier]).only(~missing[model.faces].any(axis=1))
