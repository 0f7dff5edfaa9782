"""A character's whole body acts. It is judged on the bones and meshes that Blender evaluates."""

import bpy
import numpy as np
import pytest
from character_shots import SHOULDERS, animate, can, places, smplx_name, strips, unreal_name, vrm_name, walk
from harness import characters
from judges.shots.reader import find_anatomy
from judges.shots.stance import footing_faults, read_stance
from mathutils import Matrix, Vector

from handful.addon.character.mappings import read_anatomy
from handful.addon.curves import bone_in, strip_curves
from handful.addon.takes import store
from handful.engine.arrays import length, unit

BONES = {"hips": "pelvis", "chest": "chest", "head": "head"} | {
    f"{side}_{part}": f"{part}.{side[0].upper()}"
    for side in ("left", "right")
    for part in ("upper_arm", "forearm", "hand", "thigh", "shin", "foot", "eye")
}
LEGS = [f"{side}_{part}" for side in ("left", "right") for part in ("thigh", "shin", "foot")]


@pytest.fixture
def sam(scene):
    """The bundled body, in an A pose on the origin."""
    bpy.ops.handful.add_performer()
    return characters.Character(bpy.context.object, BONES)


def block(name, low, high):
    bpy.ops.mesh.primitive_cube_add(size=1, location=np.add(low, high) / 2, scale=np.subtract(high, low))
    bpy.context.object.name = name


def keyed(character):
    return {bone_in(curve.data_path) for strip in strips(character) for curve in strip_curves(strip)}


def facing(character, part, frame):
    bpy.context.scene.frame_set(frame)
    bone = character.armature.pose.bones[character.bones[part]]
    return np.array((bone.matrix @ bone.bone.matrix_local.inverted()).to_3x3() @ Vector((0, -1, 0)))


def assert_stands_firm(character, take):
    scene = bpy.context.scene
    scene.frame_end = take.end
    stance = read_stance(scene, character.armature.name, find_anatomy(character.armature))
    assert (take.faults, list(footing_faults(stance))) == ([], [])


def assert_in_hand(character, prop, frame):
    wrist = places(character, [frame], ["right_hand"])[0, 0]
    assert length(np.array(prop.matrix_world.translation) - wrist) < 0.16


def test_the_eyes_and_the_head_lead_and_the_arms_start_and_end_at_ease(sam, scene):
    prop, spread = can((-0.3, -0.42, 0.95)), places(sam, [1], ["left_hand"])[0, 0]
    take = animate("pick up the can, then put it down")
    early = take.holds[0].first - 12
    way = unit(np.array(prop.location) - places(sam, [early], ["left_eye"])[0, 0])
    assert facing(sam, "left_eye", early) @ way > 0.96 > facing(sam, "head", early) @ way > -way[1] + 0.15
    (first, last), before = places(sam, [take.start, take.end + 30], ["left_hand", "right_hand"]), places(sam, [-50])
    assert np.abs(first[:, 0]).max() < 0.31 < spread[0]
    np.testing.assert_allclose(last, first, atol=2e-3)
    np.testing.assert_allclose(before, places(sam, [take.start]), atol=2e-3)
    assert_stands_firm(sam, take)
    bpy.ops.handful.remove_transfer()
    np.testing.assert_allclose(places(sam, [1], ["left_hand"])[0, 0], spread, atol=1e-5)
    assert not sam.armature.animation_data.nla_tracks


@pytest.mark.parametrize(
    ("amount", "bones"),
    [("gaze", ("head", "neck", "eye")), ("trunk", ("spine", "chest", "hand.L")), ("legs", ("pelvis", "thigh", "foot"))],
)
def test_an_amount_of_zero_leaves_its_bones_alone(sam, scene, amount, bones):
    can((-0.2, -0.36, 1.05))
    setattr(scene.handful_character, amount, 0)
    assert animate().faults == []
    assert not any(bone.startswith(bones) for bone in keyed(sam))
    assert len({"head", "chest", "pelvis"} & keyed(sam)) == 2


def test_the_head_comes_to_a_drink_and_tips_back(sam):
    can((-0.15, -0.4, 0.95))
    take = animate("drink from the can")
    frames = range(take.holds[0].first + 20, take.end - 20, 3)
    assert take.faults == [] and max(facing(sam, "head", frame)[2] for frame in frames) > 0.06
    assert places(sam, frames, ["head"])[:, 0, 1].min() < places(sam, [take.start], ["head"])[0, 0, 1] - 0.02


