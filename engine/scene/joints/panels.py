"""Doors, lids, sliding windows and drawer fronts: flat pieces that cover an opening."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from ...arrays import UP, Array, length, transform
from ..joint import Joint
from .mount import Guess, Mount, ranged, turn_between
from .naming import meaning_of, says
from .shape import Box, is_across, is_level, is_parallel

THIN = 0.3  # of its width: the thickest panel
THICKEST = 0.6  # and the thickest door
THICK = 0.13  # a thicker one than this hinges at its inner face, as a lid does
MOST_TRIM = 0.4  # the share of a panel's surface that its handles may have
SMALLEST_DOOR = 0.11  # metres across, unless it is named as one
LEAST_HANDLE = 0.008  # metres that a handle sticks out
AT_THE_EDGE = 0.035  # of a panel's width: what sticks out there is a hinge's knuckle or a moulding
NEAR_EDGE, NEAR_EDGE_METRES = 0.11, 0.03  # of its width, and at most beyond its faces: an origin that is on the hinge
FURTHEST_OPEN = np.radians(140)
SHUT_ALREADY = np.radians(1.5)
OPENS_TO = {"door": np.radians(100), "lid": np.radians(110), "flap": np.radians(90)}
MUST_OPEN = np.radians(45)
COVERS = (0.62, 1.25)  # of its host's width and depth: what a lid spans
NAMED_COVERS = 0.45  # and one way, for one that is named so. A smaller lid only lies there
HINGED_HOSTS = ("bin", "trash", "toilet", "kettle", "compact", "locket", "laptop", "phone", "lighter", "book")
TALLEST_LID = 0.75  # of its host's height
VENEER = 0.003  # metres: a thinner panel is a label or a face plate
LARGEST_LID = 1.0  # metres: an unnamed level panel that is longer is a table top
TRACK = (1.55, 3.3)  # panel widths that a sliding panel's frame spans along its track,
TRACK_ACROSS = 1.5  # and at most across it
SLIDES_BY = 0.9  # of its width, at most, so that its handle stays in reach
RAIL = 0.012  # metres from its sides to the rails of any other
HOLLOW = 0.04  # metres of room behind a panel that covers an opening
PULLS_OUT = 0.7  # of its host's depth: the travel of a drawer that is only a front
RIM = np.array([0.1, 0.37, 0.63, 0.9])  # shares of each edge at which a panel's fit is measured
INNER = np.array([0.3, 0.6, 0.9])  # and shares of its width at which it is swept


@dataclass(frozen=True)
class Costs:
    """In the units of `Guess`."""

    side_hinge: float = 0.0  # most doors
    bottom_hinge: float = 0.9  # an oven's
    top_hinge: float = 1.4
    lid: float = 0.2
    short_edge: float = 0.5  # most lids hinge on a long edge
    not_at_back: float = 0.2  # and artists face a prop towards -Y
    misfit: float = 6.0  # for a rim that, when shut, is a panel's width from the rest
    hinge_adrift: float = 10.0  # likewise for the edge that it hangs by
    turned: float = 0.25  # for each radian that it would be standing open
    blocked: float = 4.0
    inwards: float = 0.4  # towards the middle of its host
    on_origin: float = -1.8
    on_base_origin: float = -0.4  # many artists put every origin at the bottom
    far_handle: float = -2.4  # for a handle at the far edge; as much against for one at the hinge
    central_handle: float = 1.0
    leading_handle: float = 1.2  # a sliding panel has it at the edge that shuts
    knuckles: float = -1.5
    handle_side: float = -0.15  # a door opens towards the side that has more of a handle
    no_handle: float = 0.8
    solid_behind: float = 2.0
    outer_edge: float = -0.6  # a pair of doors hinges at the cabinet's sides
    named: float = -2.0
    track: float = -1.7
    in_frame: float = -0.7
    named_sliding: float = -4.0
    drawer_front: float = -0.3


COSTS = Costs()


@dataclass(frozen=True, eq=False)
class Panel:
    """A panel's box, seen from one edge and one face."""

    mount: Mount
    across: Array  # from that edge to the opposite one
    out: Array  # out of that face

    @property
    def core(self) -> Box:
        return self.mount.shape.core

    @cached_property
    def along(self) -> Array:
        """A turn about this takes the far edge outwards."""
        return np.cross(self.across, self.out)

    @cached_property
    def _axes(self) -> Array:
        return np.array([self.across, self.along, self.out])

    @cached_property
    def extents(self) -> Array:
        """(3,) across, along and through it."""
        return np.maximum(np.abs(self._axes @ self.core.axes.T) @ self.core.extents, 1e-4)

    def at(self, across: Array | float, along: Array | float, out: Array | float) -> Array:
        """Return (..., 3) points for shares of its three extents."""
        shares = np.stack(np.broadcast_arrays(across, along, out), axis=-1)
        return self.core.middle + (shares - 0.5) * self.extents @ self._axes

    def shares(self, points: Array) -> Array:
        return (points - self.core.middle) @ self._axes.T / self.extents + 0.5

    @cached_property
    def inner_points(self) -> Array:
        return self.at(INNER[:, None], RIM, 0.5).reshape(-1, 3)

    @cached_property
    def trim(self) -> Array:
        """(N, 3) points of what sticks out of it, but for pieces that are named as hinges."""
        mount = self.mount
        shapes = [mount.shape, *(rider for rider in mount.riders if not _is_knuckle(rider.mesh.name))]
        points = np.concatenate([shape.outline for shape in shapes])
        return points[self.core.outside(points) > LEAST_HANDLE / 2]

    @property
    def sticks_out(self) -> int:
        """How many of the points of its trim lie before this face, in round hundreds."""
        shares = self.shares(self.trim)
        return round(((shares[:, 2] > 1) & (np.abs(shares[:, :2] - 0.5) < 0.5).all(axis=1)).sum() / 100)

    @cached_property
    def handle(self) -> Array | None:
        """(3,) shares: the middle of what sticks furthest out of this face, or else of a clasp at an edge."""
        shares = self.shares(self.trim)
        rise = (shares[:, 2] - 1) * self.extents[2]
        inland = (np.abs(shares[:, :2] - 0.5) < 0.5 - AT_THE_EDGE).all(axis=1)
        if (highest := rise[inland].max(initial=0)) > LEAST_HANDLE:
            found = shares[inland & (rise > highest / 2)]
            return (found.min(axis=0) + found.max(axis=0)) / 2
        for axis, side in product((0, 1), (-1, 1)):
            clasp = shares[side * (shares[:, axis] - 0.5) > 0.5]
            if len(clasp) and np.abs(clasp[:, 1 - axis] - 0.5).max() < 0.25:
                return clasp.mean(axis=0).clip(0, 1)
        return None


