"""Compare Takes and Pick, and their panel."""

# mypy: disable-error-code="valid-type"

from contextlib import ExitStack
from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, IntProperty, PointerProperty

from ...engine.errors import HandfulError
from ..compare.cleanup import remove_copies, stands
from ..worker import blocking
from ..worker.client import WORKER
from . import polls
from .compare_view import ROW
from .preferences import chosen_mano, models_folder
from .reporting import reporting
from .settings import FRESH, fill_in
from .sidebar import TakePanel, draw_progress
from .wait import WAIT
from .waiting import DeferringOperator, SceneOperator

if TYPE_CHECKING:
    from ...engine.clip import Clip
    from ..compare.comparison import Comparison

MOST_TAKES = 8
WHICH = [
    ("NEW", "New", "Draw other takes of the last request, and play them beside the shot to pick one"),
    ("KEPT", "Kept", "Play the kept takes beside the shot to pick one"),
    ("AGAIN", "Again", "Show the takes that were compared last"),
]
COUNT = IntProperty(
    name="Count", description="How many other takes to draw", default=3, min=1, max=MOST_TAKES, options=FRESH
)


class HandfulCompareSettings(bpy.types.PropertyGroup):
    """The panel's fields, as `scene.handful_compare`."""

    count: COUNT

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.handful_compare = PointerProperty(type=cls)
        ROW.register()

    @classmethod
    def unregister(cls) -> None:
        ROW.unregister()
        del bpy.types.Scene.handful_compare


