"""Generate and Another Take. From a script they block; from a button the worker runs them."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod
from contextlib import ExitStack
from typing import TYPE_CHECKING

import bpy
from bpy.props import IntProperty, StringProperty

from .. import names
from ..worker.client import WORKER
from .preferences import TAKES_RELATIVE, models_folder
from .reporting import is_idle, reporting
from .settings import FRESH, RequestProperties

if TYPE_CHECKING:
    from ..job import Job

POLL_SECONDS = 0.03


class ClipOperator(bpy.types.Operator):
    """Reads a job from the scene, and bakes its clip as one undo step."""

    bl_options = {"UNDO"}

    models: StringProperty(
        name="Motion Models",
        description="A folder of motion models to use in place of the preference's, for this call only",
        subtype="DIR_PATH",
        options={"HIDDEN", *FRESH, *TAKES_RELATIVE},
    )

    @abstractmethod
    def prepare(self, context: bpy.types.Context) -> "Job": ...

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..generate import run

        with reporting(self):
            run(context, self.prepare(context))
            return self._finish(context)
        return {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            self._job = self.prepare(context)
            WORKER.submit(self._job.subject, self._job.request)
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
            from ..bake.take import bake  # slow the first time, and now the worker is busy anyway

            clip = WORKER.poll()
            if clip is None:
                ending.pop_all()
                _redraw_sidebars(context)
                return {"PASS_THROUGH"}
            bake(context, self._job, clip)
            context.scene.handful.seed = clip.seed
            return self._finish(context)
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

    def _finish(self, context: bpy.types.Context) -> set[str]:
        from ..takes import store

        take = store.load(context.scene)[-1]
        summary = " ".join([f"Keyed frames {take.start} to {take.end}.", *take.notes])
        if take.faults:
            self.report({"WARNING"}, f"{summary} Faults: {'; '.join(take.faults)}.")
        else:
            self.report({"INFO"}, summary)
        return {"FINISHED"}


class HANDFUL_OT_animate(RequestProperties, ClipOperator):
    """Animate hands that do what the prompt says with the selected prop, from the current frame"""

    bl_idname = "handful.animate"
    bl_label = "Generate"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return is_idle(cls)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        for name in RequestProperties.__annotations__:
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(context.scene.handful, name))
        return super().invoke(context, event)

    def prepare(self, context: bpy.types.Context) -> "Job":
        from ...engine.request import Request
        from ...engine.stage import Stage
        from ..generate import prepare

        request = Request(
            self.prompt,
            self.seed,
            hand=self.hand.lower(),
            seconds=self.seconds or None,
            hand_size=self.hand_size,
            allow_faults=self.allow_faults,
            stage=Stage(mid_air=self.mid_air),
            source=self.source.lower(),
            models=models_folder(context, self.models),
        )
        return prepare(context, request, self.selected_faces)


class HANDFUL_OT_another_take(ClipOperator):
    """Redraw the last take with the next seed. A take that you have edited or kept is set aside, not replaced"""

    bl_idname = "handful.another_take"
    bl_label = "Another Take"

    seed: IntProperty(name="Seed", description="By default, the next one", min=0, options=FRESH)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not context.scene.get(names.TAKES):
            cls.poll_message_set("There is no take to redraw yet, so generate one first")
            return False
        return is_idle(cls)

    def prepare(self, context: bpy.types.Context) -> "Job":
        from ..generate import prepare_another_take

        seed = self.seed if self.properties.is_property_set("seed") else None
        return prepare_another_take(context, seed, models_folder(context, self.models))


def _areas(context: bpy.types.Context) -> list[bpy.types.Area]:
    return [area for window in context.window_manager.windows for area in window.screen.areas]


def _redraw_sidebars(context: bpy.types.Context) -> None:
    for region in (region for area in _areas(context) if area.type == "VIEW_3D" for region in area.regions):
        if region.type == "UI":
            region.tag_redraw()


CLASSES = (HANDFUL_OT_animate, HANDFUL_OT_another_take)
