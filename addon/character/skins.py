"""A character's meshes, as a render shows them with the armature at rest."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from scipy.spatial import cKDTree

from ...engine.arrays import Array, length, transform
from ...engine.body.anatomy import Anatomy
from ...engine.body.bones import Skeleton
from ...engine.body.hand import hand_size, numbered
from ...engine.body.hand_skin import HandSkin
from ...engine.body.mapping import ArmBones
from ...engine.body.regions import NO_REGION, RegionSkin, bone_regions
from ...engine.scene.mesh import Mesh
from ..scene.geometry import read_meshes
from ..scene.prop import is_shown
from ..scene.rendered import as_rendered
from ..scene.temporary import temporarily
from ..scene.units import metres_per_unit
from .mappings import belongings, bending

Skins = dict[bpy.types.Object, Mesh]  # in the armature's space

AROUND_WRIST = 0.27  # metres, for a hand of real size
MOST_WEIGHED = 8_000  # vertices of a mesh whose weights are read for its regions; the rest take their neighbours'
ARM, OTHER = 16, 17  # columns of weights, after the hand's bones


@contextmanager
def at_rest(
    context: bpy.types.Context, armature: bpy.types.Object, apart: Collection[bpy.types.Object] = ()
) -> Iterator[Skins]:
    layer = context.view_layer.objects
    meshes = [obj for obj in belongings(context.scene, armature) if obj.type == "MESH" and obj.name in layer]
    meshes = [obj for obj in meshes if obj not in apart and is_shown(obj)]
    position = "REST" if meshes else armature.data.pose_position
    with as_rendered(context, meshes), temporarily(armature.data, "pose_position", position):
        read = read_meshes(context, meshes)
        inward = np.array(armature.evaluated_get(context.evaluated_depsgraph_get()).matrix_world.inverted_safe())
        unit = metres_per_unit(context.scene)
        yield {obj: Mesh(obj.name, transform(inward, mesh.vertices / unit), mesh.faces) for obj, mesh in read.items()}


def read_regions(context: bpy.types.Context, skins: Skins, anatomy: Anatomy) -> RegionSkin | None:
    """Return the skins as one, each vertex with the region of its heaviest bones. Call it inside `at_rest`."""
    columns, pieces = bone_regions(anatomy), []
    for obj, mesh in skins.items():
        read = np.arange(len(mesh.vertices)) % (len(mesh.vertices) // MOST_WEIGHED + 1) == 0
        weights = _weights(context, obj, read, anatomy.skeleton, columns) if bending(obj) else _hung(obj, read, columns)
        regions = np.where(weights[:, :OTHER].any(axis=1), weights[:, :OTHER].argmax(axis=1), NO_REGION)
        pieces.append(regions if read.all() else regions[read][cKDTree(mesh.vertices[read]).query(mesh.vertices)[1]])
    if not pieces:
        return None
    offsets = np.cumsum([0, *map(len, pieces)])
    faces = np.concatenate([mesh.faces + offset for mesh, offset in zip(skins.values(), offsets)])
    return RegionSkin(np.concatenate([mesh.vertices for mesh in skins.values()]), faces, np.concatenate(pieces))


def read_flesh(context: bpy.types.Context, skins: Skins, skeleton: Skeleton, arm: ArmBones) -> HandSkin | None:
    """Return a hand's skin.

    None unless every finger has some. Meshes that hang on bones count only where no bent one has a hand.
    """
    bones = numbered(arm)
    columns = dict.fromkeys((arm.forearm, *skeleton.descendants(arm.forearm)), ARM)
    for number, bone in bones.items():
        columns |= dict.fromkeys((bone, *skeleton.descendants(bone)), number)
    columns = {name: columns.get(name, OTHER) for name in skeleton.bones}
    wrist, radius = skeleton[arm.hand].head, AROUND_WRIST * hand_size(skeleton, arm)
    tips = [number for number, bone in bones.items() if bone in {chain[-1] for chain in arm.fingers.values()}]

    for bent in (True, False):
        pieces = []
        for obj, mesh in skins.items():
            if bool(bending(obj)) == bent and (near := length(mesh.vertices - wrist) < radius).any():
                weights = _weights(context, obj, near, skeleton, columns) if bent else _hung(obj, near, columns)
                pieces.append(_hand_of(mesh, weights))
        flesh = _joined(pieces) if pieces else None
        if flesh and (flesh.weights[:, tips] > 0.5).sum(axis=0).min() > 3:
            return flesh
    return None


def _weights(
    context: bpy.types.Context, obj: bpy.types.Object, near: Array, skeleton: Skeleton, columns: dict[str, int]
) -> Array:
    posed = obj.evaluated_get(context.evaluated_depsgraph_get())
    groups = {g.index: columns[g.name] for g in posed.vertex_groups if g.name in skeleton and skeleton[g.name].deforms}
    weights, vertices = np.zeros((len(near), OTHER + 1), np.float32), posed.data.vertices
    for index in np.flatnonzero(near[: len(vertices)]).tolist():
        for member in vertices[index].groups:
            if member.group in groups:
                weights[index, groups[member.group]] += member.weight
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)


def _hung(obj: bpy.types.Object, near: Array, columns: dict[str, int]) -> Array:
    while obj.parent and obj.parent_type != "BONE":
        obj = obj.parent
    return np.outer(near, np.eye(OTHER + 1)[columns.get(obj.parent_bone, OTHER)])


def _hand_of(mesh: Mesh, weights: Array) -> HandSkin:
    """Return the hand's part of a mesh.

    The skin at the wrist, which the forearm shares, is taken to go with the hand.
    """
    in_hand, in_arm = weights[:, :ARM].sum(axis=1), weights[:, : ARM + 1].sum(axis=1)
    chosen = (in_hand[mesh.faces].max(axis=1) > 0.5) & (in_arm[mesh.faces].min(axis=1) > 0.5)
    flesh = HandSkin(mesh.vertices, mesh.faces, weights[:, :ARM]).only(chosen)
    flesh.weights[:, 0] += 1 - flesh.weights.sum(axis=1)
    return flesh


def _joined(pieces: list[HandSkin]) -> HandSkin:
    offsets = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    return HandSkin(
        np.concatenate([piece.vertices for piece in pieces]),
        np.concatenate([piece.faces + offset for piece, offset in zip(pieces, offsets)]),
        np.concatenate([piece.weights for piece in pieces], dtype=float),
    )
