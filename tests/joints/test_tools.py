"""Weapons, long tools and joints in the hand, judged on what Blender evaluates."""

import bpy
import numpy as np
import pytest
import trimesh
from harness.series import contacts_among
from harness.sets import SETS, TOP
from harness.shots.cast import Actor
from harness.weapons.layout import Weapon, draw_drill
from harness.weapons.procedural import KINDS, weapon
from harness.weapons.trial import run_trial
from judges.weapons import grip_faults
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation
from small_scenes import over, takes

from handful.engine.arrays import length, transform
from handful.engine.scene.detect import find_parts

ADULT = Actor("", "", None, None, 1.75, 1.42, 0.12, 0.56)


def poses_of(name):
    return np.array(over(range(1, takes()[-1].end + 1), lambda: np.array(bpy.data.objects[name].matrix_world)))


def perform(name, prompt=None):
    SETS[name].build(with_body=False)
    bpy.ops.handful.animate(prompt=prompt or SETS[name].prompt)
    assert takes()[-1].faults == []


def degrees_between(first, second):
    return np.degrees(Rotation.from_matrix((np.linalg.inv(poses_of(first)) @ poses_of(second))[:, :3, :3]).magnitude())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_the_grip_and_the_working_end_are_found_in_any_pose(kind, seed):
    (mesh, grip), turn = weapon(kind), Rotation.random(random_state=seed).as_matrix()
    points, faces = trimesh.sample.sample_surface(mesh, 14000, seed=seed)
    parts = find_parts(points @ turn.T, mesh.face_normals[faces] @ turn.T, np.zeros(len(points), int), kind)
    along, centre = grip[1] - grip[0], parts.handle.centre @ turn
    share = np.clip((centre - grip[0]) @ along / (along @ along), 0, 1)
    assert length(centre - grip[0] - share * along) < 0.02
    assert (parts.working_direction @ turn)[0] > 0.95
    assert (parts.button is not None) == (kind in ("pistol", "rifle"))
    assert (parts.second_grip is not None) == (kind in ("rifle", "bat", "broom"))


@pytest.mark.parametrize("kind", KINDS)
def test_each_ends_in_a_fist_round_its_grip(scene, tmp_path, kind):
    mesh, grip = weapon(kind)
    mesh.export(tmp_path / f"{kind}.obj")
    drill = draw_drill(Weapon(tmp_path / f"{kind}.obj", kind, grip, np.eye(3)[0]), 0, [ADULT], floating=True)
    assert run_trial(drill).verdict == "clean"


def test_the_judge_of_grips_tells_the_grip_from_the_blade_and_one_end_from_the_other(scene):
    perform("stab", "pick up the sword")
    scene = bpy.context.scene
    scene.frame_end, (mesh, grip) = takes()[-1].end, weapon("sword")
    contacts = contacts_among([mesh.copy().apply_translation((9, 9, 9))], {"Sword": {}}, {})
    prop = contacts.footage.props["Sword"]
    lying = np.linalg.lstsq(np.c_[mesh.vertices, np.ones(len(mesh.vertices))], prop.vertices, rcond=None)[0]
    held = transform(prop.poses[-1], np.c_[np.r_[grip, np.add(grip, [0.3, 0, 0])], np.ones(4)] @ lying)
    found = [grip_faults(scene, contacts, "Sword", ends, None) for ends in (held[:2], held[1::-1], held[2:])]
    assert [[fault.detail for fault in faults] for faults in found] == [
        [],
        ["the hand is the wrong way round"],
        ["no hand is round the grip"],
    ]


def test_a_pistol_kicks_once_for_each_shot(scene):
    perform("fire", "fire the pistol three times")
    muzzle = poses_of("Pistol")[:, :3, :3] @ Rotation.from_euler("z", -60, degrees=True).apply([1, 0, 0])
    assert len(find_peaks(muzzle[-75:, 2], prominence=0.1)[0]) == 3 and muzzle[-1, 1] < -0.99


def test_a_standing_broom_sweeps_aslant_with_its_head_on_the_floor(scene):
    perform("sweep")
    poses, head = poses_of("Broom")[-90:], np.array([[-0.15, -0.5, 0.02]])
    path = transform(poses, head)[:, 0]
    assert poses[:, 2, 2].max() < np.cos(np.radians(15)) and path[:, 2].max() < 0.2
    assert length(np.ptp(path, axis=0)) > 0.2


@pytest.mark.parametrize(("name", "halves"), [("cut", "Scissors Scissors_Blade"), ("squeeze", "Pliers Pliers_Jaw")])
def test_jaws_open_and_shut_as_often_as_asked(scene, name, halves):
    perform(name, {"cut": "cut with the scissors twice"}.get(name))
    opened = degrees_between(*halves.split())
    assert len(find_peaks(opened, prominence=4)[0]) == 2 and opened[-1] < 2


def test_a_flip_lid_opens_in_the_hand(scene):
    perform("flip_lid")
    assert degrees_between("Lighter", "Lid")[-1] > 80 and poses_of("Lighter")[-1, 2, 3] > TOP + 0.06


def test_a_cap_comes_off_and_goes_back_on(scene):
    perform("recap")
    top = transform(np.linalg.inv(poses_of("Bottle")) @ poses_of("Cap"), np.array([[-0.08, -0.44, TOP + 0.19]]))[:, 0]
    assert length(top - top[0]).max() > 0.03 and length(top[-1] - top[0]) < 0.002


@pytest.mark.parametrize(
    ("name", "prompt", "words"),
    [("fire", "aim the pistol with both hands", "only one hand"), ("swing", "fire the bat", "only fires")],
)
def test_what_a_tool_cannot_do_is_refused(scene, name, prompt, words):
    with pytest.raises(RuntimeError, match=words):
        perform(name, prompt)
