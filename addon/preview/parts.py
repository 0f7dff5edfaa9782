"""The lights, furniture, camera and sky that Set Up Preview adds, and telling them from the user's own."""

from __future__ import annotations

from collections import defaultdict

import bpy

from .. import names
from ..bake.collection import add_object
from ..bake.transaction import Transaction
from ..changes.aspects import Aspect
from ..changes.checksums import changes, remember
from ..changes.removal import is_in_use
from .camera import LENS_MM, View
from .studio import SUNS, new_sky, new_sun, plain_material

COLLECTION = "Handful Preview"
STUDIO: names.Role = "studio"  # with a role, nothing here is a prop or an obstacle
LIGHTS = {**SUNS, "Fill": (View(55, 20), 0.6, 60)}  # the user's world may be dark
COLOURS = {"Table": (0.17, 0.18, 0.19), "Floor": (0.06, 0.07, 0.09)}  # dark, since a prop with no material is white


def add_part(
    context: bpy.types.Context, transaction: Transaction, part: str, collection: bpy.types.Collection
) -> bpy.types.Object:
    name = _name(part)
    if part in LIGHTS:
        data = transaction.created(new_sun(name, *LIGHTS[part][1:]))
    elif part in COLOURS:
        data = transaction.created(bpy.data.meshes.new(name))
        data.materials.append(transaction.created(plain_material(name, COLOURS[part], roughness=0.9)))
        data.materials[0][names.ROLE] = STUDIO
    else:
        data = transaction.created(bpy.data.cameras.new(name))
        data.lens = LENS_MM
    obj = add_object(context, transaction, name, data, STUDIO, collection)
    obj[names.PART], obj.hide_select = part, part in COLOURS  # a click beside the prop should select nothing
    remember(obj)
    return obj


def add_sky(transaction: Transaction) -> bpy.types.World:
    sky = transaction.created(new_sky())
    sky[names.ROLE] = STUDIO
    remember(sky)
    return sky


def find_collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    return names.original(_collections(scene), COLLECTION)


def find_parts(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Return the objects by part. One that the user has moved out of the collection counts only under its own name."""
    collection, alike = find_collection(scene), defaultdict(list)
    members = set(collection.objects) if collection else set()
    for obj in _marked(scene):
        if obj in members or obj.name == _name(obj[names.PART]):
            alike[obj[names.PART]].append(obj)
    return {part: names.original(objects, _name(part)) for part, objects in alike.items()}


def duplicates(scene: bpy.types.Scene) -> list[bpy.types.ID]:
    """Return the user's copies of the parts and of their collection, which have Handful's custom properties too."""
    originals = {find_collection(scene), *find_parts(scene).values()}
    return [data for data in (*_marked(scene), *_collections(scene)) if data not in originals]


def part_changes(obj: bpy.types.Object) -> set[Aspect]:
    return changes(obj, _rebuild_part)


def is_worked_on(scene: bpy.types.Scene, obj: bpy.types.Object) -> bool:
    return bool(part_changes(obj)) or is_in_use(scene, [obj])


def is_changed(sky: bpy.types.World) -> bool:
    return bool(changes(sky, lambda transaction, _: add_sky(transaction)))


def _name(part: str) -> str:
    return f"Preview {part}"


def _collections(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [child for child in scene.collection.children_recursive if names.role(child) == STUDIO and not child.library]


def _marked(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [obj for obj in scene.objects if names.PART in obj and not obj.library]


def _rebuild_part(transaction: Transaction, obj: bpy.types.Object) -> bpy.types.Object:
    """Return a part as Handful made it. Its place and its shape depended on the shot, so they are the object's."""
    twin = add_part(bpy.context, transaction, obj[names.PART], bpy.context.scene.collection)
    twin.matrix_basis = obj.matrix_basis
    if obj.type == "MESH":
        faces = [polygon.vertices[:] for polygon in obj.data.polygons]
        twin.data.from_pydata([vertex.co for vertex in obj.data.vertices], [], faces)
    return twin
