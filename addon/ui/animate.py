"""Generate and Another Take. The worker runs them: a script waits for it, and a button does not."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ...engine.errors import HandfulError
from ..worker import blocking
from ..worker.client import WORKER
from . import polls
from .preferences import TAKES_RELATIVE, chosen_mano, models_folder
from .reporting import reporting
from .settings import FRESH, RequestProperties, fill_in, step_property
from .waiting import SceneOperator

if TYPE_CHECKING:
    from ...engine.clip import Clip
    from ...engine.direct.revision import Revision
    from ..attempts import Attempts
    from ..job import Job

KEEPING = [
    (
        "NOTHING",
        "Nothing",
        "Redraw the last take with the next seed. A take that you have edited or kept is set aside, not replaced",
    ),
    ("GRASP", "Grasp", "Keep the last take's grasp, with your edits, and redraw its motion"),
    ("MOTION", "Motion", "Keep the prop's motion in the last take, with your edits, and find another grasp"),
]
FOR_A_STEP = (
    "Redraw this step alone. If later steps go on holding its prop, the grasp stays",
    "Redraw this step with another grasp, and with it the steps that go on holding its prop",
)


class ClipOperator(SceneOperator):
    """Reads a job from the scene, and bakes its clip as one undo step."""

    models: StringProperty(
        name="Motion Models",
        description="A folder of motion models to use in place of the preference's, for this call only",
        subtype="DIR_PATH",
        options={"HIDDEN", *FRESH, *TAKES_RELATIVE},
    )

    @abstractmethod
    def prepare(self, context: bpy.types.Context) -> "Job | None":
        """Return the job; or None if the work needed none, and is done."""

    def update(self, context: bpy.types.Context, step: int = 0, **changes: Any) -> "Job | None":
        """Prepare an update of the last take. `step` counts from 1, and `changes` are as in `Direction`."""
        from ..direct.update import Direction, prepare_update

        self.task, direction = "update", Direction(step - 1 if step else None, **changes)
        return prepare_update(context, direction, models_folder(context, self.models), chosen_mano(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        blocking.warm()
        from ..generate import run

        with reporting(self):
            if job := self.prepare(context):
                run(context, job)
            return self._finish(context)
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        from ..scene.units import time_stretch
        from ..worker.watch import Watch

        self._attempts: Attempts | None = None
        self._job = job = self.prepare(context)
        if job is None:
            return
        keyed, watched = [*(uid for prop in job.props.values() for uid in prop.roots), *job.posed], set(job.props)
        self._submit()
        if job.earlier:
            keyed, watched = [*keyed, *job.earlier.rigs], watched - job.earlier.moves.keys()
        self.watch = Watch(context, job.meshes(watched), job.start * time_stretch(context.scene), keyed)

    def is_done(self) -> bool:
        return self._job is None

    def warm_up(self) -> None:
        from ..attempts import Attempts

        assert self._job
        self._attempts = self._attempts or Attempts(self._job)

    def _submit(self) -> None:
        assert self._job
        if self._job.earlier:
            self.warm_up()
            assert self._attempts
            WORKER.start("call", *self._attempts.call)
        else:
            WORKER.submit(self._job.subject, self._attempts.request if self._attempts else self._job.request)

    def outlasts_refusal(self) -> bool:
        return bool(self._attempts and self._attempts.is_redrawing)

    def receive(self, context: bpy.types.Context, result: "Clip | Revision | HandfulError | None") -> set[str]:
        from ...engine.direct.revision import Revision
        from ..scene.units import time_stretch
        from ..worker.watch import Watch

        if (job := self._job) is None or result is None:
            return self._finish(context)
        assert self._attempts
        if isinstance(result, HandfulError):
            self._attempts.refused(context, result)
            return self._go_on(context)
        clip = result.clip if isinstance(result, Revision) else result
        if unwatched := {*(part.name for part in clip.parts), *clip.targets} & job.bystanders.keys():
            Watch(context, job.meshes(unwatched), job.start * time_stretch(context.scene)).verify(context)
        self._attempts.offer(context, result)
        return self._go_on(context)

    def _go_on(self, context: bpy.types.Context) -> set[str]:
        assert self._attempts
        if self._attempts.baked is None:
            self._submit()
            return {"PASS_THROUGH"}
        context.scene.handful.seed = self._attempts.baked.seed
        return self._finish(context)

    def _finish(self, context: bpy.types.Context) -> set[str]:
        from ..scene.units import to_scene_frame
        from ..takes import store

        take = store.load(context.scene)[-1]
        verb, frames = ("Updated", take.updated) if self.task == "update" else ("Keyed", [take.start, take.end])
        span = " to ".join(str(to_scene_frame(context.scene, frame)) for frame in frames)
        summary = " ".join([f"{verb} frames {span}." if span else "The motion is as it was.", *take.notes])
        if take.faults:
            self.report({"WARNING"}, f"{summary} Faults: {'; '.join(take.faults)}.")
        else:
            self.report({"INFO"}, summary)
        return {"FINISHED"}


class HANDFUL_OT_animate(RequestProperties, ClipOperator):
    """Animate hands that do what the prompt says with the selected prop or those that it names, from this frame"""

    bl_idname = "handful.animate"
    bl_label = "Generate"

    beats: StringProperty(
        name="Beats", description="A beat sheet as JSON, or its file, whose pins are met", options=FRESH
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy())

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        fill_in(self, context.scene.handful, RequestProperties.__annotations__)
        return super().invoke(context, event)

    def prepare(self, context: bpy.types.Context) -> "Job | None":
        from ...engine.io.sheet_file import with_beats
        from ...engine.language.notes import is_note
        from ...engine.request import Request
        from ...engine.scene.stage import Stage
        from ..direct.update import read_json
        from ..generate import prepare
        from ..scene.own_motion import Following
        from ..scene.units import current_frame, frame_rate

        if not (self.follow or self.beats or polls.no_take(context)) and is_note(
            self.prompt, frame_rate(context.scene)
        ):
            return self.update(context, note=self.prompt)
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
            mano=chosen_mano(context),
            in_hand=self.in_hand,
            loop=self.loop,
            keys=self.keying.lower(),
            tie=self.tie,
        )
        if self.beats:
            timed = replace(request, fps=frame_rate(context.scene), first_frame=current_frame(context.scene))
            request = with_beats(timed, read_json(self.beats))
        frames = self.take_frame or None, self.release_frame or None
        follows = self.follow if self.properties.is_property_set("follow") else any(frames)
        return prepare(context, request, self.selected_faces, Following(*frames) if follows else None)


class HANDFUL_OT_another_take(ClipOperator):
    """Redraw the last take"""

    bl_idname = "handful.another_take"
    bl_label = "Another Take"

    seed: IntProperty(name="Seed", description="By default, the next one", min=0, options=FRESH)
    keep: EnumProperty(name="Keep", description="What stays as it is", items=KEEPING, options=FRESH)
    step: step_property("The one step to redraw, counted from 1. By default, all of them")

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        if properties.step:
            return FOR_A_STEP[properties.keep == "MOTION"]
        return next(words for name, _, words in KEEPING if name == properties.keep)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_take(context))

    def prepare(self, context: bpy.types.Context) -> "Job | None":
        from ..generate import prepare_another_take

        seed = self.seed if self.properties.is_property_set("seed") else None
        if self.step:
            return self.update(context, self.step, reseeds="grasp_seed" if self.keep == "MOTION" else "seed", seed=seed)
        return prepare_another_take(context, seed, models_folder(context, self.models), chosen_mano(context), self.keep)


CLASSES = (HANDFUL_OT_animate, HANDFUL_OT_another_take)
