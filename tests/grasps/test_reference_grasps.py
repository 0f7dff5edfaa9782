import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import trimesh
from grasp_shapes import apart, block, can, gaps, holds
from scipy.spatial.transform import Rotation

import handful
from handful.engine.arrays import rigid
from handful.engine.errors import HandfulError
from handful.engine.grasp.grips import GRIPS
from handful.engine.grasp.search import Grasp
from handful.engine.grasp.stability import NO_CONTACTS
from handful.engine.hand.choice import hand_bodies
from handful.engine.hand.joints import Posture
from handful.engine.reference.file import describe, load_grasps, save_grasps
from handful.engine.reference.heat import COLD_AT, heat_map
from handful.engine.reference.purpose import read_purpose
from handful.engine.reference.similarity import GraspCandidate, GraspSimilarity
from handful.engine.reference.snap import SnapRequest, snap_hand
from handful.engine.request import HandStart
from handful.engine.scene.mesh import Mesh, Subject
from handful.engine.scene.prop_shape import PropShape
from handful.engine.scene.stage import Stage

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def on_can():
    return handful.grasps(can(), count=5)


def piece(mesh):
    return Mesh("Prop", np.array(mesh.vertices), np.array(mesh.faces))


def test_grasps_hold_differ_and_are_ranked_and_named(on_can):
    skins = [grasp.hands[0].vertices() for grasp in on_can]
    assert len(on_can) == 5
    assert all(holds(skin, can()) for skin, grasp in zip(skins, on_can) if not grasp.lifted)
    assert min(apart(*pair) for pair in combinations(skins, 2)) > 0.02
    assert [grasp.cost for grasp in on_can] == sorted(grasp.cost for grasp in on_can)
    assert len({grasp.grip for grasp in on_can}) > 1
    assert all(grasp.grip in GRIPS and grasp.name.lower().startswith(grasp.grip) for grasp in on_can)
    assert not on_can[0].lifted


def test_a_part_and_a_hand_are_obeyed(mug_path):
    grasps = handful.grasps(mug_path, 2, "by the rim, left hand")
    assert [(grasp.part, grasp.hands[0].model.side) for grasp in grasps] == [("rim", "left")] * 2
    assert min(grasp.hands[0].vertices()[:, 2].min() for grasp in grasps) > 0.02


def test_a_flat_tool_is_held_for_its_work_as_if_lifted():
    shaft = trimesh.creation.cylinder(0.013, segment=[[-0.14, 0, 0.014], [0.14, 0, 0.014]])
    hammer = shaft + block(0.028, 0.11, 0.028).apply_translation([0.14, 0, 0])
    [grasp] = grasps = handful.grasps(hammer, 1, "to hammer with the hammer")
    assert grasp.lifted
    assert grasp.grip in ("tool", "small wrap", "large wrap")
    assert "once lifted" in grasps.notes[0]


def test_a_large_prop_gets_two_hands_or_a_sentence():
    crate = block(0.3, 0.26, 0.24)
    [grasp] = grasps = handful.grasps(crate, 1)
    assert [holds(hand.vertices(), crate) for hand in grasp.hands] == [True, True]
    assert grasp.grip.startswith("two-handed")
    assert "held in two" in grasps.notes[0]
    with pytest.raises(HandfulError, match="ask for both hands"):
        handful.grasps(crate, 1, hand="left")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"count": 0}, "from 1 to 32"),
        ({"count": 33}, "from 1 to 32"),
        ({"count": 2.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"hand": "third"}, "hand must be"),
        ({"prompt": None}, "must be text"),
        ({"prompt": "to juggle"}, "juggle"),
        ({"prompt": "by the handle"}, "No handle"),
    ],
)
def test_bad_input_gets_one_sentence(options, words):
    with pytest.raises(HandfulError, match=words):
        handful.grasps(can(), **options)


@pytest.mark.parametrize(
    ("prompt", "meaning"),
    [
        ("", ("hold", None, None)),
        ("To pour", ("pour", None, None)),
        ("to hammer", ("hammer", None, None)),
        ("for drinking, with both hands", ("drink", None, "both")),
        ("rim", ("hold", "rim", None)),
        ("by the handle to pour", ("pour", "handle", None)),
        ("pick it up with the left hand, then drink", ("drink", None, "left")),
    ],
)
def test_a_phrase_is_read_as_a_purpose(prompt, meaning):
    [step] = read_purpose(prompt, "Mug").steps
    assert (step.action, step.part, step.hand) == meaning


