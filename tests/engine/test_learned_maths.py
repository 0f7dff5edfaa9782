"""The learned source's own maths, on seeded random cases."""

from dataclasses import replace

import numpy as np
import pytest
from engine_shapes import mug, piece
from scipy.spatial.transform import Rotation
from scipy.stats import qmc

from handful.engine.arrays import rigid, transform
from handful.engine.hand.joints import LOWER, UPPER, Posture
from handful.engine.hand.skeleton import SIDES, other_side
from handful.engine.motion.learned.cleanup import Cleanup
from handful.engine.motion.learned.codec import PlainCodec
from handful.engine.motion.learned.segment import KINDS, SampledSegment, State
from handful.engine.motion.learned.shape import DIRECTIONS, prop_features
from handful.engine.motion.learned.sight import inverse_nudges, nudged, sight
from handful.engine.motion.learned.tracks import hand_path, pinned, steadied
from handful.engine.motion.learned.view import StateView, halton
from handful.engine.scene.detect import find_parts
from handful.engine.scene.performer import Performer
from handful.engine.scene.prop_shape import PropShape

SEEDS = pytest.mark.parametrize("seed", range(4))
MIRROR = np.diag([-1.0, 1, 1])


@pytest.fixture(scope="module")
def shape():
    prop = PropShape((piece(mug()),))
    return prop_features(prop, find_parts(prop.points, prop.normals, prop.piece_of, "mug"))


def poses(rng, count):
    return rigid(Rotation.random(count, random_state=rng).as_matrix(), rng.normal(0, 0.08, (count, 3)))


def postures(rng, count):
    wrists = poses(rng, count)
    return Posture(wrists[:, :3, :3], wrists[:, :3, 3], rng.uniform(LOWER, UPPER, (count, 21)))


def state(shape, rng, lead):
    hands, performer = {side: postures(rng, 1) for side in SIDES}, Performer(rng.normal(0, 0.3, 3), rng.uniform(0, 6))
    return State(shape, performer, -0.2, poses(rng, 1)[0], np.eye(4), hands, frozenset([lead]), lead, "drink")


def mirrored(posture):
    return Posture(MIRROR @ posture.rotation @ MIRROR, posture.position @ MIRROR, posture.angles)


def mirrored_shape(shape):
    directions = shape.directions @ MIRROR
    directions[DIRECTIONS.index("side")] *= -1
    flipped = {name: getattr(shape, name) @ MIRROR for name in ("points", "normals", "places")}
    return replace(shape, directions=directions, **flipped)


@SEEDS
@pytest.mark.parametrize("lead", SIDES)
def test_a_phrase_comes_back_from_its_numbers(shape, seed, lead):
    rng = np.random.default_rng(seed)
    view = StateView(state(shape, rng, lead), PlainCodec())
    phrase = SampledSegment(KINDS["work"], 2.0, poses(rng, 96), {side: postures(rng, 96) for side in SIDES})
    values = view.values(phrase)
    assert view.poses(values)[0] == pytest.approx(phrase.prop, abs=1e-6)
    for side, hand in phrase.hands.items():
        found = view.codec.decode(shape, side, *view.wrists(side, values)).postures
        for name in ("rotation", "position", "angles"):
            assert getattr(found, name) == pytest.approx(getattr(hand, name), abs=1e-5)


@SEEDS
def test_a_left_hand_is_told_what_a_right_one_is_told_in_the_mirror(shape, seed):
    right = state(shape, np.random.default_rng(seed), "right")
    flip = rigid(MIRROR, np.zeros(3))
    left = replace(
        right,
        shape=mirrored_shape(shape),
        performer=Performer(right.performer.position @ MIRROR, -right.performer.heading),
        pose=flip @ right.pose @ flip,
        hands={other_side(side): mirrored(hand) for side, hand in right.hands.items()},
        holding=frozenset(["left"]),
        lead="left",
    )
    assert StateView(left, PlainCodec()).features == pytest.approx(StateView(right, PlainCodec()).features, abs=0.06)
    hands = postures(np.random.default_rng(seed), 20)
    seen = sight(shape, "right", hands)
    assert (seen[..., 3] < 1).any()
    assert np.abs(sight(left.shape, "left", mirrored(hands)) - seen).mean() < 1e-3


@SEEDS
@pytest.mark.parametrize("side", SIDES)
def test_a_nudge_is_undone(seed, side):
    rng = np.random.default_rng(seed)
    hands, nudges = postures(rng, 8), rng.normal(0, 2, (8, 6))
    there = nudged(hands, side, nudges)
    back = nudged(there, side, inverse_nudges(nudges))
    assert np.abs(there.position - hands.position).max() > 0.01
    assert back.position == pytest.approx(hands.position) and back.rotation == pytest.approx(hands.rotation)


@SEEDS
def test_steadying_stills_a_pause_and_keeps_a_stroke(seed):
    times = np.linspace(0, 4, 96)
    clean = 0.07 * np.sin(3.5 * np.pi * np.clip(times - 1.5, 0, 8 / 3.5)) ** 2
    noisy = clean[:, None] + np.random.default_rng(seed).normal(0, 0.0003, (96, 3)) * (times > 0)[:, None]
    steady = steadied(noisy, 4.0)
    assert np.abs(np.diff(steady[times < 1.2], axis=0)).max() < 1e-4
    assert np.abs(steady - clean[:, None]).max() < 0.003
    assert steady[0] == pytest.approx(noisy[0], abs=1e-6)


@SEEDS
def test_a_pinned_path_meets_its_ends_exactly(seed):
    rng = np.random.default_rng(seed)
    first, last = postures(rng, 1), postures(rng, 1)
    ends = pinned(hand_path(postures(rng, 16), 1.0), first, last)(np.array([0.0, 1.0]))
    for name in ("rotation", "position", "angles"):
        assert getattr(ends, name) == pytest.approx(getattr(Posture.join([first, last]), name))


def test_a_hand_that_has_let_go_stays_in_the_world_while_the_prop_moves(shape):
    rng = np.random.default_rng(0)
    before = state(shape, rng, "right")
    after = before.after(SampledSegment(KINDS["act"], 1.0, poses(rng, 32), {}))
    assert after.hands["right"] is before.hands["right"] and after.history == ("act",)
    places = (transform(moment.pose, moment.hands["left"].position) for moment in (before, after))
    assert next(places) == pytest.approx(next(places))


def test_the_clean_up_is_the_largest_change_in_any_frame():
    cleanup, drawn = Cleanup(), Posture(np.tile(np.eye(3), (3, 1, 1)), np.zeros((3, 3)), np.zeros((3, 21)))
    bent = np.zeros((3, 21))
    bent[1, 2] = np.radians(30)
    cleanup.of_hand(
        drawn, replace(drawn, position=np.array([[0, 0, 0], [0.003, 0.004, 0], [0.001, 0, 0]]), angles=bent)
    )
    cleanup.of_prop(np.eye(4)[None], rigid(np.eye(3), [[0, 0, 0.007]]), np.ones(3))
    expected = {"cleanup_wrist_mm": 5.0, "cleanup_prop_mm": 7.0, "cleanup_fingers_deg": 2.0}
    assert cleanup.figures == expected | {"cleanup_straightening_mm": 0.0}


def test_the_basis_points_are_those_that_the_models_were_trained_on():
    np.testing.assert_allclose(halton(256), qmc.Halton(3, scramble=False).random(257)[1:], atol=1e-15)
