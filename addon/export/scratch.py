"""A scene, in metres, that lasts for one export."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar
from uuid import uuid4

import bpy

Data = TypeVar("Data")


class Scratch:
    """All that is given to `own` is deleted when the `with` block ends."""

    def __init__(self, context: bpy.types.Context, frames: range) -> None:
        self.frames, self._context = frames, context
        self._owned: set[Any] = set()

    def __enter__(self) -> Scratch:
        self.scene = self.own(bpy.data.scenes.new("Handful Export"))
        render, source = self.scene.render, self._context.scene.render
        render.fps, render.fps_base = source.fps, source.fps_base
        render.resolution_x, render.resolution_y = source.resolution_x, source.resolution_y  # for cameras
        late = max(-self.frames[0], 0)  # a scene's range cannot begin before 0
        self.frames = range(self.frames.start + late, self.frames.stop + late)
        self.scene.frame_end = self.frames[-1]
        self.scene.frame_start = self.scene.frame_current = self.frames[0]
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove(self._owned)
        self._context.view_layer.update()

    def own(self, data: Data) -> Data:
        self._owned.add(data)
        return data

    def add(self, data: bpy.types.ID | None) -> bpy.types.Object:
        obj = self.own(bpy.data.objects.new("Handful Export", data))
        self.scene.collection.objects.link(obj)
        return obj

    @contextmanager
    def shown(self, name: str, copies: dict[bpy.types.Object, bpy.types.Object]) -> Iterator[None]:
        """Show the scratch scene at its first frame, with its objects under their originals' names."""
        with ExitStack() as stack:
            _borrow_name(stack, bpy.data.scenes, self.scene, name)
            kinds = {"MESH": bpy.data.meshes, "ARMATURE": bpy.data.armatures, "CAMERA": bpy.data.cameras}
            for title, copy in [(original.name, copy) for original, copy in copies.items()]:
                _borrow_name(stack, bpy.data.objects, copy, title)
                if copy.data:
                    _borrow_name(stack, kinds[copy.type], copy.data, title)
            _watch_window(stack, self._context.window)
            with self.at(0):
                yield

    @contextmanager
    def at(self, row: int) -> Iterator[None]:
        """Make it the context's scene, at one of its frames, counted from 0."""
        with self._context.temp_override(scene=self.scene, view_layer=self.scene.view_layers[0]):
            self.scene.frame_set(self.frames[row])
            yield


def _borrow_name(stack: ExitStack, kin: bpy.types.bpy_prop_collection, data: bpy.types.ID, name: str) -> None:
    holder = kin.get((name, None))
    if holder and holder != data:
        stack.callback(setattr, holder, "name", name)
        holder.name = uuid4().hex
    stack.callback(setattr, data, "name", uuid4().hex)
    data.name = name


def _watch_window(stack: ExitStack, window: bpy.types.Window) -> None:
    """Restore a window's cameras afterwards.

    The glTF exporter puts its scene in the window, which takes the viewports out of their cameras.
    """
    for space in (area.spaces.active for area in window.screen.areas if area.type == "VIEW_3D"):
        stack.callback(setattr, space.region_3d, "view_perspective", space.region_3d.view_perspective)
        if space.use_local_camera:
            stack.callback(setattr, space, "camera", space.camera)
    stack.callback(setattr, window, "view_layer", window.view_layer)
    stack.callback(setattr, window, "scene", window.scene)
