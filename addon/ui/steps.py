"""The rows of the last take's steps, as `scene.handful_steps`, and the buttons that add, remove and move them."""

# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty

from ...engine.language.plan import NAMED_GRIPS
from . import polls
from .reporting import reporting
from .settings import FRESH

KEEP = ("KEEP", "As It Is", "As the step's words say")
HANDS = [
    KEEP,
    *(
        (name.upper(), name.title(), f"Change the step to {name} hand{'s' * (name == 'both')}")
        for name in ("left", "right", "both")
    ),
]
GRIPS = [KEEP, *((name.upper(), name.title(), f"Change the step to a {name} grip") for name in sorted(NAMED_GRIPS))]


class HandfulStep(bpy.types.PropertyGroup):
    words: StringProperty(name="Words", description="What this step does. Any prompt will do", options=FRESH)
    note: StringProperty(
        name="Note", description='A change to this step, such as "slower" or "from the left"', options=FRESH
    )
    hand: EnumProperty(name="Hand", description="Another hand for this step", items=HANDS, options=FRESH)
    grip: EnumProperty(name="Grip", description="Another grip for this step", items=GRIPS, options=FRESH)
    seed: IntProperty(name="Seed", description="Another seed gives this step other motion", min=0, options=FRESH)
    grasp_seed: IntProperty(name="Grasp Seed", description="Another seed gives another grasp", min=0, options=FRESH)
    origin: IntProperty(
        name="Origin", description="The step's place in the take; -1 for a new one", default=-1, options=FRESH
    )


class HandfulSteps(bpy.types.PropertyGroup):
    steps: CollectionProperty(name="Steps", description="The last take's steps, in their order", type=HandfulStep)
    active: IntProperty(
        name="Step", description="The step that notes are for. Double-click to change its words", min=0, options=FRESH
    )
    stamp: StringProperty(name="Take", description="Tells which take the steps were filled from", options=FRESH)


class HANDFUL_OT_edit_steps(bpy.types.Operator):
    """Change the list of steps. Update then changes the take"""

    bl_idname = "handful.edit_steps"
    bl_label = "Edit Steps"
    bl_options = {"UNDO", "INTERNAL"}

    change: EnumProperty(
        name="Change",
        description="What to do to the list",
        items=[
            ("ADD", "Add", "Add a step after the selected one. Type its words, then press Update"),
            ("REMOVE", "Remove", "Remove the selected step. Then press Update"),
            ("UP", "Earlier", "Do the selected step before the one above it. Then press Update"),
            ("DOWN", "Later", "Do the selected step after the one below it. Then press Update"),
            ("REVERT", "Revert", "Put the steps and the markers back as the take has them"),
        ],
        options=FRESH,
    )
    words: StringProperty(name="Words", description="Of a step that is added", options=FRESH)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return str(properties.bl_rna.properties["change"].enum_items[properties.change].description)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_take(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..direct.reading import directed_take
        from ..takes import store
        from ..takes.markers import put_back
        from ..takes.rows import show_steps, shows

        scene, rows = context.scene, context.scene.handful_steps
        with reporting(self):
            take = directed_take(store.load(scene))
            if self.change == "REVERT" or not shows(scene, take):
                show_steps(scene, take)
            if self.change == "REVERT":
                put_back(scene, take)
            elif self.change == "REMOVE":
                rows.steps.remove(rows.active)
                rows.active = max(min(rows.active, len(rows.steps) - 1), 0)
            else:
                start = len(rows.steps) if self.change == "ADD" else rows.active
                if self.change == "ADD":
                    rows.steps.add().words = self.words
                rows.active = max(min(rows.active + (-1 if self.change == "UP" else 1), len(rows.steps) - 1), 0)
                rows.steps.move(start, rows.active)
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (HandfulStep, HandfulSteps, HANDFUL_OT_edit_steps)
