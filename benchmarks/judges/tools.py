"""Actions with a working end."""

from __future__ import annotations

import numpy as np
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

from handful.engine.arrays import UP, Array, dot, length, transform, unit

from .grips import expect_fingertips, expect_power
from .handles import on_handle
from .motion import Motion, angle
from .rhythm import expect_rate, longest_run, main_component, middle, presses, strokes
from .verdict import Verdict

SQUARELY = 30.0  # degrees by which a face or an edge may miss the way that it should point
AIMED = 45.0  # degrees from straight ahead


def _blows(motion: Motion, verdict: Verdict) -> Array:
    """The frames at which three or more blows land. Each falls faster than it then rises, and stops hard."""
    height = motion.tip[:, 2]
    tops = find_peaks(height, prominence=0.03)[0]
    ends = [*tops[1:], len(height)]
    # A blow lands as soon as it is within a millimetre of its lowest.
    lands = [top + np.argmax(height[top:end] < height[top:end].min() + 0.001) for top, end in zip(tops, ends)]
    verdict.require(len(lands) >= 3, f"{len(lands)} strokes of 3 cm, not 3")
    verdict.frame, fall, blows = middle(np.array(lands)), -np.diff(height), []
    for start, top, land in zip([0, *lands], tops, lands):
        fastest = fall[top:land].max()
        if fastest >= 1.3 * -fall[start:top].min() and fall[max(land - 2, top) : land].max() >= 0.7 * fastest:
            blows.append(land)
    verdict.require(len(blows) >= 3, f"{len(blows)} strokes are slow up and fast down to a hard stop, not 3")
    verdict.frame = middle(np.array(blows))
    expect_rate(verdict, np.array(blows), motion.fps, 1, 2)
    return np.array(blows)


def hammer(motion: Motion, verdict: Verdict) -> None:
    blows = _blows(motion, verdict)
    off = angle(motion.direction("forward")[blows], motion.tip[blows] - motion.tip[blows - 2]).max()
    verdict.expect(off <= SQUARELY, f"the face is {off:.0f} degrees off the blow")
    expect_power(motion, verdict)
    points = motion.contacts(verdict.frame, motion.holder(verdict.frame))[0]
    verdict.require(len(points), "no hand holds it")
    along = np.median(on_handle(motion, points)[1])
    verdict.expect(along <= 0.5, f"it is held {along:.0%} of the way up the handle")


def chop(motion: Motion, verdict: Verdict) -> None:
    blows = _blows(motion, verdict)
    off = angle(motion.direction("forward")[blows], -UP).max()
    verdict.expect(off <= SQUARELY, f"the edge is {off:.0f} degrees from down")
    short = transform(motion.poses[blows], _blade(motion))[..., 2].min(axis=1).max() - motion.table
    verdict.expect(short <= 0.01, f"the blade stops {100 * short:.1f} cm above the table")


def _blade(motion: Motion) -> Array:
    points = motion.surface[::5]
    return points[on_handle(motion, points)[1] > 1]


def peel(motion: Motion, verdict: Verdict) -> None:
    verdict.require(len(motion.hands) == 2, "there is no other hand")
    signal = main_component(motion.tip)
    ends = strokes(signal, 0.01, 1.0, motion.fps)
    verdict.require(len(ends) >= 3, f"{len(ends)} strokes of 1 cm, not 3")
    verdict.frame, during = middle(ends), slice(ends[-3], ends[-1])
    verdict.expect(np.ptp(signal[during]) <= 0.10, f"strokes of {100 * np.ptp(signal[during]):.0f} cm are not short")
    other = next(hand for hand in motion.hands if hand is not motion.holder(verdict.frame))
    gap = length(other.skin[during] - motion.tip[during, None]).min()
    verdict.expect(gap <= 0.06, f"the edge stays {100 * gap:.1f} cm from the other hand")


