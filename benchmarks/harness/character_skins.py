"""A mannequin's skin for any skeleton: tapered limbs that melt into each other, weighted by nearness."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import igl
import numpy as np

from handful.engine.arrays import Array, dot, length, transform


@dataclass(frozen=True, eq=False)
class Limb:
    """In the world, in metres."""

    bone: str
    start: Array
    end: Array
    radii: tuple[float, float]
    digit: str = ""  # limbs of different digits share no skin

    def distance(self, points: Array) -> Array:
        span = (self.end - self.start).astype(np.float32)
        offsets = points - self.start.astype(np.float32)
        along = np.clip(offsets @ span / max(dot(span, span), 1e-9), 0, 1)
        return length(offsets - along[:, None] * span) - self.radii[0] - along * (self.radii[1] - self.radii[0])


def _surface(limbs: list[Limb], cell: float, melt: float) -> tuple[Array, Array]:
    ends = np.array([end for limb in limbs for end in (limb.start, limb.end)])
    room = max(max(limb.radii) for limb in limbs) + 2 * melt + 2 * cell
    axes = [np.arange(low - room, high + room, cell) for low, high in zip(ends.min(axis=0), ends.max(axis=0))]
    grid = np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    points = grid.astype(np.float32)
    sums: dict[str, Array] = {}
    for limb in limbs:
        sums[limb.digit] = sums.get(limb.digit, 0) + np.exp(-np.minimum(limb.distance(points) / melt, 40))
    field = -melt * np.log(sums.pop("") + np.max([*sums.values(), np.zeros(len(grid))], axis=0))
    vertices, faces = igl.marching_cubes(field, grid, *map(len, axes), 0.0)[:2]
    outwards = np.linalg.det(vertices[faces] - vertices.mean(axis=0)).sum() > 0
    return vertices, faces if outwards else faces[:, ::-1]


def _weights(limbs: list[Limb], vertices: Array, softness: float) -> dict[str, Array]:
    distances = np.array([limb.distance(vertices) for limb in limbs])
    digits = np.array([limb.digit for limb in limbs])
    shares = np.exp((distances.min(axis=0) - distances) / softness)
    own = digits[np.where((digits != "")[:, None], distances, np.inf).argmin(axis=0)]
    shares *= (digits[:, None] == own) | (digits == "")[:, None]
    weights: dict[str, Array] = {}
    for limb, share in zip(limbs, shares / shares.sum(axis=0)):
        weights[limb.bone] = weights.get(limb.bone, 0) + share
    return weights


def add_skin(armature: bpy.types.Object, name: str, limbs: list[Limb], cell: float, melt: float) -> bpy.types.Object:
    """One closed mesh, with faces of about `cell` metres."""
    vertices, faces = _surface(limbs, cell, melt)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(transform(np.array(armature.matrix_world.inverted()), vertices).tolist(), [], faces.tolist())
    mesh.shade_smooth()
    skin = bpy.data.objects.new(name, mesh)
    armature.users_collection[0].objects.link(skin)
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = armature, armature
    for bone, weights in _weights(limbs, vertices, 0.7 * melt).items():
        group, levels = skin.vertex_groups.new(name=bone), np.rint(50 * weights)
        for level in np.unique(levels[levels > 0]):
            group.add(np.flatnonzero(levels == level).tolist(), level / 50, "REPLACE")
    return skin


def hand_limbs(forearm: str, hand: str, elbow: Array, wrist: Array, digits: dict, girth: float) -> list[Limb]:
    """`digits` gives each one's bones, and their joints with its tip. `girth` is a finger's radius."""
    back = (elbow - wrist) / length(elbow - wrist)
    limbs = [Limb(forearm, wrist + 0.05 * back, wrist + 0.004 * back, (2.6 * girth, 2.2 * girth))]
    for digit, (bones, points) in digits.items():
        radii = girth * np.array([1.7, 1.25, 1.08, 0.92] if digit == "thumb" else [1.05, 0.95, 0.86, 0.78])
        points = np.array(points)
        points[-1] -= radii[3] * (points[-1] - points[-2]) / length(points[-1] - points[-2])
        limbs += [Limb(bone, *points[n : n + 2], tuple(radii[n : n + 2]), digit) for n, bone in enumerate(bones)]
        base, knuckle = (wrist + share * (points[0] - wrist) for share in (0.2, 0.88))
        limbs.append(Limb(hand, base, knuckle, (1.45 * girth, 1.1 * girth)))
    return limbs


def body_limbs(bones: dict[str, str], places: dict[str, Array]) -> list[Limb]:
    """By part: "hips", "spine", "chest", "head", and each side's "upper_arm", "forearm", "thigh" and "shin".

    `places` has their joints, and each side's "hand" and "foot". The character faces -Y.
    """
    head, neck = places["head"], (places["left_upper_arm"] + places["right_upper_arm"]) / 2
    limbs = [
        Limb(bones["chest"], neck, head, (0.045, 0.04)),
        Limb(bones["head"], head + np.array([0, -0.045, 0.01]), head + np.array([0, -0.015, 0.09]), (0.052, 0.08)),
        Limb(bones["head"], head + np.array([0, -0.105, 0.05]), head + np.array([0, -0.085, 0.08]), (0.008, 0.004)),
    ]
    for side, sign in (("left", 1), ("right", -1)):
        hips, spine, chest = (places[part] + [0.04 * sign, 0, 0] for part in ("hips", "spine", "chest"))
        shoulder, elbow, wrist = (places[f"{side}_{part}"] for part in ("upper_arm", "forearm", "hand"))
        hip, knee, ankle = (places[f"{side}_{part}"] for part in ("thigh", "shin", "foot"))
        limbs += [
            Limb(bones["hips"], hips, spine, (0.085, 0.075)),
            Limb(bones["spine"], spine, chest, (0.075, 0.085)),
            Limb(bones["chest"], chest, (neck + shoulder) / 2 - [0, 0, 0.04], (0.085, 0.065)),
            Limb(bones[f"{side}_upper_arm"], shoulder, elbow, (0.045, 0.032)),
            Limb(bones[f"{side}_forearm"], elbow, wrist + 0.14 * (elbow - wrist), (0.034, 0.023)),
            Limb(bones[f"{side}_thigh"], hip, knee, (0.075, 0.048)),
            Limb(bones[f"{side}_shin"], knee, ankle, (0.048, 0.032)),
            Limb(bones[f"{side}_shin"], ankle * [1, 1, 0.4], ankle * [1, 1, 0.3] - [0, 0.15, 0], (0.035, 0.025)),
        ]
    return limbs
