"""Deleting all that a comparison has put in a file. Importing this loads nothing heavy."""

from __future__ import annotations

import bpy

from .. import names

NUMBER = "handful_number"  # on the empty that shows a compared take
OWN_RANGE = "handful_own_range"  # on a scene while takes are compared: its preview range before
KINDS = ("objects", "collections", "actions", "meshes", "armatures", "curves", "hair_curves", "lattices")


def is_copy(data: bpy.types.ID) -> bool:
    return names.role(data) == "comparison"


def stands(scene: bpy.types.Scene) -> dict[int, bpy.types.Object]:
    """Return the empties that show the compared takes, by their numbers."""
    return {obj[NUMBER]: obj for obj in scene.collection.objects if is_copy(obj) and NUMBER in obj}


def remove_copies() -> None:
    """Delete the copies, and give each scene its own preview range back."""
    for scene in bpy.data.scenes:
        if scene.is_editable and OWN_RANGE in scene:
            is_used, first, last = scene.pop(OWN_RANGE)
            scene.frame_preview_end, scene.frame_preview_start, scene.frame_preview_end = last, first, last
            scene.use_preview_range = bool(is_used)
    if copies := [data for kind in KINDS for data in getattr(bpy.data, kind) if is_copy(data)]:
        bpy.data.batch_remove(copies)
        bpy.context.view_layer.update()


def borrow_range(scene: bpy.types.Scene, first: int, last: int) -> None:
    """Have playback go round some frames, until the copies are removed."""
    if OWN_RANGE not in scene:
        scene[OWN_RANGE] = [int(scene.use_preview_range), scene.frame_preview_start, scene.frame_preview_end]
    scene.use_preview_range = True
    scene.frame_preview_end, scene.frame_preview_start, scene.frame_preview_end = last, first, last
