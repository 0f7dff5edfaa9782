"""From surface samples and a noun to `Parts`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import UP, Array, length, unit
from ..parts import Parts
from .axes import perpendicular
from .guess import guess_parts
from .kinds import KINDS
from .overrule import aimed_at, held_at
from .plain import read_plain
from .surface import Surface, fraction

FEWEST_POINTS = 200  # below this most slices are empty
SMALLEST_PROP = 0.001  # metres
NOT_BODY = ("handle", "spout", "cap", "lens")


def find_parts(
    points: Array,
    normals: Array,
    pieces: Array,
    kind: str | None,
    working_end: Array | None = None,
    hold_here: Array | None = None,
) -> Parts:
    """The parts of a prop in any resting pose.

    Args:
        points: (N, 3) even samples of the surface, in metres, Z up. Tuned for 12,000 to 20,000.
        normals: (N, 3) their face normals, of either sign.
        pieces: (N,) the object that each came from.
        kind: a key of `KINDS`, or None to go by shape alone. Any other noun is kept, and read as None is.
        working_end: (3,) the user's choice of tip, which also orients the tool.
        hold_here: (N,) bool, the user's choice of handle.
    """
    points, normals = np.asarray(points, float), unit(np.asarray(normals, float))
    if points.ndim != 2 or points.shape[1] != 3 or not len(points) or normals.shape != points.shape:
        raise ValueError(f"points and normals must both be (N, 3), not {points.shape} and {normals.shape}")
    surface = Surface(
        points,
        np.where(length(normals)[:, None] > 0.5, normals, UP),  # a sliver's normal is zero
        np.asarray(pieces),
        None if working_end is None else np.array(working_end, float),
        np.asarray(hold_here, bool) if hold_here is not None and np.any(hold_here) else None,
    )
    reader = KINDS.get(kind or "", guess_parts)
    readable = len(points) >= FEWEST_POINTS and surface.size >= SMALLEST_PROP and reader is not read_plain
    parts = reader(surface) if readable else None
    if parts is None:
        parts = read_plain(surface)
        if surface.working_end is not None:
            parts = aimed_at(parts, surface, surface.working_end)
    if surface.working_end is not None:
        parts = replace(parts, tip=surface.working_end)
    if surface.hold_here is not None:
        parts = held_at(parts, surface, surface.hold_here)
    forward = perpendicular(parts.forward, parts.up)
    return replace(parts, kind=kind or parts.kind, forward=forward, regions=all_regions(parts, points))


def all_regions(parts: Parts, points: Array) -> dict[str, Array]:
    """The reader's regions, less the empty ones, with those that every prop has."""
    regions = {name: region for name, region in parts.regions.items() if region.any()}
    if "body" not in regions:
        body = np.ones(len(points), bool)
        for name in NOT_BODY if parts.handle else (*NOT_BODY, "head"):
            body &= ~regions.get(name, np.False_)
        regions["body"] = body if body.any() else ~body
    height = fraction(points @ parts.up)
    return {**regions, "top": height >= 2 / 3 * height.max(), "bottom": height <= 1 / 3}
