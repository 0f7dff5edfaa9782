"""Things that one looks through: cameras and binoculars."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, dot, length, unit
from ..parts import Parts
from .axes import box_axes
from .samples import SurfaceSamples, end_point, fraction, log_ratio, lowest, outermost, signed
from .slices import slice_along
from .stick import compare_ends

FLAT_COSINE = 0.95  # a face whose normal is this near to a direction lies flat that way
ROUND_SKEW = 0.3  # the sine by which a barrel's normals may miss its axis
ROUND_SPREAD = 0.2  # the share by which its radius may vary
LENS_RADIUS = 0.12  # of the camera's size: a narrower barrel may be a knob, and scores less
NOT_FACE_DOWN_VOTE, LEVEL_LENS_VOTE = 0.15, 0.1  # for a lens that is not underneath, and for one that is level
UPRIGHT_VOTE = 0.45  # for the upper side being the top
FLAT_BASE_VOTE = 0.4  # per e-fold by which the opposite side is flatter
CASE_WIDTH = 0.6  # of the widest: a narrower slice is a flash, a prism or film reels
EYEPIECE_HEIGHT = 0.8  # of the way up a camera's case
SHUTTER_OFFSET = 0.82  # of the way across it to the right
OBJECTIVE_VOTE = 2  # per e-fold by which the far ends of binoculars are wider
HINGE_VOTE = 25  # per share of their size that the hinge is above the middle
CONTACT_DEPTH = 0.04  # of the prop's extent: how near to one side a flat face must be to count as its base


@dataclass(frozen=True)
class CameraSettings:
    """How a camera's lens, eyepiece and shutter are found. A size is the diameter of the sphere that holds it."""

    barrel_depths: tuple[float, ...] = (0.1, 0.2, 0.35)  # shares of the extent in which a barrel is sought
    wall_cosine: float = 0.7  # the most between a normal of the barrel's wall and its axis
    fewest_points: int = 12  # on that wall
    face_down_height: float = -0.5  # the Z of a unit direction, at or under which a lens is underneath
    flat_prior: float = 0.005  # of the surface, added to each side's flat share so that a few faces say little
    storeys: int = 20  # slices from the base to the top
    front_depth: float = 0.05  # in sizes: the end of the lens that is averaged for its middle
    rim_start: float = 0.9  # of the length from the back, beyond which the lens's radius is measured
    lens_margin: float = 1.1  # times that radius, beyond which a point is on the case
    case_quantile: float = 0.97  # of how far ahead those points are, at which the lens starts
    usual_lens_start: float = 0.6  # of the length from the back, if nothing is wider than the lens
    eyepiece_share: float = 0.03  # of the case's points, the nearest to the line of sight, that may be the eyepiece
    eyepiece_depth: float = 0.01  # in sizes: the back of those that is averaged for it
    shutter_share: float = 0.15  # of the case's points, the nearest to SHUTTER_OFFSET, among which the shutter lies
    shutter_depth: float = 0.015  # in sizes: the top of those that is averaged for it


CAMERA = CameraSettings()


@dataclass(frozen=True)
class BinocularsSettings:
    """How the barrels, hinge and lenses of binoculars are found. Places are shares of the length from the eyes."""

    facing_cosine: float = 0.35  # between a normal and an axis, above which it faces along that axis
    slices: int = 20  # along the barrels
    end_share: float = 0.15  # of the length, at each end, over which the barrels are compared
    hinge_share: float = 0.05  # of the points, the nearest to the middle, that are the hinge
    eyepiece_stop: float = 0.1  # the place up to which points are the eyepieces
    near_lens_stop: float = 0.08  # the place up to which they are the near lenses
    far_lens_start: float = 0.92  # the place from which they are the far lenses


BINOCULARS = BinocularsSettings()


def flat_share(surface: SurfaceSamples, direction: Array) -> float:
    """Return the share of the surface that would touch a table on the side that `direction` points to."""
    end = outermost(surface.points, direction, CONTACT_DEPTH * np.ptp(surface.points @ direction))
    return float(np.mean(end & (np.abs(surface.normals @ direction) > FLAT_COSINE)))


def lens_score(surface: SurfaceSamples, direction: Array) -> float:
    """Return a score from 0 to 1 for one side ending in a wide, round barrel rather than a box, knob or hump."""
    subsample = surface.subsample
    along = fraction(subsample.points @ direction)
    best = 0.0
    for depth in CAMERA.barrel_depths:
        wall = (along >= 1 - depth) & (np.abs(subsample.normals @ direction) < CAMERA.wall_cosine)
        if wall.sum() < CAMERA.fewest_points:  # too few to show a shape
            continue
        points, normals = subsample.points[wall], subsample.normals[wall]
        radial = points - points.mean(axis=0)
        radial -= np.outer(radial @ direction, direction)
        radius = length(radial)
        aimed = np.mean(np.abs(dot(normals, unit(np.cross(direction, radial)))) < ROUND_SKEW)
        even = np.mean(np.abs(radius - np.median(radius)) < ROUND_SPREAD * np.median(radius))
        best = max(best, float(aimed * (1 + even) / 2 * min(np.median(radius) / (LENS_RADIUS * surface.size), 1)))
    return best


