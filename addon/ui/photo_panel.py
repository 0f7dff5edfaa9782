"""The Photo panels of the Handful tab."""

from __future__ import annotations

import bpy

from .. import names
from ..photo import camera, record
from .photo_settings import read_marks
from .preferences import draw_download, weights_file
from .sidebar import Sidebar, buttons, draw_job, draw_stepper, explaining, fields, paragraph

SHOWN: dict[names.Role | None, str] = {None: "Mesh", "cloud": "Points", "skin": "Hand"}


class HANDFUL_PT_photo(Sidebar):
    bl_label = "Photo"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.handful_photo
        layout.row().prop(settings, "source", expand=True)
        if settings.source == "FILE":
            layout.prop(settings, "filepath", text="", placeholder="A hand that holds something")
        else:
            layout.template_ID(settings, "image", open="image.open")
        with explaining(context, layout):
            if not (settings.mask or weights_file(context)):
                box = layout.box()
                paragraph(context, box, "Finding the object needs Meta's SAM, unless you give a mask.", "INFO")
                draw_download(box)
            buttons(context, layout).operator("handful.choose_object", icon="SELECT_SET")
            if marks := str(read_marks(settings)):
                row = layout.row()
                row.label(text=f"Marks: {marks.lower()}", icon="CHECKMARK")
                row.operator("handful.clear_marks", text="", icon="X")
            draw_job(context, layout, "reconstruct", "OUTLINER_OB_POINTCLOUD")


class HANDFUL_PT_photo_options(Sidebar):
    bl_label = "Options"
    bl_parent_id = "HANDFUL_PT_photo"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful_photo
        fields(layout, settings, "hand_length", "object_length", "hand_number", "alternatives", "seed")
        layout.template_ID(settings, "mask", open="image.open", text="Mask")


class HANDFUL_PT_reconstruction(Sidebar):
    bl_label = "Reconstruction"
    bl_parent_id = "HANDFUL_PT_photo"
    bl_options = set()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return record.current(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        with explaining(context, self.layout):
            _draw_reconstruction(context, self.layout, record.current(context))


def _draw_reconstruction(
    context: bpy.types.Context, layout: bpy.types.UILayout, collection: bpy.types.Collection
) -> None:
    stored = record.load(collection)
    layout.label(text=collection.name, icon="OUTLINER_COLLECTION", translate=False)
    draw_stepper(layout.row(align=True), "handful.show_alternative", f"Alternative {stored.shown} of {stored.count}")
    paragraph(
        context, layout, f"Longest side: {_length(context.scene, stored.lengths[stored.shown - 1])}", "DRIVER_DISTANCE"
    )
    if stored.hands_seen > 1:
        paragraph(context, layout, f"Hand {stored.hand_number} of {stored.hands_seen}", "VIEW_PAN")
    for note in stored.notes:
        paragraph(context, layout, note, "INFO")
    row = layout.row(align=True)
    for role, label in SHOWN.items():
        if obj := record.member(collection, role):
            row.prop(obj, "hide_viewport", text=label, toggle=True, invert_checkbox=True)
    if lens := record.member(collection, "camera"):
        column = layout.column(align=True)
        looking = camera.is_looking_through(context.space_data, lens)
        column.operator("handful.view_photo", icon="VIEW_CAMERA", depress=looking)
        column.operator("handful.use_photo_camera", icon="OUTPUT")


def _length(scene: bpy.types.Scene, length: float) -> str:
    units = scene.unit_settings
    if units.system == "NONE":
        return f"{length:.3g}"
    return bpy.utils.units.to_string(units.system, "LENGTH", length * units.scale_length, precision=3)


CLASSES = (HANDFUL_PT_photo, HANDFUL_PT_photo_options, HANDFUL_PT_reconstruction)
