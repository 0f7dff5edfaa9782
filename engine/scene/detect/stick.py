"""Measuring long props, as slices from the held end to the working end."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...arrays import Array, length, unit
from ..parts import Handle
from .axes import axes_about, principal_axes
from .samples import SurfaceSamples, log_ratio
from .slices import Slices, slice_along

LEAST_SLENDERNESS = 2.4  # length over the girth of the thinner half; below it there is no stick to hold
HALVES_START = 0.1  # of the length, from which the first half's girth is measured, clear of its end
HALVES_STOP = 0.9  # of the length, up to which the second half's is

EndVote = Callable[[Slices], float]  # positive if the last slices are the working end
SHEET_THICKNESS = 0.002  # of the length: added to thicknesses, since a blade may be modelled with none


def slice_lengthwise(surface: SurfaceSamples, axis: Array | None = None) -> Slices:
    """Return slices along `axis`, or along the longest one. The first cross axis is the wider."""
    spread = principal_axes(surface.points)
    if axis is None:
        return slice_along(surface.points, axes_about(spread[0], spread[1]))
    return slice_along(surface.points, axes_about(axis, np.cross(spread[2], axis)))


def is_slender(slices: Slices) -> bool:
    thinner = min(
        np.median(slices.breadth[half]) for half in (slices.part(HALVES_START, 0.5), slices.part(0.5, HALVES_STOP))
    )
    return bool(slices.length > LEAST_SLENDERNESS * thinner)


def held_end_first(surface: SurfaceSamples, vote: EndVote) -> Slices | None:
    """Return slices that run towards the working end, or None if the prop is not slender."""
    slices = slice_lengthwise(surface)
    if not is_slender(slices):
        return None
    axis = slices.axes[0]
    return slices if vote(slices) + surface.end_vote(axis) >= 0 else slice_lengthwise(surface, -axis)


def compare_ends(values: Array, share: float, summary: Callable[[Array], Array] = np.median) -> float:
    """Return a vote for the last `share` of the slices having greater values than the first."""
    count = max(round(share * len(values)), 1)
    return log_ratio(summary(values[-count:]), summary(values[:count]))


def centre_line(slices: Slices, span: slice) -> Array:
    """Return the (3,) direction of the line through a run of slices' centres, in their order."""
    centres = slices.centres[span]
    if len(centres) < 2:
        return np.asarray(slices.axes[0])
    return unit((np.arange(len(centres)) - (len(centres) - 1) / 2) @ centres)


def handle_over(slices: Slices, span: slice) -> Handle:
    """Return a run of slices as a stick handle."""
    centres, axis = slices.centres[span], centre_line(slices, span)
    middle = centres[len(centres) // 4 : len(centres) - len(centres) // 4].mean(axis=0)
    extent = float(length(centres[-1] - centres[0])) + slices.step
    radius = float(np.median(slices.breadth[span] + slices.thickness[span])) / 4
    return Handle("stick", middle, axis, extent, radius)


def sharpest_change(slices: Slices, start: float, stop: float) -> int:
    """Return the slice, between two shares of the length, that best splits the stick into two even stretches."""
    sizes = np.log(np.column_stack([slices.breadth, slices.thickness]) + SHEET_THICKNESS * slices.length)
    count = len(slices)
    sizes[[0, -2, -1]] = sizes[[1, -3, -3]]  # rounded ends and points say nothing of where the parts meet
    before = np.arange(1, count)
    contrast = (np.cumsum(sizes - sizes.mean(axis=0), axis=0)[:-1] ** 2).sum(axis=1) / (before * (count - before))
    return int(np.argmax(contrast * ((before >= start * count) & (before <= stop * count)))) + 1


def first_after(slices: Slices, start: float, mask: Array, otherwise: float) -> int:
    """Return the first slice in `mask` past the share `start` of the length, or else that at the share `otherwise`."""
    marked = np.flatnonzero(mask & (np.arange(len(slices)) >= start * len(slices)))
    return int(marked[0]) if len(marked) else round(otherwise * len(slices))
