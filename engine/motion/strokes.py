"""The shapes of strokes over time."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid
from ..maths.easing import bump, ease
from ..plan.primitives import Profile

FALL = 0.3  # the share of a blow that is spent coming down


def profile(name: Profile, time: Array, sizes: Array) -> tuple[Array, Array]:
    """Return the (T,) amounts of a run of strokes along its first and second axis, at (T,) shares of its time.

    `sizes` has one factor for each stroke. An amount of 1 is the stroke's full shift or turn.
    """
    count = len(sizes)
    number = np.minimum((time * count).astype(int), count - 1)
    phase, size, still = time * count - number, sizes[number], np.zeros_like(time)
    match name:
        case "wave":
            return size * bump(phase), still
        case "sway":
            return size * (ease(phase, 0, 0.3) - 2 * ease(phase, 0.3, 0.73) + ease(phase, 0.73, 1)), still
        case "dwell":  # out, creeping on a little, and back more briskly
            return size * (0.85 * ease(phase, 0, 0.36) + 0.15 * ease(phase, 0.2, 0.72)) * (
                1 - ease(phase, 0.72, 1)
            ), still
        case "ratchet":
            return size * (ease(phase, 0, 0.58) - ease(phase, 0.58, 1)), still
        case "blow":  # slowly up, and down still gathering speed when it lands
            fall = np.clip((phase - 1 + FALL) / FALL, 0, 1)
            return size * ease(phase, 0.02, 1.02 - FALL) * (1 - 1.8 * fall**2 + 0.8 * fall**3), still
        case "circle":
            radius = ease(time * count, 0, 0.6) * ease((1 - time) * count, 0, 0.6)
            return radius * np.sin(2 * np.pi * phase), -radius * np.cos(2 * np.pi * phase) + radius
        case "wander":
            turn = 2 * np.pi * ease(phase)
            return size * np.sin(turn), size * np.sin(2 * turn)
        case "scribble":  # loops along a line, then back to its start
            line = np.clip(phase / 0.8, 0, 1)
            loops = np.minimum(1, 6 * np.sin(np.pi * line)) * (0.8 + 0.35 * np.sin(17 * line))
            along = 0.5 * (line + ease(line)) + 0.035 * loops * np.cos(14 * np.pi * line)
            return along * (1 - ease(phase, 0.8, 1)), loops * np.sin(14 * np.pi * line)


def displacement(first: Array, second: Array, shift: Array, cross: Array, turn: Array, pivot: Array) -> Array:
    """Return (..., T, 4, 4) rigid motions for (T,) amounts, as `profile` gives them.

    `first` scales `shift` and the rotation vector `turn` about `pivot`, and `second` scales `cross`. Those are (...,
    3).
    """
    vectors = turn[..., None, :] * first[:, None]
    rotation = Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(*vectors.shape, 3)
    centre = pivot[..., None, :]
    moved = centre + shift[..., None, :] * first[:, None] + cross[..., None, :] * second[:, None]
    return rigid(rotation, moved - (rotation @ centre[..., None])[..., 0])
