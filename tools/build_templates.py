"""Rebuild assets/templates: procedural props, for fitting to photos.

    python tools/build_templates.py

The package must be this checkout (`pip install -e .`), since the file is written where it reads it.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from handful.engine.arrays import Array, length, unit
from handful.engine.photo.fit.library import BYTE, FILE, POINTS, STEPS, THICKNESS_UNIT
from handful.engine.scene.surface import Surface
from handful.engine.training.props import FAMILIES, gadgets, vessels
from handful.engine.training.props.dice import Choice, Dice
from handful.engine.training.props.families import CENTIMETRE
from handful.engine.training.props.shapes import ClosedMesh, block, lathe, smooth, tube

CANDIDATES, RAYS, LIFT = 2500, 5, 1e-4
USUAL_COUNT = 14
COUNTS = {
    "mug": 36,
    "waterbottle": 26,
    "fruit": 30,
    "banana": 8,
    "hammer": 24,
    "toy": 28,
    "tool": 28,
    "spoon": 28,
    "box": 28,
}
COUNTS |= {"cup": 20, "knife": 20, "bowl": 20, "flat_bottle": 20, "drill": 20, "can": 18, "ball": 4, "cluster": 0}
COUNTS |= dict.fromkeys(("book", "donut", "mouse", "pen", "axe", "shoe", "lightbulb", "toothbrush", "blob", "cone"), 6)
WITH_HANDLES = ("mug", "pitcher", "teapot", "fryingpan")
UPRIGHT = (*WITH_HANDLES, "cup", "bowl", "wineglass", "waterbottle", "can", "jar", "flat_bottle", "lidded_cup")


class SmoothDice(Dice):
    """Real things are round where a game's props have a few facets."""

    def pick(self, *choices: Choice) -> Choice:
        are_sides = all(isinstance(choice, int) and 4 <= choice <= 28 for choice in choices)
        return choices[-1] if are_sides else super().pick(*choices)


def _standing(shape: Callable[[Dice], ClosedMesh]) -> Callable[[Dice], ClosedMesh]:
    def draw(dice: Dice) -> ClosedMesh:
        while not np.isclose(*np.ptp((solid := shape(dice)).vertices, axis=0)[:2], rtol=0.02):
            pass
        return solid

    return draw


def flat_bottle(dice: Dice) -> ClosedMesh:
    """For shampoo or sauce: an oval body under a round cap."""
    height, half, neck = dice(13, 23), dice(3.2, 5.2), dice(1.2, 1.9)
    rows = [(0, 0.9), (0.04, 1), (0.4, dice(0.9, 1.05)), (dice(0.65, 0.85), dice(0.8, 1)), (1, dice(0.35, 0.55))]
    body = lathe(smooth(rows) * (height, half), 24, dice(2.2, 3.5)).scaled(y=dice(0.5, 0.72))
    return body + lathe([(height - 1, neck), (height + dice(1.5, 3), neck * dice(0.7, 1))])


def lidded_cup(dice: Dice) -> ClosedMesh:
    height, radius = dice(9, 15), dice(3.8, 4.6)
    lid = [(0, radius + 0.25), (0.6, radius + 0.25), (0.7, radius - 0.15), (dice(1.2, 2), radius - 0.4)]
    return lathe([(-height, radius * dice(0.62, 0.8)), (0, radius), *lid], 28)


def tin(dice: Dice) -> ClosedMesh:
    """A box whose upright edges are round."""
    return lathe([(0, 1), (dice(3, 14), 1)], 32, dice(4, 7)).scaled(dice(4, 6.5), dice(2.3, 3.6))


def phone(dice: Dice) -> ClosedMesh:
    half = dice(5.5, 8.4)
    body = lathe([(0, 0.98), (0.25, 1), (0.75, 1), (1, 0.98)], 32, dice(7, 18))
    return body.scaled(half, half * dice(0.45, 0.53), dice(0.75, 1.3))


