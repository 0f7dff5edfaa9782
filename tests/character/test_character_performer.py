"""A character as the performer from the start."""

import bpy
import numpy as np
import pytest
from character_shots import SHOULDERS, animate, assert_carries, can, smplx_name, transfer, walk
from harness import characters
from mathutils import Vector

from handful.addon import generate
from handful.addon.scene.own_motion import Following
from handful.addon.takes import store
from handful.engine.arrays import length, transform
from handful.engine.request import Request
from handful.engine.shot import retries as attempts

RIM = np.array([(0.033 * np.cos(turn), 0.033 * np.sin(turn), 0.06) for turn in np.linspace(0, 2 * np.pi, 40)])


def read():
    return generate.prepare(bpy.context, Request("pick it up"))


def test_the_can_goes_to_the_mouth_of_a_character_who_walks(mixamo, scene):
    character, prop = mixamo(), can((-0.3, -0.75, 1.05))
    walk(character, speed=0.4)
    take, head = animate("drink from the can"), character.armature.pose.bones[character.bones["head"]]
    lips = head.bone.matrix_local.inverted() @ Vector((0, 161, 10))  # on the mannequin, in its armature's space
    gaps, places = [], []
    for frame in range(take.start, take.end + 1):
        scene.frame_set(frame)
        mouth = character.armature.matrix_world @ head.matrix @ lips
        gaps.append(length(transform(np.array(prop.matrix_world), RIM) - mouth).min())
        places.append(prop.matrix_world.translation[:])
    places, sipping = np.array(places), np.array(gaps) < 0.025
    assert sipping.sum() > 15 and np.ptp(places[sipping, 1]) > 0.15
    assert np.ptp(places[: take.holds[0].first - take.start], axis=0).max() < 1e-3
    assert transfer(character).faults == []
    assert_carries(character, prop, take.start, take.end, step=6)


def test_a_selected_character_is_no_part_of_the_prop_and_no_obstacle(mixamo, scene):
    character = mixamo()
    character.stand(np.array([0.5, 0, 1.44]), heading=-np.pi / 2)
    prop = can((0.15, 0, 1.1))
    for obj in (*character.skins, character.armature):
        obj.select_set(True)
    bpy.context.view_layer.objects.active = character.armature
    job = read()
    assert (list(job.pieces), job.request.stage.objects) == ([prop.name], ())
    assert job.request.stage.performer.forward == pytest.approx([-1, 0, 0], abs=1e-5)
    assert job.request.scale == pytest.approx(1.15, abs=0.04)

    scene.handful_character.performs = False
    assert read().request.stage.performer is None and len(read().request.stage.objects) > 0


def test_who_performs(scene):
    character = characters.humanoid("Hero", smplx_name, characters.joints())
    prop = can((0, -0.4, 1.1))
    assert read().request.stage.performer.landmark("left_shoulder") == pytest.approx(character.place("left_upper_arm"))
    prop.location.y = 2.8  # behind it, and a walk away
    assert read().request.stage.performer.name == "Hero"
    scene.handful_character.legs = 0
    assert read().request.stage.performer is None
    scene.handful_character.legs, prop.location.y = 1, 3.4
    assert read().request.stage.performer is None
    prop.location.y = 0.4
    scene.handful_character.armature = character.armature
    mouth = bpy.data.objects.new("Mouth", None)
    scene.collection.objects.link(mouth)
    mouth.parent, mouth.location = character.armature, (0, -0.2, 1.7)
    assert read().request.stage.performer.landmark("mouth") == pytest.approx([0, -0.2, 1.7], abs=1e-5)


def test_a_prop_that_hangs_on_a_bone_is_keyed_without_its_character(scene):
    character, prop = characters.humanoid("Hero", smplx_name, characters.joints()), can()
    prop.parent, prop.parent_type, prop.parent_bone = character.armature, "BONE", "pelvis"
    assert read().roots == [prop.session_uid]


def test_a_walker_carries_the_prop_on_to_the_end_of_the_shot_but_never_moves_a_keyed_one(scene):
    character, prop = characters.humanoid("Hero", smplx_name, characters.joints()), can((-0.3, -0.75, 1.05))
    walk(character, speed=0.4)
    scene.frame_end = 150
    assert animate().end == 150
    scene.frame_set(150)
    assert length(np.array(prop.matrix_world.translation) - character.place("chest")) < 0.6

    scene.frame_set(1)
    keyed = can((0.3, -0.75, 1.05), "Other Can")
    for frame, height in ((30, 1.11), (45, 1.3)):
        keyed.location.z = height
        keyed.keyframe_insert("location", frame=frame)
    request = Request("", hand="left")
    clip = generate.run(bpy.context, generate.prepare(bpy.context, request, following=Following(30, 46)))
    held = slice(clip.hands[0].contacts[0].first + 3, clip.hands[0].contacts[0].last)  # once the fingers have closed
    shifts = clip.parts[0].motion[:, :3, 3]
    assert np.ptp(shifts, axis=0) == pytest.approx([0, 0, 0.19], abs=1e-3)
    assert np.ptp((clip.hands[0].wrist_position - shifts)[held], axis=0).max() < 0.005


@pytest.mark.parametrize("placed", [False, True])
def test_a_character_that_stands_in_for_the_performer_is_not_in_its_way(mixamo, scene, placed):
    prop, character = can(), mixamo()
    character.armature.location.x, scene.handful_character.performs = 9, False
    if placed:
        bpy.ops.object.add(type="CURVE", location=SHOULDERS * [1, 1, 0])  # an older file's wire figure
        bpy.context.object["handful_role"] = "performer"
        prop.select_set(True)
    stood = animate("grab the can").actors[0].place
    character.stand(SHOULDERS)
    transfer(character)
    bpy.ops.handful.another_take()
    assert store.load(scene)[-1].actors[0].place == pytest.approx(stood)


@pytest.mark.fresh_clips
def test_a_walker_may_not_carry_the_prop_through_a_post(mixamo, scene, monkeypatch):
    monkeypatch.setattr(attempts, "ATTEMPTS", 1)
    character = mixamo()
    character.stand(SHOULDERS + np.array([0, 0.45, 0]))
    walk(character, speed=0.5)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -3.2, 0.3), scale=(2, 0.1, 1))
    scene.handful_character.armature = character.armature
    can()
    with pytest.raises(RuntimeError, match="runs into 'Cube'"):
        animate()


def test_time_stretching_and_render_levels_leave_the_hand_on_the_prop(mixamo, scene):
    scene.render.frame_map_new, scene.render.use_simplify, scene.render.simplify_subdivision = 200, True, 0
    prop, character = can(), mixamo()
    character.stand(SHOULDERS)
    walk(character)
    character.skins[-1].modifiers.new("Smooth", "SUBSURF").render_levels = 1
    scene.frame_set(41)
    take = animate()
    assert take.start == 21 and transfer(character).faults == []
    assert_carries(character, prop, 2 * take.start, 2 * take.end + 40, step=16)
