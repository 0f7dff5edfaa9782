"""Cleaning a sampled path of the prop: it is smoothed, kept out of the table, and set on it where it should rest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, frame, length, rigid, transform
from ...maths.easing import ease
from ..transport import Load
from .tracks import spline, steadied
from .view import LOW

ON_TABLE = (0.003, 0.012)  # metres of clearance: surely on it, and surely off
LEVEL = np.radians([7, 14])  # of tilt from rest: surely only noise, and surely meant
HAND_SINK = 0.0008  # metres; a hand's spheres may be twice this far into the table
SLOW = 0.12  # seconds over which the correction of height is smoothed
SHORTEST_LEVER = 0.04  # metres; puts the turns of a small prop on the scale of its shifts
SHELF_RAMP = (0.1, 0.6)  # shares of the time between which the floor rises to the height of a shelf
LANDING_RAMP = (0.1, 0.85)  # and between which a path is bent to end at its place
LEAST_WEIGHT = 0.02  # fades the correction of height where few frames are near the table
RESTING_FRAMES = 5  # in a row on the table, which make a rest and not a blow
RESTING_BLUR = 1.5  # frames over which a rest begins and ends
FADE_IN = 4  # frames over which the correction of height starts
SNAP_WITHIN = 1.5  # times the first of ON_TABLE: a clearance under this is drawn towards zero
CORRECTED_WITHIN = 1.5  # times LOW: the clearance at which the correction of height has faded out


@dataclass(frozen=True, eq=False)
class SmoothedPath:
    """A prop's cleaned path, which the builder calls to move it."""

    start: Array  # (4, 4)
    pivot: Array  # the prop's point that `curve` has the position of
    curve: CubicSpline  # of that position, and of the rotation's first two columns
    load: Load
    shelf: float = 0.0  # the height over the table of what the prop is put down on

    def _poses(self, time: Array) -> Array:
        rows = self.curve(time)
        rotations = frame(rows[:, 3:6], rows[:, 6:])
        return rigid(rotations, rows[:, :3] - rotations @ self.pivot)

    def at(self, time: Array) -> Array:
        """Return the prop's (T, 4, 4) poses at (T,) shares of the time, raised out of the table."""
        poses = self._poses(time)
        poses[:, 2, 3] += np.maximum(_sunk(self.load, poses) + self.shelf * ease(time, *SHELF_RAMP), 0) * (time > 0)
        return poses

    def __call__(self, time: Array, poses: Array) -> Array:
        return self.at(time) @ np.linalg.inv(self.start) @ poses


def _heights(poses: Array, points: Array) -> Array:
    """Return the (T, N) world heights of the prop's (N, 3) points in (T, 4, 4) poses."""
    return poses[:, 2, :3] @ points.T + poses[:, 2, 3:]


def _sunk(load: Load, poses: Array) -> Array:
    """Return the (T,) depth in metres of the prop, or a hand on it, in the table. It is negative when clear."""
    workspace, (spheres, radii) = load.workspace, load.riders
    assert workspace.table_height is not None
    hands = (_heights(poses, spheres) - radii).min(axis=1) + 2 * HAND_SINK
    return workspace.table_height - np.minimum(_heights(poses, workspace.prop.outline).min(axis=1), hands)


def _levelled(rotations: Array, rest: Array, weights: Array) -> Array:
    """Return (T, 3, 3) rotations with any small tilt from the resting pose taken out, by (T,) weights."""
    up = rotations @ rest[2, :3]
    axes, angles = np.cross(up, UP), np.arccos(np.clip(up[:, 2], -1, 1))
    turns = axes * (angles / np.maximum(length(axes), 1e-9) * weights * (1 - ease(angles, *LEVEL)))[:, None]
    return Rotation.from_rotvec(turns).as_matrix() @ rotations


def prop_path(
    load: Load, start: Array, rest: Array, poses: Array, clearance: Array, seconds: float, lands: bool, held: bool
) -> SmoothedPath:
    """Return the path of sampled (T, 4, 4) poses that begin at `start`, given their (T,) intended clearance.

    If the last pose was `held` while sampling, it is exact, and may be on something higher than the table.
    """
    prop = load.workspace.prop
    lever, pivot = max(float(prop.extents.max()) / 3, SHORTEST_LEVER), prop.centroid
    axes = lever * poses[:, :3, :3]
    rows = np.c_[transform(poses, pivot[None])[:, 0], axes[..., 0], axes[..., 1]]
    if lands:  # the last frame may have been held, and the sampled ones end a little off it
        end, ramp = rows[-1].copy(), ease(np.linspace(0, 1, len(rows)), *LANDING_RAMP)[:, None]
        rows[-1] = rows[-2]
        rows = steadied(rows, seconds)
        rows += ramp * (end - rows[-1])
    else:
        rows = steadied(rows, seconds)
    clearance = np.r_[clearance[:-1], 0 if lands else clearance[-1]]
    rotations = _levelled(frame(rows[:, 3:6], rows[:, 6:]), rest, 1 - ease(clearance, *ON_TABLE))
    rotations[0], places = start[:3, :3], np.r_[transform(start, pivot[None]), rows[1:, :3]]

    shelf = -float(_sunk(load, poses[-1:])[0]) * held
    if shelf > ON_TABLE[0]:
        return SmoothedPath(start, pivot, spline(np.c_[places, rotations[..., 0], rotations[..., 1]]), load, shelf)

    # Near the table, the model's clearance channel is more exact than what follows from its position and turn.
    clearance = clearance * ease(clearance, 0, ON_TABLE[0] * SNAP_WITHIN)
    near = 1 - ease(clearance, ON_TABLE[1], CORRECTED_WITHIN * LOW)
    missing = clearance + _sunk(load, rigid(rotations, places - rotations @ pivot))
    # The correction is a slow one, so that a blow keeps its hard stop, but exact where the prop stays on the table.
    slow = gaussian_filter1d(near**4 * missing, SLOW / seconds * len(poses), mode="nearest")
    slow /= gaussian_filter1d(near**4, SLOW / seconds * len(poses), mode="nearest") + LEAST_WEIGHT
    staying = minimum_filter1d(1 - ease(clearance, 0, ON_TABLE[0]), RESTING_FRAMES, mode="nearest")
    staying[-1] = max(staying[-1], lands)
    staying = np.maximum(staying, gaussian_filter1d(staying, RESTING_BLUR, mode="nearest"))
    places[1:, 2] += (slow * ease(np.arange(len(poses)), 0, FADE_IN) * (1 - staying) + missing * staying)[1:]
    return SmoothedPath(start, pivot, spline(np.c_[places, rotations[..., 0], rotations[..., 1]]), load)
