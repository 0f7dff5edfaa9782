"""The seven metrics, on cases with known answers."""

from dataclasses import asdict, replace

import igl
import numpy as np
import pytest
import trimesh
from metric_clips import (
    FACE_VERTICES,
    FAR,
    HAND_VERTICES,
    SIDE,
    TOP,
    block,
    box,
    box_hand,
    clip_of,
    rescaled,
    rising,
    subject_of,
)
from pytest import approx

from handful import HandfulError
from handful.engine.clip import HandTrack, PartTrack
from handful.engine.hand.model import bundled_hand
from handful.engine.metrics.interior import PropInterior
from handful.engine.metrics.motion_diversity import motion_vector, overall_diversity, sample_diversity
from handful.engine.metrics.motion_scores import score_motion
from handful.engine.metrics.voxels import winding_numbers
from handful.engine.scene.surface import Surface

BLOCK = subject_of(block())
PATCH_CM3 = 7 * 7 * 0.5**3
FACE_PCT = 100 * FACE_VERTICES / HAND_VERTICES


def pressing(depth):
    return clip_of(box_hand([TOP - depth] * 50))


def test_a_hand_pressed_into_a_block():
    scores = score_motion(pressing(0.002), BLOCK)
    assert scores.iv_cm3 == approx(PATCH_CM3)
    assert scores.id_mm == scores.deepest_mm == approx(2, abs=0.05)
    assert scores.cr_pct == approx(FACE_PCT)
    assert scores.ivu == approx(PATCH_CM3 / (FACE_PCT / 100 * 6 * (100 * SIDE) ** 2))
    assert scores.phy_pct is None


@pytest.mark.parametrize(("gap", "contact"), [(0.0049, FACE_PCT), (0.0051, 0)])
def test_contact_needs_no_penetration_and_ends_at_five_millimetres(gap, contact):
    scores = score_motion(pressing(-gap), BLOCK)
    assert scores.cr_pct == approx(contact)
    assert scores.iv_cm3 == scores.id_mm == scores.ivu == (0 if contact else None)
    assert scores.deepest_mm == 0


def test_the_reach_and_an_idle_hand_dilute_nothing():
    hand = box_hand([FAR] * 30 + [TOP - 0.001] * 10 + [TOP - 0.0025] * 10)
    scores = score_motion(clip_of(hand, box_hand([FAR] * 50, "left", x=0.2)), BLOCK)
    assert (scores.iv_cm3, scores.cr_pct) == approx((PATCH_CM3, FACE_PCT))
    assert (scores.id_mm, scores.deepest_mm) == approx((1.75, 2.5), abs=0.05)


def test_two_hands_are_averaged():
    hands = box_hand([TOP - 0.002] * 50, x=-0.025), box_hand([TOP + 0.002] * 50, "left", x=0.025)
    scores = score_motion(clip_of(*hands), BLOCK)
    assert (scores.iv_cm3, scores.id_mm, scores.cr_pct) == approx((PATCH_CM3 / 2, 1, FACE_PCT), abs=0.03)


@pytest.mark.parametrize("table", [0.0, None])
def test_phy_is_the_share_of_lifted_frames_with_contact(table):
    lift = np.r_[np.zeros(5), np.full(5, 0.004), np.linspace(0.01, 0.1, 40)]
    gaps = np.r_[np.full(10, FAR), np.full(30, 0.002), np.full(10, 0.02)]
    assert score_motion(clip_of(box_hand(TOP + lift + gaps), lift=lift, table=table), BLOCK).phy_pct == approx(75)


@pytest.mark.parametrize(("vertices", "phy"), [(1, 100), (0, 0)])
def test_phy_takes_just_over_one_percent_for_contact(vertices, phy):
    lift = np.r_[0, np.full(49, 0.05)]
    hand = box_hand(TOP + lift + 0.02)
    spiked = hand.model.vertices.copy()
    spiked[:vertices, 2] = -0.018
    hand = replace(hand, model=replace(hand.model, vertices=spiked))
    assert score_motion(clip_of(hand, lift=lift), BLOCK).phy_pct == phy


def spoiled_blocks():
    whole, fine = block(), block().subdivide().subdivide().subdivide()
    inverted = trimesh.Trimesh(whole.vertices, whole.faces[:, ::-1])
    hole = np.abs(fine.triangles_center - [0.06, 0.0075, 0.05625]).max(axis=1) < 0.006
    return {
        "whole": [whole],
        "inside out": [inverted],
        "doubled": [whole, whole],
        "two-sided": [whole, inverted],
        "no underside": [whole.submesh([whole.face_normals[:, 2] > -0.5], append=True, repair=False)],
        "holed": [fine.submesh([~hole], append=True, repair=False)],
        "hollow": [whole, box([-0.057, -0.057, 0.003], [0.057, 0.057, TOP - 0.003])],
        "overlapping": [box([-0.06, -0.06, 0], [0.06, 0.06, 0.075]), box([-0.06, -0.06, 0.065], [0.06, 0.06, TOP])],
    }


@pytest.mark.parametrize("flaw", spoiled_blocks())
def test_depth_is_from_the_outer_surface_whatever_the_mesh(flaw):
    subject = subject_of(*spoiled_blocks()[flaw])
    assert score_motion(pressing(0.03), subject).id_mm == approx(30, abs=0.1)
    assert score_motion(pressing(0.001), subject).id_mm == approx(1, abs=0.1)
    assert score_motion(pressing(-0.001), subject).id_mm == 0


