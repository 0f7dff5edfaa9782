"""What the user can ask for, in the panel and as the arguments of the operator."""

# mypy: disable-error-code="valid-type"
# Blender declares a property by a call in an annotation, so this module cannot postpone its annotations.

from collections.abc import Iterable

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

FRESH = {"SKIP_SAVE"}  # a script's call inherits nothing from the call before, and no setting can be keyed


class RequestProperties:
    prompt: StringProperty(
        name="Prompt", description='What the hands should do, such as "pick up the mug"', options=FRESH
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same clip", min=0, options=FRESH)
    hand: EnumProperty(
        name="Hand",
        description="Which hand acts, unless the prompt names one",
        items=[
            ("AUTO", "Auto", "As the action and the prop require"),
            ("LEFT", "Left", "The performer's left hand"),
            ("RIGHT", "Right", "The performer's right hand"),
            ("BOTH", "Both", "Both hands"),
        ],
        options=FRESH,
    )
    source: EnumProperty(
        name="Motion",
        description="Where the motion comes from",
        items=[
            ("AUTO", "Auto", "Learned where the models can do what is asked, and scripted otherwise"),
            ("LEARNED", "Learned", "Drawn by the motion models. What they cannot do is refused"),
            ("SCRIPTED", "Scripted", "Planned by rules, without the motion models"),
        ],
        options=FRESH,
    )
    seconds: FloatProperty(
        name="Seconds",
        description="The length of the clip. At zero it takes as long as the action needs",
        min=0,
        soft_max=60,
        step=50,
        precision=1,
        options=FRESH,
    )
    hand_size: FloatProperty(
        name="Hand Size",
        description="At 1 a hand measures 189 mm from wrist to fingertip",
        default=1,
        min=0.01,
        soft_min=0.6,
        soft_max=1.4,
        step=5,
        options=FRESH,
    )
    follow: BoolProperty(
        name="Follow the Prop",
        description="The prop is animated already: hands take it, go with it and let go, and its keys stay as they are",
        options=FRESH,
    )
    take_frame: IntProperty(
        name="Take At",
        description="The frame at which the hand has the prop. At 0, when the prop first moves after the playhead",
        options=FRESH,
    )
    release_frame: IntProperty(
        name="Let Go At",
        description="The frame at which the hand lets go. At 0, when the prop has stopped, unless that is in the air",
        options=FRESH,
    )
    in_hand: BoolProperty(
        name="Start in Hand", description="The prop is held from the first frame, with no reach", options=FRESH
    )
    loop: BoolProperty(name="Loop", description="The last frame flows into the first", options=FRESH)
    mid_air: BoolProperty(name="Mid-Air", description="The prop floats, with no table under it", options=FRESH)
    selected_faces: EnumProperty(
        name="Selected Faces",
        description="What the faces that are selected in Edit Mode mean. "
        'Vertex groups named "Hold Here" and "Keep Clear" always count',
        items=[
            ("IGNORE", "Ignore", "The selection means nothing"),
            ("HOLD_HERE", "Hold Here", "The hand takes the prop by these faces"),
            ("KEEP_CLEAR", "Keep Clear", "No hand touches these faces"),
        ],
        options=FRESH,
    )
    keying: EnumProperty(
        name="Keys",
        description="Which frames get keys",
        items=[
            ("SPARSE", "Sparse", "Few Bezier keys, which keep the fingertips within half a millimetre of the clip"),
            ("DENSE", "Dense", "A key on every frame in which a channel changes"),
        ],
        options=FRESH,
    )
    tie: BoolProperty(
        name="Tie Prop to Hand",
        description="While the prop is held, a Child Of constraint ties it to the wrist, "
        "so that editing the wrist carries it along",
        options=FRESH,
    )
    allow_faults: BoolProperty(
        name="Allow Faults", description="Bake the best clip even if none passes the check", options=FRESH
    )


class HandfulSettings(RequestProperties, bpy.types.PropertyGroup):
    """The panel's fields, as `scene.handful`."""

    show_joints: BoolProperty(
        name="Show Joints", description="Draw the selection's joints in the viewport", default=True, options=FRESH
    )


def step_property(description: str) -> object:
    """Return a property for one of the last take's steps, where 0 names none."""
    return IntProperty(name="Step", description=description, min=0, options=FRESH)


def shared(name: str) -> object:
    """Return one of Generate's properties, for another operator."""
    return RequestProperties.__annotations__[name]


def fill_in(operator: bpy.types.Operator, settings: bpy.types.PropertyGroup, fields: Iterable[str]) -> None:
    """Complete an operator's arguments.

    A button's call takes the panel's fields for the arguments that it does not give.
    """
    for name in fields:
        if not operator.properties.is_property_set(name):
            setattr(operator, name, getattr(settings, name))


CLASSES = (HandfulSettings,)
