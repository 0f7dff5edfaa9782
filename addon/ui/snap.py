"""Add Hand and Snap."""

# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty

from .. import names
from ..worker.client import WORKER
from . import polls
from .preferences import chosen_mano
from .reporting import reporting
from .selection import select_only
from .settings import FRESH, fill_in, shared
from .stage import StageOperator
from .waiting import SceneOperator

if TYPE_CHECKING:
    from ...engine.reference.snap import Snapped


class HANDFUL_OT_add_hand(StageOperator):
    """Add a relaxed hand beside the selected prop, or at the 3D cursor. Place it roughly, then press Snap"""

    bl_idname = "handful.add_hand"
    bl_label = "Add Hand"

    side: EnumProperty(
        name="Side",
        description="Which hand to add",
        items=[("RIGHT", "Right", "A right hand"), ("LEFT", "Left", "A left hand")],
        options=FRESH,
    )
    hand_size: shared("hand_size")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        fill_in(self, context.scene.handful, ("hand_size",))
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..grasps.new_hand import add_hand

        with reporting(self):
            select_only(context, [add_hand(context, self.side.lower(), self.hand_size, chosen_mano(context))])
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_snap(SceneOperator):
    """Close the selected hand into the nearest good grasp of the selected prop, or of the nearest one"""

    bl_idname = "handful.snap"
    bl_label = "Snap"

    mid_air: shared("mid_air")
    selected_faces: shared("selected_faces")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        has_hand = bpy.data.armatures and any(names.role(obj) == "rig" for obj in context.view_layer.objects)
        return polls.unless(cls, polls.busy(), "" if has_hand else "There is no hand to snap, so press Add Hand first")

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ...engine.reference.snap import snap_hand

        with reporting(self):
            self._prepare(context)
            return self.receive(context, snap_hand(self._job.subject, self._job.request))
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        from ..worker.watch import Watch

        fill_in(self, context.scene.handful, ("mid_air", "selected_faces"))
        self._prepare(context)
        WORKER.start("snap", self._job.subject, self._job.request)
        self.watch = Watch(context, self._job.subject, self._job.frame, [self._job.rig])

    def receive(self, context: bpy.types.Context, result: "Snapped") -> set[str]:
        from ..grasps.snap import finish

        self.report({"INFO" if result.carries else "WARNING"}, " ".join(finish(context, self._job, result)))
        return {"FINISHED"}

    def _prepare(self, context: bpy.types.Context) -> None:
        from ..grasps.snap import prepare

        self._job = prepare(context, self.mid_air, self.selected_faces, chosen_mano(context))


CLASSES = (HANDFUL_OT_add_hand, HANDFUL_OT_snap)
