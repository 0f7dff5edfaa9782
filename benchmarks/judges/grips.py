"""The kinds of grip that actions call for, told apart by the skin that touches."""

from __future__ import annotations

import numpy as np

from handful.engine.arrays import Array, length

from .motion import Motion
from .verdict import Verdict

RIM = 0.005  # metres inside the labelled circle that may still be the rim itself, on which a thumb can rest
ABOVE_OPENING = (-0.003, 0.04)  # metres over the rim that lips or liquid need


def digits(bones: Array) -> int:
    """How many of the five have skin among these bones."""
    return len(set((bones[bones > 0] - 1) // 3))


def expect_fingertips(motion: Motion, verdict: Verdict) -> None:
    bones = motion.contacts(verdict.frame, motion.holder(verdict.frame))[1]
    inner = _inner(bones).sum() / max(len(bones), 1)
    verdict.expect(
        digits(bones) >= 2 and inner <= 0.25, f"not a fingertip grip: {inner:.0%} of the contact is palm or first bones"
    )


def expect_power(motion: Motion, verdict: Verdict) -> None:
    bones = motion.contacts(verdict.frame, motion.holder(verdict.frame))[1]
    verdict.expect(_inner(bones).any(), "not a power grip: neither the palm nor a finger's first bone touches")
    verdict.expect(digits(bones) >= 3, f"not a power grip: {digits(bones)} digits touch")


def expect_both_hands(motion: Motion, verdict: Verdict) -> None:
    verdict.expect(motion.hands_on[verdict.frame] == 2, "it is not in both hands")


def expect_free_opening(motion: Motion, verdict: Verdict) -> None:
    opening, up = motion.label["opening"], motion.label["up"]
    offsets = np.concatenate([motion.skin_at(verdict.frame, hand) for hand in motion.hands]) - opening["centre"]
    heights = offsets @ up
    over = (heights > ABOVE_OPENING[0]) & (heights < ABOVE_OPENING[1])
    inside = (opening["radius"] - length(offsets - heights[:, None] * up))[over].max(initial=0)
    verdict.expect(inside <= min(RIM, opening["radius"] / 2), f"a hand reaches {1000 * inside:.0f} mm over the opening")


def _inner(bones: Array) -> Array:
    """The palm, and the first bone of each digit."""
    return (bones == 0) | (bones % 3 == 1)
