"""Editing, saving and loading a character's mapping of bones."""

# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty

from ...engine.body.slots import SLOTS
from .character_operators import CharacterOperator
from .settings import FRESH

if TYPE_CHECKING:
    from ...engine.body.mapping import Mapping


def _store(scene: bpy.types.Scene, armature: bpy.types.Object, mapping: "Mapping") -> None:
    settings = scene.handful_character
    bones = settings.bones_of(armature) or settings.mappings.add()
    bones.armature = settings.armature = armature
    for slot in SLOTS:
        setattr(bones, slot, mapping[slot])


class HANDFUL_OT_find_bones(CharacterOperator):
    """Find the character's arms and fingers from its hierarchy and names, and list them for editing"""

    bl_idname = "handful.find_bones"
    bl_label = "Find Bones"

    def change(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ...engine.body.finding import find_mapping
        from ..character.mappings import read_skeleton

        mapping = find_mapping(read_skeleton(armature))
        _store(context.scene, armature, mapping)
        if not mapping.sides:
            self.report({"WARNING"}, f'No arm with fingers was found in "{armature.name}", so set its bones by hand.')


class FileOperator(CharacterOperator):
    filepath: StringProperty(name="File", description="A mapping of bones", subtype="FILE_PATH", options=FRESH)
    filter_glob: StringProperty(default="*.json", description="The files to list", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or "bones.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @property
    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))


class HANDFUL_OT_save_bones(FileOperator):
    """Save the mapping as a file, for other characters with the same skeleton"""

    bl_idname = "handful.save_bones"
    bl_label = "Save Bones"
    bl_options = set()

    check_existing: bpy.props.BoolProperty(default=True, description="Warn of a file that is there", options={"HIDDEN"})

    def change(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ...engine.body.mapping import save_mapping
        from ..character.mappings import mapping_of, read_skeleton

        save_mapping(mapping_of(context.scene, armature, read_skeleton(armature)), self.path)
        self.report({"INFO"}, f"Wrote {self.path}")


class HANDFUL_OT_load_bones(FileOperator):
    """Load a mapping that was saved for a skeleton with the same names"""

    bl_idname = "handful.load_bones"
    bl_label = "Load Bones"

    def change(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ...engine.body.mapping import load_mapping, with_prefix_of
        from ..character.mappings import read_skeleton

        _store(context.scene, armature, with_prefix_of(read_skeleton(armature), load_mapping(self.path)))


CLASSES = (HANDFUL_OT_find_bones, HANDFUL_OT_save_bones, HANDFUL_OT_load_bones)
