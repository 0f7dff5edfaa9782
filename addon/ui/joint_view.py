"""The selection's joints as words and as lines in the viewport. They are found between redraws, never in one."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy

from ...engine.errors import HandfulError
from ...engine.libraries import loading_libraries
from .. import names
from .selection import first_prop
from .sidebar import Sidebar

if TYPE_CHECKING:
    from ...engine.scene.mesh import Mesh

SETTLES = 0.2  # seconds without a change before the joints are found again
MOST_SHOWN, MOST_WATCHED = 12, 32  # parts, and objects whose changes are looked for
ARC_STEPS = 24
ARROW = 0.1  # of a part's size: the length of an arrowhead
OVERHANG = 0.15  # and how far its hinge is drawn beyond it
LINE_WIDTH = 2.5  # pixels
FOUND, STATED = (1.0, 0.75, 0.1, 1.0), (0.2, 0.85, 1.0, 1.0)
ICONS = {"hinge": "CON_ROTLIMIT", "slide": "CON_LOCLIMIT", "loose": "UNLINKED", "fixed": "LINKED"}


@dataclass(frozen=True)
class JointPicture:
    name: str
    kind: str
    words: str  # such as "Hinge, 100°, shut"
    stated_by: str
    lines: list[list[float]]  # the two ends of each, in the scene's units


class JointView:
    def __init__(self) -> None:
        self._pictures: list[JointPicture] = []
        self._key: tuple = ()
        self._handle: Any = None
        self._timer = self._refresh  # one bound method, by which Blender knows the timer

    def pictures(self, context: bpy.types.Context) -> list[JointPicture]:
        """Return the latest pictures, and have them made again soon if the selection has changed."""
        key = _key(context)
        if key != self._key:
            self._pictures = self._pictures if key[:1] == self._key[:1] else []
            self._key = key
            if bpy.app.background:  # which runs no timers
                self._refresh()
            else:
                self._cancel()
                bpy.app.timers.register(self._timer, first_interval=SETTLES)
        return self._pictures

    def start(self) -> None:
        if self._handle is None and not bpy.app.background:
            self._handle = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_VIEW")

    def stop(self) -> None:
        self._cancel()
        if self._handle is not None:
            bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        self._pictures, self._key, self._handle = [], (), None

    def _cancel(self) -> None:
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)

    def _refresh(self) -> float | None:
        context, self._pictures = bpy.context, []
        if any(map(_is_changing, context.window_manager.windows)):
            return SETTLES
        if self._key and context.mode in ("OBJECT", "POSE"):
            with suppress(HandfulError), loading_libraries():
                from ..joints import selected_parts

                self._pictures = [picture_of(context.scene, part) for part in selected_parts(context)[:MOST_SHOWN]]
        for area in (area for window in context.window_manager.windows for area in window.screen.areas):
            area.tag_redraw()
        return None

    def _draw(self) -> None:
        import gpu
        from gpu_extras.batch import batch_for_shader

        context = bpy.context
        tabs = (region.active_panel_category for region in context.area.regions if region.type == "UI")
        is_open = context.space_data.show_region_ui and Sidebar.bl_category in tabs
        if not (is_open and context.space_data.overlay.show_overlays and context.scene.handful.show_joints):
            return
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        gpu.state.blend_set("ALPHA")
        for picture in (picture for picture in self.pictures(context) if picture.lines):
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", LINE_WIDTH * context.preferences.system.ui_scale)
            shader.uniform_float("color", STATED if picture.stated_by else FOUND)
            batch_for_shader(shader, "LINES", {"pos": picture.lines}).draw(shader)
        gpu.state.blend_set("NONE")


def picture_of(scene: bpy.types.Scene, part: Mesh) -> JointPicture:
    from ..scene.units import metres_per_unit

    joint = part.joint
    assert joint
    words = joint.kind.title()
    if joint.moves:
        span = joint.opened - joint.shut
        amount = f"{math.degrees(abs(span)):.0f}°" if joint.kind == "hinge" else f"{100 * abs(span):.3g} cm"
        share = round(100 * abs(joint.shut / span)) if span else 0
        both_ways = min(joint.shut - joint.low, joint.high - joint.shut) > abs(span) / 2
        words += f", {amount}{' each way' * both_ways}{f', {share}% open' * bool(share)}"
    lines = (_lines(part) / metres_per_unit(scene)).tolist() if joint.moves else []
    return JointPicture(part.name, joint.kind, words, joint.stated_by, lines)


def _lines(part: Mesh) -> Any:
    """Return the (2 N, 3) ends of lines in metres: the hinge, and the part's way with an arrow at its open end."""
    import numpy as np

    from ...engine.arrays import length, transform, unit

    joint, points = part.joint, part.vertices
    assert joint
    size, along = float(length(np.ptp(points, axis=0))), (points - joint.pivot) @ joint.axis
    values = np.linspace(joint.low, joint.high, ARC_STEPS + 1)[:: 1 if joint.opened > joint.shut else -1]
    if joint.kind == "slide":
        tracer, lines = (points.min(axis=0) + points.max(axis=0)) / 2, []
        if joint.role == "drawer":  # from its front, where the way is not hidden in its cabinet
            front = along.max() if joint.opened > joint.shut else along.min()
            tracer = tracer + joint.axis * (front - (tracer - joint.pivot) @ joint.axis)
    else:
        offsets = points - joint.pivot - np.outer(along, joint.axis)
        hub = joint.pivot + joint.axis * (along.min() + along.max()) / 2
        tracer = hub + offsets[length(offsets).argmax()]
        lines = [
            joint.pivot + joint.axis * end for end in (along.min() - OVERHANG * size, along.max() + OVERHANG * size)
        ]
        for value in (joint.shut, joint.opened):
            lines += [hub, transform(joint.motion(np.array([value]))[0], tracer[None])[0]]
    way = transform(joint.motion(values), tracer[None])[:, 0]
    back = unit(way[-2] - way[-1]) * ARROW * size
    flat = joint.axis if joint.kind == "hinge" else np.eye(3)[0 if abs(joint.axis[2]) > 0.5 else 2]
    side = np.cross(back, flat) / 2
    return np.array(
        [*lines, *np.repeat(way, 2, axis=0)[1:-1], way[-1], way[-1] + back + side, way[-1], way[-1] + back - side]
    )