def is_panel(mount: Mount) -> bool:
    core = mount.shape.core
    thickness, width, _ = np.sort(core.extents)
    return bool(thickness < THIN * width and (core.outside(mount.shape.points) > LEAST_HANDLE).mean() < MOST_TRIM)


def guess_panel(mount: Mount) -> Iterator[Guess]:
    core, flat = mount.shape.core, is_panel(mount)
    named = mount.meaning in ("door", "lid", "window", "drawer") or bool(mount.shape.mesh.statement)
    for normal in [int(core.extents.argmin())] if flat else range(3):
        for other, side, face in product(np.delete(np.arange(3), normal), (-1, 1), (-1, 1)):
            panel = Panel(mount, side * core.axes[other], face * core.axes[normal])
            is_door = normal == core.extents.argmin() and (named or _may_be_door(panel, flat))
            yield from _hinges(panel, is_door)
            if is_door and side > 0:
                yield from _slides(panel) if face > 0 else ()
                yield from _drawer_front(panel)


def _may_be_door(panel: Panel, is_flat: bool) -> bool:
    """Return whether an unnamed piece is large and flat enough. With a handle it may be as thick as a fridge's door."""
    width, thickness = panel.extents[:2].min(), panel.extents[2]
    return bool(width > SMALLEST_DOOR and (is_flat or (thickness < THICKEST * width and panel.handle is not None)))


