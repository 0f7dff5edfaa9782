"""Actions, sequences, two hands and the stage."""

import numpy as np
import pytest
import trimesh
from engine_shapes import (
    bottle,
    bowl,
    box,
    can,
    clip_of,
    deepest_skin,
    depth,
    distance,
    hammer,
    lathe,
    mug,
    path_of,
    piece,
    skin_on_prop,
    standing,
    tilt,
    touching,
    turned,
)
from scipy.signal import find_peaks

from handful import HandfulError
from handful.engine.animate import animate
from handful.engine.language import plan
from handful.engine.language.targets import AIMED_BY
from handful.engine.plan.handling import NAMED as ACTIONS
from handful.engine.request import Request
from handful.engine.scene.mesh import Subject
from handful.engine.scene.performer import Performer
from handful.engine.scene.stage import Stage


def test_every_action_that_a_prompt_can_name_has_a_motion():
    assert set(ACTIONS) == set(plan.HANDLED)


def test_the_reader_knows_what_each_motion_can_show():
    assert {name for name, action in ACTIONS.items() if action.spec.pair} == plan.PAIRED
    assert {name for name, action in ACTIONS.items() if action.takes_target} == {
        *AIMED_BY.keys() & plan.HANDLED,
        "pour",
        "put_down",
        "let_go",
    }


@pytest.mark.parametrize("action", sorted(set(ACTIONS) - {"let_go", "clink"}))
def test_the_scripted_source_can_do_every_action_to_a_plain_block(action):
    words = {"put_down": "put down", "switch_on": "switch on", "click": "click with", "see": "look through"}.get(
        action, action
    )
    block = box(0.05, 0.07, 0.12) if action in ("see", "photograph") else turned(box(0.035, 0.06, 0.13), 20)
    clip = clip_of(block, f"{words} it", source="scripted")
    assert not clip.check.faults
    assert deepest_skin(clip, block) < 0.003
    assert (
        len(touching(clip, block, frame=clip.hands[0].contacts[0].first + 1))
        if clip.hands[0].contacts
        else clip.hands[1].contacts
    )


@pytest.mark.parametrize("yaw", [0, 90, 180, 270])
def test_a_mug_is_drunk_from_by_its_handle_whichever_way_it_stands(yaw):
    mesh = turned(mug(), yaw)
    clip = clip_of(mesh, "drink from the mug", hand="right")
    rim = mesh.vertices[mesh.vertices[:, 2] > mesh.bounds[1, 2] - 0.001]
    radius = np.linalg.norm((rim - rim.mean(axis=0))[:, :2], axis=1).max()
    peak = tilt(clip).argmax()
    assert tilt(clip)[peak] > 30
    assert np.linalg.norm(path_of(clip, rim)[peak] - clip.stage.performer.landmark("mouth"), axis=1).min() < 0.015
    assert np.median(np.linalg.norm((touching(clip, mesh) - rim.mean(axis=0))[:, :2], axis=1)) > radius + 0.005


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_mug_that_is_not_upright_is_righted_before_it_is_drunk_from(degrees):
    upright = mug()
    turn = trimesh.transformations.rotation_matrix(np.radians(degrees), (1, 0, 0))
    clip = clip_of(turned(upright, degrees, (1, 0, 0)), "drink from the mug")
    assert (clip.parts[0].motion[-1] @ turn)[2, 2] > 0.95


def test_a_flat_hammer_settles_into_a_fist_and_strikes_as_often_as_asked():
    mesh = hammer()
    clip = clip_of(mesh, "hammer five times")
    contacts = clip.hands[0].contacts
    assert contacts[-2].grip in ("fingertips", "tripod")
    assert contacts[-1].grip in ("tool", "small wrap")
    head = path_of(clip, mesh.vertices[mesh.vertices[:, 0] > 0.1])[contacts[-1].first :, :, 2].min(axis=1)
    assert len(find_peaks(-head, height=-0.04, prominence=0.05)[0]) == 5 + 1  # it is first set on the spot
    assert touching(clip, mesh)[:, 0].mean() < 0


