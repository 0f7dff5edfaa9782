"""Driving a windowed Blender with simulated events, for screenshot.py, check_buttons.py and check_faults.py.

A script is a generator that yields the seconds to wait, in which Blender draws and the worker works.
"""

from __future__ import annotations

import importlib
import os
import sys
import time
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

Steps = Generator[float, None, Any]

EXAMPLES = Path(__file__).parents[1] / "examples"
PACKAGE = "bl_ext.user_default.handful"
TICK, PATIENCE = 0.03, 120  # seconds
RIGHT = 0.82  # of the sidebar's width: where the small button at the end of a row is
ROW, FIRST_HEADER, HEADER = 12, 14, 26  # pixels: less than a button's height, and the places of folded panels


def run(script: Steps) -> None:
    """An exception, in the script or in the add-on, ends Blender with status 1."""

    def fail(*error: Any) -> None:
        traceback.print_exception(*error)
        sys.stdout.flush()
        os._exit(1)

    def step() -> float | None:
        try:
            return next(script, None)
        except Exception:
            return fail(*sys.exc_info())

    sys.excepthook = fail
    sys.stdout.reconfigure(line_buffering=True)
    bpy.context.preferences.use_preferences_save = False
    bpy.context.preferences.view.smooth_view = 0
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.app.timers.register(step, first_interval=1.0, persistent=True)


def addon(module: str) -> ModuleType:
    return importlib.import_module(f"{PACKAGE}.addon.{module}")


def window() -> bpy.types.Window:
    return bpy.context.window_manager.windows[0]


def area() -> bpy.types.Area:
    """The 3D Viewport, also while it shows a photo."""
    return max(window().screen.areas, key=lambda area: area.width * area.height)


def region(kind: str) -> bpy.types.Region:
    return next(region for region in area().regions if region.type == kind)


def inside(kind: str = "WINDOW") -> Any:
    return bpy.context.temp_override(window=window(), area=area(), region=region(kind))


def call(operator: str, how: str = "EXEC_DEFAULT", **arguments: Any) -> set[str]:
    """In the viewport, and with an undo step."""
    group, name = operator.split(".")
    with inside():
        return getattr(getattr(bpy.ops, group), name)(how, True, **arguments)


def until(condition: Callable[[], object]) -> Steps:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("Blender is still waiting.")
        yield 0.1


def finished() -> Steps:
    yield TICK
    yield from until(lambda: not window().modal_operators)
    yield TICK


def move(x: int, y: int) -> Steps:
    window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield TICK


def tap(key: str, place: tuple[int, int] | None = None, **modifiers: Any) -> Steps:
    """A key or a mouse button, by default over the viewport."""
    x, y = place or (area().x + 200, area().y + 100)
    yield from move(x, y)
    window().event_simulate(key, "PRESS", x=x, y=y, **modifiers)
    yield TICK
    window().event_simulate(key, "RELEASE", x=x, y=y)
    yield TICK


def drag(start: tuple[int, int], end: tuple[int, int]) -> Steps:
    yield from move(*start)
    window().event_simulate("LEFTMOUSE", "PRESS", x=start[0], y=start[1])
    yield from move(*end)
    window().event_simulate("LEFTMOUSE", "RELEASE", x=end[0], y=end[1])
    yield TICK


def find(words: str, across: float = 0.45) -> Steps:
    """The place of the sidebar's first button whose Python command, or whose property's path, has these words."""
    sidebar = region("UI")
    x = sidebar.x + int(across * sidebar.width)
    for y in range(sidebar.y + sidebar.height - ROW, sidebar.y, -ROW):
        yield from move(x, y)
        with inside("UI"):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                if words in bpy.context.window_manager.clipboard:
                    return x, y - ROW // 3
            elif bpy.context.property and words in bpy.context.property[1]:
                return x, y - ROW // 3
    raise LookupError(f"The sidebar has no button for {words}.")


def press(words: str, across: float = 0.45) -> Steps:
    yield from tap("LEFTMOUSE", (yield from find(words, across)))


def fill(words: str, text: str) -> Steps:
    place = yield from find(words)
    yield from tap("LEFTMOUSE", place)
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter, x=place[0], y=place[1])
    yield from tap("RET", place)


