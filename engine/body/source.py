"""What a floating hand does: where it touches, and when it keeps still on a prop."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, length, transform
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PADS, SKIN_RADIUS, HandBody
from ..hand.skeleton import BONES
from ..hand.skinning import blend
from ..maths.easing import ease
from ..scene.world import Spheres
from .scenery import NOTICED, Scenery
from .turns import runs

TOUCHING, ALMOST = 0.003, 0.0055  # a pad this near is to touch, and one this far off is free
STEADY = 0.0016  # how far skin may wander over a prop within one grip: sparse keys are not exact
STEADY_SECONDS = 0.12
PLANTED = 0.0035  # metres that a pad may roll while its grip closes or relaxes
CLOSES_BY = 0.035  # metres that any pad may move meanwhile
LEAST_PLANTED = 2  # digits that keep their places for it to be the same grip
BORNE = 0.003  # metres that a prop moves in a touch, from which the hand is taken to bear it
PAD_DIGITS = np.array([(BONES.index(bone) - 1) // 3 for bone, _, _ in PADS.values()])  # -1 is the palm
FIRM_TOUCH = 0.9  # a pad's weight in `Source.pads` above which it surely touches
TOUCH_MARGIN = 0.2  # seconds round a touch in which the skin may still be on the thing
BATCH = 64  # frames whose pads are measured at once


@dataclass(frozen=True, eq=False)
class HeldGrasp:
    frames: slice
    thing: int
    settled: int  # a frame at which it has closed, and has not begun to relax


@dataclass(frozen=True)
class TouchSpell:
    """The frames in which a hand touches a thing, or points at it, and does not grasp it."""

    frames: slice
    grip: str  # one of TOUCH_GRIPS


@dataclass(frozen=True, eq=False)
class Source:
    postures: Posture  # (T,)
    points: Array  # (T, len(PADS), 3) of the pads
    pad_gaps: Array  # (T, len(PADS)) metres to a prop, which are exact up to ALMOST
    gaps: Array  # (T,) to the nearest prop
    lowest: Array  # (T,) heights
    spheres: Spheres
    grips: tuple[HeldGrasp, ...]
    touching: Array  # (T,) the frames in and just round its touch spells, in which no pad counts as gripping

    @cached_property
    def pads(self) -> Array:
        """(T, len(PADS)): from 0, free, to 1, touching."""
        return _touch_weights(self.pad_gaps)


def study(body: HandBody, postures: Posture, scenery: Scenery, spells: tuple[TouchSpell, ...], fps: float) -> Source:
    frames, transforms = np.arange(len(postures)), linkage_of(body.model).transforms(postures)
    centres, points = body.bulk.centres(transforms), blend(transforms, body.pad_points)
    gaps = (scenery.thing_gaps(frames, centres, NOTICED) - body.bulk.radii).min(axis=1)
    things = scenery.nearest(frames, points)
    local = np.array([thing.local(frames, points) for thing in scenery.things])[things, frames]
    leaders = _leaders(local, things, (scenery.thing_gaps(frames, points, NOTICED) < ALMOST) | (PAD_DIGITS < 0))

    apart = np.full((len(frames), len(PADS)), ALMOST)
    touching, margin = np.zeros(len(frames), bool), round(TOUCH_MARGIN * fps)
    for spell in spells:
        touching[max(spell.frames.start - margin, 0) : spell.frames.stop + margin] = True
    near = np.unique(leaders[(gaps < 2 * ALMOST) & ~touching])
    for chunk in np.array_split(near, len(near) // BATCH + 1) if len(near) else ():
        apart[chunk] = pad_gaps(body, transforms[chunk], scenery, chunk)
    apart = np.where(touching[:, None], ALMOST, apart[leaders])
    pads = _touch_weights(apart)
    touches = runs(pads.max(axis=1) > FIRM_TOUCH)
    cores = [grip for touch in touches for grip in _grips(touch, leaders, things, pads, fps)]
    for grip in cores:  # its first frame may still be closing
        middle = np.array([grip.settled])
        apart[grip.frames] = pad_gaps(body, transforms[middle], scenery, middle)
    pads = _touch_weights(apart)
    grips = _widened(cores, local, things, pads)
    if passing := [grip for touch in touches for grip in _passing_grips(touch, grips, local, pads, scenery)]:
        grips = _widened(cores + passing, local, things, pads)
    lowest, spheres = (centres[..., 2] - body.bulk.radii).min(axis=1), Spheres(("a hand",), centres, body.bulk.radii)
    return Source(postures, points, apart, gaps, lowest, spheres, tuple(grips), touching)


def _touch_weights(gaps: Array) -> Array:
    return 1 - ease(gaps, TOUCHING, ALMOST)


def pad_gaps(body: HandBody, transforms: Array, scenery: Scenery, frames: Array) -> Array:
    """Return the (F, len(PADS)) metres from each pad's skin to a prop, which are exact up to ALMOST."""
    probes, places = np.unique(body.skin.patches, return_inverse=True)
    centres = blend(transforms, body.skin.basis[:, probes])
    gaps = scenery.to_things(frames, SKIN_RADIUS + ALMOST)(centres)[0] - body.skin.radii[probes]
    return gaps[:, places.reshape(body.skin.patches.shape)].min(axis=2)


