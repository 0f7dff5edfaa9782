"""From a character's own animation into a clip, and out again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import UP, Array, length, transform, unit
from ..hand.joints import Posture, linkage_of
from ..hand.probes import HandBody
from ..maths.easing import bump, ease
from ..maths.smoothing import smoothed_keeping_peaks
from ..scene.world import World
from .bones import Poses, rotation_of
from .dodges import COARSE_SWIVELS, TROUBLE
from .elbow import ArmChain, arm_poses, collision_costs, overlap_cost, trailing
from .hand import Hand
from .posed_body import PosedBody
from .scenery import Scenery
from .turns import about, mixed, runs

NEAR = 0.035  # metres to a prop; by then a hand is wholly the clip's
SHORTEST, LONGEST = 0.5, 1.0  # seconds of a lead in or out
QUICKEST = 0.43  # seconds into its take before which a hand must not be NEAR, for its lead to start with the take
PAUSE = 1.5  # seconds between two takes, in which it is not worth going back
RISEN, TURNED, FINGERS_JOINED = 0.7, 0.9, 0.65  # shares of a lead by which each of those is complete
HANGS_UNTIL = 0.15  # the share of a lead before which a hand in the open does not rise
OPEN_WAY, WAY_SHARES = (0.08, 0.15), np.linspace(0, 0.7, 6)  # metres from furniture, and where on the way they count
LOOSE_BY, LOOSE_UNTIL = 0.12, 0.7  # shares of a lead between which the hand goes with its forearm
SAME_PLACE = (0.08, 0.2)  # metres between which a floating wrist ceases to start where the character has its own
LEAST_WAY = 0.005  # metres that such a lead is taken to cover, even if the floating wrist keeps still
ROOM = 0.012  # metres that a hand keeps from things half-way
HAND_WEIGHT = 3.0  # a hand's overlap counts as so many times an arm's
TRUNK_GIVE, TRUNK_STRIDE = 0.012, 4  # metres that an empty hand may be in the trunk; one in so many spheres is tried
GIVING_WAY = 0.12  # seconds over which its way out is smoothed
LEAD_STRIDE = 2  # frames between looks at a lead
DETOUR_COST = 2.0  # for a metre, as in ElbowCosts
# Metres up, back and outwards, in the order in which they are tried.
DETOURS = np.array(
    [
        (0, 0, 0),
        (0.02, 0, 0),
        (0.04, 0.02, 0),
        (0.04, 0.06, 0.04),
        (0.1, 0.03, 0),
        (0.02, -0.06, 0.06),
        (0.1, 0.1, 0.06),
        (0.18, 0.04, 0.03),
        (0.17, 0.16, 0.08),
        (0.27, 0.08, 0.05),
        (0.12, 0.24, 0.16),
    ]
)


def engagement(
    acting: Array, holding: Array, gaps: Array, idle: Array, fps: float, leisure: Array | None = None
) -> Array:
    """Return (T,) shares from 0, where a hand is the character's own, to 1, where it is the clip's.

    `acting` marks the frames of the hand's takes. It stays engaged after one for as long as it goes on `holding`,
    and between two if the pause is short, or if the character leaves the arm `idle` all through it.
    A lead may be (T,) `leisure` times as long as usual.
    """
    busy, frames = acting.copy(), np.arange(len(acting))
    for hold in runs(holding):
        busy[hold] |= np.maximum.accumulate(acting[hold])
    for pause in runs(~busy):
        between = pause.start > 0 and pause.stop < len(busy)
        busy[pause] = between and (pause.stop - pause.start < PAUSE * fps or idle[pause].all())
    progress = np.zeros(len(busy))
    for spell in runs(busy):
        first, last = spell.start, spell.stop - 1
        near = frames[spell][gaps[spell] < NEAR] if gaps[spell].min() < NEAR else [(first + last) // 2]
        coming, going = LONGEST * fps * (np.ones(2) if leisure is None else leisure[[near[0], near[-1]]])
        arrives, departs = min(near[0], first + coming), max(near[-1], last - going)
        first = first if arrives - first >= QUICKEST * fps else int(arrives - SHORTEST * fps)
        arrives, last = max(arrives, first + SHORTEST * fps), max(last, int(departs + SHORTEST * fps) + 1)
        share = np.minimum((frames - first) / max(arrives - first, 1), (last - frames) / (last - departs))
        progress = np.maximum(progress, share.clip(0, 1))
    return progress


def led(hand: Hand, postures: Posture, own: Poses, progress: Array, shoulder: Array, furniture: World) -> Posture:
    """Return the postures, blended with the hand's `own`.

    A hand that comes from below swings forward about its (T, 3) shoulder, or rises first if furniture is in the way.
    """
    wrist, shares = own[hand.bones[0]], np.repeat(ease(progress)[:, None], 3, axis=1)
    start, angles = wrist[:, :3, 3], postures.angles.copy()
    early, late = ease(progress, 0, RISEN), ease(progress, HANGS_UNTIL, 1)
    openness = _openness(start, postures.position, progress, furniture)
    rising = early + openness * (late - early)
    shares[:, 2] = np.where(start[:, 2] < postures.position[:, 2], rising, shares[:, 2])
    if (joining := (progress > 0) & (progress < FINGERS_JOINED)).any():
        own_angles = hand.posture({bone: own[bone][joining] for bone in hand.bones.values()}).angles
        shares_joined = ease(progress[joining], 0, FINGERS_JOINED)[:, None]
        angles[joining] = own_angles + shares_joined * (angles[joining] - own_angles)
    rotation = mixed(rotation_of(wrist) @ hand.rests[0].T, postures.rotation, ease(progress, 0, TURNED))
    position = start + shares * (postures.position - start)
    first, now, last = (length(each - shoulder) for each in (start, position, postures.position))
    beyond = np.maximum(now - first - shares[:, 0] * (last - first), 0)  # an arm that straightens on the way would pop
    position -= (openness * beyond)[:, None] * unit(position - shoulder)
    for lead, end, nearness in _leads_from_nearby(postures.position, start, progress):
        going = postures.position[lead] + (1 - ease(progress[lead]))[:, None] * (start[lead] - postures.position[end])
        position[lead] += nearness * (going - position[lead])
    return Posture(rotation, position, angles)


def _openness(own: Array, floating: Array, progress: Array, furniture: World) -> Array:
    """Return (T,) shares: 1 in a lead whose straight way between two (T, 3) wrists is far from furniture, 0 if near."""
    openness = np.ones(len(progress))
    for lead in runs((progress > 0) & (progress < 1)) if furniture else ():
        ends = np.array([lead.start, lead.stop - 1])
        first, last = ends[np.argsort(progress[ends])]
        way = own[first] + WAY_SHARES[:, None] * (floating[last] - own[first])
        openness[lead] = ease(furniture.at(np.array([last])).closest(way[None], OPEN_WAY[1])[0].min(), *OPEN_WAY)
    return openness


def paced(progress: Array, floating: Array, own: Array) -> Array:
    """Return an `engagement` that goes by the way which a (T, 3) `floating` wrist covers, near the `own` one.

    Such a hand sets off when the floating one does, and does not stir early.
    """
    along, shares = np.cumsum(length(np.diff(floating, axis=0, prepend=floating[:1]))), progress.copy()
    for lead, end, nearness in _leads_from_nearby(floating, own, progress):
        gone = np.abs(along[lead] - along[end]) + LEAST_WAY * progress[lead]
        shares[lead] += nearness * (gone / (np.ptp(along[lead.start - 1 : lead.stop + 1]) + LEAST_WAY) - shares[lead])
    return shares


def _leads_from_nearby(floating: Array, own: Array, progress: Array) -> Iterator[tuple[slice, int, float]]:
    """Yield each lead, the frame beside it in which the hand is the character's own, and how near the wrists are then.

    That is 1 for the same place, and 0 for a hand that has a way of its own to go.
    """
    for lead in runs((progress > 0) & (progress < 1)):
        if lead.start > 0 and lead.stop < len(progress) and progress[lead.start - 1] != progress[lead.stop]:
            end = lead.stop if progress[lead.start - 1] else lead.start - 1
            yield lead, end, 1 - float(ease(length(floating[end] - own[end]), *SAME_PLACE))


def swerved(
    hand: HandBody, postures: Posture, progress: Array, arm: ArmChain, body: PosedBody, scenery: Scenery
) -> Posture:
    """Return the postures with each lead on the least detour that takes the hand and its arm past everything."""
    position, loose = postures.position.copy(), ease(progress, 0, LOOSE_BY) * (1 - ease(progress, LOOSE_UNTIL, 1))
    body = replace(body, shrugs=0 * body.shrugs)  # the elbow will see to those: no hand should swerve for them
    for lead in runs((progress > 0) & (progress < 1)):
        frames = np.arange(lead.start, lead.stop, LEAD_STRIDE)
        centres, shares = hand.bulk.centres(linkage_of(hand.model).transforms(postures[frames])), bump(progress[frames])
        left, back, _ = body.axes[lead.start].T
        shifts, costs = DETOURS @ [UP, back, left if arm.side == "left" else -left], []
        for shift in shifts:
            offsets = shares[:, None] * shift
            moved = replace(arm.at(frames), wrist=arm.wrist[frames] + offsets)
            turns = trailing(moved, body.at(frames), loose[frames])
            moved = replace(moved, rotation=turns @ moved.rotation)
            spheres = (
                transform(about(arm.wrist[frames], turns), centres) + offsets[:, None],
                hand.bulk.radii + ROOM * shares[:, None],
            )
            each = _lead_costs(moved, spheres, body.at(frames), scenery, frames)
            # What the character's own pose touches, such as a table that its arm lies on, calls for no detour.
            each = np.maximum(each - each[progress[frames].argmin()] * (progress[frames].min() < LOOSE_BY), 0)
            each *= np.sqrt(shares)
            costs.append(each.mean() + DETOUR_COST * length(shift))
            if each.max() < TROUBLE:
                break
        position[lead] += bump(progress[lead])[:, None] * shifts[int(np.argmin(costs))]
    turns = trailing(replace(arm, wrist=position), body, loose)
    return replace(postures, rotation=turns @ postures.rotation, position=position)


def out_of_trunk(hand: Hand, postures: Posture, body: PosedBody, shares: Array, fps: float) -> Posture:
    """Return the postures, shifted level and smoothly out of the trunk by (T,) shares of what that takes."""
    frames, some = np.flatnonzero(shares > 0), slice(None, None, TRUNK_STRIDE)
    if not len(frames):
        return postures
    centres, posed, shifts = hand.centres(postures[frames])[:, some], body.at(frames), np.zeros((len(shares), 3))
    if (sunk := (hand.body.bulk.radii[some] - posed.distance(centres)).max(axis=1)).max() < TRUNK_GIVE:
        return postures
    away = centres.mean(axis=1) - posed.spine_at(centres.mean(axis=1))
    shifts[frames] = unit(away * [1, 1, 0]) * (shares[frames] * np.maximum(sunk, 0))[:, None]
    ways, amounts = smoothed_keeping_peaks(shifts, GIVING_WAY * fps)
    return replace(postures, position=postures.position + (shares * amounts)[:, None] * ways)


def _lead_costs(arm: ArmChain, hand: tuple[Array, Array], body: PosedBody, scenery: Scenery, frames: Array) -> Array:
    """Return the (F,) costs of what an arm runs into, and its hand's (F, N, 3) spheres with (F, N) radii."""
    (centres, radii), world = hand, (scenery.furniture + scenery.hands).at(frames)
    reach = float(radii.max())
    gaps = world.closest(centres, reach)[0], scenery.thing_gaps(frames, centres, reach), body.distance(centres)
    arms = collision_costs(arm, body, scenery, frames, arm_poses(arm, body, COARSE_SWIVELS)).min(axis=1)
    return arms + overlap_cost(HAND_WEIGHT * (radii - np.min(gaps, axis=0)).max(axis=1))
