"""A character as the performer of a clip."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, rigid, transform
from ..hand.choice import hand_bodies
from ..hand.joints import RELAXED, Posture, linkage_of
from ..hand.skeleton import SIDES, Side
from ..scene.acting import Acting
from ..scene.blocking import Mobility
from ..scene.mesh import Mesh
from ..scene.performer import ALONG_FOREARM, LANDMARKS, SHELF, BodyMotion, Performer
from .anatomy import Anatomy
from .arm import FOREARM
from .bones import Poses, scale_of, unscaled
from .hand import build_hand, hand_size
from .hand_skin import HandSkin
from .physique import STATIONS, Physique, chest_shares, trunk_carriers
from .posed_body import PosedBody
from .standing import free_legs
from .turns import matrices_of

WORKS_BELOW = (0.2, 0.46)  # adult metres below the shoulders, between which hands wait and work
CHEST_BAND, CHEST_INSIDE = 0.05, 0.02  # adult metres: the chest's landmark is just under the foremost skin near it
PADDED_SHARE, FITS_WITHIN = 80, 0.005  # per cent of a hand that its padding covers, and metres that refitting takes up
STILL = 1e-4  # metres or radians within which a body keeps still


def body_path(anatomy: Anatomy, poses: Poses) -> Array:
    """Return (T, 4, 4) upright axes between the shoulders, which go with the chest however the arms move."""
    left = anatomy.turn(poses, anatomy.chest) @ anatomy.axes[:, 0]
    headings = np.arctan2(left[:, 1], left[:, 0])[:, None] * [0, 0, 1]
    return rigid(matrices_of(headings), transform(anatomy.carrying(poses, anatomy.chest), anatomy.middle[None])[:, 0])


def hand_scale(anatomy: Anatomy, poses: Poses) -> float:
    """Return how many times larger than a real hand the character's is, in the first of some poses."""
    arm = next(iter(anatomy.limbs.values())).bones
    return round(hand_size(anatomy.skeleton, arm) * float(scale_of(poses[arm.hand][0])), 6)


def hand_padding(anatomy: Anatomy, side: Side, skin: HandSkin | None) -> float:
    """Return the metres by which most of a character's hand stands out from the floating hand, at a real size."""
    bones, relaxed = anatomy.limbs[side].bones, Posture(np.eye(3)[None], np.zeros((1, 3)), RELAXED[None])
    bodies = (
        build_hand(anatomy.skeleton, bones, side, hand_size(anatomy.skeleton, bones), skin).body,
        hand_bodies(None)[side],
    )
    own, usual = (body.bulk.centres(linkage_of(body.model).transforms(relaxed))[0] for body in bodies)
    beyond = (cdist(own, usual) - bodies[1].bulk.radii).min(axis=1) + bodies[0].bulk.radii
    return max(round(float(np.percentile(beyond, PADDED_SHARE)) - FITS_WITHIN, 3), 0.0)


def as_performer(
    anatomy: Anatomy,
    physique: Physique,
    poses: Poses,
    times: Array,
    moment: int,
    work_height: float,
    shot_seconds: float,
    padding: float,
    acting: Acting,
) -> Performer:
    """Return the character as it is in one of its T poses, with its motion from there."""
    size = anatomy.size * float(scale_of(poses[anatomy.chest][moment]))
    body = body_path(anatomy, poses)
    head = anatomy.carrying(poses, anatomy.mapping["head"] or anatomy.chest) @ anatomy.body_space
    rotation, middle = body[moment, :3, :3], body[moment, :3, 3]
    drop = np.clip(middle[2] - work_height, *np.multiply(WORKS_BELOW, size))
    drop = WORKS_BELOW[1] * size if middle[2] - work_height < SHELF * size else drop
    position = middle - [0, 0, drop]
    inward = np.linalg.inv(rigid(size * rotation, position))

    rise = np.array([0, 0, drop / size - LANDMARKS["left_shoulder"][2]])
    landmarks = {name: rise + LANDMARKS[name] for name in ("chest", *(f"{side}_shoulder" for side in SIDES))}
    landmarks |= {name: transform(inward @ head[moment], point[None])[0] for name, point in physique.face.items()}
    for side, limb in anatomy.limbs.items():
        landmarks[f"{side}_shoulder"] = (inward @ poses[limb.bones.upper_arm][moment])[:3, 3]
        landmarks[f"{side}_wrist"] = (inward @ poses[limb.bones.hand][moment])[:3, 3]
    carriers = [inward @ carrier[moment] for carrier in (head, *trunk_carriers(anatomy, poses))]
    colliders = {mesh.name: mesh for mesh in _colliders(anatomy, physique, *carriers)}
    if trunk := colliders.get("trunk"):
        level = np.abs(trunk.vertices[:, 2] - landmarks["chest"][2]) < CHEST_BAND
        landmarks["chest"][1] = (trunk.vertices[level, 1] + CHEST_INSIDE).min(initial=landmarks["chest"][1])

    paths = [path @ np.linalg.inv(path[moment]) for path in (body, unscaled(head))]
    moves = np.abs(np.array(paths) - np.eye(4)).max() > STILL
    return Performer(
        position,
        float(np.arctan2(rotation[1, 0], rotation[0, 0])),
        size,
        landmarks,
        BodyMotion(times, paths[0], paths[1], middle, shot_seconds) if moves else None,
        anatomy.skeleton.name,
        hand_scale(anatomy, poses),
        tuple(colliders.values()) or None,
        bool(colliders),
        tuple(np.interp(2 - ALONG_FOREARM / FOREARM, STATIONS, np.max(list(physique.radii.values()), axis=0)).tolist()),
        padding,
        anatomy.arm_lengths,
        _mobility(anatomy, physique, poses, moment, acting),
    )


def _mobility(anatomy: Anatomy, physique: Physique, poses: Poses, moment: int, acting: Acting) -> Mobility:
    body, chains = PosedBody.of(anatomy, physique, poses), anatomy.chains
    head = body.head[moment] @ rigid(np.eye(3), body.head_joint) if anatomy.mapping["head"] else None
    legs, bends = free_legs(anatomy, poses) if acting.legs else None, bool(acting.trunk and chains.back)
    return Mobility(acting, head, (bends, bends and bool(chains.neck or legs)), legs)


def _colliders(anatomy: Anatomy, physique: Physique, head: Array, waist: Array, chest: Array) -> Iterator[Mesh]:
    """Yield those that the character has a skin for, moved out of body space by three (4, 4) transforms."""
    if physique.head:
        yield Mesh("head", transform(head, physique.head[0]), physique.head[1])
    if physique.torso:
        vertices, faces = physique.torso.mesh()
        shares = chest_shares(anatomy, vertices[:, 2:])
        yield Mesh("trunk", (1 - shares) * transform(waist, vertices) + shares * transform(chest, vertices), faces)
