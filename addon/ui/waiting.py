"""Operators that wait for the worker while the user goes on working."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import bpy

from ...engine.errors import HandfulError
from ..worker.client import WORKER
from .reporting import reporting
from .wait import WAIT, redraw_progress

if TYPE_CHECKING:
    from ..worker.watch import Watch


class WaitingOperator(bpy.types.Operator):
    @abstractmethod
    def start(self, context: bpy.types.Context) -> None:
        """Give the worker its job."""

    def warm_up(self) -> None:
        """Import what `receive` needs. That is slow the first time, and now the worker is busy anyway."""

    def delay(self, context: bpy.types.Context) -> str:
        """Return what the user must do before the result can be received."""
        return ""

    def verify(self, context: bpy.types.Context) -> None:
        """Refuse a result that no longer fits."""

    def outlasts_refusal(self) -> bool:
        """Return whether the worker's refusal is passed to `receive`, in place of ending the operator."""
        return False

    @abstractmethod
    def receive(self, context: bpy.types.Context, result: Any, /) -> set[str]:
        """Return the operator's status. With PASS_THROUGH it has given the worker another job, and waits on."""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self), ExitStack() as ending:
            ending.callback(WAIT.end)
            self.start(context)
            assert WORKER.task
            self._result: Any = None
            self._progress = WORKER.progress, ""
            if context.window.screen.is_temporary:  # a job ends with its window, and the preferences' is soon closed
                with context.temp_override(window=context.window_manager.windows[0]):
                    WAIT.begin(context, self, WORKER.task)
            else:
                WAIT.begin(context, self, WORKER.task)
            ending.pop_all()
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if WAIT.cancelled or (event.type == "ESC" and event.value == "PRESS"):
            WAIT.end()
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        with reporting(self), ExitStack() as ending:
            ending.callback(WAIT.end)
            status = self._deliver(context) if self._is_due(context) else {"PASS_THROUGH"}
            if status == {"PASS_THROUGH"}:
                ending.pop_all()
            return status
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when it opens another file, closes the window or quits."""
        WAIT.end()

    def _deliver(self, context: bpy.types.Context) -> set[str]:
        result, self._result = self._result, None
        self.verify(context)
        return self.receive(context, result)

    def _is_due(self, context: bpy.types.Context) -> bool:
        if self._user_is_busy(context):
            return False
        self.warm_up()
        if self._result is None:
            try:
                self._result = WORKER.poll()
            except HandfulError as refusal:
                if not self.outlasts_refusal():
                    raise
                self._result = refusal
        WAIT.delay = "" if self._result is None else self.delay(context)
        if self._progress != (WORKER.progress, WAIT.delay):
            self._progress = WORKER.progress, WAIT.delay
            redraw_progress()
        return self._result is not None and not WAIT.delay

    def _user_is_busy(self, context: bpy.types.Context) -> bool:
        """Baking in the middle of a drag, a brush stroke or a render would pull its data from under it."""
        running = (other for window in context.window_manager.windows for other in window.modal_operators)
        editing = any(
            other.bl_idname != self.bl_idname and other.bl_options & {"UNDO", "BLOCKING"} for other in running
        )
        return editing or bpy.app.is_job_running("RENDER")


class SceneOperator(WaitingOperator):
    """Its result goes into the scene in which it began, as one undo step, and pulls the user out of no mode."""

    bl_options = {"UNDO"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self._scene, self._mode = context.scene.session_uid, context.mode
        self.watch: Watch | None = None  # on what the result must fit; `start` sets it
        return super().invoke(context, event)

    def delay(self, context: bpy.types.Context) -> str:
        scene = next((scene for scene in bpy.data.scenes if scene.session_uid == self._scene), None)
        if scene is None:
            raise HandfulError("The scene was deleted before Handful had finished.")
        if scene != context.scene:
            return f'Ready: go back to "{scene.name}"'
        return "" if context.mode in {"OBJECT", "POSE", self._mode} else "Ready: go to Object Mode"

    def verify(self, context: bpy.types.Context) -> None:
        if self.watch:
            self.watch.verify(context)


class HANDFUL_OT_cancel(bpy.types.Operator):
    """Stop this job, and change nothing. Esc does the same"""

    bl_idname = "handful.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        WAIT.cancelled = True
        return {"FINISHED"}


CLASSES = (HANDFUL_OT_cancel,)
