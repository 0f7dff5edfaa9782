"""The kinds of grip that actions call for, told apart by the skin that touches."""

from __future__ import annotations

import numpy as np

from handful.engine.arrays import Array, length

from .motion import Motion, angle
from .verdict import Verdict

RIM = 0.005  # metres inside the labelled circle that may still be the rim itself, on which a thumb can rest
ABOVE_OPENING = (-0.003, 0.04)  # metres over the rim that lips or liquid need
LET_GO = 0.04  # metres from a prop that all of a hand must get to have let go, and not only loosened its hold
FINGERS = ("index", "middle", "ring", "pinky")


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


def is_power_grip(motion: Motion, frame: int) -> bool:
    """Return whether the holder touches with its palm or a first bone, and with three digits, as in `expect_power`."""
    bones = motion.contacts(frame, motion.holder(frame))[1]
    return bool(_inner(bones).any() and digits(bones) >= 3)


def middle_joint_degrees(motion: Motion, frame: int) -> float:
    """Return the mean bend of the holder's four middle joints."""
    hand = motion.holder(frame)
    bones = np.diff([[hand.head(f"{finger}{number}")[frame] for number in (1, 2, 3)] for finger in FINGERS], axis=1)
    return float(angle(bones[:, 0], bones[:, 1]).mean())


def is_retaken(motion: Motion) -> bool:
    """Return whether a hand that has touched the prop draws away from it, and then touches it again."""
    for hand in motion.hands:
        touches = np.flatnonzero(motion.touching(hand))
        off = np.setdiff1d(np.arange(touches[0], touches[-1]), touches) if len(touches) else ()
        if any(motion.tree.query(motion.skin_at(frame, hand))[0].min() > LET_GO for frame in off):
            return True
    return False


def is_taken_together(motion: Motion) -> bool:
    """Return whether two hands are on the prop when it first leaves the table."""
    return bool(motion.hands_on[motion.airborne.argmax()] == 2)


def _inner(bones: Array) -> Array:
    """The palm, and the first bone of each digit."""
    return (bones == 0) | (bones % 3 == 1)
