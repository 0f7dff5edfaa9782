"""The Joint panel, and Set Joint."""

# mypy: disable-error-code="valid-type"
# Blender declares a property by a call in an annotation, so this module cannot postpone its annotations.

import math

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from . import polls
from .joint_view import ICONS, VIEW, picture_of
from .reporting import reporting
from .selection import first_prop
from .settings import FRESH
from .sidebar import Sidebar, buttons, fields, split

KINDS = [
    ("HINGE", "Hinge", "It turns about an axis, as a door, a lid or a knob does"),
    ("SLIDE", "Slide", "It moves along a line, as a drawer or a button does"),
    ("LOOSE", "Loose", "It can be picked up and carried off"),
    ("FIXED", "Fixed", "It stays on what it is mounted on"),
    ("AUTO", "Auto", "Forget what was set, and find the joint again"),
]


class HANDFUL_OT_set_joint(bpy.types.Operator):
    """Say how the selected part moves, in place of what Handful finds"""

    bl_idname = "handful.set_joint"
    bl_label = "Set Joint"
    bl_options = {"REGISTER", "UNDO"}

    kind: EnumProperty(name="Kind", description="How the part moves", items=KINDS, options=FRESH)
    axis: EnumProperty(
        name="Axis",
        description="What it turns about or slides along",
        items=[
            ("AUTO", "Auto", "As its shape and the room round it suggest"),
            *((axis, axis, f"The part's own {axis} axis") for axis in "XYZ"),
        ],
        options=FRESH,
    )
    pivot: EnumProperty(
        name="Pivot",
        description="Where the hinge is",
        items=[
            ("AUTO", "Auto", "As its origin, its shape and its handle suggest"),
            ("ORIGIN", "Origin", "At the part's origin"),
            ("CURSOR", "3D Cursor", "At the 3D cursor"),
        ],
        options=FRESH,
    )
    angle: FloatProperty(
        name="Angle",
        description="How far a hinge turns from shut to open. At zero it is found",
        subtype="ANGLE",
        min=0,
        soft_max=2 * math.pi,
        options=FRESH,
    )
    distance: FloatProperty(
        name="Distance",
        description="How far a slide moves from shut to open. At zero it is found",
        subtype="DISTANCE",
        min=0,
        options=FRESH,
    )
    flip: BoolProperty(name="Flip", description="Open the other way", options=FRESH)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context), polls.no_prop(context))

    def draw(self, context: bpy.types.Context) -> None:
        shown = {"HINGE": ("axis", "pivot", "angle", "flip"), "SLIDE": ("axis", "distance", "flip")}
        fields(split(self.layout), self, "kind", *shown.get(self.kind, ()))

    def execute(self, context: bpy.types.Context) -> set[str]:
        import numpy as np

        from ..joints import JointChoice, set_joint
        from ..scene.units import metres_per_unit

        with reporting(self):
            unit = metres_per_unit(context.scene)
            choice = JointChoice(
                self.kind.lower(),
                "XYZ".index(self.axis) if self.axis != "AUTO" else None,
                self.pivot == "ORIGIN",
                np.array(context.scene.cursor.location) * unit if self.pivot == "CURSOR" else None,
                (self.angle if self.kind == "HINGE" else self.distance * unit) or None,
                self.flip,
            )
            part = set_joint(context, None if self.kind == "AUTO" else choice)
            self.report(
                {"INFO"}, f'"{part.name}": {picture_of(context.scene, part).words if part.joint else "no joint"}.'
            )
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_PT_joint(Sidebar):
    bl_label = "Joint"
    bl_parent_id = "HANDFUL_PT_animate"
    bl_options = set()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return first_prop(context) is not None

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.handful, "show_joints", text="", icon="OVERLAY")

    def draw(self, context: bpy.types.Context) -> None:
        layout, pictures = self.layout, VIEW.pictures(context)
        for picture in pictures:
            column = layout.column(align=True)
            column.scale_y = 0.8
            column.label(text=picture.name, icon=ICONS[picture.kind], translate=False)
            column.label(text=picture.words, icon="BLANK1", translate=False)
            source = column.row()
            source.active = False
            source.label(text=f"From {picture.stated_by or 'its shape and name'}", icon="BLANK1", translate=False)
        if not pictures:
            layout.label(text="No moving parts", icon="INFO")
        buttons(context, layout).operator_menu_enum("handful.set_joint", "kind", icon="CONSTRAINT")


CLASSES = (HANDFUL_OT_set_joint, HANDFUL_PT_joint)