def detect_camera(surface: SurfaceSamples) -> Parts:
    """Return a camera's parts: `tip` is the eyepiece, `forward` is along the lens, and `button` is the shutter."""
    axes, points = box_axes(surface), surface.points
    sides = [*axes, *-axes]

    def front_score(side: Array) -> float:
        behind = min(-surface.working_vote(surface.centre, side), 0.0)  # the user's point is where the eye goes
        return (
            lens_score(surface, side)
            - flat_share(surface, side)
            + NOT_FACE_DOWN_VOTE * (side[2] > CAMERA.face_down_height)
            - LEVEL_LENS_VOTE * side[2] ** 2
            + behind
        )

    forward = max(sides, key=front_score)

    landscape = abs(forward @ axes[0]) < 0.5  # a still camera is wider than tall; one that is long need not be

    def top_score(side: Array) -> float:
        # Knobs are on top.
        base = log_ratio(flat_share(surface, -side) + CAMERA.flat_prior, flat_share(surface, side) + CAMERA.flat_prior)
        return float(UPRIGHT_VOTE * side[2] + FLAT_BASE_VOTE * base - landscape * np.ptp(points @ side) / surface.size)

    up = max((side for side in sides if abs(side @ forward) < 0.5), key=top_score)
    right = np.cross(forward, up)
    ahead = fraction(points @ forward)
    storeys = slice_along(points, np.stack([up, right, forward]), CAMERA.storeys)
    broad = storeys.extents[:, 0] >= CASE_WIDTH * storeys.extents[:, 0].max()
    case = points[storeys.index <= np.flatnonzero(broad)[-1]]
    front = end_point(points, forward, CAMERA.front_depth * surface.size)
    off_axis = length(np.cross(points - front, forward))
    wide = off_axis > CAMERA.lens_margin * off_axis[ahead >= CAMERA.rim_start * ahead.max()].max()
    lens = ~wide & (ahead > (np.quantile(ahead[wide], CAMERA.case_quantile) if wide.any() else CAMERA.usual_lens_start))
    behind_lens = np.hypot((case - front) @ right, (fraction(case @ up) - EYEPIECE_HEIGHT) * np.ptp(case @ up))
    tip = end_point(case[lowest(behind_lens, CAMERA.eyepiece_share)], -forward, CAMERA.eyepiece_depth * surface.size)
    button = end_point(
        case[lowest(np.abs(fraction(case @ right) - SHUTTER_OFFSET), CAMERA.shutter_share)],
        up,
        CAMERA.shutter_depth * surface.size,
    )
    return Parts(None, tip, forward, up, {"lens": lens}, button=button)


def detect_binoculars(surface: SurfaceSamples) -> Parts:
    """Return the parts of binoculars: `tip` is between the eyepieces, and `forward` is along the barrels."""
    axes, points = box_axes(surface), surface.points
    # The fewest normals face along the barrels.
    facing = np.mean(np.abs(surface.subsample.normals @ axes.T) > BINOCULARS.facing_cosine, axis=0)
    view = int(np.argmin(facing))
    across, up = np.delete(axes, view, axis=0)
    slices = slice_along(points, np.stack([axes[view], across, up]), BINOCULARS.slices)
    wider = compare_ends(slices.extents[:, 1], BINOCULARS.end_share)
    on_hinge = lowest(np.abs(fraction(points @ across) - 0.5), BINOCULARS.hinge_share)
    along_hinge = fraction(points @ axes[view])[on_hinge]
    nose_room = along_hinge.min() - (1 - along_hinge.max())  # the hinge stops short of the face
    forward = signed(axes[view], OBJECTIVE_VOTE * wider + nose_room - surface.working_vote(surface.centre, axes[view]))
    hinge = points[on_hinge].mean(axis=0) - surface.centre
    up = signed(up, up[2] + HINGE_VOTE * (hinge @ up) / surface.size)
    ahead = fraction(points @ forward)
    eyepieces = slice_along(points[ahead <= BINOCULARS.eyepiece_stop], np.stack([forward, across, up]), 1).centres[0]
    tip = eyepieces + forward * ((points @ forward).min() - eyepieces @ forward)
    return Parts(
        None, tip, forward, up, {"lens": (ahead < BINOCULARS.near_lens_stop) | (ahead > BINOCULARS.far_lens_start)}
    )