def test_going_round_a_can_is_no_new_grasp_but_turning_over_is():
    similarity, random = GraspSimilarity(PropShape((piece(can()),)), hand_bodies(None)), np.random.default_rng(0)

    def candidate(posture):
        return GraspCandidate({"right": Grasp(GRIPS["sphere"], posture, np.zeros(0), NO_CONTACTS, 0)}, 0, False)

    for _ in range(10):
        position = random.normal([0, 0, 0.07], 0.06, (1, 3))
        posture = Posture(Rotation.from_rotvec(random.normal(size=(1, 3))).as_matrix(), position, np.zeros((1, 21)))
        round_it = posture.moved(rigid(Rotation.from_euler("z", random.uniform(1, 5)).as_matrix(), [0, 0, 0]))
        over = posture.moved(rigid(Rotation.from_euler("x", np.pi).as_matrix(), [0, 0, 0.13]))
        assert similarity.alike(candidate(posture), candidate(round_it))
        assert not similarity.alike(candidate(posture), candidate(over))


def test_heat_is_where_skin_is_and_does_not_pass_through_a_thin_wall():
    wall, finger = block(0.1, 0.003, 0.1), block(0.02, 0.02, 0.02).apply_translation([0, 0.0112, 0.04])
    heat = heat_map(piece(wall), (piece(finger),))
    for places, values in ((heat.vertices, heat.vertex_heat), (heat.points, heat.point_heat)):
        gap, near_side = gaps(places, finger), places[:, 1] > 0.001
        assert values[near_side & (gap < 0)].min() == 1
        assert values[(gap > COLD_AT) | ~near_side].max() == 0
    corners = heat.vertices[heat.faces]
    area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2
    assert area == pytest.approx(wall.area)


@pytest.mark.parametrize("away", [-0.02, 0.035])
def test_snap_closes_an_open_hand_near_where_it_is_and_leaves_a_good_one_alone(on_can, away):
    hand, subject = on_can[0].hands[0], Subject("Can", (piece(can()),))

    def snapped(pose, wrist):
        return snap_hand(subject, SnapRequest(HandStart("right", pose, wrist), 1.0, Stage()))

    assert apart(snapped(hand.pose, hand.wrist_position).hand.vertices(), hand.vertices()) < 1e-4
    wrist = hand.wrist_position + Rotation.from_rotvec(hand.pose[0]).apply([0, away, 0])
    result = snapped(np.r_[hand.pose[:1], np.zeros((15, 3))], wrist)
    assert result.carries
    assert holds(result.hand.vertices(), can())
    assert np.linalg.norm(result.hand.wrist_position - wrist) < 0.06
    with pytest.raises(HandfulError, match="move its palm closer"):
        snapped(hand.pose, wrist + 1)


def test_a_file_gives_back_its_grasps_and_refuses_what_is_not_one(on_can, tmp_path):
    save_grasps(on_can, tmp_path / "can.npz")
    loaded = load_grasps(tmp_path / "can.npz")
    assert describe(loaded) == describe(on_can)
    assert max(apart(a.hands[0].vertices(), b.hands[0].vertices()) for a, b in zip(loaded, on_can)) < 1e-9
    np.savez(tmp_path / "new.npz", format_version=2, info=json.dumps({"grasps": []}))
    with pytest.raises(HandfulError, match="newer version"):
        load_grasps(tmp_path / "new.npz")
    with pytest.raises(HandfulError, match="not a file of Handful's grasps"):
        load_grasps(TESTS / "data" / "clip_version_1.npz")


def test_a_file_of_version_1_still_opens():
    grasps = load_grasps(TESTS / "data" / "grasps_version_1.npz")
    assert [len(grasp.hands) for grasp in grasps] == [2, 1]
    assert holds(grasps[1].hands[0].vertices(), can())


def test_grasps_are_found_and_stored_on_mano(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(TESTS / "mano")
    from look_alike import write_mano

    write_mano(tmp_path, "right")
    [grasp] = grasps = handful.grasps(can(), 1, mano=handful.Mano(tmp_path, (1.0, -0.5)))
    skin = grasp.hands[0].vertices()
    assert len(skin) == len(grasp.hands[0].model.correctives[0])
    assert -0.003 < gaps(skin, can()).min() < 0.001
    save_grasps(grasps, tmp_path / "mano.npz")
    assert apart(load_grasps(tmp_path / "mano.npz", tmp_path)[0].hands[0].vertices(), skin) < 1e-9
    with pytest.raises(HandfulError, match="made on MANO"):
        load_grasps(tmp_path / "mano.npz")


def test_a_handle_that_lies_flat_is_also_shown_in_a_fist_once_lifted():
    shaft = trimesh.creation.cylinder(
        0.013, 0.28, transform=trimesh.transformations.rotation_matrix(np.pi / 2, [0, 1, 0])
    )
    head = trimesh.creation.box((0.03, 0.1, 0.026)).apply_translation([0.14, 0, 0])
    found = handful.grasps(shaft + head, prompt="hold the hammer")
    assert not found[0].lifted and any(grasp.lifted and GRIPS[grasp.grip].uses_palm for grasp in found)
