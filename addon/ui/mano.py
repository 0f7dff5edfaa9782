"""MANO's shape, and importing sequences of its parameters."""

# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, PointerProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from ...engine.errors import HandfulError
from ...engine.hand.choice import LARGEST_BETA
from ...engine.hand.skeleton import SHAPE_VALUES
from .preferences import TAKES_RELATIVE, absolute, chosen_mano, draw_mano, mano_path
from .reporting import reporting
from .selection import select_only
from .settings import FRESH
from .sidebar import Sidebar, fields, paragraph, split


class HandfulManoSettings(bpy.types.PropertyGroup):
    """As `scene.handful_mano`."""

    betas: FloatVectorProperty(
        name="Shape",
        description="MANO's shape parameters for the hands that are made from now on, in standard deviations",
        size=SHAPE_VALUES,
        min=-LARGEST_BETA,
        max=LARGEST_BETA,
        soft_min=-3,
        soft_max=3,
        step=10,
        options=FRESH,
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.handful_mano = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.Scene.handful_mano


class HANDFUL_OT_import_mano(bpy.types.Operator, ImportHelper):
    """Add animated hands from an .npz of MANO's parameters, or from a Handful clip, starting at the current frame"""

    bl_idname = "handful.import_mano"
    bl_label = "Import MANO"
    bl_options = {"UNDO"}

    filename_ext = ".npz"
    filter_glob: StringProperty(description="The files to list", default="*.npz", options={"HIDDEN"})
    side: EnumProperty(
        name="Hand",
        description="Which hand the parameters are for. Of a file with both, only this one is imported",
        items=[
            ("AUTO", "Auto", 'As the file says. If it does not, the right hand, unless its name has "left" in it'),
            ("LEFT", "Left", "The left hand"),
            ("RIGHT", "Right", "The right hand"),
        ],
        options=FRESH,
    )
    pose: EnumProperty(
        name="Pose",
        description="What the fingers' numbers are",
        items=[
            ("AUTO", "Auto", "As the file says. If it does not, fewer than 45 numbers are PCA"),
            ("FULL", "Joint Rotations", "A rotation for each joint, as with use_pca=False"),
            ("PCA", "PCA", "Weights of MANO's principal components"),
        ],
        options=FRESH,
    )
    rest: EnumProperty(
        name="Zero Pose",
        description="The hand that a pose of zeros stands for. If the fingers are too straight, try Mean",
        items=[
            ("AUTO", "Auto", "As the file says. If it does not, Mean for PCA and Flat for joint rotations"),
            ("FLAT", "Flat", "The flat hand, as with flat_hand_mean=True"),
            ("MEAN", "Mean", "MANO's relaxed hand: hands_mean is added to every pose"),
        ],
        options=FRESH,
    )
    up: EnumProperty(
        name="Up",
        description="The axis that points up in the file",
        items=[
            ("Z", "Z", "As in Blender"),
            ("Y", "Y", "As in SMPL's own space"),
            ("-Y", "-Y", "As in a camera's space"),
        ],
        options=FRESH,
    )
    fps: FloatProperty(
        name="Frame Rate",
        description="The file's frames a second. At zero it is what the file says, or else the scene's",
        min=0,
        max=1000,
        step=100,
        options=FRESH,
    )
    mano: StringProperty(
        name="MANO",
        description="MANO's files, their folder or their zip, in place of the preference's, for this call only",
        subtype="FILE_PATH",
        options={"HIDDEN", *FRESH, *TAKES_RELATIVE},
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.TOPBAR_MT_file_import.append(_draw_menu)

    @classmethod
    def unregister(cls) -> None:
        bpy.types.TOPBAR_MT_file_import.remove(_draw_menu)

    def draw(self, context: bpy.types.Context) -> None:
        fields(split(self.layout), self, "side", "pose", "rest", "up", "fps")
        if not mano_path(context):
            paragraph(context, self.layout, "MANO is not set, so the bundled hand takes the poses.", "INFO")

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ...engine.io.hand_sequence import SequenceOptions, load_sequence
        from ..bake.sequence import bake_sequence

        with reporting(self):
            convention = SequenceOptions(
                side=None if self.side == "AUTO" else self.side.lower(),
                use_pca={"FULL": False, "PCA": True}.get(self.pose),
                flat_hand_mean={"FLAT": True, "MEAN": False}.get(self.rest),
                fps=self.fps or None,
                up=self.up,
            )
            path = self._path()
            sequence = load_sequence(path, chosen_mano(context, self.mano), convention)
            rigs = bake_sequence(context, path.stem, sequence)
            if context.mode == "OBJECT":  # someone who is posing keeps their armature
                select_only(context, rigs)
            added = " and ".join(f'"{rig.name}"' for rig in rigs)
            self.report({"WARNING" if sequence.notes else "INFO"}, " ".join([f"Added {added}.", *sequence.notes]))
            return {"FINISHED"}
        return {"CANCELLED"}

    def _path(self) -> Path:
        if path := absolute(self.filepath, "file"):
            return path
        raise HandfulError("Choose an .npz file of MANO's parameters.")


def _draw_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(HANDFUL_OT_import_mano.bl_idname, text="MANO Sequence (.npz)")


class HANDFUL_PT_mano(Sidebar):
    bl_label = "Hand Model"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.split_layout()
        draw_mano(context, layout)
        layout.operator(HANDFUL_OT_import_mano.bl_idname, text="Import Sequence...", icon="IMPORT")


class HANDFUL_PT_mano_shape(Sidebar):
    bl_label = "Shape"
    bl_parent_id = "HANDFUL_PT_mano"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.split_layout()
        if not mano_path(context):
            paragraph(context, layout, "Only MANO has a shape to set.", "INFO")
        column = layout.column(align=True)
        column.active = bool(mano_path(context))
        for index in range(SHAPE_VALUES):
            column.prop(context.scene.handful_mano, "betas", index=index, text=f"{'' if index else 'Beta '}{index + 1}")


CLASSES = (HandfulManoSettings, HANDFUL_OT_import_mano, HANDFUL_PT_mano, HANDFUL_PT_mano_shape)
