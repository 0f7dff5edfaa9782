"""Things worn on the head, which are bent around it and alike left and right."""

from __future__ import annotations

import numpy as np

from ...arrays import UP, Array
from ..parts import Parts
from .axes import axes_about, fan, mirror_scores, perpendicular, principal_axes, tightest_about
from .samples import SurfaceSamples, fraction, log_ratio, lowest, signed

EYE_RELIEF = 0.012  # metres from a lens to the eye
FRONT_DEPTH = 0.12  # of the width of glasses: how far their front curves back from the bridge
LENS_INNER, LENS_OUTER = 0.06, 0.42  # of that width, from the middle
BRIDGE_VOTE = 10  # per share of the height that the bridge is above the middle
UPRIGHT_VOTE = 0.2  # for the upper side being the top
MIRROR_DIRECTIONS = 45  # that are tried from ear to ear, over half a turn
PLANE_SHARE = 0.6  # of the points, the nearest to a plane, to which it is fitted again
FOLDED_EXTENT = 0.5  # of their length: glasses that are narrower or shallower are folded
BRIDGE_SHARE = 0.02  # of the points, the nearest to the middle, that are the bridge
FRONT_SHARE = 0.3  # of the points, the nearest to the middle, that show which side is the front
LOWER_END = 0.35  # of the height of headphones: the bulk below this is compared
UPPER_END = 0.65  # with the bulk above this
CUP_HEIGHT = 0.5  # of that height, up to which points are the cups


def ear_to_ear(surface: SurfaceSamples, flat: Array) -> Array:
    """Return the (3,) direction, square to `flat`, along which the prop best mirrors itself."""
    directions = fan(flat, MIRROR_DIRECTIONS, np.pi, principal_axes(surface.subsample.points)[0])
    scores = mirror_scores(surface, directions)
    return np.asarray(directions[np.argmax(2 * scores + np.roll(scores, 1) + np.roll(scores, -1))])


def main_plane(points: Array) -> Array:
    """Return the (3,) normal of the plane that most of the points lie in."""
    near = points
    for _ in range(4):
        normal = principal_axes(near)[2]
        near = points[lowest(np.abs(points @ normal - np.median(near @ normal)), PLANE_SHARE)]
    return np.asarray(normal)


def detect_eyeglasses(surface: SurfaceSamples) -> Parts:
    """Return the parts of glasses: `tip` is between the wearer's eyes, and `forward` is their gaze."""
    points = surface.points
    longest, _, flat = principal_axes(points)
    across = ear_to_ear(surface, flat)
    _, deep, tall = tightest_about(surface.subsample.points, across)
    extents = [np.ptp(points @ axis) for axis in (across, deep, tall)]
    if extents[1] < extents[2]:
        deep, tall = tall, deep
    is_folded = min(extents[0], max(extents[1:])) < FOLDED_EXTENT * np.ptp(points @ longest)
    if is_folded:  # and so shallower than the lenses are tall
        deep = main_plane(surface.subsample.points)
        across = perpendicular(longest, deep)
        tall = np.cross(deep, across)
    sideways = np.abs(fraction(points @ across) - 0.5)
    bridge = points[lowest(sideways, BRIDGE_SHARE)]
    forward = signed(deep, np.median(fraction(points @ deep)[sideways <= np.quantile(sideways, FRONT_SHARE)]) - 0.5)
    front = points @ forward >= np.median(bridge @ forward) - FRONT_DEPTH * extents[0]
    lens = front & (sideways > LENS_INNER) & (sideways < LENS_OUTER)
    height = points[front] @ tall
    above = np.median(bridge @ tall) - (height.min() + height.max()) / 2  # the nose takes the room below the bridge
    up = signed(tall, BRIDGE_VOTE * above / (np.ptp(height) + 1e-9) + UPRIGHT_VOTE * tall[2])
    middle = points[lens].mean(axis=0) if lens.any() else bridge.mean(axis=0)
    tip = middle + forward * (np.median(bridge @ forward) - middle @ forward - EYE_RELIEF)
    return Parts(None, tip, forward, up, {"lens": lens, "body": front})


def detect_headphones(surface: SurfaceSamples) -> Parts:
    """Return the parts of headphones: `tip` is between the cups, and `up` is towards the band."""
    points = surface.points
    flat = principal_axes(points)[2]
    across = ear_to_ear(surface, flat)
    tall = axes_about(across, flat)[2]
    height = fraction(points @ tall)
    low, high = points[height <= LOWER_END], points[height >= UPPER_END]
    bulkier_below = log_ratio(len(low), len(high)) + log_ratio(np.std(low @ flat), np.std(high @ flat))
    up = signed(tall, bulkier_below)
    cups = fraction(points @ up) <= CUP_HEIGHT
    forward = perpendicular(signed(flat, flat @ UP), up)
    return Parts(None, points[cups].mean(axis=0), forward, up, {"body": cups})
