"""Long things that are held by one end: swords, bats, torches and brooms. Lengths are in metres."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..parts import Handle, Parts
from .axes import perpendicular, principal_axes
from .axial_tools import detect_flashlight
from .samples import SurfaceSamples, end_point, signed
from .silhouette import Silhouette
from .slices import Slices, slice_along
from .stick import EndVote, centre_line, compare_ends, held_end_first, sharpest_change

FIST = 0.095  # along a handle, that one hand covers
SLICE_DEPTH, FEWEST_SLICES = 0.01, 20
END_SHARE = 0.25  # of the length, at each end, over which the ends are compared
LONGEST_FLASHLIGHT = 0.36  # a longer torch burns


@dataclass(frozen=True)
class HiltSettings:
    """How a sword's hilt is found."""

    shortest: float = 0.08  # from the pommel's end to the guard
    longest_share: float = 0.42  # of the whole length, likewise
    point_share: float = 0.04  # of the length, over which the very ends are compared
    guard_swell: float = 1.4  # times the grip's girth, that a guard has at least
    grip_swell: float = 1.25  # and that the grip has at most
    for_two_hands: tuple[float, float] = (0.17, 0.85)  # the least lengths of the grip and of the whole
    curved: float = 0.015  # the share of its length by which a blade must bow to have one edge
    bowed: float = 0.008  # how far a knuckle bow must draw the hilt's middle off the grip's


HILT = HiltSettings()


@dataclass(frozen=True)
class ShaftSettings:
    """Where hands go on a bat, a torch or a broom."""

    knob_length: float = 0.05  # at most
    knob_swell: float = 1.2  # times the handle's girth, that a knob has at least
    spare_end: float = 0.012  # that is left behind the last hand
    two_handed: float = 0.68  # the length from which a bat takes two hands
    torch_share: float = 0.28  # of a torch's length, from its butt to the hand
    broom_spreads: tuple[float, float] = (0.25, 0.29)  # between the hands; the lower one seeks the balance
    two_handed_broom: float = 0.8
    head_swell: float = 1.6  # times the handle's breadth, at which a head starts


SHAFT = ShaftSettings()


def _sliced(surface: SurfaceSamples, vote: EndVote) -> Slices | None:
    """Return fine slices from the held end to the working end, or None if the prop is not slender."""
    rough = held_end_first(surface, vote)
    return rough and slice_along(surface.points, rough.axes, max(round(rough.length / SLICE_DEPTH), FEWEST_SLICES))


def _fist_at(slices: Slices, along: float) -> Handle:
    """Return the stretch that a hand covers, with its middle so far from the first slice's end."""
    span = slices.part(max(along - FIST / 2, 0) / slices.length, min(along + FIST / 2, slices.length) / slices.length)
    axis, middle = centre_line(slices, span), np.median(slices.centres[span] @ slices.axes.T, axis=0) @ slices.axes
    return Handle("stick", middle, axis, FIST, float(np.median(slices.girth[span])) / 2)


def _parts(surface: SurfaceSamples, slices: Slices, places: list[float], head: str, neck: int) -> Parts:
    """Return the parts of a stick with a hand at each of one or two places, the leading one first."""
    up, (handle, *second) = slices.axes[0], (_fist_at(slices, place) for place in places)
    along = surface.points @ up - (surface.points @ up).min()
    held = (along > min(places) - FIST / 2) & (along < max(places) + FIST / 2)
    working = ~held & (along >= min(neck, len(slices) - 2) * slices.step)
    wide = perpendicular(principal_axes(np.cross(surface.points[working if working.any() else held], up))[0], up)
    tip = end_point(surface.points, up, slices.step)
    regions = {"handle": held, head: working}
    return Parts(None, tip, np.cross(up, wide), up, regions, handle, second_grip=next(iter(second), None))


def blade_point(slices: Slices) -> float:
    """Return a vote for the last slices being the blade, which is thinner than the hilt and comes to a point."""
    return -compare_ends(slices.thickness, END_SHARE, np.max) - compare_ends(slices.girth, HILT.point_share)


def heavy_end(slices: Slices) -> float:
    """Return a vote for the last slices being the bulkier end."""
    return compare_ends(slices.breadth, END_SHARE, np.mean) + compare_ends(slices.breadth, END_SHARE, np.max)


