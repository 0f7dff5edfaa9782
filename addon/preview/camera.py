"""Where to look from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Vector

from ...engine.arrays import Array, length
from ...engine.photo.placement import FLIP_VIEW
from ..scene.units import metres_per_unit, rescaled
from .footage import Footage, spaced
from .shot import Shot

LENS_MM = 70.0
MARGIN = 1.12
# Degrees about Z from straight in front of the performer. A three-quarter view shows both reach and sweep.
AZIMUTHS = (-50, 50, -75, 75, -25, 25, -100, 100, 0)
PERSON_ELEVATION = 8.0  # degrees: from higher up, a face that looks at the table is hidden
PLAINER_VIEW_COST = 0.01  # for each step down that list
TRAVEL_WEIGHT = 1.5
JUDGED_FRAMES = 5
GRASP_ELEVATIONS = (12, 45)
LIKE_VIEWS_COSINE = 0.3  # views closer than this, about 70 degrees, begin to repeat each other
LIKE_VIEW_COST = 2.0
RAYS = 24  # cast from the props, and as many from the skin
FINGER_RADIUS = 0.012  # metres, with room for the knuckles
RAY_START = 1.2  # finger radii from a point, so that a ray does not hit the point's own skin
PROP_WEIGHT = 0.5  # of seeing the prop, against seeing the fingers


@dataclass(frozen=True)
class View:
    azimuth: float  # degrees about Z, from straight in front of the performer
    elevation: float = 18.0

    def direction(self, shot: Shot) -> Array:
        """Return the (3,) direction from the subject to the camera."""
        return self.turned(shot.heading)

    def turned(self, heading: float) -> Array:
        """Return the direction, where "in front" is `heading` radians about Z from -Y."""
        turn, rise = np.radians(self.azimuth) + heading, np.radians(self.elevation)
        return np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])


FRONT_VIEWS = [View(azimuth) for azimuth in AZIMUTHS]
PERSON_VIEWS = [View(azimuth, PERSON_ELEVATION) for azimuth in AZIMUTHS]


def best_view(shot: Shot) -> View:
    """Return the view from before the performer that best shows a shot."""
    return front_view(shot.scene, shot.footage)


def front_view(scene: bpy.types.Scene, footage: Footage) -> View:
    """Return the view from the front that sees the most, with the motion across the picture. It moves the playhead."""
    unit, performer = metres_per_unit(scene), footage.performer
    views = PERSON_VIEWS if footage.characters else FRONT_VIEWS
    directions, seen = [view.turned(performer.heading) for view in views], []
    for row in spaced(np.arange(len(footage.frames)), JUDGED_FRAMES):
        scene.frame_set(footage.frames[row])
        skin, prop = (spaced(rows[row], RAYS) / unit for rows in (footage.skins, footage.props))
        seen.append(_sight(scene, skin, prop, directions, FINGER_RADIUS * performer.size / unit))
    steps = np.diff([np.concatenate(row).mean(axis=0) for row in zip(footage.props, footage.skins)], axis=0)
    travel = np.array([length(np.cross(steps, direction)).sum() for direction in directions])
    merits = np.mean(seen, axis=0) + TRAVEL_WEIGHT * travel / max(travel.max(), 1e-9)
    return views[int(np.argmax(merits - PLAINER_VIEW_COST * np.arange(len(views))))]


def grasp_views(shot: Shot, count: int, frame: int | None = None) -> list[View]:
    """Return views from all round that show a grasp well, and that differ from one another. The best comes first."""
    frame = shot.grasp_frame if frame is None else frame
    views = [View(azimuth, elevation) for elevation in GRASP_ELEVATIONS for azimuth in range(-180, 180, 30)]
    directions = np.array([view.direction(shot) for view in views])
    fingers, prop = shot.joints[frame, shot.holding(frame), 2:].reshape(-1, 3), spaced(shot.held_points(frame), RAYS)
    radius = FINGER_RADIUS * shot.clip.hands[0].model.scale * shot.units_per_metre
    merits = _sight(shot.scene, fingers, prop, list(directions), radius)
    chosen: list[int] = []
    for _ in range(count):
        likeness = (directions @ directions[chosen].T).max(axis=1, initial=LIKE_VIEWS_COSINE)
        chosen.append(int(np.argmax(merits - LIKE_VIEW_COST * likeness)))
    return [views[number] for number in chosen]


def aim(shot: Shot, view: View, points: Array, size: Sequence[int]) -> None:
    aim_from(shot.scene, view.direction(shot), points, size)


def aim_from(scene: bpy.types.Scene, direction: Array, points: Array, size: Sequence[int]) -> None:
    """Set the picture's size in pixels, and place the scene's camera so that the (N, 3) points fill it."""
    scene.render.resolution_x, scene.render.resolution_y = size
    fit(scene.camera, direction, points)


def fit(camera: bpy.types.Object, direction: Array, points: Array, lens: float = LENS_MM) -> None:
    """Place a camera so that the (N, 3) points fill the scene's picture."""
    face(camera, direction)
    camera.data.lens = lens * MARGIN
    camera.location, _ = camera.camera_fit_coords(bpy.context.evaluated_depsgraph_get(), points.ravel())
    camera.data.lens = lens
    distance = float(np.linalg.norm(points.mean(axis=0) - camera.location))
    camera.data.clip_start, camera.data.clip_end = distance / 10, distance * 100


def face(obj: bpy.types.Object, direction: Array) -> None:
    """Turn a camera or a light to look back from a direction."""
    obj.rotation_mode, obj.rotation_euler = "XYZ", Vector(direction).to_track_quat("Z", "Y").to_euler()


def camera_matrices(scene: bpy.types.Scene) -> tuple[Array, Array]:
    """Return the (3, 3) intrinsics and the (4, 4) transform from the world to the camera, as OpenCV has them.

    The camera has X to the right, Y down and Z ahead, in metres. Pixels count from the picture's top left corner.
    """
    render, depsgraph = scene.render, bpy.context.evaluated_depsgraph_get()
    camera = scene.camera.evaluated_get(depsgraph)
    width, height = (side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y))
    aspect = {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    to_clip = np.array(camera.calc_matrix_camera(depsgraph, x=width, y=height, **aspect)) @ FLIP_VIEW
    to_pixels = np.array([[width, 0, 0, width], [0, -height, 0, height], [0, 0, 0, 2]]) / 2
    to_world = rescaled(np.array(camera.matrix_world.normalized()), metres_per_unit(scene)) @ FLIP_VIEW
    return (to_pixels @ to_clip)[:, :3], np.linalg.inv(to_world)


def _sight(scene: bpy.types.Scene, fingers: Array, prop: Array, directions: list[Array], finger_radius: float) -> Array:
    """Return, for each direction, how much is seen from there of (N, 3) points of the fingers and of the prop."""
    depsgraph = bpy.context.evaluated_depsgraph_get()

    def share_seen(points: Array, way: Array) -> float:
        """Return the share of the points that have nothing before them but their own skin."""
        starts = points + RAY_START * finger_radius * way
        return sum(not scene.ray_cast(depsgraph, start, way)[0] for start in starts) / max(len(starts), 1)

    return np.array([share_seen(fingers, way) + PROP_WEIGHT * share_seen(prop, way) for way in directions])