def test_a_sequence_is_done_in_order():
    mesh = can()
    clip = clip_of(mesh, "pick it up, shake it three times, then put it down")
    height = path_of(clip, mesh.centroid)[:, 0, 2]
    assert len(find_peaks(-height, prominence=0.03)[0]) == 3
    assert height[-1] == pytest.approx(mesh.centroid[2], abs=1e-4)
    assert len(clip.reading) == 3


def test_manner_and_weight_change_the_pace():
    slow, usual, fast = (clip_of(can(), f"pick it up {how}").frame_count for how in ("slowly", "", "quickly"))
    assert slow > 1.2 * usual > 1.4 * fast


@pytest.mark.parametrize(
    ("prompt", "seconds"), [("pick it up", 1.5), ("pick it up", 9), ("shake it", 10), ("grab it", 5)]
)
def test_a_clip_has_the_length_that_was_chosen_and_a_human_reach(prompt, seconds):
    clip = clip_of(can(), prompt, seconds=seconds)
    assert clip.frame_count == round(30 * seconds) + 1
    assert clip.hands[0].contacts[0].first < 50


def test_too_short_a_length_is_refused():
    with pytest.raises(HandfulError, match="needs at least"):
        clip_of(mug(), "drink from the mug", seconds=0.5)


def hands_overlap(clip):
    first, second = clip.hands
    skins = zip(first.vertices()[::4], second.vertices()[::4])
    return max(depth(one, trimesh.Trimesh(two, second.model.faces, process=False)) for one, two in skins)


@pytest.mark.parametrize("prompt", ["offhand it", "pick it up with the right hand, then shake it with the left hand"])
def test_the_other_hand_takes_over_and_the_first_lets_go(prompt):
    mesh = can()
    clip = clip_of(mesh, prompt)
    giver, taker = clip.hands
    assert taker.contacts[0].first < giver.contacts[-1].last < taker.contacts[-1].last == clip.frame_count - 1
    assert len(touching(clip, mesh, 0)) == 0 < len(touching(clip, mesh, 1))
    assert hands_overlap(clip) < 0.002


@pytest.mark.parametrize(
    "mesh",
    [box(0.3, 0.25, 0.2), turned(box(0.4, 0.4, 0.4), 30), standing(trimesh.creation.icosphere(3, 0.12))],
    ids=["box", "crate", "basketball"],
)
def test_a_large_prop_is_lifted_and_put_down_with_both_hands(mesh):
    clip = clip_of(mesh, "pick it up and put it down")
    top = path_of(clip, mesh.centroid)[:, 0, 2].argmax()
    assert [len(touching(clip, mesh, hand, top)) > 5 for hand in (0, 1)] == [True, True]


def test_a_cap_that_is_its_own_object_comes_off_in_the_other_hand():
    body, cap = bottle()
    clip = animate(Subject("Bottle", (piece(body, "Bottle"), piece(cap, "Cap"))), Request("open the bottle and drink"))
    assert clip.parts[1].name == "Cap"
    where = path_of(clip, cap.centroid, part=1)[:, 0]
    assert np.linalg.norm(where[-1] - path_of(clip, cap.centroid)[-1, 0]) > 0.08
    assert np.linalg.norm(np.diff(where, axis=0), axis=1).max() < 0.04
    assert np.linalg.norm(clip.hands[1].vertices()[-1] - where[-1], axis=1).min() < 0.02
    assert tilt(clip).max() > 45


def test_pouring_goes_into_the_named_bowl():
    body, target = bottle()[0], bowl(at=(0.2, 0.05, 0))
    clip = clip_of(body, "pour the bottle into Bowl", stage=Stage(objects=(piece(target, "Bowl"),)))
    peak = tilt(clip).argmax()
    mouth = path_of(clip, [0, 0, 0.195])[peak, 0]
    assert np.linalg.norm(mouth[:2] - [0.2, 0.05]) < 0.04
    assert 0.065 < mouth[2] < 0.2
    assert distance(path_of(clip, body.vertices)[::2], target).min() > 0


