"""A floating hand's whole motion, for a hand of other proportions."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import binary_dilation, distance_transform_edt, gaussian_filter1d

from ..arrays import Array, length
from ..grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ..grasp.depth import CLEARANCE, DEEPEST_IN_MOTION
from ..hand.joints import RELAXED, Posture, linkage_of
from ..hand.paths import difference, offset
from ..hand.probes import HandBody
from ..hand.skinning import blend, bone_ends
from ..maths.easing import ease
from ..maths.jitter import roughness
from ..solve.configuration import FREEDOMS
from .choices import smoothed, telling_frames
from .grip_motion import moving_grip
from .hand import FINGERTIPS, Hand
from .regrasp import FURTHEST, ROUGH_ROOM, TIP_PULL, around_hand, fine_problem, match_pads, regrasp
from .scenery import Scenery
from .skin_depth import FINE_FROM, SINKS, batches, depths, nearer_than, skin_depths
from .source import FIRM_TOUCH, TOUCHING, HeldGrasp, Source, pad_gaps
from .turns import runs

SAME_GRIP = 0.012  # a grip whose pads are all this near to the last one's is taken to be a variation of it
FADE_FROM, FADED_AT = 0.02, 0.09  # metres from a prop between which a grip's change to the fingers fades out
TRACES_AFTER = 0.25  # seconds from a touch
TRACE_OTHER_PADS = 0.35  # the weight of the other pads in a trace, against a fingertip's 1
TRACE_STIFFNESS = 0.03  # metres of miss for a radian of a hinge
TRACE_DETAIL = 4.0  # a pad's motion in the hand counts as so many times a wrist's
TRACE_SMOOTHING = 0.03  # seconds
REPAIR_DETAIL = 10.0  # likewise for a hand that is near something
SLIDING_PULL = 0.7  # on the pads of a hand that touches a prop and does not keep still on it
KEPT_GAP = 0.6  # the share of the floating hand's gap to a prop that a repair keeps, up to CLEARANCE
UNMENDED = 0.0015  # metres of depth that are not worth a fine solution
SMOOTHED_FRAMES = 8  # how far the smoothing of a repair carries it
ROUGH_FROM = 0.008  # metres from anything at which a frame gets a rough solution
# Changes along the hand's own axes: the palm draws back, the fingers open, or both.
WARINESS = [np.r_[0, back, 0, 0, 0, 0, -opening * RELAXED] for back, opening in ((0.012, 0.6), (0.03, 0), (0.025, 1.3))]
WORTH_A_RETRY = 0.001  # metres deeper than flesh gives
SMOOTHED_SHARE, LAST_SMOOTHINGS = 0.2, 4  # from which a smoothed frame is mended again, and passes that mend nothing
ROUGHEST, SMOOTHINGS = 0.0016, 9  # metres from a smooth path that a repair may take a joint, and passes to see to it
SHOWS = 0.0028  # metres of the skin itself in a prop
WIDER_MARGINS, WIDER_STEPS = (0.0008, 0.0018, 0.0028), 4  # metres round the probes that are then tried in turn
WIDER_FOR = (0.04, 0.17)  # seconds from such a frame, between which that fades out
WARY_FOR = 0.3  # seconds
JERK_SMOOTHING = 0.7  # frames at 30 a second, over which a repair that jerks is smoothed
JERK_GAIN = 2  # on the blurred mask of the frames that jerk, so that a lone one is smoothed almost fully
# Frames are solved apart, so each keeps close to the smooth motion, and closer in the last passes.
ROUGH_STIFFNESS = PostureStiffness(position=200, rotation=22, fingers=1.2)
FINE_STIFFNESS = PostureStiffness(position=300, rotation=30, fingers=1.2)


def adapted(
    hand: Hand, source: Source, scenery: Scenery, fps: float, kept: tuple[Posture, Array] | None = None
) -> Posture:
    """Return a floating hand's postures for another hand.

    Each grip is solved again, and what that changed is carried into the frames around it. `kept` has the hand's (T,)
    postures from an earlier solve, and the frames in which those stand: a grip that has settled in them is not solved.
    """
    postures, frames = source.postures, np.arange(len(source.postures))
    changes = np.zeros((len(frames), FREEDOMS))
    earlier: tuple[Array, Array, int] | None = None
    for grip in source.grips:
        thing, first = scenery.things[grip.thing], np.array([grip.frames.start])
        settled = np.array([grip.settled])
        places = thing.local(settled, source.points[settled])
        alike = earlier is not None and length(places - earlier[0]).max() < SAME_GRIP
        guess = _changed(postures[settled], earlier[1]) if earlier and alike else None
        held = moving_grip(
            hand, source, scenery, grip, _kept_grip(source, grip, kept) or regrasp(hand, source, scenery, grip, guess)
        )
        changes[grip.frames] = _change(held, postures[grip.frames])
        if earlier is None:
            changes[: first[0]] = changes[first]
        else:
            shares = ease(frames[earlier[2] : first[0]], earlier[2], first[0])[:, None]
            changes[earlier[2] : first[0]] = (1 - shares) * earlier[1] + shares * changes[first]
        changes[grip.frames.stop :] = changes[grip.frames.stop - 1]
        earlier = places, changes[[grip.frames.stop - 1]], grip.frames.stop - 1
    changes[:, 6:] *= 1 - ease(source.gaps, FADE_FROM, FADED_AT)[:, None]
    return _traced(hand, source, _changed(postures, changes), fps)


def _kept_grip(source: Source, grip: HeldGrasp, kept: tuple[Posture, Array] | None) -> Posture | None:
    """Return a grip's settled posture as an earlier solve has it, in the kept frame that is nearest to that."""
    if kept is None or not len(known := grip.frames.start + np.flatnonzero(kept[1][grip.frames])):
        return None
    frame = known[np.abs(known - grip.settled).argmin(keepdims=True)]
    return _changed(source.postures[np.array([grip.settled])], _change(kept[0][frame], source.postures[frame]))