def _leaders(local: Array, things: Array, telling: Array) -> Array:
    """Return (T,) for each frame, the first of the stretch in which the hand lies on the prop as it does then.

    Only the (T, len(PADS)) `telling` pads count, so that idle fingers may move.
    """
    leaders = [0]
    for frame in range(1, len(local)):
        moved = length(local[frame] - local[leaders[-1]])[telling[frame] | telling[leaders[-1]]]
        same = things[frame] == things[leaders[-1]] and moved.max() < STEADY
        leaders.append(leaders[-1] if same else frame)
    return np.array(leaders)


def _grips(touch: slice, leaders: Array, things: Array, pads: Array, fps: float) -> list[HeldGrasp]:
    """Return the steady stretches of a touch; or, if it is never steady, its firmest moment.

    A hand that only brushes the prop has none.
    """
    if touch.stop - touch.start < STEADY_SECONDS * fps and touch.start > 0 and touch.stop < len(leaders):
        return []
    firsts, counts = np.unique(leaders[touch], return_counts=True)
    steady = counts >= max(STEADY_SECONDS * fps, 2)
    if not steady.any():
        steady[pads[firsts].sum(axis=1).argmax()] = True
    return [
        HeldGrasp(slice(first, first + count), things[first], first + count // 2)
        for first, count in zip(firsts[steady], counts[steady])
    ]


def _passing_grips(
    touch: slice, grips: list[HeldGrasp], local: Array, pads: Array, scenery: Scenery
) -> list[HeldGrasp]:
    """Return the grips that take a prop up before a touch's first steady one, or put it down after its last.

    A pinch that rolls into a fist is never steady. It is found where the hand is stillest on the resting prop.
    """
    steady, found = [grip for grip in grips if touch.start <= grip.settled < touch.stop], []
    if not steady:
        return []
    before, after = np.arange(touch.start, steady[0].frames.start), np.arange(steady[-1].frames.stop, touch.stop)
    for frames, thing in ((before, steady[0].thing), (after[::-1], steady[-1].thing)):
        frames = frames[_digits(pads[frames] > FIRM_TOUCH) >= LEAST_PLANTED]
        if len(frames) < 2:
            continue
        prop = scenery.things[thing]
        corners = transform(prop.poses[frames], prop.prop.outline)
        borne = length(corners - corners[0]).max(axis=1) > BORNE
        if borne.any():
            speeds = length(np.diff(local[frames[: borne.argmax() + 1]], axis=0)).max(axis=1)
            frame = int(frames[speeds.argmin()])
            found.append(HeldGrasp(slice(frame, frame + 1), thing, frame))
    return found


def _digits(pads: Array) -> Array:
    """Return the (T,) numbers of digits to which the pads of a (T, len(PADS)) mask belong."""
    return (pads @ (PAD_DIGITS[:, None] == np.arange(5))).sum(axis=1)


def _widened(cores: list[HeldGrasp], local: Array, things: Array, pads: Array) -> list[HeldGrasp]:
    """Return the grips in order, each with the frames round it in which it closes, presses or relaxes.

    A shorter one that lies within a longer is part of that.
    """
    taken, grips = np.zeros(len(local), bool), []
    for grip in sorted(cores, key=lambda grip: grip.frames.start - grip.frames.stop):
        if taken[grip.settled]:
            continue
        moved = length(local - local[grip.settled])
        planted = (moved < PLANTED) & (pads[grip.settled] > FIRM_TOUCH)
        same = (_digits(planted) >= LEAST_PLANTED) & (moved.max(axis=1) < CLOSES_BY) & (things == grip.thing)
        same[grip.frames] = True
        frames = next(run for run in runs(same & ~taken) if run.start <= grip.settled < run.stop)
        taken[frames] = True
        grips.append(replace(grip, frames=frames))
    return sorted(grips, key=lambda grip: grip.frames.start)