def test_it_crouches_for_the_floor_and_stands_up_with_the_prop(sam):
    prop = can((0.1, -0.7, 0))
    take = animate()
    hips = places(sam, [take.start, take.holds[0].first, take.end], ["hips"])[:, 0, 2]
    assert hips[1] < 0.6 * hips[0] and hips[2] > hips[0] - 0.03 and prop.matrix_world.translation.z > 0.9
    assert_stands_firm(sam, take)


def test_it_rises_on_its_toes_for_a_shelf_and_brings_the_prop_down(sam):
    block("Shelf", (-0.6, -0.75, 1.8), (0.6, -0.42, 1.83))
    prop = can((-0.1, -0.48, 1.83))
    take = animate()
    ankles = places(sam, [take.start, take.holds[0].first + 3, take.end], ["left_foot"])[:, 0, 2]
    assert ankles[1] > ankles[0] + 0.03 and ankles[2] == pytest.approx(ankles[0], abs=2e-3)
    assert prop.matrix_world.translation.z < 1.45
    head, shoulder, wrist = places(
        sam, range(take.holds[0].first, take.end), ["head", "right_upper_arm", "right_hand"]
    ).swapaxes(0, 1)
    assert length(wrist - head).min() > 0.2 and length((wrist - shoulder)[:, :2]).min() > 0.1
    assert_stands_firm(sam, take)


def test_it_walks_round_a_crate_and_the_next_take_goes_on_from_there(sam, scene):
    block("Crate", (0.8, -0.3, 0), (1.3, 0.3, 0.8)), block("Table", (2.4, -0.6, 0.86), (3.0, 0.6, 0.9))
    prop = can((2.55, 0, 0.9))
    first = animate()
    hips = places(sam, range(first.start, first.end, 3), ["hips"])[:, 0]
    assert hips[-1, 0] > 1.9 and np.abs(hips[np.abs(hips[:, 0] - 1.05) < 0.25, 1]).min() > 0.5
    assert_stands_firm(sam, first)
    scene.frame_set(first.end + 60)
    second = animate("put it down")
    assert second.faults == [] and places(sam, [first.end + 30, second.end + 99], ["hips"])[:, 0, 0].min() > 1.9
    assert_in_hand(sam, prop, first.end + 30)
    played = places(sam, range(1, second.end, 15))
    bpy.ops.handful.transfer()
    np.testing.assert_allclose(places(sam, range(1, second.end, 15)), played, atol=3e-3)


def test_a_prop_is_put_on_the_floor_beside_the_table_and_not_under_it(sam):
    block("Floor", (-4, -4, -0.1), (4, 4, 0)), block("Table", (-0.6, -0.9, 0.86), (0.6, -0.3, 0.9))
    prop = can((0, -0.45, 0.9))
    take = animate("put the can on the floor")
    bpy.context.scene.frame_set(take.end)
    x, y, z = prop.matrix_world.translation
    assert take.faults == [] and z == pytest.approx(0.06, abs=2e-3) and (abs(x) > 0.7 or y > -0.2)


def test_a_walk_is_fitted_into_the_seconds_that_are_asked_for(sam):
    prop = can((0, -1.8, 0.95))
    take = animate(seconds=3.5)
    assert take.end - take.start == 3.5 * bpy.context.scene.render.fps
    assert take.faults == []
    assert_in_hand(sam, prop, take.holds[0].first)


@pytest.mark.parametrize(("wall", "words"), [(False, "walks 3 m at most"), (True, "finds no way")])
def test_a_prop_that_it_cannot_get_to_is_refused(sam, scene, wall, words):
    if wall:
        block("Wall", (-9, -1.1, 0), (9, -1, 2.5))
    can((0, -2.5 if wall else -4, 0.9))
    with pytest.raises(RuntimeError, match=words):
        animate()
    assert (store.load(scene), sam.armature.animation_data) == ([], None)


@pytest.mark.parametrize("legs", ["seated", "keyed later"])
def test_legs_that_are_the_users_stay_as_they_are(sam, legs):
    bones = sam.armature.pose.bones
    for side in "LR":
        if legs == "seated":
            bones[f"thigh.{side}"].matrix_basis = Matrix.Rotation(-1.5, 4, "X")
            bones[f"shin.{side}"].matrix_basis = Matrix.Rotation(1.5, 4, "X")
        for frame, angle in ((400, 0), (420, 0.5)) if legs == "keyed later" else ():
            bones[f"thigh.{side}"].matrix_basis = Matrix.Rotation(angle, 4, "X")
            bones[f"thigh.{side}"].keyframe_insert("rotation_quaternion", frame=frame)
    frames = (1, 40, 60, 410)
    before = places(sam, frames, LEGS)
    bpy.context.scene.frame_set(1)
    can((-0.15, -0.72, 1.15))
    take = animate()
    assert take.faults == [] and "chest" in keyed(sam)
    np.testing.assert_allclose(places(sam, frames, LEGS), before, atol=1e-5)


