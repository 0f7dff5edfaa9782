"""MANO's files and shape parameters as a hand model."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..arrays import Array, length, unit
from ..errors import HandfulError
from ..files import PathLike
from .alignment import alignment_of
from .joints import MODELS_KEPT
from .mano_file import ManoFile, read_mano
from .model import MANO_NAME, HandModel
from .skeleton import SHAPE_VALUES, Side, other_side

VERTICES = 778
TIP_VERTICES = np.array([320, 443, 671, 554, 744])  # in the order of FINGERS
MANO_WRIST = np.array([0.0957, 0.0064, 0.0062])  # of the right hand's mean shape; `transl` is added to this
TIP_SLACK = 0.006  # metres that a tip vertex may fall short of its digit's end
TIP_WEIGHT = 0.5  # the skinning weight on a digit's last bone above which a vertex may be its tip
UNMIRRORED_RATIO = 0.5  # two hands' X shape directions are alike if their difference is under this share of their sum
LONGEST_RIM = 200  # vertices round a hole that is closed; MANO's wrist has 16
LENGTHS = (0.08, 0.35)  # metres from the wrist to the middle fingertip
LARGEST_TURN = np.radians(75)  # between a digit at rest and the bundled hand's
LARGEST_CORRECTIVE = 0.1  # metres
WEIGHT_TOLERANCE = 1e-3  # rounding in a file's skinning weights
SHORTEST_BONE = 0.002  # metres
LEAST_VOLUME = 0.01  # of the cube of the hand's length


def mano_hand(path: PathLike, betas: tuple[float, ...], side: Side) -> HandModel:
    """Return one hand of the MANO at `path`. Betas left out are zero, and a missing hand mirrors the other."""
    files, betas = read_mano(path), (*betas, *[0.0] * (SHAPE_VALUES - len(betas)))
    return _hand(files.get(side), files.get(other_side(side)), betas)


def pose_space(path: PathLike, side: Side) -> tuple[Array, Array]:
    """Return MANO's (45, 45) principal components of pose, a row each, and its (45,) mean pose."""
    files = read_mano(path)
    file = files.get(side) or files[other_side(side)]
    signs = np.tile([1, 1, 1] if file.side == side else [1, -1, -1], 15)
    return file.components * signs, file.mean_pose * signs


@lru_cache(maxsize=MODELS_KEPT)
def _hand(file: ManoFile | None, other: ManoFile | None, betas: tuple[float, ...]) -> HandModel:
    """Return the model of `file` with a shape, or the mirror image of `other` if there is no `file`."""
    if file is None:
        return _hand(other, None, betas).mirrored()
    if file.side == "left" and _has_wrong_sign(file, other):
        file = replace(file, shape_directions=file.shape_directions * [[-1], [1], [1]])
    vertices = file.vertices(np.array(betas))
    joints, triangles = file.regressor @ vertices, np.r_[file.faces, _wrist_cap(file.template, file.faces)]
    if _volume(vertices, triangles) < 0:  # a left hand that was made by mirroring the vertices alone
        triangles = triangles[:, ::-1]
    model = HandModel(
        MANO_NAME,
        file.side,
        vertices=vertices - joints[0],
        quads=np.zeros((0, 4), int),
        quad_uvs=np.zeros((0, 4, 2)),
        triangles=triangles,
        triangle_uvs=np.zeros((len(triangles), 3, 2)),
        joints=joints - joints[0],
        tips=vertices[_tip_vertices(file)] - joints[0],
        weights=file.weights,
        correctives=np.moveaxis(file.pose_directions, 2, 0).copy(),
        betas=betas,
        origin=joints[0],
    )
    if fault := _fault(model):
        shaped = ", with these shape parameters," if any(betas) else ""
        raise HandfulError(f"{file.name}{shaped} is not a hand that can be used: {fault}.")
    return replace(model, alignment=alignment_of(model))


def _has_wrong_sign(left: ManoFile, right: ManoFile | None) -> bool:
    """Return whether the left hand's shape directions are unmirrored, as in the official file."""
    if right is None or right.template.shape != left.template.shape:
        return True
    ours, theirs = left.shape_directions[:, 0], right.shape_directions[:, 0]
    return bool(np.abs(ours - theirs).sum() < UNMIRRORED_RATIO * np.abs(ours + theirs).sum())


def _tip_vertices(file: ManoFile) -> Array:
    """Return the (5,) fingertip vertices: the customary ones, unless a remeshed copy has them elsewhere."""
    joints = file.regressor @ file.template
    reach = np.where(file.weights[:, 3::3] > TIP_WEIGHT, file.template @ unit(joints[3::3] - joints[2::3]).T, -np.inf)
    if len(reach) == VERTICES and (reach[TIP_VERTICES, range(5)] >= reach.max(axis=0) - TIP_SLACK).all():
        return TIP_VERTICES
    return reach.argmax(axis=0)


def _wrist_cap(vertices: Array, faces: Array) -> Array:
    """Return (F, 3) triangles that close the wrist. They add no vertex, so the skin still matches smplx's."""
    edges = {*map(tuple, faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist())}
    following = {end: start for start, end in sorted(edges) if (end, start) not in edges}
    triangles = []
    while following:
        loop = [next(iter(following))]
        while loop[-1] in following:
            loop.append(following.pop(loop[-1]))
        loop.pop()
        while 2 < len(loop) <= LONGEST_RIM:  # cut off the corner with the shortest chord that is not yet an edge
            before, after = np.roll(loop, 1), np.roll(loop, -1)
            taken = [chord in edges for chord in zip(before.tolist(), after.tolist())]
            corner = int(np.argmin(length(vertices[before] - vertices[after]) + taken))
            triangles.append((before[corner], loop.pop(corner), after[corner]))
    return np.array(triangles, np.int64).reshape(-1, 3)


def _volume(vertices: Array, faces: Array) -> float:
    """Return the signed volume of a closed mesh, which is negative if it is inside out."""
    return float(np.linalg.det(vertices[faces]).sum() / 6)


def _fault(model: HandModel) -> str | None:
    """Return the reason why a model cannot be used as a hand, or None if it can."""
    assert model.correctives is not None
    if (
        not LENGTHS[0] < model.length < LENGTHS[1]
        or length(np.r_[model.vertices, model.joints]).max() > 2 * model.length
    ):
        return f"it is not between {LENGTHS[0]:g} and {LENGTHS[1]:g} metres long"
    if np.abs(model.weights.sum(axis=1) - 1).max() > WEIGHT_TOLERANCE or model.weights.min() < -WEIGHT_TOLERANCE:
        return "its skinning weights do not add up to one"
    if np.abs(model.correctives).max() > LARGEST_CORRECTIVE:
        return "its pose correctives are as large as the hand"
    if length(model.tails - model.joints).min() < SHORTEST_BONE:
        return "a bone has no length"
    if _volume(model.vertices, model.faces) < LEAST_VOLUME * model.length**3:
        return "its skin encloses nothing"
    try:
        turned = length(alignment_of(model)).max() > LARGEST_TURN
    except ValueError:  # a digit points where its pad should face
        turned = True
    return "its digits do not lie as MANO's do" if turned else None
