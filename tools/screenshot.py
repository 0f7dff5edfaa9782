"""Make the manual's docs/images/panel*.webp, in a windowed Blender that has the extension and SAM's weights.

    mkdir -p out/screen
    xvfb-run -s "-screen 0 1400x900x24 -nocursor -fbdir out/screen" \\
        blender --enable-event-simulate --python tools/screenshot.py -- out/screen
"""

from __future__ import annotations

import sys
from pathlib import Path

import bpy
from PIL import Image

sys.path.append(str(Path(__file__).parent))

import window as ui
from window import Steps

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(name: str, whole: bool = False) -> Steps:
    """The window, or only the viewport."""
    yield from ui.move(200, 400)
    yield 1.5
    picture, area = Image.fromarray(ui.pixels(Path(sys.argv[-1]))), ui.area()
    if not whole:
        bottom = picture.height - area.y
        picture = picture.crop((area.x, bottom - area.height, area.x + area.width, bottom))
    picture.save(IMAGES / f"{name}.webp", quality=85, method=6)


def raise_timeline() -> Steps:
    """So that it shows keys and markers."""
    edge = {"x": ui.area().x + ui.area().width // 2, "y": ui.area().y - 1}
    yield from ui.move(**edge)
    yield 0.5
    with bpy.context.temp_override(window=ui.window()):
        bpy.ops.screen.area_move(**edge, delta=50)


def animate() -> Steps:
    mug, scene = ui.only_the_mug(), ui.window().scene
    scene.handful.prompt, scene.frame_end = "drink from the mug, then put it down", 100
    ui.call("handful.add_performer")
    ui.addon("ui.selection").select_only(bpy.context, [mug])
    yield from ui.press("handful.animate")
    yield from ui.finished()
    scene.frame_set(scene.timeline_markers["lift"].frame + 10)
    ui.look((0.15, 0.3, 0.38), 1.7)
    yield from save("panel", whole=True)


def preview() -> Steps:
    yield from ui.unfold("Preview and Export")
    ui.call("handful.set_up_preview", "INVOKE_DEFAULT")
    ui.window().scene.frame_set(ui.window().scene.timeline_markers["lift"].frame + 10)
    yield from save("panel_export")
    ui.call("handful.remove_preview")


def grasps() -> Steps:
    ui.only_the_mug()
    ui.window().scene.handful_grasps.count = 5
    yield from ui.unfold("Reference Grasps")
    for words in ("handful.grasps", "style='MAP'"):
        yield from ui.press(words)
        yield from ui.finished()
    ui.look((0.08, 0, 0.06), 0.75, turn=-20)
    yield from save("panel_grasps")
    ui.call("handful.delete_grasps")


def photo() -> Steps:
    bpy.data.batch_remove(list(bpy.data.objects))
    ui.window().scene.handful_photo.source = "IMAGE"
    ui.window().scene.handful_photo.image = bpy.data.images.load(str(ui.EXAMPLES / "held_mug.jpg"))
    yield from ui.unfold("Photo")
    yield from ui.press("choose_object")
    yield from ui.outlined()
    yield from ui.drag(ui.on_photo(285, 125), ui.on_photo(555, 392))
    yield from ui.outlined()
    yield from save("panel_choose")
    yield from ui.tap("RET")
    yield from ui.press("handful.reconstruct")
    yield from ui.finished()
    ui.area().spaces.active.region_3d.view_camera_offset = (0.08, 0)
    yield from save("panel_photo")


def steps() -> Steps:
    yield from ui.open_tab()
    yield from raise_timeline()
    for picture in (animate, preview, grasps, photo):
        yield from picture()
    ui.call("wm.quit_blender")


if __name__ == "__main__":
    ui.run(steps())
