"""Objects that move during a clip. The engine sees each at one moment, so the finished clip is played among them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ...engine.arrays import Array, length, rigid, transform
from ...engine.check.check import LIMITS, RATE
from ...engine.clip import Clip
from ...engine.errors import HandfulError
from ...engine.hand.choice import hand_bodies
from ...engine.scene.mesh import Mesh
from ...engine.scene.obstacles import Obstacles, box_around
from ...engine.scene.surface import Surface
from .. import names
from ..job import Job
from .geometry import may_instance, read_meshes
from .surroundings import animated_objects, is_near, is_scenery, own_body
from .survey import Survey, gap
from .units import at_frame, go_to_frame, metres_per_unit

# Metres, for a hand of real size.
DEEPEST = LIMITS["obstacle_mm"][0] / 1e3
TOUCHING = 0.001  # from a point of the prop to another object
AT_THE_TARGET = 0.03  # further than the prop ever is at its nearest, while it still counts as being there
ASTRAY, ASTRAY_SHARE = 0.004, 0.4  # how far a target may be from its place, and that share of the prop's gap besides
PROP_POINTS = 4000


def checked_among_movers(context: bpy.types.Context, job: Job, clip: Clip) -> Clip:
    """Refuse a clip that a moving object spoils. If the request allows faults, add that one to the clip's."""
    objects = job.objects(context.scene)
    with at_frame(context, job.start):
        movers = {obj for obj in animated_objects(context) if not names.role(obj)}
        if movers:
            survey = Survey(context)
            movers -= {member for uid in job.roots for member in survey.family(objects[uid])}
            movers -= set(own_body(survey, clip.stage.performer))
            movers = {obj for obj in movers if obj in survey and obj.type not in ("CAMERA", "LIGHT", "ARMATURE")}
        fault = next(_faults(context, job, clip, sorted(movers, key=lambda obj: obj.name)), None) if movers else None
    if fault is None:
        return clip
    if not job.request.allow_faults:
        raise HandfulError(f"{fault}, so start the clip at another frame, or change that object's animation.")
    return replace(clip, check=replace(clip.check, faults=(*clip.check.faults, fault)))


def _faults(context: bpy.types.Context, job: Job, clip: Clip, movers: list[bpy.types.Object]) -> Iterator[str]:
    stage, scale, unit = job.request.stage, clip.hands[0].model.scale, metres_per_unit(context.scene)
    planned = {mesh.name: mesh for mesh in (*stage.background, *stage.objects)}
    centres, radii = _hand_spheres(job, clip)
    whole, motion = job.subject.whole, clip.parts[0].motion
    points = Surface(whole.vertices, whole.faces).sample(PROP_POINTS)[0]
    gaps = {name: _gaps(points, motion, planned[name]) for name in clip.targets if not job.follows}
    targets, carriers = [obj for obj in movers if obj.name in gaps], set()
    for index in range(0, clip.frame_count, max(int(clip.fps / RATE), 1)):
        frame, prop = job.start + index, transform(motion[index], points)
        go_to_frame(context.scene, frame)
        in_use = [obj for obj in targets if gaps[obj.name][index] < gaps[obj.name].min() + AT_THE_TARGET * scale]
        for obj, mesh in read_meshes(context, in_use).items() if index >= _carried_from(clip) else ():
            if _shift(mesh, planned[obj.name]) > ASTRAY * scale + ASTRAY_SHARE * gaps[obj.name][index]:
                yield f'"{obj.name}" moves, and is not where the prop goes at frame {frame}'
        box = box_around(np.r_[prop, centres[index]], radii.max())
        in_box = partial(is_near, box / unit)
        around = [obj for obj in movers if (may_instance(obj) or in_box(obj, obj.matrix_world)) and is_scenery(obj)]
        coarse = read_meshes(context, around, wanted=in_box, subdivide=False)
        close = [obj for obj, mesh in coarse.items() if _may_touch(mesh, np.r_[prop, centres[index]], radii.max())]
        for obj, mesh in read_meshes(context, close, wanted=in_box).items():
            near = Obstacles.of([mesh]).within(*box)
            touches = not job.follows and near.nearest(prop)[0].min() < TOUCHING * scale
            if touches and index == 0:  # such as a tray that the prop starts on
                carriers.add(obj)
            if obj.name in planned and _shift(mesh, planned[obj.name]) < TOUCHING * scale / 2:
                continue  # the engine has checked it there
            if touches and obj not in carriers:
                yield f'"{obj.name}" moves into the way of "{job.subject.name}" at frame {frame}'
            if (radii - near.nearest(centres[index])[0]).max() > DEEPEST * scale:
                yield f'"{obj.name}" moves into the way of a hand at frame {frame}'


def _may_touch(coarse: Mesh, points: Array, radius: float) -> bool:
    """Whether a mesh could, once subdivided, come within `radius` of some (N, 3) points.

    Subdivision moves a surface by less than the length of an edge.
    """
    faces = Obstacles.of([coarse])
    margin = radius + length(np.ptp(faces.face_boxes, axis=1)).max(initial=0)
    return bool(faces.within(*box_around(points, margin)).nearest(points)[0].min() < margin)


def _hand_spheres(job: Job, clip: Clip) -> tuple[Array, Array]:
    """(T, N, 3) centres and (N,) radii of the spheres that stand in for all the hands."""
    bodies, centres, radii = hand_bodies(job.request.mano), [], []
    for hand in clip.hands:
        spheres, bones, scale = bodies[hand.model.side].bulk, hand.transforms(), hand.model.scale
        centres.append(scale * spheres.centres(rigid(bones[..., :3, :3], bones[..., :3, 3] / scale)))
        radii.append(scale * spheres.radii)
    return np.concatenate(centres, axis=1), np.concatenate(radii)


def _carried_from(clip: Clip) -> int:
    return min((contact.first for hand in clip.hands for contact in hand.contacts), default=0)


def _gaps(points: Array, motion: Array, target: Mesh) -> Array:
    """(T,) from the middle of a moving prop's (N, 3) points to the box round a target, less half its length."""
    box = box_around(points)
    middles = transform(motion, box.mean(axis=0)[None])[:, 0]
    return np.maximum(gap(box_around(target.vertices), np.array([middles, middles])) - np.ptp(box, axis=0).max() / 2, 0)


def _shift(mesh: Mesh, other: Mesh) -> float:
    """The furthest that any vertex is from its place in another reading of the same object."""
    return float(length(mesh.vertices - other.vertices).max()) if len(mesh.vertices) == len(other.vertices) else np.inf
