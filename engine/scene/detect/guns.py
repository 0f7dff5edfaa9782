"""Pistols and rifles: the bore, the grip, the trigger, the fore-grip, the sights and the butt.

A gun is measured in its side view, whose coordinates are metres (forwards, up).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, dot, length
from ..parts import Handle, Parts
from .axes import fan, principal_axes
from .samples import SurfaceSamples, end_point, fraction, log_ratio, outermost, signed
from .silhouette import Bars, Silhouette

LONGEST_PISTOL = 0.42  # metres; a longer gun takes two hands
SHORTEST_STOCK = 0.15  # metres from the grip to the butt, for one that reaches the shoulder
RAKES = np.radians(np.arange(0, 85, 12))  # of a grip, from upright to the wrist of a straight stock


@dataclass(frozen=True)
class BoreSettings:
    """How the bore's direction is found, and which way is up. Places are shares of the length."""

    directions: int = 180  # that are tried in half a turn
    least_length: float = 0.85  # of the greatest extent, that the gun has along its bore
    alignment: float = 0.06  # the sine within which an edge runs along the bore
    muzzle_share: float = 0.06  # of the length, whose middle is on the bore
    end_shares: tuple[float, ...] = (0.1, 0.2, 0.35)  # over which the heights of the two ends are compared


BORE = BoreSettings()


@dataclass(frozen=True)
class GripCosts:
    """What speaks against a bar being the grip. A range is free, and a scale is the metres beyond it that cost 1."""

    stray_scale: float = 0.012
    widths: tuple[float, float] = (0.028, 0.056)
    width_scale: float = 0.015
    guard_along: tuple[float, float] = (0.025, 0.065)  # from the bar's middle to the trigger guard's, along the bar
    guard_ahead: tuple[float, float] = (0.03, 0.07)  # and across it
    guard_scale: float = 0.02
    no_guard: float = 1.6  # the most that this costs
    largest_guard: float = 3e-3  # square metres of a hole that may be a trigger guard
    under_bore: tuple[float, float] = (0.025, 0.16)
    bore_scale: float = 0.015
    from_rear: tuple[float, float] = (0.0, 0.06)  # on a gun that has no stock
    from_butt: tuple[float, float] = (0.22, 0.37)  # on one that has
    place_scale: float = 0.09
    no_stock: float = 0.7  # on a long gun
    rake: float = 0.9  # for a grip that lies along the bore, against none for an upright one
    off_mark_scale: float = 0.005  # from the faces that the user marked


COSTS = GripCosts()


@dataclass(frozen=True)
class HandSettings:
    """Where hands go on a gun, in metres."""

    span: float = 0.085  # along a grip, that a hand covers
    trigger_along: tuple[float, float] = (0.035, 0.065)  # from the hand's middle, on an upright grip and a straight one
    trigger_ahead: float = 0.02  # of the grip's front, where no guard shows the trigger
    most_slide: float = 0.015  # from the middle of the bar that was found, towards that place
    margin: float = 0.008  # round a grip, within which points belong to it
    fore_from_grip: tuple[float, float] = (0.2, 0.27)  # to the fore-grip, which an arm reaches with the gun shouldered
    nearest_fore: float = 0.13
    fore_scale: float = 0.06  # beyond that range, which costs 1
    fore_height_scale: float = 0.04  # of the fore-end's height, which costs 1
    short_of_muzzle: float = 0.06
    fore_places: int = 24  # that are compared
    butt_depth: float = 0.04  # of the stock's end, whose middle is the butt
    sight_from_butt: float = 0.12  # behind which nothing on a stock is a sight


HAND = HandSettings()


def _beyond(values: Array, limits: tuple[float, float]) -> Array:
    return np.asarray(np.abs(values - np.clip(values, *limits)))


def gun_axes(surface: SurfaceSamples) -> Array:
    """Return the (3, 3) directions forwards, up and to the right. Most edges of a gun run along its bore."""
    points, normals, flat = surface.points, surface.normals, principal_axes(surface.points)[2]
    ways = fan(flat, BORE.directions, np.pi)
    few = surface.subsample
    extents, edges = np.ptp(ways @ few.points.T, axis=1), normals - np.outer(normals @ flat, flat)
    sines = np.abs(ways @ edges[::3].T) / np.maximum(length(edges[::3]), BORE.alignment)
    support = np.maximum(1 - sines / BORE.alignment, 0) @ length(edges[::3]) ** 2
    forward = ways[np.argmax(support * (extents > BORE.least_length * extents.max()))]
    along, heights = fraction(points @ forward), points @ np.cross(flat, forward)
    taper = sum(log_ratio(*(np.ptp(heights[end < share]) for end in (along, 1 - along))) for share in BORE.end_shares)
    forward = signed(forward, taper + surface.end_vote(forward))
    up, muzzle = np.cross(flat, forward), fraction(points @ forward) > 1 - BORE.muzzle_share
    heights = points @ up
    up = signed(up, heights[muzzle].min() + heights[muzzle].max() - heights.min() - heights.max())
    return np.array([forward, up, np.cross(forward, up)])


def _guard_costs(bars: Bars, guards: Array) -> Array:
    """Return the (B, G) cost of taking each of (G, 2) holes for each bar's trigger guard."""
    offsets, axes = guards - bars.centres[:, None], bars.axes[:, None]
    along, ahead = dot(offsets, axes), dot(offsets, axes[..., ::-1] * [1, -1])
    return np.hypot(_beyond(along, COSTS.guard_along), _beyond(ahead, COSTS.guard_ahead)) / COSTS.guard_scale


