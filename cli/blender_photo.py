"""A reconstruction as the bpy module's whole scene."""

from __future__ import annotations

import bpy

from ..addon.photo import record
from ..addon.photo.bake import bake
from ..engine.photo.reconstruction import Reconstruction


def scene_of(result: Reconstruction, shown: int) -> bpy.types.Collection:
    """Make a new scene of a reconstruction, whose viewports look through the photo's camera."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    collection = bake(bpy.context, result)
    record.show(collection, shown)
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        space = area.spaces.active
        space.camera, space.region_3d.view_perspective = bpy.context.scene.camera, "CAMERA"
    return collection
