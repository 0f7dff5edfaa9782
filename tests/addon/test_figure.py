"""Add Performer: the bundled body, where it stands, and that it performs."""

import bpy
import numpy as np
import pytest
from small_scenes import box, choose, points, read, snapshot, takes, wire_figure

from handful.addon.character.mappings import read_anatomy
from handful.addon.grasps import job as grasp_job
from handful.addon.scene.performer import WORK_HEIGHT
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skeleton import FINGERS, SIDES
from handful.engine.reference.request import GraspRequest
from handful.engine.scene.performer import EASY_REACH


def add_performer():
    assert bpy.ops.handful.add_performer() == {"FINISHED"}
    return bpy.context.object


def test_it_is_a_character_with_the_floating_hands_fingers(scene):
    figure = add_performer()
    mapping, bones = read_anatomy(scene, figure).mapping, figure.data.bones
    assert (mapping["spine"], mapping["head"], mapping["left_clavicle"]) == ("spine_01", "head", "clavicle.L")
    for side in SIDES:
        hand = bundled_hand(side)
        lengths = [bones[name].length for finger in FINGERS for name in mapping.arm(side).fingers[finger]]
        assert lengths == pytest.approx(np.linalg.norm(hand.tails - hand.joints, axis=1)[1:], abs=1e-5)


def test_its_skin_is_sound_symmetric_and_wholly_bound(scene):
    figure = add_performer()
    [skin] = figure.children
    assert not skin.data.validate()
    assert [sum(each.weight for each in vertex.groups) for vertex in skin.data.vertices] == pytest.approx(
        np.ones(len(skin.data.vertices)), abs=1e-5
    )
    mirror = np.diag([-1, 1, 1, 1])
    for bone in figure.data.bones:  # as Paste Pose Flipped needs them
        twin = figure.data.bones[bpy.utils.flip_name(bone.name)]
        np.testing.assert_allclose(mirror @ bone.matrix_local @ mirror, twin.matrix_local, atol=1e-3)


@pytest.mark.parametrize(
    ("bone", "end", "towards"),
    [("forearm.R", "hand.R", "upper_arm.R"), ("shin.L", "foot.L", "thigh.L"), ("index_01.R", "index_03.R", "hand.R")],
)
def test_a_hinge_folds_about_its_x_axis(scene, bone, end, towards):
    bones = add_performer().pose.bones
    before = (bones[end].tail - bones[towards].head).length
    bones[bone].rotation_quaternion = (1, 1.5, 0, 0)
    bpy.context.view_layer.update()
    assert (bones[end].tail - bones[towards].head).length < 0.75 * before


FURNITURE = {
    "Floor": ((6, 6, 0.1), (0, 0, -0.8)),
    "Table": ((1, 0.4, 0.7), (0, 0, -0.35)),
    "Board": ((1, 0.4, 0.03), (0, 0, -0.015)),
    "Stool": ((0.3, 0.3, 0.3), (0, 0.55, -0.6)),
    "Ground": ((6, 6, 0.1), (0, 0, -0.05)),
}


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize(
    ("furniture", "floor"),
    [("", -WORK_HEIGHT), ("Board", -WORK_HEIGHT), ("Table", -0.7), ("Floor Board Stool", -0.75), ("Ground", 0)],
)
def test_it_stands_on_the_floor(scene, furniture, floor, unit):
    scene.unit_settings.scale_length = unit
    for name in furniture.split():
        box(name, *np.divide(FURNITURE[name], unit))
    box(select=True, scale=(1 / unit,) * 3)
    figure = add_performer()
    skin = points(figure.children[0]) * unit
    assert (skin[:, 2].min(), np.ptp(skin[:, 2])) == (pytest.approx(floor, abs=1e-4), pytest.approx(1.77, abs=0.02))
    assert (figure.location * unit)[:2] == pytest.approx([0, EASY_REACH], abs=1e-4)


def test_without_a_prop_it_stands_at_the_cursor(scene):
    scene.cursor.location = (1, 2, 3)
    add_performer()
    scene.cursor.location = (2, 2, 3)
    assert add_performer().location[:] == (2, 2, 3)  # the first, which was selected, is no prop


def test_a_refusal_leaves_the_scene_alone(scene):
    box(size=(0, 0, 0), select=True)
    before = snapshot()
    with pytest.raises(RuntimeError):
        bpy.ops.handful.add_performer()
    assert (snapshot(), scene.handful_character.armature) == (before, None)


def test_it_performs_after_it_is_moved_turned_and_scaled(scene):
    prop = box("Tin", size=(0.05, 0.05, 0.1), select=True)
    wire_figure()
    scene.handful_character.performs = False
    figure = add_performer()
    figure.location, figure.rotation_euler.z, figure.scale = (0.45, 0, -1), -np.pi / 2, (1.1,) * 3
    choose(prop)
    performer = read().request.stage.performer
    assert (performer.heading, performer.hand_scale) == pytest.approx((-np.pi / 2, 1.1), abs=0.02)
    bpy.ops.handful.animate(prompt="pick it up")
    assert (takes()[-1].character, takes()[-1].faults) == (figure, [])


def test_it_is_never_taken_for_the_prop(scene):
    box("Tin", select=True)
    figure = add_performer()
    for selected in (figure, *figure.children):
        choose(selected)
        assert read("pick up the tin").subject.name == "Tin"
    bpy.data.objects.remove(bpy.data.objects["Tin"])
    with pytest.raises(RuntimeError, match="Select the mesh"):
        bpy.ops.handful.animate(prompt="pick it up")


def test_it_says_where_reference_grasps_come_from(scene):
    prop = box(select=True)
    add_performer()
    choose(prop)
    stage = grasp_job.prepare(bpy.context, GraspRequest()).request.stage
    assert stage.performer.position == pytest.approx([0, EASY_REACH, 0], abs=1e-5)
    assert not (*stage.objects, *stage.background)


def test_it_is_one_undo_step(scene):
    box(select=True)
    bpy.ops.ed.undo_push()
    before = snapshot()
    bpy.ops.handful.add_performer("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert (snapshot(), bpy.context.scene.handful_character.armature) == (before, None)


def test_it_takes_over_from_floating_hands(scene):
    prop = box("Tin", size=(0.05, 0.05, 0.1), select=True)
    bpy.ops.handful.animate(prompt="pick it up")
    assert takes()[-1].character is None
    choose(prop)
    figure = add_performer()
    bpy.ops.handful.another_take()
    assert (takes()[-1].character, takes()[-1].faults) == (figure, [])
