"""A camera, lights and a table for a preview render."""

from __future__ import annotations

import bpy

from .. import names
from . import polls
from .reporting import reporting


def has_studio(scene: bpy.types.Scene) -> bool:
    return any(names.role(collection) == "studio" for collection in scene.collection.children_recursive)


class HANDFUL_OT_set_up_preview(bpy.types.Operator):
    """Add a camera that takes in the clip, lights and a table. Your render settings stay. Press again to reframe"""

    bl_idname = "handful.set_up_preview"
    bl_label = "Set Up Preview"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        status, space = self.execute(context), context.space_data
        if "FINISHED" in status and space and space.type == "VIEW_3D":
            space.use_local_camera, space.region_3d.view_perspective = False, "CAMERA"
        return status

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..preview.in_scene import set_up

        with reporting(self):
            for note in set_up(context):
                self.report({"WARNING"}, note)
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_remove_preview(bpy.types.Operator):
    """Delete the preview's camera, lights and table, and go back to your own camera. What you have changed stays"""

    bl_idname = "handful.remove_preview"
    bl_label = "Remove Preview"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, "" if has_studio(context.scene) else "No preview is set up", polls.editing(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..preview.in_scene import take_down

        if kept := take_down(context.scene):
            self.report({"INFO"}, f"Kept what you had worked on: {', '.join(kept)}")
        space = context.space_data
        if (
            isinstance(space, bpy.types.SpaceView3D)
            and space.region_3d.view_perspective == "CAMERA"
            and not space.camera
        ):
            space.region_3d.view_perspective = "PERSP"
        return {"FINISHED"}


def draw_buttons(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    row = layout.row(align=True)
    label = "Reframe Preview" if has_studio(context.scene) else "Set Up Preview"
    row.operator("handful.set_up_preview", text=label, icon="CAMERA_DATA")
    row.operator("handful.remove_preview", text="", icon="TRASH")


CLASSES = (HANDFUL_OT_set_up_preview, HANDFUL_OT_remove_preview)
