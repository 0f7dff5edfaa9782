"""Properties of the maths behind a transfer, on seeded input."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from handful.engine.arrays import frame, length, rigid, transform
from handful.engine.body.bones import Bone, Skeleton
from handful.engine.body.driving import Sample, basis_for
from handful.engine.body.elbow import bulges
from handful.engine.body.flat import flattening
from handful.engine.body.flesh import Flesh, conditioned
from handful.engine.body.leads import engagement
from handful.engine.body.scenery import Scenery
from handful.engine.body.trunk import MOST_LEAN, Reach, lean
from handful.engine.body.turns import mixed
from handful.engine.hand.joints import KNUCKLE, LAST, MIDDLE, THUMB, Posture, linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skinning import bone_ends

SEEDS = range(5)


def motions(rng, count):
    return rigid(Rotation.from_rotvec(rng.normal(size=(count, 3))).as_matrix(), rng.normal(size=(count, 3)))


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
    soup = Flesh(
        np.r_[model.vertices[corners], buried],
        np.r_[faces, [len(corners) + np.arange(3)]],
        np.r_[model.weights[corners], np.eye(16)[[0, 0, 0]]],
    )
    flesh = conditioned(soup)
    assert 0.95 * len(model.vertices) < len(flesh.vertices) <= len(model.vertices)
    assert np.linalg.det(flesh.vertices[flesh.faces]).sum() > 0 and length(flesh.vertices - buried[0]).min() > 0.005


@pytest.mark.parametrize("seed", SEEDS)
def test_a_lean_reaches_what_it_can_and_stays_within_its_limit(seed):
    rng, ones = np.random.default_rng(seed), np.ones(3)
    way = np.array([rng.uniform(-0.4, 0.4), -1, rng.uniform(-0.5, 0)])
    for distance, reaches in ((0.4, True), (0.7, True), (1.5, False)):
        shoulder = np.tile([0.18, 0, 0.4], (3, 1))
        reach = Reach(shoulder, shoulder + distance * way / length(way), 0.55 * ones, ones)
        motion = lean(np.zeros((3, 3)), [reach], 30)[0]
        angle = Rotation.from_matrix(motion[:3, :3]).magnitude()
        assert (length(transform(motion, shoulder) - reach.wrist) < 0.55).all() == reaches
        assert angle <= MOST_LEAN + 1e-9 and (angle > 0) == (distance > 0.55)


def test_a_hand_goes_back_between_takes_unless_it_holds_on():
    frames = np.arange(400)
    acting = ((frames >= 20) & (frames < 100)) | ((frames >= 300) & (frames < 380))
    for holding, between in (((frames > 50) & (frames < 350), 1), (((frames - 50) % 280) < 20, 0)):
        progress = engagement(acting, holding, np.where(holding, 0, 1.0), 30)
        assert (progress[holding] == 1).all() and progress[200] == between
        assert not progress[:21].any() and not progress[379:].any() and np.abs(np.diff(progress)).max() < 0.1


def test_a_mix_does_not_flip_as_two_rotations_pass_half_a_turn_apart():
    ends = Rotation.from_rotvec(np.linspace(2.9, 3.4, 30)[:, None] * [0, 0, 1]).as_matrix()
    halves = mixed(np.tile(np.eye(3), (30, 1, 1)), ends, np.full(30, 0.5))
    assert np.abs(np.diff(halves, axis=0)).max() < 0.02


@pytest.mark.parametrize("side", ["right", "left"])
def test_an_elbow_does_not_flip_as_the_hand_goes_up_over_the_shoulder(side):
    turns, sign = np.linspace(-1.3, 1.9, 90), 1 if side == "left" else -1
    shoulder, ones = np.tile([0.18 * sign, 0, 0], (90, 1)), np.ones(90)
    wrist = shoulder + 0.4 * np.c_[0 * turns, -np.cos(turns), np.sin(turns)]
    rotation = frame(sign * (wrist - shoulder), [sign, 0, 0])
    reach, trunk = Reach(shoulder, wrist, 0.55 * ones, ones), np.tile(np.eye(4), (90, 1, 1))
    ways, _ = bulges(side, reach, rotation, 0.26 * ones, trunk, Scenery((), -10 * ones), 30)
    assert length(np.diff(ways, axis=0)).max() < 0.15 and ways[-1, 1] < 0
