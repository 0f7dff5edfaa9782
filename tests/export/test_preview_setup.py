"""Set Up Preview, in a scene that is the user's."""

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, key, made, over, perform, points, read, snapshot

from handful.addon.preview.camera import camera_matrices
from handful.addon.preview.encode import render_scene
from handful.addon.scene.units import metres_per_unit
from handful.engine.arrays import transform
from handful.engine.scene.stage import Stage

PARTS = ["Preview Camera", "Preview Fill", "Preview Floor", "Preview Key", "Preview Rim", "Preview Table"]


def studio():
    return sorted(obj.name for obj in made("studio"))


def assert_frames_well(scene, frames, objects):
    cloud = over(frames, lambda: np.concatenate([points(obj) for obj in objects])).reshape(-1, 3)
    intrinsics, to_camera = camera_matrices(scene)
    seen = transform(to_camera, cloud * metres_per_unit(scene)) @ intrinsics.T
    shares = seen[:, :2] / seen[:, 2:] / (2 * intrinsics[:2, 2])
    assert 0 < shares.min() < shares.max() < 1
    assert np.ptp(shares, axis=0).max() > 0.8


def test_it_frames_the_clip_and_then_reframes_with_no_second_set(scene):
    scene.unit_settings.scale_length, scene.frame_current = 0.01, 100
    scene.render.resolution_x, scene.render.resolution_y = 600, 900
    prop = box(scale=(100, 100, 100), select=True)
    perform()
    bpy.ops.handful.set_up_preview()
    assert (studio(), scene.frame_current, bpy.context.selected_objects) == (PARTS, 100, [prop])
    assert_frames_well(scene, range(100, 121), [prop, *made("skin")])
    assert points(scene.objects["Preview Table"])[:, 2].max() == pytest.approx(0, abs=0.05)

    data = snapshot()["data"]
    scene.objects["Preview Key"].data.energy = 9
    key(made("rig")[0], "location", {100: (0, 0, 0), 120: (40, 0, 30)})
    bpy.ops.handful.set_up_preview()
    assert (snapshot()["data"], scene.objects["Preview Key"].data.energy) == (data, 9)
    assert_frames_well(scene, range(100, 121), [prop, *made("skin")])


def test_the_users_camera_world_and_settings_stay_and_remove_restores_the_scene(scene):
    box(select=True)
    perform()
    camera = scene.camera = add("Mine", bpy.data.cameras.new("Mine"))
    world = scene.world = bpy.data.worlds.new("Mine")

    def settings():
        groups = (scene.render, scene.view_settings, scene.render.image_settings)
        return [repr(getattr(group, entry.identifier)) for group in groups for entry in group.bl_rna.properties]

    before, chosen = snapshot(), settings()
    bpy.ops.handful.set_up_preview()
    bpy.ops.handful.set_up_preview()
    assert (scene.camera.name, scene.world, settings()) == ("Preview Camera", world, chosen)
    bpy.ops.handful.remove_preview()
    assert (scene.camera, snapshot(), len(bpy.data.lights)) == (camera, before, 0)


