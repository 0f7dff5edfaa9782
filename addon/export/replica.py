"""Sampled objects, built again from what every format has. They are in metres, with their scales applied."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ..scene.survey import has_geometry
from ..scene.units import metres_per_unit, rescaled
from .contents import armature_of
from .handling import Handling
from .keys import Values, key, transform_values
from .sampling import Samples
from .scratch import Scratch
from .skeletons import copy_skeleton
from .sockets import socket_of
from .surfaces import copy_surface
from .transforms import nest, stretch

Copies = dict[bpy.types.Object, bpy.types.Object]  # by original


def replicate(context: bpy.types.Context, scratch: Scratch, samples: Samples, handling: Handling, kind: str) -> Copies:
    """Copy sampled objects into the scratch scene, for a kind of file. The scene must be at the first frame.

    The hands of the `handling` get sockets.
    """
    _check_finite(samples)
    unit, worlds = metres_per_unit(context.scene), samples.worlds
    in_metres = np.diag([unit, unit, unit, 1])
    applied = {obj: stretch(worlds[obj], even=obj.type == "ARMATURE") for obj in worlds if not armature_of(obj)}
    copies: Copies = {}
    played = {obj: rescaled(worlds[obj] @ np.linalg.inv(applied[obj]), unit) for obj in applied}
    # Blender's FBX exporter turns a camera to that format's axes, and its children would turn with it.
    cameras = [obj for obj in played if obj.type == "CAMERA" and kind == "FBX"]
    hands, grips = handling.hands, handling.grips
    for obj, parent, local in nest(played, cameras):
        place = in_metres @ applied[obj]
        pose: Values = {}
        if obj.type == "ARMATURE":
            sockets = [socket_of(hand, grips, played, samples.frames, kind) for hand in hands if hand.rig == obj]
            copies[obj], pose = copy_skeleton(context, scratch, obj, samples.poses[obj], place, sockets)
        elif has_geometry(obj):
            copies[obj] = copy_surface(context, scratch, obj, samples.shapes.get(obj), place)
        else:
            copies[obj] = scratch.add(_copy_camera(scratch, obj.data, unit) if obj.type == "CAMERA" else None)
        copies[obj].parent = copies.get(parent)
        key(scratch, copies[obj], transform_values(copies[obj], local) | pose, even_if_still=bool(pose))
    for obj in worlds:
        if rig := armature_of(obj):
            place = in_metres @ applied[rig] @ _within(worlds[rig], worlds[obj])
            copies[obj] = copy_surface(context, scratch, obj, samples.shapes.get(obj), place)
            _bind(copies[obj], copies[rig])
    return copies


def _check_finite(samples: Samples) -> None:
    for obj, values in (*samples.worlds.items(), *samples.poses.items(), *samples.shapes.items()):
        if not np.isfinite(values).all():
            raise HandfulError(f'"{obj.name}" has a transform or a shape key that is not a number, so mend or hide it.')


def _within(rig_worlds: Array, skin_worlds: Array) -> Array:
    """Return the (4, 4) transform from a skin's space to its armature's, read where that is largest and so not flat."""
    row = np.abs(np.linalg.det(rig_worlds)).argmax()
    return np.linalg.pinv(rig_worlds[row]) @ skin_worlds[row]


def _bind(skin: bpy.types.Object, rig: bpy.types.Object) -> None:
    skin.parent = rig
    if skin.data:
        deforming = {bone.name for bone in rig.data.bones if bone.use_deform}
        for group in [group for group in skin.vertex_groups if group.name not in deforming]:
            skin.vertex_groups.remove(group)
        skin.modifiers.new("Armature", "ARMATURE").object = rig


def _copy_camera(scratch: Scratch, camera: bpy.types.Camera, unit: float) -> bpy.types.Camera:
    copy = scratch.own(camera.copy())
    copy.clip_start, copy.clip_end = camera.clip_start * unit, camera.clip_end * unit
    copy.ortho_scale, copy.dof.focus_distance = camera.ortho_scale * unit, camera.dof.focus_distance * unit
    return copy