def _traced(hand: Hand, source: Source, postures: Posture, fps: float) -> Posture:
    """Return postures whose pads trace the floating hand's.

    Away from a prop, the pads go where the floating hand's do. Longer fingers would otherwise run into it.
    """
    touching = source.pads.max(axis=1) > FIRM_TOUCH
    for grip in source.grips:
        touching[grip.frames] = True
    shares = (
        ease(distance_transform_edt(~touching) / fps, 0, TRACES_AFTER) if touching.any() else np.ones(len(touching))
    )
    # The correction depends on the fingers' pose alone, so it is solved only where that changes.
    in_hand = (source.points - source.postures.position[:, None]) @ source.postures.rotation
    frames = telling_frames(TRACE_DETAIL * in_hand, shares > 0, fps)
    if len(frames) == 0:
        return postures
    weights = np.tile(np.where(FINGERTIPS, 1, TRACE_OTHER_PADS) * hand.pads, (len(frames), 1))
    matched = match_pads(
        hand.body, postures[frames], source.points[frames], weights, np.full(len(frames), TRACE_STIFFNESS)
    )
    change = smoothed(_change(matched, postures[frames]), frames, len(shares), TRACE_SMOOTHING * fps)
    return _changed(postures, shares[:, None] * change)


def _change(posture: Posture, base: Posture) -> Array:
    """Return the `difference` of two postures along the hand's own axes."""
    change = difference(posture, base)
    change[:, :6] = (change[:, :6].reshape(-1, 2, 3) @ base.rotation).reshape(-1, 6)
    return change


def _changed(base: Posture, change: Array) -> Posture:
    wrist = change[:, :6].reshape(-1, 2, 3) @ np.swapaxes(base.rotation, 1, 2)
    return offset(base, np.c_[wrist.reshape(-1, 6), change[:, 6:]])


