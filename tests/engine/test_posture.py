"""The posture prior, and the poses that are chosen with it."""

import numpy as np
import pytest
from engine_shapes import can, clip_of, lathe, mug, path_of, tilt
from scipy.spatial.transform import Rotation

from handful.engine.arrays import UP, dot, length, unit
from handful.engine.body.arm import SWIVELS, Arm
from handful.engine.body.posture import posture_cost, posture_prior, swivelled, usual_plane, wrist_angles
from handful.engine.scene.performer import Performer

REACHES = np.random.default_rng(0).uniform((-0.7, 0, -0.9), (0.9, 0.9, 0.9), (200, 3))


def test_the_usual_plane_is_a_frame_that_changes_smoothly():
    plane, spread = usual_plane(REACHES)
    assert plane @ plane.swapaxes(1, 2) == pytest.approx(np.tile(np.eye(3), (len(REACHES), 1, 1)), abs=1e-9)
    assert np.abs(usual_plane(REACHES + 1e-4)[0] - plane).max() < 0.01
    assert np.radians(5) < spread.min() < spread.max() < np.radians(20)


def test_an_elbow_hangs_down_and_out_from_an_arm_ahead_and_points_back_from_one_at_the_side():
    ahead, beside = usual_plane(np.array([(0, 0.6, 0), (0, 0, -0.95)]))[0][:, 1]
    assert ahead[2] < -0.7 and ahead[0] > 0.3
    assert beside[1] < -0.9


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_wrist_has_the_angles_that_it_was_bent_by(side):
    rng, mirror = np.random.default_rng(1), np.array([1 if side == "right" else -1, 1, 1])
    plane, cosine = usual_plane(REACHES)[0], rng.uniform(0.2, 0.95, len(REACHES))
    bulge, forearm = (each[:, 0].T for each in swivelled(plane, cosine, np.zeros(1)))
    thumb = -unit(bulge - forearm * dot(bulge, forearm)[:, None])
    straight = np.stack([-forearm, np.cross(thumb, -forearm), thumb], axis=-1)
    for number, axis in enumerate([(0, 0, 1), (0, 1, 0), (1, 0, 0)]):
        hands = mirror[:, None] * (straight @ Rotation.from_rotvec(0.4 * np.array(axis)).as_matrix()) * mirror
        angles = np.array(wrist_angles(side, plane * mirror, cosine, hands, np.zeros(1)))[:, 0].T
        assert angles == pytest.approx(np.tile(0.4 * np.eye(3)[number], (len(hands), 1)), abs=1e-6)


def test_a_straight_wrist_and_a_low_elbow_cost_least():
    flexion, deviation, pronation = posture_prior().wrist

    def cost(bend=flexion, swivel=0.0, rise=-0.8):
        return posture_cost((np.array(bend), deviation, pronation), np.array(swivel), np.array(rise))

    assert cost() == 0
    assert cost(bend=0.0) < 0.1
    assert min(cost(bend=np.radians(50)), cost(bend=np.radians(-50)), cost(swivel=5.0), cost(rise=0.0)) > 1.5


def test_both_arms_feel_the_same_in_mirrored_poses():
    performer, mirror = Performer(np.zeros(3)), np.array([-1, 1, 1])
    rotations, wrists = (
        Rotation.random(len(REACHES), random_state=2).as_matrix(),
        0.5 * REACHES * [-1, -1, 1] + 0.3 * UP,
    )
    right = Arm(performer, "right", 0.0).discomfort(rotations, wrists)
    left = Arm(performer, "left", 0.0).discomfort(mirror[:, None] * rotations * mirror, mirror * wrists)
    assert left == pytest.approx(right)


def test_the_planned_arm_has_the_performers_own_bones():
    performer = Performer(np.zeros(3), arm_lengths=(0.25, 0.32))
    arm, wrist = Arm(performer, "right", None), np.array([[-0.1, -0.3, 0.2]])
    elbows = wrist + 0.32 * unit(arm.forearms(np.eye(3)[None], wrist)[0][0, :, 0] - wrist)
    assert length(elbows - arm.shoulder) == pytest.approx(np.full(len(SWIVELS), 0.25))


def held_arm(clip):
    """Return the degrees of the wrist's bend and the metres of the elbow's height, while the hand holds."""
    hand = clip.hands[0]
    wrists = hand.transforms()[hand.contacts[-1].first : hand.contacts[-1].last, 0]
    bend, elbow = Arm(clip.stage.performer, hand.model.side, 0.0).easiest(wrists[:, :3, :3], wrists[:, :3, 3])
    return np.degrees(bend), elbow


def apple():
    angles = np.linspace(0, np.pi, 9)
    return lathe(*zip(0.035 * np.sin(angles).round(9), 0.035 * (1 - np.cos(angles))))


@pytest.mark.parametrize("source", ["auto", "scripted"])
@pytest.mark.parametrize(
    ("shape", "prompt"), [(can, "drink from the can"), (can, "pour the can"), (apple, "eat the apple")]
)
def test_a_prop_is_used_with_a_low_elbow_and_no_hooked_wrist(shape, prompt, source):
    bend, elbow = held_arm(clip_of(shape(), prompt, source=source))
    assert bend.max() < 50
    assert elbow.max() < -0.04


@pytest.mark.parametrize("seed", range(3))
def test_the_lowest_point_of_the_rim_is_at_the_lips_however_the_cup_leans(seed):
    mesh = mug()
    clip = clip_of(mesh, "drink from the mug", seed, source="scripted")
    rim = path_of(clip, mesh.vertices[mesh.vertices[:, 2] > mesh.bounds[1, 2] - 0.001])[tilt(clip).argmax()]
    assert length(rim[rim[:, 2].argmin()] - clip.stage.performer.landmark("mouth")) < 0.02
