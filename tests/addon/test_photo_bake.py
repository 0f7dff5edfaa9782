"""A reconstruction in the scene."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from small_scenes import add, box, choose, points, read, snapshot

import handful
from handful.addon import names
from handful.addon.photo import record
from handful.addon.photo.bake import bake
from handful.addon.preview.encode import render_scene
from handful.addon.preview.studio import light
from handful.engine.arrays import transform
from handful.engine.photo.placement import hand_track

KINDS = ("objects", "meshes", "pointclouds", "armatures", "cameras", "images", "materials", "node_groups", "scenes")


def blocks():
    return [block for kind in KINDS for block in getattr(bpy.data, kind)]


def member(role):
    return record.member(record.current(bpy.context), role)


def cloud_points():
    cloud = member("cloud")
    local = [point.vector[:] for point in cloud.data.attributes["position"].data]
    return transform(np.array(cloud.matrix_world), np.array(local))


def assert_shows(result, number, unit=1.0, place=(0, 0, 0)):
    solid, to_world = result.alternatives[number - 1], handful.camera_to_world(result)
    expected = (solid.vertices, solid.points, hand_track(result, solid).vertices()[0])
    for baked, wanted in zip((points(member(None)), cloud_points(), points(member("skin"))), expected):
        np.testing.assert_allclose((baked - place) * unit, transform(to_world, wanted), atol=2e-5)


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_all_of_it_stands_at_the_cursor_at_real_size(scene, reconstruction, unit):
    scene.unit_settings.scale_length, scene.cursor.location = unit, (1, 2, 3)
    collection = bake(bpy.context, reconstruction)
    assert sorted(obj.type for obj in collection.objects) == ["ARMATURE", "CAMERA", "MESH", "MESH", "POINTCLOUD"]
    assert [*scene.collection.children] == [collection]
    assert_shows(reconstruction, 1, unit, (1, 2, 3))
    assert {"right_wrist", "right_thumb3"} <= set(member("rig").pose.bones.keys())
    confidence = [point.value for point in member("cloud").data.attributes[names.CONFIDENCE].data]
    np.testing.assert_allclose(confidence, reconstruction.alternatives[0].confidence, atol=1e-6)
    assert all(block.users for block in blocks())


@pytest.mark.parametrize("frame", [(1920, 800), (1080, 1920), (640, 480)])
def test_the_camera_lines_up_with_its_background_and_the_users_shot_stays(scene, reconstruction, frame):
    scene.camera = own = add("Own", bpy.data.cameras.new("Own"))
    scene.render.resolution_x, scene.render.resolution_y = frame
    bake(bpy.context, reconstruction)
    assert (scene.camera, scene.render.resolution_x, scene.render.resolution_y) == (own, *frame)
    [background] = member("camera").data.background_images
    assert (background.frame_method, background.image.size[:], background.image.filepath) == ("FIT", (640, 480), "")
    shares = np.array([world_to_camera_view(scene, member("camera"), Vector(at))[:2] for at in cloud_points()[::500]])
    pixels = (shares - 0.5) * [1, -1] * frame / min(frame[0] / 640, frame[1] / 480) + [320, 240]
    expected = reconstruction.photo.camera.project(reconstruction.alternatives[0].points[::500])
    np.testing.assert_allclose(pixels, expected, atol=0.01)
    bpy.ops.handful.use_photo_camera()
    assert (scene.camera, scene.render.resolution_x, scene.render.resolution_y) == (member("camera"), 640, 480)


@pytest.mark.parametrize("role", ["cloud", None], ids=["points", "mesh"])
def test_it_renders_in_the_photos_colours(scene, reconstruction, role):
    collection = bake(bpy.context, reconstruction)
    assert scene.camera == member("camera")
    for obj in collection.objects:
        obj.hide_render = obj != member(role)
    light(scene, samples=2)
    scene.camera, scene.render.resolution_percentage, scene.cycles.use_denoising = member("camera"), 10, False
    seen = reconstruction.mask[5::10, 5::10]
    red, green, blue = np.median(render_scene(scene)[seen], axis=0)
    assert min(green, blue) > 1.3 * red, "the mug is teal"


def test_alternatives_are_kept_in_the_file_with_the_users_edits(scene, reconstruction, tmp_path):
    bake(bpy.context, reconstruction)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert member("camera").data.background_images[0].image.size[:] == (640, 480)
    copy = member(None).copy()
    copy.data = own = copy.data.copy()
    record.current(bpy.context).objects.link(copy)
    member("rig").pose.bones["right_index1"].rotation_euler.x = 0.123

    bpy.ops.handful.show_alternative()
    assert_shows(reconstruction, 2)
    assert copy.data == own
    bpy.ops.handful.show_alternative()
    assert member("rig").pose.bones["right_index1"].rotation_euler.x == pytest.approx(0.123, abs=1e-5)
    with pytest.raises(RuntimeError, match="from 1 to 2"):
        bpy.ops.handful.show_alternative(number=3)
    record.current(bpy.context)[names.PHOTO]["version"] += 1
    with pytest.raises(RuntimeError, match="update Handful"):
        bpy.ops.handful.show_alternative()


def test_deleting_the_objects_frees_all_their_data(scene, reconstruction):
    choose(*bake(bpy.context, reconstruction).objects)
    bpy.ops.object.delete()
    bpy.data.orphans_purge(do_recursive=True)
    assert blocks() == [scene]
    assert not bpy.ops.handful.show_alternative.poll()


def test_it_steps_aside_from_what_stands_at_the_cursor(scene, reconstruction):
    box(size=(2, 2, 2), centre=(0, 0, 0))
    for across in (2, 4):
        bake(bpy.context, reconstruction)
        assert_shows(reconstruction, 1, place=(across, 0, 0))


def test_generate_takes_the_mesh_as_a_prop_and_the_hand_as_no_obstacle(scene, reconstruction):
    choose(*bake(bpy.context, reconstruction).objects)
    job = read()
    assert len(job.subject.whole.faces) == len(reconstruction.alternatives[0].faces)
    assert job.request.stage.objects == ()


def test_a_bake_that_fails_leaves_the_scene_as_it_was(scene, reconstruction, monkeypatch):
    box(select=True)
    bpy.ops.object.mode_set(mode="EDIT")
    before = snapshot(), blocks(), scene.camera
    monkeypatch.setattr(record, "save", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bake(bpy.context, reconstruction)
    assert (snapshot(), blocks(), scene.camera) == before
