"""The shapes of strokes over time."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid
from ..maths.easing import bump, ease
from ..plan.primitives import Profile

LARGEST_STROKE = 1.06  # the most that a stroke varies to, at which size its room is judged
FALL = 0.3  # the share of a blow that is spent coming down

# Like FALL, moments and durations are shares of one stroke's time.
SWAY_OUT, SWAY_ACROSS = 0.3, 0.73  # when a sway is furthest to one side, and to the other
DWELL_OUT, DWELL_BACK = 0.36, 0.72  # when a dwell's quick move out ends, and when its return begins
CREEP_STARTS = 0.2  # when its slow move begins, which lasts until the return
QUICK_SHARE, CREEP_SHARE = 0.85, 0.15  # of its size, that each of the two moves covers
RATCHET_OUT = 0.58  # when a ratchet turns back
RISE_START, BLOW_END = 0.02, 1.02  # a blow rises from the first until FALL before the second
CIRCLE_RAMP = 0.6  # in which a run of circles grows to its full radius, and likewise shrinks
LINE_ENDS = 0.8  # when a scribble starts back
LOOP_PHASE = 14  # half turns along the line, so two for each loop
LOOP_RAMP = 6  # how steeply the loops grow and shrink at the ends of the line
LOOP_HEIGHT, LOOP_VARIATION = 0.8, 0.35  # shares of the cross stroke: the loops' mean size, and its swing
VARIATION_PHASE = 17  # radians of that swing along the line, out of step with the loops
LOOP_WIDTH = 0.035  # the share of the line by which a loop runs ahead and back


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
            return size * (
                ease(phase, 0, SWAY_OUT) - 2 * ease(phase, SWAY_OUT, SWAY_ACROSS) + ease(phase, SWAY_ACROSS, 1)
            ), still
        case "dwell":  # out, creeping on a little, and back more briskly
            return size * (
                QUICK_SHARE * ease(phase, 0, DWELL_OUT) + CREEP_SHARE * ease(phase, CREEP_STARTS, DWELL_BACK)
            ) * (1 - ease(phase, DWELL_BACK, 1)), still
        case "ratchet":
            return size * (ease(phase, 0, RATCHET_OUT) - ease(phase, RATCHET_OUT, 1)), still
        case "blow":  # slowly up, and down still gathering speed when it lands
            fall = np.clip((phase - 1 + FALL) / FALL, 0, 1)
            return size * ease(phase, RISE_START, BLOW_END - FALL) * (1 - 1.8 * fall**2 + 0.8 * fall**3), still
        case "circle":
            radius = ease(time * count, 0, CIRCLE_RAMP) * ease((1 - time) * count, 0, CIRCLE_RAMP)
            return radius * np.sin(2 * np.pi * phase), -radius * np.cos(2 * np.pi * phase) + radius
        case "wander":
            turn = 2 * np.pi * ease(phase)
            return size * np.sin(turn), size * np.sin(2 * turn)
        case "scribble":  # loops along a line, then back to its start
            line = np.clip(phase / LINE_ENDS, 0, 1)
            loops = np.minimum(1, LOOP_RAMP * np.sin(np.pi * line)) * (
                LOOP_HEIGHT + LOOP_VARIATION * np.sin(VARIATION_PHASE * line)
            )
            along = 0.5 * (line + ease(line)) + LOOP_WIDTH * loops * np.cos(LOOP_PHASE * np.pi * line)
            return along * (1 - ease(phase, LINE_ENDS, 1)), loops * np.sin(LOOP_PHASE * np.pi * line)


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