def unfold(label: str) -> Steps:
    """Open one of the tab's panels, and fold the others."""
    panels = [cls for cls in addon("ui").CLASSES if issubclass(cls, bpy.types.Panel)]
    labels = [cls.bl_label for cls in panels if not hasattr(cls, "bl_parent_id")]
    sidebar = region("UI")
    x, top = sidebar.x + sidebar.width // 2, sidebar.y + sidebar.height - FIRST_HEADER
    for y, ctrl in ((top, True), (top, False), (top - HEADER * labels.index(label), False)):
        yield from tap("LEFTMOUSE", (x, y), ctrl=ctrl)
        yield 0.5


def on_photo(across: float, down: float) -> tuple[int, int]:
    """The place in the window of one of the example photo's pixels, during Choose Object."""
    shown = region("WINDOW")
    x, y = shown.view2d.view_to_region(across / 640, 1 - down / 480)
    return shown.x + x, shown.y + y


def outlined() -> Steps:
    """Wait until Choose Object shows its answer."""
    yield 0.2
    yield from until(lambda: not addon("worker.client").WORKER.busy)
    yield 0.2


def unfold_subpanels() -> None:
    """Call this before the tab is first shown."""
    panels = [cls for cls in addon("ui").CLASSES if hasattr(cls, "bl_parent_id")]
    for cls in panels:
        bpy.utils.unregister_class(cls)
    for cls in panels:
        cls.bl_options = set()
        bpy.utils.register_class(cls)


def open_tab() -> Steps:
    yield from tap("ESC")  # the splash screen
    area().spaces.active.show_region_ui = True
    yield 0.5
    region("UI").active_panel_category = "Handful"
    region("UI").tag_redraw()
    yield 0.2


def look(at: tuple[float, float, float], distance: float, turn: float = -38) -> None:
    view = area().spaces.active.region_3d
    view.view_perspective, view.view_location, view.view_distance = "PERSP", at, distance
    view.view_rotation = Euler(np.radians([72, 0, turn])).to_quaternion()


def only_the_mug() -> bpy.types.Object:
    bpy.data.batch_remove(list(window().scene.objects))
    call("import_scene.gltf", filepath=str(EXAMPLES / "mug.glb"))
    look((0.05, 0.15, 0.2), 1.15)
    return window().view_layer.objects.active


def state() -> dict[str, object]:
    """What an undo brings back, and what a job that fails leaves alone."""
    scene, layer = window().scene, window().view_layer
    layer.update()
    kinds = ("objects", "meshes", "armatures", "actions", "collections")
    return {
        **{kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in kinds},
        **{obj.name: _object_state(obj) for obj in layer.objects},
        "images": sorted(
            image.name for image in bpy.data.images if image.name not in {"Render Result", "Handful Mask"}
        ),
        "records": [
            [entry["json"] for entry in found.values() if hasattr(entry, "keys")] for found in bpy.data.collections
        ],
        "takes": addon("takes.store").stamp(scene),
        "shot": (scene.frame_end, len(scene.timeline_markers), scene.camera and scene.camera.name),
        "marks": str(addon("ui.photo_settings").read_marks(scene.handful_photo)),
        "mappings": len(scene.handful_character.mappings),
    }


def assert_state(expected: dict[str, object], when: str) -> None:
    now = state()
    differences = [key for key in now.keys() | expected.keys() if now.get(key) != expected.get(key)]
    assert not differences, f"{when}, these differ: {differences}"


def _object_state(obj: bpy.types.Object) -> object:
    matrices = [obj.matrix_basis, *(bone.matrix_basis for bone in (obj.pose.bones if obj.pose else ()))]
    return np.round(matrices, 4).tolist(), obj.visible_get(), obj.select_get(), obj.data and obj.data.name


def pixels(screen: Path) -> np.ndarray:
    """(H, W, 3), the top row first. Blender's own screenshot is black on a virtual screen, so this is Xvfb's."""
    dump = (screen / "Xvfb_screen0").read_bytes()
    width, height = np.frombuffer(dump, ">u4", 2, offset=16).tolist()
    return np.frombuffer(dump[-width * height * 4 :], np.uint8).reshape(height, width, 4)[..., 2::-1]
