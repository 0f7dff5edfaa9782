"""Where Handful's objects go."""

from __future__ import annotations

import bpy

from .. import names
from .transaction import Transaction


def add_object(
    context: bpy.types.Context,
    transaction: Transaction,
    name: str,
    data: bpy.types.ID | None,
    role: names.Role | None,
    collection: bpy.types.Collection | None = None,
) -> bpy.types.Object:
    """Add an object to a collection, and return it.

    An object with no role counts as the user's, so it can be a prop or an obstacle.
    """
    obj = transaction.created(bpy.data.objects.new(name, data))
    if role:
        obj[names.ROLE] = role
    (collection or _collection(context, transaction)).objects.link(obj)
    return obj


def add_collection(
    context: bpy.types.Context, transaction: Transaction, name: str, role: names.Role
) -> bpy.types.Collection:
    collection = transaction.created(bpy.data.collections.new(name))
    collection[names.ROLE] = role
    context.scene.collection.children.link(collection)
    return collection


def _collection(context: bpy.types.Context, transaction: Transaction) -> bpy.types.Collection:
    for layer in context.view_layer.layer_collection.children:
        hidden = layer.exclude or layer.hide_viewport or layer.collection.hide_viewport
        if names.role(layer.collection) == "collection" and not hidden and not layer.collection.library:
            return layer.collection
    return add_collection(context, transaction, "Handful", "collection")
