"""Reach, close, lift, put down and let go, on props as they come."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from engine_shapes import (
    bowl,
    box,
    can,
    clip_of,
    deepest_skin,
    depth,
    distance,
    hammer,
    mug,
    path_of,
    piece,
    skin_on_prop,
    standing,
    tilt,
    touching,
    turned,
)

from handful import HandfulError
from handful.engine.animate import animate
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skinning import bone_ends
from handful.engine.io.prop_choice import Candidate, choose_prop
from handful.engine.request import HandStart, Request
from handful.engine.scene.mesh import Mesh, Subject
from handful.engine.scene.performer import Performer
from handful.engine.scene.stage import Stage

PROPS = {
    "can": can,
    "thin bowl": bowl,
    "hammer": hammer,
    "mug": mug,
    "die": lambda: box(0.016, 0.016, 0.016),
    "ruler": lambda: box(0.25, 0.03, 0.004),
    "ball": lambda: standing(trimesh.creation.icosphere(3, 0.04)),
}


@cache
def usual_clip(name, prompt):
    return clip_of(PROPS[name](), prompt)


@pytest.mark.parametrize("name", PROPS)
@pytest.mark.parametrize("hand", ["right", "left"])
def test_a_prop_is_lifted_by_a_hand_that_touches_it_and_does_not_sink_in(name, hand):
    mesh = PROPS[name]()
    clip = clip_of(mesh, "pick it up", hand=hand)
    assert [track.model.side for track in clip.hands] == [hand]
    assert path_of(clip, mesh.vertices)[-1, :, 2].min() > 0.1
    assert distance(skin_on_prop(clip, 0, 0), mesh).min() > 0.02
    assert len(touching(clip, mesh)) > 8
    assert deepest_skin(clip, mesh) < 0.003
    assert clip.hands[0].vertices()[..., 2].min() > -0.002


def test_a_single_sheet_with_no_thickness_is_held_from_both_sides():
    sheet = trimesh.Trimesh([(-0.04, 0, 0), (0.04, 0, 0), (0.04, 0, 0.12), (-0.04, 0, 0.12)], [(0, 1, 2), (0, 2, 3)])
    assert len(touching(clip_of(sheet, "pick it up"), sheet)) > 8


def test_the_reach_has_a_bell_shaped_speed_and_opens_widest_past_half_way():
    clip = usual_clip("can", "pick it up")
    hand, contact = clip.hands[0], clip.hands[0].contacts[0].first
    speed = np.linalg.norm(np.diff(hand.wrist_position[:contact], axis=0), axis=1)
    tips = bone_ends(hand.model, hand.transforms())[:contact, :, 1]
    aperture = np.linalg.norm(tips[:, 15] - tips[:, 6], axis=1)
    assert 0.25 < speed.argmax() / contact < 0.6
    assert speed[0] < 0.1 * speed.max() and 0.03 * speed.max() < speed[-1] < 0.25 * speed.max()
    assert 0.55 < aperture.argmax() / contact < 0.8


def test_a_vessel_stays_upright():
    assert tilt(usual_clip("mug", "pick up the mug")).max() < 2


def test_putting_down_returns_the_prop_and_the_hand_withdraws():
    mesh = can()
    clip = usual_clip("can", "pick it up and put it down")
    path = path_of(clip, mesh.vertices)
    assert path[:, :, 2].min(axis=1).max() > 0.1
    assert path[-1, :, 2].min() == pytest.approx(0, abs=1e-4)
    assert distance(skin_on_prop(clip, 0, -1), mesh).min() > 0.02
    assert [marker.name for marker in clip.markers] == ["reach", "contact", "lift", "arrive", "land", "release"]


def test_grabbing_leaves_a_long_rail_where_it_is_and_at_its_size():
    rail = turned(trimesh.creation.cylinder(0.018, 2.4), 90, (0, 1, 0))
    clip = clip_of(rail, "grab it")
    assert np.allclose(clip.parts[0].motion, np.eye(4))
    assert clip.hands[0].model.scale == 1
    assert len(touching(clip, rail)) > 8


@pytest.mark.parametrize("side", [2.0, 0.003])
def test_hands_are_scaled_to_a_cube_far_from_their_size(side):
    cube = box(side, side, side, at=(3, -2, 1))
    clip = clip_of(cube, "pick up the cube")
    scale = clip.hands[0].model.scale
    assert 0.05 < side / scale < 0.08
    assert "scaled" in clip.notes[0]
    assert deepest_skin(clip, cube) < 0.003 * scale
    assert distance(skin_on_prop(clip, 0, -1), cube).min() < 0.002 * scale


def test_a_seed_gives_one_clip_wherever_the_prop_stands():
    first, again, other = (clip_of(can(), "pick it up", seed) for seed in (5, 5, 6))
    moved = clip_of(standing(can(), (500, -300, 40)), "pick it up", 5)
    assert np.array_equal(first.hands[0].pose, again.hands[0].pose)
    assert np.allclose(first.hands[0].pose, moved.hands[0].pose, atol=1e-5)
    assert not np.allclose(first.hands[0].wrist_position[-1], other.hands[0].wrist_position[-1], atol=0.003)


@pytest.mark.parametrize("fps", [12, 24, 120])
def test_the_frame_rate_does_not_change_the_timing(fps):
    assert (clip_of(can(), "pick it up", fps=fps).frame_count - 1) / fps == pytest.approx(
        (usual_clip("can", "pick it up").frame_count - 1) / 30, abs=0.06
    )


def continued(mesh, clip, prompt, seed=0):
    moved = mesh.copy().apply_transform(clip.parts[0].motion[-1])
    held = [track.contacts and track.contacts[-1].last == clip.frame_count - 1 for track in clip.hands]
    starts = tuple(
        HandStart(track.model.side, track.pose[-1], track.wrist_position[-1], "this prop" if holds else "nothing")
        for track, holds in zip(clip.hands, held)
    )
    home = np.linalg.inv(clip.parts[0].motion[-1]) if any(held) else None
    return moved, clip_of(moved, prompt, seed, stage=clip.stage, starts=starts, home=home, scale=1.0)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("mug", "pick up the mug", "drink from the mug"),
        ("can", "pass it", "put it down"),
        ("hammer", "pick up the hammer", "use the hammer"),
        ("hammer", "use the hammer", "put it down"),
        ("can", "pick it up and put it down", "shake it"),
        ("can", "pick it up", "give it to the other hand"),
    ],
)
def test_a_second_clip_goes_on_from_the_first(name, first, second):
    before = usual_clip(name, first)
    mesh, after = continued(PROPS[name](), before, second)
    same_hand = next(track for track in after.hands if track.model.side == before.hands[0].model.side)
    assert np.allclose(same_hand.vertices()[0], before.hands[0].vertices()[-1], atol=1e-5)
    assert np.abs(after.parts[0].motion - np.eye(4)).max() > 0.03
    assert deepest_skin(after, mesh) < 0.003


def test_a_hand_that_holds_something_else_is_left_alone():
    busy = HandStart("right", np.zeros((16, 3)), np.array([-0.3, 0.2, 0.2]), "another prop")
    assert [track.model.side for track in clip_of(can(), "pick it up", starts=(busy,)).hands] == ["left"]
    with pytest.raises(HandfulError, match="holding another prop"):
        clip_of(can(), "pick it up with the right hand", starts=(busy,))


def test_what_cannot_be_done_cleanly_is_refused_with_the_reason(monkeypatch):
    monkeypatch.setattr("handful.engine.shot.retries.ATTEMPTS", 1)
    monkeypatch.setattr("handful.engine.shot.retries.LEARNED_ATTEMPTS", 1)
    mesh = can()
    untouchable = Subject("Can", (piece(mesh, keep_clear=np.ones(len(mesh.faces), bool)),))
    with pytest.raises(HandfulError, match="No way to do that was found: no grip"):
        animate(untouchable, Request("pick it up"))


BAD = {
    "no faces": lambda mesh: replace(mesh, faces=np.zeros((0, 3), int)),
    "not numbers": lambda mesh: replace(mesh, vertices=mesh.vertices * np.nan),
    "zero size": lambda mesh: replace(mesh, vertices=mesh.vertices * [1, 0, 0]),
    "does not have": lambda mesh: Mesh("Prop", mesh.vertices[:3], mesh.faces),
}


@pytest.mark.parametrize("words", BAD)
def test_bad_geometry_is_named(words):
    with pytest.raises(HandfulError, match=words):
        animate(Subject("Prop", (BAD[words](piece(can())),)), Request("pick it up"))


@pytest.mark.parametrize(
    "option", [{"seed": -1}, {"fps": 0}, {"hand": "third"}, {"hand_size": np.nan}, {"seconds": 1e6}]
)
def test_bad_options_are_named(option):
    with pytest.raises(HandfulError, match="must be"):
        clip_of(can(), "pick it up", **option)


def test_the_free_hand_goes_round_one_that_holds_something_else():
    usual = clip_of(can(), "pick it up", hand="left").hands[0]
    busy = HandStart("right", np.zeros((16, 3)), usual.wrist_position[16] + [0.06, -0.06, 0], "another prop")
    model = bundled_hand("right")
    in_the_way = trimesh.Trimesh(model.vertices + busy.wrist_position, model.faces, process=False)
    assert depth(usual.vertices(), in_the_way) > 0.005
    assert depth(clip_of(can(), "pick it up", starts=(busy,)).hands[0].vertices(), in_the_way) < 0.003


def test_a_sheet_on_the_table_is_refused_but_can_be_taken_in_mid_air():
    sheet = box(0.21, 0.297, 0.0002)
    with pytest.raises(HandfulError, match="too thin"):
        clip_of(sheet, "pick it up")
    assert len(touching(clip_of(sheet, "pick it up", stage=Stage(mid_air=True)), sheet)) > 5


def test_a_knife_is_put_down_after_use_in_one_clip_or_in_the_next():
    knife = box(0.11, 0.02, 0.008, at=(-0.05, 0, 0)) + box(0.13, 0.028, 0.002, at=(0.065, 0.004, 0.003))
    whole = clip_of(knife, "chop with the knife and put it down")
    moved, second = continued(knife, clip_of(knife, "chop with the knife"), "put it down")
    for clip, mesh in ((whole, knife), (second, moved)):
        assert path_of(clip, mesh.vertices)[-1, :, 2].max() == pytest.approx(0.008, abs=1e-3)
        assert clip.markers[-1].name == "release"


def test_one_of_two_hands_is_not_left_to_carry_what_it_only_pressed_on():
    carton = box(0.07, 0.17, 0.2)
    moved, clip = continued(carton, clip_of(carton, "pick it up with both hands"), "shake it with the left hand")
    assert [len(touching(clip, moved, hand)) > 0 for hand in (0, 1)] == [False, True]


def test_a_performer_left_on_the_floor_is_told_where_it_belongs():
    with pytest.raises(HandfulError, match="table height"):
        clip_of(standing(can(), (0, 0, 0.75)), "pick it up", stage=Stage(performer=Performer(np.array([0, 0.44, 0]))))


def test_of_two_named_objects_the_one_that_it_is_done_with_is_the_prop():
    things = [
        Candidate(name, (), np.array([[x, 0, 0], [x + 0.1, 0.1, 0.1]])) for name, x in (("Bowl", 0), ("Spoon", 0.3))
    ]
    assert choose_prop(things, "stir the bowl with the spoon").name == "Spoon"


def test_a_book_too_wide_to_span_is_taken_by_its_edges_in_both_hands():
    book = box(0.14, 0.21, 0.03)
    clip = clip_of(book, "pick up the book")
    right, left = (touching(clip, book, hand)[:, 0] for hand in (0, 1))
    assert right.min() < -0.069 < 0.069 < left.max()
    assert right.mean() < 0 < left.mean()
