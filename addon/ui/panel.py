"""The Animate panel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import bpy

from .sidebar import Sidebar, TakePanel, buttons, draw_job, draw_prop, explaining, fields, paragraph

if TYPE_CHECKING:
    from ..takes.record import Take

UNITS = {"mm": "mm", "pct": "%", "deg": "°", "cm3": "cm³", "s": "s", "newtons": "N"}


class HANDFUL_PT_animate(Sidebar):
    bl_label = "Animate"
    bl_options = set()

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful
        draw_prop(context, layout, "Select a prop, or name one")
        example = "What it is held for (optional)" if settings.follow else "pick up the mug"
        layout.prop(settings, "prompt", text="", placeholder=example)
        fields(layout, settings, "hand", "seed")
        draw_job(context, layout, "animate", "VIEW_PAN")
        column = layout.column(align=True)
        column.operator("handful.another_take", icon="FILE_REFRESH").keep = "NOTHING"
        row = column.row(align=True)
        row.operator("handful.another_take", text="New Motion").keep = "GRASP"
        row.operator("handful.another_take", text="New Grasp").keep = "MOTION"


class HANDFUL_PT_follow(Sidebar):
    bl_label = "Follow the Prop"
    bl_parent_id = "HANDFUL_PT_animate"

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.handful, "follow", text="")

    def draw(self, context: bpy.types.Context) -> None:
        column, settings = self.split_layout().column(align=True), context.scene.handful
        column.active = settings.follow
        fields(column, settings, "take_frame", "release_frame")


class HANDFUL_PT_stage(Sidebar):
    bl_label = "Stage"
    bl_parent_id = "HANDFUL_PT_animate"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.split_layout()
        fields(layout, context.scene.handful, "selected_faces")
        fields(layout.column(align=True), context.scene.handful, "in_hand", "mid_air")
        column = buttons(context, layout)
        column.operator("handful.add_performer", icon="USER")
        column.operator("handful.add_first_person", icon="CAMERA_DATA")
        column.operator("handful.mark_working_end", icon="PIVOT_CURSOR")


class HANDFUL_PT_options(Sidebar):
    bl_label = "Options"
    bl_parent_id = "HANDFUL_PT_animate"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful
        fields(layout, settings, "source", "seconds", "hand_size", "keying")
        fields(layout.column(align=True), settings, "loop", "tie", "allow_faults")


class HANDFUL_PT_take(TakePanel):
    bl_label = "Last Take"
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        from ..takes import history, store

        layout = self.layout
        with explaining(context, layout):
            takes = store.load(context.scene)
            if take := history.latest(takes):
                row = layout.row()
                row.label(text=f"Frames {take.start} to {take.end}, seed {take.seed}")
                icon = "FAKE_USER_ON" if take.kept else "FAKE_USER_OFF"
                row.operator("handful.keep_take", text="", icon=icon, depress=take.kept)
                _draw_check(context, layout, take)
                layout.label(text=f"Motion: {take.source.title()}")
                for line in take.reading:
                    paragraph(context, layout, line, "DOT")
                for note in take.notes:
                    paragraph(context, layout, note, "INFO")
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
            label = row.row()
            label.alignment = "RIGHT"
            label.label(text=(quantity if unit in UNITS else name).replace("_", " ").title())
            row.label(text=f"{value:.2f} {UNITS.get(unit, '')}")


def _draw_alternatives(layout: bpy.types.UILayout, alternatives: list[Take]) -> None:
    if not alternatives:
        return
    header, body = layout.panel("HANDFUL_kept")
    header.label(text=f"Kept Takes ({len(alternatives)})")
    if body:
        column = body.column(align=True)
        for index, take in enumerate(alternatives):
            row, title = column.row(align=True), f"{take.prompt or 'Follow'} ({take.seed})"
            row.operator("handful.use_take", text=title, translate=False).index = index
            row.operator("handful.delete_take", text="", icon="TRASH").index = index


CLASSES = (HANDFUL_PT_animate, HANDFUL_PT_follow, HANDFUL_PT_stage, HANDFUL_PT_options, HANDFUL_PT_take)
