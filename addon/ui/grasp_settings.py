"""What the user can ask of reference grasps, in the panel and as the arguments of the operator."""

# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...engine.reference.request import MOST_GRASPS, USUAL_COUNT
from .live_snap import LIVE
from .settings import FRESH

STAGE_FIELDS = ("hand_size", "selected_faces", "mid_air")  # which the panels share, in `scene.handful`


class GraspProperties:
    count: IntProperty(
        name="Count",
        description=f"How many different grasps to find, up to {MOST_GRASPS}",
        default=USUAL_COUNT,
        soft_min=1,
        soft_max=MOST_GRASPS,
        options=FRESH,
    )
    prompt: StringProperty(
        name="Prompt",
        description='What the grasps are for or where they hold, such as "to pour" or "by the rim". It may be empty',
        options=FRESH,
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same grasps", min=0, options=FRESH)
    hand: EnumProperty(
        name="Hand",
        description="Which hand holds, unless the prompt names one",
        items=[
            ("AUTO", "Auto", "The right hand, or both where one will not do"),
            ("LEFT", "Left", "A left hand"),
            ("RIGHT", "Right", "A right hand"),
            ("BOTH", "Both", "Two hands"),
        ],
        options=FRESH,
    )


class HandfulGraspSettings(GraspProperties, bpy.types.PropertyGroup):
    """The panel's fields, as `scene.handful_grasps`."""

    live: BoolProperty(
        name="Live Snap",
        description="While you drag a hand or a prop, the fingers close on it. When you let go, the grasp is snapped",
        update=lambda settings, context: LIVE.switch(settings.live),
        options=set(),
    )

    @classmethod
    def register(cls) -> None:
        LIVE.register()
        bpy.types.Scene.handful_grasps = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        LIVE.unregister()
        del bpy.types.Scene.handful_grasps
