"""The corpus's recordings, and the segments that they are cut into."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from handful.engine.motion.learned.codec import PlainCodec
from handful.engine.motion.learned.segment import END, SWAP
from handful.engine.motion.learned.view import StateView, unknown
from handful.engine.training.corpus.recorder import record_scenario
from handful.engine.training.recording import load_recordings, save_recordings
from handful.engine.training.segments import examples


@cache
def made(number):
    return record_scenario((), 0, number)


def fruitful():
    """The number of a scenario with several clips."""
    return next(number for number in range(8) if len(made(number).recordings) > 1)


def test_a_scenario_depends_only_on_its_seed_and_number_and_survives_its_file(tmp_path):
    save_recordings(record_scenario((), 0, fruitful()), tmp_path / "again.npz")
    again, first = load_recordings(tmp_path / "again.npz"), made(fruitful())
    assert again.shape.kind == first.shape.kind and len(again.stills) == len(first.stills) > 0
    assert len(again.recordings) == len(first.recordings) > 0
    for one, other in zip(again.recordings, first.recordings):
        assert one.steps == other.steps and one.spans == other.spans
        assert one.prop == pytest.approx(other.prop, abs=1e-6)
    assert made(fruitful() + 1).shape.points != pytest.approx(first.shape.points, abs=1e-3)


@pytest.mark.parametrize("number", range(8))
def test_each_segment_starts_where_the_last_one_ended(number):
    found = [example for recording in made(number).recordings for example in examples(made(number).shape, recording)]
    assert not found or found[-1].choice == END
    for example in found:
        assert (example.segment is None) == (example.choice in (END, SWAP))
        if segment := example.segment:
            view = StateView(example.state, PlainCodec())
            assert example.state.allows(segment.kind) and len(segment.prop) == segment.kind.frames
            assert np.abs(view.values(segment) - view.start)[~unknown(segment.kind, 21)].max() < 0.15


def test_a_grasp_that_several_clips_share_is_learned_once():
    shared = made(fruitful())
    choices = [[example.choice for example in examples(shared.shape, clip)] for clip in shared.recordings]
    assert {"reach", "fetch", "reach both"} & set(choices[0])
    assert all(later[0] not in ("reach", "fetch", "reach both") for later in choices[1:])


def test_frames_that_only_pad_a_recording_are_not_learned():
    shape, recording = made(fruitful()).shape, made(fruitful()).recordings[0]
    frames = np.minimum(np.arange(len(recording.prop) + 300), len(recording.prop) - 1)
    hands = {side: hand[frames] for side, hand in recording.hands.items()}
    padded = replace(recording, prop=recording.prop[frames], hands=hands)
    seconds = [sum(e.segment.seconds for e in examples(shape, clip) if e.segment) for clip in (recording, padded)]
    assert seconds[1] < seconds[0] + 1.1
