"""The props that a shot may have, and what a person could do with each."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from judges.shots.solids import Solid
from scipy.spatial import ConvexHull

from handful.engine.arrays import UP, Array

LABELS = json.loads((Path(__file__).parents[2] / "data" / "part_labels.json").read_text("utf-8"))
LARGEST = 0.45  # metres along the longest side of a table-top prop
HAND_SPAN = 0.11  # metres across that one hand closes on
TWO_WORDS = {
    "fryingpan": "frying pan",
    "gamecontroller": "game controller",
    "lightbulb": "light bulb",
    "waterbottle": "water bottle",
    "wineglass": "wine glass",
}


@dataclass(frozen=True, eq=False)
class Item:
    """A mesh in metres, which rests on its lowest point with Z up."""

    mesh: Path
    category: str
    size: Array  # (3,)
    footprint: Array  # (N, 2) the corners of its outline from above
    label: dict[str, Any]
    cavity: float  # metres from the middle of its opening down to its floor; zero if it has none

    @property
    def noun(self) -> str:
        return TWO_WORDS.get(self.category, self.category)

    @property
    def opening_radius(self) -> float:
        return self.label.get("opening", {}).get("radius", 0.0)

    @property
    def suits_one_hand(self) -> bool:
        return "handle" in self.label or self.size[:2].min() <= HAND_SPAN


def load_mesh(path: Path) -> trimesh.Trimesh:
    return trimesh.load_mesh(path, process=False)


def read_item(path: Path, category: str) -> Item:
    mesh, label, cavity = load_mesh(path), LABELS.get(path.stem, {}), 0.0
    if "opening" in label:
        above = np.array([label["opening"]["centre"]]) + LARGEST * UP
        cavity = max(float(Solid(mesh.vertices, mesh.faces).cast(above, -UP[None])[0]) - LARGEST, 0.0)
    outline = np.array(mesh.vertices[:, :2])
    return Item(path, category, np.array(mesh.extents), outline[ConvexHull(outline).vertices], label, cavity)
