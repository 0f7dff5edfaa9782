"""Generate, Another Take and Kept Takes key the characters who perform."""

import bpy
import numpy as np
import pytest
from character_shots import SHOULDERS, animate, can, places, smplx_name, strips
from harness import characters

from handful.addon import generate, names
from handful.addon.curves import strip_curves
from handful.addon.takes import store
from handful.engine.errors import HandfulError
from handful.engine.request import Request


@pytest.fixture
def anna(scene):
    character = characters.humanoid("Anna", smplx_name, characters.joints(droop=1.0))
    character.stand(SHOULDERS)
    return character


@pytest.fixture
def ben(scene):
    character = characters.humanoid("Ben", smplx_name, characters.joints(droop=1.0))
    character.stand(SHOULDERS * [1, -1, 1], heading=np.pi)
    return character


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def wrist(character, take):
    return places(character, range(take.start, take.end + 1, 8), ["right_hand"])[:, 0]


def assert_performs(character, take):
    """The character has one strip, and its wrist ends where the floating one does."""
    end = places(character, [take.end], ["right_hand"])[0, 0]
    rig = take.hands["right"]
    assert np.linalg.norm(end - rig.matrix_world @ rig.pose.bones[0].head) < 0.03
    assert (len(strips(character)), rig.hide_render) == (1, True)


def test_every_way_to_a_take_keys_its_character_once(anna):
    can((-0.15, 0.05, 0))
    select(anna.armature)
    first = animate("pick up the can")
    assert_performs(anna, first)
    played = wrist(anna, first)
    bpy.ops.handful.transfer()
    bpy.ops.handful.keep_take()
    bpy.ops.handful.another_take()
    assert_performs(anna, store.load(bpy.context.scene)[-1])
    assert np.abs(wrist(anna, first) - played).max() > 0.005
    bpy.ops.handful.use_take(index=0)
    assert_performs(anna, first)
    np.testing.assert_allclose(wrist(anna, first), played, atol=1e-3)


def test_a_clip_for_the_other_hand_leaves_an_edited_arm_as_it_is(anna, scene):
    can((-0.22, 0.05, 0)), can((0.22, 0.05, 0), "Tin")
    select(anna.armature)
    first = animate("pick up the can")
    [strip], finger = strips(anna), anna.bones["right_pinky1"]
    next(curve for curve in strip_curves(strip) if finger in curve.data_path).keyframe_points[-1].co.y += 0.3
    frames, parts = range(1, 130, 8), ["right_forearm", "right_hand", "right_pinky3"]
    before = places(anna, frames, parts)
    scene.frame_set(20)
    second = animate("pick up the tin", hand="AUTO")
    assert (second.moved, second.hands["right"]) == (["left"], first.hands["right"])
    np.testing.assert_allclose(places(anna, frames, parts), before, atol=1.5e-3)
    end, rig = places(anna, [second.end], ["left_hand"])[0, 0], second.hands["left"]
    assert np.linalg.norm(end - rig.matrix_world @ rig.pose.bones[0].head) < 0.03


def test_a_character_that_refuses_its_keys_leaves_the_scene_as_it_was(anna, scene, monkeypatch):
    def refuse(*arguments):
        raise HandfulError("No.")

    prop = can((-0.15, 0.05, 0))
    monkeypatch.setattr("handful.addon.character.transfer._astray", refuse)
    with pytest.raises(RuntimeError, match="No"):
        animate("pick up the can")
    assert (prop.animation_data, strips(anna), store.load(scene), list(bpy.data.actions)) == (None, [], [], [])
    assert not any(map(names.role, bpy.data.objects))


@pytest.mark.parametrize(
    ("prompt", "cast"),
    [
        ("Anna gives the can to Ben", ["Anna", "Ben"]),
        ("Ben gives the can to Anna", ["Ben", "Anna"]),
        ("give the can to Ben", ["Anna", "Ben"]),
        ("Ben picks up the can", ["Ben"]),
    ],
)
def test_the_characters_that_the_prompt_names_are_cast(anna, ben, prompt, cast):
    can((0, 0.05, 0))
    select()
    stage = generate.prepare(bpy.context, Request(prompt)).request.stage
    assert [performer.name for performer in (stage.performer, *stage.partners)] == cast
    in_the_way = {mesh.name for mesh in (*stage.objects, *stage.background)}
    assert in_the_way == (set() if "Anna" in cast else {skin.name for skin in anna.skins})


def test_floating_hands_give_to_the_only_character(ben):
    can((0, 0, 0))
    stage = generate.prepare(bpy.context, Request("give the can to Ben")).request.stage
    assert ([partner.name for partner in stage.partners], stage.performer) == (["Ben"], None)


def test_a_characters_selected_root_control_is_no_prop(anna, ben):
    can((0, 0.05, 0))
    anna.armature.parent = root = bpy.data.objects.new("Root", None)
    bpy.context.scene.collection.objects.link(root)
    bpy.context.view_layer.update()
    select(root)
    job = generate.prepare(bpy.context, Request("Anna gives the can to Ben"))
    assert (job.subject.name, list(job.characters)) == ("Can", ["", "Ben"])