def cleared(hand: Hand, source: Source, scenery: Scenery, base: Posture, free: Array, fps: float) -> Posture:
    """Return the postures with the (T,) `free` frames between the grips bent round whatever is in the way.

    A hand that slides over a prop is kept on it.
    """
    free = free & ~source.touching
    for grip in source.grips:
        free[grip.frames] = False
    near = nearer_than(hand.body, scenery, base, np.flatnonzero(free), ROUGH_FROM)
    best, least = _repaired(hand, source, scenery, base, free, near, fps)
    # A finger that starts beyond a thin wall is pushed out on the wrong side, so the hand tries again, more warily.
    for wariness in WARINESS:
        if least.max() < WORTH_A_RETRY:
            break
        around = 1 - ease(distance_transform_edt(least == 0) / fps, 0, WARY_FOR)
        again = np.flatnonzero((around > 0) & free)
        around *= ease(distance_transform_edt(np.pad(free, 1))[1:-1] / fps, 0, WARY_FOR / 2)
        tried, sunk = _repaired(hand, source, scenery, _changed(best, around[:, None] * wariness), free, again, fps)
        change = difference(tried, best)
        for run in runs(binary_dilation(around > 0, iterations=SMOOTHED_FRAMES)):
            if sunk[run].sum() < least[run].sum():
                least[run] = sunk[run]
            else:
                change[run] = 0
        best = offset(best, change)
    best = _without_jerks(hand.body, source, scenery, best, base, free, fps)
    return _skin_cleared(hand.body, scenery, best, free, fps)


def _skin_cleared(body: HandBody, scenery: Scenery, postures: Posture, free: Array, fps: float) -> Posture:
    """Return the postures, given more room wherever a thin prop has got between the probes and under the skin."""
    near, sunk = nearer_than(body, scenery, postures, np.flatnonzero(free), FINE_FROM), np.zeros(len(free))
    sunk[near] = skin_depths(body, scenery, postures, near)
    for margin in WIDER_MARGINS:
        if sunk.max() < SHOWS:
            break
        shares = (1 - ease(distance_transform_edt(sunk < SHOWS) / fps, *WIDER_FOR)) * free
        frames, change = np.flatnonzero(shares), np.zeros((len(free), FREEDOMS))
        problem = fine_problem(body, scenery, frames, postures[frames], np.zeros((len(frames), len(FINGERTIPS))))
        problem = replace(problem, margin=margin, stiffness=FINE_STIFFNESS)
        change[frames] = difference(solve_contacts(problem, postures[frames], WIDER_STEPS).posture, postures[frames])
        change = gaussian_filter1d(shares[:, None] * change, JERK_SMOOTHING * fps / 30, axis=0) * free[:, None]
        tried = offset(postures, change)
        for run in runs(change.any(axis=1)):
            depth = skin_depths(body, scenery, tried, np.arange(run.start, run.stop))
            if depth.max() < sunk[run].max():
                sunk[run] = depth
            else:
                change[run] = 0
        postures = offset(postures, change)
    return postures


def _without_jerks(
    body: HandBody, source: Source, scenery: Scenery, postures: Posture, base: Posture, free: Array, fps: float
) -> Posture:
    """Return repaired postures, with their change from `base` smoothed where it jerks and mended where that sinks."""
    change, allowed = difference(postures, base), np.maximum(roughness(joint_paths(body, base)), ROUGHEST)
    for left in range(SMOOTHINGS, 0, -1):
        if not (rough := roughness(joint_paths(body, postures)) > allowed).any():
            break
        shares = np.minimum(JERK_GAIN * gaussian_filter1d(1.0 * rough, fps / 30), 1) * free
        change += shares[:, None] * (
            gaussian_filter1d(change, JERK_SMOOTHING * fps / 30, axis=0, mode="nearest") - change
        )
        postures, frames = offset(base, change), np.flatnonzero(shares > SMOOTHED_SHARE)
        if left > LAST_SMOOTHINGS and len(
            frames := frames[depths(body, scenery, postures, frames) > DEEPEST_IN_MOTION]
        ):
            problem = fine_problem(body, scenery, frames, postures[frames], np.zeros_like(source.pads[frames]))
            mended = solve_contacts(replace(problem, margin=-2 * SINKS, stiffness=FINE_STIFFNESS), postures[frames], 2)
            change[frames] = difference(mended.posture, base[frames])
            postures = offset(base, change)
    return postures


