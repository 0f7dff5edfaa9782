"""A weapon or a long tool that lies on a table. The performer stands at the origin and faces -Y."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from handful.engine.arrays import UP, Array, transform

from ..reaches.layout import FLOOR, floor_slab
from ..shots.cast import Actor
from ..shots.catalogue import load_mesh
from ..shots.takes import TABLE, table_mesh

PROMPTS = {
    "pistol": ("aim the pistol", "fire the pistol twice", "pick up the pistol"),
    "rifle": ("aim the rifle", "fire the rifle", "pick up the rifle"),
    "sword": ("swing the sword", "stab with the sword", "pick up the sword"),
    "bat": ("swing the bat", "pick up the bat"),
    "torch": ("hold the torch", "pick up the torch"),
    "broom": ("hold the broom", "pick up the broom"),
}
TABLE_SHARES, TABLE_WIDTH, TABLE_DEPTH, BELLY_ROOM = (0.55, 0.62), 1.7, 0.8, 0.08  # the first of the shoulders' height
ASIDE, INSET = 0.15, 0.08  # metres that its middle may be off to one side, and that it lies from the table's near edge
WIDEST_YAW = np.radians(35)  # of a thing that is longer than the table is deep, from lying across
LIKELY_POSES = 2  # the ways of lying, of which one is drawn


@dataclass(frozen=True, eq=False)
class Weapon:
    mesh: Path
    kind: str
    grip: Array  # (2, 3) the ends of its grip: where the little finger belongs, and where the thumb does
    forward: Array  # (3,) the direction of its muzzle or working end


@dataclass(frozen=True, eq=False)
class Drill:
    seed: int
    weapon: Weapon
    prompt: str
    pose: Array  # (4, 4) in which it lies
    actor: Actor | None
    furniture: dict[str, trimesh.Trimesh]

    def __str__(self) -> str:
        who = self.actor.source if self.actor else "floating hands"
        return f'{self.seed} {self.weapon.mesh.stem}: {who}, "{self.prompt}"'


def read_weapons(folder: Path) -> list[Weapon]:
    """Return what a folder's weapons.csv lists, in the columns file, kind, grip_from, grip_to and forward."""
    with (folder / "weapons.csv").open(newline="", encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    vectors = [np.array([row[name].split() for name in ("grip_from", "grip_to", "forward")], float) for row in rows]
    return [Weapon(folder / row["file"], row["kind"], each[:2], each[2]) for row, each in zip(rows, vectors)]


def draw_drill(weapon: Weapon, seed: int, cast: Sequence[Actor], floating: bool) -> Drill:
    rng, mesh = np.random.default_rng([seed, *weapon.mesh.stem.encode()]), load_mesh(weapon.mesh)
    actor, prompts = cast[rng.integers(len(cast))], PROMPTS[weapon.kind]
    poses = trimesh.poses.compute_stable_poses(mesh.convex_hull)[0][:LIKELY_POSES]
    lying = poses[rng.integers(len(poses))]
    yaw = rng.uniform(0, 2 * np.pi)
    if mesh.extents.max() > TABLE_DEPTH - INSET:
        yaw = rng.uniform(-WIDEST_YAW, WIDEST_YAW) + np.pi * rng.integers(2)
    way = lying[:3, :3] @ weapon.forward
    pose = trimesh.transformations.rotation_matrix(yaw - np.arctan2(way[1], way[0]), UP) @ lying
    height, edge = rng.uniform(*TABLE_SHARES) * actor.shoulder_height, actor.front + BELLY_ROOM
    placed = transform(pose, mesh.vertices)
    low, high = placed.min(axis=0), placed.max(axis=0)
    pose[:3, 3] += [rng.uniform(-ASIDE, ASIDE) - (low[0] + high[0]) / 2, -edge - INSET - high[1], height - low[2]]
    table = table_mesh(TABLE_WIDTH, TABLE_DEPTH, height).apply_translation([0, -edge - TABLE_DEPTH / 2, 0])
    furniture = {TABLE: table, FLOOR: floor_slab()}
    return Drill(seed, weapon, prompts[rng.integers(len(prompts))], pose, None if floating else actor, furniture)
