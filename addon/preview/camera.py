"""Where to look from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Vector

from ...engine.arrays import Array
from .shot import Shot

LENS_MM = 70.0
MARGIN = 1.1
# Degrees about Z from straight in front of the performer. A three-quarter view shows both reach and sweep.
AZIMUTHS = (-50, 50, -25, 25, -75, 75, 0, -100, 100)
PLAINER_VIEW_COST = 0.02  # for each step down that list
PROP_RAYS = 24


@dataclass(frozen=True)
class View:
    azimuth: float  # degrees about Z, from straight in front of the performer
    elevation: float = 22.0

    def direction(self, shot: Shot) -> Array:
        """(3,) from the subject to the camera."""
        performer = shot.clip.stage.performer
        turn, rise = np.radians(self.azimuth) + (performer.heading if performer else 0), np.radians(self.elevation)
        return np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])


def best_view(shot: Shot) -> View:
    """The view from which the prop and the fingers that hold it hide each other least."""
    frame = shot.grasp_frame
    fingers = shot.joints[frame, shot.holding(frame), 2:].reshape(-1, 3)
    shot.show(frame)

    def merit(rank: int) -> float:
        direction = View(AZIMUTHS[rank]).direction(shot)
        fingers_seen = _share_seen(shot, fingers, direction)
        prop_seen = _share_seen(shot, shot.prop_points[frame, :PROP_RAYS], direction)
        return fingers_seen + 0.5 * prop_seen - PLAINER_VIEW_COST * rank

    return View(AZIMUTHS[max(range(len(AZIMUTHS)), key=merit)])


def aim(shot: Shot, view: View, points: Array, size: Sequence[int]) -> None:
    """Set the picture's size in pixels, and place the scene's camera so that the (N, 3) points fill it."""
    scene, camera = shot.scene, shot.scene.camera
    scene.render.resolution_x, scene.render.resolution_y = size
    camera.rotation_euler = Vector(view.direction(shot)).to_track_quat("Z", "Y").to_euler()
    camera.data.lens = LENS_MM * MARGIN
    camera.location, _ = camera.camera_fit_coords(bpy.context.evaluated_depsgraph_get(), points.ravel())
    camera.data.lens = LENS_MM
    distance = float(np.linalg.norm(points.mean(axis=0) - camera.location))
    camera.data.clip_start, camera.data.clip_end = distance / 10, distance * 100


def _share_seen(shot: Shot, points: Array, direction: Array) -> float:
    """The share of points that have nothing before them but their own skin."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    starts = points + 1.2 * shot.finger_radius * direction
    return float(np.mean([not shot.scene.ray_cast(depsgraph, start, direction)[0] for start in starts]))
