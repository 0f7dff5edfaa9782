"""Operators on a set of grasps that has been found."""

# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...engine.errors import HandfulError
from ...engine.files import replacing
from ...engine.formats import PICTURE_FORMATS, check_suffix
from ..grasps import record
from . import polls
from .preferences import TAKES_RELATIVE, absolute
from .rendering import RenderingOperator
from .results import ResultOperator, Stepping
from .selection import select_only
from .settings import FRESH
from .waiting import SceneOperator

SHADING_BEFORE = "handful_shading"  # on the window manager
CONTACT_STYLES = [
    ("NONE", "Hand Only", "Do not show where the hand touches the prop"),
    ("MAP", "Heat Map", "Paint the contact on a copy of the prop, beside it"),
    ("POINTS", "Points", "Show the contact as a point cloud beside the prop, with larger points where skin touches"),
]
DRAFT = BoolProperty(
    name="Draft",
    description="Render with Workbench, which is much faster than Cycles and needs OpenGL",
    default=not bpy.app.background,
    options=FRESH,
)

_last_thumbnails: dict[int, Any] = {}  # from the button, so that Adjust Last Operation need not render them again


def _show_colours(context: bpy.types.Context, wanted: bool) -> bool:
    """Switch Solid shading's Color to Attribute for a heat map, or back. Returns whether it was switched on."""
    if not isinstance(context.space_data, bpy.types.SpaceView3D):
        return False
    shading, memory = context.space_data.shading, context.window_manager
    if wanted and shading.type == "SOLID" and shading.color_type != "VERTEX":
        memory[SHADING_BEFORE], shading.color_type = shading.color_type, "VERTEX"
        return True
    if not wanted and shading.color_type == "VERTEX":
        shading.color_type = memory.pop(SHADING_BEFORE, "VERTEX")
    return False


class GraspSetOperator(ResultOperator):
    """An operator on the current set of grasps."""

    missing = "There are no grasps yet, so find some first"

    @classmethod
    def current(cls, context: bpy.types.Context) -> bpy.types.Collection | None:
        collection = record.current(context)
        return collection if collection and record.rigs(collection) else None


class HANDFUL_OT_show_grasp(Stepping, GraspSetOperator):
    """Show another of the grasps"""

    bl_idname = "handful.show_grasp"
    bl_label = "Show Grasp"

    noun = "grasp"

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        from ..grasps.visibility import show, step

        if self.number:
            show(context, collection, self.number)
        else:
            step(context, collection, self.step)


class HANDFUL_OT_show_contact(GraspSetOperator):
    """Show where the grasp touches the prop"""

    bl_idname = "handful.show_contact"
    bl_label = "Show Contact"

    style: EnumProperty(name="Style", description="How to show it", items=CONTACT_STYLES, default="MAP", options=FRESH)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return next(words for style, _, words in CONTACT_STYLES if style == properties.style)

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        from ..grasps.contact import set_style

        set_style(context, collection, self.style)
        if _show_colours(context, self.style == "MAP"):
            self.report({"INFO"}, "Viewport Shading's Color is Attribute while the heat map is on")


class HANDFUL_OT_select_grasp(GraspSetOperator):
    """Select the hand on show together with its prop, so that Generate uses this grasp"""

    bl_idname = "handful.select_grasp"
    bl_label = "Select with Prop"

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        stored, layer = record.load(collection), context.view_layer
        pieces = [obj for obj in record.pieces(context.scene, collection) if obj.name in layer.objects]
        if not pieces:
            raise HandfulError(f'"{stored.prop}" is no longer in the scene.')
        pieces.sort(key=lambda obj: obj.name != stored.prop)
        rigs = [rig for rig in record.rigs(collection, stored.shown) if rig.name in layer.objects]
        select_only(context, [*pieces, *rigs])