def _hinges(panel: Panel, may_be_door: bool) -> Iterator[Guess]:
    """Yield a hinge at the panel's edge for each pose, square with its host, in which it might be shut."""
    mount, host = panel.mount, panel.mount.host.box
    square = [way for way in (*host.axes, *-host.axes) if is_across(way, panel.along)]
    turns = [float(turn_between(panel.out, way, panel.along)) for way in square]
    turns = [0.0 if abs(turn) < SHUT_ALREADY else turn for turn in turns if -FURTHEST_OPEN < turn < SHUT_ALREADY]
    for shut in turns if 0.0 in turns or mount.host is mount.shape else [*turns, 0.0]:
        out = np.cos(shut) * panel.out - np.sin(shut) * panel.across
        is_lid = out @ UP > np.sqrt(0.5)
        if not (is_lid or may_be_door) or out @ UP < -np.sqrt(0.5) or (shut and mount.host is mount.shape):
            continue
        if shut and not is_panel(mount) and abs(np.sin(2 * shut)) < SHUT_ALREADY and not _pivot(panel, 0.0)[1]:
            continue  # any block would be a lid that stands open at a right angle
        pivot, on_origin = _pivot(panel, 0.0 if is_lid else _hinge_depth(panel, bool(shut)))
        hinge = Joint("hinge", pivot, panel.along, role="lid" if is_lid else "door")
        to_shut = hinge.motion(np.array([shut]))[0]
        prior = _lid_cost(panel, to_shut, on_origin) if is_lid else _door_cost(panel, to_shut, on_origin)
        if prior is None:
            continue
        widest = shut + OPENS_TO["flap" if is_level(panel.along) and not is_lid else hinge.role]
        opened = mount.travel(hinge, shut, widest, panel.inner_points)
        cost = prior + _fit_cost(panel, to_shut) + COSTS.turned * abs(shut) + _hardware_cost(panel)
        cost += COSTS.blocked * (opened - shut < MUST_OPEN) + COSTS.named * (mount.meaning in ("door", "lid", "window"))
        opened = widest if opened - shut < MUST_OPEN else opened
        yield Guess(cost, ranged(hinge, shut, opened))


def _hinge_depth(panel: Panel, is_ajar: bool) -> float:
    """Return the share of a door's thickness at which it hangs: its outer face, or if it is thick its host's front."""
    if panel.extents[2] < THICK * panel.extents[:2].min():
        return 1.0
    front = panel.mount.host.core.span(panel.out)[1] - panel.core.span(panel.out)[0]
    return 0.0 if is_ajar else float(np.clip(front / panel.extents[2], 0, 1))


def _pivot(panel: Panel, depth: float) -> tuple[Array, bool]:
    """Return the middle of the hinge, and whether the origin gave it."""
    if (origin := panel.mount.origin) is not None:
        across, along, out = panel.shares(origin)
        beyond = (abs(out - 0.5) - 0.5) * panel.extents[2]
        if abs(across) < NEAR_EDGE and abs(along - 0.5) < 0.5 + NEAR_EDGE and beyond < NEAR_EDGE_METRES:
            return panel.at(across, 0.5, out), True
    return panel.at(0.0, 0.5, depth), False


def _door_cost(panel: Panel, to_shut: Array, on_origin: bool) -> float:
    mount, host = panel.mount, panel.mount.host.box
    across, out = (to_shut[:3, :3] @ way for way in (panel.across, panel.out))
    hung, middle, free = transform(to_shut, panel.at(np.array([0, 0.5, 1]), 0.5, 0.5))
    rise = across @ UP
    cost = COSTS.side_hinge if abs(rise) < 0.5 else COSTS.bottom_hinge if rise > 0 else COSTS.top_hinge
    cost += on_origin * (COSTS.on_base_origin if rise > 0.5 else COSTS.on_origin)
    first, last = host.span(across)
    cost += COSTS.outer_edge * np.clip(((last - free @ across) - (hung @ across - first)) / panel.extents[0], -1, 1)
    cost += COSTS.inwards * ((middle - host.middle) @ out < 0) + COSTS.no_handle * (panel.handle is None)
    cost += COSTS.handle_side * np.sign(panel.sticks_out - replace(panel, out=-panel.out).sticks_out)
    if panel.handle is None:
        behind = mount.room(transform(to_shut, panel.at(INNER[:2], 0.5, 0.5)), -out)
        cost += COSTS.solid_behind * (behind.max() < HOLLOW + panel.extents[2])
    return float(cost)


