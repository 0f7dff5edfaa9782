"""Generate and Another Take. The worker runs them: a script waits for it, and a button does not."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod
from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ...engine.errors import HandfulError
from ..worker import blocking
from ..worker.client import WORKER
from . import polls
from .preferences import TAKES_RELATIVE, chosen_mano, models_folder
from .reporting import reporting
from .settings import FRESH, RequestProperties, fill_in
from .waiting import SceneOperator

if TYPE_CHECKING:
    from ...engine.clip import Clip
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


class ClipOperator(SceneOperator):
    """Reads a job from the scene, and bakes its clip as one undo step."""

    models: StringProperty(
        name="Motion Models",
        description="A folder of motion models to use in place of the preference's, for this call only",
        subtype="DIR_PATH",
        options={"HIDDEN", *FRESH, *TAKES_RELATIVE},
    )

    @abstractmethod
    def prepare(self, context: bpy.types.Context) -> "Job": ...

    def execute(self, context: bpy.types.Context) -> set[str]:
        blocking.warm()
        from ..generate import run

        with reporting(self):
            run(context, self.prepare(context))
            return self._finish(context)
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        from ..scene.units import time_stretch
        from ..worker.watch import Watch

        self._job = job = self.prepare(context)
        self._attempts: Attempts | None = None
        WORKER.submit(job.subject, job.request)
        keyed = [*(uid for prop in job.props.values() for uid in prop.roots), *job.posed]
        self.watch = Watch(context, job.meshes(job.props), job.start * time_stretch(context.scene), keyed)

    def warm_up(self) -> None:
        from ..attempts import Attempts

        self._attempts = self._attempts or Attempts(self._job)

    def outlasts_refusal(self) -> bool:
        return bool(self._attempts and self._attempts.is_redrawing)

    def receive(self, context: bpy.types.Context, clip: "Clip | HandfulError") -> set[str]:
        from ..scene.units import time_stretch
        from ..worker.watch import Watch

        job = self._job
        assert self._attempts
        if isinstance(clip, HandfulError):
            self._attempts.refused(context, clip)
            return self._go_on(context)
        if unwatched := {*(part.name for part in clip.parts), *clip.targets} & job.bystanders.keys():
            Watch(context, job.meshes(unwatched), job.start * time_stretch(context.scene)).verify(context)
        self._attempts.offer(context, clip)
        return self._go_on(context)

    def _go_on(self, context: bpy.types.Context) -> set[str]:
        assert self._attempts
        if self._attempts.baked is None:
            WORKER.submit(self._job.subject, self._attempts.request)
            return {"PASS_THROUGH"}
        context.scene.handful.seed = self._attempts.baked.seed
        return self._finish(context)

    def _finish(self, context: bpy.types.Context) -> set[str]:
        from ..scene.units import to_scene_frame
        from ..takes import store

        take = store.load(context.scene)[-1]
        first, last = (to_scene_frame(context.scene, frame) for frame in (take.start, take.end))
        summary = " ".join([f"Keyed frames {first} to {last}.", *take.notes])
        if take.faults:
            self.report({"WARNING"}, f"{summary} Faults: {'; '.join(take.faults)}.")
        else:
            self.report({"INFO"}, summary)
        return {"FINISHED"}


class HANDFUL_OT_animate(RequestProperties, ClipOperator):
    """Animate hands that do what the prompt says with the selected prop or those that it names, from this frame"""

    bl_idname = "handful.animate"
    bl_label = "Generate"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy())

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        fill_in(self, context.scene.handful, RequestProperties.__annotations__)
        return super().invoke(context, event)

    def prepare(self, context: bpy.types.Context) -> "Job":
        from ...engine.request import Request
        from ...engine.scene.stage import Stage
        from ..generate import prepare
        from ..scene.own_motion import Following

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
        frames = self.take_frame or None, self.release_frame or None
        follows = self.follow if self.properties.is_property_set("follow") else any(frames)
        return prepare(context, request, self.selected_faces, Following(*frames) if follows else None)


class HANDFUL_OT_another_take(ClipOperator):
    """Redraw the last take"""

    bl_idname = "handful.another_take"
    bl_label = "Another Take"

    seed: IntProperty(name="Seed", description="By default, the next one", min=0, options=FRESH)
    keep: EnumProperty(name="Keep", description="What stays as it is", items=KEEPING, options=FRESH)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return next(words for name, _, words in KEEPING if name == properties.keep)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_take(context))

    def prepare(self, context: bpy.types.Context) -> "Job":
        from ..generate import prepare_another_take

        seed = self.seed if self.properties.is_property_set("seed") else None
        return prepare_another_take(context, seed, models_folder(context, self.models), chosen_mano(context), self.keep)


CLASSES = (HANDFUL_OT_animate, HANDFUL_OT_another_take)