def test_the_gaze_lies_over_the_users_own_nodding(mixamo, scene):
    character = mixamo()
    character.stand(SHOULDERS)
    walk(character)
    can((-0.3, 0.05, 0))
    take = animate("pick up the can, then put it down")
    frames = range(take.holds[0].first - 15, take.holds[0].first + 15)
    ways = np.array([facing(character, "head", frame) for frame in frames])
    bpy.ops.handful.remove_transfer()
    own = np.array([facing(character, "head", frame) for frame in frames])
    assert length(ways - own).min() > 0.2 and np.ptp(ways, axis=0).max() > 0.6 * np.ptp(own, axis=0).max()


def test_a_heavy_prop_is_leant_against(sam, scene):
    def lean(prompt):
        take = animate(prompt, hand="RIGHT")
        return places(sam, [take.end], ["head"])[0, 0, 1]

    can((-0.15, -0.42, 1.0))
    assert lean("pick up the 4 kg can") > lean("pick up the light can") + 0.01


def test_rigify_steps_and_crouches_through_its_controls(rigify, scene):
    character, prop = rigify(), can((0.5, -1.0, 0.3))
    take = animate()
    assert take.faults == [] and {"torso", "foot_ik.L", "head", "eyes"} <= keyed(character)
    assert not any(bone.startswith(("DEF", "ORG", "MCH")) for bone in keyed(character))
    assert_in_hand(character, prop, take.holds[0].first)
    feet = places(character, range(take.holds[0].first - 8, take.end), ["left_foot", "right_foot"])
    assert np.ptp(feet[..., :2], axis=0).max() < 0.03 and feet[..., 1].max() < -0.2


def biped_name(side, part):
    words = {"hips": "Pelvis", "chest": "Spine2", "upper_arm": "UpperArm", "shin": "Calf"}
    return " ".join(filter(None, ("Bip01", side[:1].upper(), words.get(part, part.title()))))


@pytest.mark.parametrize("namer", [characters.mixamo_name, unreal_name, vrm_name, smplx_name, biped_name])
def test_the_hips_the_neck_and_the_legs_are_found(scene, namer):
    character = characters.humanoid("Hero", namer, characters.joints(), stubs=True)
    chains, bones = read_anatomy(scene, character.armature).chains, character.bones
    assert (chains.hips, chains.back, chains.neck) == (bones["hips"], (bones["spine"], bones["chest"]), bones["neck"])
    for side, leg in chains.legs.items():
        assert (leg.thigh, leg.shin, leg.foot) == tuple(bones[f"{side}_{part}"] for part in ("thigh", "shin", "foot"))
    assert len(chains.legs) == 2


def test_arms_that_hang_from_the_neck_stay_with_the_chest_as_it_bends(scene):
    parts = {part: ("neck" if "clavicle" in part else above, at) for part, (above, at) in characters.joints().items()}
    character = characters.humanoid("Hero", biped_name, parts)
    can((-0.2, -0.4, 1.05))
    take = animate()
    joints = places(character, [take.start, take.holds[0].first], ["chest", "left_clavicle", "right_clavicle"])
    assert take.faults == [] and "Bip01 Neck" in keyed(character)
    np.testing.assert_allclose(*length(joints[:, 1:] - joints[:, :1]), atol=1e-3)


def test_hands_that_lie_on_a_table_stay_there_until_they_reach(sam, scene):
    for side, sign in (("L", 1), ("R", -1)):
        for bone, way in ((f"upper_arm.{side}", (0.2 * sign, -0.2, -1)), (f"forearm.{side}", (0, -1, 0))):
            posed = sam.armature.pose.bones[bone]
            turn = posed.y_axis.rotation_difference(Vector(way)).to_matrix().to_4x4()
            posed.matrix = Matrix.Translation(posed.head) @ turn @ Matrix.Translation(-posed.head) @ posed.matrix
            bpy.context.view_layer.update()
    own = places(sam, [1], ["left_hand", "right_hand"])[0]
    top = own[0, 2] - 0.06
    block("Table", (-0.7, -1.0, top - 0.04), (0.7, -0.22, top))
    can((-0.1, -0.66, top))
    take = animate("grab the can with the right hand")
    wrists = places(sam, range(1, take.holds[0].first), ["left_hand", "right_hand"])
    assert take.faults == [] and "chest" in keyed(sam)
    np.testing.assert_allclose(wrists[:, 0], np.tile(own[0], (len(wrists), 1)), atol=2e-3)
    assert wrists[:, 1, 1].max() < own[1, 1] + 0.004  # it does not draw back first
    assert wrists[:, 1, 2].max() < top + 0.2
