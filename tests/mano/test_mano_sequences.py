"""Sequences of MANO's parameters, in the layouts that people have."""

import numpy as np
import pytest
from mano.look_alike import mano_arrays, write_mano
from scipy.spatial.transform import Rotation

import handful
from handful.engine.hand.choice import hand_model
from handful.engine.io.hand_sequence import SequenceOptions, load_sequence
from handful.engine.reference.file import save_grasps

RANDOM = np.random.default_rng(0)
POSE, SHIFT, BETAS = RANDOM.normal(0, 0.4, (5, 16, 3)), RANDOM.normal(0, 0.2, (5, 3)), np.linspace(-1, 1, 10)
TURN, FINGERS = POSE[:, 0], POSE[:, 1:].reshape(5, 45)
MATRICES = Rotation.from_rotvec(POSE.reshape(-1, 3)).as_matrix().reshape(5, 16, 3, 3)
SMPLX = {"global_orient": TURN, "hand_pose": FINGERS, "transl": SHIFT, "betas": BETAS}


@pytest.fixture
def load(tmp_path, folder):
    def load(entries, name="take.npz", mano=folder, **convention):
        np.savez(tmp_path / name, **entries)
        return load_sequence(tmp_path / name, mano, SequenceOptions(**convention))

    return load


@pytest.mark.parametrize(
    "entries",
    [
        SMPLX,
        SMPLX | {"betas": np.tile(BETAS, (5, 1)), "hand_pose": POSE[:, 1:], "global_orient": POSE[:, :1]},
        SMPLX | {"global_orient": MATRICES[:, :1], "hand_pose": MATRICES[:, 1:]},
        {"pose": POSE.reshape(5, 48), "trans": SHIFT, "shape": BETAS[None]},
        {"poses": POSE, "trans": SHIFT[:, None], "betas": BETAS},
        {"rot": TURN, "pose": FINGERS, "trans": SHIFT, "shape": BETAS},
        {f"right_{name}": array for name, array in SMPLX.items()},
        {"rhand": {"params": SMPLX | {"fullpose": FINGERS, "hand_pose": FINGERS[:, :24]}}},
    ],
)
def test_layouts_give_the_same_hand(load, entries):
    [hand] = load(entries).hands
    assert hand.track.model.side == "right"
    np.testing.assert_allclose(hand.track.model.betas, BETAS)
    np.testing.assert_allclose(hand.track.pose, POSE, atol=1e-9)
    np.testing.assert_allclose(hand.track.wrist_position, SHIFT + hand.track.model.origin)


def test_one_pose_is_one_frame(load):
    for entries in ({"pose": POSE[0].ravel()}, {"pose": POSE[0]}, {"global_orient": TURN[0], "hand_pose": FINGERS[0]}):
        np.testing.assert_allclose(load(entries).hands[0].track.pose, POSE[:1], atol=1e-9)


@pytest.mark.parametrize(
    ("entries", "convention", "count", "mean"),
    [
        ({"hand_pose": FINGERS[:, :6]}, {}, 6, True),
        ({"pose": POSE.reshape(5, 48)[:, :18]}, {}, 15, True),
        ({"hand_pose": FINGERS[:, :24], "flat_hand_mean": True}, {}, 24, False),
        ({"hand_pose": FINGERS, "use_pca": True}, {}, 45, True),
        ({"pose_m": np.c_[TURN, FINGERS, SHIFT][:, None]}, {}, 45, True),
        ({"hand_pose": FINGERS, "flat_hand_mean": False}, {}, None, True),
        ({"hand_pose": FINGERS, "flat_hand_mean": True}, {"flat_hand_mean": False}, None, True),
    ],
)
def test_components_and_the_mean_pose(load, entries, convention, count, mean):
    arrays = mano_arrays("left")
    expected = FINGERS[:, :count] @ arrays["hands_components"][:count] if count else FINGERS
    pose = load(entries, side="left", **convention).hands[0].track.pose
    np.testing.assert_allclose(pose[:, 1:].reshape(5, 45), expected + mean * arrays["hands_mean"], atol=1e-9)


def test_a_missing_hands_components_are_mirrored(load, tmp_path):
    entries = {"hand_pose": FINGERS[:, :6], "is_rhand": False}
    alone = load(entries, mano=write_mano(tmp_path / "alone", "right"))
    np.testing.assert_allclose(alone.hands[0].track.vertices(), load(entries).hands[0].track.vertices(), atol=1e-9)


def test_the_side_comes_from_the_file_or_its_name(load):
    both = {"left_hand_pose": FINGERS, "right_hand_pose": FINGERS}
    found = [load(both), load(both, side="left"), load(SMPLX | {"side": "left"}), load(SMPLX, "mug_Left.npz")]
    assert [[hand.track.model.side for hand in each.hands] for each in found] == [["right", "left"], *[["left"]] * 3]


def test_frames_with_gaps_are_left_out(load):
    result = load(SMPLX | {"transl": np.where(np.arange(5)[:, None] == 2, np.nan, SHIFT)})
    assert (result.hands[0].frames.tolist(), len(result.notes)) == ([0, 1, 3, 4], 1)


def test_a_clip_of_manos_falls_to_the_bundled_hand_with_a_note(clip, tmp_path):
    handful.save_clip(clip, tmp_path / "clip.npz")
    result = load_sequence(tmp_path / "clip.npz")
    assert "made on MANO" in result.notes[0] and result.fps == clip.fps
    np.testing.assert_array_equal(result.hands[0].track.model.vertices, hand_model(None, "right").vertices)
    np.testing.assert_allclose(result.hands[0].track.wrist_position, clip.hands[0].wrist_position)


def test_reference_grasps_solve_on_mano_and_import_as_a_frame_each(shaped, mug_path, tmp_path):
    grasps = handful.grasps(mug_path, count=2, hand="right", mano=shaped)
    save_grasps(grasps, tmp_path / "grasps.npz")
    [hand] = load_sequence(tmp_path / "grasps.npz", shaped.path).hands
    assert hand.track.model.betas[:5] == shaped.betas
    np.testing.assert_allclose(hand.track.wrist_position, [grasp.hands[0].wrist_position for grasp in grasps])


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"vertices": SHIFT}, "no entry named hand_pose"),
        ({"poses": np.zeros((5, 156))}, "not one hand's pose"),
        (SMPLX | {"transl": SHIFT[:4]}, "5 frames"),
        (SMPLX | {"transl": FINGERS}, "3 numbers a frame"),
        (SMPLX | {"hand_pose": "text"}, "not an array of numbers"),
        (SMPLX | {"hand_pose": FINGERS * np.nan}, "no frame without gaps"),
        (SMPLX | {"fps": 0}, "frame rate"),
        (SMPLX | {"betas": 50 * BETAS}, "shape parameters"),
        ({"hand_pose": np.zeros((50_001, 6), np.int8)}, "limit"),
    ],
)
def test_bad_sequences_get_a_sentence(load, entries, words):
    with pytest.raises(handful.HandfulError, match=words):
        load(entries)
