import bpy
import numpy as np
import pytest
from small_scenes import assert_hand_plays, box, made, over, perform, points, read

from handful.addon.curves import curves_of, key_points
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skeleton import BONES, PARENTS
from handful.engine.hand.skinning import bone_ends


@pytest.fixture(autouse=True)
def prop(scene):
    return box(select=True)


@pytest.mark.parametrize(("unit", "size"), [(1, 1), (0.01, 1), (1, 2.5)])
def test_blender_deforms_both_hands_as_the_engine_does(scene, unit, size):
    scene.unit_settings.scale_length = unit
    scene.frame_set(7)
    for track in perform(read(hand_size=size), sides=("right", "left")).hands:
        assert_hand_plays(track, 7, unit)


def test_bones_are_manos_and_end_at_the_fingertips():
    [track] = perform(sides=("left",)).hands
    [rig] = made("rig")
    bones = [rig.pose.bones[f"left_{name}"] for name in BONES]
    assert len(rig.pose.bones) == 16
    assert [bones.index(bone.parent) if bone.parent else -1 for bone in bones] == list(PARENTS)
    ends = over(range(1, 22), lambda: [(bone.head, bone.tail) for bone in bones])
    np.testing.assert_allclose(ends, bone_ends(track.model, track.transforms()), atol=1e-5)


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_turn_about_x_curls_each_finger_towards_the_palm(side):
    perform(sides=(side,))
    [rig] = made("rig")
    axes = [rig.data.bones[f"{side}_{name}"].matrix_local.col[0][:3] for name in BONES]
    np.testing.assert_allclose(axes, bundled_hand(side).curl_axes, atol=1e-4)


def test_curves_do_not_flip_while_the_wrist_turns_right_round():
    perform(frames=61, turn=13.0)
    for curve in curves_of(made("rig")[0]):
        assert np.abs(np.diff(key_points(curve)[:, 1])).max() < 0.2


def test_the_skin_is_ready_to_render():
    perform()
    [skin], model = made("skin"), bundled_hand("right")
    mesh = skin.data
    assert not mesh.validate()
    assert sum(len(face.vertices) == 4 for face in mesh.polygons) == len(model.quads)
    assert all(face.use_smooth for face in mesh.polygons)
    np.testing.assert_allclose([corner.uv for corner in mesh.uv_layers[0].data[:4]], model.quad_uvs[0], atol=1e-6)
    assert mesh.materials[0].name == "Handful Skin"
    assert skin.find_armature() == made("rig")[0]


def test_the_take_is_named_and_marked(scene, prop):
    scene.frame_set(240)
    perform(read("pick up the 100% {box}", seed=3))
    [rig] = made("rig")
    assert (rig["handful_prompt"], rig["handful_seed"], rig["handful_source"]) == (
        "pick up the 100% {box}",
        3,
        "scripted",
    )
    assert rig.animation_data.action.name == "Right Hand: pick up the 100% {box} (3)"
    assert [(marker.name, marker.frame) for marker in scene.timeline_markers] == [("contact", 244), ("lift", 255)]
    assert (scene.frame_current, scene.frame_end) == (240, 260)
    assert list(bpy.context.view_layer.objects.selected) == [prop]
    assert len(bpy.data.scenes) == 1


def test_the_hand_is_posed_as_soon_as_it_is_baked():
    [track] = perform().hands
    np.testing.assert_allclose(points(made("skin")[0]), track.vertices()[0], atol=1e-5)


def test_hands_do_not_go_into_a_collection_that_is_switched_off():
    perform()
    bpy.context.view_layer.layer_collection.children["Handful"].exclude = True
    box("Other", location=(3, 0, 0), select=True)
    perform()
    assert sum(rig.visible_get() for rig in made("rig")) == 1
