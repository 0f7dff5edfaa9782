"""Baking a reconstruction into the scene, as a collection of its own."""

from __future__ import annotations

from pathlib import PurePath

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...engine.arrays import Array
from ...engine.photo.placement import FLIP_VIEW, camera_to_world, hand_track, moved
from ...engine.photo.reconstruction import Reconstruction
from ...engine.photo.solid.scale import longest_side
from .. import names
from ..bake.collection import add_collection, add_object
from ..bake.hand_keys import hand_channels
from ..bake.keyer import set_values
from ..bake.rig import add_rig
from ..bake.temp_scene import leave_edit_mode
from ..bake.transaction import Transaction
from ..scene.linked import check_editable
from ..scene.survey import Survey, has_geometry
from ..scene.units import current_frame, metres_per_unit, rescaled
from . import record
from .camera import has_no_shot, new_camera, render_through
from .shapes import new_cloud, new_mesh

SIDESTEP = 2.0  # metres along X, which clears Blender's default cube
MOST_SIDESTEPS = 12


def bake(context: bpy.types.Context, result: Reconstruction) -> bpy.types.Collection:
    """Add the mesh, the points, the hand and the camera. If this raises, the scene is unchanged."""
    scene, unit = context.scene, metres_per_unit(context.scene)
    check_editable(scene)
    name, to_world = PurePath(result.photo.name).stem[:48], camera_to_world(result)
    solids = [moved(solid, to_world) for solid in result.alternatives]
    place = _free_place(context, solids[0].points.mean(axis=0) / unit, SIDESTEP / unit)

    with Transaction() as transaction:
        leave_edit_mode(context, transaction)
        collection = add_collection(context, transaction, name, "photo")
        meshes = [new_mesh(transaction, name, solid, unit) for solid in solids]
        clouds = [new_cloud(context, transaction, f"{name} Points", solid, unit) for solid in solids]
        mesh = add_object(context, transaction, name, meshes[0], None, collection)
        cloud = add_object(context, transaction, f"{name} Points", clouds[0], "cloud", collection)
        rig = add_rig(context, transaction, result.hand, collection)
        for number, (solid, *shapes) in reversed(list(enumerate(zip(solids, meshes, clouds), 1))):
            mesh.data, cloud.data = shapes
            channels = hand_channels(rig, hand_track(result, solid), unit, current_frame(scene))
            set_values(rig, {path: values[0] for path, values in channels.items()})
            for obj in (mesh, cloud, rig):
                record.remember(obj, number)
        lens = new_camera(scene, transaction, f"{name} Camera", result.photo, unit)
        camera = add_object(context, transaction, lens.name, lens, "camera", collection)
        camera.matrix_basis = Matrix(rescaled(to_world @ FLIP_VIEW, 1 / unit))
        for obj in (mesh, cloud, rig, camera):
            obj.location += place
        rig[names.SEED] = int(result.seed)
        record.save(collection, _record(result, unit, place != scene.cursor.location))

    if has_no_shot(scene):
        render_through(scene, camera)
    context.view_layer.update()
    return collection


def _free_place(context: bpy.types.Context, middle: Array, step: float) -> Vector:
    """Return the 3D cursor, or a place beside it if the object's middle would be hidden inside something there."""
    context.view_layer.update()
    survey, cursor = Survey(context), context.scene.cursor.location
    solid = np.array([has_geometry(obj) and obj.visible_get() for obj in survey.objects], bool)
    places = [cursor + Vector((step * count, 0, 0)) for count in range(MOST_SIDESTEPS)]
    return next((place for place in places if survey.gaps(np.array([middle + place] * 2))[solid].all()), cursor.copy())


def _record(result: Reconstruction, unit: float, is_aside: bool) -> record.PhotoRecord:
    aside = ["Something stands at the 3D cursor, so this is further along X."] if is_aside else []
    return record.PhotoRecord(
        count=len(result.alternatives),
        shown=1,
        seed=int(result.seed),
        hand_number=int(result.hand_number),
        hands_seen=int(result.hands_seen),
        lengths=[longest_side(solid.vertices) / unit for solid in result.alternatives],
        notes=[*result.notes, *aside],
    )
