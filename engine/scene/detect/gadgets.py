"""Slabs with a face: phones, game controllers and mice."""

from __future__ import annotations

from dataclasses import dataclass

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
AERIAL_SHARE = 0.1  # of a phone's length, at each end, in which an aerial is sought
NARROW_SIDE_CUPPING = 2  # times the dip in the wide side, above which one in the narrow side counts
MOUSE_SLICES = 20  # along its length
HUMP_SHARE = 0.35  # of a mouse's length, at each end, over which its height is compared
LINE_SHARE = 0.006  # of the points, the nearest to a line, that count as on it


@dataclass(frozen=True)
class ReliefSettings:
    """How `relief_vote` finds the flanks of buttons and sticks."""

    long_reach: float = 0.42  # of the face's longer side, from its middle; further out are the case's own edges
    short_reach: float = 0.36  # of its shorter side, likewise
    flank_cosine: float = 0.6  # the most between a flank's normal and the face's
    back_quantile: float = 0.15  # of the points' depths, at which the back lies
    front_quantile: float = 0.85  # and the front
    recess: float = 0.1  # of the thickness: how far under a face a flank still counts


RELIEF = ReliefSettings()


@dataclass(frozen=True)
class ControllerSettings:
    """Where a game controller's middle and triggers lie."""

    slices: int = 20  # from one grip to the other
    middle_start: int = 6  # the first slice between the grips
    middle_stop: int = 14  # the slice after the last
    trigger_height: float = 0.6  # of the thickness from the back; relief above this is on the face
    trigger_cosine: float = 0.9  # the most between a trigger's normal and the face's
    trigger_offset: float = 0.25  # of the length: the least from the middle to a trigger
    high_edge: float = 0.6  # of the width, above which relief is on one edge
    low_edge: float = 0.4  # of the width, below which it is on the other


CONTROLLER = ControllerSettings()


def surface_point(points: Array, through: Array, outward: Array) -> Array:
    """Return the (3,) point where the line through `through` along `outward` leaves the prop."""
    near = points[lowest(length(np.cross(points - through, outward)), LINE_SHARE)]
    return np.asarray(through + outward * ((near - through) @ outward).max())


def relief_vote(surface: SurfaceSamples, axis: Array) -> float:
    """Return a vote from -1 to 1 for buttons and sticks being on the side of `axis`, found by their flanks."""
    along = surface.points @ axis
    wide, tall = (fraction(surface.points @ other) for other in box_axes(surface) if abs(other @ axis) < 0.5)
    inner = (np.abs(wide - 0.5) < RELIEF.long_reach) & (np.abs(tall - 0.5) < RELIEF.short_reach)
    flanks = inner & (np.abs(surface.normals @ axis) < RELIEF.flank_cosine)
    if not inner.any():
        return 0.0
    back, front = np.quantile(along[inner], [RELIEF.back_quantile, RELIEF.front_quantile])
    margin = RELIEF.recess * (front - back)  # recessed keys count too, but not the parts hidden inside the case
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
    aerial = -compare_ends(slices.girth, AERIAL_SHARE)
    up = signed(long, aerial + PHONE_UPRIGHT_VOTE * long[2] + surface.working_vote(surface.centre, long))
    stout = np.flatnonzero(slices.girth >= CASE_GIRTH * np.median(slices.girth))
    case = slices.within(slice(int(stout[0]), int(stout[-1]) + 1))
    case = case if case.any() else ~case
    cupping = [hollowness(points[case], up, side) - hollowness(points[case], up, -side) for side in (thin, wide)]
    cupped = CUPPING_VOTE * cupping[0]
    # A handset may be deeper than it is wide.
    if abs(cupping[1]) > max(NARROW_SIDE_CUPPING * abs(cupping[0]), LEAST_CUPPING):
        thin, cupped = wide, CUPPING_VOTE * cupping[1]
    forward = signed(thin, cupped + PHONE_KEYS_VOTE * relief_vote(surface, thin) + PHONE_FACE_UP_VOTE * thin[2])
    centre = points[case].mean(axis=0)
    earpiece = centre + EARPIECE_HEIGHT * ((points[case] - centre) @ up).max() * up
    return Parts(None, surface_point(points, earpiece, forward), forward, up, {"body": case})


def detect_gamecontroller(surface: SurfaceSamples) -> Parts:
    """Return a controller's parts: `forward` is out of its face, and `up` is towards the triggers."""
    points = surface.points
    long, wide, thin = box_axes(surface)
    slices = slice_along(points, np.stack([long, wide, thin]), CONTROLLER.slices)
    middle = slices.centres[CONTROLLER.middle_start : CONTROLLER.middle_stop].mean(axis=0)
    grips = np.concatenate([slices.centres[1:4], slices.centres[-4:-1]]).mean(axis=0)
    sweep = (middle - grips) / slices.length  # grips reach towards the player and droop away from the face
    face = relief_vote(surface, thin) + DROOP_VOTE * (sweep @ thin) + FACE_UP_VOTE * thin[2]
    forward = signed(thin, face + surface.working_vote(surface.centre, thin))
    across, out = fraction(points @ wide), fraction(points @ forward)
    rough = (
        (out < CONTROLLER.trigger_height)
        & (np.abs(surface.normals @ forward) < CONTROLLER.trigger_cosine)
        & (np.abs(fraction(points @ long) - 0.5) > CONTROLLER.trigger_offset)
    )
    triggers = log_ratio(
        np.sum(rough & (across > CONTROLLER.high_edge)) + 1, np.sum(rough & (across < CONTROLLER.low_edge)) + 1
    )
    up = signed(wide, SWEEP_VOTE * (sweep @ wide) + TRIGGER_VOTE * triggers + EDGE_UP_VOTE * wide[2])
    return Parts(None, surface_point(points, middle, forward), forward, up, {})


def detect_mouse(surface: SurfaceSamples) -> Parts:
    """Return a mouse's parts: `forward` is towards its buttons, and `button` is the left one."""
    points = surface.points
    long, *others = box_axes(surface)
    sides = [sign * axis for axis in others for sign in (1, -1)]
    up = max(sides, key=lambda side: SOLE_VOTE * flat_share(surface, -side) + FACE_UP_VOTE * side[2])
    slices = slice_along(points, np.stack([long, up, np.cross(long, up)]), MOUSE_SLICES)
    back = slices.centres @ up + slices.extents[:, 0] / 2 - (points @ up).min()
    # The hump fills the palm, and the buttons slope away from it.
    lower = -compare_ends(back[1:-1], HUMP_SHARE, np.mean)
    forward = signed(long, lower + surface.working_vote(surface.centre, long))
    left = np.cross(up, forward)
    over_button = surface.centre + BUTTON_AHEAD * slices.length * forward + BUTTON_LEFT * np.ptp(points @ left) * left
    tip = end_point(points, forward, slices.step)
    return Parts(None, tip, forward, up, {}, button=surface_point(points, over_button, up))
