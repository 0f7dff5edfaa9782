"""The Handful tab of the 3D Viewport's sidebar."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import bpy

from ...engine.errors import HandfulError
from .. import names
from ..worker.client import WORKER
from .waiting import draw_progress

if TYPE_CHECKING:
    from ..takes.record import Take

LETTER_WIDTH, MARGINS = 6.0, 70  # pixels at a UI scale of 1; a label does not wrap by itself
UNITS = {"mm": "mm", "pct": "%", "deg": "°", "cm3": "cm³", "s": "s", "newtons": "N"}


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Handful"

    def split_layout(self) -> bpy.types.UILayout:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


class HANDFUL_PT_animate(Sidebar):
    bl_label = "Animate"

    def draw(self, context: bpy.types.Context) -> None:
        WORKER.warm()
        layout, settings = self.split_layout(), context.scene.handful
        active = context.view_layer.objects.active
        prop = active if active and active.select_get() and not names.role(active) else None
        layout.label(text=prop.name if prop else "Select a prop", icon="OBJECT_DATA", translate=False)
        layout.prop(settings, "prompt", text="", placeholder="pick up the mug")
        layout.prop(settings, "hand")
        layout.prop(settings, "seed")
        column = layout.column(align=True)
        column.scale_y = 1.3
        if WORKER.task == "animate":
            draw_progress(column)
        else:
            column.operator("handful.animate", icon="VIEW_PAN")
            column.operator("handful.another_take", icon="FILE_REFRESH").keep = "NOTHING"
            row = column.row(align=True)
            row.scale_y = 1 / column.scale_y
            row.operator("handful.another_take", text="New Motion").keep = "GRASP"
            row.operator("handful.another_take", text="New Grasp").keep = "MOTION"


class HANDFUL_PT_follow(Sidebar):
    bl_label = "Follow the Prop"
    bl_parent_id = "HANDFUL_PT_animate"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.handful, "follow", text="")

    def draw(self, context: bpy.types.Context) -> None:
        column, settings = self.split_layout().column(align=True), context.scene.handful
        column.active = settings.follow
        column.prop(settings, "take_frame")
        column.prop(settings, "release_frame")


class HANDFUL_PT_options(Sidebar):
    bl_label = "Options"
    bl_parent_id = "HANDFUL_PT_animate"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.split_layout()
        for name in ("source", "seconds", "hand_size", "keying", "tie", "allow_faults"):
            layout.prop(context.scene.handful, name)


class HANDFUL_PT_stage(Sidebar):
    bl_label = "Stage"
    bl_parent_id = "HANDFUL_PT_animate"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful
        layout.prop(settings, "in_hand")
        layout.prop(settings, "mid_air")
        layout.prop(settings, "selected_faces")
        column = layout.column(align=True)
        column.operator("handful.add_performer", icon="USER")
        column.operator("handful.mark_working_end", icon="PIVOT_CURSOR")


class HANDFUL_PT_take(Sidebar):
    bl_label = "Last Take"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.get(names.TAKES))

    def draw(self, context: bpy.types.Context) -> None:
        from ..takes import history, store

        layout = self.layout
        try:
            takes = store.load(context.scene)
        except HandfulError as error:
            paragraph(context, layout, str(error), "ERROR")
            return
        if take := history.latest(takes):
            row = layout.row()
            row.label(text=f"Frames {take.start} to {take.end}, seed {take.seed}")
            icon = "FAKE_USER_ON" if take.kept else "FAKE_USER_OFF"
            row.operator("handful.keep_take", text="", icon=icon, depress=take.kept)
            layout.label(text=f"Motion: {take.source.title()}")
            for line in take.reading:
                paragraph(context, layout, line, "DOT")
            for note in take.notes:
                paragraph(context, layout, note, "INFO")
            _draw_check(context, layout, take)
            _draw_alternatives(layout, history.alternatives(takes, take))


def _draw_check(context: bpy.types.Context, layout: bpy.types.UILayout, take: Take) -> None:
    for fault in take.faults:
        paragraph(context, layout, fault[:1].upper() + fault[1:], "ERROR")
    header, body = layout.panel("HANDFUL_check", default_closed=True)
    header.label(text="Check: Failed" if take.faults else "Check: Clean", icon="ERROR" if take.faults else "CHECKMARK")
    if body:
        column = body.column(align=True)
        for name, value in take.figures.items():
            quantity, _, unit = name.rpartition("_")
            row = column.split(factor=0.6)
            row.label(text=(quantity if unit in UNITS else name).replace("_", " ").title())
            row.label(text=f"{value:.2f} {UNITS.get(unit, '')}")


def _draw_alternatives(layout: bpy.types.UILayout, alternatives: list[Take]) -> None:
    if not alternatives:
        return
    header, body = layout.panel("HANDFUL_kept")
    header.label(text="Kept Takes")
    if body:
        column = body.column(align=True)
        for index, take in enumerate(alternatives):
            row = column.row(align=True)
            row.operator("handful.use_take", text=f"{take.prompt} ({take.seed})", translate=False).index = index
            row.operator("handful.delete_take", text="", icon="X").index = index


def paragraph(context: bpy.types.Context, layout: bpy.types.UILayout, text: str, icon: str) -> None:
    letters = (context.region.width / context.preferences.system.ui_scale - MARGINS) / LETTER_WIDTH
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


CLASSES = (HANDFUL_PT_animate, HANDFUL_PT_follow, HANDFUL_PT_options, HANDFUL_PT_stage, HANDFUL_PT_take)