def test_a_swallowed_hand_counts():
    scores = score_motion(pressing(0.066), BLOCK)
    assert (scores.id_mm, scores.cr_pct, scores.ivu) == (approx(60 - 16, abs=0.1), 0, None)


def test_the_air_in_an_open_cup_is_outside_and_its_wall_is_seen_in_the_hand():
    whole = block()
    cup = subject_of(whole.submesh([whole.face_normals[:, 2] < 0.5], append=True, repair=False))
    assert score_motion(pressing(0.06), cup).deepest_mm == 0
    through = score_motion(clip_of(box_hand([0.034] * 50, x=0.056)), cup)
    assert through.id_mm == approx(0, abs=0.1)
    assert through.iv_cm3 == approx(PATCH_CM3)
    assert through.deepest_mm == approx(12, abs=0.1)


def test_a_piece_that_leaves_is_measured_where_it_is():
    subject = subject_of(box([-0.06, -0.06, 0], [0.06, 0.06, 0.05]), box([-0.06, -0.06, 0.05], [0.06, 0.06, TOP]))
    lift = np.linspace(0, 0.2, 50)
    clip = clip_of(box_hand(TOP - 0.002 + lift))
    clip = replace(clip, parts=(*clip.parts, PartTrack("piece 1", rising(lift))))
    scores = score_motion(clip, subject)
    assert (scores.iv_cm3, scores.id_mm) == approx((PATCH_CM3, 2), abs=0.05)
    with pytest.raises(HandfulError, match="no such piece"):
        score_motion(clip, BLOCK)


def test_a_clip_with_nan_is_refused():
    with pytest.raises(HandfulError, match="not numbers"):
        score_motion(pressing(np.nan), BLOCK)


def test_diversity_is_the_mean_distance_between_pairs():
    low, middle, high = (motion_vector(pressing(-height), BLOCK) for height in (0, 0.1, 0.3))
    assert overall_diversity([low, middle, high]) == approx((0.1 + 0.3 + 0.2) / 3)
    assert sample_diversity([[low, middle], [low, high], [high]]) == approx((0.1 + 0.3) / 2)
    assert overall_diversity([low]) is None
    assert sample_diversity([[low], []]) is None


def test_diversity_ignores_length_and_compares_one_hand_with_two():
    short, long = (clip_of(box_hand(np.linspace(0.1, 0.3, frames))) for frames in (50, 197))
    assert motion_vector(short, BLOCK) == approx(motion_vector(long, BLOCK))
    right = box_hand([TOP] * 50)
    left = replace(box_hand([TOP] * 50, x=0.2), model=replace(right.model, side="left"))
    vectors = [motion_vector(clip, BLOCK) for clip in (clip_of(right), clip_of(right, left))]
    assert overall_diversity(vectors) == approx(0.2 / np.sqrt(2))


def flailing(random, side, frames):
    wrists = random.normal([0.05 if side == "right" else -0.05, 0, TOP], 0.02, (frames, 3))
    return HandTrack(bundled_hand(side), random.normal(0, 0.4, (frames, 16, 3)), wrists)


@pytest.mark.parametrize("seed", range(3))
def test_scores_do_not_depend_on_scale_or_place(seed):
    random = np.random.default_rng(seed)
    clip = clip_of(flailing(random, "right", 4), lift=[0, 0.01, 0.02, 0.03])
    moved = rescaled(clip, BLOCK, 10 ** random.uniform(-2, 2), random.normal(0, 5, 3))
    assert score_motion(clip, BLOCK).iv_cm3 > 0
    assert asdict(score_motion(*moved)) == approx(asdict(score_motion(clip, BLOCK)), rel=1e-3)
    assert motion_vector(*moved) == approx(motion_vector(clip, BLOCK), abs=1e-9)


@pytest.mark.parametrize(("seed", "side"), [(0, "right"), (1, "left"), (2, "right")])
def test_winding_numbers_match_libigl_on_hands_that_cross_themselves(seed, side):
    random = np.random.default_rng(seed)
    hand = flailing(random, side, 1)
    vertices = np.ascontiguousarray(hand.vertices()[0] / 0.005)
    cells = np.rint(random.choice(vertices, 500) + random.normal(0, 1, (500, 3))).astype(int)
    expected = igl.winding_number(vertices, hand.model.faces, cells.astype(float))
    assert (expected > 0.5).sum() > 100
    assert winding_numbers(cells, vertices, hand.model.faces) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_depth_and_nearness_in_a_ball_with_a_stalk(seed):
    random = np.random.default_rng(seed)
    radius = random.uniform(0.02, 0.08)
    ball = trimesh.creation.icosphere(4, radius)
    apple = ball + box([-0.002, -0.002, 0], [0.002, 0.002, radius + 0.02])
    points = random.uniform(-1.2, 1.2, (3000, 3)) * radius
    points = points[np.abs(points[:, :2]).max(axis=1) > 0.01]
    solid, below = PropInterior(Surface(apple.vertices, apple.faces)), radius - np.linalg.norm(points, axis=1)
    assert solid.depth(points) == approx(np.maximum(below, 0), abs=5e-4)
    sure = np.abs(np.abs(below) - 0.005) > 2e-4
    assert (solid.within(points, 0.005) == (np.abs(below) < 0.005))[sure].all()
