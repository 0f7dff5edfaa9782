"""A seated character and a prop, set up as one trial of the UE_ADL database was."""

from __future__ import annotations

import bpy
import numpy as np
import trimesh
from judges.shots.arms import arm_bones
from mathutils import Matrix, Vector

from handful.engine.arrays import UP, Array, frame, length
from handful.engine.training.readers.ue_adl import ArmTrial

from .props import FPS
from .shots.cast import Actor, summon
from .shots.takes import FIRST_FRAME, TABLE, TOP_THICKNESS, furnish

CUP, BLOCK = "Cup", "Block"
PROMPTS = {
    CUP: "drink from the cup with the right hand, then put it down",
    BLOCK: "grab the block with the right hand",
}
# Metres, for the recorded person's size.
CUP_PROFILE = ((0, 0), (0.03, 0), (0.04, 0.1), (0.038, 0.1), (0.028, 0.004), (0, 0.004))  # the database's own cup
BLOCK_SIZE = 0.03
# From the index finger's tip to the prop, as (outwards, forwards): round a cup, and with the fingers bent on a block.
FROM_THE_TIP = {CUP: (-0.042, -0.02), BLOCK: (0.0, -0.045)}
WRIST_HEIGHT = 0.05  # over the table, at rest
TABLE_GAP, TABLE_SIZE = 0.04, (1.2, 0.8)  # from the belly; and its width and depth
MIRROR = {"right": np.array([-1, -1, 1]), "left": np.array([1, -1, 1])}  # between a trial's axes and the world's


def arm_length(trial: ArmTrial) -> float:
    return float(np.median(length(trial.elbow - trial.shoulder) + length(trial.wrist - trial.elbow)))


def _place(armature: bpy.types.Object, bone: bpy.types.PoseBone) -> Array:
    return np.array(armature.matrix_world @ bone.head)


def _turn(armature: bpy.types.Object, bone: bpy.types.PoseBone, rotation: Matrix) -> None:
    pivot = Matrix.Translation(_place(armature, bone))
    turn = pivot @ rotation.to_4x4() @ pivot.inverted()
    bone.matrix = armature.matrix_world.inverted() @ turn @ armature.matrix_world @ bone.matrix
    bpy.context.view_layer.update()


def _aim(armature: bpy.types.Object, bone: bpy.types.PoseBone, child: bpy.types.PoseBone, direction: Array) -> None:
    now = Vector(_place(armature, child) - _place(armature, bone))
    _turn(armature, bone, now.rotation_difference(Vector(direction)).to_matrix())


def _seat(armature: bpy.types.Object, actor: Actor, trial: ArmTrial) -> None:
    """Bend the legs, and lay both arms as the trial begins, palms down. The rest pose has the thumbs forward."""
    for shin in (armature.pose.bones[name] for name in actor.anatomy.shins):
        _aim(armature, shin.parent, shin, np.array([0, -1, 0]))
        _aim(armature, shin, shin.children[0], -UP)
    for side, mirror in MIRROR.items():
        upper, forearm, hand, finger = arm_bones(armature, actor.anatomy, side)
        flat = frame(_place(armature, finger) - _place(armature, hand), [0, -1, 0])
        flat = np.array((armature.matrix_world @ hand.matrix).to_quaternion().to_matrix()).T @ flat
        _aim(armature, upper, forearm, mirror * (trial.elbow - trial.shoulder)[0])
        _aim(armature, forearm, hand, mirror * (trial.wrist - trial.elbow)[0])
        now = np.array((armature.matrix_world @ hand.matrix).to_quaternion().to_matrix()) @ flat
        wanted = frame(mirror * -trial.rotation[0, :, 0] * [1, 1, 0], mirror * [-1, 0, 0])
        _turn(armature, hand, Matrix(wanted @ now.T))


def set_up(trial: ArmTrial, actor: Actor) -> str:
    """Make the scene of a drink or a reach, scaled to the character's arm, and return the selected prop's name."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, scale = bpy.context.scene, actor.arm_length / arm_length(trial)
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST_FRAME, FIRST_FRAME
    summon(actor, np.zeros(2), 0.0, False)
    armature = scene.objects[actor.name]
    _seat(armature, actor, trial)
    wrist = _place(armature, armature.pose.bones[actor.anatomy.hands["right"]])
    height, edge = wrist[2] - scale * WRIST_HEIGHT, -actor.front - TABLE_GAP
    corners = [(-TABLE_SIZE[0] / 2, edge - TABLE_SIZE[1], height - TOP_THICKNESS), (TABLE_SIZE[0] / 2, edge, height)]
    if trial.task == "drink":
        name, shape = CUP, trimesh.creation.revolve(CUP_PROFILE, sections=32)
        touch = int(trial.wrist[: trial.wrist[:, 2].argmax(), 1].argmax())
    else:
        name, shape, touch = BLOCK, trimesh.creation.box([BLOCK_SIZE] * 3), -1
    shape.apply_translation(-shape.bounds[0, 2] * UP).apply_scale(scale)
    prop = furnish({TABLE: trimesh.creation.box(bounds=corners), name: shape})[1]
    way = (trial.fingertip[touch] - trial.wrist[0])[:2] + FROM_THE_TIP[name]
    prop.location = (*(wrist[:2] + scale * MIRROR["right"][:2] * way), height)
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = prop
    for obj in scene.objects:
        obj.select_set(obj == prop)
    return name
