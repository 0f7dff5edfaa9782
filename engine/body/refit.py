"""A floating hand's whole motion, for a hand of other proportions."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d

from ..arrays import Array, length
from ..grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ..grasp.depth import CLEARANCE, DEEPEST_IN_MOTION
from ..hand.joints import RELAXED, Posture, linkage_of
from ..hand.paths import difference, offset
from ..hand.probes import Body
from ..maths.easing import ease
from ..solve.configuration import FREEDOMS
from .hand import FINGERTIPS, Hand
from .regrasp import ROUGH_ROOM, around_hand, fine_problem, match_pads, regrasp
from .scenery import Scenery
from .source import Source

SAME_GRIP = 0.012  # a grip whose pads are all this near to the last one's is taken to be a variation of it
TRACES_AFTER = 0.25  # seconds from a touch
BATCH = 48
ROUGH_FROM, FINE_FROM = 0.008, 0.003  # metres from anything at which a frame gets a rough and a fine solution
# Changes along the hand's own axes: the palm draws back, the fingers open, or both.
WARINESS = [np.r_[0, back, 0, 0, 0, 0, -opening * RELAXED] for back, opening in ((0.012, 0.6), (0.03, 0), (0.025, 1.3))]
WARY_FOR = 0.3  # seconds
# Frames are solved apart, so each keeps close to the smooth motion, and closer in the last passes.
ROUGH_STIFFNESS = PostureStiffness(position=200, rotation=22, fingers=1.2)
FINE_STIFFNESS = PostureStiffness(position=300, rotation=30, fingers=1.2)


def adapted(hand: Hand, source: Source, scenery: Scenery, fps: float) -> Posture:
    """Each grip is solved again, and what that changed is carried into the frames around it."""
    postures, frames = source.postures, np.arange(len(source.postures))
    changes = np.zeros((len(frames), FREEDOMS))
    earlier: tuple[Array, Array, int] | None = None
    for grip in source.grips:
        thing, first = scenery.things[grip.thing], np.array([grip.frames.start])
        places = thing.local(first, source.points[first])
        alike = earlier is not None and length(places - earlier[0]).max() < SAME_GRIP
        guess = _changed(postures[first], earlier[1]) if earlier and alike else None
        solved = regrasp(hand, source, scenery, grip, guess)
        held = solved.moved(thing.poses[grip.frames] @ np.linalg.inv(thing.poses[first]))
        changes[grip.frames] = _change(held, postures[grip.frames])
        if earlier is None:
            changes[: first[0]] = changes[first]
        else:
            shares = ease(frames[earlier[2] : first[0]], earlier[2], first[0])[:, None]
            changes[earlier[2] : first[0]] = (1 - shares) * earlier[1] + shares * changes[first]
        changes[grip.frames.stop :] = changes[grip.frames.stop - 1]
        earlier = places, changes[[grip.frames.stop - 1]], grip.frames.stop - 1
    changes[:, 6:] *= 1 - ease(source.gaps, 0.02, 0.09)[:, None]
    return _traced(hand, source, _changed(postures, changes), fps)


def _traced(hand: Hand, source: Source, postures: Posture, fps: float) -> Posture:
    """Away from a prop, the pads go where the floating hand's do. Longer fingers would otherwise run into it."""
    touching = source.pads.max(axis=1) > 0.9
    for grip in source.grips:
        touching[grip.frames] = True
    shares = (
        ease(distance_transform_edt(~touching) / fps, 0, TRACES_AFTER) if touching.any() else np.ones(len(touching))
    )
    frames, change = np.flatnonzero(shares), np.zeros((len(shares), FREEDOMS))
    if len(frames):
        weights = np.tile(np.where(FINGERTIPS, 1, 0.35) * hand.pads, (len(frames), 1))
        matched = match_pads(hand.body, postures[frames], source.points[frames], weights, np.full(len(frames), 0.03))
        change[frames] = shares[frames, None] * difference(matched, postures[frames])
    return offset(postures, change)


def _change(posture: Posture, base: Posture) -> Array:
    """As `difference`, but along the hand's own axes."""
    change = difference(posture, base)
    change[:, :6] = (change[:, :6].reshape(-1, 2, 3) @ base.rotation).reshape(-1, 6)
    return change


