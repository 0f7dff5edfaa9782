"""A set of grasps in custom properties, which Blender saves and undoes with or without the add-on.

The collection has a format version, the grasps' names, and links to the prop. Each rig in it has its grasp's number.
"""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Literal

import bpy

from ...engine.errors import HandfulError
from .. import names

VERSION = 1
ContactStyle = Literal["NONE", "MAP", "POINTS"]


@dataclass
class Entry:
    grip: str
    place: str
    hands: str  # "right hand", "left hand" or "both hands"
    figures: dict[str, float]


@dataclass
class Record:
    prop: str  # its name when the grasps were found
    entries: list[Entry]  # the best first
    reading: str
    notes: list[str]
    shown: int = 1  # counted from 1
    contact: ContactStyle = "NONE"

    def title(self, number: int) -> str:
        entry = self.entries[number - 1]
        return f"{number}. {entry.grip.capitalize()}: {entry.place}"


def load(collection: bpy.types.Collection) -> Record:
    stored = collection[names.GRASPS]
    if stored["version"] > VERSION:
        raise HandfulError(f'A newer Handful made "{collection.name}", so update Handful to work with it.')
    values = json.loads(stored["json"])
    return Record(**values | {"entries": [Entry(**entry) for entry in values["entries"]]})


def start(collection: bpy.types.Collection, record: Record, pieces: list[bpy.types.Object]) -> None:
    collection[names.GRASPS] = {"version": VERSION, "prop": {str(number): obj for number, obj in enumerate(pieces)}}
    save(collection, record)


def save(collection: bpy.types.Collection, record: Record) -> None:
    collection[names.GRASPS]["json"] = json.dumps(asdict(record))


def rename(collection: bpy.types.Collection) -> None:
    """Name a set after its prop."""
    collection.name = _usual_name(collection)
    collection[names.GRASPS]["name"] = collection.name


def has_given_name(collection: bpy.types.Collection) -> bool:
    """False of a set that the user has renamed, and of their duplicate of one."""
    return collection.name == collection[names.GRASPS].get("name", _usual_name(collection))


def _usual_name(collection: bpy.types.Collection) -> str:
    return f"{load(collection).prop[:48]} Grasps"


def all_sets(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [found for found in scene.collection.children_recursive if names.GRASPS in found and found.is_editable]


def current(context: bpy.types.Context) -> bpy.types.Collection | None:
    """The set of the active prop or hand, or else the scene's last."""
    found, active = all_sets(context.scene), context.view_layer.objects.active
    chosen = [
        collection
        for collection in found
        if active and (active.name in collection.objects or active in pieces(context.scene, collection))
    ]
    return (chosen or found or [None])[-1]


def pieces(scene: bpy.types.Scene, collection: bpy.types.Collection) -> list[bpy.types.Object]:
    """The prop's objects that are still in the scene."""
    return [obj for obj in collection[names.GRASPS]["prop"].values() if obj and obj.name in scene.objects]


def rigs(collection: bpy.types.Collection, number: int | None = None) -> list[bpy.types.Object]:
    """Those of one grasp, or of all. The user's duplicates of them are no part of the set."""
    alike = defaultdict(list)
    for obj in collection.objects:
        if names.GRASP in obj and number in (None, obj[names.GRASP]):
            alike[names.grasp(obj[names.GRASP], obj[names.GRIP], obj[names.SIDE])].append(obj)
    return [names.original(objects, name) for name, objects in alike.items()]


def skins(of_rigs: list[bpy.types.Object]) -> list[bpy.types.Object]:
    return [child for rig in of_rigs for child in rig.children if names.role(child) == "skin"]


def remaining(collection: bpy.types.Collection) -> list[int]:
    """The numbers of the grasps that the user has not deleted."""
    return sorted({rig[names.GRASP] for rig in rigs(collection)})
