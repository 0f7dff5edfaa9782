"""Denoising diffusion, for any network that predicts the clean sample: the schedule, guidance and the sampler."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..arrays import Array

LEVELS = 1000  # of noise, from nearly none at 0

Denoiser = Callable[[Array, int], Array]  # a noisy batch and its level of noise, to the clean batch
SCHEDULE_OFFSET = 0.008  # the paper's s, which keeps the first levels from having next to no noise
LEAST_ALPHA = 0.001  # the paper's clip on the signal that one level keeps


def cosine_schedule() -> Array:
    """Return the (LEVELS,) share of a sample's variance that is signal at each level (Nichol and Dhariwal, 2021)."""
    signal = np.cos((np.arange(LEVELS + 1) / LEVELS + SCHEDULE_OFFSET) / (1 + SCHEDULE_OFFSET) * np.pi / 2) ** 2
    return np.cumprod(np.maximum(signal[1:] / signal[:-1], LEAST_ALPHA))


def guided(conditioned: Denoiser, unconditioned: Denoiser, strength: float, lowest: int = 0) -> Denoiser:
    """Return a denoiser with classifier-free guidance (Ho and Salimans, 2022) at the levels from `lowest` up.

    A strength of 1 is no guidance.
    """

    def denoise(noisy: Array, level: int) -> Array:
        clean = conditioned(noisy, level)
        if strength == 1 or level < lowest:
            return clean
        return clean + (strength - 1) * (clean - unconditioned(noisy, level))

    return denoise


def sample(
    denoise: Denoiser,
    shape: tuple[int, ...],
    steps: int,
    rng: np.random.Generator,
    hold: Callable[[Array], Array] = lambda batch: batch,
    churn: float = 0.0,
    temperature: float = 1.0,
) -> Array:
    """Return a batch sampled by DDIM (Song et al., 2021), or with LEVELS steps and a `churn` of 1 by DDPM.

    `hold` puts known values into a batch, and is applied before every step and to the result.
    A `temperature` under 1 keeps samples nearer to the likeliest.
    """
    signal = cosine_schedule()
    levels = np.rint(np.linspace(LEVELS - 1, -1, steps + 1)).astype(int)
    noisy = temperature * rng.standard_normal(shape, np.float32)
    for level, following in pairwise(levels[:-1]):
        clean = denoise(hold(noisy), int(level))
        now, then = float(signal[level]), float(signal[following])
        fresh = churn**2 * (1 - then) / (1 - now) * (1 - now / then)
        noisy = then**0.5 * clean + (max(1 - then - fresh, 0) / (1 - now)) ** 0.5 * (noisy - now**0.5 * clean)
        if churn:
            noisy += temperature * fresh**0.5 * rng.standard_normal(shape, np.float32)
    return hold(denoise(hold(noisy), int(levels[-2])))
