"""The modes and scenes in which data is made."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .transaction import Transaction


@contextmanager
def temp_scene(context: bpy.types.Context, data: bpy.types.ID) -> Iterator[bpy.types.Object]:
    """Make a scene for the while.

    An active object for `data`. A scene of its own leaves the user's selection alone, and is quick to update.
    """
    scene = bpy.data.scenes.new("Handful Workshop")
    blank = bpy.data.objects.new("Handful Workshop", data)
    try:
        scene.collection.objects.link(blank)
        layer = scene.view_layers[0]
        layer.objects.active = blank
        with context.temp_override(scene=scene, view_layer=layer, active_object=blank, object=blank):
            yield blank
    finally:
        bpy.data.batch_remove([blank, scene])


def leave_edit_mode(context: bpy.types.Context, transaction: Transaction) -> None:
    """Switch to Object Mode.

    An undo step made in Edit or Sculpt Mode would hold the mesh alone, and nothing that was baked.
    """
    active = context.view_layer.objects.active
    if active and (mode := active.mode) not in {"OBJECT", "POSE"}:
        bpy.ops.object.mode_set(mode="OBJECT")
        transaction.on_failure(lambda: bpy.ops.object.mode_set(mode=mode))
