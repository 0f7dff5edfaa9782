"""Find Grasps. The worker runs it: a script waits for it, and a button does not."""

# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING

import bpy

from ...engine.reference.request import GraspRequest
from ..grasps import record
from ..worker import blocking
from ..worker.client import WORKER
from . import grasp_panel, grasp_result, polls, snap
from .grasp_settings import STAGE_FIELDS, GraspProperties, HandfulGraspSettings
from .preferences import chosen_mano
from .reporting import reporting
from .settings import fill_in, shared
from .waiting import SceneOperator

if TYPE_CHECKING:
    from ...engine.reference.grasp_set import GraspSet


class HANDFUL_OT_grasps(GraspProperties, SceneOperator):
    """Find different ways to hold the selected prop, and show the best. They replace its earlier ones"""

    bl_idname = "handful.grasps"
    bl_label = "Find Grasps"

    hand_size: shared("hand_size")
    mid_air: shared("mid_air")
    selected_faces: shared("selected_faces")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_prop(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        blocking.warm()
        from ...engine.grasps import find_grasps

        with reporting(self):
            self._prepare(context)
            return self.receive(context, find_grasps(self._job.subject, self._job.request))
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        from ..worker.watch import Watch

        fill_in(self, context.scene.handful_grasps, GraspProperties.__annotations__)
        fill_in(self, context.scene.handful, STAGE_FIELDS)
        self._prepare(context)
        WORKER.start("grasps", self._job.subject, self._job.request)
        self.watch = Watch(context, self._job.subject, context.scene.frame_current)

    def warm_up(self) -> None:
        from ..grasps import bake  # noqa: F401

    def receive(self, context: bpy.types.Context, grasps: "GraspSet") -> set[str]:
        from ..grasps.bake import bake

        stored = record.load(bake(context, self._job, grasps))
        self.report({"INFO"}, " ".join([f"Found {len(grasps)} grasp{'s' * (len(grasps) > 1)}.", *stored.notes]))
        return {"FINISHED"}

    def _prepare(self, context: bpy.types.Context) -> None:
        from ...engine.scene.stage import Stage
        from ..grasps.job import prepare

        stage, hand = Stage(mid_air=self.mid_air), self.hand.lower()
        request = GraspRequest(self.count, self.prompt, self.seed, hand, self.hand_size, stage, chosen_mano(context))
        self._job = prepare(context, request, self.selected_faces)


CLASSES = (HandfulGraspSettings, HANDFUL_OT_grasps, *grasp_result.CLASSES, *snap.CLASSES, *grasp_panel.CLASSES)
