"""The places on a thing that a hand could touch, and how well each suits an action."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import UP, Array, dot, length, transform
from ...errors import HandfulError
from ...plan.directions import shift_of
from ...plan.touch_actions import TouchStyle
from ...plan.touch_places import LARGE, tangents
from .room import Room

SAMPLES = 350  # spread over the whole thing
GRID = np.linspace(-0.36, 0.36, 9)  # adult metres round the easiest place, whose nearest points are tried too
GRID_HEIGHTS = (-0.25, -0.12, 0.0, 0.12)  # likewise, above that place
EASY_ASIDE = 0.15  # adult metres from the middle of the body
STAND_OFF, EXPOSED = 0.008, 0.7  # metres from the surface, and the share of that which must be open air
IN_SIGHT_FROM = 0.03  # metres from the surface, from where a line to the shoulder is tried
REACHES_OVER, OVER_THE_TOP = 0.25, 0.06  # metres of a thing that a hand goes over to its far side, and by how much
RING = np.linspace(0, 2 * np.pi, 8, endpoint=False)  # of the points round a place, by which its flatness is judged
JUDGED, KEPT = 90, 14  # places whose surroundings are measured, and those of them that hands are tried on
LEAST_SHIFT = 0.8  # the share of an offset that must be along the surface
APART = 0.1  # of the thing's size, or of LARGE: between two places that are both kept


@dataclass(frozen=True)
class SiteCosts:
    """A cost of 1 is an awkward arm. A scale is the amount that costs 1."""

    far_scale: float = 0.17  # adult metres from the easiest place
    uneven: float = 4.0  # if the surface falls away from a footprint by as much as that is wide
    off_centre: float = 4.0  # for a place at the edge of a small thing's face
    recessed_scale: float = 0.025  # metres by which a small thing stands out beyond the place
    most_recessed: float = 6.0
    far_side: float = 1.5  # for a face that is turned away from the shoulder
    underside: float = 3.0
    noise: float = 0.15  # a standard deviation, for each attempt that has been made


COSTS = SiteCosts()
# From (N, 3) points and their normals to (N,) further costs, which are infinite where a place will not do.
SiteCost = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False)
class Sites:
    points: Array  # (N, 3)
    normals: Array  # (N, 3) into the open air
    costs: Array  # (N,)

    def __getitem__(self, rows: Array) -> Sites:
        return Sites(self.points[rows], self.normals[rows], self.costs[rows])


@dataclass(frozen=True, eq=False)
class SiteRequest:
    """What a step asks of the place that it touches."""

    style: TouchStyle
    part: str | None = None
    cost: SiteCost | None = None
    footprint: float = 0.0  # metres round the place that a stroke covers, besides the hand itself
    aside: float = 0.0  # metres from the middle of a small thing towards the hand's own side, to leave the other room


def find_sites(room: Room, asked: SiteRequest, footprint: float, noise: Callable[[int], Array]) -> Sites:
    """Return a few open places that the shoulder can get at, the best first."""
    workspace, performer = room.workspace, room.workspace.performer
    shoulder, outward = performer.landmark(f"{room.side}_shoulder"), performer.outward(room.side)
    easy = shoulder + performer.size * (asked.style.ahead * performer.forward + asked.style.wall_height * UP)
    easy += (performer.size * EASY_ASIDE + asked.aside / 2 - (shoulder - performer.position) @ outward) * outward
    points, normals = _candidates(room, easy, asked.part)

    upward, hull = np.maximum(normals[:, 2], 0), transform(room.pose, workspace.prop.outline)
    offsets = (points - easy) * np.c_[np.ones((len(points), 2)), 1 - upward]  # a top is as high as it is
    costs = length(offsets) / performer.size / COSTS.far_scale + asked.style.top_cost * upward**2
    turned_away = COSTS.underside * np.maximum(-normals[:, 2], 0) + COSTS.far_side * (
        dot(normals, shoulder - points) < 0
    )
    costs += asked.cost(points, normals) if asked.cost else turned_away
    if (size := workspace.prop.extents.max()) < LARGE:
        middle = transform(room.pose, workspace.prop.bounds.mean(axis=0)[None])[0] + asked.aside * outward
        costs += COSTS.off_centre * length(np.cross(points - middle, normals)) / (size / 2)
        recessed = (normals @ hull.T).max(axis=1) - dot(normals, points)
        costs += np.minimum(recessed / COSTS.recessed_scale, COSTS.most_recessed)
    sites = Sites(points, normals, costs + COSTS.noise * noise(len(costs)))[np.isfinite(costs)]
    sites = sites[_is_open(room, sites, shoulder, hull[:, 2].max())]
    sites = sites[np.argsort(sites.costs)[:JUDGED]]
    uneven = sum(_unevenness(room, sites, radius) for radius in {footprint, footprint + asked.footprint})
    return _spread(Sites(sites.points, sites.normals, sites.costs + COSTS.uneven * uneven), APART * min(size, LARGE))


def site_beside(room: Room, point: Array, normal: Array, offset: tuple[float, float, float]) -> Sites:
    """Return the one place that is a step's offset from a (3,) point, on the same side of the thing."""
    surface, shift = room.workspace.prop.surface, shift_of(room.workspace, offset)
    _, nearest, faces = surface.closest(transform(np.linalg.inv(room.pose), (point + shift + STAND_OFF * normal)[None]))
    places, normals = transform(room.pose, nearest), surface.normals[faces] @ room.pose[:3, :3].T
    if (places[0] - point) @ shift < LEAST_SHIFT * (shift @ shift):
        raise HandfulError(f"'{room.workspace.handled.name}' has no place to touch that far that way, so ask for less.")
    return Sites(places, normals * np.sign(normals @ normal + 1e-9), np.zeros(1))