def joint_paths(body: HandBody, postures: Posture) -> Array:
    """Return the (T, 21, 3) places of a hand's joints and fingertips."""
    ends = bone_ends(body.model, linkage_of(body.model).transforms(postures))
    return np.concatenate([ends[:, :, 0], ends[:, 3::3, 1]], axis=1)


def _repaired(
    hand: Hand, source: Source, scenery: Scenery, base: Posture, free: Array, near: Array, fps: float
) -> tuple[Posture, Array]:
    """Return the postures with some `near` frames solved, and the (T,) metres by which each is still too deep."""
    body = hand.body
    pads = SLIDING_PULL * source.pads * hand.pads * (source.gaps < TOUCHING)[:, None]
    margins, sliding = np.clip(KEPT_GAP * source.gaps, 0, CLEARANCE)[:, None] - SINKS, pads.any(axis=1)
    # From one grip into the next the fingertips bear the prop, and are drawn to it as firmly as in a grip.
    ways = (np.arange(first.frames.stop, second.frames.start) for first, second in pairwise(source.grips))
    regrips, fine_pads = [np.intersect1d(way, near) for way in ways if sliding[way].all()], pads.copy()
    for way in regrips:
        fine_pads[way] *= np.where(FINGERTIPS, TIP_PULL / SLIDING_PULL, 1)

    def rough(frames: Array, postures: Posture) -> ContactProblem:
        things, around = around_hand(body, scenery, frames, postures, ROUGH_ROOM)
        return ContactProblem(body, body.bulk, things, around, postures, pads[frames], ROUGH_STIFFNESS, margins[frames])

    def fine(frames: Array, postures: Posture) -> ContactProblem:
        problem = fine_problem(body, scenery, frames, postures, fine_pads[frames])
        return replace(problem, margin=-SINKS, stiffness=FINE_STIFFNESS)

    def too_deep(postures: Posture, frames: Array, limit: float) -> tuple[Array, Array]:
        frames = nearer_than(body, scenery, postures, frames, FINE_FROM)
        excess = depths(body, scenery, postures, frames) - limit
        return frames[excess > 0], excess[excess > 0]

    def loose(postures: Posture, frames: Array) -> Array:
        gaps = pad_gaps(body, linkage_of(body.model).transforms(postures[frames]), scenery, frames)
        return frames[((gaps > FURTHEST) & (source.pads[frames] > FIRM_TOUCH) & hand.pads & FINGERTIPS).any(axis=1)]

    # A hand that waits on the table is solved now and then, and keeps that solution meanwhile.
    telling = source.gaps < ROUGH_FROM
    telling[
        telling_frames(REPAIR_DETAIL * blend(linkage_of(body.model).transforms(base), body.pad_points), free, fps)
    ] = True
    postures, deep, change = base, near, np.zeros((len(free), FREEDOMS))
    # Each pass has its solver's steps, and the width of the smoothing after it in frames at 30 a second.
    for problem, steps, width in ((rough, 4, 1.5), (rough, 3, 1.0), (fine, 3, 0.8), (fine, 3, 0.0)):
        if problem is rough:
            frames = np.union1d(nearer_than(body, scenery, postures, near, margins[near]), near[sliding[near]])
        else:
            off = [loose(postures, way) for way in regrips if len(way)]
            frames = np.unique(np.concatenate([too_deep(postures, deep, UNMENDED)[0], *off]))
            deep = near[np.isin(near, frames[:, None] + [-1, 0, 1])]
        if len(frames) == 0:
            continue
        solved = frames[telling[frames] | ~np.isin(frames - 1, frames)]
        for some in batches(solved):
            start = postures[some]
            change[some] = difference(solve_contacts(problem(some, start), start, steps).posture, base[some])
        change[frames] = change[solved[np.searchsorted(solved, frames, "right") - 1]]
        if width:
            change = gaussian_filter1d(change, width * fps / 30, axis=0, mode="nearest") * free[:, None]
        postures = offset(base, change)
    sunk, (frames, excess) = np.zeros(len(free)), too_deep(postures, deep, DEEPEST_IN_MOTION)
    sunk[frames] = excess
    return postures, sunk
