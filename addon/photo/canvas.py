"""Showing a photo in one of the user's editors for a while, and restoring the editor afterwards."""

from __future__ import annotations

from typing import Any

import bpy
import gpu  # type: ignore[import-not-found]
from gpu_extras.batch import batch_for_shader  # type: ignore[import-not-found]

from ...engine.arrays import Array
from .images import paint
from .marks import Point


class Canvas:
    """An area turned into an Image Editor. Images are kept by `session_uid`, since an undo would free them."""

    def __init__(self, window: bpy.types.Window, area: bpy.types.Area, keys: str) -> None:
        """Open the canvas in an area. `keys` is the help text for the status bar."""
        self.area, self._window, self._editor = area, window, area.ui_type
        self.size: Point | None = None  # of the photo's file, once it is shown
        self.drag: tuple[Point, Point] | None = None  # from and to, in the window's pixels
        area.ui_type = "IMAGE_EDITOR"
        self._space = area.spaces.active
        self._own_image, self._image = getattr(self._space.image, "session_uid", None), None
        self._shown_image()
        window.cursor_modal_set("CROSSHAIR")
        self._set_status(keys)
        self._handler: Any = bpy.types.SpaceImageEditor.draw_handler_add(self._draw_drag, (), "WINDOW", "POST_PIXEL")

    @property
    def region(self) -> bpy.types.Region:
        return self.region_of("WINDOW")

    def region_of(self, kind: str) -> bpy.types.Region:
        return next(region for region in self.area.regions if region.type == kind)

    def show(self, pixels: Array, shrink: float) -> None:
        paint(self._shown_image(), pixels)
        if self.size is None:
            with bpy.context.temp_override(area=self.area, region=self.region):
                bpy.ops.image.view_all(fit_view=True)
        self.size = (pixels.shape[1] * shrink, pixels.shape[0] * shrink)

    def covers(self, mouse: Point) -> bool:
        across, up = self._in_region(mouse)
        return 0 <= across < self.region.width and 0 <= up < self.region.height

    def on_photo(self, mouse: Point) -> Point:
        assert self.size
        across, up = self.region.view2d.region_to_view(*self._in_region(mouse))
        return across * self.size[0], (1 - up) * self.size[1]

    def close(self) -> None:
        bpy.types.SpaceImageEditor.draw_handler_remove(self._handler, "WINDOW")
        if self._window in bpy.context.window_manager.windows[:]:
            self._window.cursor_modal_restore()
            self._set_status(None)
        if any(self.area in screen.areas[:] for screen in bpy.data.screens):
            self.area.header_text_set(None)
            self._space.image, self.area.ui_type = _image(self._own_image), self._editor
        if image := _image(self._image):
            bpy.data.images.remove(image)

    def _shown_image(self) -> bpy.types.Image:
        image = self._space.image = _image(self._image) or bpy.data.images.new("Handful Mask", 1, 1)
        self._image = image.session_uid
        return image

    def _set_status(self, text: str | None) -> None:
        with bpy.context.temp_override(window=self._window):
            self._window.workspace.status_text_set(text)

    def _in_region(self, mouse: Point) -> Point:
        return mouse[0] - self.region.x, mouse[1] - self.region.y

    def _draw_drag(self) -> None:
        if self.drag and bpy.context.area == self.area:
            (left, bottom), (right, top) = map(self._in_region, self.drag)
            corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
            shader = gpu.shader.from_builtin("UNIFORM_COLOR")
            shader.uniform_float("color", (1, 1, 1, 1))
            batch_for_shader(shader, "LINE_STRIP", {"pos": corners}).draw(shader)


def _image(session_uid: int | None) -> bpy.types.Image | None:
    return next((image for image in bpy.data.images if image.session_uid == session_uid), None)
