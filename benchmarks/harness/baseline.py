"""The plain way to pick something up: set the palm on it, close each finger until it touches, and lift.

It has the product's hand and distances. Of a few dozen sides that it tries, it keeps the one within the arm's reach
on which most fingers oppose the thumb. It optimises nothing, and it never redraws.
"""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from handful.addon.bake.take import bake
from handful.addon.generate import prepare
from handful.engine.arrays import UP, Array, dot, frame, length, rigid, unit
from handful.engine.check.check import RATE, check
from handful.engine.clip import Beat
from handful.engine.hand.joints import FINGER_OF, Posture, degrees, linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.probes import HandBody, Probes, body_of
from handful.engine.language.plan import Plan, Step
from handful.engine.motion.builder import MotionBuilder
from handful.engine.motion.schedule import Schedule
from handful.engine.motion.strip import Strip
from handful.engine.motion.timeline import Segment, Span, Timeline
from handful.engine.plan.activities import Activity
from handful.engine.plan.workspace import Workspace, build_workspace
from handful.engine.request import Request
from handful.engine.shot.assemble import assemble

PLACEMENTS = 48
STAND_OFF = 0.12  # metres from the grasp at which the open hand starts
GIVE = 0.001  # how far skin sinks in before it counts as touching, so that it presses
CLOSING_STEPS = 90
RISE = 0.18
REACH, CLOSE, LIFT, HOLD = 0.8, 0.8, 0.9, 0.4  # seconds
OPEN = degrees((2, 5, 10, 6), (0, 5, 10, 6), (0, 5, 10, 6), (0, 5, 10, 6), (72, -22, 10, 0, 5))
SHUT = degrees((2, 85, 90, 55), (0, 85, 90, 55), (0, 85, 90, 55), (0, 85, 90, 55), (72, 35, 15, 45, 60))


def pick_up(prompt: str, seed: int) -> None:
    """Bake the baseline's clip for the selected prop, with the product's check of it."""
    job, bodies = prepare(bpy.context, Request(prompt, seed)), {"right": body_of(bundled_hand("right"))}
    workspace = build_workspace(job.subject, job.request, Plan(()), 1.0, bodies)
    builder = MotionBuilder(workspace, bodies, np.random.default_rng(seed), 0)
    builder.timeline = timeline = _timeline(*_grasp(workspace, bodies["right"], builder.rng))
    strip = Strip(Activity("", workspace.handled, (Step("lift"),)), builder, "scripted", 0)
    schedule = Schedule(workspace.scene, {}, (strip,))
    found = check(workspace.scene, schedule.sample(np.arange(0, timeline.seconds, 1 / RATE)))
    bake(bpy.context, job, assemble(schedule, found, job.request, ()))


def _grasp(workspace: Workspace, body: HandBody, rng: np.random.Generator) -> tuple[Posture, Array]:
    """The open hand with its palm in place, and how far each of its hinges then closes."""
    starts = _placements(workspace, body, rng)
    landed = _land(workspace, body, body.bulk, starts)
    gaps, away = _to_prop(workspace, body, body.bulk, _closed(landed, _close(workspace, body, body.bulk, landed)))
    carried = body.bulk.moved_by[:, 6:] > 0.5
    digits = np.array([carried[:, digit == FINGER_OF].any(axis=1) for digit in range(5)])
    digit_gaps = np.where(digits, gaps[:, None], np.inf)
    touching = digit_gaps.min(axis=2) < 0.003
    sides = np.take_along_axis(away, digit_gaps.argmin(axis=2)[..., None], axis=1)
    opposed = touching[:, :4] & touching[:, 4:] & (dot(sides[:, :4], sides[:, 4:]) < -0.3)
    arm = workspace.arm("right")
    strain = np.maximum(*(arm.strain(landed.rotation, landed.position + rise * UP) for rise in (0, RISE)))
    best = np.argmax(2 * opposed.sum(axis=1) + touching.sum(axis=1) - 20 * (strain > 1) - strain)
    chosen = _land(workspace, body, body.skin, starts[best : best + 1])
    return chosen, _close(workspace, body, body.skin, chosen)[0]


