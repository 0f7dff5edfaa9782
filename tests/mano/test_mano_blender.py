"""MANO in Blender: baking, takes, photos and imported sequences."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from mano.look_alike import mano_arrays
from scipy.spatial.transform import Rotation

import handful
from handful import HandfulError, Request
from handful.addon import names
from handful.addon.generate import generate
from handful.addon.photo import record
from handful.addon.scene.hands import mano_of, read_betas
from handful.addon.ui.preferences import chosen_mano
from handful.engine.clip import HandTrack
from handful.engine.hand.choice import hand_model
from handful.engine.hand.mano import MANO_WRIST


@pytest.fixture
def chosen(scene, shaped, monkeypatch):
    monkeypatch.setenv("HANDFUL_MANO", str(shaped.path))
    scene.handful_mano.betas[: len(shaped.betas)] = shaped.betas


@pytest.fixture
def mug(scene, mug_path):
    bpy.ops.import_scene.gltf(filepath=str(mug_path))


def made(role):
    return [obj for obj in bpy.context.scene.objects if names.role(obj) == role]


def points(obj, frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


def assert_plays(track, frames, unit=1.0, within=1e-5):
    [skin] = [obj for obj in made("skin") if obj.parent[names.SIDE] == track.model.side]
    np.testing.assert_allclose([unit * points(skin, frame) for frame in frames], track.vertices(), atol=within)


def some(track, every):
    return HandTrack(track.model, track.pose[::every], track.wrist_position[::every])


def test_the_baked_skin_is_the_engines_with_no_script_to_run(chosen, mug, scene, folder, tmp_path):
    clip = generate(bpy.context, Request("pick up the mug", hand="left", keys="dense", mano=chosen_mano(bpy.context)))
    drivers = made("skin")[0].data.shape_keys.animation_data.drivers
    assert len(drivers) == 135 and all(curve.driver.is_simple_expression for curve in drivers)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
    assert folder.parent.name.encode() not in (tmp_path / "shot.blend").read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    assert_plays(some(clip.hands[0], 9), range(1, clip.frame_count + 1, 9))


def test_takes_keep_the_hand_until_its_shape_changes(chosen, mug, scene):
    bpy.ops.handful.animate(prompt="pick up the mug", source="SCRIPTED")
    [rig] = made("rig")
    bpy.ops.handful.another_take()
    assert made("rig") == [rig] and rig[names.MODEL] == "mano"
    scene.handful_mano.betas[1] = 1
    bpy.ops.handful.another_take()
    [rig] = made("rig")
    assert read_betas(rig)[1] == 1 and len(bpy.data.shape_keys) == 1

    end = scene.timeline_markers["lift"].frame + 60
    held = points(made("skin")[0], end)
    scene.handful_mano.betas[1] = -1
    bpy.ops.handful.animate(prompt="put it down")
    assert made("rig") == [rig]
    np.testing.assert_allclose(points(made("skin")[0], end), held, atol=1e-3)
    assert mano_of(rig, "elsewhere") == handful.Mano("elsewhere", read_betas(rig))
    with pytest.raises(HandfulError, match="is a MANO hand"):
        mano_of(rig, None)


def test_a_photo_bakes_on_mano(chosen, example_photo):
    bpy.ops.handful.reconstruct(filepath=str(example_photo[0]), mask=str(example_photo[1]), alternatives=1)
    assert made("rig")[0][names.MODEL] == "mano" and len(points(made("skin")[0])) == 778


def test_photos_of_format_1_still_open_and_step(scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "data" / "photo_version_1.blend"))
    collection = record.current(bpy.context)
    mesh, cloud, shown = record.member(collection, None), record.member(collection, "cloud"), []
    for _ in range(3):
        shown.append((record.load(collection).shown, mesh.data, cloud.data, points(made("skin")[0])))
        bpy.ops.handful.show_alternative()
    first, second, again = shown
    assert (first[0], second[0]) == (1, 2) and first[:3] == again[:3]
    assert first[1] != second[1] and first[2] != second[2]
    assert np.abs(first[3] - second[3]).max() > 1e-4
    np.testing.assert_allclose(first[3], again[3], atol=1e-5)


def sequence(folder, name="take.npz", **entries):
    np.savez(folder / name, **entries)
    return str(folder / name)


@pytest.fixture
def motion():
    random = np.random.default_rng(0)
    return random.normal(0, 0.5, (4, 16, 3)), random.normal(0, 0.2, (4, 3))


@pytest.mark.parametrize("unit", [1, 0.01])
def test_an_import_plays_smplxs_vertices_from_the_current_frame(chosen, scene, shaped, motion, tmp_path, unit):
    scene.unit_settings.scale_length, scene.frame_end = unit, 5
    scene.frame_set(10)
    (pose, shift), model = motion, hand_model(shaped, "left")
    path = sequence(tmp_path, global_orient=pose[:, 0], hand_pose=pose[:, 1:].reshape(4, 45), transl=shift, fps=20)
    assert bpy.ops.handful.import_mano(filepath=path, side="LEFT") == {"FINISHED"}
    assert (scene.frame_end, bpy.context.object) == (15, made("rig")[0])
    assert_plays(HandTrack(model, pose, shift + model.origin), [10, 11.5, 13, 14.5], unit)


def test_an_import_takes_its_options(scene, folder, motion, tmp_path):
    (pose, shift), arrays, model = motion, mano_arrays("right"), hand_model(folder, "right")
    path = sequence(tmp_path, pose=pose.reshape(4, 48), trans=shift)
    bpy.ops.handful.import_mano(filepath=path, mano=str(folder), pose="PCA", rest="FLAT", up="Y", fps=15)
    pose[:, 1:] = (pose[:, 1:].reshape(4, 45) @ arrays["hands_components"]).reshape(4, 15, 3)
    upright = Rotation.from_euler("x", 90, degrees=True)
    pose[:, 0] = (upright * Rotation.from_rotvec(pose[:, 0])).as_rotvec()
    assert_plays(HandTrack(model, pose, upright.apply(shift + model.origin)), [1, 3, 5, 7])


def test_with_no_mano_an_import_is_on_the_bundled_hand(scene, motion, tmp_path):
    pose, shift = motion
    bpy.ops.handful.import_mano(filepath=sequence(tmp_path, pose=pose.reshape(4, 48), trans=shift))
    assert_plays(HandTrack(hand_model(None, "right"), pose, shift + MANO_WRIST), [1, 2, 3, 4])


def test_our_own_clips_import_with_both_hands(chosen, scene, clip, tmp_path):
    scene.handful_mano.betas = [0] * 10
    handful.save_clip(clip, tmp_path / "clip.npz")
    bpy.ops.handful.import_mano(filepath=str(tmp_path / "clip.npz"))
    assert len(made("rig")) == 2
    for track in clip.hands:
        assert_plays(some(track, 40), range(1, clip.frame_count + 1, 40))


def test_a_refused_import_leaves_nothing(scene, tmp_path):
    with pytest.raises(RuntimeError, match="principal components"):
        bpy.ops.handful.import_mano(filepath=sequence(tmp_path, hand_pose=np.zeros((3, 6))))
    assert not bpy.data.objects and not bpy.data.collections


def test_the_import_is_in_the_file_menu_while_registered(scene):
    def entries():
        return [draw for draw in bpy.types.TOPBAR_MT_file_import.draw._draw_funcs if draw.__module__.endswith(".mano")]

    assert len(entries()) == 1
    handful.unregister()
    assert not entries()
