"""A camera, lights and a table in the user's own scene. Their render settings, lights and world stay as they are."""

from __future__ import annotations

import bpy
from mathutils import Matrix

from ...engine.arrays import Array
from .. import names
from ..bake.collection import add_collection
from ..bake.transaction import Transaction
from ..changes.checksums import remember
from ..changes.removal import delete, delete_if_empty, disown, is_shared, unlink
from ..curves import action_of, tracks_of
from ..scene.linked import check_editable
from ..scene.units import at_scene_frame, metres_per_unit
from .camera import face, fit, front_view
from .footage import Footage, scene_footage
from .furniture import Quads, furniture
from .parts import (
    COLLECTION,
    COLOURS,
    LIGHTS,
    STUDIO,
    add_part,
    add_sky,
    duplicates,
    find_collection,
    find_parts,
    is_changed,
    is_worked_on,
    part_changes,
)

CAMERA_SIZE = 0.15  # metres, in the viewport


def set_up(context: bpy.types.Context) -> list[str]:
    """Add what is missing, and fit all of it to the shot. Returns notes for the user."""
    scene = context.scene
    check_editable(scene)
    with at_scene_frame(context, scene.frame_current):
        footage = scene_footage(context)
        pieces = furniture(context, footage)
        direction = front_view(scene, footage).turned(footage.performer.heading)
    with Transaction() as transaction:
        studio = Studio(context, transaction)
        for name, (view, *_) in LIGHTS.items():
            studio.place_light(name, view.turned(footage.performer.heading), footage)
        for name, quads in pieces.items():
            studio.reshape(name, quads)
        notes = studio.aim(direction, footage)
        if scene.world is None:
            transaction.set(scene, "world", add_sky(transaction))
    needless = [obj for name, obj in studio.parts.items() if name in COLOURS and name not in pieces]
    delete([obj for obj in needless if not is_worked_on(scene, obj)])
    disown(duplicates(scene))
    context.view_layer.update()
    if any(marker.camera for marker in scene.timeline_markers):
        notes.append("Markers on the timeline switch cameras, and so overrule the preview's.")
    return notes


def take_down(scene: bpy.types.Scene) -> list[str]:
    """Delete what the user has not worked on. The rest becomes theirs, and its names are returned."""
    collection, parts = find_collection(scene), list(find_parts(scene).values())
    if collection is None:
        return []
    own_camera = _own_camera(scene, collection)
    if scene.camera is None or (scene.camera in parts and own_camera):
        scene.camera = own_camera
    if is_shared(scene, collection):
        unlink(scene, collection)
        scene.camera = scene.camera if scene.camera in scene.objects[:] else None
        return []
    kept = [obj for obj in parts if is_worked_on(scene, obj)]
    disown([*duplicates(scene), *kept])
    delete([obj for obj in parts if obj not in kept])
    if (sky := scene.world) and names.role(sky) == STUDIO and is_changed(sky):
        disown([sky])
        kept.append(sky)
    elif sky and names.role(sky) == STUDIO:
        scene.world = None
        bpy.data.batch_remove([] if sky.users else [sky])
    delete_if_empty(scene, collection)
    return [data.name for data in kept]


def _own_camera(scene: bpy.types.Scene, collection: bpy.types.Collection) -> bpy.types.Object | None:
    camera = collection.get(names.OWN_CAMERA, "")
    return scene.objects.get(camera) if isinstance(camera, str) else camera if camera in scene.objects[:] else None


class Studio:
    """Fits the parts to a shot. One that the user has moved or reshaped is left as it is, except for the camera."""

    def __init__(self, context: bpy.types.Context, transaction: Transaction) -> None:
        self.context, self.transaction, self.unit = context, transaction, metres_per_unit(context.scene)
        self.collection = find_collection(context.scene) or add_collection(context, transaction, COLLECTION, STUDIO)
        self.parts = find_parts(context.scene)

    def part(self, name: str) -> bpy.types.Object:
        if name not in self.parts:
            self.parts[name] = add_part(self.context, self.transaction, name, self.collection)
        return self.parts[name]

    def place_light(self, name: str, direction: Array, footage: Footage) -> None:
        sun = self.part(name)
        if not _is_rigged(sun) and "placement" not in part_changes(sun):
            face(sun, direction)
            sun.location = (footage.points.mean(axis=0) + 2 * footage.performer.size * direction) / self.unit
            remember(sun, ["placement"])

    def reshape(self, name: str, quads: Quads) -> None:
        obj, (vertices, faces) = self.part(name), quads
        if _is_rigged(obj) or obj.children or obj.data.shape_keys or part_changes(obj) & {"placement", "geometry"}:
            return
        if obj.data.users > 1:  # a linked duplicate keeps its shape
            self.transaction.set(obj, "data", self.transaction.created(obj.data.copy()))
        middle = vertices.mean(axis=0)
        obj.data.clear_geometry()
        obj.data.from_pydata(((vertices - middle) / self.unit).tolist(), [], faces.tolist())
        obj.matrix_world = Matrix.Translation(middle / self.unit)
        remember(obj, ["placement", "geometry"])

    def aim(self, direction: Array, footage: Footage) -> list[str]:
        scene, camera = self.context.scene, self.part("Camera")
        if scene.camera and scene.camera != camera:
            self.collection[names.OWN_CAMERA] = scene.camera
        self.transaction.set(scene, "camera", camera)
        if _is_rigged(camera):
            return [f'"{camera.name}" has keys, constraints or a parent of yours, so it was not moved.']
        camera.data.display_size = CAMERA_SIZE * footage.performer.size / self.unit
        fit(camera, direction, footage.points / self.unit, camera.data.lens)
        remember(camera, ["placement"])
        return []


def _is_rigged(obj: bpy.types.Object) -> bool:
    return bool(action_of(obj) or tracks_of(obj) or obj.constraints or obj.parent)
