"""Takes in a scene's custom properties, which Blender saves and undoes with or without the add-on.

Each take is a format version, a JSON text, and the data-blocks to which that text refers by number.
"""

from __future__ import annotations

import json
from dataclasses import fields
from typing import Any

import bpy

from ...engine.errors import HandfulError
from .. import names
from ..curves import first_slot
from .placement import follow_parents
from .record import Actor, Binding, Hold, KeptJoint, KeyedBeat, KeyedStep, Take, Thing
from .timing import follow_retiming
from .upgrade import from_version_1

VERSION = 2
RECORDS = {record.__name__: record for record in (Take, Actor, Binding, Hold, KeyedBeat, KeyedStep, KeptJoint, Thing)}


def load(scene: bpy.types.Scene) -> list[Take]:
    """Return the scene's takes, in the order in which they came into the shot, when and where they now play."""
    takes = [_decode(entry) for entry in scene.get(names.TAKES, ())]
    for binding in (each for take in takes for each in take.bindings if not each.slot):  # of a Blender without slots
        binding.slot, binding.before_slot = (
            first_slot(binding.action),
            binding.before_slot or first_slot(binding.before),
        )
    follow_retiming(takes)
    follow_parents(scene, takes)
    return takes


def save(scene: bpy.types.Scene, takes: list[Take]) -> None:
    present = set(scene.objects)
    scene[names.TAKES] = [_encode(take, present) for take in takes]


def stamp(scene: bpy.types.Scene) -> int:
    """Return a number that changes whenever the scene's takes do."""
    return hash(tuple(entry.get("json") for entry in scene.get(names.TAKES, ())))


def _encode(take: Take, present: set[bpy.types.Object]) -> dict[str, Any]:
    numbers: dict[bpy.types.ID, str] = {}

    def plain(value: Any) -> dict[str, Any] | None:
        if isinstance(value, bpy.types.Object) and value not in present:
            return None  # a link would keep a deleted object in the file for ever
        if isinstance(value, bpy.types.ID):
            return {"$link": numbers.setdefault(value, str(len(numbers)))}
        return {"$record": type(value).__name__, **vars(value)}

    text = json.dumps(take, default=plain)
    return {"version": VERSION, "json": text, "links": {number: data for data, number in numbers.items()}}


def _decode(entry: Any) -> Take:
    if entry["version"] > VERSION:
        raise HandfulError("A newer Handful made this scene's takes, so update Handful to add to them.")
    links, text = entry["links"], entry["json"]

    def revive(value: dict[str, Any]) -> Any:
        if "$link" in value:
            return links.get(value["$link"])
        if record := RECORDS.get(value.get("$record", "")):
            return record(**{field.name: value[field.name] for field in fields(record) if field.name in value})
        return value

    return json.loads(from_version_1(text, links) if entry["version"] == 1 else text, object_hook=revive)
