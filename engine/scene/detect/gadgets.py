"""Slabs with a face: phones, game controllers and mice."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length
from ..parts import Parts
from .axes import box_axes
from .optics import flat_share
from .samples import TINY, SurfaceSamples, end_point, fraction, log_ratio, lowest, signed
from .slices import bin_maxima, bins, slice_along
from .stick import compare_ends

RELIEF_PRIOR = 0.02  # the share of a face that counts as undecided, so that a few flanks say little
PHONE_UPRIGHT_VOTE = 0.3  # for the end that is now higher being the top
CASE_GIRTH = 0.6  # of the median: a thinner slice is an aerial
CUPPING_VOTE = 20  # per share of its length that a handset dips on the side of the cheek
LEAST_CUPPING = 0.025  # the share from which a dip in the narrow side counts
PHONE_KEYS_VOTE, PHONE_FACE_UP_VOTE = 0.6, 0.7  # for the screen being on the side with keys, and on the upper side
EARPIECE_HEIGHT = 0.82  # of the way from the middle of a phone to its top
DROOP_VOTE = 15  # per share of its length that a controller's grips droop from the face
FACE_UP_VOTE = 0.4  # for a controller or a mouse lying the right way up
SWEEP_VOTE = 30  # per share of its length that the grips reach towards the player
TRIGGER_VOTE = 0.5  # per e-fold more relief on the far edge
EDGE_UP_VOTE = 0.5  # for the higher edge being the far one
SOLE_VOTE = 4  # per share of a mouse's surface that is flat underneath
BUTTON_AHEAD, BUTTON_LEFT = 0.3, 0.22  # of a mouse's length and width, from its middle to its left button


def surface_point(points: Array, through: Array, outward: Array) -> Array:
    """Return the (3,) point where the line through `through` along `outward` leaves the prop."""
    near = points[lowest(length(np.cross(points - through, outward)), 0.006)]
    return np.asarray(through + outward * ((near - through) @ outward).max())


def relief_vote(surface: SurfaceSamples, axis: Array) -> float:
    """Return a vote from -1 to 1 for buttons and sticks being on the side of `axis`, found by their flanks."""
    along = surface.points @ axis
    wide, tall = (fraction(surface.points @ other) for other in box_axes(surface) if abs(other @ axis) < 0.5)
    inner = (np.abs(wide - 0.5) < 0.42) & (np.abs(tall - 0.5) < 0.36)
    flanks = inner & (np.abs(surface.normals @ axis) < 0.6)
    if not inner.any():
        return 0.0
    back, front = np.quantile(along[inner], [0.15, 0.85])
    margin = 0.1 * (front - back)  # recessed keys count too, but not the parts hidden inside the case
    on_front, on_back = np.sum(along[flanks] > front - margin), np.sum(along[flanks] < back + margin)
    return float((on_front - on_back) / (on_front + on_back + RELIEF_PRIOR * inner.sum()))


def hollowness(points: Array, up: Array, side: Array) -> float:
    """Return how far one side dips between its ends, as a handset does at the cheek, as a share of its length."""
    outline = bin_maxima(points @ side, bins(points @ up, 9), 9, float((points @ side).min()))
    return max(float(min(outline[:3].max(), outline[-3:].max()) - outline[4]), 0.0) / float(np.ptp(points @ up) + TINY)


def detect_phone(surface: SurfaceSamples) -> Parts:
    """Return a phone's parts: `tip` is the earpiece, and `forward` is out of the screen."""
    points = surface.points
    long, wide, thin = axes = box_axes(surface)
    slices = slice_along(points, axes)
    aerial = -compare_ends(slices.girth, 0.1)
    up = signed(long, aerial + PHONE_UPRIGHT_VOTE * long[2] + surface.working_vote(surface.centre, long))
    stout = np.flatnonzero(slices.girth >= CASE_GIRTH * np.median(slices.girth))
    case = slices.within(slice(int(stout[0]), int(stout[-1]) + 1))
    case = case if case.any() else ~case
    cupping = [hollowness(points[case], up, side) - hollowness(points[case], up, -side) for side in (thin, wide)]
    cupped = CUPPING_VOTE * cupping[0]
    if abs(cupping[1]) > max(2 * abs(cupping[0]), LEAST_CUPPING):  # a handset may be deeper than it is wide
        thin, cupped = wide, CUPPING_VOTE * cupping[1]
    forward = signed(thin, cupped + PHONE_KEYS_VOTE * relief_vote(surface, thin) + PHONE_FACE_UP_VOTE * thin[2])
    centre = points[case].mean(axis=0)
    earpiece = centre + EARPIECE_HEIGHT * ((points[case] - centre) @ up).max() * up
    return Parts(None, surface_point(points, earpiece, forward), forward, up, {"body": case})


def detect_gamecontroller(surface: SurfaceSamples) -> Parts:
    """Return a controller's parts: `forward` is out of its face, and `up` is towards the triggers."""
    points = surface.points
    long, wide, thin = box_axes(surface)
    slices = slice_along(points, np.stack([long, wide, thin]), 20)
    middle = slices.centres[6:14].mean(axis=0)
    grips = np.concatenate([slices.centres[1:4], slices.centres[-4:-1]]).mean(axis=0)
    sweep = (middle - grips) / slices.length  # grips reach towards the player and droop away from the face
    face = relief_vote(surface, thin) + DROOP_VOTE * (sweep @ thin) + FACE_UP_VOTE * thin[2]
    forward = signed(thin, face + surface.working_vote(surface.centre, thin))
    across, out = fraction(points @ wide), fraction(points @ forward)
    rough = (out < 0.6) & (np.abs(surface.normals @ forward) < 0.9) & (np.abs(fraction(points @ long) - 0.5) > 0.25)
    triggers = log_ratio(np.sum(rough & (across > 0.6)) + 1, np.sum(rough & (across < 0.4)) + 1)
    up = signed(wide, SWEEP_VOTE * (sweep @ wide) + TRIGGER_VOTE * triggers + EDGE_UP_VOTE * wide[2])
    return Parts(None, surface_point(points, middle, forward), forward, up, {})


def detect_mouse(surface: SurfaceSamples) -> Parts:
    """Return a mouse's parts: `forward` is towards its buttons, and `button` is the left one."""
    points = surface.points
    long, *others = box_axes(surface)
    sides = [sign * axis for axis in others for sign in (1, -1)]
    up = max(sides, key=lambda side: SOLE_VOTE * flat_share(surface, -side) + FACE_UP_VOTE * side[2])
    slices = slice_along(points, np.stack([long, up, np.cross(long, up)]), 20)
    back = slices.centres @ up + slices.extents[:, 0] / 2 - (points @ up).min()
    lower = -compare_ends(back[1:-1], 0.35, np.mean)  # the hump fills the palm, and the buttons slope away from it
    forward = signed(long, lower + surface.working_vote(surface.centre, long))
    left = np.cross(up, forward)
    over_button = surface.centre + BUTTON_AHEAD * slices.length * forward + BUTTON_LEFT * np.ptp(points @ left) * left
    tip = end_point(points, forward, slices.step)
    return Parts(None, tip, forward, up, {}, button=surface_point(points, over_button, up))
