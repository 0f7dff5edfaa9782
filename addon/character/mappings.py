"""Armatures as the engine's skeletons, and which of them are characters."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...engine.body.anatomy import Anatomy
from ...engine.body.bones import Bone, Skeleton, rotation_of
from ...engine.body.controls import CONTROL_RIGS
from ...engine.body.finding import find_mapping
from ...engine.body.mapping import Mapping, validate_mapping
from ...engine.body.slots import SLOTS
from ...engine.scene.acting import Acting
from .. import names
from ..scene.parents import ancestors_of
from .actions import animated_bones


def read_skeleton(armature: bpy.types.Object) -> Skeleton:
    bones = armature.data.bones
    rests, tails = np.empty((len(bones), 4, 4), np.float32), np.empty((len(bones), 3), np.float32)
    bones.foreach_get("matrix_local", rests.ravel())
    bones.foreach_get("tail_local", tails.ravel())
    exact = rests.transpose(0, 2, 1).astype(float)
    exact[:, :3, :3] = rotation_of(exact)
    posed = armature.pose.bones if armature.pose else {}
    constrained = {bone.name for bone in posed if any(not c.type.startswith("LIMIT") for c in bone.constraints)}
    rigs = [rig for rig in CONTROL_RIGS if rig.hips in posed]
    upright = {rig.head for rig in rigs if posed[rig.hips].get(rig.head_follows, 1) < 1}
    read = {
        bone.name: Bone(
            bone.parent and bone.parent.name,
            rest,
            tail,
            bone.use_deform,
            bone.name in constrained,
            bone.use_inherit_rotation and bone.name not in upright,
            bone.use_local_location,
            bone.use_connect,
        )
        for bone, rest, tail in zip(bones, exact, tails.astype(float))
    }
    legs = [(armature.pose.bones[name], rig.fk) for rig in CONTROL_RIGS for name in rig.legs if name in read]
    return Skeleton(armature.name, read, any(bone.get(switch, 0) > 0 for bone, switch in legs))


def settings_of(scene: bpy.types.Scene) -> Any:
    """Return the Character panel's fields. The command line bakes without registering them, and then there are none."""
    return getattr(scene, "handful_character", None)


def acting_of(scene: bpy.types.Scene) -> Acting:
    settings = settings_of(scene)
    return Acting(settings.gaze, settings.trunk, settings.legs) if settings else Acting()


def mapping_of(scene: bpy.types.Scene, armature: bpy.types.Object, skeleton: Skeleton) -> Mapping:
    """Return the user's own, if they have edited one."""
    stored = (settings := settings_of(scene)) and settings.bones_of(armature)
    return Mapping({slot: getattr(stored, slot) for slot in SLOTS}) if stored else find_mapping(skeleton)


def read_anatomy(scene: bpy.types.Scene, armature: bpy.types.Object) -> Anatomy:
    skeleton = read_skeleton(armature)
    mapping = mapping_of(scene, armature, skeleton)
    validate_mapping(skeleton, mapping)
    return Anatomy(replace(skeleton, animated=animated_bones(armature)), mapping)


def character_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the armature with an arm and a hand that an object is, or that bends it."""
    armature = obj if obj.type == "ARMATURE" else next(iter(bending(obj)), None)
    if armature is None or names.role(armature):
        return None
    return armature if mapping_of(scene, armature, read_skeleton(armature)).sides else None


def bending(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object]


def belongings(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Return what the armature bends, and what hangs under it or is tied to it by a constraint."""

    def is_under(obj: bpy.types.Object) -> bool:
        return any(each == armature or armature in bending(each) for each in ancestors_of(obj))

    return [obj for obj in scene.objects if obj != armature and is_under(obj)]
