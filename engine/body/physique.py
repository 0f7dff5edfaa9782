"""The shape of a character's body, measured from its skin at rest."""

from __future__ import annotations

import hashlib
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, length, transform
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..scene.surface import Surface
from .anatomy import Anatomy
from .bones import Poses
from .face import face_landmarks
from .head import head_collider
from .regions import ARMS, HEAD, TRUNK, RegionSkin
from .torso import Torso

# Where an arm's thickness is measured: 0 is the shoulder, 1 the elbow and 2 the wrist. Nearer the shoulder it is
# always in the trunk, and the wrist goes where the hand does.
STATIONS = np.array([0.55, 0.78, 1.0, 1.18, 1.36, 1.54, 1.7, 1.85])
USUAL_RADII = np.array([0.045, 0.042, 0.04, 0.04, 0.039, 0.035, 0.031, 0.028])  # adult metres
STATION_WIDTH = 0.12  # along the arm, as STATIONS: the skin that counts for one of them
THICKNESS_QUANTILE = 0.85  # an arm is not round, nor centred on its bones
ARM_SAMPLES = 2_000
REMEMBERED = 8  # characters whose measurements are kept between calls
HIGHEST_WAIST = -0.3  # adult metres above the shoulders; a back's joint that is higher is taken to be here


@dataclass(frozen=True, eq=False)
class Physique:
    """Lengths are in adult metres, and places in the anatomy's `body_space`."""

    face: dict[str, Array]  # the landmarks of the head
    head: tuple[Array, Array] | None  # vertices and faces; None without a skin there
    torso: Torso | None  # likewise
    radii: dict[Side, Array]  # of each arm at the STATIONS


def stations_along(shoulder: Array, elbow: Array, wrist: Array) -> Array:
    """Return the (..., len(STATIONS), 3) points of arms with (..., 3) joints."""
    upper, lower = np.minimum(STATIONS, 1)[:, None], np.maximum(STATIONS - 1, 0)[:, None]
    return shoulder[..., None, :] + upper * (elbow - shoulder)[..., None, :] + lower * (wrist - elbow)[..., None, :]


def trunk_carriers(anatomy: Anatomy, poses: Poses) -> tuple[Array, Array]:
    """Return the (T, 4, 4) transforms from body space to the world of the waist and of the chest."""
    waist, space = anatomy.mapping["spine"] or anatomy.chest, anatomy.body_space
    return anatomy.carrying(poses, waist) @ space, anatomy.carrying(poses, anatomy.chest) @ space


def joint_height(anatomy: Anatomy, bone: str) -> float:
    """Return the height of a bone's head in body space."""
    return float((anatomy.skeleton[bone].head - anatomy.middle) @ anatomy.axes[:, 2] / anatomy.size) if bone else 0.0


def chest_shares(anatomy: Anatomy, heights: Array) -> Array:
    """Return how far the trunk at some heights of body space goes with the chest, and not with the waist."""
    waist = min(joint_height(anatomy, anatomy.mapping["spine"]), HIGHEST_WAIST)
    return ease(heights, waist, waist / 3)


_measured: OrderedDict[bytes, Physique] = OrderedDict()


def measure_physique(anatomy: Anatomy, skin: RegionSkin | None) -> Physique:
    """Return a character's measurements. The same skin on the same bones is measured once."""
    digest = hashlib.sha1(repr(sorted(anatomy.mapping.slots.items())).encode(), usedforsecurity=False)
    for array in (
        np.array([bone.head for bone in anatomy.skeleton.bones.values()]),
        *(vars(skin).values() if skin else ()),
    ):
        digest.update((np.round(array / anatomy.size, 3) + 0.0 if array.dtype == float else array).tobytes())
    key = digest.digest()
    _measured[key] = _measured.pop(key) if key in _measured else _measure(anatomy, skin)
    if len(_measured) > REMEMBERED:
        _measured.popitem(last=False)
    return _measured[key]


def _measure(anatomy: Anatomy, skin: RegionSkin | None) -> Physique:
    inward = np.linalg.inv(anatomy.body_space)

    def surface(region: int) -> Surface | None:
        if skin is None or not len(faces := skin.faces_of(region)):
            return None
        used, faces = np.unique(faces, return_inverse=True)
        return Surface(transform(inward, skin.vertices[used]), faces.reshape(-1, 3))

    radii = {}
    for side, limb in anatomy.limbs.items():
        joints = [anatomy.skeleton[bone].head for bone in (limb.bones.upper_arm, limb.bones.forearm, limb.bones.hand)]
        arm = surface(ARMS[side])
        radii[side] = _radii(arm, transform(inward, np.array(joints))) if arm else USUAL_RADII
    head, trunk = surface(HEAD), surface(TRUNK)
    face = face_landmarks(anatomy, inward, head)
    return Physique(face, head_collider(head) if head else None, Torso.fitted(trunk) if trunk else None, radii)


def _radii(arm: Surface, joints: Array) -> Array:
    """Return an arm's radius at each of the STATIONS, given its (3, 3) shoulder, elbow and wrist."""
    offsets, bones = arm.sample(ARM_SAMPLES)[0][:, None] - joints[:2], np.diff(joints, axis=0)
    along = (dot(offsets, bones) / dot(bones, bones)).clip(0, 1)
    gaps = length(offsets - along[..., None] * bones)
    places, gaps = (along + np.arange(2))[np.arange(len(gaps)), gaps.argmin(axis=1)], gaps.min(axis=1)
    around = np.abs(places - STATIONS[:, None]) < STATION_WIDTH
    return np.array(
        [
            np.quantile(gaps[near], THICKNESS_QUANTILE) if near.any() else usual
            for near, usual in zip(around, USUAL_RADII)
        ]
    )
