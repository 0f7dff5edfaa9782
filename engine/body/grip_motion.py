"""What a floating hand does within one grip, for a hand of other proportions: it settles, presses and breathes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array, length, transform
from ..grasp.contact_problem import PostureStiffness, solve_contacts
from ..grasp.search import DEEPEST
from ..hand.joints import FINGER_OF, Posture, linkage_of
from ..hand.paths import difference, offset
from ..hand.probes import HandBody
from ..hand.skinning import blend
from ..maths.jitter import jitter
from ..solve.configuration import FREEDOMS
from .hand import FINGERTIPS, Hand
from .regrasp import FREE_PAD_WEIGHT, FURTHEST, TIP_PULL, fine_problem, match_pads
from .scenery import Scenery
from .skin_depth import batches
from .source import FIRM_TOUCH, PAD_DIGITS, PLANTED, HeldGrasp, Source, pad_gaps
from .turns import runs

UNMOVED = 0.0006  # metres within which a pad is where the settled grip has it, as sparse keys give it
HINGE_STIFFNESS = 0.02  # metres of a pad's miss for a radian of a hinge
DEEPER = 0.0003  # metres by which the skin may sink further than it does in the settled grip
SHARES = (1.0, 0.55, 0.25, 0.0)  # of a digit's motion, tried in turn until it stays out of the prop
HALF_MENDED = 0.001  # metres of a flaw that is mended by half; a lesser one is mended less, so that nothing pops
MENDING_JITTER = 0.001  # metres from a smooth path that mending may take a pad: half of what counts as a jerk
SMOOTHING, MOST_SMOOTHINGS = 0.5, 4  # frames over which a rougher one is spread, and how often
MENDING_STIFFNESS, MENDING_STEPS = (
    PostureStiffness(position=300, rotation=30, fingers=1.2),
    7,
)  # mostly the fingers do it
BATCH = 128  # frames that are solved at once


def moving_grip(hand: Hand, source: Source, scenery: Scenery, grip: HeldGrasp, held: Posture) -> Posture:
    """Return the (T,) postures of a grip's frames, from the one that the hand has when the grip has settled.

    Each pad moves over the prop as the floating hand's does, so those that bear the prop stay where they are.
    """
    body, thing = hand.body, scenery.things[grip.thing]
    frames = np.arange(grip.frames.start, grip.frames.stop)
    carried = thing.poses[frames] @ thing.inverses[grip.settled]
    back, still = np.linalg.inv(carried), held[np.zeros(len(frames), int)]
    shifts = transform(back, source.points[frames]) - source.points[grip.settled]
    change = difference(source.postures[frames].moved(back), source.postures[[grip.settled]])
    touching = source.pads[grip.settled] > FIRM_TOUCH
    planted = touching & (length(shifts).max(axis=0) < PLANTED)
    bearing = np.isin(np.arange(5), PAD_DIGITS[planted])

    # The keys' own small errors are left out, so that a steady grip stays exactly so.
    by_digit = [length(shifts[:, digit == PAD_DIGITS]).max(axis=1) for digit in range(5)]
    closing = np.max([length(shifts[:, PAD_DIGITS < 0]).max(axis=1), *np.array(by_digit)[bearing]], axis=0)
    amounts = np.where(bearing, closing[:, None], np.transpose(by_digit))
    change *= _per_freedom(*(np.clip(each / UNMOVED - 1, 0, 1) for each in (closing, amounts)))

    weights = (FREE_PAD_WEIGHT + touching) * hand.pads
    targets = blend(linkage_of(body.model).transforms(held), body.pad_points) + shifts
    solved = np.flatnonzero(closing > UNMOVED)
    for rows in np.array_split(solved, len(solved) // BATCH + 1) if len(solved) else ():
        start, stiffness = offset(still[rows], change[rows]), np.full(len(rows), HINGE_STIFFNESS)
        matched = match_pads(body, start, targets[rows], np.tile(weights, (len(rows), 1)), stiffness)
        change[rows] += np.clip(closing[rows, None] / UNMOVED - 1, 0, 1) * difference(matched, start)

    rows = _extremes(change, closing)
    allowed = np.maximum(_digit_depths(body, scenery, held, np.array([grip.settled])), DEEPEST) + DEEPER
    steps = np.zeros(6, int)  # into SHARES: for each digit, and last for the wrist
    together = np.r_[bearing, True]
    for _ in range(len(SHARES)):
        shares = np.take(SHARES, steps, mode="clip")
        postures = offset(still, change * _per_freedom(shares[5:], shares[None, :5])).moved(carried)
        if not (sunk := (_digit_depths(body, scenery, postures[rows], frames[rows]) > allowed).any(axis=0)).any():
            break
        steps += sunk | (together & (sunk & (together | (steps > 0))).any())
    shifted = (length(shifts) * (source.pads[frames] > FIRM_TOUCH)).max(axis=1) > UNMOVED
    return _on_the_surface(hand, source, scenery, grip, postures, np.flatnonzero(shifted), allowed)


def _on_the_surface(
    hand: Hand, source: Source, scenery: Scenery, grip: HeldGrasp, postures: Posture, rows: Array, allowed: Array
) -> Posture:
    """Return a grip's postures, with the fingertips that leave the prop in some rows, or sink in, put back on it.

    A fingertip of other proportions lies elsewhere on the prop, where the floating hand's motion does not follow the
    surface. `allowed` are the (6,) depths of `_digit_depths` that need no mending.
    """
    if len(rows) == 0:
        return postures
    body, change = hand.body, np.zeros((len(postures), FREEDOMS))
    linkage, settled = linkage_of(body.model), np.array([grip.settled])

    def looseness(some: Posture, frames: Array) -> Array:
        """Return the (F, len(PADS)) metres by which touching fingertips are further off than the floating hand's."""
        excess = pad_gaps(body, linkage.transforms(some), scenery, frames) - source.pad_gaps[frames].clip(FURTHEST)
        return source.pads[frames] * hand.pads * FINGERTIPS * excess.clip(0)

    unreached = looseness(postures[settled - grip.frames.start], settled)  # which the grip itself could not mend
    for some in batches(rows):
        frames, start = grip.frames.start + some, postures[some]
        loose = looseness(start, frames) - unreached
        flaws = np.c_[loose, _digit_depths(body, scenery, start, frames) - allowed].max(axis=1)
        if (flawed := flaws > 0).any():
            tips = ((loose > 0) | (source.pad_gaps[frames] < FURTHEST)) * hand.pads * FINGERTIPS
            problem = fine_problem(body, scenery, frames[flawed], start[flawed], TIP_PULL * tips[flawed])
            mended = solve_contacts(replace(problem, stiffness=MENDING_STIFFNESS), start[flawed], MENDING_STEPS)
            shares = flaws[flawed] / (flaws[flawed] + HALF_MENDED)
            change[some[flawed]] = shares[:, None] * difference(mended.posture, start[flawed])
    before = blend(linkage.transforms(postures), body.pad_points)
    for _ in range(MOST_SMOOTHINGS if change.any() else 0):
        moved = blend(linkage.transforms(offset(postures, change)), body.pad_points) - before
        if jitter(np.pad(moved, ((2, 2), (0, 0), (0, 0)), "edge")) < MENDING_JITTER:
            break
        change = gaussian_filter1d(change, SMOOTHING, axis=0, mode="nearest")
    return offset(postures, change)


