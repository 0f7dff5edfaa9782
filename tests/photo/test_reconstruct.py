"""Requests, the choice of a hand and a mask, and the whole pipeline, with stand-ins for the networks."""

from dataclasses import replace
from types import SimpleNamespace

import known
import numpy as np
import pytest

from handful.engine import reconstruct as pipeline
from handful.engine.errors import HandfulError
from handful.engine.photo import held_object
from handful.engine.photo.held_object import observe
from handful.engine.photo.mask.held_mask import EmptyHand, HeldMask
from handful.engine.photo.request import PhotoRequest
from handful.engine.photo.solid.scale import longest_side
from handful.engine.reconstruct import reconstruct


@pytest.fixture
def world(monkeypatch):
    """What the networks will say, and what they were asked."""
    seen = known.view("can").observation
    state = SimpleNamespace(hands=[seen.hand], mask=seen.mask, cues=(), empty=False, searches=[], prompts=[])

    def find_hands(photo, box):
        state.searches.append(box)
        return state.hands

    def object_mask(photo, hand, weights, box, clicks):
        state.prompts.append((box, clicks))
        if state.empty or hand is not seen.hand:
            raise EmptyHand
        return HeldMask(state.mask, 0.9, *state.cues)

    monkeypatch.setattr(held_object, "find_hands", find_hands)
    monkeypatch.setattr(held_object, "object_mask", object_mask)
    monkeypatch.setattr(pipeline, "sample_clouds", known.sampler("can"))
    monkeypatch.setattr(pipeline, "find_classifier", lambda weights: None)
    held_object._hands.cache_clear()
    yield state
    held_object._hands.cache_clear()
    held_object._mask.cache_clear()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"box": (1, 2, 3)}, "four numbers"),
        ({"box": "left"}, "four numbers"),
        ({"box": (0, 0, np.nan, 9)}, "four numbers"),
        ({"box": (5, 0, 5, 9)}, "no area"),
        ({"clicks": [(1, 2)]}, "each click"),
        ({"seed": -1}, "seed"),
        ({"alternatives": 0}, "alternatives"),
        ({"hand_number": 0}, "number"),
        ({"hand_length": 189}, "metres"),
        ({"object_length": "long"}, "metres"),
        ({"hand_length": 0.2, "object_length": 0.1}, "not both"),
    ],
)
def test_a_bad_request_is_refused(fields, cause):
    with pytest.raises(HandfulError, match=cause):
        PhotoRequest(**fields)


def test_marks_are_in_the_files_pixels(world):
    observe(replace(known.photo("can"), shrink=2.0), PhotoRequest(box=[900, 700, 100, 60], clicks=[(300, 200, 1)]))
    assert world.prompts == [((50, 30, 384, 350), ((150, 100, True),))]


def test_a_click_does_not_look_for_the_hands_again(world):
    for clicks in ((), [(9, 9, False)], [(9, 9, False)]):
        observe(known.photo("can"), PhotoRequest(clicks=clicks))
    assert (len(world.searches), len(world.prompts)) == (1, 2)


@pytest.mark.parametrize(
    ("state", "fields", "cause"),
    [
        ({"hands": []}, {}, "No hand was found"),
        ({"empty": True}, {}, "seems to be empty"),
        ({"mask": np.pad([[True]], (200, 183))}, {"box": (9, 9, 300, 300)}, "all but empty, so mark more"),
        ({"empty": True}, {"box": (9, 9, 300, 300)}, "^Nothing in the box .*, so click on the object, or give a mask"),
        ({"empty": True}, {"clicks": [(9, 9, True)]}, "^Nothing was found at the clicks"),
        ({}, {"hand_number": 2}, "has no hand 2"),
        ({}, {"box": (400, 400, 500, 500)}, "box is outside"),
        ({}, {"clicks": [(-5, 9, True)]}, "click is outside"),
    ],
)
def test_no_object_is_invented(world, state, fields, cause):
    vars(world).update(state)
    with pytest.raises(HandfulError, match=cause):
        reconstruct(known.photo("can"), PhotoRequest(**fields))


def test_of_two_hands_the_one_that_holds_is_chosen_unless_the_user_says(world):
    world.hands.insert(0, replace(world.hands[0], landmarks=world.hands[0].landmarks - [400, 0]))
    for fields in ({}, {"mask": world.mask}, {"box": (150, 150, 250, 250)}):
        seen = observe(known.photo("can"), PhotoRequest(**fields))
        assert (seen.hand_number, len(seen.notes)) == (2, 1)
    with pytest.raises(HandfulError, match="far from the hand"):
        observe(known.photo("can"), PhotoRequest(mask=world.mask, hand_number=1))


def test_a_given_mask_needs_no_segmenter(world):
    assert (observe(known.photo("can"), PhotoRequest(mask=world.mask)).mask == world.mask).all()
    assert not world.prompts


@pytest.mark.parametrize(("pose", "clear_of_palm"), [(0.2, 1.0), (1.0, 0.3)])
def test_a_doubtful_thing_is_held_only_if_it_is_marked_or_hides_the_hand(world, monkeypatch, pose, clear_of_palm):
    monkeypatch.setattr(held_object, "likely_holding", lambda hand: pose)
    world.cues = (0.0, clear_of_palm)
    with pytest.raises(EmptyHand, match=r"box.*click"):
        observe(known.photo("can"), PhotoRequest())
    for marks in ({"box": (9, 9, 300, 300)}, {"clicks": [(190, 190, True)]}):
        assert observe(known.photo("can"), PhotoRequest(**marks)).mask.any()
    world.cues = (0.2, clear_of_palm)
    held_object._mask.cache_clear()
    assert observe(known.photo("can"), PhotoRequest()).mask.any()


def test_a_reconstruction_repeats_and_reports_its_progress(world):
    shares, request = [], PhotoRequest(alternatives=2)
    first = reconstruct(known.photo("can"), request, lambda share, words: shares.append(share))
    again = reconstruct(known.photo("can"), request)
    assert len(first.alternatives) == 2
    assert np.array_equal(first.alternatives[1].points, again.alternatives[1].points)
    assert first.notes == (pipeline.NO_CLASSIFIER,)
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_a_known_length_scales_everything_and_leaves_the_picture_alone(world):
    plain, by_hand, by_object = (
        reconstruct(known.photo("can"), PhotoRequest(alternatives=1, **fields))
        for fields in ({}, {"hand_length": 0.189 * 0.9}, {"object_length": 0.2})
    )
    assert by_hand.hand.scale == pytest.approx(0.9)
    assert longest_side(by_object.alternatives[0].vertices) == pytest.approx(0.2, rel=0.01)
    for scaled in (by_hand, by_object):
        for name in ("points", "vertices", "wrist_position"):
            expected = scaled.hand.scale * getattr(plain.alternatives[0], name)
            assert np.allclose(getattr(scaled.alternatives[0], name), expected)
