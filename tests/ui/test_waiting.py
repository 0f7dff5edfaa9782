"""A job from a button, and what the user does meanwhile. The worker's answer is a stand-in."""

from dataclasses import replace
from types import SimpleNamespace

import bpy
import pytest
from small_scenes import box, key, made, make_clip, snapshot, takes
from ticks import tick

import handful
from handful.addon.character.transfer import key_characters
from handful.addon.ui.animate import HANDFUL_OT_animate
from handful.addon.ui.snap import HANDFUL_OT_snap
from handful.addon.ui.wait import WAIT
from handful.addon.worker.client import WORKER
from handful.engine.errors import HandfulError


@pytest.fixture
def press(scene, button, monkeypatch):
    asked = []

    def start(task, subject, request=None):
        monkeypatch.setattr(WORKER, "task", task)
        asked.append(SimpleNamespace(subject=subject, request=request))

    monkeypatch.setattr(WORKER, "start", start)
    monkeypatch.setattr(WORKER, "poll", lambda: make_clip(asked[-1]))
    scene.handful.prompt, scene.handful.keying = "pick it up", "DENSE"
    return lambda cls=HANDFUL_OT_animate: button(cls)


@pytest.fixture
def prop(scene):
    return box(select=True)


def edit(prop):
    prop.data.vertices[0].co.x += 0.002
    prop.data.update()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda prop: setattr(prop, "location", (0.01, 0, 0)), "was changed"),
        (edit, "was changed"),
        (lambda prop: prop.modifiers.new("Bevel", "BEVEL"), "was changed"),
        (lambda prop: key(prop, "location", {1: (0, 0, 0), 9: (0, 0, 1)}), "was changed"),
        (lambda prop: bpy.data.objects.remove(prop), "left the scene"),
    ],
)
def test_a_change_to_the_prop_is_kept_and_the_clip_is_not(press, prop, change, words):
    operator = press()
    change(prop)
    before = snapshot()
    assert tick(operator) == {"CANCELLED"}
    assert (snapshot(), WAIT.task) == (before, None)
    assert words in operator.reports[0]


def test_scrubbing_renaming_and_other_work_do_not_cost_the_clip(scene, press, prop):
    key(prop, "location", {1: (0, 0, 0), 90: (0, 0, 1)})
    scene.frame_set(1)
    operator = press()
    scene.frame_set(50)
    prop.name = "Renamed"
    box("Another", centre=(1, 0, 0), select=True)
    assert tick(operator) == {"FINISHED"}
    assert (takes()[0].start, scene.frame_current) == (1, 50)


def test_snap_does_not_overwrite_a_pose_that_was_made_meanwhile(press, prop):
    bpy.ops.handful.add_hand()
    operator, finger = press(HANDFUL_OT_snap), made("rig")[0].pose.bones[2]
    finger.rotation_euler.x = 1
    WORKER.poll = object
    assert tick(operator) == {"CANCELLED"}
    assert finger.rotation_euler.x == 1 and "was changed" in operator.reports[0]


def test_a_clip_waits_for_the_user_to_leave_edit_mode(press, prop):
    operator = press()
    bpy.ops.object.mode_set(mode="EDIT")
    assert (tick(operator), prop.mode, WAIT.delay) == ({"PASS_THROUGH"}, "EDIT", "Ready: go to Object Mode")
    assert not bpy.ops.handful.animate.poll()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert tick(operator) == {"FINISHED"}


def test_a_clip_that_was_asked_for_in_edit_mode_does_not_wait(press, prop):
    bpy.ops.object.mode_set(mode="EDIT")
    assert tick(press()) == {"FINISHED"}


def test_a_clip_waits_for_its_own_scene_even_if_another_has_the_prop(scene, press, prop):
    operator, other = press(), scene.copy()
    with bpy.context.temp_override(scene=other):
        assert tick(operator) == {"PASS_THROUGH"}
    assert tick(operator) == {"FINISHED"}
    assert "handful_takes" in scene and "handful_takes" not in other


def test_a_deleted_scene_ends_the_wait(scene, press, prop):
    operator = press()
    bpy.context.window.scene = scene.copy()
    bpy.data.scenes.remove(scene)
    assert tick(operator) == {"CANCELLED"}
    assert "scene was deleted" in operator.reports[0]


def escape(operator):
    assert operator.modal(bpy.context, SimpleNamespace(type="ESC", value="PRESS")) == {"CANCELLED"}


def cancel_button(operator):
    bpy.ops.handful.cancel()
    assert tick(operator) == {"CANCELLED"}


def new_file(operator):
    bpy.ops.wm.read_homefile(use_empty=True)


def disable_and_enable(operator):
    handful.unregister()
    handful.register()


@pytest.mark.parametrize("ending", [escape, cancel_button, new_file, disable_and_enable])
def test_every_ending_tidies_up_once_and_frees_the_buttons(press, prop, ending):
    operator, tidied = press(), []
    WAIT.at_end(tidied.append, True)
    ending(operator)
    assert (tidied, takes()) == ([True], [])
    assert bpy.ops.handful.animate.poll()


def test_a_clip_whose_character_has_faults_is_drawn_again_in_the_same_wait(scene, press, prop, monkeypatch):
    def with_a_fault(*arguments):
        return replace(key_characters(*arguments), faults=["An elbow is in the table."])

    def refuse():
        raise HandfulError("No clip passed the check.")

    monkeypatch.setattr("handful.addon.bake.take.key_characters", with_a_fault)
    monkeypatch.setattr("handful.addon.attempts.MOST_REDRAWS", 2)
    operator, before = press(), snapshot()
    assert (tick(operator), tick(operator), snapshot(), WAIT.task) == (
        {"PASS_THROUGH"},
        {"PASS_THROUGH"},
        before,
        "animate",
    )
    monkeypatch.setattr(WORKER, "poll", refuse)
    assert tick(operator) == {"FINISHED"}
    assert (takes()[0].faults, scene.handful.seed, WAIT.task) == (["An elbow is in the table"], 0, None)


def test_a_change_to_a_named_target_is_kept_and_the_clip_is_not(scene, press, prop):
    tray = box("Tray", centre=(0.2, 0, 0))
    scene.handful.prompt = "put it on the tray"
    operator = press()
    tray.location.x = 0.1
    assert tick(operator) == {"CANCELLED"} and '"Tray" was changed' in operator.reports[0]
