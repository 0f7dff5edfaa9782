"""The families of procedural props, and drawing a prop from one."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...scene.mesh import Mesh
from . import gadgets, generic, tools, vessels
from .dice import Dice
from .rest_pose import grounded, settled
from .shapes import ClosedMesh

CENTIMETRE = 0.01


@dataclass(frozen=True)
class Family:
    kind: str | None  # one of language.plan.KINDS
    noun: str  # as a prompt names it
    shape: Callable[[Dice], ClosedMesh]
    on_end: float = 0.0  # the share that stand with +X up, balanced or not, as artists' meshes do

    def build(self, generator: np.random.Generator) -> Mesh:
        dice = Dice(generator)
        solid = self.shape(dice)
        solid = grounded(solid.turned("y", -90) if dice.chance(self.on_end) else settled(solid))
        return Mesh(self.noun, solid.vertices * CENTIMETRE, np.ascontiguousarray(solid.faces))


FAMILIES: dict[str, Family] = {
    family.shape.__name__: family
    for family in (
        Family("mug", "mug", vessels.mug),
        Family("cup", "cup", vessels.cup),
        Family("bowl", "bowl", vessels.bowl),
        Family("wineglass", "wine glass", vessels.wineglass),
        Family("bottle", "bottle", vessels.waterbottle),
        Family("can", "can", vessels.can),
        Family("jar", "jar", vessels.jar),
        Family("pitcher", "pitcher", vessels.pitcher),
        Family("teapot", "teapot", vessels.teapot),
        Family("fryingpan", "frying pan", vessels.fryingpan),
        Family("hammer", "hammer", tools.hammer, 0.15),
        Family("axe", "axe", tools.axe, 0.15),
        Family("knife", "knife", tools.knife, 0.15),
        Family("screwdriver", "screwdriver", tools.screwdriver, 0.15),
        Family("pen", "pen", tools.pen, 0.15),
        Family("toothbrush", "toothbrush", tools.toothbrush, 0.15),
        Family("spoon", "spoon", tools.spoon, 0.15),
        Family("scissors", "scissors", tools.scissors, 0.1),
        Family("tool", "tool", tools.tool, 0.15),
        Family("flashlight", "flashlight", gadgets.flashlight, 0.3),
        Family("lightbulb", "light bulb", gadgets.lightbulb, 0.35),
        Family("drill", "drill", gadgets.drill),
        Family("camera", "camera", gadgets.camera),
        Family("binoculars", "binoculars", gadgets.binoculars, 0.15),
        Family("eyeglasses", "glasses", gadgets.eyeglasses),
        Family("headphones", "headphones", gadgets.headphones, 0.35),
        Family("phone", "phone", gadgets.phone, 0.25),
        Family("gamecontroller", "game controller", gadgets.gamecontroller),
        Family("mouse", "mouse", gadgets.mouse),
        Family("food", "donut", generic.donut),
        Family("food", "food", generic.fruit),
        Family("ball", "ball", generic.ball),
        Family("box", "box", generic.box),
        Family("book", "book", generic.book, 0.25),
        Family(None, "thing", generic.superellipsoid),
        Family(None, "thing", generic.cylinder),
        Family(None, "thing", generic.cone),
        Family(None, "thing", generic.spindle),
        Family(None, "thing", generic.blob),
        Family(None, "thing", generic.cluster),
        Family(None, "shoe", generic.shoe),
        Family(None, "toy", generic.toy),
    )
}


def procedural_prop(family: str, seed: int) -> Mesh:
    """Return a seeded prop in metres, at rest on z = 0, centred in XY and with no random yaw."""
    if family not in FAMILIES:
        raise ValueError(f"There is no family {family!r}. The families are {', '.join(FAMILIES)}.")
    return FAMILIES[family].build(np.random.default_rng([zlib.crc32(family.encode()), seed]))