@pytest.mark.parametrize("top", [0.12, 0.3, -0.15])
def test_a_prop_is_put_on_the_named_shelf(top):
    mesh, shelf = can(), box(0.2, 0.2, 0.02, at=(-0.3, 0.05, top - 0.02))
    clip = clip_of(mesh, "put it on Shelf", stage=Stage(objects=(piece(shelf, "Shelf"),)))
    path = path_of(clip, mesh.vertices)
    assert path[-1, :, 2].min() == pytest.approx(top, abs=0.001)
    assert np.abs(path[-1, :, :2].mean(axis=0) - [-0.3, 0.05]).max() < 0.08
    assert max(depth(path, shelf), depth(clip.hands[0].vertices()[::2], shelf)) < 0.003


def test_a_target_out_of_reach_is_refused():
    with pytest.raises(HandfulError, match="out of reach"):
        clip_of(can(), "put it on Shelf", stage=Stage(objects=(piece(box(0.2, 0.2, 0.1, at=(3, 0, 0)), "Shelf"),)))


@pytest.mark.parametrize(
    "obstacle",
    [
        box(0.06, 0.06, 0.16, at=(-0.09, 0.1, 0)),
        box(0.5, 0.02, 0.1, at=(0, 0.13, 0)),
        box(0.3, 0.2, 0.02, at=(0, -0.02, 0.22)),
        box(2, 2, 0.05, at=(0, 0, -0.05)),
    ],
    ids=["post", "fence", "shelf above", "table"],
)
def test_hand_and_prop_keep_out_of_obstacles(obstacle):
    mesh = can()
    clip = clip_of(mesh, "pick it up", stage=Stage(objects=(piece(obstacle, "Thing"),)))
    assert path_of(clip, mesh.vertices)[-1, :, 2].min() > 0.03
    assert max(depth(path_of(clip, mesh.vertices), obstacle), depth(clip.hands[0].vertices(), obstacle)) < 0.003


def test_the_performer_decides_where_the_hand_comes_from_and_the_mug_goes():
    performer = Performer(np.array([0.45, 0, 0]), heading=-np.pi / 2)
    clip = clip_of(mug(), "drink from the mug", stage=Stage(performer=performer))
    assert clip.hands[0].wrist_position[0, 0] > 0.2
    assert path_of(clip, mug().centroid)[tilt(clip).argmax(), 0, 0] > 0.2


def test_a_performer_too_far_away_is_told_so():
    with pytest.raises(HandfulError, match="from the performer, which is out of reach"):
        clip_of(can(), "pick it up", stage=Stage(performer=Performer(np.array([0, 3.0, 0]))))


def test_a_prop_in_mid_air_is_taken_and_left_there():
    clip = clip_of(hammer(), "grab it, then let go", stage=Stage(mid_air=True))
    assert clip.hands[0].contacts[0].grip in ("tool", "small wrap")
    assert clip.stage.table_height is None


def test_the_user_overrules_where_to_hold_and_what_to_keep_clear():
    mesh = turned(box(0.035, 0.035, 0.3), 10).subdivide_to_size(0.012)
    height = mesh.triangles_center[:, 2]
    held = animate(Subject("Post", (piece(mesh, hold_here=height > 0.2),)), Request("pick it up"))
    assert np.median(touching(held, mesh)[:, 2]) > 0.2
    cleared = animate(Subject("Post", (piece(mesh, keep_clear=height > 0.11),)), Request("pick it up"))
    assert touching(cleared, mesh)[:, 2].max() < 0.12


def test_a_part_named_in_the_prompt_is_held_or_reported_missing():
    mesh = mug()
    assert np.median(touching(clip_of(mesh, "pick up the mug by the rim"), mesh)[:, 2]) > mesh.bounds[1, 2] - 0.025
    with pytest.raises(HandfulError, match="No handle was found"):
        clip_of(can(), "pick up the can by the handle")


