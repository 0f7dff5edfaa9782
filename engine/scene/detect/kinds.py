"""The part detector for each kind of prop. A detector returns None if the shape is nothing like its kind."""

from __future__ import annotations

from collections.abc import Callable

from ..parts import Parts
from . import axial_tools
from .axial_tools import AxialTool
from .drill import detect_drill
from .gadgets import detect_gamecontroller, detect_mouse, detect_phone
from .guns import detect_gun
from .headwear import detect_eyeglasses, detect_headphones
from .lateral_tools import detect_axe, detect_hammer, detect_knife, detect_toothbrush
from .long_tools import detect_bat, detect_broom, detect_sword, detect_torch
from .optics import detect_binoculars, detect_camera
from .plain import detect_plain
from .samples import SurfaceSamples
from .spray import detect_spray
from .vessel import VesselDetector, detect_pan

VESSELS = {
    "mug": VesselDetector(neck=-0.5, loop=True, stem=True),
    "cup": VesselDetector(neck=-2.0, loop=True, stem=True),
    "wineglass": VesselDetector(neck=-0.5, stem=True, tallness=0.1),
    "bowl": VesselDetector(neck=-1.0, tallness=-0.1),
    "bottle": VesselDetector(neck=2.5, hollow=1.5, tallness=0.4, cap=True),
    "can": VesselDetector(neck=1.0, hollow=3.0),
    "jar": VesselDetector(neck=2.5, hollow=3.0, cap=True),
    "teapot": VesselDetector(neck=1.0, loop=True, spout=True),
    "pitcher": VesselDetector(tallness=0.1, loop=True),
}

DETECTORS: dict[str, Callable[[SurfaceSamples], Parts | None]] = {
    **VESSELS,
    "fryingpan": detect_pan,
    "hammer": detect_hammer,
    "axe": detect_axe,
    "knife": detect_knife,
    "toothbrush": detect_toothbrush,
    "screwdriver": AxialTool(axial_tools.thinner_end, axial_tools.grip_before_shank, "blade"),
    "pen": AxialTool(axial_tools.pointed_end, axial_tools.grip_of_barrel),
    "spoon": AxialTool(axial_tools.wider_end, axial_tools.grip_before_head),
    "tool": axial_tools.detect_tool,
    "scissors": axial_tools.detect_scissors,
    "pliers": axial_tools.detect_pliers,
    "spray": detect_spray,
    "flashlight": axial_tools.detect_flashlight,
    "lightbulb": axial_tools.detect_lightbulb,
    "drill": detect_drill,
    "pistol": detect_gun,
    "rifle": detect_gun,
    "sword": detect_sword,
    "bat": detect_bat,
    "torch": detect_torch,
    "broom": detect_broom,
    "camera": detect_camera,
    "binoculars": detect_binoculars,
    "eyeglasses": detect_eyeglasses,
    "headphones": detect_headphones,
    "phone": detect_phone,
    "gamecontroller": detect_gamecontroller,
    "mouse": detect_mouse,
    "food": detect_plain,
    "ball": detect_plain,
    "box": detect_plain,
    "book": detect_plain,
}
