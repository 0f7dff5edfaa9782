"""The user's objects that go with one of Handful's hands, as a watch or a glove does."""

from __future__ import annotations

import bpy

from .. import names
from ..character.mappings import bending
from ..grasps import record
from ..takes import history
from ..takes.record import Take
from .parents import ancestors_of
from .survey import has_geometry


def wearer(obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the hand that an object hangs under or is bent by."""
    holders = (holder for each in ancestors_of(obj) for holder in (each, *bending(each)))
    return next((holder for holder in holders if names.role(holder) == "rig"), None)


def match_worn_visibility(context: bpy.types.Context, takes: list[Take]) -> list[bpy.types.Object]:
    """Hide what is worn by hands that Handful has put away, and restore the rest. Returns what this has hidden."""
    hidden, props = [], _props(context.scene, takes)
    context.view_layer.update()
    for obj in context.view_layer.objects:
        is_users = obj.is_editable and not names.role(obj) and (has_geometry(obj) or obj.type == "LIGHT")
        away = is_users and (rig := wearer(obj)) and _is_put_away(rig) and props.isdisjoint(ancestors_of(obj))
        if away and names.WORN_VISIBILITY not in obj:
            obj[names.WORN_VISIBILITY] = [obj.hide_get(), obj.hide_render]
            obj.hide_render = True
            obj.hide_set(True)
            hidden.append(obj)
        elif is_users and not away and names.WORN_VISIBILITY in obj:
            eye_off, render_off = list(obj[names.WORN_VISIBILITY])
            del obj[names.WORN_VISIBILITY]
            obj.hide_render = obj.hide_render and render_off  # the user may have shown it meanwhile
            obj.hide_set(obj.hide_get() and eye_off)
    return hidden


def _is_put_away(rig: bpy.types.Object) -> bool:
    """Return whether a hand is set aside, or is a reference grasp that is not on show."""
    return rig.hide_render and (names.GRASP in rig or (rig.hide_viewport and names.VISIBILITY in rig))


def _props(scene: bpy.types.Scene, takes: list[Take]) -> set[bpy.types.Object]:
    """Return what other hands hold, even if the user has parented it to one that is put away."""
    held = {obj for take in history.in_shot(takes) for obj in take.handled}
    return held | {obj for collection in record.all_sets(scene) for obj in record.pieces(scene, collection)}
