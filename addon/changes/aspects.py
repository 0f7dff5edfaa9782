"""A data-block's state as plain values, in aspects that can be compared one by one."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, Literal

import bpy
import numpy as np

from .. import names
from ..curves import action_of

Aspect = Literal["name", "placement", "action", "constraints", "settings", "materials", "geometry", "data"]
# The plain properties with their defaults, then the names of links to data-blocks, of structs and of lists.
Properties = tuple[list[tuple[str, object]], list[str], list[str], list[str]]

DECIMALS = 4  # to which settings are compared, since a bone's roll differs in its last digits between machines
# How the names of properties begin that are no work of the user's, or that have an aspect of their own.
# A shape key's "value" is among them, since drivers set MANO's.
IGNORED = (
    *("active", "is_", "select", "show_", "hide", "tag", "display_", "empty_display", "paint_", "texspace_"),
    *("use_extra_user", "use_nodes", "name", "width", "height", "dimensions", "data"),
    *("matrix", "location", "rotation_", "head", "tail", "persistent_uid", "clip_", "bl_", "value"),
)
# Blender 5 changed the defaults of these properties and shader inputs, so older files seem to have them set.
REDEFINED = ("subsurface_method", "Subsurface Scale", "use_backface_culling_lightprobe_volume")
NESTED = {"dof", "pose", "node_tree", "shape_keys", "asset_data", "rigid_body", "color"}
CYCLES = "cycles"  # its settings are an add-on's, which Blender also fills with defaults when it opens a file
LISTS = {
    *("modifiers", "particle_systems", "background_images", "bones", "collections", "key_blocks"),
    *("nodes", "inputs", "links"),
}
# By an attribute's type: the field that holds its values, how many each has, and their type.
FIELDS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, bool),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
}


def aspects_of(data: bpy.types.ID) -> dict[Aspect, Callable[[], object]]:
    """Return a function that reads each aspect of an object, or of any other data-block."""
    if not isinstance(data, bpy.types.Object):
        return {"name": lambda: names.stem(data.name), "data": lambda: settings(data)}
    owners = (data, *(data.pose.bones if data.pose else ()))
    return {
        "name": lambda: [names.stem(block.name) for block in (data, data.data) if block],
        "placement": lambda: _rounded(data.matrix_basis),
        "action": lambda: action_of(data) is not None,
        "constraints": lambda: [settings(constraint) for owner in owners for constraint in owner.constraints],
        "settings": lambda: settings(data, ignored=("scale", "action")),
        "materials": lambda: [(slot.link, _material(slot.material)) for slot in data.material_slots],
        "geometry": lambda: _geometry(data),
        "data": lambda: settings(data.data) if data.data else None,
    }


def settings(owner: Any, ignored: tuple[str, ...] = ()) -> dict[str, object]:
    """Return the properties of a struct that are not at their defaults, with its custom properties."""
    rna = owner.bl_rna
    of_an_add_on = isinstance(owner, bpy.types.PropertyGroup) or not hasattr(bpy.types, rna.identifier)
    plain, pointers, nested, lists = (
        _properties(rna.properties) if of_an_add_on else _built_in_properties(rna.identifier)
    )
    found: dict[str, object] = {
        name: value
        for name, default in plain
        if name not in ignored and (value := _plain(getattr(owner, name))) != default
    }
    found |= {name: True for name in pointers if name not in ignored and isinstance(getattr(owner, name), bpy.types.ID)}
    for name in (*nested, CYCLES):
        if (inner := getattr(owner, name, None)) and (values := settings(inner)):
            found[name] = values
    for name in lists:
        if items := [settings(item) for item in getattr(owner, name) if getattr(item, "name", "") not in REDEFINED]:
            found[name] = sorted(items, key=repr) if name == "nodes" else items
    if animation := getattr(owner, "animation_data", None):
        parts = {
            "drivers": [curve.driver.expression for curve in animation.drivers],
            "tracks": len(animation.nla_tracks),
            "action": bool(animation.action),
        }
        found |= {name: part for name, part in parts.items() if part and name not in ignored}
    if isinstance(owner, bpy.types.ID | bpy.types.Bone | bpy.types.PoseBone):
        found |= {f"[{name}]": True for name in custom_properties(owner)}
    return found


def custom_properties(owner: Any) -> list[str]:
    """Return the user's own custom properties.

    Blender makes an empty group whenever an add-on's settings are looked at.
    """
    filled = (name for name, value in owner.items() if not hasattr(value, "keys") or _has_values(value))
    return sorted(name for name in filled if not name.startswith(names.PREFIX) and name != CYCLES)


def _has_values(group: Any) -> bool:
    return isinstance(group, bpy.types.ID) or any(not hasattr(v, "keys") or _has_values(v) for v in group.values())


@cache
def _built_in_properties(struct: str) -> Properties:
    return _properties([entry for entry in getattr(bpy.types, struct).bl_rna.properties if not entry.is_runtime])


def _properties(entries: Iterable[bpy.types.Property]) -> Properties:
    entries = [entry for entry in entries if not entry.identifier.startswith(IGNORED + REDEFINED)]
    pointers = [entry for entry in entries if entry.type == "POINTER"]
    editable = [entry for entry in entries if entry.type not in {"POINTER", "COLLECTION"} and not entry.is_readonly]
    return (
        [(e.identifier, _plain(_default(e))) for e in editable],
        [e.identifier for e in pointers if not e.is_readonly and e.identifier not in NESTED],
        [entry.identifier for entry in pointers if entry.identifier in NESTED],
        [entry.identifier for entry in entries if entry.type == "COLLECTION" and entry.identifier in LISTS],
    )


def _default(entry: bpy.types.Property) -> Any:
    if entry.is_enum_flag:
        return entry.default_flag
    return entry.default_array if getattr(entry, "is_array", False) else entry.default


def _plain(value: Any) -> object:
    if isinstance(value, float):
        return round(value, DECIMALS) + 0.0  # which turns -0.0 into 0.0
    if isinstance(value, str | int | bytes):
        return value
    return sorted(value) if isinstance(value, set) else [_plain(each) for each in value]


def _rounded(values: Any) -> list[Any]:
    return (np.round(np.array(values, float), DECIMALS) + 0.0).tolist()


def _material(material: bpy.types.Material | None) -> object:
    """Return what identifies a material.

    The preview's materials each belong to one object. The others are shared, and outlive it.
    """
    if material and names.role(material) == "studio":
        return names.stem(material.name), settings(material)
    return material and material.name


def _geometry(obj: bpy.types.Object) -> object:
    if obj.type == "ARMATURE":
        return [
            (b.name, b.parent and b.parent.name, _rounded([*b.matrix_local.col, (*b.tail_local, 1)]))
            for b in obj.data.bones
        ]
    digest = hashlib.sha256()
    for chunk in _attributes(obj.data) if obj.type in {"MESH", "POINTCLOUD"} else ():
        digest.update(chunk)
    if obj.vertex_groups:
        weights = [(member.group, member.weight) for vertex in obj.data.vertices for member in vertex.groups]
        digest.update(repr([group.name for group in obj.vertex_groups]).encode() + np.array(weights).tobytes())
    for key in obj.data.shape_keys.key_blocks if obj.type == "MESH" and obj.data.shape_keys else ():
        digest.update(key.name.encode() + _read(key.data, "co", 3, np.float32).tobytes())
    return digest.hexdigest()


def _attributes(data: bpy.types.Mesh | bpy.types.PointCloud) -> Iterator[bytes]:
    """Yield a mesh's attributes, less the selection and the like. Blender adds and drops flags that are all off."""
    for attribute in sorted(data.attributes, key=lambda attribute: attribute.name):
        if attribute.name.startswith(".") and attribute.name != ".corner_vert":
            continue
        if attribute.data_type not in FIELDS:
            yield attribute.name.encode()
        elif (values := _read(attribute.data, *FIELDS[attribute.data_type])).any() or values.dtype != bool:
            yield attribute.name.encode() + values.tobytes()


def _read(items: Any, field: str, width: int, kind: Any) -> np.ndarray:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(field, values)
    return values
