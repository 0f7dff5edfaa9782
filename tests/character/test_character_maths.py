"""Properties of the maths behind a transfer, on seeded input."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from handful.engine.arrays import frame, length, rigid, transform
from handful.engine.body.anatomy import Anatomy
from handful.engine.body.bones import Bone, Skeleton
from handful.engine.body.driving import Sample, basis_for
from handful.engine.body.elbow import ArmChain, solve_elbow, trunk_depths
from handful.engine.body.flat import flattening
from handful.engine.body.hand_skin import HandSkin, conditioned
from handful.engine.body.leads import engagement
from handful.engine.body.mapping import Mapping
from handful.engine.body.physique import USUAL_RADII, measure_physique
from handful.engine.body.posed_body import PosedBody
from handful.engine.body.scenery import Scenery
from handful.engine.body.trunk import Spine
from handful.engine.body.turns import mixed
from handful.engine.hand.joints import KNUCKLE, LAST, MIDDLE, THUMB, Posture, linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skinning import bone_ends
from handful.engine.scene.world import Spheres, World

SEEDS = range(5)


def motions(rng, count):
    return rigid(Rotation.from_rotvec(rng.normal(size=(count, 3))).as_matrix(), rng.normal(size=(count, 3)))


def arm_to(wrist, side="right", shoulder=(0.18, 0, 0), rotation=None):
    """An adult's, with the hand in line with it."""
    sign, ones = 1 if side == "left" else -1, np.ones(len(wrist))
    shoulder = np.tile(np.multiply(shoulder, [sign, 1, 1]), (len(wrist), 1))
    rotation = frame(sign * (wrist - shoulder), [sign, 0, 0]) if rotation is None else rotation
    return ArmChain(side, USUAL_RADII, shoulder, wrist, rotation, 0.31 * ones, 0.26 * ones, ones, 0 * wrist)


def adult(count):
    """Without a skin, and still, with the origin between its shoulders."""
    bones, slots = {"chest": Bone(None, rigid(np.eye(3), [0, 0, -0.3]), np.zeros(3))}, {"spine": "chest"}
    for side, sign in (("right", -1), ("left", 1)):
        parent = "chest"
        for part, x in (("upper_arm", 0.18), ("forearm", 0.49), ("hand", 0.75), ("middle1", 0.85)):
            name = slots[f"{side}_{part}"] = f"{side}_{part}"
            bones[name], parent = Bone(parent, rigid(np.eye(3), [sign * x, 0, 0]), np.zeros(3)), name
    anatomy = Anatomy(Skeleton("Adult", bones), Mapping(slots))
    return PosedBody.of(
        anatomy, measure_physique(anatomy, None), {"chest": np.tile(bones["chest"].rest, (count, 1, 1))}
    )


