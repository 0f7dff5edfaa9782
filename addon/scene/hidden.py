"""Reading objects that the viewport hides. Blender neither moves nor shapes one that is disabled there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy

from .temporary import temporarily


@contextmanager
def revealed(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> Iterator[None]:
    """Show some of the scene's objects for a while, whichever of their own or their collections' switches are off."""
    hidden, scene_objects = [obj for obj in objects if not obj.visible_get()], context.scene.collection.objects
    with ExitStack() as stack:
        for obj in set(hidden).intersection(context.scene.objects) if hidden else ():
            stack.enter_context(temporarily(obj, "hide_viewport", False))
            if obj not in scene_objects[:]:
                scene_objects.link(obj)
                stack.callback(scene_objects.unlink, obj)
            if obj.hide_get():
                obj.hide_set(False)
                stack.callback(obj.hide_set, True)
        yield
