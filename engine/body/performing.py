"""A character as the performer of a clip."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, rigid, transform
from ..hand.skeleton import SIDES
from ..scene.performer import LANDMARKS, BodyMotion, Performer
from .anatomy import Anatomy
from .arm import FOREARM, UPPER_ARM
from .bones import Poses, scale_of, unscaled
from .turns import matrices_of

WORKS_BELOW = (0.2, 0.46)  # the shoulders: the heights between which an adult's hands wait and work
STILL = 1e-4


def arm_size(anatomy: Anatomy) -> float:
    """The armature's units to an adult's metre."""
    arm, skeleton = next(iter(anatomy.limbs.values())).bones, anatomy.skeleton
    return (skeleton.span(arm.upper_arm, arm.forearm) + skeleton.span(arm.forearm, arm.hand)) / (UPPER_ARM + FOREARM)


def body_path(anatomy: Anatomy, poses: Poses) -> Array:
    """(T, 4, 4): upright axes between the shoulders, which go with the chest however the arms move."""
    skeleton, chest = anatomy.skeleton, anatomy.chest
    shoulders = np.array([skeleton[limb.bones.upper_arm].head for limb in anatomy.limbs.values()])
    middle = shoulders.mean(axis=0)
    if len(shoulders) == 1 and chest:
        middle = middle - anatomy.axes[:, 0] * ((middle - skeleton[chest].head) @ anatomy.axes[:, 0])
    left = anatomy.turn(poses, chest) @ anatomy.axes[:, 0]
    headings = np.arctan2(left[:, 1], left[:, 0])[:, None] * [0, 0, 1]
    return rigid(matrices_of(headings), transform(_carrying(anatomy, poses, chest), middle[None])[:, 0])


def _carrying(anatomy: Anatomy, poses: Poses, bone: str) -> Array:
    """(T, 4, 4): from the armature at rest to the world."""
    return poses[bone] @ np.linalg.inv(anatomy.skeleton[bone].rest) if bone else poses[bone]


def as_performer(
    anatomy: Anatomy,
    poses: Poses,
    times: Array,
    moment: int,
    face: dict[str, Array],
    work_height: float,
    shot_seconds: float,
) -> Performer:
    """As the character is in one of its T poses, with its motion from there. `face` is at rest."""
    size = arm_size(anatomy) * float(scale_of(poses[anatomy.chest][moment]))
    body = body_path(anatomy, poses)
    head = _carrying(anatomy, poses, anatomy.mapping["head"] or anatomy.chest)
    rotation, middle = body[moment, :3, :3], body[moment, :3, 3]
    drop = np.clip(middle[2] - work_height, *np.multiply(WORKS_BELOW, size))
    position = middle - [0, 0, drop]

    places = {name: transform(head[moment], point[None])[0] for name, point in face.items()}
    places |= {f"{side}_shoulder": poses[limb.bones.upper_arm][moment, :3, 3] for side, limb in anatomy.limbs.items()}
    rise = np.array([0, 0, drop / size - LANDMARKS["left_shoulder"][2]])
    landmarks = {name: rise + LANDMARKS[name] for name in ("chest", *(f"{side}_shoulder" for side in SIDES))}
    landmarks |= {name: (place - position) @ rotation / size for name, place in places.items()}

    paths = [path @ np.linalg.inv(path[moment]) for path in (body, unscaled(head))]
    moves = np.abs(np.array(paths) - np.eye(4)).max() > STILL
    heading = float(np.arctan2(rotation[1, 0], rotation[0, 0]))
    return Performer(
        position,
        heading,
        size,
        landmarks,
        BodyMotion(times, paths[0], paths[1], middle, shot_seconds) if moves else None,
        anatomy.skeleton.name,
    )