class HANDFUL_OT_save_grasp_poses(GraspSetOperator, RenderingOperator, SceneOperator):
    """Save the grasps as pose assets of this file, for the Asset Browser and the pose library"""

    bl_idname = "handful.save_grasp_poses"
    bl_label = "Save as Pose Assets"
    bl_options = {"REGISTER", "UNDO"}
    task = "pictures"

    only_shown: BoolProperty(name="Only Shown", description="Save the grasp on show, and no others", options=FRESH)
    with_wrist: BoolProperty(
        name="With Wrist", description="Also save where the wrist is, for a rig at the world's origin", options=FRESH
    )
    thumbnails: BoolProperty(name="Thumbnails", description="Render a picture for each", default=True, options=FRESH)
    draft: DRAFT

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy()) and super().poll(context)

    def start(self, context: bpy.types.Context) -> None:
        collection = self.current(context)
        assert collection
        self._collection, self._chosen = collection.session_uid, self._numbers(collection)
        if self.thumbnails:
            self.render(context, "thumbnails", collection, self._chosen, self.draft)
        else:
            self.wait_for_nothing()

    def receive(self, context: bpy.types.Context, pictures: Any) -> set[str]:
        collection = next((c for c in record.all_sets(context.scene) if c.session_uid == self._collection), None)
        if collection is None:
            raise HandfulError("The grasps were deleted before their thumbnails were ready.")
        _last_thumbnails.clear()
        _last_thumbnails.update(pictures)
        self._save(context, collection, self._chosen, _last_thumbnails)
        return {"FINISHED"}

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        numbers = self._numbers(collection)
        is_rendered = self.options.is_repeat and _last_thumbnails.keys() >= set(numbers)
        self._save(context, collection, numbers, (_last_thumbnails if is_rendered else None) if self.thumbnails else {})

    def _numbers(self, collection: bpy.types.Collection) -> list[int]:
        shown = record.load(collection).shown
        return [number for number in record.remaining(collection) if number == shown or not self.only_shown]

    def _save(
        self, context: bpy.types.Context, collection: bpy.types.Collection, numbers: list[int], pictures: Any
    ) -> None:
        from ..grasps.assets import save_poses

        count = len(save_poses(context, collection, numbers, self.with_wrist, self.draft, pictures))
        self.report({"INFO"}, f"Saved {count} pose asset{'s' * (count != 1)} in this file")


class HANDFUL_OT_render_grasp_sheet(GraspSetOperator, RenderingOperator):
    """Render every grasp from three sides, with its name and its contact, into one picture"""

    bl_idname = "handful.render_grasp_sheet"
    bl_label = "Render Sheet"
    bl_options = set()
    task = "pictures"

    filepath: StringProperty(
        name="File", description="A .png, .jpg or .webp file", subtype="FILE_PATH", options={*FRESH, *TAKES_RELATIVE}
    )
    check_existing: BoolProperty(description="Warn of a file that is there", default=True, options={"HIDDEN"})
    filter_image: BoolProperty(description="List pictures", default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(description="List folders", default=True, options={"HIDDEN"})
    size: IntProperty(
        name="View Size", description="The side of each view", subtype="PIXEL", default=240, min=64, max=1024
    )
    draft: DRAFT

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy()) and super().poll(context)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath, self._is_pressed = self.filepath or "grasps.png", True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        """The file browser calls this too, and then it does not wait."""
        if not getattr(self, "_is_pressed", False):
            return super().execute(context)
        if not self.poll(context):  # the user has gone on working while the browser was open
            self.report({"ERROR"}, "Handful is at work, or the grasps are gone, so render the sheet again.")
            return {"CANCELLED"}
        return self.begin(context)

    def start(self, context: bpy.types.Context) -> None:
        self._path = self._checked_path()
        self.render(context, "sheet", self.current(context), self.draft, self.size, self._path.suffix)

    def receive(self, context: bpy.types.Context, content: bytes) -> set[str]:
        with replacing(self._path) as scratch:
            scratch.write_bytes(content)
        self.report({"INFO"}, f"Wrote {self._path}")
        return {"FINISHED"}

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        from ..grasps.pictures import grasp_sheet
        from ..preview.encode import save_picture

        path = self._checked_path()
        save_picture(grasp_sheet(context, collection, self.draft, self.size), path)
        self.report({"INFO"}, f"Wrote {path}")

    def _checked_path(self) -> Path:
        if (path := absolute(self.filepath, "sheet's file")) is None:
            raise HandfulError("Say where the sheet should go, with a .png, .jpg or .webp file.")
        check_suffix(path, PICTURE_FORMATS, "write")
        return path


class HANDFUL_OT_delete_grasps(GraspSetOperator):
    """Delete these grasps. Hands that you have moved, posed, keyed or otherwise changed are kept"""

    bl_idname = "handful.delete_grasps"
    bl_label = "Delete Grasps"

    @classmethod
    def current(cls, context: bpy.types.Context) -> bpy.types.Collection | None:
        return record.current(context)

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        from ..grasps.bake import discard

        _show_colours(context, False)
        if kept := discard(context, collection):
            self.report({"INFO"}, f"Kept {kept} hand{'s' * (kept > 1)} that you had worked on")


CLASSES = (
    HANDFUL_OT_show_grasp,
    HANDFUL_OT_show_contact,
    HANDFUL_OT_select_grasp,
    HANDFUL_OT_save_grasp_poses,
    HANDFUL_OT_render_grasp_sheet,
    HANDFUL_OT_delete_grasps,
)
