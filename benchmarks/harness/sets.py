"""A small procedural set for each action on a joint, each touch, each flight and each tool.

The performer stands at the origin and faces -Y.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np
import trimesh

from handful.engine.arrays import UP

from .jointed.objects import add_assembly, select
from .jointed.procedural import assembly, unlabelled
from .jointed.solids import ball, box, rod, shell
from .props import FPS
from .shots.takes import furnish, table_mesh
from .touches.keyboards import keyboard
from .weapons.procedural import weapon

TOP, EDGE, DEPTH = 0.86, 0.24, 0.7  # metres: the table's height, the way to its near edge, and across it
STAND, ONE_DRAWER = 0.76, 0  # the height of a chest of drawers, and a seed that gives it one
AT_HAND = np.array([-0.08, -EDGE - 0.2, TOP])
Builder = Callable[[], bpy.types.Object]  # adds things to the scene, and returns the one to select


@dataclass(frozen=True)
class Set:
    prompt: str
    prop: Builder
    others: tuple[Builder, ...] = ()

    def build(self, with_body: bool) -> bpy.types.Object:
        """Make a new scene of it, with the bundled body or for floating hands, and return the selected prop."""
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = FPS
        if with_body:
            bpy.ops.handful.add_performer()
            figure = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
            figure.location, figure.rotation_euler = (0, 0, 0), (0, 0, 0)
        for build in (solid("Floor", *box((-4, -6, -0.1), (4, 3, 0))), *self.others):
            build()
        prop = self.prop()
        bpy.context.view_layer.update()
        select(prop)
        return prop


def solid(name: str, *meshes: trimesh.Trimesh, at: np.ndarray | tuple[float, ...] = (0, 0, 0)) -> Builder:
    return lambda: furnish({name: trimesh.util.concatenate(meshes).apply_translation(at)})[0]


def jointed(kind: str, at: np.ndarray | tuple[float, ...], seed: int = 0, yaw: float = np.pi) -> Builder:
    def build() -> bpy.types.Object:
        subject = assembly(kind, seed, yaw=yaw, origins="joint", named=True, opened=0, place=at)
        return add_assembly(unlabelled(subject))[subject.name]

    return build


def lying(kind: str, degrees: float, behind: float = 0.0, turned_over: bool = False) -> Builder:
    """Return a weapon on the table, pointing so many degrees from +X."""
    mesh = weapon(kind)[0].apply_transform(trimesh.transformations.rotation_matrix(np.pi * turned_over, (1, 0, 0)))
    mesh.apply_transform(trimesh.transformations.rotation_matrix(np.radians(degrees), UP))
    return solid(kind.title(), mesh, at=AT_HAND - [0, behind, mesh.bounds[0, 2]])


def _keys() -> Builder:
    case, keys = keyboard(np.random.default_rng(1), laptop=False)
    return solid("Keyboard", case, *keys.values(), at=(0, -EDGE - 0.17, TOP))


def _broom() -> Builder:
    """Return a broom that stands on its head."""
    mesh = weapon("broom")[0].apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, (0, 1, 0)))
    return solid("Broom", mesh, at=(-0.15, -0.5, -mesh.bounds[0, 2]))


def _bottle() -> bpy.types.Object:
    body = [(0, 0), (0.032, 0), (0.032, 0.13), (0.013, 0.17), (0.013, 0.19), (0, 0.19)]
    cap = [(0.0135, 0.176), (0.016, 0.176), (0.016, 0.194), (0, 0.194), (0, 0.1905), (0.0135, 0.1905), (0.0135, 0.176)]
    bottle, top = (
        solid(name, trimesh.creation.revolve(np.array(profile), sections=24), at=AT_HAND)()
        for name, profile in (("Bottle", body), ("Cap", cap))
    )
    top.parent = bottle
    return bottle


TABLE = solid("Table", table_mesh(1.5, DEPTH, TOP), at=(0, -EDGE - DEPTH / 2, 0))
WALL = solid("Wall", *box((-1.2, -0.62, 0), (1.2, -0.52, 2.2)))
BALL = solid("Ball", *ball(AT_HAND + 0.035 * UP, 0.035))
CARTON = solid("Box", *box((-0.09, -0.06, 0), (0.09, 0.06, 0.11)), at=AT_HAND)
BIN = solid("Bin", *shell((-0.2, -0.2, 0), (0.2, 0.2, 0.45), 0.01, "+z"), at=(0.2, -1.9, 0))
POST = solid("Post", *rod((0.3, -2.2, 0), (0.3, -2.2, 1.7), 0.16))
KNIFE = solid(
    "Knife",
    *box((-0.09, -0.011, 0), (0.01, 0.011, 0.018)),
    *box((0.01, -0.011, 0.008), (0.1, 0.011, 0.0095)),
    at=(0, -0.56, STAND + 0.03),
)
DOOR = jointed("room_door", (0, -0.9, 0))
on_table = partial(Set, others=(TABLE,))

SETS = {
    "open_door": Set("open the door", DOOR),
    "close": on_table("open the laptop, then close it", jointed("laptop", np.add(AT_HAND, [0.08, 0.1, 0]))),
    "pull": Set(
        "pull the drawer open, take out the knife, and close it",
        jointed("drawers", (0, -0.42, STAND), seed=ONE_DRAWER),
        (solid("Stand", *box((-0.4, -0.95, 0), (0.4, -0.42, STAND))), KNIFE),
    ),
    "push": on_table("push the box 15 cm to the left", CARTON),
    "slide": Set("slide the window open", jointed("sliding_window", (0, -0.55, 0.95), seed=1)),
    "turn": on_table("turn the knob by 180 degrees", jointed("knob", AT_HAND)),
    "press": on_table("press the button twice", jointed("button", AT_HAND)),
    "flip": on_table("flip the switch", jointed("switch", AT_HAND)),
    "tap": on_table("tap the box", CARTON),
    "knock": Set("knock on the door", DOOR),
    "type": on_table('type "Hello there"', _keys()),
    "pat": on_table("pat the box", CARTON),
    "wipe": Set("wipe the table", TABLE),
    "lean": Set("lean on the wall", WALL),
    "point": Set("point at the post", POST),
    "feel": on_table("touch the ball", BALL),
    "drop": on_table("drop the ball", BALL),
    "toss": Set("toss the ball into the bin", BALL, (TABLE, BIN)),
    "throw": Set("throw the ball at the post", BALL, (TABLE, POST)),
    "catch": on_table("toss the ball up and catch it with the other hand", BALL),
    "cut": on_table("cut with the scissors", jointed("scissors", AT_HAND, yaw=3.6)),
    "squeeze": on_table("squeeze the pliers twice", jointed("pliers", AT_HAND, yaw=3.6)),
    "flip_lid": on_table("open the lighter", jointed("flip_lid", AT_HAND)),
    "recap": on_table("open the bottle, then put the cap back on", _bottle),
    "fire": on_table("fire the pistol twice", lying("pistol", -60, turned_over=True)),
    "aim": on_table("aim the rifle", lying("rifle", -25, 0.1, turned_over=True)),
    "swing": on_table("swing the bat", lying("bat", -30, 0.1)),
    "stab": on_table("stab with the sword", lying("sword", -45, 0.16)),
    "sweep": Set("sweep with the broom", _broom()),
}
