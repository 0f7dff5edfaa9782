"""Drawing a throw from its seed. The floor is at zero, and the thrower stands at the origin and faces -Y."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import trimesh
from judges.flights import Goal

from handful.engine.arrays import Array

from ..reaches.layout import FLOOR, floor_slab
from ..shots.cast import Actor
from ..shots.catalogue import Item
from ..shots.layout import Placing, Stand
from ..shots.takes import TABLE, table_mesh


@dataclass(frozen=True)
class Kind:
    prompt: str
    goal: Goal
    target: str = ""
    distances: tuple[float, float] = (0.0, 0.0)  # metres from the thrower to the target or the partner


KINDS = {
    "drop": Kind("drop the {prop}", "rest"),
    "drop in": Kind("drop the {prop} into the basket", "in", "Basket", (0.42, 0.5)),
    "toss in": Kind("toss the {prop} into the bin", "in", "Bin", (1.4, 2.4)),
    "toss on": Kind("toss the {prop} onto the crate", "hit", "Crate", (1.5, 2.2)),
    "throw at": Kind("throw the {prop} at the {target}", "hit", "Wall", (2.0, 4.0)),
    "throw in": Kind("throw the {prop} into the bin", "in", "Bin", (1.8, 3.2)),
    "fetch": Kind("drop the {prop}, then pick it up again", "fetched"),
    "same hand": Kind("toss the {prop} up and catch it", "same hand"),
    "other hand": Kind("toss the {prop} from the right hand to the left hand", "other hand"),
    "partner": Kind("{thrower} {verb} the {prop} to {catcher}", "partner", "", (1.8, 3.5)),
}
BOTH_HANDS = Kind(
    "toss the {prop} up and catch it with both hands", "both hands"
)  # where floating hands have no partner

# Ranges in metres, unless they say otherwise.
PROP_HEIGHTS, LONGEST_PROP = (0.02, 0.22), 0.24
BALLS = 0.3  # the share of throws that have a ball, if the folder has one
TABLE_SHARES, TABLE_WIDTH, TABLE_DEPTH, BELLY_ROOM = (0.52, 0.62), 1.3, 0.6, 0.08  # the first of the shoulders' height
PROP_ASIDE, PROP_INSETS = (-0.22, 0.02), (0.16, 0.24)  # to the thrower's left, and from the table's near edge
BEARINGS = np.radians(40)  # the most that a target is off straight ahead
BIN_RADII, BIN_HEIGHTS, BASKET_RADII, BASKET_HEIGHTS, TAPER, WALL = (
    (0.17, 0.24),
    (0.35, 0.6),
    (0.15, 0.17),
    (0.1, 0.15),
    0.8,
    0.006,
)
FLOOR_SCALE = 3  # so that no prop rolls off it
BASKET_ASIDE, CRATE_SIDES, WALL_SIZE = 0.3, (0.5, 0.8), (3.0, 0.1, 2.5)


@dataclass(frozen=True, eq=False)
class Throw:
    seed: int
    kind: str
    prompt: str
    goal: Goal
    target: str
    stands: tuple[Stand, ...]  # none for floating hands
    prop: Placing
    height: float  # of the table
    furniture: dict[str, trimesh.Trimesh]

    def __str__(self) -> str:
        who = " and ".join(stand.actor.source for stand in self.stands) or "floating hands"
        return f'{self.seed} {self.kind}: {who}, {self.prop.item.mesh.stem}, "{self.prompt}"'


def is_throwable(item: Item) -> bool:
    return item.suits_one_hand and PROP_HEIGHTS[0] <= item.size[2] <= PROP_HEIGHTS[1] and max(item.size) <= LONGEST_PROP


def _vessel(radius: float, height: float) -> trimesh.Trimesh:
    foot = TAPER * radius
    profile = [(0, 0), (foot, 0), (radius, height), (radius - WALL, height), (foot - WALL, WALL), (0, WALL)]
    return trimesh.creation.revolve(np.array(profile), sections=32)


def _target(name: str, rng: np.random.Generator, place: Array, bearing: float, table: float) -> trimesh.Trimesh:
    if name == "Basket":
        mesh = _vessel(rng.uniform(*BASKET_RADII), rng.uniform(*BASKET_HEIGHTS))
        return mesh.apply_translation([BASKET_ASIDE - WALL * 10, -np.linalg.norm(place), table])
    if name == "Bin":
        return _vessel(rng.uniform(*BIN_RADII), rng.uniform(*BIN_HEIGHTS)).apply_translation([*place, 0])
    size = WALL_SIZE if name == "Wall" else rng.uniform(*CRATE_SIDES, 3)
    mesh = trimesh.creation.box(size, trimesh.transformations.rotation_matrix(bearing, (0, 0, 1)))
    return mesh.apply_translation([*place, size[2] / 2])


def draw_throw(seed: int, items: Sequence[Item], cast: Sequence[Actor], floating: bool) -> Throw:
    rng, name = np.random.default_rng(seed), list(KINDS)[seed % len(KINDS)]
    kind, balls = KINDS[name], [item for item in items if item.category == "ball"]
    if floating and name == "partner":
        name, kind = "both hands", BOTH_HANDS
    choices = balls if balls and rng.random() < BALLS else items
    item, (thrower, catcher) = choices[rng.integers(len(choices))], rng.permutation(len(cast)).take([0, 1], mode="wrap")
    actor = cast[thrower]
    height, edge = rng.uniform(*TABLE_SHARES) * actor.shoulder_height, actor.front + BELLY_ROOM
    table = table_mesh(TABLE_WIDTH, TABLE_DEPTH, height).apply_translation([0, -edge - TABLE_DEPTH / 2, 0])
    place = np.array([rng.uniform(*PROP_ASIDE), -edge - rng.uniform(*PROP_INSETS)])
    bearing = rng.uniform(-BEARINGS, BEARINGS)
    spot = rng.uniform(*kind.distances) * np.array([np.sin(bearing), -np.cos(bearing)])
    target = "Crate" if kind.target == "Wall" and rng.random() < 1 / 2 else kind.target
    furniture = {TABLE: table, FLOOR: floor_slab().apply_scale((FLOOR_SCALE, FLOOR_SCALE, 1))} | (
        {target: _target(target, rng, spot, bearing, height)} if target else {}
    )
    if target == "Basket":
        place[0] = PROP_ASIDE[0] + place[0] / 4
    stands = [Stand(actor, np.zeros(2), 0.0, bool(rng.integers(2)))] * (not floating)
    if name == "partner":
        stands.append(Stand(cast[catcher], spot, bearing + np.pi, bool(rng.integers(2))))
    words = {"thrower": actor.name, "catcher": cast[catcher].name, "verb": rng.choice(["tosses", "throws"])}
    prompt = kind.prompt.format(prop=item.noun, target=target.lower(), **words)
    prop = Placing(item.noun.title(), item, place, rng.uniform(0, 2 * np.pi))
    return Throw(seed, name, prompt, kind.goal, target, tuple(stands), prop, height, furniture)
