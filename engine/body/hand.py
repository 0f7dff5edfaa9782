"""A character's hand as the solver sees it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid, transform
from ..hand.choice import hand_bodies
from ..hand.joints import Posture, linkage_of
from ..hand.model import bundled_hand
from ..hand.probes import PADS, HandBody, body_of
from ..hand.skeleton import BONES, FINGERS, PARENTS, Side
from ..hand.skinning import RIGID_ROWS
from .bones import Poses, Skeleton, inverse, rotation_of
from .flat import digits_of, flattening, read_digits, size_of
from .hand_core import filled
from .hand_skin import HandSkin, borrowed, conditioned
from .mapping import ArmBones

PAD_BONES = np.array([BONES.index(bone) for bone, *_ in PADS.values()])
FINGERTIPS = np.array([name.endswith("3") for name in PADS])
TIP_PATCH = 64  # probes with which a fingertip may touch
TIP_WEIGHT = 0.7  # the skinning weight on a finger's last bone above which a probe is one of those
HANDS_KEPT = 24  # between calls, at about 2 MB each: one takes a third of a second to build
SAME_JOINTS = 2e-4  # metres


@dataclass(frozen=True, eq=False)
class Hand:
    body: HandBody  # at about a real hand's size
    bones: dict[int, str]  # the character's, by their numbers in BONES
    rests: Array  # (16, 3, 3): how each of those is turned in the body's model

    @property
    def pads(self) -> Array:
        """(len(PADS),) whether it has each."""
        return np.array([bone == 0 or bone - (bone - 1) % 3 in self.bones for bone in PAD_BONES])

    def posture(self, poses: Poses) -> Posture:
        """Return the postures nearest to the world matrices of its bones. One that it lacks is taken as unbent."""
        turns = np.zeros((len(poses[self.bones[0]]), 16, 3, 3))
        for bone in range(16):
            has = bone in self.bones
            turns[:, bone] = (
                rotation_of(poses[self.bones[bone]]) @ self.rests[bone].T if has else turns[:, PARENTS[bone]]
            )
        local = inverse(turns[:, list(PARENTS[1:])]) @ turns[:, 1:]
        fingers = Rotation.from_matrix(local.reshape(-1, 3, 3)).as_rotvec().reshape(-1, 15, 3)
        distinct, source = np.unique(fingers.round(3), axis=0, return_inverse=True)
        pose = np.concatenate([np.zeros((len(distinct), 1, 3)), distinct], axis=1)
        angles = linkage_of(self.body.model).from_pose(pose, np.zeros((len(pose), 3))).angles
        return Posture(turns[:, 0], poses[self.bones[0]][:, :3, 3], angles[source.ravel()])

    def centres(self, posture: Posture) -> Array:
        """Return the (T, N, 3) centres of the body's bulk spheres."""
        return self.body.bulk.centres(linkage_of(self.body.model).transforms(posture))

    def poses(self, posture: Posture) -> Poses:
        """Return the world matrices of its bones in some postures."""
        transforms = linkage_of(self.body.model).transforms(posture)
        joints = self.body.model.joints
        return {name: transforms[:, bone] @ rigid(self.rests[bone], joints[bone]) for bone, name in self.bones.items()}


def numbered(arm: ArmBones) -> dict[int, str]:
    """Return a hand's bones by their numbers in BONES."""
    chains = {1 + 3 * FINGERS.index(finger): chain for finger, chain in arm.fingers.items()}
    return {0: arm.hand} | {first + place: bone for first, chain in chains.items() for place, bone in enumerate(chain)}


def hand_size(skeleton: Skeleton, arm: ArmBones) -> float:
    """Return how many times larger than a real hand it is, were the armature's units metres."""
    return size_of(skeleton[arm.hand].head, read_digits(skeleton, arm, None), bundled_hand("right"))


def build_hand(skeleton: Skeleton, arm: ArmBones, side: Side, size: float, flesh: HandSkin | None = None) -> Hand:
    """Return a character's hand for the solver.

    `size` is the armature's units to one of the solver's metres, and `flesh` is in the armature's space, at rest.
    Without that, the bundled skin is drawn onto the bones.
    """
    bones, wrist = numbered(arm), skeleton[arm.hand].head
    digits = read_digits(skeleton, arm, flesh)
    counts = np.array([len(arm.fingers.get(finger, ())) for finger in FINGERS])
    flesh = flesh and replace(flesh, vertices=(flesh.vertices - wrist) / size)
    arrays = [digits := (digits - wrist) / size, counts, *(vars(flesh).values() if flesh else ())]
    digest = hashlib.sha1(
        b"".join((array.round(4) + 0.0).tobytes() for array in arrays), usedforsecurity=False
    ).digest()
    body, turns = _body(_Shape(side, digest, digits, counts, flesh))
    rests = np.array([skeleton[bones.get(bone, arm.hand)].rest[:3, :3] for bone in range(16)])
    return Hand(body, bones, turns @ rests)


