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
class GraspEntry:
    """What the panel shows of one grasp."""

    grip: str
    place: str
    hands: str  # "right hand", "left hand" or "both hands"
    figures: dict[str, float]


@dataclass
class GraspSetRecord:
    """What a collection stores of its set. The fields' names are the keys of its JSON."""

    prop: str  # its name when the grasps were found
    entries: list[GraspEntry]  # the best first
    reading: str
    notes: list[str]
    shown: int = 1  # counted from 1
    contact: ContactStyle = "NONE"

    def title(self, number: int) -> str:
        entry = self.entries[number - 1]
        return f"{number}. {entry.grip.capitalize()}: {entry.place}"


def load(collection: bpy.types.Collection) -> GraspSetRecord:
    stored = collection[names.GRASPS]
    if stored["version"] > VERSION:
        raise HandfulError(f'A newer Handful made "{collection.name}", so update Handful to work with it.')
    values = json.loads(stored["json"])
    return GraspSetRecord(**values | {"entries": [GraspEntry(**entry) for entry in values["entries"]]})


def start(collection: bpy.types.Collection, record: GraspSetRecord, pieces: list[bpy.types.Object]) -> None:
    """Mark a collection as a set of grasps of the prop that `pieces` make up."""
    collection[names.GRASPS] = {"version": VERSION, "prop": {str(number): obj for number, obj in enumerate(pieces)}}
    save(collection, record)


def save(collection: bpy.types.Collection, record: GraspSetRecord) -> None:
    collection[names.GRASPS]["json"] = json.dumps(asdict(record))


def rename(collection: bpy.types.Collection) -> None:
    """Name a set after its prop."""
    collection.name = _usual_name(collection)
    collection[names.GRASPS]["name"] = collection.name


def has_given_name(collection: bpy.types.Collection) -> bool:
    """Return whether the set still has the name that Handful gave it, which a user's duplicate has not."""
    return collection.name == collection[names.GRASPS].get("name", _usual_name(collection))


def _usual_name(collection: bpy.types.Collection) -> str:
    return f"{load(collection).prop[:48]} Grasps"


def all_sets(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [found for found in scene.collection.children_recursive if names.GRASPS in found and found.is_editable]


def current(context: bpy.types.Context) -> bpy.types.Collection | None:
    """Return the set of the active prop or hand, or else the scene's last, or None."""
    found, active = all_sets(context.scene), context.view_layer.objects.active
    chosen = [
        collection
        for collection in found
        if active and (active.name in collection.objects or active in pieces(context.scene, collection))
    ]
    return (chosen or found or [None])[-1]


def pieces(scene: bpy.types.Scene, collection: bpy.types.Collection) -> list[bpy.types.Object]:
    """Return the prop's objects that are still in the scene."""
    return [obj for obj in collection[names.GRASPS]["prop"].values() if obj and obj.name in scene.objects]


def rigs(collection: bpy.types.Collection, number: int | None = None) -> list[bpy.types.Object]:
    """Return the rigs of one grasp, or of all, without the user's duplicates of them."""
    alike = defaultdict(list)
    for obj in collection.objects:
        if names.GRASP in obj and number in (None, obj[names.GRASP]):
            alike[names.grasp(obj[names.GRASP], obj[names.GRIP], obj[names.SIDE])].append(obj)
    return [names.original(objects, name) for name, objects in alike.items()]


def skins(of_rigs: list[bpy.types.Object]) -> list[bpy.types.Object]:
    return [child for rig in of_rigs for child in rig.children if names.role(child) == "skin"]


def remaining(collection: bpy.types.Collection) -> list[int]:
    """Return the numbers of the grasps that the user has not deleted."""
    return sorted({rig[names.GRASP] for rig in rigs(collection)})
