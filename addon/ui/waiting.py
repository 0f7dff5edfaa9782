"""Operators that wait for the worker while the user goes on working."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import bpy

from ...engine.errors import HandfulError
from ..worker.client import WORKER
from ..worker.deferral import Answers, Deferred
from .reporting import reporting
from .wait import WAIT, redraw_progress

if TYPE_CHECKING:
    from ..worker.watch import Watch

DEFERRED_SHARE = 0.8  # of the progress bar, while the worker makes a call that reports no progress of its own


class WaitingOperator(bpy.types.Operator):
    task = ""  # the operator whose button shows the progress; by default, named as the worker's first job

    @abstractmethod
    def start(self, context: bpy.types.Context) -> None:
        """Give the worker its job."""

    def is_done(self) -> bool:
        """Return whether `start` has done all the work itself. `receive` then gets None at once."""
        return False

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
        """Return the operator's status. With PASS_THROUGH it has given the worker another job, and waits on.

        If it meets a call that is `in_worker`, it is broken off, and called again with the same result.
        """

    def wait_for_nothing(self) -> None:
        """Have `receive` called with an empty tuple at the next tick, in place of giving the worker a job."""
        self._result: Any = ()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.begin(context)

    def begin(self, context: bpy.types.Context) -> set[str]:
        """Start the job, and wait for it without holding Blender up."""
        with reporting(self), ExitStack() as ending:
            ending.callback(WAIT.end)
            self._result = None
            self._answers = Answers()
            self._deferred: Deferred | None = None
            self.start(context)
            if self.is_done():
                return self.receive(context, None)
            task = self.task or WORKER.task
            assert task
            self._progress = WAIT.progress
            if context.window.screen.is_temporary:  # a job ends with its window, and the preferences' is soon closed
                with context.temp_override(window=context.window_manager.windows[0]):
                    WAIT.begin(context, self, task)
            else:
                WAIT.begin(context, self, task)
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
        self.verify(context)
        result, self._result = self._result, None
        try:
            with self._answers.deferring():
                return self.receive(context, result)
        except Deferred as call:
            self._result = result
            self._deferred = call.with_traceback(None)  # whose frames hold Blender's data
            WORKER.start("call", call.function, call.arguments)
            WORKER.progress = DEFERRED_SHARE, call.doing
            return {"PASS_THROUGH"}

    def _poll(self, outlasts_refusal: bool) -> Any:
        try:
            return WAIT.worker.poll()
        except HandfulError as refusal:
            if not outlasts_refusal:
                raise
            return refusal

    def _is_due(self, context: bpy.types.Context) -> bool:
        if self._user_is_busy(context):
            return False
        self.warm_up()
        if self._result is None:
            self._result = self._poll(self.outlasts_refusal())
        elif self._deferred and (answer := self._poll(outlasts_refusal=True)) is not None:
            self._answers.add(self._deferred, answer)
            self._deferred = None
        is_ready = self._result is not None and not self._deferred
        WAIT.delay = self.delay(context) if is_ready else ""
        if self._progress != WAIT.progress:
            self._progress = WAIT.progress
            redraw_progress()
        return is_ready and not WAIT.delay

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


class DeferringOperator(SceneOperator):
    """Changes the scene in one call, with slow parts `in_worker`: a script waits for them, and a button does not."""

    @abstractmethod
    def perform(self, context: bpy.types.Context) -> None:
        """Do the work. If this raises, the scene is unchanged."""

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            return self.receive(context, None)
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        self.wait_for_nothing()

    def receive(self, context: bpy.types.Context, result: object) -> set[str]:
        self.perform(context)
        return {"FINISHED"}


class HANDFUL_OT_cancel(bpy.types.Operator):
    """Stop this job, and change nothing. Esc does the same"""

    bl_idname = "handful.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        WAIT.cancelled = True
        return {"FINISHED"}


CLASSES = (HANDFUL_OT_cancel,)
