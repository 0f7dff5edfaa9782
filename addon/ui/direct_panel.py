"""The Direct panel: the last take's steps, beats and pins."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy

from .sidebar import TakePanel, draw_job, explaining, fields, paragraph, split

if TYPE_CHECKING:
    from ...engine.clip import Clip
    from ..takes.record import Take

LIST_BUTTONS = (("ADD", "ADD"), ("REMOVE", "REMOVE"), ("UP", "TRIA_UP"), ("DOWN", "TRIA_DOWN"), ("REVERT", "LOOP_BACK"))


class HANDFUL_UL_steps(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        row = layout.row(align=True)
        number = row.row()
        number.ui_units_x = 0.9
        number.label(text=str(index + 1))
        row.prop(item, "words", text="", emboss=not item.words, placeholder="Type the new step")
        if item.note or {item.hand, item.grip} != {"KEEP"}:
            row.label(text="", icon="GREASEPENCIL")

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        """Steps are in the order in which they happen, so there is nothing to sort or filter."""


class HANDFUL_PT_direct(TakePanel):
    bl_label = "Direct"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        from ..direct.reading import directed_take, read_beats
        from ..takes import store
        from ..takes.rows import shows

        layout, scene, rows = self.layout, context.scene, context.scene.handful_steps
        with explaining(context, layout):
            take = directed_take(takes := store.load(scene))
            if not shows(scene, take):
                layout.operator("handful.edit_steps", text="List the Steps", icon="LINENUMBERS_ON").change = "REVERT"
                return
            layout.template_list(
                "HANDFUL_UL_steps", "", rows, "steps", rows, "active", rows=min(max(len(rows.steps), 2), 6)
            )
            row = layout.row(align=True)
            for change, icon in LIST_BUTTONS:
                row.operator("handful.edit_steps", text="", icon=icon).change = change
            step, clip = rows.steps[rows.active] if rows.active < len(rows.steps) else None, read_beats(scene, take)
            if step:
                layout.prop(
                    step, "note", text="", icon="GREASEPENCIL", placeholder=f"Note on step {rows.active + 1}: slower"
                )
            draw_job(context, layout, "update", "FILE_REFRESH")
            if step:
                _draw_step(context, layout, step, rows.active + 1)
                _draw_beats(scene, layout, takes, take, clip, step.origin)
            _draw_pins(layout, take, clip)


def _draw_step(context: bpy.types.Context, layout: bpy.types.UILayout, step: Any, number: int) -> None:
    row = layout.row(align=True)
    for text, keep in (("Retake Step", "NOTHING"), ("Regrasp Step", "MOTION")):
        button = row.operator("handful.another_take", text=text)
        button.step, button.keep = number, keep
    header, body = layout.panel("HANDFUL_step", default_closed=True)
    header.label(text=f"Step {number}")
    if body:
        paragraph(context, body, step.words, "DOT")
        fields(split(body), step, "hand", "grip", "seed")


def _draw_beats(
    scene: bpy.types.Scene, layout: bpy.types.UILayout, takes: list[Take], take: Take, clip: Clip, number: int
) -> None:
    from ...engine.marks import frame_at, marks_of
    from ..direct.sheet import pin_of
    from ..takes.markers import find_markers

    column = layout.column(align=True)
    for index, (mark, marker) in enumerate(zip(marks_of(clip.beats), find_markers(scene, take, takes))):
        if mark.step != number:
            continue
        row, is_pinned = column.row(align=True), bool(pin_of(mark, clip.steps[number].pins, clip.fps))
        if marker:
            row.prop(marker, "frame", text=mark.kind.title())
        else:
            row.label(text=f"{mark.kind.title()}: {take.start + frame_at(mark.time, clip.fps)}")
        button = row.operator(
            "handful.pin_beat", text="", icon="PINNED" if is_pinned else "UNPINNED", depress=is_pinned
        )
        button.index, button.pinned = index, not is_pinned


def _draw_pins(layout: bpy.types.UILayout, take: Take, clip: Clip) -> None:
    from ...engine.sheet import PosePin
    from ..direct.pins import other_pins

    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("handful.pin_pose", icon="PINNED")
    row.operator("handful.export_beats", text="", icon="EXPORT")
    for index, (frame, pin) in enumerate(other_pins(clip)):
        row = column.row(align=True)
        name = (pin.part or f"{pin.side} {pin.of}".capitalize()) if isinstance(pin, PosePin) else pin.moment.title()
        row.label(text=f"{name} on {take.start + frame}", translate=False)
        row.operator("handful.unpin", text="", icon="X").index = index


CLASSES = (HANDFUL_UL_steps, HANDFUL_PT_direct)