def _changed(base: Posture, change: Array) -> Posture:
    wrist = change[:, :6].reshape(-1, 2, 3) @ np.swapaxes(base.rotation, 1, 2)
    return offset(base, np.c_[wrist.reshape(-1, 6), change[:, 6:]])


def cleared(hand: Hand, source: Source, scenery: Scenery, base: Posture, free: Array, fps: float) -> Posture:
    """The (T,) `free` frames between the grips, bent round whatever is in the way and kept on a prop that slides."""
    free = free.copy()
    for grip in source.grips:
        free[grip.frames] = False
    best = _repaired(hand, source, scenery, base, free, fps)
    least = _sunk(hand.body, scenery, best, free)
    # A finger that starts beyond a thin wall is pushed out on the wrong side, so the hand tries again, more warily.
    for wariness in WARINESS:
        if not least.any():
            break
        around = 1 - ease(distance_transform_edt(least == 0) / fps, 0, WARY_FOR)
        around *= ease(distance_transform_edt(np.pad(free, 1))[1:-1] / fps, 0, WARY_FOR / 2)
        tried = _repaired(hand, source, scenery, _changed(base, around[:, None] * wariness), free, fps)
        if (sunk := _sunk(hand.body, scenery, tried, free)).sum() < least.sum():
            best, least = tried, sunk
    return best


def _sunk(body: Body, scenery: Scenery, postures: Posture, free: Array) -> Array:
    """(T,) by how much each free frame is too deep."""
    near, sunk = nearer_than(body, scenery, postures, np.flatnonzero(free), FINE_FROM), np.zeros(len(free))
    sunk[near] = np.maximum(depths(body, scenery, postures, near) - DEEPEST_IN_MOTION, 0)
    return sunk


def _batches(frames: Array) -> list[Array]:
    return np.array_split(frames, len(frames) // BATCH + 1) if len(frames) else []


def _repaired(hand: Hand, source: Source, scenery: Scenery, base: Posture, free: Array, fps: float) -> Posture:
    body = hand.body
    pads = 0.7 * source.pads * hand.pads * (source.gaps < 0.003)[:, None]
    margins = np.clip(0.6 * source.gaps, 0, CLEARANCE)[:, None] - 0.0008

    def rough(frames: Array, postures: Posture) -> ContactProblem:
        things, around = scenery.to_things(frames), around_hand(body, scenery, frames, postures, ROUGH_ROOM)
        return ContactProblem(body, body.bulk, things, around, postures, pads[frames], ROUGH_STIFFNESS, margins[frames])

    def fine(frames: Array, postures: Posture) -> ContactProblem:
        problem = fine_problem(body, scenery, frames, postures, pads[frames])
        return replace(problem, margin=-0.0008, stiffness=FINE_STIFFNESS)

    postures, candidates = base, nearer_than(body, scenery, base, np.flatnonzero(free), ROUGH_ROOM)
    for problem, steps, width in ((rough, 4, 1.5), (rough, 3, 1.0), (fine, 3, 0.8), (fine, 3, 0.0)):
        near = nearer_than(body, scenery, postures, candidates, ROUGH_FROM if problem is rough else FINE_FROM)
        change = difference(postures, base)
        for frames in _batches(near):
            start = postures[frames]
            change[frames] = difference(solve_contacts(problem(frames, start), start, steps).posture, base[frames])
        if width:
            change = gaussian_filter1d(change, width * fps / 30, axis=0, mode="nearest") * free[:, None]
        postures = offset(base, change)
    return postures


def nearer_than(body: Body, scenery: Scenery, postures: Posture, frames: Array, gap: float) -> Array:
    """Return those of some frames in which the hand is within a gap of anything."""
    if len(frames) == 0:
        return frames
    centres, radii = body.bulk.centres(linkage_of(body.model).transforms(postures[frames])), body.bulk.radii + gap
    gaps = np.minimum(scenery.to_things(frames)(centres)[0], scenery.around(frames, centres, radii)(centres)[0])
    return frames[(gaps < radii).any(axis=1)]


def depths(body: Body, scenery: Scenery, postures: Posture, frames: Array) -> Array:
    """Return how deep the skin is in a prop at each of some frames."""
    found = [np.zeros(0)]
    for some in _batches(frames):
        centres = body.skin.centres(linkage_of(body.model).transforms(postures[some]))
        found.append((body.skin.radii - scenery.to_things(some, body.skin.radii - 0.001)(centres)[0]).max(axis=1))
    return np.concatenate(found)
