"""Takes onto characters, judged on the meshes and bones that Blender evaluates."""

import bpy
import numpy as np
import pytest
from character_shots import (
    SHOULDERS,
    animate,
    assert_carries,
    can,
    places,
    smplx_name,
    strips,
    transfer,
    unreal_joints,
    unreal_name,
    walk,
)
from harness import characters
from harness.character_measures import measure

from handful.addon.curves import curves_of, key_points, strip_curves
from handful.engine.arrays import length


def keyed_bones(character):
    return {curve.data_path.split('"')[1] for strip in strips(character) for curve in strip_curves(strip)}


def state(character):
    animation = character.armature.animation_data
    tracks = (
        [(track.name, [strip.mute for strip in track.strips]) for track in animation.nla_tracks] if animation else None
    )
    hidden = [(obj.hide_get(), obj.hide_render) for obj in bpy.context.scene.objects]
    return tracks, animation and animation.action, hidden, len(bpy.data.actions), len(bpy.data.scenes)


def test_rigify_carries_through_its_controls_and_keeps_an_unkeyed_fk_pose(rigify, scene):
    prop, take, character = can(), animate("pick up the can, then put it down"), rigify()
    character.stand(SHOULDERS)
    bones = character.armature.pose.bones
    bones["upper_arm_parent.R"]["IK_FK"] = 1.0
    bones["upper_arm_fk.R"].rotation_quaternion = bones["f_index.02.R"].rotation_quaternion = (0.96, 0.28, 0, 0)
    character.armature.update_tag()
    outside = (take.start - 3, take.start, take.end + 20)
    posed = [part for part in character.bones if not part.startswith("left") or part[5:] in ("thigh", "shin", "foot")]
    before, users = places(character, outside), places(character, outside, posed)

    assert bpy.ops.handful.transfer(armature="rig") == {"FINISHED"}
    assert_carries(character, prop, take.start, take.end, step=6)
    np.testing.assert_allclose(places(character, outside, posed), users, atol=1e-3)
    assert "hand_ik.R" in keyed_bones(character)
    assert not any(bone.startswith(("DEF", "ORG", "MCH", "f_index.01.L")) for bone in keyed_bones(character))

    scene.frame_set(take.holds[0].first)
    bpy.ops.handful.remove_transfer(armature="rig")
    np.testing.assert_allclose(places(character, outside), before, atol=1e-5)
    assert not character.armature.animation_data.nla_tracks


def test_a_walk_cycle_plays_as_before_and_the_arm_never_jumps(mixamo, scene):
    prop, scene.frame_current = can(), 40
    take, character = animate("pick up the can, then put it down"), mixamo()
    character.stand(SHOULDERS)
    walk(character)
    action, keys = character.armature.animation_data.action, [key_points(c) for c in curves_of(character.armature)]
    outside, during = (1, 20, 39, take.end + 20, take.end + 400), range(take.start - 2, take.end + 14)
    before, other_arm = places(character, outside), places(character, during, ["left_hand"])
    scene.handful_character.gaze = scene.handful_character.trunk = scene.handful_character.legs = 0

    assert transfer(character).faults == []
    assert_carries(character, prop, take.start, take.end, step=6)
    np.testing.assert_allclose(places(character, outside), before, atol=1e-4)
    np.testing.assert_allclose(places(character, during, ["left_hand"]), other_arm, atol=1e-4)
    arm = places(character, during, ["right_upper_arm", "right_forearm", "right_hand", "right_index4"])
    assert length(np.diff(arm, 2, axis=0)).max() < 0.04
    assert (arm[take.holds[0].first - during[0], 1, 2] < SHOULDERS[2] - 0.05).all()  # the elbow hangs
    [pushed] = [s for track in character.armature.animation_data.nla_tracks for s in track.strips if s.action == action]
    assert all(np.array_equal(key_points(curve), old) for curve, old in zip(strip_curves(pushed), keys, strict=True))
    assert all("Right" in bone for bone in keyed_bones(character))
    assert np.mean([len(curve.keyframe_points) for curve in strip_curves(strips(character)[0])]) < len(during) / 3