def _is_changing(window: bpy.types.Window) -> bool:
    """Return whether the user is playing the animation, or dragging something."""
    return window.screen.is_animation_playing or any("TRANSFORM" in each.bl_idname for each in window.modal_operators)


def _key(context: bpy.types.Context) -> tuple:
    """Return what changes whenever the selection's joints may have. It is empty without a selection."""
    if (obj := first_prop(context)) is None:
        return ()
    bone = obj.pose.bones.get(obj.data.bones.active.name) if obj.mode == "POSE" and obj.data.bones.active else None
    family = list(filter(None, [obj, obj.parent, *obj.children[:MOST_WATCHED]]))
    states = [
        (each.name, *map(tuple, each.matrix_world), *each.dimensions, each.parent and each.parent.name)
        for each in family
    ]
    holders = [
        (each.get(names.JOINT), *each.lock_location, *each.lock_rotation, *map(_limits, each.constraints))
        for each in (*family, bone)
        if each
    ]
    return (obj.session_uid, bone and bone.name), context.mode, context.scene.frame_current, states, holders


def _limits(constraint: bpy.types.Constraint) -> tuple:
    fields = (f"{stem}_{axis}" for stem in ("min", "max", "use_limit", "use_min", "use_max") for axis in "xyz")
    return constraint.enabled, *(getattr(constraint, field, None) for field in fields)


VIEW = JointView()
