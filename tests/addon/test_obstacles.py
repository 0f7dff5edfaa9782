"""Which of a scene's objects are in the way, where the performer then stands, and objects that move meanwhile."""

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, key, make_clip, perform, points, read, takes

from handful.addon import generate
from handful.addon.scene import movers
from handful.addon.scene.geometry import read_meshes
from handful.engine.hand.choice import hand_bodies
from handful.engine.language.read import read_prompt
from handful.engine.plan.workspace import build_workspace
from handful.engine.request import PropPath, Request
from handful.engine.scene.performer import EASY_REACH


@pytest.fixture
def prop(scene):
    return box("Box", size=(0.05, 0.05, 0.1), select=True)


def obstacles(**request):
    stage = read(**request).request.stage
    return {mesh.name: mesh for mesh in (*stage.objects, *stage.background)}


def kitchen():
    box("Counter", size=(2, 0.6, 0.9), centre=(0, 0, -0.45))
    return box("Wall", size=(4, 0.1, 3), centre=(0, 0.35, 0.5))


def animate(prompt="pick it up", **options):
    bpy.ops.handful.animate(prompt=prompt, source="SCRIPTED", hand="RIGHT", **options)
    return takes()[-1]


def test_a_cupboard_counts_however_many_beans_are_nearer(scene, prop):
    bean = box("Bean", size=(0.003,) * 3, centre=(0, 0, 0.0015), location=(0, -0.06, 0))
    for number in range(300):
        add("Bean", bean.data, location=(0.004 * (number % 20) - 0.04, -0.07 - 0.004 * (number // 20), 0))
    box("Cupboard", size=(0.8, 0.45, 0.02), centre=(0, -0.075, 0.23))
    assert len(obstacles()) == 302
    take = animate()
    for frame in range(take.start, take.end + 1):
        scene.frame_set(frame)
        assert points(prop)[:, 2].max() < 0.22 or points(prop)[:, 1].min() > 0.15


def test_the_reach_grows_with_the_hands_and_goes_along_a_path(prop):
    box("Lamp", location=(1.5, 0, 0)), box("Door", location=(6, 0, 0))
    path = np.tile(np.eye(4), (3, 1, 1))
    path[2, 0, 3] = 5
    assert set(obstacles()) == {"Lamp"}
    assert set(obstacles(hand_size=3)) == set(obstacles(path=PropPath(path))) == {"Lamp", "Door"}


def test_instances_count_where_they_are_and_not_where_their_instancer_is(prop):
    scatter = add("Scatter", bpy.data.meshes.new("Scatter"), location=(30, 0, 0))
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeMeshLine", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    line, cube, instancer, output = map(tree.nodes.new, kinds)
    line.inputs["Count"].default_value, line.inputs["Offset"].default_value = 50, (-10, 0, 0)
    line.inputs["Start Location"].default_value, cube.inputs["Size"].default_value = (0.3, 0, 0), (0.1,) * 3
    tree.links.new(line.outputs[0], instancer.inputs["Points"])
    tree.links.new(cube.outputs[0], instancer.inputs["Instance"])
    tree.links.new(instancer.outputs[0], output.inputs[0])
    scatter.modifiers.new("Scatter", "NODES").node_group = tree
    assert obstacles()["Scatter"].vertices.mean(axis=0) == pytest.approx([0.3, 0, 0], abs=1e-5)


def test_a_background_scene_counts(scene, prop):
    wall, scene.background_set = box("Wall", location=(0.5, 0, 0)), bpy.data.scenes.new("Set")
    scene.background_set.collection.objects.link(wall)
    scene.collection.objects.unlink(wall)
    assert obstacles()["Wall"].vertices[:, 0].mean() == pytest.approx(0.5)


def test_a_named_object_counts_behind_many_that_share_a_word(prop):
    for number in range(20):
        box(f"Red {chr(97 + number) * 3}", location=(3 + number / 10, 0, 0))
    box("Red_Wall_Shelf", location=(9, 0, 0))
    assert "Red_Wall_Shelf" in obstacles(prompt="put it on the red shelf")


def test_add_performer_stands_in_front_of_a_counter_and_is_refused_in_the_wall(prop):
    kitchen()
    bpy.ops.handful.add_performer()
    figure = bpy.context.object
    assert (*figure.location.xy, np.cos(figure.rotation_euler.z)) == pytest.approx([0, -EASY_REACH, -1], abs=1e-5)
    figure.location.y, figure.rotation_euler.z = 0.4, 0
    choose(prop)
    with pytest.raises(RuntimeError, match="stands in 'Wall'"):
        animate()


def test_a_remembered_performer_steps_out_of_a_wall(scene, prop):
    perform(lets_go=True, turn=0.0)
    scene.frame_set(30)
    kitchen()
    choose(box("Jar", size=(0.05, 0.05, 0.1), location=(0.2, 0, 0)))
    job = read(source="scripted")
    assert job.request.stage.performer.position[1] > 0
    workspace = build_workspace(job.subject, job.request, read_prompt("pick it up"), 1.0, hand_bodies(None))
    assert workspace.performer.position[1] < -0.4


def test_a_prop_is_put_on_a_tray_where_that_has_slid_to(scene, prop):
    tray = box("Tray", size=(0.16, 0.16, 0.02), centre=(0, 0, 0.01))
    key(tray, "location", {20: (0.22, -0.15, 0), 1: (0.25, 0.1, 0)})
    scene.frame_set(animate("put it on the tray").end)
    assert np.abs(points(prop).mean(axis=0)[:2] - (0.22, -0.15)).max() < 0.06
    assert points(prop)[:, 2].min() == pytest.approx(0.02, abs=0.001)


def test_a_prop_rides_on_a_tray_that_keeps_moving(scene, prop):
    tray = box("Tray", size=(0.16, 0.16, 0.02), centre=(0, 0, 0.01))
    key(tray, "location", {140: (0.25, -0.2, 0), 1: (0.25, 0.1, 0)})
    animate("put it on the tray")
    scene.frame_set(200)
    assert np.abs(points(prop).mean(axis=0)[:2] - (0.25, -0.2)).max() < 0.06
    assert points(prop)[:, 2].min() == pytest.approx(0.02, abs=0.001)


def test_a_mover_that_keeps_its_distance_is_not_subdivided_at_each_frame(scene, prop, monkeypatch):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.15, location=(0.1, -0.45, 0.2))
    globe = bpy.context.object
    globe.modifiers.new("Subdivision", "SUBSURF").levels = 0
    key(globe, "scale", {30: (1, 1, 0.9), 1: (1, 1, 1)})
    choose(prop)
    job, sizes = read(), set()

    def counting(*arguments, **options):
        meshes = read_meshes(*arguments, **options)
        sizes.update(len(mesh.vertices) for mesh in meshes.values())
        return meshes

    monkeypatch.setattr(movers, "read_meshes", counting)
    assert not movers.checked_among_movers(bpy.context, job, make_clip(job)).check.faults
    assert sizes == {len(globe.data.vertices)}


def test_an_obstacle_that_deforms_into_the_way_is_named(scene, prop):
    lid = box("Lid", size=(0.8, 0.8, 0.02), centre=(5, 0, 0.22))
    lid.shape_key_add()
    shut = lid.shape_key_add()
    for point in shut.data:
        point.co.x -= 5
    key(shut, "value", {10: 1, 1: 0})
    with pytest.raises(RuntimeError, match='"Lid" moves into the way'):
        animate()
    assert '"Lid"' in generate.generate(bpy.context, Request("pick it up", allow_faults=True)).check.faults[0]