class HANDFUL_OT_compare_takes(SceneOperator):
    """Play several takes side by side"""

    bl_idname = "handful.compare_takes"
    bl_label = "Compare Takes"
    bl_options = set()  # the copies are no part of the user's work
    task = "compare"

    which: EnumProperty(name="Takes", description="Which takes to show", items=WHICH, options=FRESH)
    count: COUNT
    seed: IntProperty(name="Seed", description="The first take's. By default, the next one", min=0, options=FRESH)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return next(words for name, _, words in WHICH if name == properties.which)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_take(context), polls.editing(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        blocking.warm()
        from ...engine import animate

        with reporting(self), ExitStack() as failing:
            failing.callback(remove_copies)
            comparison = self._prepare(context)
            with comparison.answers.remembering():
                while job := comparison.next_job:
                    try:
                        comparison.offer(context, animate.animate(job.subject, job.request))
                    except HandfulError as refusal:
                        comparison.offer(context, refusal)
                while not comparison.is_complete:
                    comparison.copy_next(context)
            self._show(context, comparison)
            failing.pop_all()
            return {"FINISHED"}
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        fill_in(self, context.scene.handful_compare, ("count",))
        self._comparison = self._prepare(context)
        self._answers, self._space = self._comparison.answers, ROW.view_in(context)
        WAIT.at_end(ROW.abandon, self._comparison)
        self._go_on()

    def verify(self, context: bpy.types.Context) -> None:
        self._comparison.verify(context)

    def outlasts_refusal(self) -> bool:
        return True

    def receive(self, context: bpy.types.Context, drawn: "Clip | HandfulError | tuple[()]") -> set[str]:
        comparison = self._comparison
        if isinstance(drawn, tuple):
            comparison.copy_next(context)
        else:
            comparison.offer(context, drawn)
        if not comparison.is_complete:
            self._go_on()
            return {"PASS_THROUGH"}
        self._show(context, comparison, self._space)
        return {"FINISHED"}

    def _go_on(self) -> None:
        comparison = self._comparison
        number = len(comparison.candidates) + len(comparison.refusals)
        WAIT.part = number, comparison.count, f"Take {number + 1} of {comparison.count}"
        if job := comparison.next_job:
            WORKER.submit(job.subject, job.request)
        else:
            self.wait_for_nothing()

    def _prepare(self, context: bpy.types.Context) -> "Comparison":
        from ..compare.comparison import Comparison
        from ..generate import prepare_another_take

        last = ROW.last(context.scene)
        ROW.close()
        if self.which == "KEPT":
            return Comparison(context)
        if self.which == "AGAIN":
            if last is None:
                raise HandfulError("No takes have been compared with this one, so draw some.")
            last.verify(context)
            last.restart()
            return last
        seeds = [each.seed + 1 for each in last.candidates if not isinstance(each.source, int)] if last else []
        seed = self.seed if self.properties.is_property_set("seed") else max(seeds, default=None)
        job = prepare_another_take(context, seed, models_folder(context, ""), chosen_mano(context))
        return Comparison(context, job, self.count)

    def _show(self, context: bpy.types.Context, comparison: "Comparison", view: int = 0) -> None:
        ROW.show(context, comparison, view)
        shown, refusals = len(comparison.candidates), comparison.refusals
        summary = f"Showing {shown} other take{'s' * (shown > 1)}."
        if refusals:
            self.report({"WARNING"}, f"{summary} {len(refusals)} could not be drawn: {refusals[0]}")
        else:
            self.report({"INFO"}, summary)


class HANDFUL_OT_pick_take(DeferringOperator):
    """Make this the take, and put the others away"""

    bl_idname = "handful.pick_take"
    bl_label = "Pick Take"
    task = "compare"

    number: IntProperty(name="Number", description="The take's place in the row", default=1, min=1, options=FRESH)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        none = "" if ROW.last(context.scene) else "No takes are being compared"
        return polls.unless(cls, polls.busy(), none, polls.editing(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        with self._compared(context).answers.remembering():
            return super().execute(context)

    def start(self, context: bpy.types.Context) -> None:
        self._answers = self._compared(context).answers
        super().start(context)

    def perform(self, context: bpy.types.Context) -> None:
        comparison = self._compared(context)
        comparison.pick(context, self.number)
        ROW.close()
        picked = comparison.candidates[self.number - 1]
        context.scene.handful.seed = picked.seed
        faults = f" Faults: {'; '.join(picked.faults)}." if picked.faults else ""
        self.report({"WARNING" if faults else "INFO"}, f"Picked take {self.number}, of seed {picked.seed}.{faults}")

    def _compared(self, context: bpy.types.Context) -> "Comparison":
        if (comparison := ROW.last(context.scene)) is None:
            raise HandfulError("The scene's takes have changed since these were drawn, so compare again.")
        return comparison


class HANDFUL_OT_close_takes(bpy.types.Operator):
    """Stay with the present take, and put the others away"""

    bl_idname = "handful.close_takes"
    bl_label = "Keep Present Take"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, "" if ROW.shown(context.scene) else "No takes are being compared")

    def execute(self, context: bpy.types.Context) -> set[str]:
        ROW.close()
        return {"FINISHED"}


class HANDFUL_PT_compare(TakePanel):
    bl_label = "Side by Side"
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        row, shown = column.row(align=True), ROW.shown(context.scene)
        if WAIT.task == "compare":
            draw_progress(row)
            return
        halves = row.split(factor=0.7, align=True)
        text = "More Takes" if shown else "Compare Takes"
        halves.operator("handful.compare_takes", text=text, icon="RENDERLAYERS").which = "NEW"
        halves.prop(context.scene.handful_compare, "count", text="")
        row = column.row(align=True)
        if _has_kept_takes(context.scene):
            row.operator("handful.compare_takes", text="Compare Kept").which = "KEPT"
        if ROW.last(context.scene) and not shown:
            row.operator("handful.compare_takes", text="Show Again").which = "AGAIN"
        if shown:
            _draw_choices(context, self.layout.column(align=True), shown)


def _has_kept_takes(scene: bpy.types.Scene) -> bool:
    from ..takes import history, store

    try:
        takes = store.load(scene)
    except HandfulError:  # the take's own panel says why
        return False
    take = history.latest(takes)
    return bool(take and history.alternatives(takes, take))


def _draw_choices(context: bpy.types.Context, column: bpy.types.UILayout, comparison: "Comparison") -> None:
    selected = {number for number, stand in stands(context.scene).items() if stand.select_get()}
    for number, candidate in enumerate(comparison.candidates, 1):
        text, icon = f"Pick {number}: {candidate.words}", "ERROR" if candidate.faults else "CHECKMARK"
        column.operator("handful.pick_take", text=text, icon=icon, depress=number in selected).number = number
    column.operator("handful.close_takes", icon="X")


CLASSES = (
    HandfulCompareSettings,
    HANDFUL_OT_compare_takes,
    HANDFUL_OT_pick_take,
    HANDFUL_OT_close_takes,
    HANDFUL_PT_compare,
)
