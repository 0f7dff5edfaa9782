"""However a prop is set up, its vertices follow the clip."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from small_scenes import add, another_take, assert_follows, box, choose, key, made, path, perform, points, read

from handful.engine.errors import HandfulError

AWKWARD = {"location": (1, -2, 0.7), "scale": (-1.5, 0.7, 1.2)}


def assert_carried(*objects, unit=1.0):
    before = [points(obj) for obj in objects]
    clip = perform()
    for obj, vertices in zip(objects, before):
        assert_follows(obj, clip.parts[0].motion, 1, vertices, unit)


def is_keyed(obj):
    return bool(obj.animation_data and obj.animation_data.action)


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_any_rotation_mode_with_deltas_and_a_mirroring_scale(scene, mode):
    prop = box(centre=(0.3, 0.2, 0.4), rotation_euler=(0.4, -2.0, 7.0), select=True, **AWKWARD)
    prop.rotation_mode = mode
    prop.delta_location, prop.delta_scale = (0.1, 0.2, 0.3), (2, -1, 1)
    prop.delta_rotation_euler, prop.delta_rotation_quaternion = (0.3, 0.2, 1), (0.5, 0.5, -0.5, 0.5)
    euler = prop.rotation_euler[:]
    assert_carried(prop)
    assert not made("carrier")
    assert (prop.rotation_mode, prop.scale[:]) == (mode, pytest.approx(AWKWARD["scale"]))
    assert prop.rotation_euler[:] == pytest.approx(euler, abs=1e-5)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_a_prop_does_not_spin_between_frames(scene, mode):
    prop = box(rotation_mode=mode, select=True)
    perform(frames=81, turn=13.0)
    assert np.abs(np.diff(path(prop, np.arange(1, 81, 0.5)), axis=0)).max() < 0.2


def test_a_scene_in_centimetres(scene):
    scene.unit_settings.scale_length = 0.01
    prop = box(size=(6, 8, 10), location=(50, 0, 70), select=True)
    assert np.ptp(read().subject.pieces[0].vertices, axis=0) == pytest.approx([0.06, 0.08, 0.1])
    assert_carried(prop, unit=0.01)


def test_modifiers_count_and_a_mirrored_prop_faces_outwards(scene):
    prop = box(scale=(-1, 1, 1), select=True)
    prop.modifiers.new("Array", "ARRAY")
    [piece] = read().subject.pieces
    assert np.linalg.det(piece.vertices[piece.faces]).sum() / 6 == pytest.approx(2 * 0.06 * 0.08 * 0.1)
    assert_carried(prop)
    assert len(prop.data.vertices) == 8


def test_a_mirror_empty_comes_along_unless_another_object_needs_it(scene):
    pivot = add("Pivot", location=(0.05, 0, 0))
    prop, other = box(select=True), box("Other", location=(2, 0, 0))
    for obj in (prop, other):
        obj.modifiers.new("Mirror", "MIRROR").mirror_object = pivot
    assert len(read().roots) == 1
    other.modifiers.clear()
    assert_carried(prop)


def test_a_cutter_that_is_not_parented_comes_along(scene):
    prop = box(select=True)
    cutter = box("Cutter", size=(0.02, 0.02, 0.1), location=(0, 0, 0.03), display_type="WIRE")
    prop.modifiers.new("Hole", "BOOLEAN").object = cutter
    perform()
    scene.frame_set(21)
    assert len(points(prop)) == 16


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_TRANSFORMS"])
def test_what_a_constraint_ties_to_the_prop_is_part_of_it(scene, kind):
    prop, label, spoon = box(select=True), box("Label", size=(0.07, 0.09, 0.03)), box("Spoon", centre=(0.2, 0, 0.05))
    for obj in (label, spoon):
        obj.constraints.new(kind).target = prop
    key(spoon.constraints[0], "influence", {30: 0, 1: 1})
    job = read()
    assert (list(job.pieces), [mesh.name for mesh in job.request.stage.objects]) == (["Box", "Label"], ["Spoon"])
    choose(prop, label)
    assert_carried(prop, label)
    assert not is_keyed(label)


def test_a_loop_of_constraints_is_refused(scene):
    one, other = box("One"), box("Other")
    one.constraints.new("COPY_TRANSFORMS").target, other.constraints.new("COPY_TRANSFORMS").target = other, one
    choose(one, other)
    with pytest.raises(HandfulError, match="follows it"):
        read()


def test_a_root_control_is_keyed_and_carries_every_part(scene):
    root = add("Root", rotation_euler=(0, 0, 1), **AWKWARD)
    body = box("Body", parent=add("Offset", parent=root), select=True)
    lid = box("Lid", size=(0.06, 0.08, 0.02), centre=(0, 0, 0.11), parent=root)
    box("Cutter", size=(0.01,) * 3, parent=body, hide_render=True)
    assert {piece.name for piece in read().subject.pieces} == {"Body", "Lid"}
    assert_carried(body, lid)
    assert [is_keyed(obj) for obj in (root, body, lid)] == [True, False, False]


@pytest.mark.parametrize(
    "make_neighbour",
    [
        lambda group: box("Bowl", location=(0.3, 0, 0), parent=group),
        lambda group: box("Saucer", size=(0.1, 0.1, 0.01), centre=(0, 0, 0), parent=group),
        lambda group: box("Basket", size=(0.3, 0.3, 0.1), parent=group),
        lambda group: add("Camera", bpy.data.cameras.new("Camera"), parent=group),
    ],
)
def test_a_group_parent_is_not_dragged_along(scene, make_neighbour):
    group = add("Set", location=(1, 0, 0), rotation_euler=(0, 0, 0.5), scale=(2, 2, 2))
    make_neighbour(group)
    prop = box(parent=group, select=True)
    assert_carried(prop)
    assert is_keyed(prop)
    assert not is_keyed(group)


def test_a_prop_under_a_stretched_table_keeps_its_shape(scene):
    table = box("Table", size=(1, 1, 0.1), centre=(0, 0, -0.05), scale=(2, 1, 0.5))
    assert_carried(box(parent=table, select=True))
    assert not is_keyed(table)


def test_a_prop_on_a_moving_tray(scene):
    tray = box("Tray", size=(0.4, 0.4, 0.01), centre=(0, 0, -0.005))
    key(tray, "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    scene.frame_set(1)
    assert_carried(box(parent=tray, select=True))


def test_selected_parts_move_as_one_and_a_distant_object_stays(scene):
    body, lid, far = box("Body"), box("Lid", location=(0, 0, 0.1)), box("Far", location=(1, 0, 0))
    choose(body, lid, far, add("Lamp", bpy.data.lights.new("Lamp", "POINT")))
    assert_carried(body, lid)
    assert not is_keyed(far)


@pytest.mark.parametrize("parent", ["Bottle", "Cap", None])
def test_a_cap_comes_off(scene, parent):
    bottle, cap = box("Bottle"), box("Cap", size=(0.03,) * 3, centre=(0, 0, 0.11))
    if parent:
        (cap if parent == "Bottle" else bottle).parent = bpy.data.objects[parent]
    choose(bottle, cap)
    before = points(bottle), points(cap)
    clip = perform(parted="Cap")
    for obj, part, vertices in zip((bottle, cap), clip.parts, before):
        assert_follows(obj, part.motion, 1, vertices)


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "DAMPED_TRACK"])
def test_a_constrained_prop_through_several_takes(scene, kind):
    target = add("Target")
    key(target, "location", {1: (0.2, 0.1, 0), 40: (0.5, 0, 0.3)})
    scene.frame_set(1)
    prop = box(select=True)
    prop.constraints.new(kind).target = target
    before = points(prop)
    assert_carried(prop)
    assert_follows(prop, another_take().parts[0].motion, 1, before)
    scene.frame_set(21)
    before = points(prop)
    assert_follows(prop, perform().parts[0].motion, 21, before)
    assert len(prop.constraints) == 2
    assert len(made("carrier")) == 1


def test_a_collection_instance(scene):
    source = bpy.data.collections.new("Source")
    for part in (box("Body"), add("Ring", ring())):
        scene.collection.objects.unlink(part)
        source.objects.link(part)
    instance = add("Mug", instance_type="COLLECTION", instance_collection=source, select=True, **AWKWARD)
    [before] = read().subject.pieces
    assert len(before.faces) > 12
    motion = perform().parts[0].motion[-1]
    scene.frame_set(21)
    [after] = read().subject.pieces
    np.testing.assert_allclose(after.vertices, before.vertices @ motion[:3, :3].T + motion[:3, 3], atol=1e-5)
    assert is_keyed(instance)


def ring():
    curve = bpy.data.curves.new("Ring", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 0.005
    spline = curve.splines.new("POLY")
    spline.points.add(1)
    spline.points[1].co = (0, 0, 0.1, 1)
    return curve


def letters():
    text = bpy.data.curves.new("Letters", "FONT")
    text.extrude = 0.1
    return text


@pytest.mark.parametrize("make_data", [ring, letters])
def test_curves_and_texts_are_props(scene, make_data):
    prop = add("Prop", make_data(), select=True)
    assert len(read().subject.pieces[0].faces) > 8
    perform()
    assert is_keyed(prop)


def test_geometry_node_instances_are_surface(scene):
    tree = bpy.data.node_groups.new("Instance", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput")]
    for source, sink in pairwise(nodes):
        tree.links.new(source.outputs[0], sink.inputs[0])
    box(select=True).modifiers.new("Nodes", "NODES").node_group = tree
    assert len(read().subject.pieces[0].faces) == 12


def test_edit_mode_counts_what_is_not_yet_written_back(scene):
    prop = box(select=True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    job = read()
    assert (len(job.subject.pieces[0].faces), prop.mode) == (48, "EDIT")
    perform(job)
    assert prop.mode == "OBJECT"


@pytest.fixture
def linked(scene, tmp_path):
    asset = bpy.data.collections.new("Asset")
    prop = box("Mug")
    scene.collection.objects.unlink(prop)
    asset.objects.link(prop)
    library = str(tmp_path / "asset.blend")
    bpy.data.libraries.write(library, {asset})
    bpy.data.batch_remove([asset, prop])
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Asset"]
    scene.collection.children.link(wanted.collections[0])
    return wanted.collections[0]


def test_linked_data_is_refused(linked):
    choose(linked.objects[0])
    with pytest.raises(HandfulError, match="library override"):
        read()


def test_a_library_override_keeps_its_keys_in_a_saved_file(scene, linked, tmp_path):
    [prop] = linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True).objects
    choose(prop)
    before = points(prop)
    clip = perform()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert_follows(bpy.data.objects["Mug", None], clip.parts[0].motion, 1, before)


def falling():
    box(select=True)
    bpy.ops.rigidbody.object_add()


@pytest.mark.parametrize(
    ("set_up", "reason"),
    [
        (box, "Select the mesh"),
        (lambda: add("Null", select=True), "no surface"),
        (lambda: add("Void", bpy.data.meshes.new("Void"), select=True), "no faces"),
        (lambda: box(scale=(1, 0, 1), select=True), "scale of zero"),
        (falling, "Animated"),
    ],
)
def test_what_cannot_be_animated_is_refused_with_the_reason(scene, set_up, reason):
    set_up()
    with pytest.raises(HandfulError, match=reason):
        read()
