"""A manner changes the shape of a step's motion, and a pause or a hesitation shows in its frames."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from engine_shapes import box, can, clip_of, deepest_skin, piece
from harness.manners.layout import ADVERBS

from handful.engine.arrays import length
from handful.engine.errors import HandfulError
from handful.engine.manner.spells import envelope
from handful.engine.manner.style import PLAIN, REACH_STALLS, Style, hesitating
from handful.engine.manner.table import MANNERS, MOST_AMOUNT, amounts_of
from handful.engine.scene.stage import Stage

MOVES = ("reach", "carry", "landing", "stroke", "leaving")
BLOCK = Stage(objects=(piece(box(0.05, 0.05, 0.1, at=(0.3, 0, 0)), "Block"),))


@cache
def clip(prompt):
    return clip_of(can(), prompt, source="scripted")


def up_and_down(manner):
    adverb = ADVERBS.get(manner, "")
    return clip(f"{adverb} lift it, then put it down {adverb}")


def frame_of(clip, kind, step=None):
    return round(clip.fps * next(beat.time for beat in clip.beats if beat.kind == kind and step in (None, beat.step)))


def drawn_back(path):
    """Return the metres by which a path ever loses ground on its way to its end."""
    left = length(path - path[-1])
    return (left - np.minimum.accumulate(left)).max()


def reach_of(clip):
    return clip.hands[0].wrist_position[frame_of(clip, "reach") : frame_of(clip, "contact") + 1]


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_clocks_runs_smoothly_from_the_start_of_a_move_to_its_end(seed):
    rng, times = np.random.default_rng(seed), np.linspace(0, 1, 400)
    named = [(name, rng.uniform(0.1, 2)) for name in rng.choice(list(ADVERBS), rng.integers(1, 4), replace=False)]
    amounts = amounts_of(named, 0.0, bool(seed % 2))
    assert sum(amounts[name] for name, _ in named) <= MOST_AMOUNT + 1e-9
    timing = Style(amounts).retiming(MOVES[seed % len(MOVES)], 1.0)
    for each in (timing, hesitating(timing, rng.uniform(0.1, MOST_AMOUNT), REACH_STALLS)):
        shares = each.clock(times)
        assert (shares[0], shares[-1]) == (0, pytest.approx(1))
        assert -1e-9 <= shares.min() <= shares.max() <= 1 + 1e-9
        assert np.abs(np.diff(shares)).max() < 0.04


def test_a_plain_step_keeps_its_timing_and_draws_no_random_numbers():
    rng, times, timing = np.random.default_rng(0), np.linspace(0, 1, 9), PLAIN.retiming("reach", 1.3)
    assert (timing.seconds, timing.clock(times).tolist()) == (1.3, times.tolist())
    assert PLAIN.stroke_sizes(3, rng).tolist() == [1, 1, 1]
    assert rng.random() == np.random.default_rng(0).random()
    assert set(ADVERBS) < set(MANNERS)


@pytest.mark.parametrize("seed", range(5))
def test_an_amount_eases_inside_its_step_and_what_neighbours_share_does_not_dip(seed):
    rng, times = np.random.default_rng(seed), np.linspace(0, 10, 1001)
    first, second = rng.uniform(0.3, 1.5, 2)
    spans = [(1.0, 4.0, first), (4.0, 7.0, second)]
    amounts = envelope(spans, times, 0.5)
    assert not amounts[(times <= 1) | (times >= 7)].any()
    assert amounts[[250, 400, 550]] == pytest.approx([first, min(first, second), second])
    assert np.abs(np.diff(amounts)).max() < 0.06
    assert envelope(spans, times[380:430], 0.5).tolist() == amounts[380:430].tolist()


def test_each_manner_spaces_a_reach_in_its_own_way_and_stays_out_of_the_prop():
    shapes = {}
    for manner in (*ADVERBS, "plain"):
        steps = length(np.diff(reach_of(up_and_down(manner)), axis=0))
        shapes[manner] = np.interp(np.linspace(0, 1, 50), np.linspace(0, 1, len(steps)), steps / steps.mean())
        assert deepest_skin(up_and_down(manner), can()) < 0.003
    assert min(np.abs(one - two).mean() for one, two in combinations(shapes.values(), 2)) > 0.12


def test_a_prop_is_slammed_down_in_anger_and_eased_down_with_care():
    def last_step(manner):
        lands = frame_of(each := up_and_down(manner), "land")
        return -np.diff(each.parts[0].motion[lands - 3 : lands, 2, 3]).min()

    assert last_step("angry") > 6 * last_step("plain") > 12 * last_step("careful")


def test_a_nervous_or_a_drunken_reach_takes_two_goes():
    assert drawn_back(reach_of(up_and_down("plain"))) < 0.001
    assert drawn_back(reach_of(up_and_down("nervous"))) > 0.03
    drunk = reach_of(up_and_down("drunk"))
    assert length(np.diff(drunk, axis=0)).sum() > 1.5 * length(drunk[-1] - drunk[0])


def test_a_tired_hand_sags_unless_it_is_told_how_far_to_lift():
    def height(prompt):
        return clip(prompt).parts[0].motion[-1, 2, 3]

    assert height("wearily hold it for 2 seconds") < height("hold it for 2 seconds") - 0.02
    assert height("wearily lift it 20 cm") == pytest.approx(0.2, abs=0.015)


def test_a_manner_leaves_the_step_before_as_it_was():
    plain, angry = up_and_down("plain"), clip("lift it, then put it down angrily")
    until = frame_of(plain, "arrive") - 10
    np.testing.assert_allclose(angry.hands[0].vertices()[:until], plain.hands[0].vertices()[:until], atol=1e-4)


def test_a_long_reach_does_not_set_off_during_more_of_the_step_before():
    made = clip_of(can(), "hold it for 3 seconds, then drunkenly lift the block", stage=BLOCK, source="scripted")
    assert frame_of(made, "reach", 1) / made.fps > made.steps[0].end - 1.3


def test_a_hesitant_hand_draws_back_before_it_commits():
    assert drawn_back(reach_of(clip("hesitantly lift it"))) > 0.03
    assert drawn_back(reach_of(clip("hesitantly tap it"))) > 0.03
    made = clip("lift it, then hesitantly put it down")
    assert drawn_back(made.parts[0].motion[frame_of(made, "arrive") : frame_of(made, "land"), :3, 3]) > 0.015


def test_a_hesitation_that_no_move_can_show_is_refused():
    with pytest.raises(HandfulError, match="hesitat"):
        clip("lift it, then hesitantly grab it")


def test_nothing_sets_off_during_a_pause():
    made = clip("wait 2 seconds, then lift it")
    assert frame_of(made, "reach") == 2 * made.fps
    made = clip("grab it, then after 2 seconds lift it")
    stirs = np.argmax(made.parts[0].motion[:, 2, 3] > 0.002) / made.fps
    assert 2 < stirs - made.steps[0].end < 2.4
    made = clip_of(can(), "tap it, then after 2 seconds tap the block", stage=BLOCK)
    assert frame_of(made, "reach", 1) - frame_of(made, "release", 0) >= 2 * made.fps - 1