def _lid_cost(panel: Panel, to_shut: Array, on_origin: bool) -> float | None:
    """Return None for a level panel that is no lid: a shelf, a book on a table, or a cover that lifts off."""
    mount, host = panel.mount, panel.mount.host
    across, named = to_shut[:3, :3] @ panel.across, mount.meaning in ("lid", "door")
    is_stated, is_ajar = bool(mount.shape.mesh.statement), not np.allclose(to_shut, np.eye(4))
    covered = panel.extents[:2] / np.maximum([host.core.width(across), host.core.width(panel.along)], 1e-6)
    underside = transform(to_shut, panel.at(0.5, 0.5, 0.0)[None])[0, 2]
    on_top = underside > host.core.span(UP)[1] - max(panel.extents[2], host.core.width(UP) / 4)
    is_low = panel.extents[2] < max(TALLEST_LID * host.box.width(UP), THICK * panel.extents[:2].min())
    fits = (
        COVERS[0] < covered.min()
        and covered.max() < COVERS[1]
        and on_top
        and (is_low or on_origin)
        and panel.extents[2] > VENEER
    )
    is_believed = named and (covered.max() > NAMED_COVERS or mount.meaning == "door")
    if not (is_believed or is_stated or (fits and (on_origin or is_ajar or panel.extents.max() < LARGEST_LID))):
        return None
    is_hung = on_origin or is_ajar or is_stated or says(host.mesh.name, *HINGED_HOSTS) or mount.says("flip", "hinge")
    if not is_hung and (mount.shape.is_round(panel.out) or meaning_of(host.mesh.name) == "thing"):
        return None
    is_tall = host.box.width(UP) > panel.extents[:2].max()  # a lighter hinges on its narrow side
    origin = mount.shape.mesh.origin
    back = np.eye(3)[1] if origin is None or not is_level(origin[:3, 1]) else origin[:3, 1]
    cost = COSTS.lid + COSTS.on_origin * on_origin + COSTS.not_at_back * (1 + across @ back) / 2
    return float(cost + COSTS.short_edge * ((panel.extents[0] > panel.extents[1]) != is_tall))


def _fit_cost(panel: Panel, to_shut: Array) -> float:
    """Return the cost of how far the shut panel's edges are from the rest."""
    sides = [panel.at(0.0, RIM, 0.0), panel.at(1.0, RIM, 0.0), panel.at(RIM, 0.0, 0.0), panel.at(RIM, 1.0, 0.0)]
    gaps = panel.mount.gaps_of(transform(to_shut, np.array(sides))) / panel.extents[:2].min()
    return float(COSTS.misfit * gaps.mean() + COSTS.hinge_adrift * gaps[0].mean())


def _hardware_cost(panel: Panel) -> float:
    """Return what the handle, and any pieces that are named as hinges, say of an edge."""
    cost = 0.0 if panel.handle is None else COSTS.far_handle * (2 * panel.handle[0] - 1)
    cost += COSTS.central_handle * (panel.handle is not None and abs(panel.handle[0] - 0.5) < NEAR_EDGE)
    knuckles = [each.box.middle for each in (*panel.mount.rest, *panel.mount.riders) if _is_knuckle(each.mesh.name)]
    near = [point for point in knuckles if panel.core.outside(point) < NEAR_EDGE_METRES]
    return float(cost + COSTS.knuckles * bool(near and np.abs(panel.shares(np.array(near))[:, 0]).max() < NEAR_EDGE))


def _is_knuckle(name: str) -> bool:
    return meaning_of(name) == "trim" and says(name, "hinge")


