"""The choice of source and of models, from the operators to a stand-in for the engine."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import pytest
from small_scenes import box, made, make_clip, snapshot, takes

import handful
from handful.addon.ui import panel
from handful.addon.ui.animate import HANDFUL_OT_animate
from handful.addon.worker.client import WORKER
from handful.engine.errors import HandfulError

PROMPT = "pick up the box"

# Writes down what the engine gets in Blender's process, and then what it gets in the worker's.
AS_AN_EXTENSION = """
import json, sys, time, bpy
bpy.ops.preferences.addon_enable(module=(package := "bl_ext.user_default.handful"))
try:
    from bl_ext.user_default.handful.addon import generate
    from bl_ext.user_default.handful.addon.worker.client import WORKER

    def in_worker(context, job):
        WORKER.submit(job.subject, job.request)
        while not WORKER.poll():
            time.sleep(0.02)

    bpy.context.preferences.addons[package].preferences.models = "//models"
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
    answers = []
    for generate.run in (generate.run, in_worker):
        try:
            bpy.ops.handful.animate(prompt="pick it up", source="LEARNED")
        except RuntimeError as error:
            answers.append(str(error).strip())
    with open(sys.argv[2], "w") as file:
        json.dump(answers, file)
finally:
    bpy.ops.preferences.addon_disable(module=package)
"""
ECHOING_ENGINE = """
from .errors import HandfulError

def warm_up():
    pass

def animate(subject, request, progress=None):
    raise HandfulError(f"{request.source} from {request.models}")
"""


@pytest.fixture
def requests(scene, monkeypatch):
    """What the engine has been asked. Its clips are learned unless scripted ones are asked for."""
    asked = []

    def engine(subject, request):
        asked.append(request)
        clip = make_clip(SimpleNamespace(subject=subject, request=request))
        return replace(clip, source="scripted" if request.source == "scripted" else "learned")

    monkeypatch.setattr("handful.engine.animate.animate", engine)
    box(select=True)
    return asked


@pytest.fixture
def preferences(scene):
    """The entry that Blender makes when it enables an add-on."""
    addons = bpy.context.preferences.addons
    addon = addons.new()
    addon.module = "handful"
    yield addon.preferences
    addons.remove(addon)


def drawn(panel_class):
    """The layout on which a panel has drawn itself."""
    layout, context = MagicMock(), MagicMock(scene=bpy.context.scene)
    layout.panel.return_value = (MagicMock(), None)
    context.region.width, context.preferences.system.ui_scale = 300, 1
    panel_class.draw(SimpleNamespace(layout=layout, split_layout=lambda: layout), context)
    return layout


def test_the_options_offer_three_sources(scene):
    drawn(panel.HANDFUL_PT_options).prop.assert_any_call(scene.handful, "source")
    for owner in (scene.handful.bl_rna, bpy.ops.handful.animate.get_rna_type()):
        assert owner.properties["source"].enum_items.keys() == ["AUTO", "LEARNED", "SCRIPTED"]


def test_a_script_gets_auto_and_the_bundled_models_whatever_the_call_before(requests, tmp_path):
    bpy.ops.handful.animate(prompt=PROMPT, source="LEARNED", models=str(tmp_path))
    bpy.ops.handful.animate(prompt=PROMPT)
    assert [(request.source, request.models) for request in requests] == [("learned", tmp_path), ("auto", None)]


@pytest.mark.parametrize(("choice", "maker"), [("AUTO", "learned"), ("LEARNED", "learned"), ("SCRIPTED", "scripted")])
def test_a_saved_take_remembers_the_choice_and_shows_the_maker(requests, tmp_path, choice, maker):
    bpy.ops.handful.animate(prompt=PROMPT, source=choice)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.handful.another_take()
    bpy.ops.handful.another_take()
    assert [request.source for request in requests] == [choice.lower()] * 3
    assert takes()[0].source == made("rig")[0]["handful_source"] == maker
    drawn(panel.HANDFUL_PT_take).label.assert_any_call(text=f"Motion: {maker.title()}")


def test_the_argument_comes_before_the_preference_and_no_take_remembers_either(requests, preferences, tmp_path):
    preferences.models = str(tmp_path / "preferred")
    bpy.ops.handful.animate(prompt=PROMPT)
    bpy.ops.handful.animate(prompt=PROMPT, models=str(tmp_path / "given"))
    bpy.ops.handful.another_take()
    bpy.ops.handful.another_take(models=str(tmp_path / "given"))
    preferences.models = ""
    bpy.ops.handful.another_take()
    assert [request.models for request in requests] == [*[tmp_path / "preferred", tmp_path / "given"] * 2, None]


def test_the_button_hands_the_panel_and_the_preference_to_the_worker(scene, preferences, monkeypatch, tmp_path):
    box(select=True)
    scene.handful.source, preferences.models = "LEARNED", str(tmp_path)
    monkeypatch.setattr(WORKER, "submit", submit := MagicMock(side_effect=HandfulError("Seen.")))
    # Without a window Blender never invokes an operator.
    monkeypatch.setattr(HANDFUL_OT_animate, "execute", lambda self, context: self.invoke(context, None))
    with pytest.raises(RuntimeError, match="Seen"):
        bpy.ops.handful.animate()
    request = submit.call_args.args[1]
    assert (request.source, request.models) == ("learned", tmp_path)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_relative_folders_are_made_absolute(requests, preferences, monkeypatch, tmp_path):
    preferences.models = "//preferred/"
    before = snapshot()
    with pytest.raises(RuntimeError, match="save the file first"):
        bpy.ops.handful.animate(prompt=PROMPT)
    assert snapshot() == before

    (tmp_path / "shots").mkdir()
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shots" / "shot.blend"))
    for given in ("", "//../given", "given"):
        bpy.ops.handful.animate(prompt=PROMPT, models=given)
    assert all(request.models.is_absolute() for request in requests)
    expected = [tmp_path / "shots" / "preferred", tmp_path / "given", tmp_path / "given"]
    assert [request.models.resolve() for request in requests] == expected


def test_a_blend_holds_no_folder_of_models(requests, preferences, tmp_path):
    preferences.models = str(tmp_path / "private-preferred")
    bpy.ops.handful.animate(prompt=PROMPT)
    bpy.ops.handful.keep_take()
    bpy.ops.handful.another_take(models=str(tmp_path / "private-given"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
    contents = (tmp_path / "shot.blend").read_bytes()
    assert PROMPT.encode() in contents
    assert b"private-" not in contents


def test_an_extension_has_the_preference_in_both_processes(tmp_path):
    root, installed = Path(handful.__file__).parent, tmp_path / "extensions" / "user_default" / "handful"
    patterns = ("__init__.py", "blender_manifest.toml", "addon/**/*.py", "engine/**/*.py", "assets/language/**/*.txt")
    for path in (path for pattern in patterns for path in root.glob(pattern)):
        copy = installed / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())
    (installed / "engine" / "animate.py").write_text(ECHOING_ENGINE)
    command = [sys.executable, "-c", AS_AN_EXTENSION, tmp_path / "shot.blend", tmp_path / "answers.json"]
    subprocess.run(command, env={**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}, check=True, timeout=300)
    assert json.loads((tmp_path / "answers.json").read_text()) == [f"Error: learned from {tmp_path / 'models'}"] * 2