def _per_freedom(wrist: Array, digits: Array) -> Array:
    """Return (T, 27) values from (T,) for the wrist and (T, 5) for the digits."""
    return np.c_[np.repeat(wrist[:, None], 6, axis=1), digits[:, FINGER_OF]]


def _extremes(change: Array, closing: Array) -> Array:
    """Return the rows at which each digit is most and least bent, and at which each closing is whole and half done."""
    bends = change[:, 6:] @ (FINGER_OF[:, None] == np.arange(5))
    rows = [*bends.argmax(axis=0), *bends.argmin(axis=0)]
    for run in runs(closing > UNMOVED):
        rows += [run.start + np.abs(closing[run] - share * closing[run].max()).argmin() for share in (1, 0.5)]
    return np.unique(rows)


def _digit_depths(body: HandBody, scenery: Scenery, postures: Posture, frames: Array) -> Array:
    """Return the (F, 6) depths in a prop or the table of each digit's skin, and last of the palm's."""
    centres, radii = body.skin.centres(linkage_of(body.model).transforms(postures)), body.skin.radii
    gaps = np.minimum(scenery.to_things(frames, radii)(centres)[0], centres[..., 2] - scenery.floors[frames, None])
    moved = np.array([body.skin.moved_by[:, 6:][:, digit == FINGER_OF].max(axis=1) > 0.5 for digit in range(5)])
    return np.where(np.r_[moved, ~moved.any(axis=0)[None]], (radii - gaps)[:, None], -np.inf).max(axis=2)
