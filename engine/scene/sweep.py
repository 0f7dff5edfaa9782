"""How far a moving part gets before it meets something."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..arrays import UP, Array, transform
from .obstacles import Obstacles, box_around
from .surface import Surface

POINTS = 500  # of the part, and as many of the things in its way
SNUG = 0.008  # metres within which a thing is the part's frame, or its neighbour
SCRAPING = 0.16  # the share of the part's points that may pass through such things, which artists let overlap
LIES_WITHIN = 0.02  # metres above a drawer's floor, or sunk into it, within which a thing lies there


def lies_on(vertices: Array, part: Surface, scale: float = 1.0) -> bool:
    """Return whether a thing with (V, 3) vertices is within a part's outline, and rests on it."""
    if not len(vertices):
        return False
    (low, high), (least, most) = box_around(vertices), box_around(part.vertices, LIES_WITHIN * scale)
    if not ((low > least).all() and (high < most)[:2].all() and low[2] < most[2]):
        return False
    above = np.r_[(low + high)[:2] / 2, low[2] + LIES_WITHIN * scale / 2]
    return bool(part.ray(above[None], -UP)[0] < 2 * LIES_WITHIN * scale)


def first_meeting(
    part: Surface, motions: Array, obstacles: Obstacles, snug: Collection[str] = (), scale: float = 1.0
) -> tuple[int, str] | None:
    """Return the first of a part's (K, 4, 4) motions after which it meets an obstacle, and that one's name.

    What is named in `snug`, or fits closely round the part as it sets off, counts only if it bars the way.
    """
    paths = transform(motions, part.sample(POINTS)[0])
    near = obstacles.within(*box_around(paths, SNUG * scale))
    if not near:
        return None
    met, points = near.crossings(paths[:-1], paths[1:])
    steps, owners = np.nonzero(met)[0], near.nearest(points[met])[1]
    gaps, nearest = near.nearest(paths[0])
    is_snug = np.isin(near.names, list(snug))
    is_snug[nearest[gaps < SNUG * scale]] = True
    crossed = np.bincount(owners, minlength=len(near.names))
    counts = ~is_snug[owners] | (crossed[owners] > SCRAPING * POINTS)
    meetings = list(zip(steps[counts], owners[counts]))
    # A small thing can slip between the part's points, so its own corners are tried against the part too.
    faces = np.flatnonzero(~is_snug[near.owners])
    faces = faces[:: len(faces) // POINTS + 1]
    seen = transform(np.linalg.inv(motions), near.vertices[near.faces[faces, 0]])
    ways = np.diff(seen, axis=0)
    spans = np.linalg.norm(ways, axis=-1)
    if len(faces):
        steps, rows = np.nonzero(part.ray(seen[:-1], ways / np.maximum(spans, 1e-12)[..., None]) < spans)
        meetings += zip(steps, near.owners[faces[rows]])
    return next(((int(step), near.names[owner]) for step, owner in sorted(meetings)), None)
