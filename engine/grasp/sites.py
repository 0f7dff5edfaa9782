"""Grasp sites: places on a prop where a hand could close. Lengths are in metres, and costs as in `grasp_cost`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, length, unit
from ..scene.prop_shape import PropShape
from .objective import GraspObjective
from .surroundings import Surroundings

SITES = 700  # surface points that are sampled in a search
AVERSION_FALLOFF, ANCHOR_FALLOFF = 2, 1.2  # of a point's log probability, per unit of aversion and per slack
PAD_OFFSET = 0.006  # from the surface to the middle of a fingertip on it
NORMAL_BLEND = 0.5  # the weight of a second normal that steadies the first
THINNEST, WIDEST = 0.002, 0.15  # of anything that one hand closes on; a thinner wall is taken to be this wide
MARCH_STEP, MARCH_OVERRUN = 0.003, 0.012  # along a ray through the prop, and past WIDEST to find room behind it
FINGER_RADIUS = 0.0075  # the room that a finger needs behind a wall
LEAST_OPPOSED = 0.55  # cosine; faces that are less parallel would slip from the fingers
NARROWEST_FACE, WIDEST_FACE = 0.1, 0.4  # the range of widths over which a flat palm's pose changes
LEAN_HEIGHT, LEAN_SLOPES = 0.04, (0.3, 1.3)  # this near the table a palm has no room to stand, so it leans


@dataclass(frozen=True)
class SiteCosts:
    unopposed: float = 4.0  # per unit of cosine by which two faces are not parallel
    easy_width: float = 0.07  # people take the narrow way round a prop that is wider than this
    width_scale: float = 0.055  # the further width that costs 1
    in_table: float = 8.0  # one finger would have to be in the table
    in_table_depth: float = 0.002  # the depth from which it is
    off_line: float = 4.0  # per unit of cosine from the objective's closing line
    wrong_face: float = 3.0  # per unit of cosine, for one of two hands on a face that is off its side or on top
    side_cosine: float = 0.6  # to the hand's own side, above which a face costs nothing
    top_cosine: float = 0.3  # to the vertical, below which a face costs nothing


COSTS = SiteCosts()


@dataclass(frozen=True, eq=False)
class Sites:
    centres: Array  # (N, 3)
    axes: Array  # (N, 3) the line along which a hand would close
    widths: Array  # (N,)
    costs: Array  # (N,)


def find_sites(
    prop: PropShape, objective: GraspObjective, surroundings: Surroundings, aversion: Array, rng: np.random.Generator
) -> tuple[Sites, Sites]:
    """Return random sites between two opposed faces, and sites on one face.

    `aversion` is the objective's, painted on the prop's field.
    """
    from_anchor = ANCHOR_FALLOFF * length(prop.points - objective.anchor) / objective.slack
    appeal = prop.exposed * np.exp(-AVERSION_FALLOFF * objective.aversion - from_anchor) + 1e-30
    chosen = rng.choice(len(appeal), SITES, p=appeal / appeal.sum())
    points, normals = prop.points[chosen], prop.normals[chosen]
    normals = unit(prop.field(points + PAD_OFFSET * normals)[1] + NORMAL_BLEND * normals)
    widths = np.clip(2 * dot(points - prop.centroid, normals), NARROWEST_FACE, WIDEST_FACE)
    faces = Sites(points, normals, widths, objective.aversion[chosen])
    return _antipodal(prop, objective, surroundings, aversion, faces), _for_palm(objective, surroundings, faces, rng)


def _antipodal(
    prop: PropShape, objective: GraspObjective, surroundings: Surroundings, aversion: Array, faces: Sites
) -> Sites:
    """Return a site wherever a ray into the prop from one of `faces` comes out with room for a finger."""
    points, normals = faces.centres, faces.axes
    depths = np.arange(THINNEST, WIDEST + MARCH_OVERRUN, MARCH_STEP)
    distance, outward = prop.field(points[:, None] - depths[:, None] * normals[:, None])
    free = distance > FINGER_RADIUS
    site, step = np.nonzero(free[:, 1:] & ~free[:, :-1])
    opposed = -dot(outward[site, step + 1], normals[site])
    site, step, opposed = (values[opposed > LEAST_OPPOSED] for values in (site, step + 1, opposed))
    widths = np.maximum(depths[step] - distance[site, step] / opposed, THINNEST)
    far_side = points[site] - widths[:, None] * normals[site]
    axes = unit(normals[site] - NORMAL_BLEND * outward[site, step])
    fingertips = np.stack([points[site] + PAD_OFFSET * axes, far_side - PAD_OFFSET * axes])

    costs = (faces.costs[site] + prop.field.read(aversion, far_side)) / 2 + COSTS.unopposed * (1 - opposed)
    costs += (np.maximum(widths - COSTS.easy_width, 0) / COSTS.width_scale) ** 2
    costs += COSTS.in_table * (surroundings.height(fingertips) < -COSTS.in_table_depth).any(axis=0)
    if objective.across is not None:
        costs += COSTS.off_line * (1 - np.abs(axes @ objective.across))
    return Sites((points[site] + far_side) / 2, axes, widths, costs)


def _for_palm(objective: GraspObjective, surroundings: Surroundings, faces: Sites, rng: np.random.Generator) -> Sites:
    """Return `faces` as sites for a flat palm. One of two hands keeps to its own side, and leans over a low edge."""
    normals, costs = faces.axes, faces.costs
    if objective.outward is not None:
        costs = costs + COSTS.wrong_face * np.maximum(COSTS.side_cosine - normals @ objective.outward, 0)
        costs += COSTS.wrong_face * np.maximum(normals @ surroundings.up - COSTS.top_cosine, 0)
        is_low = surroundings.height(faces.centres) < LEAN_HEIGHT
        normals = normals + rng.uniform(*LEAN_SLOPES, (SITES, 1)) * is_low[:, None] * surroundings.up
    return Sites(faces.centres, unit(normals), faces.widths, costs)
