"""The tab as a whole. Blender draws nothing without a window, so the panels draw on a layout that takes notes."""

from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import pytest
from small_scenes import another_take, box, perform

from handful.addon import ui
from handful.addon.ui import polls
from handful.addon.ui.selection import first_prop
from handful.addon.worker.client import WORKER

PANELS = [cls for cls in ui.CLASSES if issubclass(cls, bpy.types.Panel)]
ICONS = set(bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys())


def test_only_the_main_job_is_open_and_comes_first():
    panels = [cls for cls in PANELS if not hasattr(cls, "bl_parent_id")]
    assert [cls.bl_label for cls in panels if "DEFAULT_CLOSED" not in cls.bl_options] == [panels[0].bl_label]


def test_everything_has_a_tooltip(scene):
    operators = [getattr(bpy.ops.handful, name).get_rna_type() for name in dir(bpy.ops.handful)]
    groups = [
        cls.bl_rna for cls in ui.CLASSES if issubclass(cls, (bpy.types.PropertyGroup, bpy.types.AddonPreferences))
    ]
    fields = [
        field
        for owner in (*operators, *groups)
        for field in owner.properties
        if field.is_runtime and not field.is_hidden
    ]
    choices = [item for field in fields if field.type == "ENUM" for item in field.enum_items]
    assert len(fields) > 100
    assert [thing.identifier for thing in (*operators, *fields, *choices) if not thing.description] == []


def test_every_panel_draws_with_operators_fields_and_icons_that_exist(scene, monkeypatch):
    monkeypatch.setattr(WORKER, "warm", lambda: None)
    box(select=True)
    perform()
    bpy.ops.handful.keep_take()
    another_take()
    layout, context = MagicMock(), MagicMock(scene=scene, view_layer=bpy.context.view_layer)
    layout.panel.return_value = (layout, layout)
    context.region.width, context.preferences.system.ui_scale, context.preferences.addons = 280, 1, {}
    for panel in PANELS:
        if not hasattr(panel, "poll") or panel.poll(context):
            panel.draw(SimpleNamespace(layout=layout, split_layout=lambda: layout), context)
    calls = [(name.rpartition(".")[2], arguments, options) for name, arguments, options in layout.mock_calls]
    operators = {arguments[0].removeprefix("handful.") for name, arguments, _ in calls if name == "operator"}
    assert {"animate", "use_take", "snap", "export"} <= operators <= set(dir(bpy.ops.handful))
    assert all(hasattr(*arguments) for name, arguments, _ in calls if name == "prop")
    assert {options["icon"] for *_, options in calls if "icon" in options} <= ICONS


def test_a_button_is_grey_without_its_input_but_a_script_gets_the_refusal(scene):
    reasons = {"grasps": "a prop", "reconstruct": "a photo", "find_bones": "armature", "remove_transfer": "no transfer"}
    with bpy.context.temp_override(**{polls.IN_PANEL: scene}):
        for name, words in reasons.items():
            with pytest.raises(RuntimeError, match=f"poll.*{words}"):
                getattr(bpy.ops.handful, name)()
    with pytest.raises(RuntimeError, match="Select the mesh"):
        bpy.ops.handful.grasps()


def test_the_panel_names_the_prop_while_a_hand_is_active(scene):
    prop = box(select=True)
    bpy.ops.handful.add_hand()
    assert first_prop(bpy.context) is None
    prop.select_set(True)
    assert first_prop(bpy.context) == prop
