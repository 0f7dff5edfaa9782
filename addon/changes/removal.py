"""Deleting what Handful made, without breaking anything of the user's that relies on it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import bpy

from .. import names
from .aspects import custom_properties

INTERFACE = (bpy.types.Screen, bpy.types.WorkSpace, bpy.types.WindowManager)  # an Outliner or a viewport refers to data


def is_in_use(scene: bpy.types.Scene, objects: Collection[bpy.types.Object]) -> bool:
    """Return whether anything of the user's refers to a group of objects: a child, a constraint, a driver, another
    scene.
    """
    data = [obj.data for obj in objects if obj.data]
    own = {
        *objects,
        *(getattr(block, "shape_keys", None) for block in data),
        *(obj.get(names.CARRIES) for obj in objects),
    }
    homes = {home for obj in objects for home in obj.users_collection}
    if len(homes) > 1 or any(not names.role(home) or is_shared(scene, home) for home in homes):
        return True
    users = _users(objects) - own - homes - {scene}
    return any(names.role(user) != "carrier" for user in users) or not set(objects).isdisjoint(_scene_targets(scene))


def is_shared(scene: bpy.types.Scene, collection: bpy.types.Collection) -> bool:
    """Return whether another scene has the collection too."""
    return any(collection in other.collection.children_recursive for other in bpy.data.scenes if other != scene)


def delete(objects: Collection[bpy.types.Object]) -> None:
    """Delete objects, with the data that only they use.

    A material that hands or photos share stays, with any changes to it.
    """
    data = [obj.data for obj in objects if obj.data and obj.data.users == 1]
    materials = {material for block in data for material in getattr(block, "materials", ()) if material}
    if objects:
        bpy.data.batch_remove([*objects, *data])
    for material in [material for material in materials if not material.users]:
        if names.role(material) == "studio":
            bpy.data.materials.remove(material)
        else:
            material.use_fake_user = True


def delete_if_empty(scene: bpy.types.Scene, collection: bpy.types.Collection) -> bool:
    """Returns whether it is gone. One that the user has filled, or that something refers to, becomes theirs."""
    parents = {scene, *_parents(scene, collection)}
    if collection.objects or collection.children or custom_properties(collection) or _users([collection]) - parents:
        disown([collection])
        return False
    bpy.data.collections.remove(collection)
    return True


def unlink(scene: bpy.types.Scene, collection: bpy.types.Collection) -> None:
    """Take a collection out of one scene, and leave it to the others."""
    for parent in _parents(scene, collection):
        parent.children.unlink(collection)


def disown(blocks: Iterable[bpy.types.ID]) -> None:
    """Make data-blocks the user's own."""
    for data in blocks:
        for name in [name for name in data.keys() if name.startswith(names.PREFIX)]:  # noqa: SIM118 - not a dict
            del data[name]


def _parents(scene: bpy.types.Scene, collection: bpy.types.Collection) -> list[bpy.types.Collection]:
    return [each for each in (scene.collection, *scene.collection.children_recursive) if collection in each.children[:]]


def _users(blocks: Collection[bpy.types.ID]) -> set[bpy.types.ID]:
    found = bpy.data.user_map(subset=list(blocks)).values()
    return {user for users in found for user in users if not isinstance(user, INTERFACE)}


def _scene_targets(scene: bpy.types.Scene) -> set[bpy.types.ID]:
    """Return what a scene refers to besides its objects.

    A scene is a user of all its objects, so what its markers and drivers refer to is looked up apart.
    """
    drivers = scene.animation_data.drivers if scene.animation_data else ()
    targets = {target.id for curve in drivers for variable in curve.driver.variables for target in variable.targets}
    return targets | {marker.camera for marker in scene.timeline_markers}
