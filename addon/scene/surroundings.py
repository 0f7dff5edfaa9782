"""The other objects that a hand must avoid, or that the prompt names."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...engine.arrays import Array, length, transform
from ...engine.language.nouns import telling_words
from ...engine.language.words import DETERMINERS, PREPOSITIONS, name_words, noun_forms
from ...engine.request import Request
from ...engine.scene.mesh import Mesh
from ...engine.scene.obstacles import box_around
from ...engine.scene.performer import Performer
from ...engine.scene.scale import fitting_scale
from ...engine.scene.stage import Stage
from .. import names
from ..character.mappings import belongings, character_of
from .geometry import may_instance, read_meshes
from .prop import Prop, is_shown
from .survey import CORNERS, Survey, diagonal, gap
from .units import at_frame, current_frame, frame_rate, metres_per_unit
from .worn import wearer

# Metres, for hands of real size.
REACH = 2.2  # round the prop: a performer stands up to 1 m from it, and reaches 1.2 m from there
AT_HAND = 0.8  # round the prop: an object that the prompt may mean without giving its name
SAME_BODY = 0.2  # between a performer's neck and a joint of the character that it stands for
PROP_SIZES = 4.0  # AT_HAND for a large prop, whose hands are scaled up to it
ARRIVAL = 2.0  # seconds: about when a prop gets to a target
SERIAL_NUMBER = re.compile(r"(?<=[^\W\d_]{2})[\W_\d]+$|\.\d{3,}$")
DENSE_FACES = 20_000  # of a denser obstacle, such as a scanned room, only the faces within reach are passed on


def read_stage(
    context: bpy.types.Context,
    survey: Survey,
    prop: Prop,
    request: Request,
    ahead: bool = False,
    last_performer: Performer | None = None,
) -> Stage:
    """The request's stage, with every object that the hands could meet and those that the prompt names.

    With `ahead`, a named object that is animated is read where it will be when the prop gets to it. A character that
    stands where the performer does, or else where the prop's `last_performer` did, is no obstacle.
    """
    stage, unit = request.stage, metres_per_unit(context.scene)
    ignored, box = {*prop.members, *own_body(survey, stage.performer or last_performer)}, survey.box(prop.pieces)
    gaps = survey.gaps(box)
    by_distance = [survey.objects[row] for row in np.argsort(gaps, kind="stable")]
    by_name: dict[str, bpy.types.Object] = {}
    for obj in _named(by_distance, request.prompt):
        if obj not in ignored and is_shown(obj) and not names.role(obj):
            # Of many numbered copies, the prompt means the nearest, unless it gives the number.
            exact = obj.name.casefold() in request.prompt.casefold()
            by_name.setdefault(obj.name if exact else names.words(obj.name), obj)
    named = read_meshes(context, list(by_name.values()))
    if ahead and named and (moving := list(named.keys() & animated_objects(context))):
        with at_frame(context, current_frame(context.scene) + round(ARRIVAL * frame_rate(context.scene))):
            named |= read_meshes(context, moving)
    others = read_obstacles(context, survey, _reach(box * unit, request), {*ignored, *named})
    at_hand = by_distance[: (gaps <= max(AT_HAND / unit, PROP_SIZES * diagonal(box))).sum()]
    near = [others.pop(obj) for obj in at_hand if obj in others]
    return replace(
        stage, objects=(*stage.objects, *named.values(), *near), background=(*stage.background, *others.values())
    )


def read_obstacles(
    context: bpy.types.Context, survey: Survey, box: Array, ignored: Collection[bpy.types.Object]
) -> dict[bpy.types.Object, Mesh]:
    """The scenery that reaches into a (2, 3) box in metres, with that of any background scene."""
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
    """Whether an object is the user's, is not worn by a hand, and is seen in the present view layer or another."""
    shown = is_shown(obj) if layer is None else obj.visible_get(view_layer=layer) and not obj.hide_render
    return shown and not names.role(obj) and not wearer(obj)


def is_near(box: Array, obj: bpy.types.Object, matrix: Matrix) -> bool:
    """Whether an evaluated object may reach into a (2, 3) box, to judge by a sphere round it."""
    first, last = Vector(obj.bound_box[0]), Vector(obj.bound_box[6])
    middle, radius = matrix @ ((first + last) / 2), (last - first).length * max(map(abs, matrix.to_scale()))
    return not any(at < low - radius or at > high + radius for at, low, high in zip(middle, *box.tolist()))


def own_body(survey: Survey, performer: Performer | None) -> list[bpy.types.Object]:
    """The objects of the character that performs, or that stands where the performer does."""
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


def animated_objects(context: bpy.types.Context) -> set[bpy.types.Object]:
    """The objects that a change of frame may move, reshape or reveal. Blender lists them only to a handler."""
    found: set[bpy.types.Object] = set()

    def note(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        found.update(update.id.original for update in depsgraph.updates if isinstance(update.id, bpy.types.Object))

    bpy.app.handlers.frame_change_post.append(note)
    try:
        with at_frame(context, current_frame(context.scene) + 1):
            return found
    finally:
        bpy.app.handlers.frame_change_post.remove(note)


def _reach(box: Array, request: Request) -> Array:
    """(2, 3): a box, in metres, that the hands cannot leave while they handle a prop that starts in `box`."""
    corners, performer = np.where(CORNERS, box[1], box[0]), request.stage.performer
    # The prompt is not read yet, so the prop is taken for the kind that gets the largest hands.
    fit = fitting_scale(corners, kind="vessel", stays_put=False) if np.isfinite(box).all() else 1.0
    size = max(request.scale or max(fit, 1) * request.hand_size, performer.size if performer else 0)
    points = [corners, *(start.wrist_position[None] for start in request.starts)]
    if request.path:
        points.append(transform(np.asarray(request.path.motion), corners).reshape(-1, 3))
    if performer and performer.motion:
        points.append(transform(performer.motion.body, performer.position[None])[:, 0])
    return box_around(np.concatenate(points), REACH * size)


def _named(objects: list[bpy.types.Object], prompt: str) -> list[bpy.types.Object]:
    """All that the prompt might mean: "the board" could be `SM_CuttingBoard_01`. The engine chooses among them."""
    said = {form for word in name_words(prompt) for form in noun_forms(word)} - DETERMINERS - PREPOSITIONS

    def is_said(name: str) -> bool:
        words = telling_words(name) or name_words(name)
        return any(not said.isdisjoint(noun_forms(word)) for word in (*words, "".join(words)))

    stems = [SERIAL_NUMBER.sub("", obj.name) for obj in objects]  # so that a thousand copies are read once
    meant = set(filter(is_said, set(stems)))
    return [obj for obj, stem in zip(objects, stems) if stem in meant]


def _crop(mesh: Mesh, box: Array) -> Mesh:
    if len(mesh.faces) <= DENSE_FACES:
        return mesh
    corners = mesh.vertices.astype(np.float32)[mesh.faces.T]
    faces = mesh.faces[gap(box, np.array([corners.min(axis=0), corners.max(axis=0)])) == 0]
    used = np.zeros(len(mesh.vertices), bool)
    used[faces] = True
    return Mesh(mesh.name, mesh.vertices[used], (np.cumsum(used) - 1)[faces])
