"""Actions in which the fingers work on a prop that is held still."""

from __future__ import annotations

import numpy as np

from .grips import expect_both_hands
from .motion import Hand, Motion
from .rhythm import main_component, middle, presses, strokes
from .verdict import Verdict


def thumbs(motion: Motion, verdict: Verdict) -> None:
    """Browsing, and playing."""
    performer, offset = motion.performer, motion.centre - motion.performer.landmark("chest")
    ahead, aside = offset @ performer.forward, np.abs(offset @ performer.outward("left"))
    there = motion.airborne & (ahead > 0.08) & (ahead < 0.35) & (aside < 0.12) & (np.abs(offset[:, 2]) < 0.12)
    verdict.require(there.any(), "it is not held in front of the chest")
    verdict.frame = middle(np.flatnonzero(there))
    expect_both_hands(motion, verdict)
    for hand in motion.hands:
        count = there[presses(motion, hand, "thumb")].sum()
        verdict.expect(count >= 2, f"the {hand.side} thumb presses {count} times, not 2")


def clean(motion: Motion, verdict: Verdict) -> None:
    shared = np.flatnonzero(motion.hands_on == 2)
    verdict.require(len(shared) > 3, "two hands are never on it")
    verdict.frame = middle(shared)
    held, rubbed = sorted(_rubs(motion, hand) for hand in motion.hands)
    verdict.expect(rubbed >= 3, f"{rubbed} rubs of 5 mm, not 3")
    verdict.expect(held == 0, "neither hand holds it steady")


def _rubs(motion: Motion, hand: Hand) -> int:
    """The most strokes that a fingertip makes over the prop, touching it, while both hands are on it."""
    counts = []
    for finger in ("thumb", "index", "middle"):
        frames = np.flatnonzero((motion.hands_on == 2) & motion.touches[hand][:, hand.is_of(finger)].any(axis=1))
        if len(frames) > 3:
            signal = main_component(motion.local(hand.tip(finger))[frames])
            counts.append(len(strokes(signal, 0.005, 1.0, motion.fps)))
    return max(counts, default=0)
