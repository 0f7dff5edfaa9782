"""Actions that bring the prop to the performer's head."""

from __future__ import annotations

import numpy as np

from handful.engine.arrays import UP, Array, length, unit

from .grips import expect_both_hands, expect_fingertips
from .motion import Motion, angle
from .rhythm import PAUSE, longest_run, main_component, middle, presses, strokes
from .verdict import Verdict

THERE = 0.04  # metres between a labelled point and a landmark: the labels' error, and the thickness of a lens or a lip
SQUARELY = 30.0  # degrees


def _arrival(motion: Motion, verdict: Verdict, gap: Array, place: str, near: float = THERE) -> Array:
    """The frames of the longest stay at a place."""
    verdict.frame, stay = int(gap.argmin()), longest_run(gap <= near)
    verdict.require(len(stay), f"it stays {100 * gap.min():.1f} cm from the {place}")
    verdict.frame = middle(stay)
    return stay


def _expect_facing(motion: Motion, verdict: Verdict, frames: Array) -> None:
    """At one of these frames at least, it looks where the performer does and is the right way up."""
    ahead = angle(motion.direction("forward")[frames], motion.performer.forward)
    off = np.maximum(ahead, motion.tilt[frames]).min()
    verdict.expect(off <= SQUARELY, f"it is {off:.0f} degrees from the right way round")


def eat(motion: Motion, verdict: Verdict) -> None:
    mouth = np.tile(motion.performer.landmark("mouth"), (len(motion.poses), 1))
    gap = motion.tree.query(motion.local(mouth))[0]
    bite = _arrival(motion, verdict, gap, "mouth", 0.02)
    verdict.expect(len(longest_run(motion.still[bite])) >= PAUSE * motion.fps, "there is no pause at the mouth")
    fingers = min(motion.distance(hand.skin[verdict.frame], "mouth").min() for hand in motion.hands)
    verdict.expect(fingers >= 0.02, f"the side at the mouth is not free: the hand is {100 * fingers:.1f} cm from it")
    verdict.expect(gap[-1] >= 0.08, "it does not come away")
    expect_fingertips(motion, verdict)


def brush(motion: Motion, verdict: Verdict) -> None:
    stay = _arrival(motion, verdict, motion.distance(motion.tip, "mouth"), "mouth")
    verdict.require(len(stay) > 3, "it does not stay at the mouth")
    count = len(strokes(main_component(motion.tip[stay]), 0.008, 0.45, motion.fps))
    verdict.expect(count >= 3, f"{count} short quick strokes at the mouth, not 3")
    off = angle(motion.direction("forward")[verdict.frame], -motion.performer.forward)
    verdict.expect(off <= 90, f"the bristles point {off:.0f} degrees from the teeth")


def call(motion: Motion, verdict: Verdict) -> None:
    side = min(("right", "left"), key=lambda side: motion.distance(motion.tip, f"{side}_ear").min())
    stay = _arrival(motion, verdict, motion.distance(motion.tip, f"{side}_ear"), "ear")
    frame, label = verdict.frame, motion.label
    verdict.expect(len(stay) >= PAUSE * motion.fps, "it does not stay at the ear")
    off = angle(motion.direction("forward")[frame], -motion.performer.outward(side))
    verdict.expect(off <= 45, f"its front is turned {off:.0f} degrees from the ear")
    verdict.expect(motion.tilt[frame] < 90, "it is upside down")
    across = np.cross(label["up"], label["forward"])
    low, high = np.percentile(motion.surface @ across, [5, 95])
    shares = (motion.contacts(frame, motion.holder(frame))[0] @ across - low) / (high - low)
    verdict.expect((shares < 0.15).any() and (shares > 0.85).any(), "it is not held by both edges")


def wear(motion: Motion, verdict: Verdict) -> None:
    """Eyeglasses have a labelled `forward`. Headphones have none, and their tip is between the cups."""
    if "forward" in motion.label:
        _arrival(motion, verdict, motion.distance(motion.tip, "eyes"), "eyes")
        _expect_facing(motion, verdict, np.array([verdict.frame]))
    else:
        right, left = (motion.performer.landmark(f"{side}_ear") for side in ("right", "left"))
        _arrival(motion, verdict, length(motion.tip - (right + left) / 2), "ears")
        up = unit(motion.label["up"])
        level = motion.surface - np.outer(motion.surface @ up, up)
        cups = motion.poses[verdict.frame, :3, :3] @ np.linalg.eigh(np.cov(level.T))[1][:, -1]
        off = max(min(angle(cups, right - left), angle(cups, left - right)), motion.tilt[verdict.frame])
        verdict.expect(off <= SQUARELY, f"it is {off:.0f} degrees from the right way round")
    expect_both_hands(motion, verdict)


def see(motion: Motion, verdict: Verdict) -> None:
    arrival = _arrival(motion, verdict, motion.distance(motion.tip, "eyes"), "eyes")
    _expect_facing(motion, verdict, arrival)
    expect_both_hands(motion, verdict)
    # The eyes go round with the head, to face wherever the prop does.
    head, eyes, sight = *map(motion.performer.landmark, ("head", "eyes")), motion.direction("forward")
    turned = head + unit(sight * [1, 1, 0]) * length((eyes - head)[:2]) + (eyes - head) * UP
    looking = longest_run(length(motion.tip - turned) <= THERE)
    pan = np.degrees(np.ptp(np.unwrap(np.arctan2(*sight[looking, :2].T)))) if len(looking) else 0
    verdict.expect(pan >= 20, f"it pans {pan:.0f} degrees at the eyes, not 20")


def photograph(motion: Motion, verdict: Verdict) -> None:
    stay = _arrival(motion, verdict, motion.distance(motion.tip, "eyes"), "eye", THERE + 0.01)  # one eye, not both
    _expect_facing(motion, verdict, np.array([verdict.frame]))
    expect_both_hands(motion, verdict)
    verdict.expect(len(longest_run(motion.still[stay])) >= PAUSE * motion.fps, "there is no still moment")
    pressed = np.concatenate([presses(motion, hand, "index") for hand in motion.hands])
    verdict.expect(np.isin(pressed, stay).any(), "no index presses while it is at the eye")
