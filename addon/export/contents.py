"""Which objects go into a file, and which frames."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Literal

import bpy

from ...engine.errors import HandfulError
from ...engine.formats import listed
from .. import names
from ..character.layer import transferred
from ..curves import action_of, playing_strips
from ..grasps import record as grasps
from ..scene.prop import is_shown
from ..scene.survey import has_geometry
from ..scene.units import time_stretch
from ..scene.view import camera_of
from ..takes import history, store

Objects = Literal["HANDFUL", "SELECTED", "SCENE"]
Frames = Literal["CLIPS", "SCENE", "CURRENT"]

AIDS = {"performer", "carrier", "studio", "comparison"}  # the roles of what only helps to make a shot
NOTHING = {
    "HANDFUL": "There is nothing to export yet, so generate a clip or select some objects.",
    "SELECTED": "There is nothing to export, so select a mesh or an armature.",
    "SCENE": "There is nothing to export, since the scene shows no mesh or armature.",
}


def chosen_objects(context: bpy.types.Context, choice: Objects) -> tuple[list[bpy.types.Object], list[str]]:
    """Return the objects, and a note on any that were selected in vain."""
    layer = context.view_layer.objects
    wanted = list(layer if choice == "SCENE" else layer.selected)
    characters = [obj for obj in layer if obj.type == "ARMATURE" and transferred(obj)]
    found = with_belongings(context, [*wanted, *handiwork(context), *characters] if choice == "HANDFUL" else wanted)
    cameras = {camera_of(obj) for obj in found} - {None, *found}  # first-person arms are nothing without theirs
    found += sorted(cameras, key=lambda obj: obj.name_full)
    if not any(has_geometry(obj) or obj.type == "ARMATURE" for obj in found):
        raise HandfulError(NOTHING[choice])
    unfit = [f'"{obj.name}"' for obj in wanted if not _has_counterpart(obj) and not names.role(obj)]
    note = "Only surfaces, armatures, empties and cameras are exported, so the file lacks {}."
    return found, [note.format(listed(unfit))] if unfit and choice != "SCENE" else []


def handiwork(context: bpy.types.Context) -> list[bpy.types.Object]:
    """Return the hands that Handful has made and that are in the shot, and what they hold. Some of it may be hidden."""
    takes = history.in_shot(store.load(context.scene))
    props = [obj for take in takes for obj in take.handled]
    for collection in grasps.all_sets(context.scene):
        if any(map(_is_seen, grasps.skins(grasps.rigs(collection)))):
            props += grasps.pieces(context.scene, collection)
    made = [obj for obj in context.view_layer.objects if names.role(obj) in {"rig", "skin"} or _is_from_photo(obj)]
    return [*props, *made]


def with_belongings(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return what is shown of some objects, of all under them and of the skins that they move, with its armatures."""
    layer, members = context.view_layer.objects, set(objects)

    def belongs(obj: bpy.types.Object | None) -> bool:
        return obj is not None and (obj in members or armature_of(obj) in members or belongs(obj.parent))

    shown = [obj for obj in layer if belongs(obj) and _is_seen(obj)]
    return sorted({*shown, *filter(None, map(armature_of, shown))}, key=lambda obj: obj.name_full)


def armature_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    modifiers = obj.modifiers if obj.type == "MESH" else ()
    return next((m.object for m in modifiers if m.type == "ARMATURE" and m.show_render and m.object), None)


def chosen_frames(scene: bpy.types.Scene, objects: list[bpy.types.Object], choice: Frames) -> range:
    """Return the scene frames to export."""
    stretched = [end * time_stretch(scene) for end in _clip_ends(scene, objects)] if choice == "CLIPS" else []
    ends = [math.floor(min(stretched)), math.ceil(max(stretched))] if stretched else []
    if not ends:
        moves = choice == "SCENE" or (choice == "CLIPS" and any(map(_is_animated, objects)))
        ends = [scene.frame_start, scene.frame_end] if moves else [scene.frame_current]
    return range(min(ends), max(ends) + 1)


def _clip_ends(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> list[int]:
    """Return the frames at which clips begin and end.

    The hands' keys and strips count as well as the takes, since the user may have retimed them.
    """
    ends = [frame for take in history.in_shot(store.load(scene)) for frame in (take.start, take.end)]
    actions = [action for obj in objects if names.role(obj) == "rig" and (action := action_of(obj))]
    strips = [strip for obj in objects if names.role(obj) == "rig" for strip in playing_strips(obj)]
    spans = [action.curve_frame_range for action in actions] + [(s.frame_start, s.frame_end) for s in strips]
    return [*ends, *(round(frame) for span in spans for frame in span)]


def _is_animated(obj: bpy.types.Object) -> bool:
    return bool(action_of(obj) or (obj.animation_data and obj.animation_data.nla_tracks))


def _is_from_photo(obj: bpy.types.Object) -> bool:
    return names.ALTERNATIVES in obj and not names.role(obj)


def _has_counterpart(obj: bpy.types.Object) -> bool:
    return has_geometry(obj) or obj.type in {"ARMATURE", "EMPTY", "CAMERA"}


def _is_seen(obj: bpy.types.Object) -> bool:
    if names.role(obj) in AIDS or not _has_counterpart(obj):
        return False
    return is_shown(obj) if has_geometry(obj) else obj.visible_get()