def test_a_second_transfer_replaces_an_untouched_strip_and_removal_restores_all(mixamo, scene):
    can(), animate()
    character = mixamo()
    character.stand(SHOULDERS)
    character.armature.pose.bones[character.bones["right_forearm"]].rotation_quaternion = (0.96, 0, 0.28, 0)
    before, floating = places(character, [50]), [obj for obj in scene.objects if obj.get("handful_role")]
    transfer(character)
    assert all(obj.hide_get() and obj.hide_render for obj in floating)
    first, posed = state(character), places(character, [5, 50])
    transfer(character)
    assert state(character) == first
    np.testing.assert_allclose(places(character, [5, 50]), posed, atol=1e-4)

    [edited] = strips(character)
    strip_curves(edited)[0].keyframe_points[1].co.y += 0.1
    assert "muted" in transfer(character).notes[0]
    assert edited.mute and len(strips(character)) == 1

    bpy.ops.handful.remove_transfer()
    np.testing.assert_allclose(places(character, [50]), before, atol=1e-5)
    assert not any(obj.hide_get() or obj.hide_render for obj in floating)


def test_a_drink_for_another_face_gets_a_note_until_the_character_performs_it(mixamo, scene):
    can(), animate("drink from the can")
    character = mixamo()
    character.stand(SHOULDERS)
    assert "another face" in transfer(character).notes[0]
    scene.handful_character.armature = character.armature
    bpy.ops.handful.another_take()
    assert len(strips(character)) == 1
    assert all(obj.hide_get() and obj.hide_render for obj in scene.objects if obj.get("handful_role"))
    assert not transfer(character).notes


def test_chained_takes_with_two_hands_and_the_users_edit(mixamo, scene):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.08), scale=(0.24, 0.12, 0.16))
    prop, first = bpy.context.object, animate("pick up the box with both hands", hand="BOTH")
    scene.frame_set(first.end + 10)
    last, character = animate("put it down", hand="AUTO"), mixamo()
    character.stand(SHOULDERS)
    for obj in (prop, *last.rigs):
        obj.delta_location.x = 0.05
    assert transfer(character).faults == []
    assert len(strips(character)) == 1
    assert_carries(character, prop, first.start, last.end, step=9)


def test_a_hand_of_three_fingers_in_an_a_pose_with_a_twist_bone(scene):
    prop, take = can(), animate()
    parts = {part: joint for part, joint in unreal_joints().items() if "ring" not in part and "pinky" not in part}
    character = characters.humanoid("Hero", unreal_name, parts, stubs=True)
    characters.clothe(character, {part: place for part, (_, place) in parts.items()}, 0.0105, 0.006, body=False)
    character.armature.scale = (0.9,) * 3
    character.stand(SHOULDERS)
    transfer(character)
    assert_carries(character, prop, take.start, take.end)
    assert "lowerarm_twist_01_r" in keyed_bones(character)


def test_a_rig_with_no_mesh_in_centimetres_leans_to_a_far_prop_and_says_when_it_cannot_reach(scene):
    prop = can()
    prop.location, prop.scale, scene.unit_settings.scale_length = 100 * prop.location, (100,) * 3, 0.01
    take = animate()
    character = characters.humanoid("Hero", smplx_name, characters.joints(), stubs=True)
    character.armature.scale = (100,) * 3
    character.stand(100 * (SHOULDERS + np.array([0, 0.32, 0])))
    outcome = transfer(character)
    assert outcome.faults == [] and "no skin" in outcome.notes[0] and "spine1" in keyed_bones(character)
    joints = places(character, [take.end], [f"right_{digit}3" for digit in characters.DIGITS])[0]
    local = [prop.matrix_world.inverted() @ type(prop.location)(joint) for joint in joints]
    assert max(abs(np.hypot(joint.x, joint.y) - 0.033 - 0.012) for joint in local) < 0.016

    character.armature.location.y += 55
    assert "move the character nearer" in transfer(character).faults[0]
    character.armature.location.y += 100
    before = state(character)
    with pytest.raises(RuntimeError, match=r"too short at frame \d+, even leaning, so move the character to the prop"):
        bpy.ops.handful.transfer(armature="Hero")
    assert state(character) == before


