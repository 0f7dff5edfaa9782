"""The row of compared takes in the viewport: its labels and buttons, and when it is put away."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import bpy
from mathutils import Matrix, Vector

from ..compare.cleanup import remove_copies, stands
from .selection import select_only

if TYPE_CHECKING:
    from ..compare.comparison import Comparison

MOST_BUTTONS = 32  # in the viewport; the panel lists any further takes
# Pixels at a UI scale of 1.
BUTTON_RADIUS, TEXT_SIZE, LINE = 15, 13, 17
MARGIN = 1.12  # times the row's size, which the view takes in
SENSOR = 72  # millimetres: the width of film that a viewport's focal length refers to
CLEAN, FAULTY, PRESENT = (0.15, 0.55, 0.25), (0.8, 0.45, 0.1), (0.3, 0.3, 0.3)


class TakeRow:
    """The last comparison. Its copies go before a file is saved and after an undo, so that neither keeps them."""

    def __init__(self) -> None:
        self._comparison: Comparison | None = None
        self._is_shown = False
        self._view: tuple[int, Vector, float, str] | None = None  # the viewport that was reframed, as it was
        self._frame: int | None = None  # at which the playhead stood, if the row started playback
        self._selection: list[int] = []  # by `session_uid`, the active object first
        self._handle: Any = None

    def register(self) -> None:
        bpy.utils.register_class(HANDFUL_GGT_pick)
        for handlers, handler in _handlers():
            handlers.append(handler)

    def unregister(self) -> None:
        bpy.utils.unregister_class(HANDFUL_GGT_pick)
        for handlers, handler in _handlers():
            handlers.remove(handler)
        if self._is_shown:
            self.close()
        self._comparison = None

    def last(self, scene: bpy.types.Scene) -> Comparison | None:
        """Return the comparison of the scene's present take, whether or not it is shown."""
        return self._comparison if self._comparison and self._comparison.fits(scene) else None

    def shown(self, scene: bpy.types.Scene) -> Comparison | None:
        return self.last(scene) if self._is_shown else None

    @staticmethod
    def view_in(context: bpy.types.Context) -> int:
        """Return the address of the context's viewport, or 0."""
        return context.space_data.as_pointer() if isinstance(context.space_data, bpy.types.SpaceView3D) else 0

    def show(self, context: bpy.types.Context, comparison: Comparison, view: int) -> None:
        """Stand the takes across a viewport, frame them and play them; or without one, stand them along X."""
        import numpy as np

        area = _area(view)
        right = area.spaces.active.region_3d.view_rotation @ Vector((1, 0, 0)) if area else Vector((1, 0, 0))
        comparison.show(context, np.array(right.xy.normalized().to_3d() if right.xy.length else (1.0, 0, 0)))
        self._comparison, self._is_shown = comparison, True
        objects = context.view_layer.objects
        self._selection = [obj.session_uid for obj in sorted(objects.selected, key=lambda obj: obj != objects.active)]
        if not bpy.app.background:
            self._handle = bpy.types.SpaceView3D.draw_handler_add(_draw_labels, (), "WINDOW", "POST_PIXEL")
        if area:
            state = area.spaces.active.region_3d
            self._view = view, state.view_location.copy(), state.view_distance, state.view_perspective
            _frame_row(area, comparison)
            if not context.screen.is_animation_playing:
                self._frame = context.scene.frame_current
                context.scene.frame_set(context.scene.frame_preview_start)
                bpy.ops.screen.animation_play()

    def abandon(self, comparison: Comparison) -> None:
        """Remove the copies of a comparison that has not come to be shown."""
        if not (self._is_shown and comparison is self._comparison):
            remove_copies()

    def close(self, rewind: bool = True) -> None:
        """Remove the copies, and put the view and the playhead back, and the selection if it had gone to a take."""
        remove_copies()
        objects = bpy.context.view_layer.objects
        if self._is_shown and objects.active is None and not objects.selected:
            found = {obj.session_uid: obj for obj in objects}
            if selection := [found[uid] for uid in self._selection if uid in found]:
                select_only(bpy.context, selection)
        if self._handle:
            bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        if self._view and (area := _area(self._view[0])):
            state = area.spaces.active.region_3d
            state.view_location, state.view_distance, state.view_perspective = self._view[1:]
        if self._frame is not None and (screen := bpy.context.screen) and screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
            if rewind:
                bpy.context.scene.frame_set(self._frame)
        self._is_shown, self._handle, self._view, self._frame = False, None, None, None
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()

    def notice(self, scene: bpy.types.Scene) -> None:
        """Put the row away soon if the takes have changed under it, or the user has deleted it."""
        is_stale = self._is_shown and scene == bpy.context.scene and not (self.last(scene) and stands(scene))
        if is_stale and not bpy.app.timers.is_registered(_close_if_stale):
            bpy.app.timers.register(_close_if_stale)

    def forget(self) -> None:
        self._comparison = self._view = self._frame = None
        self.close()


def _close_if_stale() -> None:
    if not (ROW.last(bpy.context.scene) and stands(bpy.context.scene)):
        ROW.close()


