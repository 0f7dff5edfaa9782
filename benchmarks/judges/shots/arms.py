"""The paths of a character's joints, from the bones that Blender evaluates."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from handful.engine.arrays import Array, length

from ..motion import angle
from .reader import Anatomy

MIDDLE_FINGER = ("middle", "finger2", "index")  # in the name of its first bone; a mitten has only an index


@dataclass(frozen=True, eq=False)
class ArmPath:
    """(T, 3) places in the world."""

    shoulder: Array
    elbow: Array
    wrist: Array
    knuckle: Array  # of the middle finger

    @property
    def bend(self) -> Array:
        """(T,) degrees between the forearm and the hand."""
        return angle(self.wrist - self.elbow, self.knuckle - self.wrist)

    @property
    def size(self) -> float:
        """The metres from the shoulder to the wrist, with the arm straight."""
        return float(np.median(length(self.elbow - self.shoulder) + length(self.wrist - self.elbow)))


@dataclass(frozen=True, eq=False)
class Acting:
    """What a character and a prop do over a scene's frame range."""

    arms: dict[str, ArmPath]  # by side
    head: Array  # (T, 3) the head's joint
    facing: Array  # (T, 3) the way that the head looks
    prop: Array  # (T, 4, 4)


def arm_bones(armature: bpy.types.Object, anatomy: Anatomy, side: str) -> list[bpy.types.PoseBone]:
    """Return the bones that start at the shoulder, the elbow, the wrist and the middle finger's knuckle."""
    hand = armature.pose.bones[anatomy.hands[side]]
    middle = next(bone for word in MIDDLE_FINGER for bone in hand.children_recursive if word in bone.name.lower())
    return [armature.pose.bones[anatomy.upper_arms[side]], hand.parent, hand, middle]


def read_acting(scene: bpy.types.Scene, character: str, anatomy: Anatomy, prop: str) -> Acting:
    """Read the scene's frame range, for a character whose rest pose faces -Y."""
    armature = scene.objects[character]
    head = armature.pose.bones[anatomy.head]
    bones = [*arm_bones(armature, anatomy, "right"), *arm_bones(armature, anatomy, "left"), head]
    scene.frame_set(scene.frame_start)
    ahead = np.linalg.solve(np.array(armature.matrix_world @ head.bone.matrix_local)[:3, :3], [0, -1, 0])
    rows = []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append(
            np.array([*(armature.matrix_world @ bone.matrix for bone in bones), scene.objects[prop].matrix_world])
        )
    matrices = np.swapaxes(rows, 0, 1)
    joints = matrices[..., :3, 3]
    arms = {"right": ArmPath(*joints[:4]), "left": ArmPath(*joints[4:8])}
    return Acting(arms, joints[8], matrices[8, :, :3, :3] @ ahead, matrices[9])
