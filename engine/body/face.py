"""Where a character's mouth, eyes and ears are, at rest."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, rigid, transform
from ..scene.performer import LANDMARKS
from ..scene.surface import Surface
from . import naming
from .anatomy import Anatomy

# An adult's, in metres, along a performer's axes.
HEAD_JOINT = np.array([0, 0.0, 0.405])  # among LANDMARKS: where the skull sits on the neck
NOSE_RANGE = np.linspace(-0.02, 0.11, 53)  # heights above that joint at which the tip of a nose may be
ABOVE_NOSE = np.array([-0.033, 0.037, 0.015])  # the mouth, the eyes and the ears
LIPS_ASTRAY = 0.025  # from the lips' bones to their skin; beyond it lies a beard, a mask or an open mouth
CARTOON_WIDTH = 0.32  # a head that is wider has its features painted on, at no usual distances
CARTOON_HEIGHTS = np.array([0.22, 0.45, 0.4])  # as ABOVE_NOSE, in shares of such a head's height
LARGEST_HEAD = 0.45  # from its joint to its skin
HEAD_ABOVE_EARS = 0.01  # from between the ears up to the middle of the head
EARS_AHEAD = 0.01  # from the head's joint forwards to the ears
EYE_DEPTH = 0.02  # from the front of an eye back to its bone
MOST_MISSED = 0.5  # the share of the rays at the profile that may miss a skin that has a face


def face_landmarks(anatomy: Anatomy, inward: Array, skin: Surface | None) -> dict[str, Array]:
    """Return the landmarks in body space, in which the head's `skin` is too.

    `inward` leads there from the armature's space.
    Bones that are named for a feature come first, then the shape of the skin, and then an adult's proportions.
    """
    head, joint = anatomy.mapping["head"], HEAD_JOINT - np.multiply(LANDMARKS["left_shoulder"], [0, 1, 1])
    if head:
        joint = transform(inward, anatomy.skeleton[head].head[None])[0]
    found = {name: LANDMARKS[name] - HEAD_JOINT for name in ("mouth", "eyes", "right_ear", "left_ear")}
    if skin:
        found |= _from_skin(skin, joint)
    found |= _from_bones(anatomy, rigid(np.eye(3), -joint) @ inward, set(found) if skin else set())
    if skin:  # the bones of the lips may start before or behind them
        on_skin = _outermost(skin, joint, found["mouth"][None] * [0, 0, 1], (0, -1, 0))[0]
        found["mouth"] = on_skin if abs(on_skin[1] - found["mouth"][1]) < LIPS_ASTRAY else found["mouth"]
    ears = (found["right_ear"] + found["left_ear"]) / 2
    return {name: joint + point for name, point in (found | {"head": ears + np.array([0, 0, HEAD_ABOVE_EARS])}).items()}


def _outermost(skin: Surface, joint: Array, points: Array, way: tuple[int, int, int]) -> Array:
    """Return where rays that come in against a direction, through (N, 3) points, meet the skin, or NaN."""
    starts = points + LARGEST_HEAD * np.array(way)
    distances = skin.ray(joint + starts, -np.array(way, float))
    return starts - np.where(distances < LARGEST_HEAD, distances, np.nan)[:, None] * way


def _from_skin(skin: Surface, joint: Array) -> dict[str, Array]:
    """Return the landmarks that the skin has, from the head's joint. They lie round the tip of the nose."""
    low, high = skin.vertices.min(axis=0) - joint, skin.vertices.max(axis=0) - joint
    if high[0] - low[0] > CARTOON_WIDTH:
        mouth, eyes, ears = low[2] + (high[2] - low[2]) * CARTOON_HEIGHTS
    else:
        profile = _outermost(skin, joint, NOSE_RANGE[:, None] * [0, 0, 1], (0, -1, 0))
        if np.isnan(profile).mean() > MOST_MISSED:
            return {}
        mouth, eyes, ears = NOSE_RANGE[np.nanargmin(profile[:, 1])] + ABOVE_NOSE
    rays = {
        "mouth": ((0, 0, mouth), (0, -1, 0)),
        "eyes": ((0, 0, eyes), (0, -1, 0)),
        "right_ear": ((0, -EARS_AHEAD, ears), (-1, 0, 0)),
        "left_ear": ((0, -EARS_AHEAD, ears), (1, 0, 0)),
    }
    hits = {name: _outermost(skin, joint, np.array([point]), way)[0] for name, (point, way) in rays.items()}
    return {name: point for name, point in hits.items() if np.isfinite(point).all()}


def _from_bones(anatomy: Anatomy, inward: Array, on_skin: set[str]) -> dict[str, Array]:
    """Return where the eyes are. An eye's bone starts deep in the eyeball, so the skin is the better guide to that."""

    def places(known: set[str]) -> Array:
        bones = [bone for name, bone in anatomy.skeleton.bones.items() if naming.words(name) & known and bone.deforms]
        points = transform(inward, np.array([bone.head for bone in bones]).reshape(-1, 3))
        return points[np.linalg.norm(points, axis=1) < LARGEST_HEAD / 2]

    found = {}
    if len(lips := places(naming.LIP)) > 1:
        found["mouth"] = np.array([0, lips[:, 1].min(), lips[:, 2].mean()])
    if len(eyes := places(naming.EYE)) > 1 and "eyes" not in on_skin:
        found["eyes"] = np.array([0, eyes[:, 1].min() - EYE_DEPTH, eyes[:, 2].mean()])
    if len(ears := places(naming.EAR)) > 1:
        middle = np.r_[np.abs(ears[:, 0]).mean(), ears[:, 1:].mean(axis=0)]
        found |= {"left_ear": middle, "right_ear": middle * [-1, 1, 1]}
    return found
