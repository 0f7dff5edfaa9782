"""Operators on a result that is a collection: a set of grasps, or a reconstruction."""

# mypy: disable-error-code="valid-type"

from abc import abstractmethod

import bpy
from bpy.props import IntProperty

from . import polls
from .reporting import reporting
from .settings import FRESH


class ResultOperator(bpy.types.Operator):
    bl_options = {"UNDO"}

    missing = ""  # why the button is grey without a result

    @classmethod
    @abstractmethod
    def current(cls, context: bpy.types.Context) -> bpy.types.Collection | None: ...

    @abstractmethod
    def change(self, context: bpy.types.Context, collection: bpy.types.Collection) -> None: ...

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context), "" if cls.current(context) else cls.missing)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.change(context, self.current(context))
            return {"FINISHED"}
        return {"CANCELLED"}


class Stepping:
    """For an operator that shows one of several."""

    step: IntProperty(name="Step", description="How far to go on; -1 is the one before", default=1, options=FRESH)
    number: IntProperty(name="Number", description="The one to show, in place of a step", min=0, options=FRESH)

    noun = ""

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        which = "this" if properties.number else "the previous" if properties.step < 0 else "the next"
        return f"Show {which} {cls.noun}"
