"""Moving parts as artists set them up: what is read, and what is keyed."""

import bpy
import numpy as np
import pytest
from joint_scenes import FRAMES, add_kind, assert_works, channels, hang, joint_of, surface, work
from mathutils import Matrix
from small_scenes import add, box, choose, key, read

from handful.addon import generate
from handful.addon.curves import action_of, curves_of
from handful.addon.ui.joint_view import VIEW
from handful.engine.errors import HandfulError

TURN = [("rotation_euler", 2)]


@pytest.fixture
def cabinet(scene):
    """A cabinet, its one door, and that door's handle."""
    return tuple(add_kind("cabinet")[0].values())


@pytest.fixture
def block(scene):
    """A block on a wall, whose shape says nothing of how it moves."""
    wall = box("Wall", size=(1, 0.1, 1), centre=(0, 0.05, 0.5), rotation_euler=(0, 0, 0.3))
    return box("Thing", size=(0.2, 0.15, 0.12), centre=(0.1, -0.075, 0), location=(0, 0, 0.5), parent=wall, select=True)


def limit(holder, kind, axis, low, high):
    constraint = holder.constraints.new(kind)
    constraint.owner_space = "LOCAL"
    for letter in "xyz":
        for flag in ("use_limit",) if kind == "LIMIT_ROTATION" else ("use_min", "use_max"):
            setattr(constraint, f"{flag}_{letter}", True)
        here = getattr(holder.location, letter) * (kind == "LIMIT_LOCATION")
        setattr(constraint, f"min_{letter}", here + low * (letter == axis))
        setattr(constraint, f"max_{letter}", here + high * (letter == axis))
    return constraint


@pytest.mark.parametrize("index", range(3))
def test_a_part_or_its_parent_stands_for_the_whole_assembly(cabinet, index):
    choose(cabinet[index])
    subject = read("open it").subject
    assert (subject.name, subject.selected) == ("Cabinet", cabinet[index].name if index else "")
    assert {piece.name: piece.parent for piece in subject.pieces} == {
        obj.name: obj.parent.name if obj.parent else "" for obj in cabinet
    }


def test_the_door_is_that_of_the_selected_cabinet(cabinet):
    other = add_kind("cabinet", place=(0.7, 0.3, 0))[0]["Cabinet"]
    job = read("open the door")
    assert (job.subject.name, job.request.stage.props) == (other.name, ())
    assert "Door" not in [mesh.name for mesh in job.request.stage.objects]


def test_a_cup_that_is_a_cabinets_child_is_a_prop_by_itself(cabinet):
    cup = box("Cube", location=(0, 0.15, cabinet[0].dimensions.z))
    hang(cup, cabinet[0])
    choose(cup)
    assert [(piece.name, piece.joint) for piece in read().subject.pieces] == [("Cube", None)]


def test_a_walls_child_is_never_carried_off(block):
    with pytest.raises(RuntimeError, match="cannot be carried off"):
        bpy.ops.handful.animate(prompt="pick it up")
    bpy.ops.handful.set_joint(kind="LOOSE")
    assert [piece.joint.kind for piece in read().subject.pieces] == ["loose"]


def test_only_the_channel_that_changes_is_keyed(cabinet):
    assert_works("Door", cabinet[1:], cabinet[:1])
    assert [channels(obj) for obj in cabinet] == [[], TURN, []]


def test_a_drawer_gets_one_channel_of_its_location(scene):
    base, drawer, handle = add_kind("drawers")[0].values()
    assert_works("Drawer", [drawer, handle], [base])
    assert channels(drawer) == [("location", 1)]


@pytest.mark.parametrize("origins", ["centre", "world"])
@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_a_door_stays_on_its_hinge_wherever_its_origin_is(scene, origins, mode):
    base, door, handle = add_kind("cabinet", origins=origins)[0].values()
    door.rotation_mode = mode
    assert_works("Door", [door, handle], [base])


