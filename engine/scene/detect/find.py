"""The entry to part detection: from surface samples and a noun to `Parts`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import UP, Array, length, unit
from ..parts import Parts
from .axes import perpendicular
from .classifier import guess_parts
from .kinds import DETECTORS
from .overrides import with_marked_handle, with_working_end
from .plain import detect_plain
from .samples import SurfaceSamples, fraction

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
    """Return the parts of a prop in any resting pose.

    Args:
        points: (N, 3) even samples of the surface, in metres, Z up. Tuned for 12,000 to 20,000.
        normals: (N, 3) their face normals, of either sign.
        pieces: (N,) the object that each came from.
        kind: a key of `DETECTORS`, or None to go by shape alone. Any other noun is kept, and treated as None.
        working_end: (3,) the user's choice of tip, which also orients the tool.
        hold_here: (N,) bool, the user's choice of handle.
    """
    points, normals = np.asarray(points, float), unit(np.asarray(normals, float))
    if points.ndim != 2 or points.shape[1] != 3 or not len(points) or normals.shape != points.shape:
        raise ValueError(f"points and normals must both be (N, 3), not {points.shape} and {normals.shape}")
    surface = SurfaceSamples(
        points,
        np.where(length(normals)[:, None] > 0.5, normals, UP),  # a sliver's normal is zero
        np.asarray(pieces),
        None if working_end is None else np.array(working_end, float),
        np.asarray(hold_here, bool) if hold_here is not None and np.any(hold_here) else None,
    )
    detector = DETECTORS.get(kind or "", guess_parts)
    readable = len(points) >= FEWEST_POINTS and surface.size >= SMALLEST_PROP and detector is not detect_plain
    parts = detector(surface) if readable else None
    if parts is None or _has_a_false_handle(parts):
        parts = detect_plain(surface)
        if surface.working_end is not None:
            parts = with_working_end(parts, surface, surface.working_end)
    if surface.working_end is not None:
        parts = replace(parts, tip=surface.working_end)
    if surface.hold_here is not None:
        parts = with_marked_handle(parts, surface, surface.hold_here)
    forward = perpendicular(parts.forward, parts.up)
    return replace(parts, kind=kind or parts.kind, forward=forward, regions=all_regions(parts, points))


def _has_a_false_handle(parts: Parts) -> bool:
    """Return whether the handle lies in thin air or has no thickness, as a noun on the wrong shape gives."""
    return parts.handle is not None and not (parts.handle.radius > 0 and parts.regions["handle"].any())


def all_regions(parts: Parts, points: Array) -> dict[str, Array]:
    """Return the detector's regions that are not empty, with "body", "top" and "bottom" added."""
    regions = {name: region for name, region in parts.regions.items() if region.any()}
    if "body" not in regions:
        body = np.ones(len(points), bool)
        for name in NOT_BODY if parts.handle else (*NOT_BODY, "head"):
            body &= ~regions.get(name, np.False_)
        regions["body"] = body if body.any() else ~body
    height = fraction(points @ parts.up)
    return {**regions, "top": height >= 2 / 3 * height.max(), "bottom": height <= 1 / 3}
