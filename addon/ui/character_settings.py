"""The Character panel's fields. They are the scene's, since a linked character cannot keep any of its own."""

# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, PointerProperty, StringProperty

from ...engine.body.slots import SLOTS
from .. import names

TIPS = {
    "spine": "The bone at which the back bends when a prop is too far for the arm. Empty for no leaning",
    "head": "The bone that carries the mouth, the eyes and the ears",
    "clavicle": "The bone that shrugs. It may be empty",
    "upper_arm": "The bone that starts at the shoulder joint",
    "forearm": "The bone that starts at the elbow",
    "hand": "The bone that starts at the wrist",
}


def label_of(slot: str) -> str:
    part = slot.removeprefix("right_").removeprefix("left_")
    return (f"{part[:-1]} {part[-1]}" if part[-1].isdigit() else part.replace("_", " ")).title()


def _bone_field(slot: str) -> object:
    tip = TIPS.get(slot.split("_", 1)[-1], "A finger's bone, counted from the palm. Empty if the hand has none")
    return StringProperty(name=label_of(slot), description=tip)


def _amount(name: str, tip: str) -> object:
    description = f"{tip}. At 0 those bones get no keys"
    return FloatProperty(name=name, description=description, default=1, min=0, max=1, subtype="FACTOR", options=set())


def _is_armature(_: bpy.types.PropertyGroup, obj: bpy.types.Object) -> bool:
    return obj.type == "ARMATURE" and not names.role(obj)


class HandfulBones(bpy.types.PropertyGroup):
    """One armature's mapping, once the user edits it."""

    armature: PointerProperty(type=bpy.types.Object, name="Armature", description="Whose bones these are")


HandfulBones.__annotations__.update({slot: _bone_field(slot) for slot in SLOTS})


class HandfulCharacter(bpy.types.PropertyGroup):
    """As `scene.handful_character`."""

    armature: PointerProperty(
        type=bpy.types.Object,
        name="Character",
        description="The armature that gets the hands' motion",
        poll=_is_armature,
    )
    performs: BoolProperty(
        name="Performer",
        description="Draw new clips for a character's own shoulders, face and walk: "
        "one that is selected with the prop, or the one above, or else one that can get to the prop",
        default=True,
        options=set(),
    )
    gaze: _amount("Gaze", "How far the eyes and the head turn to props and partners")
    trunk: _amount("Trunk", "How much the back leans and turns, and a free arm acts with it")
    legs: _amount("Legs", "How much legs that you have not animated shift the weight. Above 0 they crouch and step too")
    mappings: CollectionProperty(type=HandfulBones, name="Mappings", description="The bones that were set by hand")

    def bones_of(self, armature: bpy.types.Object) -> HandfulBones | None:
        return next((bones for bones in self.mappings if bones.armature == armature), None)

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.handful_character = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.Scene.handful_character


CLASSES = (HandfulBones, HandfulCharacter)
