"""Stepping through a reconstruction's alternatives, and using its camera."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod

import bpy
from bpy.props import IntProperty

from ...engine.errors import HandfulError
from ..photo import camera, record
from .reporting import reporting
from .settings import FRESH


class ResultOperator(bpy.types.Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if context.mode not in {"OBJECT", "POSE"}:
            cls.poll_message_set("Go to Object Mode first")
            return False
        cls.poll_message_set("There is no reconstruction yet, so make one from a photo first")
        return record.current(context) is not None

    @abstractmethod
    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None: ...

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.change(context, record.current(context))
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_show_alternative(ResultOperator):
    """Show another guess at the object, with the hand as it holds that"""

    bl_idname = "handful.show_alternative"
    bl_label = "Show Alternative"

    step: IntProperty(name="Step", description="How far to go on; -1 is the one before", default=1, options=FRESH)
    number: IntProperty(name="Number", description="The one to show, in place of a step", min=0, options=FRESH)

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        stored = record.load(collection)
        record.show(collection, self.number or (stored.shown - 1 + self.step) % stored.count + 1)
        context.view_layer.update()


class HANDFUL_OT_view_photo(ResultOperator):
    """Look through the photo's camera in this viewport, or stop. The scene's camera stays as it is"""

    bl_idname = "handful.view_photo"
    bl_label = "View Photo"
    bl_options = set()

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        space = context.space_data
        if not isinstance(space, bpy.types.SpaceView3D):
            raise HandfulError("Only a 3D Viewport can look through a camera, so run this in one.")
        if camera.is_looking_through(space, _camera(collection)):
            camera.look_away(space)
        else:
            camera.look_through(context.scene, space, _camera(collection))


class HANDFUL_OT_use_photo_camera(ResultOperator):
    """Make the photo's camera the scene's, and set the render resolution to the photo's size"""

    bl_idname = "handful.use_photo_camera"
    bl_label = "Use as Scene Camera"

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        camera.render_through(context.scene, _camera(collection))


def _camera(collection: bpy.types.Collection) -> bpy.types.Object:
    found = record.member(collection, "camera")
    if found is None:
        raise HandfulError(f'"{collection.name}" no longer has its camera, so reconstruct the photo again.')
    return found


CLASSES = (HANDFUL_OT_show_alternative, HANDFUL_OT_view_photo, HANDFUL_OT_use_photo_camera)