def banana(dice: Dice) -> ClosedMesh:
    radius, turns = dice(1.6, 2.1), np.linspace(-1, 1, 7) * dice(0.55, 1.05)
    arc = dice(17, 23) / np.ptp(turns) * np.c_[np.sin(turns), np.cos(turns)]
    return tube(smooth(np.c_[arc, radius * np.array([0.25, 0.95, 1, 1, 1, 0.85, 0.25])]))


def box(dice: Dice) -> ClosedMesh:
    return block(dice(7, 23), dice(5, 16), dice(2.5, 7.5), 200)


SHAPES = {name: family.shape for name, family in FAMILIES.items()}
SHAPES |= {shape.__name__: _standing(shape) for shape in (vessels.waterbottle, vessels.can)}
SHAPES |= {shape.__name__: shape for shape in (flat_bottle, lidded_cup, tin, phone, banana, box)} | {
    "handset": gadgets.phone
}


def _spread(points: Array) -> list[int]:
    """Each is the furthest from those before it."""
    chosen, gaps = [0], length(points - points[0])
    while len(chosen) < POINTS:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, length(points - points[chosen[-1]]))
    return chosen


def _tied(family: str, halves: Array) -> Array:
    pairs = [pair for pair in combinations(range(3), 2) if np.isclose(*halves[list(pair)], rtol=0.03)]
    first, second = (0, 1) if family in WITH_HANDLES else pairs[0] if pairs else (0, 0)
    return np.eye(3)[first] - np.eye(3)[second]


def _template(family: str, solid: ClosedMesh, rng: np.random.Generator) -> dict[str, Array]:
    low, high = CENTIMETRE * solid.vertices.min(axis=0), CENTIMETRE * solid.vertices.max(axis=0)
    vertices, halves = CENTIMETRE * solid.vertices - (low + high) / 2, (high - low) / 2
    surface = Surface(vertices, solid.faces)
    points, faces = surface.sample(CANDIDATES)
    normals = surface.normals[faces]
    rays = unit(normals + 0.9 * unit(rng.standard_normal((RAYS, CANDIDATES, 3))))
    outer = np.isinf(surface.ray(np.broadcast_to(points + LIFT * normals, rays.shape), rays)).any(axis=0)
    chosen = np.flatnonzero(outer)[_spread(points[outer])]
    points, normals = points[chosen], normals[chosen]
    thicknesses = surface.ray(points - LIFT * normals, -normals)
    return {
        "families": np.array(family),
        "halves": halves,
        "points": np.rint(points / halves * BYTE).astype(np.int8),
        "normals": np.rint(normals * 15).astype(np.int8),
        "thicknesses": np.rint(np.minimum(thicknesses / THICKNESS_UNIT, 255)).astype(np.uint8),
        "areas": surface.areas.sum() * outer.mean(),
        "tied": _tied(family, halves),
        "upright": np.array(family in UPRIGHT),
        "vertices": np.rint(vertices / halves * STEPS),
        "faces": solid.faces,
    }


def _templates() -> Iterator[dict[str, Array]]:
    for family, shape in SHAPES.items():
        for number in range(COUNTS.get(family, USUAL_COUNT)):
            rng = np.random.default_rng([zlib.crc32(family.encode()), number])
            yield _template(family, shape(SmoothDice(rng)), rng)


def main() -> None:
    templates, arrays = list(_templates()), {}
    for name in templates[0]:
        values = [template[name] for template in templates]
        if name in ("vertices", "faces"):  # as steps from row to row, which compress well
            arrays[name] = np.diff(np.concatenate(values), axis=0, prepend=0).astype(np.int16).T.copy()
            arrays[f"{name}_ends"] = np.cumsum([len(value) for value in values])
        else:
            arrays[name] = np.moveaxis(values, -1, 0).copy() if name in ("points", "normals") else np.array(values)
    np.savez_compressed(FILE, **arrays)
    print(f"{len(templates)} templates in {FILE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
