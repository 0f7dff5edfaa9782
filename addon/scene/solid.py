"""Which objects are surfaces that a hand can touch, and which only help to shape them."""

from __future__ import annotations

import bpy

from .survey import has_geometry


def solid_pieces(objects: list[bpy.types.Object], selection: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the selection, and the other objects that a render shows.

    A cutter or a bone's widget is left out, even if it was hidden in the viewport alone.
    """
    found = [obj for obj in objects if has_geometry(obj) and (obj in selection or _renders(obj))]
    if hidden := {obj for obj in found if obj not in selection and not obj.visible_get()}:
        hidden &= {aid for obj in bpy.context.scene.objects for aid in _aids(obj)}
    return [obj for obj in found if obj not in hidden]


def _aids(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [*modifier_targets(obj), *(bone.custom_shape for bone in (obj.pose.bones if obj.pose else ()))]


def _renders(obj: bpy.types.Object) -> bool:
    """Return whether it is solid and turned on for renders, as is one of its collections with all those above that."""

    def holds(collection: bpy.types.Collection) -> bool:
        return not collection.hide_render and (collection in homes or any(map(holds, collection.children)))

    homes = obj.users_collection
    return not obj.hide_render and obj.display_type != "WIRE" and holds(bpy.context.scene.collection)


def modifier_targets(obj: bpy.types.Object) -> list[bpy.types.Object]:
    fields = ("object", "mirror_object", "offset_object", "origin")
    targets = [getattr(modifier, field, None) for modifier in obj.modifiers for field in fields]
    for modifier in obj.modifiers:
        if modifier.type == "BOOLEAN" and modifier.operand_type == "COLLECTION" and modifier.collection:
            targets += modifier.collection.all_objects
    return [target for target in targets if isinstance(target, bpy.types.Object)]
