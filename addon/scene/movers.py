"""Objects that deform, appear or are simulated. The engine sees none of that, so the clip is played among them."""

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
from ...engine.scene.mesh import Mesh, joined
from ...engine.scene.obstacles import Obstacles, box_around
from ...engine.scene.surface import Surface
from ..job import Job
from .geometry import may_instance, read_meshes
from .surroundings import is_near, is_scenery
from .survey import gap
from .units import at_frame, go_to_frame, metres_per_unit

# Metres, for a hand of real size.
DEEPEST = LIMITS["obstacle_mm"][0] / 1e3
TOUCHING = 0.001  # from a point of the prop to another object
AT_THE_TARGET = 0.03  # further than the prop ever is at its nearest, while it still counts as being there
ASTRAY, ASTRAY_SHARE = 0.004, 0.4  # how far a target may be from its place, and that share of the prop's gap besides
PROP_POINTS = 4000


def checked_among_movers(context: bpy.types.Context, job: Job, clip: Clip) -> Clip:
    """Refuse a clip that a moving object spoils. If the request allows faults, add that one to the clip's."""
    if not (watched := {uid: first for uid, first in job.unsampled.items() if first < clip.frame_count}):
        return clip
    objects, handled = job.objects(context.scene), [job.find(part.name) for part in clip.parts]
    carried = {uid for prop in handled if prop for uid in prop.pieces}
    movers = sorted((objects[uid] for uid in watched.keys() & objects.keys() - carried), key=lambda obj: obj.name)
    with at_frame(context, job.start):
        fault = next(_faults(context, job, clip, movers, min(watched.values())), None)
    if fault is None:
        return clip
    if not job.request.allow_faults:
        raise HandfulError(f"{fault}, so start the clip at another frame, or change that object's animation.")
    return replace(clip, check=replace(clip.check, faults=(*clip.check.faults, fault)))


def _faults(
    context: bpy.types.Context, job: Job, clip: Clip, movers: list[bpy.types.Object], first: int
) -> Iterator[str]:
    """Yield what goes wrong from the clip's frame `first` on."""
    stage, scale, unit = job.request.stage, clip.hands[0].model.scale, metres_per_unit(context.scene)
    pieces = (piece for prop in (job.subject, *stage.props) for piece in prop.pieces)
    planned = {mesh.name: mesh for mesh in (*stage.background, *stage.objects, *pieces)}
    centres, radii = _hand_spheres(job, clip)
    wholes = {part: job.meshes([part.name]) for part in clip.parts if not part.piece_of}
    samples = {part: Surface(*joined(whole.pieces)).sample(PROP_POINTS)[0] for part, whole in wholes.items()}
    aimed_at = [] if job.follows else job.meshes(clip.targets).pieces
    gaps = {
        mesh.name: np.min([_gaps(points, part.motion, mesh) for part, points in samples.items()], axis=0)
        for mesh in aimed_at
    }
    targets = [obj for obj in movers if obj.name in gaps]
    carriers: set[tuple[bpy.types.Object, str]] = set()
    for index in range(first, clip.frame_count, max(int(clip.fps / RATE), 1)):
        frame, props = job.start + index, {p.name: transform(p.motion[index], points) for p, points in samples.items()}
        go_to_frame(context.scene, frame)
        in_use = [obj for obj in targets if gaps[obj.name][index] < gaps[obj.name].min() + AT_THE_TARGET * scale]
        for obj, mesh in read_meshes(context, in_use).items() if index >= _carried_from(clip) else ():
            if _shift(mesh, planned[obj.name], index) > ASTRAY * scale + ASTRAY_SHARE * gaps[obj.name][index]:
                yield f'"{obj.name}" moves, and is not where the prop goes at frame {frame}'
        points = np.concatenate([*props.values(), centres[index]])
        box = box_around(points, radii.max())
        in_box = partial(is_near, box / unit)
        around = [obj for obj in movers if (may_instance(obj) or in_box(obj, obj.matrix_world)) and is_scenery(obj)]
        coarse = read_meshes(context, around, wanted=in_box, subdivide=False)
        close = [obj for obj, mesh in coarse.items() if _may_touch(mesh, points, radii.max())]
        for obj, mesh in read_meshes(context, close, wanted=in_box).items():
            near = Obstacles.of([mesh]).within(*box)
            touched = [name for name, prop in props.items() if near.nearest(prop)[0].min() < TOUCHING * scale]
            if index == first:  # such as a tray that a prop starts on
                carriers.update((obj, name) for name in touched)
            if obj.name in planned and _shift(mesh, planned[obj.name], index) < TOUCHING * scale / 2:
                continue  # the engine has checked it there
            for name in (name for name in touched if (obj, name) not in carriers and not job.follows):
                yield f'"{obj.name}" moves into the way of "{name}" at frame {frame}'
            if (radii - near.nearest(centres[index])[0]).max() > DEEPEST * scale:
                yield f'"{obj.name}" moves into the way of a hand at frame {frame}'


def _may_touch(coarse: Mesh, points: Array, radius: float) -> bool:
    """Return whether a mesh could, once subdivided, come within `radius` of some (N, 3) points.

    Subdivision moves a surface by less than the length of an edge.
    """
    faces = Obstacles.of([coarse])
    margin = radius + length(np.ptp(faces.face_boxes, axis=1)).max(initial=0)
    return bool(faces.within(*box_around(points, margin)).nearest(points)[0].min() < margin)


def _hand_spheres(job: Job, clip: Clip) -> tuple[Array, Array]:
    """Return (T, N, 3) centres and (N,) radii of the spheres that stand in for all the hands."""
    bodies, centres, radii = hand_bodies(job.request.mano), [], []
    for hand in clip.hands:
        spheres, bones, scale = bodies[hand.model.side].bulk, hand.transforms(), hand.model.scale
        centres.append(scale * spheres.centres(rigid(bones[..., :3, :3], bones[..., :3, 3] / scale)))
        radii.append(scale * spheres.radii)
    return np.concatenate(centres, axis=1), np.concatenate(radii)


def _carried_from(clip: Clip) -> int:
    return min((contact.first for hand in clip.hands for contact in hand.contacts), default=0)


def _gaps(points: Array, motion: Array, target: Mesh) -> Array:
    """Return the (T,) distances from the middle of a moving prop's (N, 3) points to the box round a target, less half
    its length.
    """
    box = box_around(points)
    middles = transform(motion, box.mean(axis=0)[None])[:, 0]
    return np.maximum(gap(box_around(target.vertices), np.array([middles, middles])) - np.ptp(box, axis=0).max() / 2, 0)


def _shift(mesh: Mesh, planned: Mesh, index: int) -> float:
    """Return the furthest that any vertex is from where the engine expected it at one of the clip's frames."""
    if len(mesh.vertices) != len(planned.vertices):
        return np.inf
    motion = np.eye(4) if planned.motion is None else planned.motion[min(index, len(planned.motion) - 1)]
    return float(length(mesh.vertices - transform(motion, planned.vertices)).max())
