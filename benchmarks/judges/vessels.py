"""Actions with things that have an opening."""

from __future__ import annotations

import numpy as np

from handful.engine.arrays import UP, Array, dot, length, unit

from .carrying import expect_upright
from .grips import digits, expect_free_opening
from .motion import Motion, angle
from .rhythm import PAUSE, longest_run, middle, strokes
from .verdict import Verdict

AT_LIPS = 0.025  # metres from the mouth
STAYS_PUT = 0.03
CAP_DEPTH = 0.035  # below the opening
TWIST = 30.0  # degrees in all, one way


def _towards_rim(motion: Motion, way: Array) -> Array:
    """(T, 3) the point of the rim that is furthest along a direction of the world."""
    opening, up = motion.label["opening"], motion.direction("up")
    return motion.path(opening["centre"]) + opening["radius"] * unit(way - up * dot(up, way)[:, None])


def drink(motion: Motion, verdict: Verdict) -> None:
    mouth, up = motion.performer.landmark("mouth"), motion.direction("up")
    gap = length(_towards_rim(motion, mouth - motion.path(motion.label["opening"]["centre"])) - mouth)
    verdict.frame, sip = int(gap.argmin()), longest_run(gap <= AT_LIPS)
    verdict.require(len(sip), f"the rim stays {100 * gap.min():.1f} cm from the mouth")
    towards = np.degrees(np.arctan2(-up[sip] @ motion.performer.forward, up[sip, 2]))
    verdict.frame = int(sip[towards.argmax()])
    verdict.require(towards.max() >= 30, f"it tilts {towards.max():.0f} degrees towards the mouth, not 30")
    verdict.expect(towards.max() - towards[0] >= 15, "it is tilted before it reaches the mouth, and hardly after")
    spill = length(_towards_rim(motion, -UP)[verdict.frame] - mouth)
    verdict.expect(spill <= AT_LIPS, f"the rim's lowest point is {100 * spill:.1f} cm from the mouth")
    expect_free_opening(motion, verdict)


def toast(motion: Motion, verdict: Verdict) -> None:
    moved = motion.centre - motion.centre[0]
    verdict.frame, raised = int(moved[:, 2].argmax()), moved[:, 2] >= 0.20
    verdict.require(raised.any(), f"it rises {100 * moved[:, 2].max():.1f} cm, not 20")
    raised &= moved @ motion.performer.forward >= 0.05
    verdict.require(raised.any(), "it does not go 5 cm forwards")
    verdict.expect(len(longest_run(raised & motion.still)) >= PAUSE * motion.fps, "there is no pause")
    expect_upright(motion, verdict)
    expect_free_opening(motion, verdict)


def pour(motion: Motion, verdict: Verdict) -> None:
    label, tilt = motion.label, motion.tilt
    frame = verdict.frame = int(tilt.argmax())
    verdict.require(tilt[frame] >= 50, f"it tilts {tilt[frame]:.0f} degrees, not 50")
    down = -motion.poses[frame, 2, :3]
    downhill = unit(down - label["up"] * (down @ label["up"]))
    lip = label["opening"]["centre"] + label["opening"]["radius"] * downhill
    if length(label["tip"] - label["opening"]["centre"]) > label["opening"]["radius"] + 0.01:  # a spout
        lip, off = label["tip"], angle(downhill, label["forward"])
        verdict.expect(off <= 25, f"it tips {off:.0f} degrees to one side of its spout")
    path = motion.path(lip)
    drift = length(path[tilt > tilt[frame] / 2] - path[frame]).max()
    verdict.expect(drift <= STAYS_PUT, f"the spout or lip wanders {100 * drift:.1f} cm")
    verdict.expect(tilt[-1] <= 20, "it does not tilt back")
    expect_free_opening(motion, verdict)


def open_cap(motion: Motion, verdict: Verdict) -> None:
    """The prop is one object here, so its cap stays on."""
    opening, up = motion.label["opening"], motion.label["up"]
    verdict.require((motion.hands_on == 2).any(), "two hands are never on it")
    turns = []
    for hand in motion.hands:
        skin = motion.local(hand.skin) - opening["centre"]
        on_cap = motion.touches[hand] & (skin @ up > -CAP_DEPTH)
        gripping = (motion.hands_on == 2) & np.array([digits(hand.bone_of[touches]) >= 2 for touches in on_cap])
        radial = unit(skin - (skin @ up)[..., None] * up)
        steps = np.degrees(np.arcsin(np.clip(np.cross(radial[:-1], radial[1:]) @ up, -1, 1)))
        turn = (steps * on_cap[1:]).sum(axis=1) / np.maximum(on_cap[1:].sum(axis=1), 1)
        turns.append(abs(turn[gripping[:-1] & gripping[1:]].sum()) if gripping.any() else -1)
    verdict.frame = middle(np.flatnonzero(motion.hands_on == 2))
    verdict.require(max(turns) >= 0, "the second hand does not take the cap")
    verdict.expect(max(turns) >= TWIST, f"the fingers on the cap turn {max(turns):.0f} degrees, not {TWIST:.0f}")


def cook(motion: Motion, verdict: Verdict) -> None:
    tosses = strokes(motion.tip[:, 2], 0.02, 0.8, motion.fps)
    tosses = tosses[motion.airborne[tosses]]
    verdict.require(len(tosses), "it is not tossed 2 cm")
    verdict.frame, tilt = middle(tosses), motion.tilt[motion.airborne]
    level = np.median(tilt) <= 10 and tilt.max() <= 30
    verdict.expect(level, f"it is not level: mostly {np.median(tilt):.0f} degrees off, and up to {tilt.max():.0f}")
