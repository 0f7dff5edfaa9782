"""Hands that are already in the shot."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...engine.arrays import Array, length
from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano, ManoChoice, as_mano
from ...engine.hand.model import bundled_hand
from ...engine.hand.skeleton import PARENTS, Side
from .. import names
from ..character.sampling import rehearsal
from ..takes.record import Actor, Take
from .bones import bone_names, pose_bones
from .units import metres_per_unit

BETAS = "handful_betas"  # on each rig of MANO's
FLESH = 0.04  # metres: the most that a real hand's skin stands off from its bones
MOVED_JOINT = 0.005  # metres, for a real hand: a joint that has moved further takes its finger off the prop


def is_whole(rig: bpy.types.Object) -> bool:
    """Return whether a rig still has the bones that it was made with."""
    return bool(bone_names(rig))


def check_whole(rig: bpy.types.Object) -> None:
    """Refuse a rig on which a pose would no longer give the hand that was solved for."""
    if not is_whole(rig):
        raise HandfulError(f'"{rig.name}" has lost some of its bones, so undo that or delete the hand.')
    if not has_rest_pose(rig):
        raise HandfulError(
            f'The rest pose of "{rig.name}" was changed, in Edit Mode or by applying a transform, '
            "so undo that or delete the hand."
        )


def has_rest_pose(rig: bpy.types.Object) -> bool:
    """Return whether a whole rig's joints are as they were made.

    MANO's are not compared, as its file may not be at hand.
    """
    if pose_bones(rig)["wrist"].bone.use_connect:  # to a bone of the user's, which pins it
        return False
    if read_betas(rig):
        return True
    heads = np.array([bone.bone.head_local for bone in pose_bones(rig).values()]) / rig[names.SCALE]
    joints = bundled_hand(rig[names.SIDE]).joints
    return bool(length(heads - heads[0] - (joints - joints[0])).max() <= MOVED_JOINT)


def usable_rigs(scene: bpy.types.Scene, actor: Actor | Take) -> dict[Side, bpy.types.Object]:
    """Return an actor's hands, less any that the user has deleted or taken apart."""
    return {side: rig for side, rig in actor.hands.items() if rig and rig.name in scene.objects and is_whole(rig)}


def read_scale(scene: bpy.types.Scene, rig: bpy.types.Object) -> float:
    """HandModel.scale, for the rig at the size at which it now stands."""
    return rig[names.SCALE] * metres_per_unit(scene) * rig.matrix_world.median_scale


def read_betas(rig: bpy.types.Object) -> tuple[float, ...]:
    """Empty for any hand but MANO."""
    return tuple(rig.get(BETAS, ()))


def mano_of(rig: bpy.types.Object, chosen: ManoChoice) -> Mano | None:
    """Return a hand's MANO model.

    A hand that goes on keeps its model and its shape, whatever has been chosen since.
    """
    if not (betas := read_betas(rig)):
        return None
    if (mano := as_mano(chosen)) is None:
        raise HandfulError(
            f'"{rig.name}" is a MANO hand, so set your copy of MANO in the preferences to go on with it.'
        )
    return replace(mano, betas=betas)


def read_lowest(scene: bpy.types.Scene, rig: bpy.types.Object) -> float:
    """Return a height in metres that all of the hand is above, at the current frame."""
    lowest = min((rig.matrix_world @ end).z for bone in rig.pose.bones for end in (bone.head, bone.tail))
    return lowest * metres_per_unit(scene) - FLESH * read_scale(scene, rig)


def read_pose(scene: bpy.types.Scene, rig: bpy.types.Object) -> tuple[Array, Array]:
    """Return the (16, 3) pose and (3,) wrist position at the current frame, as in HandTrack."""
    world = np.array([rig.matrix_world @ bone.matrix for bone in pose_bones(rig).values()])
    poses, wrists = poses_of_bones(rig, world[None])
    return poses[0], wrists[0] * metres_per_unit(scene)


def read_poses(scene: bpy.types.Scene, rig: bpy.types.Object, frames: range) -> tuple[Array, Array]:
    """Return the (T, 16, 3) poses and (T, 3) wrist positions over some frames, as in HandTrack."""
    bones = list(bone_names(rig).values())
    with rehearsal(scene, [rig]) as room:
        world = room.sample(rig, bones, frames).world
    return poses_of_bones(rig, np.stack([world[bone] for bone in bones], axis=1))


def poses_of_bones(rig: bpy.types.Object, world: Array) -> tuple[Array, Array]:
    """Return the poses and the wrist positions for the bones' (T, 16, 4, 4) world matrices."""
    rests = np.array([bone.bone.matrix_local.to_3x3() for bone in pose_bones(rig).values()])
    axes = world[..., :3, :3]
    turns = axes / np.linalg.norm(axes, axis=-2, keepdims=True) @ np.swapaxes(rests, 1, 2)
    turns[:, 1:] = np.swapaxes(turns[:, list(PARENTS[1:])], -1, -2) @ turns[:, 1:]
    return Rotation.from_matrix(turns.reshape(-1, 3, 3)).as_rotvec().reshape(len(world), -1, 3), world[:, 0, :3, 3]
