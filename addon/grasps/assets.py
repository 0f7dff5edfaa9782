"""Grasps as pose assets of the open file."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.request import Progress
from .. import names
from ..bake.rotations import rotation_path
from ..bake.transaction import Transaction
from ..curves import action_of, play_copy
from ..scene.bones import pose_bones
from ..scene.hands import check_whole
from . import record
from .pictures import counted, grasp_studio

THUMBNAIL = 128  # pixels


def save_poses(
    context: bpy.types.Context,
    collection: bpy.types.Collection,
    numbers: list[int],
    with_wrist: bool,
    draft: bool,
    pictures: dict[int, Array] | None = None,
) -> list[bpy.types.Action]:
    """Save each hand of the numbered grasps, as now posed, as an asset that fits any Handful rig of its side.

    Without `pictures` for their thumbnails, it renders them.
    """
    stored, saved = record.load(collection), []
    pictures = render_thumbnails(context, collection, numbers, draft) if pictures is None else pictures
    with Transaction() as transaction:
        for number in numbers:
            for rig in record.rigs(collection, number):
                name = f"{stored.prop[:24]} {names.grasp(number, rig[names.GRIP], rig[names.SIDE])}"
                action = transaction.created(_pose_action(rig, name, with_wrist))
                action.asset_mark()
                action.asset_data.description = f"{stored.prop}, grasp {stored.title(number)}"
                for tag in ("Handful", rig[names.GRIP], f"{rig[names.SIDE]} hand"):
                    action.asset_data.tags.new(tag)
                if number in pictures:
                    _set_thumbnail(action, pictures[number])
                saved.append(action)
    return saved


def render_thumbnails(
    context: bpy.types.Context,
    collection: bpy.types.Collection,
    numbers: list[int],
    draft: bool,
    progress: Progress | None = None,
) -> dict[int, Array]:
    with grasp_studio(context, collection, draft) as studio:
        return {number: studio.views(number, THUMBNAIL, 1)[0] for number in counted(numbers, progress)}


def _pose_action(rig: bpy.types.Object, name: str, with_wrist: bool) -> bpy.types.Action:
    """Return an action with one key on each channel. The wrist's keys are for a rig at the world's origin."""
    check_whole(rig)
    wrist, *fingers = pose_bones(rig).values()
    values = {(bone, path): getattr(bone, path) for bone in fingers for path in [rotation_path(bone.rotation_mode)]}
    if with_wrist:
        placed, rest = rig.matrix_world @ wrist.matrix, wrist.bone.matrix_local
        values[wrist, "location"] = placed.translation - rest.translation
        values[wrist, "rotation_quaternion"] = (rest.inverted() @ placed).to_quaternion()
    stand_in = bpy.data.objects.new(names.rig(rig[names.SIDE]), None)
    try:
        holder = play_copy(stand_in, name)
        for (bone, path), channels in values.items():
            group = holder.groups.get(bone.name) or holder.groups.new(bone.name)
            for index, value in enumerate(channels):
                curve = holder.fcurves.new(bone.path_from_id(path), index=index)
                curve.group = group
                curve.keyframe_points.insert(1, value)
        return action_of(stand_in)
    finally:
        bpy.data.objects.remove(stand_in)


def _set_thumbnail(action: bpy.types.Action, picture: Array) -> None:
    preview = action.preview_ensure()
    preview.image_size = picture.shape[1::-1]
    preview.image_pixels_float.foreach_set(np.insert(picture[::-1] / np.float32(255), 3, 1, axis=2).ravel())
