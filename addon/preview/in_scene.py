"""A camera, lights and a table in the user's own scene. Their render settings, lights and world stay as they are."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import bpy
from mathutils import Matrix

from ...engine.arrays import Array
from .. import names
from ..bake.collection import add_collection, add_object
from ..bake.journal import Journal
from ..curves import action_of
from ..scene.linked import check_editable
from ..scene.units import at_scene_frame, metres_per_unit
from .camera import LENS_MM, View, face, fit
from .footage import Footage, read_footage
from .furniture import Quads, furniture
from .studio import SUNS, new_sky, new_sun, plain_material

STUDIO: names.Role = "studio"  # with a role, nothing here is a prop or an obstacle
LIGHTS = {**SUNS, "Fill": (View(55, 20), 0.6, 60)}  # the user's world may be dark
COLOURS = {"Table": (0.17, 0.18, 0.19), "Floor": (0.06, 0.07, 0.09)}  # dark, since a prop with no material is white
CAMERA_SIZE = 0.15  # metres, in the viewport


def set_up(context: bpy.types.Context) -> list[str]:
    """Add what is missing, and fit all of it to the shot. Returns notes for the user."""
    scene = context.scene
    check_editable(scene)
    with at_scene_frame(context, scene.frame_current):
        footage = read_footage(context)
        pieces = furniture(context, footage)
    with Journal() as journal:
        studio = Studio(context, journal)
        for name, (view, strength, width) in LIGHTS.items():
            sun = studio.part(name, partial(new_sun, strength=strength, degrees=width))
            studio.place_light(sun, view.turned(footage.performer.heading), footage)
        for name, quads in pieces.items():
            studio.reshape(studio.part(name, partial(_new_mesh, journal, COLOURS[name])), quads)
        notes = studio.aim(studio.part("Camera", _new_camera), footage)
        if scene.world is None:
            sky = journal.created(new_sky())
            sky[names.ROLE] = STUDIO
            journal.set(scene, "world", sky)
    _delete([obj for name, obj in studio.parts.items() if name in COLOURS and name not in pieces])
    context.view_layer.update()
    if any(marker.camera for marker in scene.timeline_markers):
        notes.append("Markers on the timeline switch cameras, and so overrule the preview's.")
    return notes


def take_down(scene: bpy.types.Scene) -> None:
    """A collection in which the user has put things of their own stays, as theirs."""
    collection = _collection(scene)
    parts = list(_parts(scene).values())
    if collection and (scene.camera is None or scene.camera in parts):
        scene.camera = scene.objects.get(collection.get(names.OWN_CAMERA, ""))
    _delete(parts)
    if scene.world and names.role(scene.world) == STUDIO and scene.world.users == 1:
        bpy.data.worlds.remove(scene.world)
    if collection and (collection.objects or collection.children):
        del collection[names.ROLE]
    elif collection:
        bpy.data.collections.remove(collection)


class Studio:
    def __init__(self, context: bpy.types.Context, journal: Journal) -> None:
        self.context, self.journal, self.unit = context, journal, metres_per_unit(context.scene)
        self.collection = _collection(context.scene) or add_collection(context, journal, "Handful Preview", STUDIO)
        self.parts = _parts(context.scene)

    def part(self, name: str, new_data: Callable[[str], bpy.types.ID]) -> bpy.types.Object:
        if name not in self.parts:
            data = self.journal.created(new_data(f"Preview {name}"))
            obj = self.parts[name] = add_object(self.context, self.journal, data.name, data, STUDIO, self.collection)
            obj[names.PART], obj.hide_select = name, obj.type == "MESH"  # a click beside the prop should select nothing
        return self.parts[name]

    def place_light(self, sun: bpy.types.Object, direction: Array, footage: Footage) -> None:
        face(sun, direction)
        sun.location = (footage.points.mean(axis=0) + 2 * footage.performer.size * direction) / self.unit

    def reshape(self, obj: bpy.types.Object, quads: Quads) -> None:
        vertices, faces = quads
        middle = vertices.mean(axis=0)
        obj.data.clear_geometry()
        obj.data.from_pydata(((vertices - middle) / self.unit).tolist(), [], faces.tolist())
        obj.matrix_world = Matrix.Translation(middle / self.unit)

    def aim(self, camera: bpy.types.Object, footage: Footage) -> list[str]:
        scene = self.context.scene
        if scene.camera and scene.camera != camera:
            self.collection[names.OWN_CAMERA] = scene.camera.name
        self.journal.set(scene, "camera", camera)
        if action_of(camera) or camera.constraints or camera.parent:
            return [f'"{camera.name}" has keys, constraints or a parent of yours, so it was not moved.']
        camera.data.display_size = CAMERA_SIZE * footage.performer.size / self.unit
        fit(camera, footage.view.turned(footage.performer.heading), footage.points / self.unit, camera.data.lens)
        return []


def _collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    found = (child for child in scene.collection.children_recursive if names.role(child) == STUDIO)
    return next((child for child in found if not child.library), None)


def _parts(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Of a part and the user's copies of it, the first by name."""
    found = sorted((obj for obj in scene.objects if names.PART in obj and not obj.library), key=lambda obj: obj.name)
    return {obj[names.PART]: obj for obj in reversed(found)}


def _new_camera(name: str) -> bpy.types.Camera:
    camera = bpy.data.cameras.new(name)
    camera.lens = LENS_MM
    return camera


def _new_mesh(journal: Journal, colour: tuple[float, float, float], name: str) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.materials.append(journal.created(plain_material(name, colour, roughness=0.9)))
    mesh.materials[0][names.ROLE] = STUDIO
    return mesh


def _delete(objects: list[bpy.types.Object]) -> None:
    data = [obj.data for obj in objects if obj.data.users == 1]
    materials = {material for block in data for material in getattr(block, "materials", ()) if material}
    own = [material for material in materials if names.role(material) == STUDIO and material.users == 1]
    if objects:
        bpy.data.batch_remove([*objects, *data, *own])
