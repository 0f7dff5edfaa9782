"""Making the viewport evaluate some objects as a render would, since that is the surface that a hand must fit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..curves import curves_of
from .temporary import temporarily

MOST_FACES = 400_000  # to which an object is subdivided beyond the viewport's level; further levels hardly move it
SUBDIVIDING = {"SUBSURF", "MULTIRES"}
SUBDIVISION_SETTINGS = {"levels", "simplify_subdivision"}
RENDER_SETTINGS = {"SCREW": ("steps", "render_steps"), "OCEAN": ("viewport_resolution", "resolution")}  # by modifier

Setting = tuple[Any, str, Any]  # an owner, the name of its viewport setting, and the value that a render uses


@contextmanager
def as_rendered(
    context: bpy.types.Context, objects: Iterable[bpy.types.Object], subdivide: bool = True
) -> Iterator[None]:
    """Give the viewport settings of the objects, and of what shapes them, their render values for a while.

    Without `subdivide`, subdivision stays at the viewport's level.
    """
    settings = (setting for data in _with_inputs(objects) for setting in _settings(context.scene, data))
    settings = (setting for setting in settings if subdivide or setting[1] not in SUBDIVISION_SETTINGS)
    differing = [(owner, name, value) for owner, name, value in settings if getattr(owner, name) != value]
    with ExitStack() as stack:
        if differing:
            stack.callback(context.view_layer.update)
        for owner, name, value in differing:
            for curve in _curves_on(owner, name):
                stack.enter_context(temporarily(curve, "mute", True))
            if isinstance(owner, bpy.types.Node):  # Blender 5 does not notice that this one is muted
                stack.callback(owner.id_data.update_tag)
                owner.id_data.update_tag()
            stack.enter_context(temporarily(owner, name, value))
        yield


def _with_inputs(objects: Iterable[bpy.types.Object]) -> list[bpy.types.ID]:
    """Return the objects, and every object, collection and node group that goes into their surfaces."""
    found = list(objects)
    seen = set(found)
    for data in found:
        for each in _inputs(data):
            if isinstance(each, bpy.types.Object | bpy.types.Collection | bpy.types.NodeTree) and each not in seen:
                seen.add(each)
                found.append(each)
    return found


def _inputs(data: bpy.types.ID) -> Iterator[Any]:
    if isinstance(data, bpy.types.Collection):
        yield from data.all_objects
    elif isinstance(data, bpy.types.NodeTree):
        yield from (getattr(node, "node_tree", None) for node in data.nodes)
        sockets = (socket for node in data.nodes for socket in node.inputs)
        yield from (socket.default_value for socket in sockets if socket.type in {"OBJECT", "COLLECTION"})
    else:
        yield from (data.instance_collection, getattr(data.data, "bevel_object", None))
        yield from data.children if data.instance_type in {"VERTS", "FACES"} else ()
        for modifier in data.modifiers:
            yield from (getattr(modifier, name, None) for name in ("object", "target", "collection", "node_group"))
            yield from _node_inputs(modifier) if modifier.type == "NODES" else ()


def _node_inputs(modifier: bpy.types.NodesModifier) -> list[Any]:
    if not hasattr(modifier, "properties"):  # before Blender 5.2
        return list(modifier.values())
    inputs = getattr(modifier.properties, "inputs", None)
    sockets = (getattr(inputs, entry.identifier) for entry in inputs.bl_rna.properties) if inputs else ()
    return [getattr(socket, "value", None) for socket in sockets]


def _settings(scene: bpy.types.Scene, data: bpy.types.ID) -> Iterator[Setting]:
    if isinstance(data, bpy.types.NodeTree):  # a muted Is Viewport node gives False
        yield from ((node, "mute", True) for node in data.nodes if node.bl_idname == "GeometryNodeIsViewport")
    elif isinstance(data, bpy.types.Object):
        yield from _data_settings(data.data)
        for modifier in data.modifiers:
            yield from _modifier_settings(scene, data, modifier)


def _data_settings(data: bpy.types.ID | None) -> Iterator[Setting]:
    if isinstance(data, bpy.types.MetaBall):
        yield data, "resolution", data.render_resolution
    elif isinstance(data, bpy.types.Curve):
        for axis in "uv":
            if resolution := getattr(data, f"render_resolution_{axis}"):
                # Setting the curve's would overwrite each spline's own.
                yield from ((owner, f"resolution_{axis}", resolution) for owner in data.splines[:] or [data])


def _modifier_settings(
    scene: bpy.types.Scene, obj: bpy.types.Object, modifier: bpy.types.Modifier
) -> Iterator[Setting]:
    yield modifier, "show_viewport", modifier.show_render
    if not modifier.show_render:
        return
    if obj.mode == "EDIT":
        yield modifier, "show_in_editmode", True
    if pair := RENDER_SETTINGS.get(modifier.type):
        yield modifier, pair[0], getattr(modifier, pair[1])
    if modifier.type in SUBDIVIDING:
        levels = min(modifier.render_levels, max(modifier.levels, _most_levels(obj)))
        if scene.render.use_simplify:
            levels = min(levels, scene.render.simplify_subdivision_render)
            if scene.render.simplify_subdivision < levels:
                yield scene.render, "simplify_subdivision", scene.render.simplify_subdivision_render
        yield modifier, "levels", levels


def _most_levels(obj: bpy.types.Object) -> int:
    faces = len(obj.data.polygons) if obj.type == "MESH" else 0
    return int(math.log(MOST_FACES / max(faces, 1), 4))


def _curves_on(owner: Any, name: str) -> list[bpy.types.FCurve]:
    """Return the drivers and keys that would set a property again at the next evaluation."""
    if not (animation := owner.id_data.animation_data):
        return []
    path = owner.path_from_id(name)
    return [curve for curve in (*animation.drivers, *curves_of(owner.id_data)) if curve.data_path == path]
