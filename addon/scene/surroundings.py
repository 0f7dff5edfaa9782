"""The other objects that a hand must avoid, or that the prompt names."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...engine.arrays import Array, length, transform
from ...engine.request import Request
from ...engine.scene.mesh import Mesh
from ...engine.scene.obstacles import box_around
from ...engine.scene.performer import Performer
from ...engine.scene.scale import fitting_scale
from ...engine.scene.stage import Stage
from .. import names
from ..character.mappings import belongings, character_of
from .geometry import may_instance, read_meshes
from .nameable import at_hand, by_distance, named_objects
from .prop import PropObjects, is_shown
from .survey import CORNERS, Survey, gap
from .units import metres_per_unit
from .worn import wearer

# Metres, for hands of real size.
REACH = 2.2  # round a prop: a performer stands up to 1 m from it, and reaches 1.2 m from there
SAME_BODY = 0.2  # between a performer's neck and a joint of the character that it stands for
DENSE_FACES = 20_000  # of a denser obstacle, such as a scanned room, only the faces within reach are passed on

Meshes = dict[bpy.types.Object, Mesh]


def read_stage(context: bpy.types.Context, survey: Survey, prop: PropObjects, request: Request) -> Stage:
    """Return the request's stage with the objects round one prop, as they stand."""
    stage, box = request.stage, survey.box(prop.pieces)
    ignored = {*prop.members, *own_body(survey, stage.performer)}
    region = reach(request, [box * metres_per_unit(context.scene)])
    return with_objects(stage, *read_surroundings(context, survey, request.prompt, [box], region, ignored))


def with_objects(stage: Stage, nameable: Meshes, background: Meshes) -> Stage:
    return replace(
        stage, objects=(*stage.objects, *nameable.values()), background=(*stage.background, *background.values())
    )


def read_surroundings(
    context: bpy.types.Context,
    survey: Survey,
    prompt: str,
    boxes: list[Array],
    region: Array,
    ignored: Collection[bpy.types.Object],
    arriving: Collection[bpy.types.Object] = (),
) -> tuple[Meshes, Meshes]:
    """Return the objects that the prompt may mean, and the other obstacles in a (2, 3) `region` in metres.

    `boxes` are those of the subject and of whatever else the prompt involves, in the scene's units. `arriving` objects
    move into the region, and are read whole.
    """
    named = read_meshes(context, named_objects(by_distance(survey, boxes[0]), prompt, ignored))
    others = read_obstacles(context, survey, region, {*ignored, *named, *arriving})
    others |= read_meshes(context, [obj for obj in arriving if obj not in named])
    return named | {obj: others.pop(obj) for obj in at_hand(survey, boxes[0], boxes[1:]) if obj in others}, others


def read_obstacles(
    context: bpy.types.Context, survey: Survey, box: Array, ignored: Collection[bpy.types.Object]
) -> dict[bpy.types.Object, Mesh]:
    """Return the scenery that reaches into a (2, 3) box in metres, with that of any background scene."""
    in_units = box / metres_per_unit(context.scene)
    # An object's box leaves out what it instances.
    near = [obj for obj, apart in zip(survey.objects, survey.gaps(in_units) > 0) if not apart or may_instance(obj)]
    objects, scene = [obj for obj in near if obj not in ignored and is_scenery(obj)], context.scene
    while scene := scene.background_set:
        layer = scene.view_layers[0]
        objects += [obj for obj in layer.objects if obj not in survey and is_scenery(obj, layer)]
    meshes = read_meshes(context, objects, wanted=partial(is_near, in_units))
    return {obj: cropped for obj, mesh in meshes.items() if len((cropped := _crop(mesh, box)).faces)}


def is_scenery(obj: bpy.types.Object, layer: bpy.types.ViewLayer | None = None) -> bool:
    """Return whether an object is the user's, is not worn by a hand, and is seen in this view layer or another."""
    shown = is_shown(obj) if layer is None else obj.visible_get(view_layer=layer) and not obj.hide_render
    return shown and not names.role(obj) and not wearer(obj)


def is_near(box: Array, obj: bpy.types.Object, matrix: Matrix) -> bool:
    """Return whether an evaluated object may reach into a (2, 3) box, to judge by a sphere round it."""
    first, last = Vector(obj.bound_box[0]), Vector(obj.bound_box[6])
    middle, radius = matrix @ ((first + last) / 2), (last - first).length * max(map(abs, matrix.to_scale()))
    return not any(at < low - radius or at > high + radius for at, low, high in zip(middle, *box.tolist()))


def own_body(survey: Survey, performer: Performer | None) -> list[bpy.types.Object]:
    """Return the objects of the character that performs, or that stands where the performer does."""
    if performer is None:
        return []
    scene = survey.scene
    neck = (performer.landmark("left_shoulder") + performer.landmark("right_shoulder")) / 2

    def stands_there(armature: bpy.types.Object) -> bool:
        joints = np.empty((len(armature.pose.bones), 3), np.float32)
        armature.pose.bones.foreach_get("head", joints.ravel())
        apart = length(transform(np.array(armature.matrix_world), joints) * metres_per_unit(scene) - neck)
        return apart.min(initial=np.inf) < SAME_BODY * performer.size and bool(character_of(scene, armature))

    armatures = [obj for obj in scene.objects if obj.type == "ARMATURE" and obj.pose]
    own = [obj for obj in armatures if (obj.name == performer.name if performer.name else stands_there(obj))]
    return [obj for armature in own for obj in belongings(scene, armature)]


def reach(request: Request, clouds: list[Array]) -> Array:
    """Return a (2, 3) box that the hands cannot leave, in metres.

    `clouds` are (N, 3) points that span each prop wherever it goes by itself. The first begins with the subject's box.
    """
    box, stage = box_around(clouds[0][:2]), request.stage
    corners, performers = (
        np.where(CORNERS, box[1], box[0]),
        [each for each in (stage.performer, *stage.partners) if each],
    )
    # The prop is taken for the kind that gets the largest hands.
    fit = fitting_scale(corners, kind="vessel", stays_put=False) if np.isfinite(box).all() else 1.0
    size = max([request.scale or max(fit, 1) * request.hand_size, *(performer.size for performer in performers)])
    points = [*clouds, *(start.wrist_position[None] for start in request.starts)]
    if request.path:
        points.append(transform(np.asarray(request.path.motion), corners).reshape(-1, 3))
    for performer in performers:
        points.append(performer.position[None])
        if performer.motion:
            points.append(transform(performer.motion.body, performer.position[None])[:, 0])
    return box_around(np.concatenate(points), REACH * size)


def _crop(mesh: Mesh, box: Array) -> Mesh:
    if len(mesh.faces) <= DENSE_FACES:
        return mesh
    corners = mesh.vertices.astype(np.float32)[mesh.faces.T]
    faces = mesh.faces[gap(box, np.array([corners.min(axis=0), corners.max(axis=0)])) == 0]
    if len(faces) == len(mesh.faces):
        return mesh
    used = np.zeros(len(mesh.vertices), bool)
    used[faces] = True
    return Mesh(mesh.name, mesh.vertices[used], (np.cumsum(used) - 1)[faces])