@pytest.mark.parametrize(
    ("prompt", "finger"), [("click with it", 0), ("take a picture with it", 0), ("play with it", 4)]
)
def test_a_pressing_finger_lifts_clear_and_comes_back(prompt, finger):
    mesh = box(0.06, 0.11, 0.035)
    clip = clip_of(mesh, prompt, hand="right")
    hand, motion = clip.hands[0], clip.parts[0].motion
    pad = hand.vertices()[:, hand.model.weights[:, 3 * finger + 3] > 0.9]
    held = slice(hand.contacts[-1].first, None)
    gaps = (
        distance(((pad - motion[:, None, :3, 3]) @ motion[:, :3, :3])[held], mesh).reshape(-1, pad.shape[1]).min(axis=1)
    )
    assert gaps.max() > 0.004
    assert gaps[-1] < 0.002


@pytest.mark.parametrize("prompt", ["open it", "clean it"])
def test_the_other_hand_works_on_a_small_jar_without_touching_the_first(prompt):
    jar = lathe((0, 0), (0.028, 0), (0.028, 0.07), (0.02, 0.075), (0.02, 0.09), (0, 0.09))
    assert hands_overlap(clip_of(jar, prompt)) < 0.002


def test_a_bowl_is_drunk_from_in_both_hands_with_its_mouth_free():
    clip = clip_of(bowl(), "drink from the bowl")
    skin = np.concatenate([skin_on_prop(clip, hand, tilt(clip).argmax()) for hand in (0, 1)])
    assert not ((np.linalg.norm(skin[:, :2], axis=1) < 0.07) & (skin[:, 2] > 0.065)).any()


@pytest.mark.parametrize(("prompt", "height"), [("lift it three times", 0.1), ("take three bites", 0.38)])
def test_a_count_repeats_an_action_that_has_no_strokes(prompt, height):
    mesh = box(0.04, 0.04, 0.04)
    rise = np.r_[path_of(clip_of(mesh, prompt), mesh.centroid)[:, 0, 2], 0]
    assert len(find_peaks(rise, height=height, prominence=0.05)[0]) == 3


def test_an_object_that_an_action_cannot_aim_at_is_refused():
    with pytest.raises(HandfulError, match="over bowl"):
        clip_of(can(), "shake it over Bowl", stage=Stage(objects=(piece(bowl(at=(0.3, 0, 0)), "Bowl"),)))


def test_a_bowl_can_be_drunk_from_with_the_one_hand_that_is_asked_for():
    clip = clip_of(bowl(), "drink from the bowl with the left hand")
    assert [hand.model.side for hand in clip.hands] == ["left"]
    assert tilt(clip).max() > 30


def test_both_hands_go_to_the_part_that_is_named():
    mesh = box(0.16, 0.12, 0.3)
    clip = clip_of(mesh, "pick it up by the top with both hands")
    assert min(np.median(touching(clip, mesh, hand)[:, 2]) for hand in (0, 1)) > 0.2


def test_a_prop_is_put_on_top_of_a_tall_closed_object_and_not_inside_it():
    cap, post = bottle()[1], lathe((0, 0), (0.033, 0), (0.033, 0.15), (0, 0.15), at=(-0.15, 0, 0))
    clip = clip_of(standing(cap), "put it on Post", stage=Stage(objects=(piece(post, "Post"),)))
    assert path_of(clip, standing(cap).vertices)[-1, :, 2].min() == pytest.approx(0.15, abs=0.001)


@pytest.mark.parametrize("yaw", [45, 135, 225, 315])
def test_a_flat_tool_never_settles_into_the_fist_the_wrong_way_round(yaw):
    clip = clip_of(turned(hammer(), yaw), "use the hammer", source="scripted")
    towards_head = clip.parts[0].motion[-1, :3, :3] @ [np.cos(np.radians(yaw)), np.sin(np.radians(yaw)), 0]
    assert clip.hands[0].transforms()[-1, 0, :3, 2] @ towards_head > 0.2