def _grip_of_hilt(slices: Slices) -> tuple[float, float]:
    """Return how far from the pommel's end the grip starts and stops."""
    first, girth = round(HILT.shortest / slices.step), slices.girth
    last = max(slices.part(0, HILT.longest_share).stop, first + 1)
    first = min(first, len(slices) - 1)
    guard = first + int(np.argmax(girth[first:last]))
    usual = float(np.quantile(girth[1 : guard + 1], 1 / 3))
    if girth[guard] < HILT.guard_swell * usual:
        guard = max(sharpest_change(slices, first / len(slices), HILT.longest_share), 1)
    slim = girth[:guard] <= HILT.grip_swell * usual
    runs = ndimage.label(slim)[0]
    grip = np.flatnonzero(runs == np.bincount(runs, slim).argmax())
    return grip[0] * slices.step, (grip[-1] + 1) * slices.step


def detect_sword(surface: SurfaceSamples) -> Parts | None:
    """Return a sword's parts: `tip` is the point, `up` leads to it, and `forward` is the edge. None if it is stout."""
    whole = _sliced(surface, blade_point)
    if whole is None:
        return None
    # A knuckle bow is left out of the grip's sections.
    side_view, along = surface.points @ whole.axes[:2].T, whole.index / len(whole)
    kept = Silhouette.of(side_view).stout.holds(side_view) | (along > HILT.longest_share) | (whole.index == 0)
    slices = slice_along(surface.points[kept], whole.axes, len(whole))
    start, stop = _grip_of_hilt(slices)
    lead = max(stop - FIST / 2, (start + stop) / 2)
    is_long = stop - start >= HILT.for_two_hands[0] and whole.length >= HILT.for_two_hands[1]
    places = [lead, lead - FIST] if is_long else [lead]
    neck = round(stop / slices.step)
    parts = _parts(surface, slices, places, "blade", neck)
    assert parts.handle
    edge, blade = parts.forward, whole.centres[min(neck, len(whole) - 2) :] @ parts.forward
    belly = float(np.mean(blade - np.linspace(blade[0], blade[-1], len(blade))))
    bow = float((whole.centres[round(lead / whole.step)] - parts.handle.centre) @ edge)
    vote = bow / HILT.bowed if abs(bow) > HILT.bowed else belly / (HILT.curved * whole.length)
    return replace(parts, forward=signed(edge, vote), one_sided=abs(vote) > 1)


def _after_knob(slices: Slices) -> float:
    """Return how far from the held end the last hand's edge is."""
    count = round(SHAFT.knob_length / slices.step)
    handle = np.median(slices.girth[count : 3 * count + 1])
    swollen = np.flatnonzero(slices.girth[:count] > SHAFT.knob_swell * handle)
    return float((swollen.max(initial=-1) + 1) * slices.step + SHAFT.spare_end)


def _head_start(slices: Slices) -> int:
    swollen = slices.breadth > SHAFT.head_swell * np.median(slices.breadth[slices.part(0, END_SHARE)])
    swollen[: len(slices) // 2] = False
    return int(np.argmax(swollen)) if swollen.any() else slices.part(0, 1 - END_SHARE).stop


def detect_bat(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of a bat or a club, with the hands together at its thin end; or None if it is stout."""
    if (slices := _sliced(surface, heavy_end)) is None:
        return None
    last = _after_knob(slices) + FIST / 2
    places = [last + FIST, last] if slices.length > SHAFT.two_handed else [last]
    return _parts(surface, slices, places, "head", _head_start(slices))


def detect_torch(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of a torch that burns, or of a flashlight if it is as short as one. None if it is stout."""
    if (slices := _sliced(surface, heavy_end)) is None or slices.length < LONGEST_FLASHLIGHT:
        return detect_flashlight(surface)
    return _parts(surface, slices, [SHAFT.torch_share * slices.length], "head", _head_start(slices))


def detect_broom(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of a broom, a mop or a rake, with the leading hand at the top; or None if it is stout."""
    if (slices := _sliced(surface, heavy_end)) is None:
        return None
    last = _after_knob(slices) + FIST
    balance = float(np.mean(slices.index + 0.5)) * slices.step
    lower = last + float(np.clip(balance - last, *SHAFT.broom_spreads))
    places = [last, lower] if slices.length > SHAFT.two_handed_broom else [last + FIST]
    return _parts(surface, slices, places, "head", _head_start(slices))
