"""Transfer, and its reverse."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod

import bpy
from bpy.props import BoolProperty, StringProperty

from ...engine.errors import HandfulError
from .. import names
from ..character.floating import hands_in_shot, show_hands
from . import polls
from .reporting import reporting
from .settings import FRESH
from .waiting import DeferringOperator


class CharacterOperator(bpy.types.Operator):
    bl_options = {"UNDO"}

    armature: StringProperty(
        name="Armature",
        description="The character's name. By default the selected one, the panel's, or the scene's only one",
        options={"HIDDEN", *FRESH},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context), polls.no_character(context))

    @abstractmethod
    def change(self, context: bpy.types.Context, armature: bpy.types.Object) -> None: ...

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.change(context, self._character(context))
            return {"FINISHED"}
        return {"CANCELLED"}

    def _character(self, context: bpy.types.Context) -> bpy.types.Object:
        from ..character.casting import named_character, ranked_characters, shown_armatures

        if self.armature:
            found = [obj for obj in context.scene.objects if obj.name == self.armature]
            if not found:
                raise HandfulError(f'There is no object "{self.armature}" in the scene.')
            named = min(found, key=lambda obj: obj.library is not None)  # an override has its original's name
            armature = named if named.type == "ARMATURE" else named.find_armature()
            if armature is None or names.role(armature):
                raise HandfulError(f'"{self.armature}" is not the armature of a character.')
            return armature
        if armature := named_character(context):
            return armature
        found = ranked_characters(context, shown_armatures(list(context.view_layer.objects)))
        generated = {obj.data.get("rigify_target_rig") or getattr(obj.data, "rigify_target_rig", None) for obj in found}
        if len(found) - len(generated - {None}) != 1:
            raise HandfulError("Choose the character in the Character panel, or select its armature.")
        return found[0]


class HANDFUL_OT_transfer(CharacterOperator, DeferringOperator):
    """Key the character's arms and fingers with the takes, on an NLA track, and hide the floating hands"""

    bl_idname = "handful.transfer"
    bl_label = "Transfer"
    task = "transfer"

    dense: BoolProperty(
        name="Every Frame", description="Key every frame, not a few that are easy to edit", options=FRESH
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.no_take(context), polls.busy()) and super().poll(context)

    def start(self, context: bpy.types.Context) -> None:
        self.armature = self._character(context).name  # the selection may change meanwhile
        super().start(context)

    def perform(self, context: bpy.types.Context) -> None:
        self.change(context, self._character(context))

    def change(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..character.transfer import transfer_takes

        outcome = transfer_takes(context, armature, sparse=not self.dense)
        summary = f'Keyed "{armature.name}" from frame {outcome.frames[0]} to {outcome.frames[1]}.'
        self.report({"WARNING" if outcome.faults else "INFO"}, " ".join([*outcome.faults, summary, *outcome.notes]))


class HANDFUL_OT_remove_transfer(CharacterOperator):
    """Take the transfer off the character, and show the floating hands. A strip that you have edited is only muted"""

    bl_idname = "handful.remove_transfer"
    bl_label = "Remove Transfer"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context), polls.no_transfer(context))

    def change(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..character.transfer import remove_transfer

        if remove_transfer(context, armature):
            self.report({"INFO"}, "The transfer, which you have edited, is kept as a muted strip.")


class HANDFUL_OT_show_hands(bpy.types.Operator):
    """Show or hide the floating hands, in the viewport and in renders"""

    bl_idname = "handful.show_hands"
    bl_label = "Floating Hands"
    bl_options = {"UNDO"}

    show: BoolProperty(name="Show", description="Off hides them", default=True, options=FRESH)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        show_hands(context, hands_in_shot(context), self.show)
        return {"FINISHED"}


CLASSES = (HANDFUL_OT_transfer, HANDFUL_OT_remove_transfer, HANDFUL_OT_show_hands)
