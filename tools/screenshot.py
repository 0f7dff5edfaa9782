"""Make docs/images/panel.png, in a windowed Blender that has the extension installed.

    mkdir -p out/screen
    xvfb-run -s "-screen 0 1400x900x24 -nocursor -fbdir out/screen" \\
        blender --enable-event-simulate --python tools/screenshot.py -- out/screen

Blender's own screenshot is black on a virtual screen, so the picture is read from Xvfb's frame buffer.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler

ROOT = Path(__file__).parents[1]
OUTPUT = ROOT / "docs" / "images" / "panel.png"
WIDTH, HEIGHT = 1400, 900
PROMPT = "pick up the mug"


def steps(screen: Path) -> Iterator[float]:
    """Yields the seconds to wait, in which Blender draws and the worker works."""
    window = bpy.context.window_manager.windows[0]
    scene = window.scene
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    regions = {region.type: region for region in area.regions}
    viewport = {"window": window, "area": area, "region": regions["WINDOW"]}
    window.event_simulate("ESC", "PRESS")  # the splash screen
    edge = {"x": area.x + area.width // 2, "y": area.y - 1}
    window.event_simulate("MOUSEMOVE", "NOTHING", **edge)
    yield 0.5
    with bpy.context.temp_override(window=window):
        bpy.ops.screen.area_move(**edge, delta=70)  # so that the timeline shows keys and markers
    window.event_simulate("MOUSEMOVE", "NOTHING", x=200, y=400)
    bpy.data.batch_remove(list(scene.objects))
    with bpy.context.temp_override(**viewport):
        bpy.ops.import_scene.gltf(filepath=str(ROOT / "examples" / "mug.glb"))
    mug = window.view_layer.objects.active
    space = area.spaces.active
    space.show_region_ui = True
    view = space.region_3d
    view.view_location, view.view_distance = (0.05, 0.15, 0.2), 1.15
    view.view_rotation = Euler(np.radians([72, 0, -38])).to_quaternion()
    yield 1.0
    regions["UI"].active_panel_category = "Handful"
    scene.handful.prompt, scene.frame_end = PROMPT, 100
    with bpy.context.temp_override(**viewport):
        bpy.ops.handful.animate("INVOKE_DEFAULT")
    while not bpy.ops.handful.animate.poll():
        yield 0.2
    with bpy.context.temp_override(**viewport):
        bpy.ops.handful.add_performer()
    window.view_layer.objects.active.select_set(False)
    window.view_layer.objects.active = mug
    mug.select_set(True)
    scene.frame_set(scene.timeline_markers["lift"].frame + 12)
    yield 3.0
    save(screen / "Xvfb_screen0")
    bpy.ops.wm.quit_blender()


def save(frame_buffer: Path) -> None:
    bgrx = np.frombuffer(frame_buffer.read_bytes()[-WIDTH * HEIGHT * 4 :], np.uint8).reshape(HEIGHT, WIDTH, 4)
    image = bpy.data.images.new("Screenshot", WIDTH, HEIGHT)
    image.pixels = np.dstack([bgrx[::-1, :, 2::-1] / 255, np.ones((HEIGHT, WIDTH))]).ravel()
    image.file_format = "PNG"
    image.save(filepath=str(OUTPUT))


if __name__ == "__main__":
    script = steps(Path(sys.argv[-1]))
    bpy.app.timers.register(lambda: next(script, None), first_interval=1.0)
