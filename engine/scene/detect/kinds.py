"""How each noun is read. A reader returns None if the shape is nothing like its kind."""

from __future__ import annotations

from collections.abc import Callable

from ..parts import Parts
from . import straight
from .drill import read_drill
from .gadgets import read_gamecontroller, read_mouse, read_phone
from .optics import read_binoculars, read_camera
from .plain import read_plain
from .sideways import read_axe, read_hammer, read_knife, read_toothbrush
from .straight import Straight
from .surface import Surface
from .vessel import Vessel, read_pan
from .worn import read_eyeglasses, read_headphones

VESSELS = {
    "mug": Vessel(neck=-0.5, loop=True, stem=True),
    "cup": Vessel(neck=-2.0, loop=True, stem=True),
    "wineglass": Vessel(neck=-0.5, stem=True, tallness=0.1),
    "bowl": Vessel(neck=-1.0, tallness=-0.1),
    "bottle": Vessel(neck=2.5, hollow=1.5, tallness=0.4, cap=True),
    "can": Vessel(neck=1.0, hollow=3.0),
    "jar": Vessel(neck=2.5, hollow=3.0, cap=True),
    "teapot": Vessel(neck=1.0, loop=True, spout=True),
    "pitcher": Vessel(tallness=0.1, loop=True),
}

KINDS: dict[str, Callable[[Surface], Parts | None]] = {
    **VESSELS,
    "fryingpan": read_pan,
    "hammer": read_hammer,
    "axe": read_axe,
    "knife": read_knife,
    "toothbrush": read_toothbrush,
    "screwdriver": Straight(straight.thinner_end, straight.grip_before_shank, "blade"),
    "pen": Straight(straight.pointed_end, straight.grip_of_barrel),
    "spoon": Straight(straight.wider_end, straight.grip_before_head),
    "tool": straight.read_tool,
    "scissors": straight.read_scissors,
    "flashlight": straight.read_flashlight,
    "lightbulb": straight.read_lightbulb,
    "drill": read_drill,
    "camera": read_camera,
    "binoculars": read_binoculars,
    "eyeglasses": read_eyeglasses,
    "headphones": read_headphones,
    "phone": read_phone,
    "gamecontroller": read_gamecontroller,
    "mouse": read_mouse,
    "food": read_plain,
    "ball": read_plain,
    "box": read_plain,
    "book": read_plain,
}
