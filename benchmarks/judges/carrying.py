"""Actions that move the prop without putting it to use."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from handful.engine.arrays import length

from .grips import expect_fingertips, expect_power
from .motion import AIRBORNE, Motion
from .rhythm import expect_rate, main_component, middle, strokes
from .verdict import Verdict

UPRIGHT = 15.0  # degrees
BONES_APART = 0.01  # metres between the middles of two bones, in fingers that are about 15 mm thick
FINGER_ROOM = 0.02  # metres of clear space that the taker's finger needs


def expect_upright(motion: Motion, verdict: Verdict) -> None:
    verdict.expect(motion.tilt.max() <= UPRIGHT, f"the vessel tilts {motion.tilt.max():.0f} degrees")


def lift(motion: Motion, verdict: Verdict) -> None:
    rise = (motion.centre[:, 2] - motion.centre[0, 2]) * motion.airborne
    verdict.frame = int(rise.argmax())
    verdict.expect(rise.max() >= 0.10, f"it rises {100 * rise.max():.1f} cm, not 10")
    if "opening" in motion.label:
        expect_upright(motion, verdict)


def grab(motion: Motion, verdict: Verdict) -> None:
    moved = length(motion.outline - motion.outline[0]).max()
    verdict.expect(moved <= 0.002, f"it moves {1000 * moved:.0f} mm")


def put_down(motion: Motion, verdict: Verdict) -> None:
    """On the table, in a clip that also picks the prop up."""
    verdict.require(motion.airborne.any(), "it never leaves the table")
    verdict.frame = int(motion.clearance.argmax())
    verdict.expect(abs(motion.clearance[-1]) < AIRBORNE / 2 and motion.still[-1], "it does not rest on the table")
    verdict.expect(motion.hands_on[motion.airborne].all(), "it is dropped")
    gap = min(motion.tree.query(motion.skin_at(-1, hand))[0].min() for hand in motion.hands)
    verdict.expect(gap >= 0.04, f"the hand withdraws {100 * gap:.1f} cm, not 4")


def pass_on(motion: Motion, verdict: Verdict) -> None:
    """The distance counts from where the prop stood, which is already in front of the performer."""
    away = (motion.centre - motion.centre[0]) @ motion.performer.forward * motion.airborne
    verdict.frame = int(away.argmax())
    verdict.expect(away.max() >= 0.25, f"it is held out {100 * away.max():.1f} cm, not 25")
    skin = np.concatenate([motion.skin_at(verdict.frame, hand) for hand in motion.hands])
    free = np.isinf(cKDTree(skin).query(motion.surface[::20], distance_upper_bound=FINGER_ROOM)[0]).mean()
    verdict.expect(free >= 0.25, f"only {free:.0%} of it is left for the taker")


def offhand(motion: Motion, verdict: Verdict) -> None:
    used = [hand for hand in motion.hands if motion.touching(hand).any()]
    verdict.require(len(used) == 2, "no other hand takes it")
    giver, taker = sorted(used, key=lambda hand: motion.touching(hand).argmax())
    verdict.expect(((motion.hands_on == 2) & motion.airborne).any(), "it does not go from hand to hand in the air")
    verdict.expect(motion.touching(taker)[-1], "the other hand does not keep it")
    verdict.expect(not motion.touching(giver)[-1], "the first hand does not let go")
    one, other = (hand.bones.mean(axis=2) for hand in used)
    verdict.expect(length(one[:, :, None] - other[:, None]).min() > BONES_APART, "the two grips collide")


def inspect(motion: Motion, verdict: Verdict) -> None:
    to_eyes = motion.distance(motion.centre, "eyes")
    raised = np.flatnonzero((to_eyes < to_eyes[0] - 0.10) & (motion.centre[:, 2] > motion.centre[0, 2] + 0.10))
    shown = raised[to_eyes[raised] < to_eyes.min() + 0.08]
    verdict.require(len(shown), "it is not raised 10 cm towards the eyes")
    verdict.frame = middle(shown)
    rotations = motion.poses[shown, :3, :3].reshape(-1, 9)
    turn = np.degrees(np.arccos(np.clip(((rotations @ rotations.T).min() - 1) / 2, -1, 1)))
    verdict.expect(turn >= 60, f"it turns through {turn:.0f} degrees before the eyes, not 60")
    expect_fingertips(motion, verdict)


def shake(motion: Motion, verdict: Verdict) -> None:
    ends = strokes(main_component(motion.centre), 0.02, 0.6, motion.fps)
    ends = ends[motion.airborne[ends]]
    verdict.require(len(ends) >= 3, f"{len(ends)} quick strokes of 2 cm, not 3")
    verdict.frame = middle(ends)
    expect_rate(verdict, ends, motion.fps, 3, 4)
    expect_power(motion, verdict)
