"""The Grasps and Snap panels."""

from __future__ import annotations

import bpy

from ...engine.errors import HandfulError
from ..grasps import record
from ..worker.client import WORKER
from .grasp_result import CONTACT_STYLES
from .grasp_settings import STAGE_FIELDS
from .panel import Sidebar, paragraph
from .waiting import draw_progress


class HANDFUL_PT_grasps(Sidebar):
    bl_label = "Reference Grasps"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        WORKER.warm()
        layout, settings = self.split_layout(), context.scene.handful_grasps
        layout.prop(settings, "prompt", text="", placeholder="to pour, by the handle (optional)")
        for name in ("count", "hand", "seed"):
            layout.prop(settings, name)
        header, body = layout.panel("HANDFUL_grasp_options", default_closed=True)
        header.label(text="Options")
        for name in STAGE_FIELDS if body else ():
            body.prop(context.scene.handful, name)
        _draw_button(layout, "grasps", "VIEWZOOM")


class HANDFUL_PT_grasp_set(Sidebar):
    bl_label = "Found"
    bl_parent_id = "HANDFUL_PT_grasps"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return record.current(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout, collection = self.layout, record.current(context)
        try:
            stored = record.load(collection)
        except HandfulError as error:
            paragraph(context, layout, str(error), "ERROR")
            return
        row = layout.row(align=True)
        row.label(text=f"{stored.prop}: {stored.reading}", translate=False)
        row.operator("handful.show_grasp", text="", icon="TRIA_LEFT").step = -1
        row.operator("handful.show_grasp", text="", icon="TRIA_RIGHT").step = 1
        row.separator()
        row.operator("handful.delete_grasps", text="", icon="X")
        column = layout.column(align=True)
        for number in record.remaining(collection):
            text = f"{number}. {stored.entries[number - 1].grip.title()}"
            column.operator("handful.show_grasp", text=text, depress=number == stored.shown).number = number
        _draw_shown(context, layout, stored)
        row = layout.row(align=True)
        for style, text, _ in CONTACT_STYLES:
            row.operator("handful.show_contact", text=text, depress=style == stored.contact).style = style
        column = layout.column(align=True)
        column.operator("handful.select_grasp", icon="RESTRICT_SELECT_OFF")
        column.operator("handful.save_grasp_poses", icon="ASSET_MANAGER")
        column.operator("handful.render_grasp_sheet", text="Render Sheet...", icon="RENDER_STILL")


class HANDFUL_PT_snap(Sidebar):
    bl_label = "Snap"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        WORKER.warm()
        layout = self.split_layout()
        layout.operator_menu_enum("handful.add_hand", "side", icon="ADD")
        layout.prop(context.scene.handful, "mid_air")
        _draw_button(layout, "snap", "SNAP_ON")


def _draw_button(layout: bpy.types.UILayout, task: str, icon: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 1.3
    if WORKER.task == task:
        draw_progress(column)
    else:
        column.operator(f"handful.{task}", icon=icon)


def _draw_shown(context: bpy.types.Context, layout: bpy.types.UILayout, stored: record.Record) -> None:
    entry = stored.entries[stored.shown - 1]
    paragraph(context, layout, f"{entry.hands.capitalize()}, {entry.place}", "VIEW_PAN")
    figures = "Squeeze {squeeze_newtons:.1f} N, depth {depth_mm:.1f} mm".format(**entry.figures)
    paragraph(context, layout, figures, "CHECKMARK")
    for note in stored.notes:
        paragraph(context, layout, note, "INFO")
    layout.label(text="Contact")


CLASSES = (HANDFUL_PT_grasps, HANDFUL_PT_grasp_set, HANDFUL_PT_snap)
