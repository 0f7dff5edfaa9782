"""What all the panels of the Handful tab are made of."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy

from ...engine.errors import HandfulError
from .. import names
from ..worker.client import WORKER
from .polls import IN_PANEL
from .selection import first_prop
from .wait import WAIT

LETTER_WIDTH, MARGINS = 6.0, 84  # pixels at a UI scale of 1; a label does not wrap by itself
MAIN_BUTTON = 1.4  # times the usual height


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Handful"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 2  # what has to do with the last take comes before

    def split_layout(self) -> bpy.types.UILayout:
        return split(self.layout)


class TakePanel(Sidebar):
    """A part of the Animate panel that shows once there is a take."""

    bl_parent_id = "HANDFUL_PT_animate"
    bl_options = set()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.get(names.TAKES))


def split(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """Return a layout with labels on the left, and values on the right."""
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def fields(layout: bpy.types.UILayout, owner: bpy.types.bpy_struct, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)


def draw_prop(context: bpy.types.Context, layout: bpy.types.UILayout, without: str = "Select a prop") -> None:
    prop = first_prop(context)
    layout.label(text=prop.name if prop else without, icon="OBJECT_DATA" if prop else "INFO", translate=False)


def buttons(context: bpy.types.Context, layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """Return a column whose operators are grey until the panel has what they need."""
    column = layout.column(align=True)
    column.context_pointer_set(IN_PANEL, context.scene)
    return column


def draw_job(context: bpy.types.Context, layout: bpy.types.UILayout, task: str, icon: str) -> None:
    """Draw a panel's main button, which is its progress bar while the worker has the task."""
    with suppress(OSError):  # the button reports it
        WORKER.warm()
    row = buttons(context, layout).row(align=True)
    row.scale_y = MAIN_BUTTON
    if WAIT.task == task:
        draw_progress(row)
    else:
        row.operator(f"handful.{task}", icon=icon)


def draw_progress(row: bpy.types.UILayout) -> None:
    share, doing = WAIT.progress
    row.progress(factor=share, text=doing, translate=False)
    row.operator("handful.cancel", text="", icon="X")


def draw_stepper(row: bpy.types.UILayout, operator: str, text: str) -> None:
    row.operator(operator, text="", icon="TRIA_LEFT").step = -1
    row.operator(operator, text=text).step = 1
    row.operator(operator, text="", icon="TRIA_RIGHT").step = 1


def paragraph(context: bpy.types.Context, layout: bpy.types.UILayout, text: str, icon: str) -> None:
    letters = (context.region.width / context.preferences.system.ui_scale - MARGINS) / LETTER_WIDTH
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


@contextmanager
def explaining(context: bpy.types.Context, layout: bpy.types.UILayout) -> Iterator[None]:
    """End the block with the reason why it cannot be drawn."""
    try:
        yield
    except HandfulError as error:
        paragraph(context, layout, str(error), "ERROR")