def _grip_costs(bars: Bars, side_view: Array, bore: float) -> Array:
    """Return the (B,) cost of each bar's shape and place, given the gun's (N, 2) points and its bore's height."""
    from_rear, is_long = bars.centres[:, 0] - side_view[:, 0].min(), np.ptp(side_view[:, 0]) > LONGEST_PISTOL
    place = _beyond(from_rear, COSTS.from_rear) / COSTS.place_scale
    if is_long:
        stockless = place + COSTS.no_stock + COSTS.rake * bars.axes[:, 0] ** 2
        place = np.minimum(stockless, _beyond(from_rear, COSTS.from_butt) / COSTS.place_scale)
    return np.asarray(
        place
        + bars.strays / COSTS.stray_scale
        + _beyond(bars.widths, COSTS.widths) / COSTS.width_scale
        + _beyond(bore - bars.centres[:, 1], COSTS.under_bore) / COSTS.bore_scale
        + COSTS.rake * bars.axes[:, 0] ** 2
    )


def find_grip(side_view: Array, bore: float, marked: Array | None) -> tuple[Array, Array, float, Array]:
    """Return the grip's (2,) middle, (2,) axis and width, and the (2,) trigger, from (N, 2) points."""
    outline = Silhouette.of(side_view)
    bars = outline.stout.bars(np.c_[np.sin(RAKES), np.cos(RAKES)])
    most = COSTS.largest_guard / outline.pixel**2
    holes = [hole.mean(axis=0) for hole in outline.holes() if len(hole) < most and hole[:, 1].mean() < bore]
    guards = np.reshape(holes, (-1, 2))
    guard_costs = _guard_costs(bars, guards)
    costs = _grip_costs(bars, side_view, bore) + guard_costs.min(axis=1, initial=COSTS.no_guard)
    if marked is not None:
        costs += (
            np.maximum(length(bars.centres - side_view[marked].mean(axis=0)) - HAND.most_slide, 0)
            / COSTS.off_mark_scale
        )
    best = int(np.argmin(costs))
    centre, axis, width = bars.centres[best], bars.axes[best], float(bars.widths[best])
    along = float(np.interp(axis[0], (0, 1), HAND.trigger_along))
    if not (own := guard_costs[best] < COSTS.no_guard).any():
        return centre, axis, width, centre + along * axis + (width / 2 + HAND.trigger_ahead) * axis[::-1] * [1, -1]
    # A trigger parts its guard in two, and the finger goes in the front one.
    trigger = guards[own][np.argmax(guards[own, 0] - guard_costs[best, own] * COSTS.guard_scale)]
    slide = np.clip((trigger - centre) @ axis - along, -HAND.most_slide, HAND.most_slide)
    return centre + slide * axis, axis, width, trigger


def find_fore_grip(local: Array, grip: Array) -> tuple[Array, float]:
    """Return the (3,) middle and the radius of the place ahead of a (2,) grip where the gun is slim for a hand's span.

    `local` is the (N, 3) points along the gun's axes.
    """
    furthest = max(local[:, 0].max() - HAND.short_of_muzzle - grip[0], HAND.nearest_fore)
    aheads = np.linspace(HAND.nearest_fore, furthest, HAND.fore_places)
    misses = [np.abs(local[:, 0] - grip[0] - ahead) for ahead in aheads]
    sections = [local[miss <= miss.min() + HAND.span / 2] for miss in misses]
    drops = np.array([-section[:, 1].min() for section in sections])
    best = int(np.argmin(drops / HAND.fore_height_scale + _beyond(aheads, HAND.fore_from_grip) / HAND.fore_scale))
    low, high = sections[best].min(axis=0), sections[best].max(axis=0)
    radius = float(min(high[1:] - low[1:])) / 2
    return np.array([grip[0] + aheads[best], low[1] + radius, (low[2] + high[2]) / 2]), radius


def detect_gun(surface: SurfaceSamples) -> Parts:
    """Return a gun's parts: `tip` is the muzzle and `button` the trigger. Its length tells a rifle from a pistol."""
    axes = gun_axes(surface)
    (forward, up, _), local = axes, surface.points @ axes.T
    extent = float(np.ptp(local[:, 0]))
    muzzle = end_point(surface.points, forward, BORE.muzzle_share * extent / 2)
    centre, axis, width, trigger = find_grip(local[:, :2], float(muzzle @ up), surface.hold_here)
    offsets = local[:, :2] - centre
    excess = np.maximum(np.abs(offsets @ axis) - HAND.span / 2, np.abs(offsets @ (axis[::-1] * [1, -1])) - width / 2)
    held = excess < max(excess.min(), 0) + HAND.margin
    middle, thickness = (local[held, 2].min() + local[held, 2].max()) / 2, float(np.ptp(local[held, 2]))
    handle = Handle("stick", np.r_[centre, middle] @ axes, axis @ axes[:2], HAND.span, (width + thickness) / 4)
    second, butt, rear = None, None, local[:, 0].min()
    if extent > LONGEST_PISTOL:
        place, radius = find_fore_grip(local, centre)
        second = Handle("stick", place @ axes, forward, HAND.span, radius)
    if second and centre[0] - rear > SHORTEST_STOCK:
        butt, rear = end_point(surface.points, -forward, HAND.butt_depth), rear + HAND.sight_from_butt
    sight = np.array([max(centre[0], rear), local[local[:, 0] >= rear, 1].max(), middle]) @ axes
    regions = {"handle": held, "head": outermost(surface.points, forward, BORE.muzzle_share * extent)}
    button = np.r_[trigger, middle] @ axes
    return Parts(None, muzzle, forward, up, regions, handle, button=button, second_grip=second, sight=sight, butt=butt)
