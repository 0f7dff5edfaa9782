"""Update, and the operators that pin beats and poses or pass them on as JSON."""

# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from . import polls
from .animate import ClipOperator
from .preferences import TAKES_RELATIVE
from .reporting import reporting
from .settings import FRESH, step_property

if TYPE_CHECKING:
    from ..job import Job


class DirectingOperator(ClipOperator):
    task = "update"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_take(context), polls.editing(context))


class HANDFUL_OT_update(DirectingOperator):
    """Solve the last take again for its steps, markers, props and poses as you have left them. The rest stays"""

    bl_idname = "handful.update"
    bl_label = "Update"

    note: StringProperty(name="Note", description='A change to one step, such as "slower"', options=FRESH)
    step: step_property("The step that the note is for, counted from 1. By default, the selected one")
    beats: StringProperty(
        name="Beats",
        description="A beat sheet as JSON, or its file, in place of the panel's steps and the markers",
        options=FRESH,
    )

    def prepare(self, context: bpy.types.Context) -> "Job | None":
        return self.update(context, self.step, note=self.note, beats=self.beats)


class HANDFUL_OT_pin_pose(DirectingOperator):
    """Have the motion pass through the wrist, elbow, finger or prop that you have posed or selected on this frame"""

    bl_idname = "handful.pin_pose"
    bl_label = "Pin Pose"

    def prepare(self, context: bpy.types.Context) -> "Job | None":
        return self.update(context, is_pinning=True)


class PinOperator(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_take(context))


class HANDFUL_OT_pin_beat(PinOperator):
    """Keep this beat on its frame through every update and take, or let it move again"""

    bl_idname = "handful.pin_beat"
    bl_label = "Pin Beat"

    index: IntProperty(name="Index", description="The beat's place among the take's, from 0", min=0, options=FRESH)
    pinned: BoolProperty(name="Pinned", description="Whether it is to be pinned", default=True, options=FRESH)

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..direct.pins import pin_beat

        with reporting(self):
            pin_beat(context.scene, self.index, self.pinned)
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_unpin(PinOperator):
    """Let later updates move this again. The motion stays as it is"""

    bl_idname = "handful.unpin"
    bl_label = "Unpin"

    index: IntProperty(name="Index", description="Its place in the list of pins, from 0", min=0, options=FRESH)

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..direct.pins import unpin

        with reporting(self):
            unpin(context.scene, self.index)
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_export_beats(bpy.types.Operator):
    """Save the last take's steps, beats and pinned poses as JSON"""

    bl_idname = "handful.export_beats"
    bl_label = "Export Beats"

    filepath: StringProperty(
        name="File", description="A .json file", subtype="FILE_PATH", options={*FRESH, *TAKES_RELATIVE}
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.no_take(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or "beats.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ...engine.io.sheet_file import save_beats
        from ..direct.reading import directed_take, read_beats
        from ..takes import store

        with reporting(self):
            take = directed_take(store.load(context.scene))
            save_beats(read_beats(context.scene, take), Path(bpy.path.abspath(self.filepath)), take.start)
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (HANDFUL_OT_update, HANDFUL_OT_pin_pose, HANDFUL_OT_pin_beat, HANDFUL_OT_unpin, HANDFUL_OT_export_beats)
