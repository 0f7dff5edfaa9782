"""Drawing a random scenario for the corpus: a prop, how it stands, and what is to be done with it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP
from ...formats import Convention
from ...io.mesh_file import read_objects
from ...language.read import read_prompt
from ...plan.handling import NAMED
from ...request import HandChoice
from ...scene.mesh import Mesh, Subject, joined
from ..props import FAMILIES, procedural_prop

# What each kind of prop is for, beyond being lifted and passed.
USES = {
    "axe": "chop",
    "ball": "inspect shake offhand",
    "binoculars": "see see offhand",
    "book": "inspect browse",
    "bottle": "open shake drink pour",
    "bowl": "drink drink pour",
    "box": "inspect shake offhand",
    "camera": "photograph browse",
    "can": "inspect offhand drink shake",
    "cup": "drink toast pour",
    "drill": "drill",
    "eyeglasses": "clean wear",
    "flashlight": "switch_on switch_on offhand",
    "food": "eat eat inspect",
    "fryingpan": "cook",
    "gamecontroller": "play",
    "hammer": "hammer",
    "headphones": "wear offhand",
    "jar": "open shake pour",
    "knife": "chop peel",
    "lightbulb": "screw screw inspect",
    "mouse": "click click offhand",
    "mug": "drink toast",
    "pen": "write",
    "phone": "call call browse",
    "pitcher": "pour",
    "screwdriver": "screw",
    "spoon": "stir eat",
    "teapot": "pour",
    "toothbrush": "brush",
    "wineglass": "drink toast",
}
ANYTHING = ("lift", "lift", "lift", "pass", "pass", "pass", "hold", "grab", "inspect", "offhand", "shake")
OWN_USE, ANY_ACTION = 0.62, 0.03  # shares of the scenarios; the rest take one of ANYTHING
FROM_FILES = 0.27  # the share of the props that are the user's meshes, if there are any
UNNAMED = 0.08  # props whose kind no one says
STRETCH = 0.08  # of a mesh from a file, along each axis
BUSY = 2.5  # how much more often a family with a use of its own is drawn
SIMPLE_KINDS = (None, "axe", "ball", "book", "box", "cup", "jar", "pen", "pitcher", "scissors", "spoon", "tool")
HAND_SHARES = (0.83, 0.15, 0.02)  # of the scenarios whose hand is "auto", "right" and "both"


@dataclass(frozen=True, eq=False)
class Scenario:
    subject: Subject
    kind: str | None
    action: str
    hand: HandChoice


@lru_cache(256)
def _from_file(path: Path) -> tuple[Mesh, str | None]:
    pieces = tuple(found.mesh for found in read_objects(path, Convention()))
    return Mesh(path.stem, *joined(pieces)), read_prompt("pick it up", path.stem).kind


def _prop(files: tuple[Path, ...], rng: np.random.Generator) -> tuple[Mesh, str | None]:
    if files and rng.random() < FROM_FILES:
        mesh, kind = _from_file(files[rng.integers(len(files))])
        stretch = np.exp(rng.normal(0, STRETCH) + rng.normal(0, STRETCH / 2, 3)) * [rng.choice([-1, 1]), 1, 1]
        return replace(mesh, vertices=mesh.vertices * stretch), kind
    weights = np.array([1 if family.kind in SIMPLE_KINDS else BUSY for family in FAMILIES.values()])
    name = str(rng.choice(list(FAMILIES), p=weights / weights.sum()))
    return replace(procedural_prop(name, int(rng.integers(1 << 31))), name=name), FAMILIES[name].kind


def draw_scenario(files: tuple[Path, ...], rng: np.random.Generator) -> Scenario:
    """Return a random scenario. `files` are meshes at real size, to be used beside the procedural props."""
    mesh, kind = _prop(files, rng)
    turned = Rotation.from_rotvec(rng.uniform(0, 2 * np.pi) * UP).apply(mesh.vertices)
    luck = rng.random()
    actions = USES[kind].split() if kind in USES and luck < OWN_USE else ANYTHING
    if luck > 1 - ANY_ACTION:
        actions = [name for name, action in NAMED.items() if action.waypoints and name != "clink"]
    hands: tuple[HandChoice, ...] = ("auto", "right", "both")
    return Scenario(
        Subject(mesh.name, (replace(mesh, vertices=turned),)),
        None if rng.random() < UNNAMED else kind,
        str(rng.choice(actions)),
        hands[rng.choice(3, p=HAND_SHARES)],
    )
