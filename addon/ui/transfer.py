"""The Character panel."""

from __future__ import annotations

import bpy

from ...engine.body.slots import ARM_SLOTS, BODY_SLOTS
from ...engine.hand.skeleton import SIDES
from ..character.floating import hands_in_shot
from . import character_bones, character_operators, character_settings
from .sidebar import MAIN_BUTTON, Sidebar, buttons, draw_progress
from .wait import WAIT

FINGERS_IN_A_ROW = ("thumb", "index", "middle", "ring", "pinky")


class HANDFUL_PT_character(Sidebar):
    bl_label = "Character"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful_character
        layout.prop(settings, "armature", text="", icon="ARMATURE_DATA", placeholder="Automatic")
        layout.prop(settings, "performs")
        amounts = layout.column(align=True)
        for name in ("gaze", "trunk", "legs"):
            amounts.prop(settings, name)
        row = buttons(context, layout).row(align=True)
        row.scale_y = MAIN_BUTTON
        if WAIT.task == "transfer":
            draw_progress(row)
        else:
            row.operator("handful.transfer", icon="OUTLINER_OB_ARMATURE")
            row.operator("handful.remove_transfer", text="", icon="TRASH")
        if hands := hands_in_shot(context):
            shown = not any(rig.hide_render for rig in hands)
            text, icon = ("Hide Floating Hands", "HIDE_OFF") if shown else ("Show Floating Hands", "HIDE_ON")
            layout.operator("handful.show_hands", text=text, icon=icon).show = not shown


class HANDFUL_PT_bones(Sidebar):
    bl_label = "Bones"
    bl_parent_id = "HANDFUL_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.split_layout(), context.scene.handful_character
        armature, row = settings.armature, buttons(context, layout).row(align=True)
        for name, text, icon in (
            ("find", "Find Bones", "VIEWZOOM"),
            ("load", "", "FILEBROWSER"),
            ("save", "", "FILE_TICK"),
        ):
            row.operator(f"handful.{name}_bones", text=text, icon=icon).armature = armature.name if armature else ""
        bones = armature and settings.bones_of(armature)
        if not bones:
            layout.label(text="Found automatically", icon="INFO")
            return

        def draw_slots(parent: bpy.types.UILayout, slots: list[str]) -> None:
            column = parent.column(align=True)
            for slot in slots:
                column.prop_search(bones, slot, armature.data, "bones")

        draw_slots(layout, list(BODY_SLOTS))
        for side in SIDES:
            header, body = layout.panel(f"HANDFUL_{side}_arm", default_closed=True)
            header.label(text=f"{side.title()} Arm")
            if body:
                draw_slots(body, [f"{side}_{slot}" for slot in ARM_SLOTS])
                for finger in FINGERS_IN_A_ROW:
                    draw_slots(body, [f"{side}_{finger}{number}" for number in (1, 2, 3)])


CLASSES = (
    *character_settings.CLASSES,
    *character_operators.CLASSES,
    *character_bones.CLASSES,
    HANDFUL_PT_character,
    HANDFUL_PT_bones,
)