@pytest.mark.parametrize("scale", [(100, 100, 100), (-100, 100, 100), (100, 140, 100)])
def test_units_mirrors_and_a_stretched_parent(scene, cabinet, scale):
    scene.unit_settings.scale_length, cabinet[0].scale = 0.01, scale
    bpy.context.view_layer.update()
    assert_works("Door", cabinet[1:], cabinet[:1])


def test_a_door_on_a_hinge_empty_beside_its_frame_and_its_handle(cabinet):
    base, door, handle = cabinet
    group, hinge = add("Kitchen Unit"), add("Pivot", matrix_world=door.matrix_world)
    for child, parent in ((hinge, group), (door, hinge), (base, group), (handle, group)):
        hang(child, parent)
    choose(door)
    assert_works("Door", [door, handle], [base])
    assert [channels(obj) for obj in (hinge, door, group)] == [TURN, [], []]


def test_a_door_with_no_parent_takes_its_handle_along(cabinet):
    for obj in cabinet[1:]:
        hang(obj, None)
    choose(cabinet[1])
    assert_works("Door", cabinet[1:], cabinet[:1])


@pytest.mark.parametrize(
    ("kind", "axis", "low", "high", "channel"),
    [("LIMIT_ROTATION", "z", -1.2, 0, ("rotation_euler", 2)), ("LIMIT_LOCATION", "x", 0, 0.2, ("location", 0))],
)
def test_a_limit_states_the_joint_and_keys_stay_within_it(block, kind, axis, low, high, channel):
    limit(block, kind, axis, low, high)
    joint = joint_of("Thing")
    assert joint.stated_by == kind.replace("_", " ").title()
    assert (joint.shut, joint.opened) == pytest.approx((0, low + high), abs=1e-5)
    assert_works("Thing", [block], [block.parent])
    assert channels(block) == [channel]
    assert joint_of("Thing").shut == pytest.approx(-low - high, abs=1e-4)


def test_locked_channels_state_the_axis(block):
    block.lock_location, block.lock_rotation = (True,) * 3, (True, False, True)
    joint = joint_of("Thing")
    assert joint.kind == "hinge"
    assert abs(joint.axis @ block.matrix_world.col[1].xyz) == pytest.approx(1)


def test_a_cup_that_is_keyed_or_locked_to_slide_on_its_table_has_no_joint(scene):
    cup = box("Cube", parent=box("Table", size=(1, 1, 0.1), centre=(0, 0, -0.05)), select=True)
    key(cup, "location", {1: (0, 0, 0), 20: (0.3, 0, 0)})
    scene.frame_set(1)
    assert [(piece.name, piece.joint) for piece in read().subject.pieces] == [("Cube", None)]
    cup.lock_rotation = (True, True, False)
    assert [(piece.name, piece.joint) for piece in read().subject.pieces] == [("Cube", None)]


def test_the_users_keys_state_the_range_and_are_kept(scene, cabinet):
    door, way = cabinet[1], np.sign(joint_of("Door").axis[2])
    key(door, "rotation_euler", {100: (0, 0, 0), 120: (0, 0, way * 1.1)})
    own = action_of(door)
    scene.frame_set(1)
    joint = joint_of("Door")
    assert (joint.stated_by, abs(joint.opened)) == ("its keys", pytest.approx(1.1))
    assert_works("Door", cabinet[1:], cabinet[:1])
    scene.frame_set(120)
    assert door.rotation_euler.z == pytest.approx(way * 1.1)
    assert action_of(door) != own
    assert own.use_fake_user or own.users