def test_an_override_of_a_linked_animated_character_keeps_its_transfer(mixamo, scene, tmp_path):
    character, source = mixamo(), bpy.data.collections.new("Hero")
    walk(character)
    for obj in (character.armature, *character.skins):
        source.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {source})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, wanted):
        wanted.collections = ["Hero"]
    scene = bpy.context.scene
    scene.collection.children.link(wanted.collections[0])
    can((0, -0.4, 1.1))
    take = animate()
    with pytest.raises(RuntimeError, match="make an editable library override"):
        bpy.ops.handful.transfer(armature="Mixamo")
    wanted.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if wanted.collections[0] in scene.collection.children[:]:
        scene.collection.children.unlink(wanted.collections[0])
    character = characters.Character(scene.objects["Mixamo"], character.bones)
    before = places(character, [-20])
    bpy.ops.handful.transfer(armature="Mixamo")

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    character = characters.Character(bpy.context.scene.objects["Mixamo"], character.bones)
    assert character.armature.override_library
    assert_carries(character, bpy.context.scene.objects["Can"], take.start, take.end)
    np.testing.assert_allclose(places(character, [-20]), before, atol=1e-4)
    bpy.ops.handful.transfer(armature="Mixamo")
    assert len(strips(character)) == 1


def test_a_constraint_that_fights_the_keys_is_named_and_bad_input_is_refused(scene):
    can(), animate()
    character = characters.humanoid("Hero", smplx_name, characters.joints())
    character.stand(SHOULDERS)
    for name, words in (("Nobody", "no object"), ("Can", "not the armature"), ("Right Hand", "not the armature")):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.handful.transfer(armature=name)
    limit = character.armature.pose.bones["right_elbow"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x = limit.use_limit_y = limit.use_limit_z = True
    assert '"right_wrist" misses its place' in transfer(character).faults[0]

    bpy.ops.handful.find_bones()
    scene.handful_character.bones_of(character.armature).right_forearm = "left_knee"
    with pytest.raises(RuntimeError, match='"left_knee" does not hang under "right_shoulder"'):
        bpy.ops.handful.transfer()


def test_a_hand_that_hangs_below_a_table_comes_up_round_its_edge(scene):
    parts = characters.joints(droop=1.45)
    character = characters.humanoid("Hero", characters.mixamo_name, parts)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -0.6, 0.98), scale=(1.4, 0.8, 0.04))
    can((-0.1, -0.42, 1.0))
    take = animate()
    transfer(character)
    tips = places(character, range(take.start, take.holds[0].first), [f"right_{d}4" for d in characters.DIGITS])
    assert tips[0, :, 2].max() < 0.9 and (tips[..., 2] > 1)[tips[..., 1] < -0.2].all()


def test_long_fingers_stay_outside_a_thin_walled_cup_on_the_way_in(rigify, scene):
    bpy.ops.mesh.primitive_cylinder_add(
        vertices=12, radius=0.04, depth=0.11, location=(0, 0, 0.055), end_fill_type="NOTHING"
    )
    prop = bpy.context.object
    prop.modifiers.new("Wall", "SOLIDIFY").thickness = 0.002
    take, character = animate("pick up the cup"), rigify()
    character.stand(SHOULDERS)
    assert transfer(character).faults == []
    frames = range(take.start + 10, take.holds[0].first + 1)
    assert measure(character.skins, {}, prop, frames).depths.max() < 0.004