def _placements(workspace: Workspace, body: HandBody, rng: np.random.Generator) -> Posture:
    """Open hands far off, above the prop or beside it, whose palms face its middle with the fingers across it."""
    prop, performer = workspace.prop, workspace.performer
    turn, rise = rng.uniform(-1.5, 0.4, (PLACEMENTS, 1)), rng.choice([0, 0, 0.4, 0.9, 1.55], (PLACEMENTS, 1))
    level = np.cos(turn) * performer.outward("right") + np.sin(turn) * performer.forward
    back = np.cos(rise) * level + np.sin(rise) * UP
    longest = np.linalg.eigh(np.cov(prop.points.T))[1][:, -1]
    across = np.where(np.arange(PLACEMENTS)[:, None] % 2, longest, np.cross(back, np.cross(level, UP)))
    fingers = unit(np.cross(back, across))
    fingers *= np.where(fingers @ (performer.forward - 0.5 * performer.outward("right")) < 0, -1, 1)[:, None]
    rotation = frame(-fingers, back)
    palm = body.model.joints[4] * rng.uniform(0.8, 1.25, (PLACEMENTS, 1))
    middle = prop.centroid + UP * np.cos(rise) * max(0.06 - prop.centroid[2], 0)  # room for the little finger
    position = middle + back * (np.linalg.norm(prop.extents) / 2 + STAND_OFF) - (rotation @ palm[..., None])[..., 0]
    return Posture(rotation, position, np.tile(OPEN, (PLACEMENTS, 1)))


def _to_prop(workspace: Workspace, body: HandBody, probes: Probes, hands: Posture) -> tuple[Array, Array]:
    distance, away = workspace.prop.exact(probes.centres(linkage_of(body.model).transforms(hands)), probes.radii)
    return distance - probes.radii, away


def _clearance(workspace: Workspace, body: HandBody, probes: Probes, hands: Posture) -> Array:
    """(B, N): how much further each probe can go before it presses on the prop or the table."""
    heights = probes.centres(linkage_of(body.model).transforms(hands))[..., 2] - probes.radii - workspace.table_height
    return np.minimum(_to_prop(workspace, body, probes, hands)[0] + GIVE, heights)


def _land(workspace: Workspace, body: HandBody, probes: Probes, hands: Posture) -> Posture:
    """Move each hand the way that its palm faces until it touches."""
    for _ in range(60):
        room = np.clip(_clearance(workspace, body, probes, hands).min(axis=1), 0, 0.02)
        if room.max() < 2e-4:
            break
        hands = replace(hands, position=hands.position - room[:, None] * hands.rotation[:, :, 1])
    return hands


def _closed(hands: Posture, shares: Array) -> Posture:
    return replace(hands, angles=OPEN + shares * (SHUT - OPEN))


def _close(workspace: Workspace, body: HandBody, probes: Probes, hands: Posture) -> Array:
    """(B, 21) shares. A touch stops the hinges that carry it, and those further along the finger go on."""
    shares, moving = np.zeros(hands.angles.shape), np.ones(hands.angles.shape, bool)
    floor = np.minimum(_clearance(workspace, body, probes, hands) - 2e-4, 0)
    for _ in range(CLOSING_STEPS):
        trial = _closed(hands, shares + moving / CLOSING_STEPS)
        moving &= ~((_clearance(workspace, body, probes, trial) < floor) @ (probes.moved_by[:, 6:] > 0.2))
        moving &= ~(_crossing(body, trial, _closed(hands, shares)) @ (body.knots.moved_by[:, 6:] > 0.2))
        shares += moving / CLOSING_STEPS
        if not moving.any():
            break
    return shares


def _crossing(body: HandBody, hands: Posture, before: Posture) -> Array:
    """(B, N): the knots along the bones that have just moved into another finger."""
    knots = [body.knots.centres(linkage_of(body.model).transforms(postures)) for postures in (hands, before)]
    now, earlier = (length(centres[:, :, None] - centres[:, None]) for centres in knots)
    return ((now < body.knot_gaps) & (now < earlier)).any(axis=2)


def _smooth(time: Array) -> Array:
    """Minimum jerk, from 0 to 1."""
    return time**3 * (10 - 15 * time + 6 * time**2)


def _timeline(hand: Posture, shares: Array) -> Timeline:
    def reach(time: Array) -> Posture:
        hands = hand[np.zeros(len(time), int)]
        back = STAND_OFF * (1 - _smooth(time))[:, None] * hands.rotation[:, :, 1]
        return replace(hands, position=hands.position + back)

    def close(time: Array) -> Posture:
        return _closed(hand[np.zeros(len(time), int)], np.minimum(shares, _smooth(time)[:, None] * shares.max()))

    def lift(time: Array, poses: Array) -> Array:
        return rigid(np.eye(3), RISE * _smooth(time)[:, None] * UP) @ poses

    held = REACH + CLOSE
    return Timeline(
        link_segments=[Segment("held", held, LIFT, lift)],
        hand_segments={"right": [Segment("touching", 0, REACH, reach), Segment("touching", REACH, CLOSE, close)]},
        spans=[Span("right", "wrap", held)],
        rests=[np.eye(4)],
        beats=[Beat("contact", held, "right")],
        seconds=held + LIFT + HOLD,
    )
