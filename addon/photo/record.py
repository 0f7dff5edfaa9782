"""A reconstruction in custom properties, which Blender saves and undoes with or without the add-on.

The collection has a format version and says which alternative is shown. The mesh and the point cloud each link to
all their alternatives' data, and the rig has all its poses. No object is linked to, so a deleted one is gone.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields

import bpy
from mathutils import Matrix

from ...engine.errors import HandfulError
from .. import names
from ..scene.bones import bone_names, given_names

VERSION = 1


@dataclass
class PhotoRecord:
    count: int  # of alternatives
    shown: int  # counted from 1
    seed: int
    hand_number: int
    hands_seen: int
    lengths: list[float]  # each alternative's longest side, in Blender units
    notes: list[str]


def load(collection: bpy.types.Collection) -> PhotoRecord:
    entry = collection[names.PHOTO]
    if entry["version"] > VERSION:
        raise HandfulError(f'A newer Handful made "{collection.name}", so update Handful to work with it.')
    values = json.loads(entry["json"])
    return PhotoRecord(**{field.name: values[field.name] for field in fields(PhotoRecord)})


def save(collection: bpy.types.Collection, record: PhotoRecord) -> None:
    collection[names.PHOTO] = {"version": VERSION, "json": json.dumps(asdict(record))}


def current(context: bpy.types.Context) -> bpy.types.Collection | None:
    """Return the active object's reconstruction if that is selected, or else the scene's last, or None."""
    found = [
        collection
        for collection in context.scene.collection.children_recursive
        if names.PHOTO in collection and collection.objects and collection.is_editable
    ]
    active = context.view_layer.objects.active
    chosen = [
        collection for collection in found if active and active.name in collection.objects and active.select_get()
    ]
    return (chosen or found or [None])[-1]


def member(collection: bpy.types.Collection, role: names.Role | None) -> bpy.types.Object | None:
    """Return the collection's first object with this role, and so never a duplicate. The mesh's role is None."""
    made = (obj for obj in collection.objects if role or names.ALTERNATIVES in obj)
    return next((obj for obj in made if names.role(obj) == role), None)


def remember(obj: bpy.types.Object, number: int) -> None:
    """Store what the object now shows as one of its alternatives."""
    if names.ALTERNATIVES not in obj:
        obj[names.ALTERNATIVES] = {}
    obj[names.ALTERNATIVES][str(number)] = _pose(obj) if obj.pose else obj.data


def show(collection: bpy.types.Collection, number: int) -> None:
    """Switch to an alternative, counted from 1. Each keeps the user's edits, and duplicates are left alone."""
    record = load(collection)
    if not 1 <= number <= record.count:
        raise HandfulError(f"There is no alternative {number}, so choose from 1 to {record.count}.")
    for obj in filter(None, (member(collection, role) for role in (None, "cloud", "rig"))):
        stored = obj.get(names.ALTERNATIVES)
        if stored and obj.pose:
            remember(obj, record.shown)
            _set_pose(obj, stored[str(number)])
        elif stored and obj.data in stored.values() and stored.get(str(number)):
            obj.data = stored[str(number)]
    record.shown = number
    save(collection, record)


def _pose(rig: bpy.types.Object) -> dict[str, list[list[float]]]:
    return {name: [list(row) for row in bone.matrix_basis] for name, bone in _bones(rig).items()}


def _set_pose(rig: bpy.types.Object, pose: dict[str, list[list[float]]]) -> None:
    for name, bone in _bones(rig).items():
        if name in pose:
            bone.matrix_basis = Matrix(pose[name])


def _bones(rig: bpy.types.Object) -> dict[str, bpy.types.PoseBone]:
    """Return the pose bones by the names that Handful gave them, and the user's own bones by theirs."""
    given = dict(zip(bone_names(rig).values(), given_names(rig)))
    return {given.get(bone.name, bone.name): bone for bone in rig.pose.bones}
