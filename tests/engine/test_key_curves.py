"""The fitting of few keys to many frames."""

import numpy as np
import pytest
from scipy.interpolate import BPoly
from scipy.ndimage import gaussian_filter1d

from handful.engine.maths.key_curves import dense_keys, joined, sparse_keys


def played(keys, count):
    def curve(one):
        thirds, arrivals = np.diff(one.frames) / 3, one.slopes if one.arrivals is None else one.arrivals
        first, last = one.values[:-1], one.values[1:]
        return BPoly([first, first + thirds * one.slopes[:-1], last - thirds * arrivals[1:], last], one.frames)

    return np.transpose([curve(one)(np.arange(count)) for one in keys])


@pytest.mark.parametrize("seed", range(30))
def test_any_channels_stay_in_tolerance_and_pauses_stay_still(seed):
    rng = np.random.default_rng(seed)
    count, width = int(rng.integers(3, 200)), rng.choice([0.1, 2, 8])
    steps = gaussian_filter1d(rng.normal(size=(count, 4)), width, axis=0)
    pause = np.sort(rng.integers(0, count, 2))
    steps[pause[0] + 1 : pause[1] + 1] = 0
    values, levers = np.cumsum(steps, axis=0), rng.uniform(0.1, 2, 4)
    found = played(sparse_keys(values, levers, 0.01), count)
    assert np.linalg.norm((found - values) * levers, axis=1).max() <= 0.01
    np.testing.assert_allclose(found[pause[0] : pause[1] + 1], values[pause[0] : pause[1] + 1], atol=1e-9)


def test_a_cubic_needs_two_keys_and_so_does_a_long_pause():
    frames = np.arange(30.0)
    assert sparse_keys((frames**3 - 9 * frames)[:, None], np.ones(1), 1e-6)[0].frames.tolist() == [0, 29]
    assert sparse_keys(np.ones((500, 1)), np.ones(1), 1e-6)[0].frames.tolist() == [0, 499]


@pytest.mark.parametrize("seed", range(20))
def test_a_small_move_that_returns_to_where_it_began_does_not_spread_into_the_pause_beside_it(seed):
    values = np.zeros((150, 1))
    values[-4:-1, 0] = np.random.default_rng(seed).normal(0, 0.003, 3)
    for channel in (values, values[::-1]):
        assert np.abs(played(sparse_keys(channel, np.ones(1), 0.01), 150) - channel).max() <= 0.01


def test_given_frames_are_all_used():
    frames = np.array([0, 7, 19, 39])
    [keys] = sparse_keys(np.sin(np.arange(40.0) / 4)[:, None], np.ones(1), 1e-3, frames)
    assert set(frames) < set(keys.frames)


def test_runs_are_joined_by_a_held_key():
    keys = joined([*dense_keys(np.zeros((5, 1))), *dense_keys(np.ones((1, 1))), *dense_keys(np.full((3, 1), 2))])
    assert (keys.frames.tolist(), keys.values.tolist(), keys.held) == ([0, 4, 5, 6, 8], [0, 0, 1, 2, 2], (1, 2))