def plain_hand(skeleton: Skeleton, arm: ArmBones, side: Side) -> Hand:
    """Return the bundled hand with a character's bones on it. It is quick to make, and only its turns are true."""
    bones, usual = numbered(arm), bundled_hand(side)
    flat = flattening(read_digits(skeleton, arm, None) - skeleton[arm.hand].head, usual)
    rests = np.array([skeleton[bones.get(bone, arm.hand)].rest[:3, :3] for bone in range(16)])
    return Hand(hand_bodies(None)[side], bones, flat[:, :3, :3] @ rests)


@dataclass(frozen=True)
class _Shape:
    side: Side
    digest: bytes
    digits: Array = field(compare=False)
    counts: Array = field(compare=False)
    flesh: HandSkin | None = field(compare=False)


@lru_cache(HANDS_KEPT)
def _body(shape: _Shape) -> tuple[HandBody, Array]:
    """Return the body, with the (16, 3, 3) turn of each bone from the armature at rest to the body's model.

    A skin stays in the pose in which it was bound, so that it bends exactly as it does in Blender.
    """
    usual, present = bundled_hand(shape.side), shape.counts > 0
    if not shape.flesh and np.allclose(shape.digits, digits_of(usual) - usual.joints[0], rtol=0, atol=SAME_JOINTS):
        return _for_gripping(body_of(usual), present), np.tile(np.eye(3), (16, 1, 1))
    usual = usual.scaled(size_of(np.zeros(3), shape.digits, usual))
    flat = flattening(shape.digits, usual)
    placed = flat[np.zeros(16, int)] if shape.flesh else flat
    digits = transform(placed[1:].reshape(5, 3, 4, 4)[:, [0, 1, 2, 2]], shape.digits[:, :, None])[:, :, 0]
    digits = np.where(present[:, None, None], digits, digits_of(usual))
    bare = replace(usual, joints=np.r_[np.zeros((1, 3)), digits[:, :3].reshape(15, 3)], tips=digits[:, 3])
    if shape.flesh:
        flesh = conditioned(replace(shape.flesh, vertices=transform(flat[0], shape.flesh.vertices)))
    else:
        flesh = borrowed(usual, bare.joints, bare.tails, shape.counts)
    model = replace(
        bare,
        name="character",
        vertices=np.ascontiguousarray(flesh.vertices),
        quads=usual.quads[:0],
        quad_uvs=usual.quad_uvs[:0],
        triangles=flesh.faces,
        triangle_uvs=np.zeros((len(flesh.faces), 3, 2)),
        weights=flesh.weights,
        alignment=Rotation.from_matrix(flat[:, :3, :3] @ inverse(placed[:, :3, :3])).as_rotvec(),
    )
    body = filled(body_of(model)) if shape.flesh else body_of(model)
    return _for_gripping(body, present), placed[:, :3, :3]


def weights_of(basis: Array) -> Array:
    """Return the (N, 16) weights of a skinning basis."""
    return basis[3:RIGID_ROWS:4].T


def _for_gripping(body: HandBody, present: Array) -> HandBody:
    """Return the body as a grip needs it.

    A fingertip may touch with any of its skin, and a finger that is not there is in no other's way.
    """
    weights = weights_of(body.skin.basis)
    small = np.arange(len(weights)) >= len(body.bulk.radii) - len(PADS)
    patches = np.array([np.resize(patch, TIP_PATCH) for patch in body.skin.patches])
    for pad in np.flatnonzero(FINGERTIPS):
        if len(own := np.flatnonzero(small & (weights[:, PAD_BONES[pad]] > TIP_WEIGHT))):
            patches[pad] = own[np.linspace(0, len(own) - 1, TIP_PATCH).astype(int)]
    real = np.r_[True, np.repeat(present, 3)][weights_of(body.knots.basis).argmax(axis=1)]
    gaps = np.where(real[:, None] & real, body.knot_gaps, -1)
    return replace(body, skin=replace(body.skin, patches=patches), knot_gaps=gaps)
