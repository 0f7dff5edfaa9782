"""The one job that the interface is waiting for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack

import bpy

from ..worker.client import WORKER

POLL_SECONDS = 0.03


class Wait:
    """It outlives its operator, which Blender frees without a word when the add-on is disabled."""

    def __init__(self) -> None:
        self.task: str | None = None  # the operator whose button shows the progress
        self.delay = ""  # what the user must do before a result can go into the scene
        self.cancelled = False
        self.worker = WORKER  # that has the job
        self.part: tuple[int, int, str] | None = None  # of a job in several: how many are done, of how many, and words
        self._ending = ExitStack()

    @property
    def progress(self) -> tuple[float, str]:
        """The share that is done, and what is being done."""
        if self.delay:
            return 1, self.delay
        share, doing = self.worker.progress if self.worker.busy else (0.0, "Keying")
        return ((self.part[0] + share) / self.part[1], self.part[2]) if self.part else (share, doing)

    def begin(self, context: bpy.types.Context, operator: bpy.types.Operator, task: str) -> None:
        """Make the operator modal, with a timer."""
        manager = context.window_manager
        self.task, self.delay, self.cancelled = task, "", False
        self.at_end(manager.event_timer_remove, manager.event_timer_add(POLL_SECONDS, window=context.window))
        manager.modal_handler_add(operator)

    def at_end(self, tidy: Callable[..., object], *arguments: object) -> None:
        """Register a function that tidies up. It is called after the worker has stopped."""
        self._ending.callback(tidy, *arguments)

    def end(self) -> None:
        if self.worker.busy:
            self.worker.stop()
        self.worker = WORKER
        if self.task:
            redraw_progress()
        self.task = self.part = None
        self._ending.close()


def redraw_progress() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in {("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")}:
                    region.tag_redraw()


WAIT = Wait()
