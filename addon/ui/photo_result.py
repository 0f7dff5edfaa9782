"""Stepping through a reconstruction's alternatives, and using its camera."""

from __future__ import annotations

import bpy

from ...engine.errors import HandfulError
from ..photo import camera, record
from .results import ResultOperator, Stepping


class PhotoOperator(ResultOperator):
    missing = "There is no reconstruction yet, so make one from a photo first"

    @classmethod
    def current(cls, context: bpy.types.Context) -> bpy.types.Collection | None:
        return record.current(context)


class HANDFUL_OT_show_alternative(Stepping, PhotoOperator):
    """Show another guess at the object, with the hand as it holds that"""

    bl_idname = "handful.show_alternative"
    bl_label = "Show Alternative"

    noun = "guess at the object, with the hand as it holds that"

    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None:
        stored = record.load(collection)
        record.show(collection, self.number or (stored.shown - 1 + self.step) % stored.count + 1)
        context.view_layer.update()


class HANDFUL_OT_view_photo(PhotoOperator):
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


class HANDFUL_OT_use_photo_camera(PhotoOperator):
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