def test_it_is_one_undo_step(scene):
    box(select=True)
    perform()
    bpy.ops.ed.undo_push()
    bpy.ops.handful.set_up_preview("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert (studio(), bpy.context.scene.camera, bpy.context.scene.world, len(made("rig"))) == ([], None, None, 1)


def test_the_next_clip_sees_no_table_or_floor(scene):
    prop = box(select=True)
    bpy.ops.handful.set_up_preview()
    choose(prop, *made("studio"))
    job = read("put it on the table")
    assert (studio(), job.request.stage.objects, list(job.pieces)) == (PARTS, (), ["Box"])


@pytest.mark.parametrize("mid_air", [False, True], ids=["on a desk", "in mid-air"])
def test_a_prop_that_needs_no_table_gets_none(scene, mid_air):
    box(select=True)
    bpy.ops.handful.set_up_preview()
    if not mid_air:
        box("Desk", (1, 1, 0.9), (0, 0, -0.45))
    perform(read(stage=Stage(mid_air=mid_air)))
    bpy.ops.handful.set_up_preview()
    assert studio() == PARTS[:-1]
    assert points(scene.objects["Preview Floor"])[0, 2] < (-0.5 if mid_air else -0.9)


def test_a_camera_that_the_user_has_keyed_is_not_moved(scene):
    box(select=True)
    bpy.ops.handful.set_up_preview()
    key(scene.camera, "location", {1: (1, 2, 3)})
    bpy.ops.handful.set_up_preview()
    assert scene.camera.location[:] == (1, 2, 3)


def test_with_nothing_to_look_at_it_adds_nothing(scene):
    with pytest.raises(RuntimeError, match="nothing to look at"):
        bpy.ops.handful.set_up_preview()
    assert not scene.objects


def test_a_render_shows_a_lit_hand(scene):
    box(select=True)
    perform()
    scene.render.engine, scene.render.resolution_percentage = "CYCLES", 5
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    bpy.ops.handful.set_up_preview()
    picture = render_scene(scene).astype(int)
    assert (picture[..., 0] - picture[..., 2] > 15).mean() > 0.004
    assert 40 < picture.mean() < 200


@pytest.fixture
def parts(scene):
    box(select=True)
    bpy.ops.handful.set_up_preview()
    return {obj.name.removeprefix("Preview "): obj for obj in made("studio")}


@pytest.mark.parametrize("home", ["own collection", "preview's collection"])
@pytest.mark.parametrize("name", ["A Light", "Preview Fill.001"])
def test_a_duplicate_is_the_users(scene, parts, home, name):
    light = parts["Fill"].copy()
    light.name, light.location = name, (1, 2, 3)
    (scene.collection if home == "own collection" else parts["Fill"].users_collection[0]).objects.link(light)
    for _ in range(2):
        bpy.ops.handful.set_up_preview()
        bpy.ops.handful.remove_preview()
        assert (sorted(scene.objects.keys()), light.location[:]) == (sorted(["Box", name]), (1, 2, 3))


WORK = {
    "Key": lambda obj: setattr(obj.data, "color", (1, 0, 0)),
    "Rim": lambda obj: setattr(obj, "location", (1, 2, 3)),
    "Fill": lambda obj: setattr(obj, "name", "Moon"),
    "Camera": lambda obj: setattr(obj.data.dof, "use_dof", True),
    "Table": lambda obj: setattr(obj.data.vertices[0], "co", (1, 2, 3)),
    "Floor": lambda obj: obj.active_material.node_tree.nodes.new("ShaderNodeTexChecker"),
}


@pytest.mark.parametrize("part", WORK)
def test_a_part_that_the_user_has_worked_on_stays(scene, parts, part):
    WORK[part](parts[part])
    bpy.ops.handful.set_up_preview()
    bpy.ops.handful.remove_preview()
    assert set(scene.objects) == {scene.objects["Box"], parts[part]}
    assert not made("studio")


def test_reframing_leaves_what_the_user_has_moved_or_reshaped(scene, parts):
    for part in ("Rim", "Table"):
        WORK[part](parts[part])
    key_light = parts["Key"].location.copy()
    scene.objects["Box"].location.x = 1
    bpy.ops.handful.set_up_preview()
    assert (parts["Rim"].location[:], parts["Table"].data.vertices[0].co[:]) == ((1, 2, 3), (1, 2, 3))
    assert parts["Key"].location.x == pytest.approx(key_light.x + 1, abs=1e-4)


def test_a_sky_that_the_user_has_changed_and_a_camera_that_a_marker_uses_stay(scene, parts):
    sky = scene.world
    sky.node_tree.nodes["Background"].inputs["Strength"].default_value = 3
    scene.timeline_markers.new("Cut").camera = parts["Camera"]
    bpy.ops.handful.remove_preview()
    assert (scene.world, scene.camera) == (sky, parts["Camera"])


def test_the_users_camera_comes_back_after_it_is_renamed(scene):
    box(select=True)
    camera = scene.camera = add("Mine", bpy.data.cameras.new("Mine"))
    bpy.ops.handful.set_up_preview()
    camera.name = "Shot 1"
    bpy.ops.handful.remove_preview()
    assert scene.camera == camera


@pytest.mark.parametrize("kind", ["LINK_COPY", "FULL_COPY"])
def test_removing_it_from_a_copy_of_the_scene_leaves_the_first_scene_its_own(scene, parts, kind):
    before = (scene.camera, scene.world, set(scene.objects))
    bpy.ops.scene.new(type=kind)
    bpy.ops.handful.remove_preview()
    assert (len(bpy.context.scene.objects), bpy.context.scene.camera) == (1, None)
    assert (scene.camera, scene.world, set(scene.objects)) == before