def _candidates(room: Room, easy: Array, part: str | None) -> tuple[Array, Array]:
    """Return (N, 3) points that may be touched, each with both of its normals."""
    prop, performer = room.workspace.prop, room.workspace.performer
    allowed, kept_clear = prop.marked("hold_here"), prop.marked("keep_clear")
    if part and ((allowed := room.workspace.parts.region_of(part)) is None or not allowed.any()):
        raise HandfulError(f"No {part} was found on '{room.workspace.handled.name}'.")
    if kept_clear is not None:
        allowed = ~kept_clear if allowed is None else allowed & ~kept_clear
    rows = np.arange(len(prop.points)) if allowed is None else np.flatnonzero(allowed)
    rows = rows[:: len(rows) // SAMPLES + 1]
    points, normals = prop.points[rows], prop.normals[rows]
    if allowed is None:
        low, high = prop.bounds
        grid = np.array([(x, y, z) for x in GRID for y in GRID for z in GRID_HEIGHTS]) @ performer.rotation.T
        probes = transform(np.linalg.inv(room.pose), easy + performer.size * grid)
        if prop.extents.max() < LARGE:  # the middles of its sides
            probes = (low + high) / 2 + np.r_[np.eye(3), -np.eye(3)] * (high - low) / 2
        _, nearest, faces = prop.surface.closest(probes)
        points, normals = np.r_[points, nearest], np.r_[normals, prop.surface.normals[faces]]
    points, normals = transform(room.pose, points), normals @ room.pose[:3, :3].T
    return np.r_[points, points], np.r_[normals, -normals]


def _is_open(room: Room, sites: Sites, shoulder: Array, top: float) -> Array:
    """Return (N,) whether each place faces open air, which leads to the shoulder straight or over the thing's top."""
    probes = sites.points + STAND_OFF * sites.normals
    is_open = np.minimum(room.to_prop(probes)[0], room.to_others(probes)[0]) > EXPOSED * STAND_OFF
    near, far = probes[is_open], (sites.points + IN_SIGHT_FROM * sites.normals)[is_open]
    above = np.c_[far[:, :2], np.maximum(far[:, 2], top + OVER_THE_TOP)]
    over = (top - far[:, 2] < REACHES_OVER) & ~room.is_blocked(far, above) & ~room.is_blocked(above, shoulder)
    is_open[is_open] = ~room.is_blocked(near, far) & (over | ~room.is_blocked(far, shoulder))
    return is_open


def _unevenness(room: Room, sites: Sites, radius: float) -> Array:
    """Return the (N,) shares of a radius by which a ring round each place is off the surface, or on other things."""
    ring = sites.points[:, None] + radius * np.c_[np.cos(RING), np.sin(RING)] @ tangents(sites.normals, UP)
    crowded = 1 - room.to_others(ring + radius / 2 * sites.normals[:, None])[0] / (radius / 2)
    return (np.minimum(room.to_prop(ring)[0] / radius, 1) + crowded.clip(0, 1)).mean(axis=1)


def _spread(sites: Sites, apart: float) -> Sites:
    """Return the best few places, less those that are much like a better one."""
    features, kept = np.c_[sites.points / apart, sites.normals], list[int]()
    for row in np.argsort(sites.costs).tolist():
        if len(kept) < KEPT and (length(features[kept] - features[row]) > 1).all():
            kept.append(row)
    return sites[np.array(kept, int)]
