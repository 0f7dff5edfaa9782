"""Where a character's mouth, eyes and ears are, at rest."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..scene.performer import LANDMARKS
from ..scene.surface import Surface
from . import naming
from .anatomy import Anatomy

# An adult's, in metres, along a performer's axes.
HEAD_JOINT = np.array([0, 0.0, 0.405])  # among LANDMARKS: where the skull sits on the neck
NOSE_RANGE = np.linspace(-0.02, 0.11, 53)  # heights above that joint at which the tip of a nose may be
MOUTH_BELOW_NOSE, EYES_ABOVE_NOSE, EARS_ABOVE_NOSE = 0.033, 0.037, 0.015
LARGEST_HEAD = 0.45  # from its joint to its skin


def face_landmarks(anatomy: Anatomy, size: float, skin: Surface | None) -> dict[str, Array]:
    """In the armature's space, where `size` units make an adult's metre.

    Bones that are named for a feature come first, then the shape of the skin, and then an adult's proportions.
    """
    skeleton, axes, head = anatomy.skeleton, anatomy.axes, anatomy.mapping["head"]
    if head:
        joint = skeleton[head].head
    else:
        shoulders = np.mean([skeleton[limb.bones.upper_arm].head for limb in anatomy.limbs.values()], axis=0)
        joint = shoulders + size * axes @ (HEAD_JOINT - np.multiply(LANDMARKS["left_shoulder"], [0, 1, 1]))
    found = {name: LANDMARKS[name] - HEAD_JOINT for name in ("mouth", "eyes", "right_ear", "left_ear")}
    if skin:
        found |= _from_skin(skin, joint, size * axes)
    found |= _from_bones(anatomy, joint, size * axes, set(found) if skin else set())
    ears = (found["right_ear"] + found["left_ear"]) / 2
    return {
        name: joint + size * axes @ point for name, point in (found | {"head": ears + np.array([0, 0, 0.01])}).items()
    }


def _from_skin(skin: Surface, joint: Array, axes: Array) -> dict[str, Array]:
    def outermost(points: Array, way: tuple[int, int, int]) -> Array:
        """Where rays that come in against a direction meet the skin; NaN where they do not."""
        size, starts = np.linalg.norm(axes[:, 0]), points + LARGEST_HEAD * np.array(way)
        distances = skin.ray(joint + starts @ axes.T, -axes @ way / size) / size
        return starts - np.where(distances < LARGEST_HEAD, distances, np.nan)[:, None] * way

    profile = outermost(NOSE_RANGE[:, None] * [0, 0, 1], (0, -1, 0))
    if np.isnan(profile).mean() > 0.5:
        return {}
    nose = np.array([0, 0, NOSE_RANGE[np.nanargmin(profile[:, 1])]])
    mouth, eyes = outermost(nose + np.array([[0, 0, -MOUTH_BELOW_NOSE], [0, 0, EYES_ABOVE_NOSE]]), (0, -1, 0))
    ears = {
        f"{side}_ear": outermost(nose[None] + [0, -0.01, EARS_ABOVE_NOSE], (sign, 0, 0))[0]
        for side, sign in (("right", -1), ("left", 1))
    }
    return {name: point for name, point in {"mouth": mouth, "eyes": eyes, **ears}.items() if np.isfinite(point).all()}


def _from_bones(anatomy: Anatomy, joint: Array, axes: Array, on_skin: set[str]) -> dict[str, Array]:
    """An eye's bone starts deep in the eyeball, so the skin is the better guide to that."""

    def places(known: set[str]) -> Array:
        bones = [bone for name, bone in anatomy.skeleton.bones.items() if naming.words(name) & known and bone.deforms]
        points = (np.array([bone.head for bone in bones]).reshape(-1, 3) - joint) @ np.linalg.inv(axes).T
        return points[np.linalg.norm(points, axis=1) < LARGEST_HEAD / 2]

    found = {}
    if len(lips := places(naming.LIP)) > 1:
        found["mouth"] = np.array([0, lips[:, 1].min(), lips[:, 2].mean()])
    if len(eyes := places(naming.EYE)) > 1 and "eyes" not in on_skin:
        found["eyes"] = np.array([0, eyes[:, 1].min() - 0.02, eyes[:, 2].mean()])
    if len(ears := places(naming.EAR)) > 1:
        middle = np.r_[np.abs(ears[:, 0]).mean(), ears[:, 1:].mean(axis=0)]
        found |= {"left_ear": middle, "right_ear": middle * [-1, 1, 1]}
    return found
