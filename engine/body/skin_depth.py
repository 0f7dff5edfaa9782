"""How near a character's hand is to the props, and how deep in them, by its probes and by its skin."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture, linkage_of
from ..hand.probes import SKIN_RADIUS, HandBody
from ..hand.skinning import skin
from ..scene.surface import Surface
from .hand_core import COARSE, buried_depth
from .scenery import Scenery, Thing

BATCH = 48  # frames that are measured or solved at once
SINKS = 0.0008  # metres that skin may give
FINE_FROM = 0.003  # metres from anything within which the coarse spheres no longer suffice
SKIN_POINTS, NEAREST_POINTS = 4000, 200  # samples of a skin, and those of them that are measured exactly
DOUBTFUL, MOST_DOUBTED = 0.0008, 24  # metres by the probes from which the skin may be too deep, and frames tried


def batches(frames: Array) -> list[Array]:
    return np.array_split(frames, len(frames) // BATCH + 1) if len(frames) else []


def nearer_than(body: HandBody, scenery: Scenery, postures: Posture, frames: Array, gap: Array | float) -> Array:
    """Return those of some frames in which the hand is within a gap, or its own (F, 1) gap, of anything."""
    if len(frames) == 0:
        return frames
    centres, radii = body.bulk.centres(linkage_of(body.model).transforms(postures[frames])), body.bulk.radii + gap
    gaps = np.minimum(scenery.thing_gaps(frames, centres, radii.max()), centres[..., 2] - scenery.floors[frames, None])
    near = (gaps < radii).any(axis=1)
    if (world := scenery.obstacles + scenery.hands) and not near.all():
        near[~near] = world.at(frames[~near]).overlap(centres[~near], body.bulk.radii + np.max(gap))[0] > 0
    return frames[near]


def true_depth(body: HandBody, scenery: Scenery, postures: Posture, frame: int) -> float:
    """Return how deep a vertex of the skin is in a prop at a frame, or a point of a prop under the skin."""
    frames, faces = np.array([frame]), body.model.faces
    transforms, deepest = linkage_of(body.model).transforms(postures[frames]), 0.0
    vertices = skin(body.model, transforms)
    for thing in scenery.close_to(frames, body.bulk.centres(transforms), body.bulk.radii + FINE_FROM).things:
        local, surface = thing.local(frames, vertices)[0], thing.prop.surface
        points = Surface(local, faces).sample(SKIN_POINTS)[0] if len(faces) < COARSE else local
        near = points[thing.prop.field(points)[0] < -SINKS]
        gaps, nearest, struck = surface.closest(near)
        sunk = gaps[surface.is_behind(near - nearest, struck)].max(initial=0)
        deepest = max(deepest, thing.scale * max(sunk, buried_depth(thing.prop.points, local, faces)))
    return deepest


def true_gap(body: HandBody, thing: Thing, postures: Posture, frame: int) -> float:
    """Return the distance from the skin itself to a prop at a frame."""
    frames = np.array([frame])
    vertices = thing.local(frames, skin(body.model, linkage_of(body.model).transforms(postures[frames])))[0]
    points = Surface(vertices, body.model.faces).sample(SKIN_POINTS)[0]
    points = points[np.argsort(thing.rough(points)[0])[:NEAREST_POINTS]]
    return thing.scale * float(thing.prop.surface.closest(points)[0].min())


def depths(body: HandBody, scenery: Scenery, postures: Posture, frames: Array, gap: float = -0.001) -> Array:
    """Return how deep the skin is in a prop or the table at some frames. It is exact from a `gap` inwards."""
    found = [np.zeros(0)]
    for some in batches(frames):
        centres = body.skin.centres(linkage_of(body.model).transforms(postures[some]))
        gaps = scenery.to_things(some, body.skin.radii + gap)(centres)[0]
        found.append((body.skin.radii - np.minimum(gaps, centres[..., 2] - scenery.floors[some, None])).max(axis=1))
    return np.concatenate(found)


def skin_depths(body: HandBody, scenery: Scenery, postures: Posture, frames: Array, gap: float = -0.001) -> Array:
    """Return the `depths`, with the deepest few measured on the skin itself too."""
    sunk = depths(body, scenery, postures, frames, gap)
    doubted = np.flatnonzero(sunk > DOUBTFUL)
    for row in doubted[np.argsort(-sunk[doubted])[:MOST_DOUBTED]]:
        exact = true_depth(body, scenery, postures, frames[row])
        if sunk[row] > SKIN_RADIUS:  # a probe's centre can seem to be behind an open mesh, though no skin is
            sunk[row] = depths(body, replace(scenery, things=()), postures, frames[[row]])[0].clip(0)
        sunk[row] = max(sunk[row], exact)
    return sunk
