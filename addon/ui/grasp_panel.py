"""The Reference Grasps and Snap panels."""

from __future__ import annotations

import bpy

from ..grasps import record
from .grasp_result import CONTACT_STYLES
from .grasp_settings import STAGE_FIELDS
from .live_snap import LIVE
from .sidebar import Sidebar, draw_job, draw_progress, draw_prop, draw_stepper, explaining, fields, paragraph
from .wait import WAIT

PAGE = 8  # grasps in the list at a time


class HANDFUL_PT_grasps(Sidebar):
    bl_label = "Reference Grasps"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful_grasps
        draw_prop(context, layout)
        layout.prop(settings, "prompt", text="", placeholder="to pour, by the handle (optional)")
        fields(layout, settings, "hand", "seed", "count")
        draw_job(context, layout, "grasps", "VIEWZOOM")


class HANDFUL_PT_grasp_options(Sidebar):
    bl_label = "Options"
    bl_parent_id = "HANDFUL_PT_grasps"

    def draw(self, context: bpy.types.Context) -> None:
        fields(self.split_layout(), context.scene.handful, *STAGE_FIELDS)


class HANDFUL_PT_grasp_set(Sidebar):
    bl_label = "Found"
    bl_parent_id = "HANDFUL_PT_grasps"
    bl_options = set()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return record.current(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout, collection = self.layout, record.current(context)
        with explaining(context, layout):
            stored = record.load(collection)
            row = layout.row()
            row.label(text=f"{stored.prop}: {stored.reading}", icon="OUTLINER_COLLECTION", translate=False)
            row.operator("handful.delete_grasps", text="", icon="TRASH")
            _draw_list(layout, stored, record.remaining(collection))
            _draw_shown(context, layout, stored)
            column = layout.column(align=True)
            column.operator("handful.select_grasp", icon="RESTRICT_SELECT_OFF")
            if WAIT.task == "pictures":
                draw_progress(column.row(align=True))
            else:
                column.operator("handful.save_grasp_poses", icon="ASSET_MANAGER")
                column.operator("handful.render_grasp_sheet", text="Render Sheet...", icon="RENDER_STILL")


class HANDFUL_PT_snap(Sidebar):
    bl_label = "Snap"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        settings = context.scene.handful_grasps
        self.layout.prop(settings, "live", text="Live", toggle=True, icon="SNAP_ON" if settings.live else "SNAP_OFF")

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.split_layout()
        row = _labelled(layout, "Add Hand")
        for side in ("Left", "Right"):
            row.operator("handful.add_hand", text=side).side = side.upper()
        fields(layout, context.scene.handful, "selected_faces", "mid_air")
        draw_job(context, layout, "snap", "SNAP_ON")
        if context.scene.handful_grasps.live:
            paragraph(context, layout, LIVE.note or "Drag a hand or a prop, and the fingers follow.", "INFO")


def _labelled(layout: bpy.types.UILayout, text: str) -> bpy.types.UILayout:
    """Return a row for buttons, behind a label that lines up with the fields."""
    halves = layout.split(factor=0.4)
    label = halves.row()
    label.alignment = "RIGHT"
    label.label(text=text)
    return halves.row(align=True)


def _draw_list(layout: bpy.types.UILayout, stored: record.GraspSetRecord, numbers: list[int]) -> None:
    """Draw the stepper, and the page of the list that has the current grasp."""
    draw_stepper(layout.row(align=True), "handful.show_grasp", f"Grasp {stored.shown} of {len(stored.entries)}")
    first = max(sum(number <= stored.shown for number in numbers) - 1, 0) // PAGE * PAGE
    column = layout.column(align=True)
    for number in numbers[first : first + PAGE]:
        text = f"{number}. {stored.entries[number - 1].grip.title()}"
        column.operator("handful.show_grasp", text=text, depress=number == stored.shown).number = number


def _draw_shown(context: bpy.types.Context, layout: bpy.types.UILayout, stored: record.GraspSetRecord) -> None:
    entry = stored.entries[stored.shown - 1]
    paragraph(context, layout, f"{entry.hands.capitalize()}, {entry.place}", "VIEW_PAN")
    figures = "Squeeze {squeeze_newtons:.1f} N, depth {depth_mm:.1f} mm".format(**entry.figures)
    paragraph(context, layout, figures, "CHECKMARK")
    for note in stored.notes:
        paragraph(context, layout, note, "INFO")
    row = layout.row(align=True)
    for style, text, _ in CONTACT_STYLES:
        row.operator("handful.show_contact", text=text, depress=style == stored.contact).style = style


CLASSES = (HANDFUL_PT_grasps, HANDFUL_PT_grasp_options, HANDFUL_PT_grasp_set, HANDFUL_PT_snap)
