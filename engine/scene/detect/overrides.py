"""Applying the user's choices of handle and working end to detected parts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, length, unit
from ..parts import Parts
from .axes import axes_about, normal_axes, perpendicular, principal_axes
from .samples import TINY, SurfaceSamples, signed
from .slices import slice_along
from .stick import handle_over

AGREEMENT = 0.6  # the share of a marked stretch that must lie on the detected handle for it to be the same one
WHOLE_LOOP = 0.8  # the share of a loop's length from which a mark means the whole loop
LEAST_ELONGATION = 1.5  # a stubbier mark is a band round a tube, whose normals give the axis
UPRIGHT_COSINE = 0.5  # with a vessel's axis, above which a handle points up and not towards the tip
MARK_SLICES = 8  # along a marked handle


def with_marked_handle(parts: Parts, surface: SurfaceSamples, marked: Array) -> Parts:
    """Return the parts with an (N,) mask as the handle. A loop or a stem that it lies on keeps its shape."""
    points, found = surface.points[marked], parts.handle
    on_found = np.mean(parts.regions.get("handle", np.zeros_like(marked))[marked]) > AGREEMENT
    regions = {name: region & ~marked if name != "stem" else region for name, region in parts.regions.items()}
    regions["handle"] = marked
    if found and on_found and found.shape == "loop" and np.ptp(points @ found.axis) > WHOLE_LOOP * found.length:
        return replace(parts, regions=regions)
    if found and on_found and found.shape != "loop":
        axis = found.axis
    else:
        spread = principal_axes(points)
        long, wide, _ = np.ptp(points @ spread.T, axis=0)
        axis = spread[0] if long > LEAST_ELONGATION * wide else normal_axes(surface.normals[marked])[2]
        upwards = parts.opening is not None and abs(axis @ parts.up) > UPRIGHT_COSINE
        axis = signed(axis, float(axis @ (parts.up if upwards else parts.tip - points.mean(axis=0))))
    handle = handle_over(slice_along(points, axes_about(axis), MARK_SLICES), slice(0, MARK_SLICES))
    if found and on_found:
        handle = replace(handle, shape=found.shape, gap=found.gap)
    return replace(parts, handle=handle, regions=regions)


def with_working_end(parts: Parts, surface: SurfaceSamples, working_end: Array) -> Parts:
    """Return the parts of a prop that has no working direction of its own, facing the user's (3,) point."""
    offset = working_end - surface.centre
    forward = unit(offset) if length(offset) > TINY else parts.forward
    return replace(parts, forward=forward, up=perpendicular(parts.up, forward))
