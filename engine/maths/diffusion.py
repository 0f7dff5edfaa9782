"""Denoising diffusion, for any network that predicts the clean sample: the schedule, guidance and the sampler."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..arrays import Array

LEVELS = 1000

Denoiser = Callable[[Array, int], Array]  # a noisy batch and its level of noise, to the clean batch


def cosine_schedule() -> Array:
    """(LEVELS,) the share of a sample's variance that is signal at each level (Nichol and Dhariwal, 2021)."""
    signal = np.cos((np.arange(LEVELS + 1) / LEVELS + 0.008) / 1.008 * np.pi / 2) ** 2
    return np.cumprod(np.maximum(signal[1:] / signal[:-1], 0.001))


def guided(conditioned: Denoiser, unconditioned: Denoiser, strength: float, lowest: int = 0) -> Denoiser:
    """Classifier-free guidance (Ho and Salimans, 2022) at the levels from `lowest` up. A strength of 1 is none."""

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
    """DDIM (Song et al., 2021). With LEVELS steps and a `churn` of 1 it is the ancestral sampler of DDPM.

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