def mouse(motion: Motion, verdict: Verdict) -> None:
    hand = motion.holder(-1)
    sliding = longest_run(~motion.airborne & motion.touching(hand) & (motion.clearance < 0.002))
    travel = length(np.ptp(motion.centre[sliding, :2], axis=0)) if len(sliding) else 0
    verdict.expect(travel >= 0.03, f"it slides {100 * travel:.1f} cm on the table, not 3")
    palm = (hand.head("wrist") + 2 * hand.head("middle1"))[-1] / 3 - motion.centre[-1]
    on_top = angle(hand.palmward[-1], -UP) <= 45 and palm[2] > 0 and length(palm[:2]) <= 0.06
    verdict.expect(on_top, "the palm is not on top")
    off = angle(hand.fingerward[-1] * [1, 1, 0], motion.direction("forward")[-1])
    verdict.expect(off <= AIMED, f"the fingers point {off:.0f} degrees from the buttons")
    verdict.expect(len(presses(motion, hand, "index")), "the index does not click")


def drill(motion: Motion, verdict: Verdict) -> None:
    bit, steps = motion.direction("forward"), np.gradient(motion.tip, axis=0)
    aimed = motion.airborne & (angle(bit, motion.performer.forward) <= AIMED)
    verdict.require(aimed.any(), "it is not aimed forwards")
    push = longest_run(aimed & (angle(steps, bit) <= 15) & (length(steps) > 1e-4))
    travel = dot(steps, bit)[push].sum()
    verdict.require(travel >= 0.03, f"it is pushed {100 * travel:.1f} cm along its bit, not 3")
    verdict.frame, handle = middle(push), motion.label["handle"]
    hand = motion.holder(verdict.frame)
    finger = motion.skin_at(verdict.frame, hand)[hand.is_of("index")]
    trigger = handle["to"] + 0.7 * handle["radius"] * unit(motion.label["forward"])  # before the top of the grip
    gap = length(finger - trigger).min()
    verdict.expect(gap <= 0.025, f"the index is {100 * gap:.1f} cm from the trigger")


def stir(motion: Motion, verdict: Verdict) -> None:
    steps = np.gradient(motion.tip[:, :2], axis=0)
    dipped = longest_run((angle(motion.direction("forward"), -UP) <= 60) & (length(steps) > 3e-4))
    verdict.require(len(dipped), "its tip does not point down")
    verdict.frame, turns = middle(dipped), np.diff(np.unwrap(np.arctan2(*steps[dipped].T)))
    circles = abs(turns[np.abs(turns) < np.pi / 3].sum()) / (2 * np.pi)  # a reversal is not part of a circle
    verdict.expect(circles >= 2, f"the tip makes {circles:.1f} circles, not 2")


def write(motion: Motion, verdict: Verdict) -> None:
    down = (motion.tip[:, 2] - motion.table <= 0.004) & (angle(motion.direction("forward"), -UP) <= 60)
    line = longest_run(down)
    verdict.require(len(line), "its tip is not set on the table")
    verdict.frame, travel = middle(line), length(np.ptp(motion.tip[line], axis=0))
    verdict.expect(travel >= 0.04, f"the tip runs {100 * travel:.1f} cm along the table, not 4")
    expect_fingertips(motion, verdict)


def screw(motion: Motion, verdict: Verdict) -> None:
    rotations, axis = Rotation.from_matrix(motion.poses[:, :3, :3]), motion.direction("forward")
    steps = np.degrees((rotations[1:] * rotations[:-1].inv()).as_rotvec())
    turns = strokes(np.r_[0, np.cumsum(dot(steps, axis[1:]))], 25, 1.5, motion.fps)
    verdict.require(len(turns) >= 2, f"{len(turns)} turns of 25 degrees about its axis, not 2")
    verdict.frame = middle(turns)
    wobble = angle(axis[turns[-2] : turns[-1] + 1], axis[turns[-1]]).max()
    verdict.expect(wobble <= 10, f"its axis swings {wobble:.0f} degrees as it turns")


def switch_on(motion: Motion, verdict: Verdict) -> None:
    pressed = presses(motion, motion.holder(-1), "thumb")
    verdict.require(len(pressed), "the thumb does not press")
    frame = verdict.frame = int(pressed[-1])
    off = angle(motion.direction("forward")[frame], motion.performer.forward)
    verdict.expect(off <= AIMED and motion.airborne[frame], f"it is not held up and aimed: {off:.0f} degrees off")
    expect_power(motion, verdict)
