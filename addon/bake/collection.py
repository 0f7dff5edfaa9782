"""Where Handful's objects go."""

from __future__ import annotations

import bpy

from .. import names
from .journal import Journal


def add_object(
    context: bpy.types.Context, journal: Journal, name: str, data: bpy.types.ID | None, role: names.Role
) -> bpy.types.Object:
    obj = journal.created(bpy.data.objects.new(name, data))
    obj[names.ROLE] = role
    _collection(context, journal).objects.link(obj)
    return obj


def _collection(context: bpy.types.Context, journal: Journal) -> bpy.types.Collection:
    for layer in context.view_layer.layer_collection.children:
        hidden = layer.exclude or layer.hide_viewport or layer.collection.hide_viewport
        if names.role(layer.collection) == "collection" and not hidden and not layer.collection.library:
            return layer.collection
    collection = journal.created(bpy.data.collections.new("Handful"))
    collection[names.ROLE] = "collection"
    context.scene.collection.children.link(collection)
    return collection
