"""Keeping takes, and going back to them."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod
from typing import TYPE_CHECKING

import bpy
from bpy.props import IntProperty

from ...engine.errors import HandfulError
from . import polls
from .reporting import reporting
from .settings import FRESH
from .waiting import DeferringOperator

if TYPE_CHECKING:
    from ..takes.record import Take


class TakeOperator(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context), polls.busy())

    @abstractmethod
    def change(self, scene: bpy.types.Scene, takes: "list[Take]", latest: "Take") -> None: ...

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.perform(context)
            return {"FINISHED"}
        return {"CANCELLED"}

    def perform(self, context: bpy.types.Context) -> None:
        from ..takes import history, store

        takes = store.load(context.scene)
        latest = history.latest(takes)
        if latest is None:
            raise HandfulError("There is no take yet, so generate one first.")
        self.change(context.scene, takes, latest)


class AlternativeOperator(TakeOperator):
    index: IntProperty(name="Index", description="The take's place in the list of kept takes", min=0, options=FRESH)

    def chosen(self, takes: "list[Take]", latest: "Take") -> "Take":
        from ..takes import history

        alternatives = history.alternatives(takes, latest)
        if self.index >= len(alternatives):
            raise HandfulError(f"There is no kept take {self.index}; the list has {len(alternatives)}, counted from 0.")
        return alternatives[self.index]


class HANDFUL_OT_keep_take(TakeOperator):
    """Keep this take, so that Another Take sets it aside and does not replace it. Press again to undo that"""

    bl_idname = "handful.keep_take"
    bl_label = "Keep"

    def change(self, scene: bpy.types.Scene, takes: "list[Take]", latest: "Take") -> None:
        from ..takes import store

        latest.kept = not latest.kept
        store.save(scene, takes)


class HANDFUL_OT_use_take(AlternativeOperator, DeferringOperator):
    """Bring this take back, and keep the present one in the list"""

    bl_idname = "handful.use_take"
    bl_label = "Use Take"
    task = "animate"

    def change(self, scene: bpy.types.Scene, takes: "list[Take]", latest: "Take") -> None:
        from ..bake import shelf

        shelf.swap(scene, takes, latest, self.chosen(takes, latest))


class HANDFUL_OT_delete_take(AlternativeOperator):
    """Delete this take, with its hands and Actions. A hand whose rig or skin you have worked on stays"""

    bl_idname = "handful.delete_take"
    bl_label = "Delete Take"

    def change(self, scene: bpy.types.Scene, takes: "list[Take]", latest: "Take") -> None:
        from ..bake import disposal

        for obj in disposal.save(scene, takes, discarding=self.chosen(takes, latest)):
            self.report({"INFO"}, f'"{obj.name}" has changes of yours, so it stays in the file')


CLASSES = (HANDFUL_OT_keep_take, HANDFUL_OT_use_take, HANDFUL_OT_delete_take)
