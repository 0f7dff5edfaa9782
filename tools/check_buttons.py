"""Click the Handful tab's buttons in a windowed Blender, and undo and redo each. It exits with 1 on a failure.

    xvfb-run -s "-screen 0 1000x1800x24" blender --enable-event-simulate --python tools/check_buttons.py

The extension must be installed, with SAM's weights. The screen is tall so that no panel needs scrolling.
"""

from __future__ import annotations

import sys
from pathlib import Path

import addon_utils
import bpy

sys.path.append(str(Path(__file__).parent))

import window as ui
from window import Steps


def one_step(action: Steps, name: str) -> Steps:
    ui.call("ed.undo_push")
    before = ui.state()
    yield from action
    yield from ui.finished()
    after = ui.state()
    assert after != before, f"{name} did nothing"
    yield from ui.tap("Z", ctrl=True)
    ui.assert_state(before, f"After undoing {name}")
    yield from ui.tap("Z", ctrl=True, shift=True)
    ui.assert_state(after, f"After redoing {name}")
    print("Passed:", name)


def button(words: str, across: float = 0.45) -> Steps:
    yield from one_step(ui.press(words, across), words)


def dialog(words: str, across: float = 0.45) -> Steps:
    """A button that opens a file browser."""
    windows = bpy.context.window_manager.windows
    yield from ui.press(words, across)
    yield from ui.until(lambda: len(windows) == 2)
    yield 1.0
    with bpy.context.temp_override(window=windows[1], area=windows[1].screen.areas[0]):
        bpy.ops.file.cancel()
    yield from ui.until(lambda: len(windows) == 1)
    print("Passed:", words)


def animate() -> Steps:
    yield from ui.fill("prompt", "pick up the mug")
    yield from button("handful.animate")
    yield from button("keep_take", ui.RIGHT)
    for keep, across in (("NOTHING", 0.45), ("GRASP", 0.25), ("MOTION", 0.65)):
        yield from button(f"keep='{keep}'", across)
    yield from button("use_take")
    yield from button("delete_take", ui.RIGHT)
    ui.window().scene.handful.follow = True
    yield from button("handful.animate")
    ui.window().scene.handful.follow = False
    yield from button("mark_working_end")
    yield from button("add_performer")
    ui.window().view_layer.objects.active.children[0].select_set(True)
    ui.call("object.delete")


def side_by_side() -> Steps:
    ui.window().scene.handful_compare.count = 2
    ui.call("ed.undo_push")
    before = ui.state()
    yield from ui.press("compare_takes", 0.3)
    yield from ui.finished()
    assert ui.window().screen.is_animation_playing
    ui.call("handful.close_takes")  # during playback, the search for a button lags behind the pointer
    ui.assert_state(before, "After comparing takes")
    yield 0.5
    yield from ui.press("which='AGAIN'")
    yield from ui.finished()
    ui.call("handful.pick_take", "INVOKE_DEFAULT")
    yield from ui.finished()
    assert ui.state()["takes"] != before["takes"], "pick_take did nothing"
    yield from ui.tap("Z", ctrl=True)
    ui.assert_state(before, "After undoing pick_take")
    print("Passed: side by side")


def character() -> Steps:
    addon_utils.enable("rigify", default_set=True)
    ui.call("object.armature_human_metarig_add")
    armature = ui.window().scene.handful_character.armature = ui.window().view_layer.objects.active
    armature.location = (0, 0.4, -1.1)
    yield from ui.unfold("Character")
    yield from button("find_bones", 0.3)
    yield from button("handful.transfer")
    yield from button("show_hands")
    yield from button("remove_transfer", ui.RIGHT)


def output() -> Steps:
    yield from ui.unfold("Preview and Export")
    yield from button("set_up_preview")
    yield from button("remove_preview", ui.RIGHT)
    yield from dialog("suffix='.fbx'")
    yield from ui.unfold("Hand Model")
    yield from dialog("import_mano")


def grasps() -> Steps:
    ui.only_the_mug()
    ui.window().scene.handful_grasps.count = 3
    yield from ui.unfold("Reference Grasps")
    for words in ("handful.grasps", "step=1", "number=3", "style='MAP'", "select_grasp", "save_grasp_poses"):
        yield from button(words)
    yield from button("style='POINTS'", 0.7)
    yield from dialog("render_grasp_sheet")
    yield from button("delete_grasps", ui.RIGHT)
    yield from ui.unfold("Snap")
    yield from button("side='RIGHT'", 0.7)
    yield from button("handful.snap")


def live_snap() -> Steps:
    """Move the selected hand, which has hold of the mug, and cancel; then move it and undo."""
    live, x, y = ui.addon("ui.live_snap").LIVE, ui.area().x + 200, ui.area().y + 100
    ui.window().scene.handful_grasps.live = True
    ui.call("ed.undo_push")
    before = ui.state()
    for ending in ("ESC", "RET"):
        yield from ui.tap("G")
        yield from ui.move(x + 10, y)
        yield from ui.until(lambda: ui.state()["Right Hand"][0][2:] != before["Right Hand"][0][2:])
        yield from ui.tap(ending, (x + 10, y))
        yield from ui.until(lambda: not live.is_at_work)
        for _ in range(2 if ending == "RET" else 0):
            yield from ui.tap("Z", ctrl=True)
        ui.assert_state(before, f"After a drag that ended with {ending}")
    ui.window().scene.handful_grasps.live = False
    print("Passed: live snap")


def choose_object() -> Steps:
    yield from ui.press("choose_object")
    yield from ui.outlined()
    yield from ui.drag(ui.on_photo(285, 125), ui.on_photo(555, 392))
    yield from ui.tap("LEFTMOUSE", ui.on_photo(450, 300))
    yield from ui.tap("LEFTMOUSE", ui.on_photo(200, 300), ctrl=True)
    yield from ui.tap("LEFTMOUSE", ui.on_photo(30, 30))
    yield from ui.tap("Z", ctrl=True)
    yield from ui.outlined()
    yield from ui.tap("RET")


def photo() -> Steps:
    settings = ui.window().scene.handful_photo
    settings.filepath, settings.alternatives = str(ui.EXAMPLES / "held_mug.jpg"), 2
    yield from ui.unfold("Photo")
    yield from one_step(choose_object(), "choose_object")
    marks = ui.addon("ui.photo_settings").read_marks(ui.window().scene.handful_photo)
    assert max(abs(found - drawn) for found, drawn in zip(marks.box, (285, 125, 555, 392))) < 3, marks
    assert [inside for *_, inside in marks.clicks] == [True, False], marks
    for words in ("handful.reconstruct", "show_alternative"):
        yield from button(words)
    ui.window().scene.camera = None
    yield from button("use_photo_camera")
    assert ui.area().spaces.active.region_3d.view_perspective == "CAMERA"
    yield from ui.press("view_photo")
    assert ui.area().spaces.active.region_3d.view_perspective != "CAMERA"
    yield from button("clear_marks", ui.RIGHT)


def steps() -> Steps:
    ui.unfold_subpanels()
    yield from ui.open_tab()
    ui.only_the_mug()
    for panel in (animate, side_by_side, character, output, grasps, live_snap, photo):
        yield from panel()
    ui.call("wm.quit_blender")


if __name__ == "__main__":
    ui.run(steps())