def _slides(panel: Panel) -> Iterator[Guess]:
    """Yield a slide in the panel's own plane, if it has a track or is named as sliding."""
    mount, host, way = panel.mount, panel.mount.host.box, panel.across
    width, named = panel.extents[0], mount.says("slid", "sash") or says(mount.host.mesh.name, "slid")
    has_track = (
        TRACK[0] < host.width(way) / width < TRACK[1] and host.width(panel.along) < TRACK_ACROSS * panel.extents[1]
    )
    if abs(panel.out @ UP) > np.sqrt(0.5) and not named:
        return
    if not is_parallel(way, host.nearest_axis(way)):
        return
    slide = Joint("slide", panel.core.middle, way, role="door" if mount.meaning == "door" else "window")
    limits = host.span(way) - panel.core.span(way) if mount.host is not mount.shape else np.array([0, width])
    leading = [panel.at(share, RIM[:, None], RIM[1:3]).reshape(-1, 3) for share in (AT_THE_EDGE, 1 - AT_THE_EDGE)]
    ends = np.array([mount.travel(slide, 0, end, points) for end, points in zip(limits, leading)])
    ends -= np.sign(ends) * np.minimum(np.abs(ends), AT_THE_EDGE * width) * (ends != limits)
    if ends[1] - ends[0] < width / 2:
        return
    hidden = [_hidden_share(panel, end * way) + abs(end) / np.ptp(ends) / 2 for end in ends]
    shut, opened = ends if hidden[0] < hidden[1] else ends[::-1]
    shut = 0.0 if abs(shut) < NEAR_EDGE * width else shut
    travel = np.clip(opened - shut, -SLIDES_BY * width, SLIDES_BY * width)
    if not (named or (has_track := has_track or _has_rails(panel, (shut + travel / 2) * way))):
        return
    first, last = host.span(panel.out)
    cost = COSTS.track * has_track + COSTS.named_sliding * named + COSTS.named * (mount.meaning in ("door", "window"))
    cost += (
        COSTS.in_frame * (first < panel.core.middle @ panel.out < last)
        - COSTS.track * (not is_level(way) and not named) / 2
    )
    handles = [each.handle for each in (panel, replace(panel, out=-panel.out)) if each.handle is not None]
    cost += COSTS.leading_handle * any((handle[0] - 0.5) * np.sign(opened - shut) > 2 * NEAR_EDGE for handle in handles)
    if not handles:
        cost += COSTS.no_handle + COSTS.solid_behind * (_hidden_share(panel, shut * way) > 0.5)
    yield Guess(float(cost), ranged(slide, shut, shut + travel))


def _has_rails(panel: Panel, shift: Array) -> bool:
    """Return whether a shifted panel still has something along both its sides, and an opening behind it."""
    sides = np.array([panel.at(RIM, side, 0.5) for side in (0.0, 1.0)]) + shift
    return bool(panel.mount.gaps_of(sides).max() < RAIL + panel.extents[2] / 2 and _hidden_share(panel, shift) < 0.7)


def _hidden_share(panel: Panel, shift: Array) -> float:
    """Return the share of a shifted panel that has something close before or behind it, such as another pane."""
    room = np.minimum(*(panel.mount.room(panel.inner_points + shift, side * panel.out) for side in (-1, 1)))
    return float((room < HOLLOW + panel.extents[2]).mean())


def _drawer_front(panel: Panel) -> Iterator[Guess]:
    """Yield a slide out of the host for a front with no tray: it is wide, and has its handle in the middle."""
    mount, host = panel.mount, panel.mount.host.box
    if not (is_level(panel.out) and is_level(panel.across)) or (panel.core.middle - host.middle) @ panel.out <= 0:
        return
    handle, named = panel.handle, mount.meaning == "drawer"
    is_central = handle is not None and abs(handle[0] - 0.5) < NEAR_EDGE
    if not (named or (is_central and panel.extents[0] > panel.extents[1] and host.width(panel.out) > SMALLEST_DOOR)):
        return
    off_centre = 0.0 if handle is None else float(length(handle[:2] - 0.5))
    cost = COSTS.drawer_front + _fit_cost(panel, np.eye(4)) + (2 * COSTS.named if named else off_centre)
    slide = Joint("slide", panel.core.middle, panel.out, role="drawer")
    yield Guess(cost, ranged(slide, 0.0, PULLS_OUT * min(host.width(panel.out), LARGEST_LID / 2)))
