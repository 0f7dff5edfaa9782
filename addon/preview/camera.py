"""Where to look from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Vector

from ...engine.arrays import Array, length
from .shot import Shot

LENS_MM = 70.0
MARGIN = 1.12
# Degrees about Z from straight in front of the performer. A three-quarter view shows both reach and sweep.
AZIMUTHS = (-50, 50, -75, 75, -25, 25, -100, 100, 0)
PLAINER_VIEW_COST = 0.01  # for each step down that list
TRAVEL_WEIGHT = 1.5
JUDGED_FRAMES = 5
GRASP_ELEVATIONS = (12, 45)
LIKE_VIEWS_COSINE = 0.3  # views closer than this, about 70 degrees, begin to repeat each other
LIKE_VIEW_COST = 2.0
PROP_RAYS = 24


@dataclass(frozen=True)
class View:
    azimuth: float  # degrees about Z, from straight in front of the performer
    elevation: float = 18.0

    def direction(self, shot: Shot) -> Array:
        """(3,) from the subject to the camera."""
        return self.turned(shot.heading)

    def turned(self, heading: float) -> Array:
        """The direction, where "in front" is `heading` radians about Z from -Y."""
        turn, rise = np.radians(self.azimuth) + heading, np.radians(self.elevation)
        return np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])


def best_view(shot: Shot) -> View:
    """The view from before the performer that best shows the grasp, with the motion running across the picture."""
    views = [View(azimuth) for azimuth in AZIMUTHS]
    steps = np.diff(shot.joints, axis=0).reshape(-1, 3)
    travel = np.array([length(np.cross(steps, view.direction(shot))).sum() for view in views])
    seen = np.mean([_merits(shot, views, frame) for frame in shot.key_frames(JUDGED_FRAMES)], axis=0)
    merits = seen + TRAVEL_WEIGHT * travel / max(travel.max(), 1e-9)
    return views[int(np.argmax(merits - PLAINER_VIEW_COST * np.arange(len(views))))]


def grasp_views(shot: Shot, count: int) -> list[View]:
    """Views from all round that show the grasp well, and that differ from one another. The best comes first."""
    views = [View(azimuth, elevation) for elevation in GRASP_ELEVATIONS for azimuth in range(-180, 180, 30)]
    merits = _merits(shot, views, shot.grasp_frame)
    directions = np.array([view.direction(shot) for view in views])
    chosen: list[int] = []
    for _ in range(count):
        likeness = (directions @ directions[chosen].T).max(axis=1, initial=LIKE_VIEWS_COSINE)
        chosen.append(int(np.argmax(merits - LIKE_VIEW_COST * likeness)))
    return [views[number] for number in chosen]


def aim(shot: Shot, view: View, points: Array, size: Sequence[int]) -> None:
    aim_from(shot.scene, view.direction(shot), points, size)


def aim_from(scene: bpy.types.Scene, direction: Array, points: Array, size: Sequence[int]) -> None:
    """Set the picture's size in pixels, and place the scene's camera so that the (N, 3) points fill it."""
    camera = scene.camera
    scene.render.resolution_x, scene.render.resolution_y = size
    camera.rotation_euler = Vector(direction).to_track_quat("Z", "Y").to_euler()
    camera.data.lens = LENS_MM * MARGIN
    camera.location, _ = camera.camera_fit_coords(bpy.context.evaluated_depsgraph_get(), points.ravel())
    camera.data.lens = LENS_MM
    distance = float(np.linalg.norm(points.mean(axis=0) - camera.location))
    camera.data.clip_start, camera.data.clip_end = distance / 10, distance * 100


def _merits(shot: Shot, views: Sequence[View], frame: int) -> Array:
    """(N,): high where both the fingers and the prop are seen."""
    fingers, prop = shot.joints[frame, shot.holding(frame), 2:].reshape(-1, 3), shot.prop_points[frame, :PROP_RAYS]
    shot.show(frame)
    directions = [view.direction(shot) for view in views]
    return np.array([_share_seen(shot, fingers, way) + 0.5 * _share_seen(shot, prop, way) for way in directions])


def _share_seen(shot: Shot, points: Array, direction: Array) -> float:
    """The share of points that have nothing before them but their own skin."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    starts = points + 1.2 * shot.finger_radius * direction
    return float(np.mean([not shot.scene.ray_cast(depsgraph, start, direction)[0] for start in starts]))
