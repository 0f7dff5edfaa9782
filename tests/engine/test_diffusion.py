"""The sampler, on Gaussian data, whose ideal denoiser is known."""

import numpy as np
import pytest

from handful.engine.maths.diffusion import LEVELS, cosine_schedule, guided, sample


def ideal(mean, spread):
    def denoise(noisy, level):
        signal = cosine_schedule()[level]
        gain = signal**0.5 * spread**2 / (signal * spread**2 + 1 - signal)
        return mean + gain * (noisy - signal**0.5 * mean)

    return denoise


def test_the_schedule_runs_from_all_signal_to_all_noise():
    signal = cosine_schedule()
    assert len(signal) == LEVELS and (np.diff(signal) < 0).all()
    assert signal[0] > 0.9999 and signal[-1] < 1e-6
    assert signal[LEVELS // 2] == pytest.approx(0.49, abs=0.01)


@pytest.mark.parametrize(("steps", "churn"), [(100, 0.0), (200, 0.5), (LEVELS, 1.0)])
def test_samples_have_the_distribution_of_the_data(steps, churn):
    drawn = sample(ideal(1.5, 0.7), (4000,), steps, np.random.default_rng(0), churn=churn)
    assert drawn.mean() == pytest.approx(1.5, abs=0.04)
    assert drawn.std() == pytest.approx(0.7, abs=0.04)


def test_the_network_always_sees_the_known_values_and_the_result_has_them():
    seen = []

    def denoise(noisy, level):
        seen.append(noisy[:, 0].copy())
        return ideal(0.0, 1.0)(noisy, level)

    drawn = sample(denoise, (5, 3), 7, np.random.default_rng(1), lambda batch: np.where([1, 0, 0], 4.0, batch))
    assert len(seen) == 7 and (np.array(seen) == 4).all() and (drawn[:, 0] == 4).all()
    assert np.ptp(drawn[:, 1:], axis=0).min() > 0.1


def test_guidance_moves_away_from_the_unconditioned_guess_at_high_noise_only():
    denoise = guided(lambda noisy, level: noisy + 1, lambda noisy, level: noisy, 2.5, lowest=500)
    assert denoise(np.zeros(1), 800) == 2.5
    assert denoise(np.zeros(1), 100) == 1
