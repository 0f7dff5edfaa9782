"""Buttons leave their renders to another Blender."""

import bpy
import numpy as np
from PIL import Image
from small_scenes import box, key, snapshot
from ticks import ESCAPE, finish

from handful.addon.ui.grasp_result import HANDFUL_OT_render_grasp_sheet, HANDFUL_OT_save_grasp_poses
from handful.addon.ui.wait import WAIT
from handful.addon.ui.waiting import WaitingOperator


def test_another_blender_renders_what_this_one_would(scene, button, monkeypatch, tmp_path):
    prop = box(select=True)
    key(prop, "location", {1: (0, 0, 0.5), 9: (0, 0, 1)})
    prop.location = (0.2, 0, 0)  # and left unkeyed
    bpy.ops.handful.grasps(count=1)
    before, options = snapshot(), {"size": 64, "draft": True}
    bpy.ops.handful.render_grasp_sheet(filepath=str(tmp_path / "here.png"), **options)
    monkeypatch.setattr(HANDFUL_OT_render_grasp_sheet, "invoke", WaitingOperator.invoke)  # past the file browser

    operator = button(HANDFUL_OT_render_grasp_sheet, filepath=str(tmp_path / "there.png"), **options)
    process = WAIT.worker.process
    assert operator.modal(bpy.context, ESCAPE) == {"CANCELLED"} and process.poll() is not None
    assert [path.name for path in tmp_path.iterdir()] == ["here.png"]

    operator = button(HANDFUL_OT_render_grasp_sheet, filepath=str(tmp_path / "there.png"), **options)
    assert (finish(operator), snapshot()) == ({"FINISHED"}, before)
    here, there = (np.array(Image.open(tmp_path / name), float) for name in ("here.png", "there.png"))
    assert np.abs(here - there).mean() < 1

    assert finish(button(HANDFUL_OT_save_grasp_poses, draft=True)) == {"FINISHED"}
    assert [tuple(action.preview.image_size) for action in bpy.data.actions if action.asset_data] == [(128, 128)]
