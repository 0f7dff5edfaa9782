"""Joints from shapes, origins and names alone."""

from dataclasses import replace

import numpy as np
import pytest
from harness.jointed.procedural import KINDS, assembly, unlabelled
from harness.jointed.solids import Z, ball, box, rod, shell
from judges.joints import joint_fault
from scipy.spatial.transform import Rotation
from trimesh.util import concatenate

from handful.engine.arrays import rigid, transform, unit
from handful.engine.scene.joint import Joint
from handful.engine.scene.joints.find import joint_for_noun, with_joints
from handful.engine.scene.joints.hierarchy import linked
from handful.engine.scene.joints.naming import meaning_of
from handful.engine.scene.mesh import Mesh, Subject

TABLE = box((-0.6, -0.4, 0.7), (0.6, 0.4, 0.74))


def piece(name, solids, parent=""):
    mesh = concatenate(solids)
    return Mesh(name, np.array(mesh.vertices), np.array(mesh.faces), parent=parent)


def kinds(*pieces):
    return [each.joint and each.joint.kind for each in with_joints(Subject("", pieces)).pieces]


def faults(true, found):
    pairs = zip(true.pieces, found.pieces)
    return [fault for own, other in pairs if own.joint and (fault := joint_fault(own, own.joint, other.joint))]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("named", [True, False])
def test_a_part_with_its_origin_on_its_joint_is_found_at_any_yaw(kind, named):
    true = assembly(kind, 3, origins="joint", named=named, opened=0)
    assert faults(true, with_joints(unlabelled(true))) == []


@pytest.mark.parametrize("kind", ["room_door", "cabinet", "drawers", "chest", "laptop", "oven", "sliding_window"])
@pytest.mark.parametrize("opened", [0, 0.6])
def test_with_no_origin_and_no_name_the_shape_gives_the_joint_and_the_shut_end(kind, opened):
    true = assembly(kind, 2, origins="world", named=False, opened=opened, yaw=0.5)
    assert faults(true, with_joints(unlabelled(true))) == []


@pytest.mark.parametrize(
    ("names", "base", "child", "kind"),
    [
        (("Table", "Cup"), TABLE, rod(0.74 * Z, 0.83 * Z, 0.04), "loose"),
        (("Cube", "Cylinder"), TABLE, rod(0.74 * Z, 0.78 * Z, 0.02), "loose"),
        (("Table", "Keys"), TABLE, box((0, 0, 0.74), (0.05, 0.02, 0.745)), "loose"),
        (("Table", "Lid"), TABLE, box((0, 0, 0.74), (0.15, 0.15, 0.75)), "loose"),
        (("Cube", "Cube.001"), TABLE, box((0, 0, 0.74), (0.2, 0.3, 0.77)), "loose"),
        (("Teapot", "Lid"), ball(0.08 * Z, 0.08), rod(0.155 * Z, 0.17 * Z, 0.04), "loose"),
        (("Cylinder", "Cylinder.001"), rod(0 * Z, 0.2 * Z, 0.035), rod(0.2 * Z, 0.22 * Z, 0.015), "loose"),
        (("Cube", "Cube.001"), box((0, 0, 0), (2, 0.1, 2)), box((1, -0.02, 1), (1.5, 0, 1.4)), "fixed"),
        (
            ("Cube", "Cube.001"),
            shell((0, 0, 0), (0.6, 0.3, 0.8), 0.02, "-y"),
            box((0.02, 0, 0.4), (0.58, 0.28, 0.42)),
            "fixed",
        ),
        (("Pan", "Handle"), rod(0 * Z, 0.04 * Z, 0.12), rod((0.11, 0, 0.03), (0.3, 0, 0.05), 0.01), "fixed"),
    ],
)
def test_ordinary_things_get_no_hinge_or_slide(names, base, child, kind):
    assert kinds(piece(names[0], base), piece(names[1], child, names[0])) == [None, kind]


def test_a_handle_that_is_its_doors_sibling_goes_with_the_door():
    true = next(each for seed in range(9) if len((each := assembly("cabinet", seed, named=True, opened=0)).pieces) == 3)
    flat = Subject("", tuple(replace(each, parent="", joint=None) for each in true.pieces))
    found = with_joints(flat)
    assert [each.parent for each in found.pieces] == [each.parent for each in true.pieces]
    assert faults(true, found) == []


