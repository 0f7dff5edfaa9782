"""Drawing a pick-up from its seed. It is laid out along +X from the origin, and then turned as a whole."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from handful.engine.arrays import Array, rigid

from ..shots.cast import Actor
from ..shots.catalogue import Item
from ..shots.layout import Placing, Stand
from ..shots.takes import table_mesh

KINDS = ("floor", "shelf", "table")
FLOOR = "Floor"
NO_FLOOR = 0.2  # the share of scenes that have no mesh for it
FACING_X = np.pi / 2  # a heading

# Ranges in metres, unless they say otherwise.
PROP_HEIGHTS, LONGEST_PROP = (0.04, 0.22), 0.25
DISTANCES = {"floor": (0.4, 1.0), "shelf": (0.6, 1.0), "table": (1.0, 3.0)}  # from the character to the prop
TURNS = {"floor": np.radians(60), "shelf": np.radians(25), "table": np.pi}  # the most that it faces away from the prop
SHELF_RISES = (0.45, 1.0)  # arm's lengths above the shoulders: from the eyes to what needs tiptoes
SHELF_INSETS, SHELF_DEPTH, SHELF_WIDTH, BOARD = (0.015, 0.05), 0.32, 1.2, 0.03
WALL_WIDTH, WALL_HEIGHT, WALL_THICKNESS = 2.4, 2.6, 0.1
TABLE_SHARES, TABLE_INSETS = (0.5, 0.66), (0.04, 0.2)  # of the shoulders' height; from its near edge to the prop
TABLE_WIDTH, TABLE_DEPTH, TABLE_SKEW = 1.2, 0.7, np.radians(35)
CRATE_SHARE, CRATE_DISTANCES = 0.5, (2.4, 3.0)  # of the tables, how many have a crate in the way; and how far those are
CRATE_SIDES, CRATE_HEIGHTS, CRATE_AT, CRATE_ASIDE = (0.35, 0.6), (0.45, 1.0), (1.0, 1.2), 0.15
FLOOR_RADIUS, FLOOR_THICKNESS = 6.0, 0.2


@dataclass(frozen=True, eq=False)
class Reach:
    """A scene whose floor is at zero."""

    seed: int
    kind: str
    stand: Stand
    prop: Placing
    height: float  # of what the prop rests on
    furniture: dict[str, trimesh.Trimesh]

    @property
    def prompt(self) -> str:
        return f"pick up the {self.prop.item.noun}"

    def __str__(self) -> str:
        away = np.linalg.norm(self.prop.place - self.stand.place)
        where = f"{away:.1f} m away and {self.height:.2f} m up, with {', '.join(self.furniture) or 'nothing'}"
        return f"{self.seed} {self.kind}: {self.stand.actor.source}, {self.prop.item.mesh.stem}, {where}"


def is_easy_to_hold(item: Item) -> bool:
    return item.suits_one_hand and PROP_HEIGHTS[0] <= item.size[2] <= PROP_HEIGHTS[1] and max(item.size) <= LONGEST_PROP


def floor_slab() -> trimesh.Trimesh:
    return _box((-FLOOR_RADIUS, -FLOOR_RADIUS, -FLOOR_THICKNESS), (FLOOR_RADIUS, FLOOR_RADIUS, 0))


def draw_reach(seed: int, items: Sequence[Item], cast: Sequence[Actor]) -> Reach:
    """Return a seed's pick-up. Seeds take the kinds in turn, and each kind takes the characters in turn."""
    rng, kind, actor = np.random.default_rng(seed), KINDS[seed % len(KINDS)], cast[seed // len(KINDS) % len(cast)]
    item, has_crate = items[rng.integers(len(items))], kind == "table" and rng.random() < CRATE_SHARE
    distance = rng.uniform(*(CRATE_DISTANCES if has_crate else DISTANCES[kind]))
    prop = Placing(item.noun.title(), item, np.array([distance, 0]), rng.uniform(0, 2 * np.pi))
    height, furniture = 0.0, {}
    if kind == "shelf":
        height = actor.shoulder_height + actor.arm_length * rng.uniform(*SHELF_RISES)
        furniture = _shelf(prop.outline[:, 0].min() - rng.uniform(*SHELF_INSETS), height)
    elif kind == "table":
        height = actor.shoulder_height * rng.uniform(*TABLE_SHARES)
        furniture = {"Table": _table(rng, prop, height)} | ({"Crate": _crate(rng)} if has_crate else {})
    if rng.random() >= NO_FLOOR:
        furniture[FLOOR] = floor_slab()

    turn, heading = rng.uniform(0, 2 * np.pi), FACING_X + TURNS[kind] * rng.uniform(-1, 1)
    whole = _placed(turn, np.zeros(2))
    return Reach(
        seed,
        kind,
        Stand(actor, np.zeros(2), heading + turn, idle=False),
        replace(prop, place=whole[:2, :2] @ prop.place, yaw=prop.yaw + turn),
        height,
        {name: mesh.apply_transform(whole) for name, mesh in furniture.items()},
    )


def _box(low: Sequence[float], high: Sequence[float]) -> trimesh.Trimesh:
    return trimesh.creation.box(bounds=[low, high])


def _placed(yaw: float, place: Array) -> Array:
    return rigid(Rotation.from_euler("z", yaw).as_matrix(), np.r_[place, 0])


def _shelf(edge: float, height: float) -> dict[str, trimesh.Trimesh]:
    back = edge + SHELF_DEPTH
    return {
        "Shelf": _box((edge, -SHELF_WIDTH / 2, height - BOARD), (back, SHELF_WIDTH / 2, height)),
        "Wall": _box((back, -WALL_WIDTH / 2, 0), (back + WALL_THICKNESS, WALL_WIDTH / 2, WALL_HEIGHT)),
    }


def _table(rng: np.random.Generator, prop: Placing, height: float) -> trimesh.Trimesh:
    """Return a table that has the prop near a long edge, which faces roughly towards the origin."""
    skew = TABLE_SKEW * rng.uniform(-1, 1)
    inward, along = _placed(skew, np.zeros(2))[:2, :2].T
    edge = ((prop.outline - prop.place) @ inward).min() - rng.uniform(*TABLE_INSETS)
    middle = prop.place + (edge + TABLE_DEPTH / 2) * inward + TABLE_WIDTH / 4 * rng.uniform(-1, 1) * along
    return table_mesh(TABLE_DEPTH, TABLE_WIDTH, height).apply_transform(_placed(skew, middle))


def _crate(rng: np.random.Generator) -> trimesh.Trimesh:
    half, place = rng.uniform(*CRATE_SIDES, 2) / 2, [rng.uniform(*CRATE_AT), CRATE_ASIDE * rng.uniform(-1, 1)]
    crate = _box((*-half, 0), (*half, rng.uniform(*CRATE_HEIGHTS)))
    return crate.apply_transform(_placed(rng.uniform(0, np.pi), np.array(place)))