def _area(view: int) -> bpy.types.Area | None:
    areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
    return next((area for area in areas if area.type == "VIEW_3D" and area.spaces.active.as_pointer() == view), None)


def _frame_row(area: bpy.types.Area, comparison: Comparison) -> None:
    """Move a viewport, without turning it, so that the row fills what its toolbar and sidebar leave free."""
    space, widths = area.spaces.active, {region.type: region.width for region in area.regions}
    state, height = space.region_3d, next(region.height for region in area.regions if region.type == "WINDOW")
    covered = (widths["TOOLS"], widths["UI"]) if bpy.context.preferences.system.use_region_overlap else (0, 0)
    focal = max(widths["WINDOW"], height) * space.lens / SENSOR  # in pixels
    free = max(widths["WINDOW"] - sum(covered), widths["WINDOW"] / 4)
    corners = [Vector(corner + offset) for corner in comparison.outline for offset in comparison.offsets[[0, -1]]]
    middle = Vector([(min(along) + max(along)) / 2 for along in zip(*corners)])
    seen = [state.view_rotation.inverted() @ (corner - middle) for corner in corners]
    distance = max(point.z + 2 * MARGIN * focal * max(abs(point.x) / free, abs(point.y) / height) for point in seen)
    aside = state.view_rotation @ Vector(((covered[1] - covered[0]) / 2 * distance / focal, 0, 0))
    if state.view_perspective == "CAMERA":
        state.view_perspective = "PERSP"
    state.view_location, state.view_distance = middle + aside, distance


def _places(context: bpy.types.Context) -> Iterator[tuple[int, Vector]]:
    """Yield the number of each take that is in view, with 0 for the present one, and the pixel above it."""
    from bpy_extras.view3d_utils import location_3d_to_region_2d

    if not (comparison := ROW.shown(context.scene)):
        return
    low, high = comparison.outline.min(axis=0), comparison.outline.max(axis=0)
    top = Vector([*(low + high)[:2] / 2, high[2]])
    tops = {number: stand.matrix_world @ top for number, stand in stands(context.scene).items() if stand.visible_get()}
    for number, point in ({0: top} | tops).items():
        if pixel := location_3d_to_region_2d(context.region, context.region_data, point):
            yield number, pixel


def _draw_labels() -> None:
    import blf

    context, font = bpy.context, 0
    scale = context.preferences.system.ui_scale
    if not ((comparison := ROW.shown(context.scene)) and context.space_data.overlay.show_overlays):
        return
    blf.size(font, TEXT_SIZE * scale)
    blf.color(font, 1, 1, 1, 1)
    blf.enable(font, blf.SHADOW)
    blf.shadow(font, 3, 0, 0, 0, 1)
    for number, pixel in _places(context):
        take = (comparison.present, *comparison.candidates)[number]
        title = f"Take {number}" if number else "Present"
        for row, text in enumerate([take.words, title + " (faults)" * bool(take.faults)]):
            x = pixel.x - blf.dimensions(font, text)[0] / 2
            blf.position(font, x, pixel.y + scale * (2 * BUTTON_RADIUS + LINE * (row + 1 / 2)), 0)
            blf.draw(font, text)
    blf.disable(font, blf.SHADOW)


class HANDFUL_GGT_pick(bpy.types.GizmoGroup):
    """A button over each take."""

    bl_label = "Pick a Take"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return ROW.shown(context.scene) is not None

    def setup(self, context: bpy.types.Context) -> None:
        for number in range(MOST_BUTTONS):
            button = self.gizmos.new("GIZMO_GT_button_2d")
            button.icon, button.draw_options, button.scale_basis = "CHECKMARK", {"BACKDROP", "OUTLINE"}, BUTTON_RADIUS
            button.alpha, button.alpha_highlight, button.color_highlight = 0.8, 1.0, (0.3, 0.5, 0.9)
            if number:
                button.target_set_operator("handful.pick_take").number = number
            else:
                button.target_set_operator("handful.close_takes")

    def draw_prepare(self, context: bpy.types.Context) -> None:
        comparison, places = ROW.shown(context.scene), dict(_places(context))
        lift = BUTTON_RADIUS * context.preferences.system.ui_scale
        for number, button in enumerate(self.gizmos):
            button.hide = number not in places
            if comparison and number in places:
                button.matrix_basis = Matrix.Translation((places[number].x, places[number].y + lift, 0))
                button.color = (FAULTY if comparison.candidates[number - 1].faults else CLEAN) if number else PRESENT


@bpy.app.handlers.persistent
def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    ROW.notice(scene)


@bpy.app.handlers.persistent
def _put_away(*_: object) -> None:
    ROW.close(rewind=False)


@bpy.app.handlers.persistent
def _on_load(*_: object) -> None:
    ROW.forget()


def _handlers() -> list[tuple[list[object], object]]:
    events = bpy.app.handlers
    ends = [(handlers, _put_away) for handlers in (events.save_pre, events.undo_post, events.redo_post)]
    return [(events.depsgraph_update_post, _on_update), (events.load_post, _on_load), *ends]


ROW = TakeRow()
