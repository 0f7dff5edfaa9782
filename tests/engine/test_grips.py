"""Grips are those that a person would choose, and two hands take hold without letting go again."""

from itertools import pairwise

import numpy as np
import pytest
import trimesh
from engine_shapes import box, can, clip_of, distance, hammer, lathe, mug, piece, skin_on_prop, standing, turned

from handful.engine.grasp.affordances import objectives
from handful.engine.grasp.grips import GRIPS
from handful.engine.grasp.search import search, search_near
from handful.engine.grasp.specs import FIST, ON_STICK, ORDINARY, GraspSpec
from handful.engine.grasp.surroundings import OPEN_AIR
from handful.engine.hand.joints import MIDDLE, linkage_of
from handful.engine.hand.probes import bundled_bodies
from handful.engine.motion.reseat import reseat_path
from handful.engine.scene.parts import Parts
from handful.engine.scene.prop_shape import prepared

SOURCES = ["scripted", "learned"]


def palm_gap(clip, mesh):
    """Metres from the palm's skin to the prop, at the last frame."""
    palm = clip.hands[0].model.weights.argmax(axis=1) == 0
    return distance(skin_on_prop(clip, 0, -1)[palm], mesh).min()


def middle_joints(clip):
    hand = clip.hands[0]
    return np.degrees(linkage_of(hand.model).from_pose(hand.pose[-1], hand.wrist_position[-1]).angles[MIDDLE])


def lets_go(clip):
    holds = [hand.contacts for hand in clip.hands]
    return any(after.first > before.last + 1 for hold in holds for before, after in pairwise(hold))


def thumb_up(clip, frame):
    """The cosine between the thumb's side of the hand and the prop's own vertical."""
    return clip.hands[0].transforms()[frame, 0, :3, 2] @ clip.parts[0].motion[frame, :3, 2]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(("name", "mesh"), [("apple", standing(trimesh.creation.icosphere(3, 0.037))), ("can", can())])
def test_what_fills_the_hand_is_taken_in_the_palm(name, mesh, source):
    assert palm_gap(clip_of(mesh, f"pick up the {name}", source=source), mesh) < 0.008


@pytest.mark.parametrize("source", SOURCES)
def test_a_small_flat_thing_is_pinched_with_flexed_fingers(source):
    mesh = box(0.03, 0.05, 0.01)
    clip = clip_of(mesh, "pick up the eraser", source=source)
    assert palm_gap(clip, mesh) > 0.015 and middle_joints(clip).mean() > 40


@pytest.mark.parametrize("source", SOURCES)
def test_a_handle_on_the_table_rolls_into_the_fist_during_the_lift(source):
    mesh = turned(hammer(), 35)
    clip = clip_of(mesh, "pick up the hammer", source=source)
    first, last = clip.hands[0].contacts
    assert not GRIPS[first.grip].uses_palm and GRIPS[last.grip].uses_palm
    assert last.first - first.first < 1.4 * clip.fps and palm_gap(clip, mesh) < 0.008


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("yaw", [90, 270])
def test_a_handle_that_lies_along_the_forearm_is_not_taken_by_a_fist_on_top_of_it(yaw, source):
    clip = clip_of(turned(hammer(), yaw), "pick up the hammer", source=source)
    assert clip.hands[0].contacts[0].grip not in ("tool", "small wrap")


def test_a_handle_that_is_put_straight_back_stays_in_the_fingertips():
    clip = clip_of(turned(hammer(), 35), "pick up the hammer and put it down", source="scripted")
    assert len(clip.hands[0].contacts) == 1


def test_a_low_cup_is_picked_up_from_the_side_with_the_thumb_up():
    cup = lathe((0, 0), (0.027, 0), (0.033, 0.065), (0.03, 0.065), (0.025, 0.004), (0, 0.004))
    assert thumb_up(clip_of(cup, "pick up the cup"), -1) > 0.8


def test_a_cup_with_a_low_handle_is_raised_with_the_thumb_up():
    cup = turned(mug().apply_scale([0.9, 0.9, 0.6]), 180)
    assert thumb_up(clip_of(cup, "toast with the mug", source="scripted"), -1) > 0.6


@pytest.mark.parametrize("yaw", [180, 220])
def test_two_hands_take_a_flat_controller_without_letting_go(yaw):
    clip = clip_of(turned(box(0.14, 0.055, 0.018), yaw), "play with the game controller", source="scripted")
    assert len(clip.hands) == 2 and not lets_go(clip)
    assert all(hand.contacts[-1].grip in ("cradle", "lateral") for hand in clip.hands)


@pytest.fixture(scope="module")
def pinched_bar():
    """A bar, a hand, a grasp of its fingertips, and an objective for it."""
    prop, body = prepared((piece(lathe((0, 0), (0.013, 0), (0.013, 0.2), (0, 0.2))),)), bundled_bodies()["right"]
    parts = Parts(None, prop.centroid, np.array([1.0, 0, 0]), np.array([0, 0, 1.0]), {})

    def objective(grips):
        return objectives(prop, parts, GraspSpec(grips, ON_STICK))[0][1]

    pinch = next(search(prop, body, objective({"fingertips": 0.0}), OPEN_AIR, np.random.default_rng(0)))
    return prop, body, pinch, objective


def test_a_search_near_a_grasp_keeps_its_place_and_direction(pinched_bar):
    prop, body, pinch, objective = pinched_bar
    assert pinch.width == pytest.approx(0.026, abs=0.006)
    fist = next(search_near(prop, body, objective(FIST), OPEN_AIR, np.random.default_rng(0), pinch))
    assert fist.grip.uses_palm and np.linalg.norm(fist.centre - pinch.centre) < 0.03
    assert np.trace(fist.posture.rotation[0].T @ pinch.posture.rotation[0]) > 2  # under 60 degrees


def test_a_reseat_begins_and_ends_in_its_two_grasps(pinched_bar):
    prop, body, pinch, objective = pinched_bar
    other = next(search_near(prop, body, objective(ORDINARY), OPEN_AIR, np.random.default_rng(1), pinch))
    path, seconds = reseat_path(prop, body, OPEN_AIR, pinch, other)
    ends = path(np.array([0.0, 1.0]))
    for row, grasp in enumerate((pinch, other)):
        assert ends.position[row] == pytest.approx(grasp.posture.position[0], abs=1e-6)
        assert ends.angles[row] == pytest.approx(grasp.posture.angles[0], abs=1e-6)
    assert 0.3 < seconds < 0.8