@pytest.mark.parametrize("kind", ["HINGE", "SLIDER"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_rigid_body_joint_has_the_range_that_the_simulation_has(scene, block, kind, is_first):
    bpy.context.view_layer.update()
    wall, holder = block.parent, add("Pin", matrix_world=block.matrix_world @ Matrix.Translation((-0.1, 0, 0)))
    hang(block, None)
    for obj, body in ((wall, "PASSIVE"), (block, "ACTIVE")):
        choose(obj)
        bpy.ops.rigidbody.object_add(type=body)
    choose(holder)
    bpy.ops.rigidbody.constraint_add(type=kind)
    link = holder.rigid_body_constraint
    link.object1, link.object2 = (block, wall) if is_first else (wall, block)
    link.use_limit_ang_z = link.use_limit_lin_x = True
    link.limit_ang_z_lower, link.limit_ang_z_upper, link.limit_lin_x_lower, link.limit_lin_x_upper = (
        -0.2,
        0.6,
        -0.1,
        0.3,
    )
    scene.gravity = (3, -9, 0) if kind == "HINGE" else (9, 0, 0)
    joint, before = joint_of("Thing", block), np.array(block.matrix_world)
    for frame in range(1, 40):
        scene.frame_set(frame)
    value = joint.value_of((np.array(block.matrix_world) @ np.linalg.inv(before))[None])[0]
    assert min(abs(value - joint.low), abs(value - joint.high)) < 0.03
    scene.frame_set(1)
    assert_works("Thing", [block], [wall])


def rig_for(lid):
    """Return an armature with a root, and a bone that points from a lid's hinge to its front."""
    rig = add("Rig", bpy.data.armatures.new("Rig"), select=True)
    bpy.ops.object.mode_set(mode="EDIT")
    root, bone = (rig.data.edit_bones.new(name) for name in ("Root", "Top"))
    root.tail, bone.parent = (0, 0, 0.1), root
    bone.head, bone.tail = (lid.matrix_world @ Matrix.Translation((0, y, 0)).translation for y in (0, -0.1))
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Top"].rotation_mode = "XYZ"
    return rig


def test_a_lid_that_is_a_bones_child_is_keyed_on_that_bone(scene):
    base, lid, clasp = add_kind("chest")[0].values()
    rig = rig_for(lid)
    hang(lid, rig, "Top")
    hang(base, rig, "Root")
    choose(lid)
    assert_works("Lid", [lid, clasp], [base])
    assert (channels(rig), channels(lid)) == ([('pose.bones["Top"].rotation_euler', 0)], [])


def test_a_skinned_lid_is_keyed_on_its_bone_within_its_limit(scene):
    base, lid, clasp = add_kind("chest")[0].values()
    rig, count = rig_for(lid), len(base.data.vertices)
    for obj, bone in ((base, "Root"), (lid, "Top"), (clasp, "Top")):
        obj.vertex_groups.new(name=bone).add(range(len(obj.data.vertices)), 1, "REPLACE")
    choose(base, lid, clasp)
    bpy.ops.object.join()
    hang(base, rig)
    base.modifiers.new("Rig", "ARMATURE").object = rig
    limit(rig.pose.bones["Top"], "LIMIT_ROTATION", "x", 0, 1.3)
    assert joint_of("Top", base).opened == pytest.approx(1.3)
    assert_works("Top", [base], chosen=slice(count, None))
    assert channels(rig) == [('pose.bones["Top"].rotation_euler', 0)]


def test_a_later_take_knows_the_range_and_the_shut_end(scene, cabinet):
    first, shut = joint_of("Door"), surface(cabinet[1])
    work("Door", 0.7)
    scene.frame_set(FRAMES)
    assert (joint_of("Door").shut, joint_of("Door").opened) == pytest.approx(
        (-0.7 * first.opened, 0.3 * first.opened), abs=1e-4
    )
    work("Door", 0)
    scene.frame_set(2 * FRAMES)
    assert np.allclose(surface(cabinet[1]), shut, atol=1e-4)
    assert channels(cabinet[1]) == TURN


def test_another_take_starts_from_the_shut_door_and_replaces_the_keys(scene, cabinet):
    choose(cabinet[1])
    work("Door")
    scene.frame_set(FRAMES)
    job = generate.prepare_another_take(bpy.context)
    assert (job.subject.selected, job.links["Door"].joint.shut) == ("Door", pytest.approx(0, abs=1e-5))
    work("Door", 0.5, job)
    assert abs(curves_of(cabinet[1])[0].evaluate(FRAMES)) == pytest.approx(job.links["Door"].joint.opened / 2)
    with pytest.raises(HandfulError, match="Another Take"):
        generate.prepare_another_take(bpy.context, keep="GRASP")


def test_what_was_taken_out_of_a_drawer_stays_where_it_is_when_that_moves(scene):
    base, drawer, handle = add_kind("drawers", yaw=0)[0].values()
    inside, outside = (box(name, size=(0.02, 0.1, 0.01), centre=(0, 0, 0.005)) for name in ("Spoon", "Knife"))
    inside.location, outside.location = (0, 0.1, 0.03), (0, 0.1, base.dimensions.z)
    for obj in (inside, outside):
        hang(obj, drawer)
    choose(drawer)
    assert_works("Drawer", [drawer, handle, inside], [base, outside])


def test_set_joint_overrules_until_it_is_set_to_auto(scene, cabinet):
    door, found = cabinet[1], joint_of("Door", cabinet[1])
    bpy.ops.handful.set_joint(kind="SLIDE", axis="X", distance=0.25)
    joint = joint_of("Door")
    assert (joint.kind, joint.stated_by, abs(joint.opened)) == ("slide", "Set Joint", pytest.approx(0.25))
    scene.cursor.location = surface(door).max(axis=0)
    bpy.ops.handful.set_joint(kind="HINGE", axis="X", pivot="CURSOR", angle=1)
    joint = joint_of("Door")
    assert np.linalg.norm(np.cross(joint.pivot - scene.cursor.location, joint.axis)) < 1e-5
    bpy.ops.handful.set_joint(kind="HINGE", flip=True)
    assert joint_of("Door").opened == pytest.approx(-found.opened)
    bpy.ops.handful.set_joint(kind="FIXED")
    assert joint_of("Door", cabinet[0]).kind == "fixed"
    choose(door)
    bpy.ops.handful.set_joint(kind="LOOSE")
    assert read().subject.name == "Door"
    assert "Cabinet" not in [piece.name for piece in read().subject.pieces]
    bpy.ops.handful.set_joint(kind="AUTO")
    assert (joint_of("Door").stated_by, joint_of("Door").opened) == ("", found.opened)


def test_a_set_joint_goes_with_its_object_and_knows_how_far_that_is_open(scene):
    thing = box("Thing", size=(0.3, 0.02, 0.4), centre=(0.15, 0, 0.2), select=True)
    bpy.ops.handful.set_joint(kind="HINGE", axis="Z", pivot="ORIGIN", angle=1.5)
    way = np.sign(joint_of("Thing").opened)
    thing.location, thing.rotation_euler.z = (1, 2, 0), 0.5 * way
    joint = joint_of("Thing", thing)
    assert (*joint.pivot[:2], joint.shut, joint.opened) == pytest.approx((1, 2, -0.5 * way, way))
    assert_works("Thing", [thing])


def test_set_joint_needs_one_part(scene):
    with pytest.raises(RuntimeError, match="Select the part"):
        bpy.ops.handful.set_joint(kind="HINGE")
    add("Empty", select=True)
    with pytest.raises(RuntimeError, match="not one part"):
        bpy.ops.handful.set_joint(kind="HINGE")


def test_the_panel_and_the_overlay_follow_the_selection_and_its_changes(cabinet):
    [picture] = VIEW.pictures(bpy.context)
    assert (picture.name, picture.words, picture.stated_by) == ("Door", "Hinge, 100°", "")
    assert np.linalg.norm(np.subtract(picture.lines[0], cabinet[1].matrix_world.translation)[:2]) < 1e-5
    choose(cabinet[1])
    bpy.ops.handful.set_joint(kind="SLIDE", distance=0.2)
    assert VIEW.pictures(bpy.context)[0].words == "Slide, 20 cm"