def test_a_frame_that_is_named_after_its_door_stays():
    frame, door, _ = unlabelled(assembly("room_door", named=True, opened=0)).pieces
    assert kinds(replace(frame, name="Door"), replace(door, name="Leaf", parent="Door")) == [None, "hinge"]


def test_an_empty_gives_its_origin_and_its_name_to_the_piece_under_it():
    frame, door = (replace(each, parent="") for each in assembly("room_door", named=False, yaw=0).pieces[:2])
    hinge = rigid(np.eye(3), door.vertices.min(axis=0))
    (_, found), nodes = linked([frame, door], [["Set"], ["Door", "Set"]], {"Door": hinge, door.name: np.eye(4)})
    assert (found.parent, found.group, nodes[door.name][0]) == (frame.name, "Door", "Door")
    assert np.allclose(found.origin, hinge)


def test_a_lone_object_turns_only_if_the_prompt_calls_it_a_dial():
    dial = piece("Cylinder", rod(0 * Z, 0.03 * Z, 0.04))
    assert kinds(dial) == [None]
    assert joint_for_noun(dial, "cup") is None
    assert np.allclose(joint_for_noun(dial, "dial").axis, Z)


def test_broken_meshes_are_left_for_the_engine_to_refuse():
    subject = unlabelled(assembly("chest"))
    broken = replace(subject.pieces[1], vertices=subject.pieces[1].vertices * np.nan)
    assert kinds(subject.pieces[0], broken) == [None, None]


@pytest.mark.parametrize(
    ("name", "meaning"),
    [("SM_Cabinet_Door_L", "door"), ("hingeleftdoor", "door"), ("Door_Frame", "body"), ("Door.Handle.001", "handle")],
)
def test_the_last_telling_word_of_a_name_counts(name, meaning):
    assert meaning_of(name) == meaning


@pytest.mark.parametrize("seed", range(8))
def test_a_joint_moves_the_same_way_in_any_space(seed):
    random = np.random.default_rng(seed)
    joint = Joint(("hinge", "slide")[seed % 2], random.normal(size=3), unit(random.normal(size=3)), -1, 2, -1, 2)
    scale = random.uniform(0.5, 2) * random.choice([-1, 1])
    matrix = rigid(scale * Rotation.random(random_state=seed).as_matrix(), random.normal(size=3))
    points, other = random.normal(size=(5, 3)), joint.moved(matrix)
    there = transform(other.motion(np.array([other.opened])), transform(matrix, points))
    assert np.allclose(there, transform(matrix @ joint.motion(np.array([joint.opened])), points))
    values = np.linspace(0, 7, 20)
    assert np.allclose(joint.value_of(joint.motion(values)), values)


@pytest.mark.parametrize("seed", range(4))
def test_a_lever_with_no_origin_turns_on_its_axle(seed):
    subject = assembly("lever", seed, origins="world", named=True)
    true, found = subject.pieces[1].joint, with_joints(unlabelled(subject)).pieces[1].joint
    assert np.linalg.norm(np.cross(found.pivot - true.pivot, true.axis)) < 0.003


def test_an_open_drawer_shuts_level_with_the_others():
    chests = (assembly("drawers", seed, opened=0.5, named=True) for seed in range(9))
    rows = [each for each in chests if each.pieces[1].name != "Drawer"]
    errors = [with_joints(unlabelled(each)).pieces[1].joint.shut - each.pieces[1].joint.shut for each in rows]
    assert np.median(np.abs(errors)) < 0.002


@pytest.mark.parametrize("degrees", [0.4, 0.9, 89.3])
def test_a_slide_lies_along_a_prop_that_is_turned_by_a_hair(degrees):
    subject = assembly("sliding_window", 3, yaw=np.radians(degrees), origins="world", named=True, opened=0)
    true, found = subject.pieces[1].joint, with_joints(unlabelled(subject)).pieces[1].joint
    assert np.linalg.norm(np.cross(found.axis, true.axis)) < 1e-3
