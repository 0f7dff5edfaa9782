"""Operators that wait for the worker while the user goes on working."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import ExitStack
from typing import Any

import bpy

from ..worker.client import WORKER
from .reporting import reporting

POLL_SECONDS = 0.03


class WaitingOperator(bpy.types.Operator):
    @abstractmethod
    def start(self, context: bpy.types.Context) -> None:
        """Give the worker its job."""

    def warm_up(self) -> None:
        """Import what `receive` needs. That is slow the first time, and now the worker is busy anyway."""

    @abstractmethod
    def receive(self, context: bpy.types.Context, result: Any, /) -> set[str]: ...

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            self.start(context)
            self._timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER" or self._user_is_busy(context):
            return {"PASS_THROUGH"}
        with reporting(self), ExitStack() as ending:
            ending.callback(self.cancel, context)
            self.warm_up()
            result = WORKER.poll()
            if result is None:
                ending.pop_all()
                _redraw_progress(context)
                return {"PASS_THROUGH"}
            return self.receive(context, result)
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Stop waiting. Blender also calls this when it opens another file."""
        if WORKER.busy:
            WORKER.stop()
        context.window_manager.event_timer_remove(self._timer)
        for area in _areas(context):
            area.tag_redraw()

    def _user_is_busy(self, context: bpy.types.Context) -> bool:
        """Baking in the middle of a drag, a brush stroke or a render would pull its data from under it."""
        running = (other for window in context.window_manager.windows for other in window.modal_operators)
        editing = any(
            other.bl_idname != self.bl_idname and other.bl_options & {"UNDO", "BLOCKING"} for other in running
        )
        return editing or bpy.app.is_job_running("RENDER")


def draw_progress(layout: bpy.types.UILayout) -> None:
    share, doing = WORKER.progress
    layout.progress(factor=share, text=doing)
    layout.label(text="Press Esc to cancel")


def _areas(context: bpy.types.Context) -> list[bpy.types.Area]:
    return [area for window in context.window_manager.windows for area in window.screen.areas]


def _redraw_progress(context: bpy.types.Context) -> None:
    for area in _areas(context):
        for region in area.regions:
            if (area.type, region.type) in {("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")}:
                region.tag_redraw()