def open_air(count, *spheres):
    return Scenery((), np.full(count, -10.0), World(), World(), World(spheres))


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("seed", SEEDS)
def test_flattening_undoes_any_curled_rest_pose(side, seed):
    rng, model, angles = np.random.default_rng(seed), bundled_hand(side), np.zeros((1, 21))
    angles[0, np.r_[KNUCKLE, MIDDLE, LAST, THUMB[[0, 3, 4]]]] = rng.uniform(0, 1, 15)
    posed = linkage_of(model).transforms(Posture(motions(rng, 1)[:, :3, :3], np.zeros((1, 3)), angles))[0]
    ends = bone_ends(model, posed)[1:].reshape(5, 3, 2, 3)
    flat = flattening(np.concatenate([ends[:, :, 0], ends[:, 2:, 1]], axis=1), model)
    np.testing.assert_allclose(flat @ posed, np.tile(np.eye(4), (16, 1, 1)), atol=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_bases_take_a_scaled_chain_to_its_goals(seed):
    rng = np.random.default_rng(seed)
    rests, world = motions(rng, 3), motions(rng, 4) @ np.diag([0.01, 0.01, 0.01, 1])
    skeleton = Skeleton(
        "", {name: Bone(parent, rest, rest[:3, 3]) for name, parent, rest in zip("abc", (None, *"ab"), rests)}
    )

    def posed(bases):
        poses, above = {"": world}, world
        for name, rest in zip("abc", rests):
            poses[name] = above @ rest @ bases[name]
            above = poses[name] @ np.linalg.inv(rest)
        return poses

    own, goals = {name: motions(rng, 4) for name in "abc"}, {name: motions(rng, 4) for name in "ac"}
    reached = posed(own | {name: basis_for(skeleton, name, goals, Sample(posed(own), own)) for name in goals})
    for name, goal in goals.items():
        np.testing.assert_allclose(reached[name] @ np.diag([100, 100, 100, 1]), goal, atol=1e-6)


def test_a_skin_is_welded_turned_outwards_and_rid_of_what_a_glove_hides():
    model = bundled_hand("right")
    corners, faces = model.faces[:, ::-1].ravel(), np.arange(model.faces.size).reshape(-1, 3)
    buried = np.array([[-0.05, 0, 0], [-0.052, 0, 0], [-0.05, 0, 0.002]])
    soup = HandSkin(
        np.r_[model.vertices[corners], buried],
        np.r_[faces, [len(corners) + np.arange(3)]],
        np.r_[model.weights[corners], np.eye(16)[[0, 0, 0]]],
    )
    flesh = conditioned(soup)
    assert 0.95 * len(model.vertices) < len(flesh.vertices) <= len(model.vertices)
    assert np.linalg.det(flesh.vertices[flesh.faces]).sum() > 0 and length(flesh.vertices - buried[0]).min() > 0.005


def test_a_back_turns_about_the_line_to_a_prop_at_the_face():
    mouth = np.array([[0, -0.1, 0.55]])
    spine = Spine(np.zeros((1, 3)), np.ones(1), np.ones(1), mouth / length(mouth))
    motion = spine.motion(np.array([[0.3, 0.2, 0.2]]))[0]
    np.testing.assert_allclose(transform(motion, mouth), mouth, atol=1e-9)
    assert not np.allclose(motion, np.eye(4), atol=0.05)


def test_a_hand_goes_back_between_takes_unless_it_holds_on_or_the_arm_has_nothing_else_to_do():
    frames = np.arange(400)
    acting = ((frames >= 20) & (frames < 100)) | ((frames >= 300) & (frames < 380))
    throughout, twice = (frames > 50) & (frames < 350), ((frames - 50) % 280) < 20
    for holding, idle, between in ((throughout, frames < 0, 1), (twice, frames != 200, 0), (twice, frames > 0, 1)):
        progress = engagement(acting, holding, np.where(holding, 0, 1.0), idle, 30)
        assert (progress[holding] == 1).all() and progress[200] == between
        assert not progress[:21].any() and not progress[379:].any() and np.abs(np.diff(progress)).max() < 0.1


def test_a_mix_does_not_flip_as_two_rotations_pass_half_a_turn_apart():
    ends = Rotation.from_rotvec(np.linspace(2.9, 3.4, 30)[:, None] * [0, 0, 1]).as_matrix()
    halves = mixed(np.tile(np.eye(3), (30, 1, 1)), ends, np.full(30, 0.5))
    assert np.abs(np.diff(halves, axis=0)).max() < 0.02


@pytest.mark.parametrize("side", ["right", "left"])
def test_an_elbow_does_not_flip_as_the_hand_goes_up_over_the_shoulder(side):
    turns, sign = np.linspace(-1.3, 1.9, 90), 1 if side == "left" else -1
    arm = arm_to([0.18 * sign, 0, 0] + 0.4 * np.c_[0 * turns, -np.cos(turns), np.sin(turns)], side)
    elbows = solve_elbow(arm, adult(90), open_air(90), 30).elbow[:, 0]
    assert length(np.diff(elbows, axis=0)).max() < 0.02 and (sign * elbows[:, 0] > 0.18).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_an_arm_that_crosses_the_chest_keeps_out_of_it(seed):
    end = np.random.default_rng(seed).uniform([-0.05, -0.26, -0.25], [0.06, -0.18, 0.1])
    arm, body = arm_to(np.linspace([-0.2, -0.4, -0.2], end, 40)), adult(40)
    poses = solve_elbow(arm, body, open_air(40), 30)
    assert trunk_depths(arm, body, poses.stations).max() < 0.012
    assert length(np.diff(poses.elbow[:, 0], 2, axis=0)).max() < 0.005


def test_an_elbow_rises_over_what_is_in_its_way_and_comes_down_again():
    arm, body = arm_to(np.tile([-0.15, -0.38, -0.1], (90, 1))), adult(90)
    free = solve_elbow(arm, body, open_air(90), 30)
    ball = (
        free.stations[:, 0, [4]]
        - [0, 0, 0.03]
        - 0.012 * np.abs(np.arange(90) - 45).clip(10)[:, None, None] * [0, 0, 1]
        + [0, 0, 0.11]
    )
    poses = solve_elbow(arm, body, open_air(90, Spheres(("ball",), ball, np.array([0.04]))), 30)
    assert (length(poses.stations[:, 0] - ball) - arm.radii).min() > 0.04
    np.testing.assert_allclose(poses.elbow[[0, -1]], free.elbow[[0, -1]], atol=0.01)


def test_a_quick_reach_leaves_the_frames_before_its_take_alone():
    frames = np.arange(100)
    progress = engagement(frames >= 20, frames >= 34, np.where(frames >= 34, 0, 1.0), frames < 0, 30)
    assert not progress[:21].any() and progress[34] > 0.9
