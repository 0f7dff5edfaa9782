"""Food, plain solids, and shapes of no kind at all."""

from __future__ import annotations

import numpy as np

from .dice import Dice
from .shapes import ClosedMesh, block, lathe, loft, puck, ring, rod, smooth, tube


def _lumpy(dice: Dice, solid: ClosedMesh, depth: float) -> ClosedMesh:
    """Return the solid swollen and dented by a few long waves. `depth` is a share of the distance from the origin."""
    waves = dice.generator.normal(size=(3, 5)) * 4 / np.ptp(solid.vertices, axis=0)[:, None]
    swell = np.sin(solid.vertices @ waves + dice.generator.uniform(0, 2 * np.pi, 5)).mean(axis=1, keepdims=True)
    return ClosedMesh(solid.vertices * (1 + depth * swell), solid.faces)


def _tumbled(dice: Dice, solid: ClosedMesh) -> ClosedMesh:
    return solid.turned(dice.pick("x", "y", "z"), 90)


def donut(dice: Dice) -> ClosedMesh:
    outer = dice(3.5, 6.5)
    dough = outer * dice(0.27, 0.42)
    return _lumpy(dice, ring(outer - dough, outer - dough, dough, dice(0.75, 1.15)), dice(0, 0.08))


def _round_fruit(dice: Dice) -> ClosedMesh:
    size = dice(4, 10)
    height = size * dice(0.8, 1.3)
    body = _lumpy(dice, block(size, size, height, dice(1.9, 2.5), 24), 0.08)
    return body + puck(0.18, 2).at(z=height / 2 - 0.8) if dice.chance(0.5) else body


def _pear(dice: Dice) -> ClosedMesh:
    profile = smooth([(0, 0.35), (0.08, 1), (0.45, 1.05), (0.65, dice(0.45, 0.75)), (0.95, 0.45), (1, 0.1)])
    return lathe(profile * (dice(7, 12), dice(2.7, 4))).turned("y", dice.pick(0, 90))


def _banana(dice: Dice) -> ClosedMesh:
    half, bend, radius = dice(7, 11), dice(1, 6), dice(1.5, 2.3)
    middle = [(-0.88 * half, bend * 0.7, radius * 0.8), (-0.4 * half, 0, radius), (0.4 * half, 0, radius)]
    path = [(-half, bend, 0.4), *middle, (0.85 * half, bend * 0.65, radius * 0.8), (half, bend * 1.1, 0.45)]
    return tube(smooth(path), sides=dice.pick(6, 12))


def _carrot(dice: Dice) -> ClosedMesh:
    profile = smooth([(0, 0.4), (0.03, 1.05), (0.5, dice(0.7, 1)), (0.95, dice(0.3, 0.8)), (1, 0.1)])
    return rod(profile * (dice(11, 22), dice(1.3, 2.6)))


def _bun(dice: Dice) -> ClosedMesh:
    dome = lathe(smooth([(0, 0.85), (0.2, 1.05), (0.85, 0.85), (1, 0.15)]) * (dice(3, 5.5), dice(3, 5)))
    return _lumpy(dice, dome.scaled(x=dice(1, 1.9)), 0.1)


def _burger(dice: Dice) -> ClosedMesh:
    layers = [(0, 0.85), (0.1, 1), (0.25, 1), (0.27, 0.9), (0.33, 1.06), (0.5, 1.06), (0.55, 0.9), (0.58, 1)]
    return lathe(np.multiply([*layers, (0.8, 0.9), (0.95, 0.55), (1, 0.15)], (dice(5, 8.5), dice(4, 6))))


def fruit(dice: Dice) -> ClosedMesh:
    return dice.pick(_round_fruit, _round_fruit, _round_fruit, _pear, _banana, _carrot, _bun, _burger)(dice)


def ball(dice: Dice) -> ClosedMesh:
    size = dice.pick(dice(3.5, 8), dice(6, 12), dice(6, 12), dice(12, 23))
    return block(size, size, size, 2, 28)


def box(dice: Dice) -> ClosedMesh:
    return _tumbled(dice, block(dice(4, 22), dice(4, 14), dice(2, 8.5), dice.pick(12, 60, 60)))


def book(dice: Dice) -> ClosedMesh:
    length, thickness = dice(14, 27), dice(1, 5)
    width = length * dice(0.62, 0.8)
    cover = block(length, width, 0.25, 60, 8)
    pages = block(length - dice(0.1, 0.8), width - 0.4, thickness, 60, 8)
    spine = block(length, 0.6, thickness + 0.25, 60, 8).at(y=0.3 - width / 2)
    return pages + spine + cover.at(z=thickness / 2) + cover.at(z=-thickness / 2)


def superellipsoid(dice: Dice) -> ClosedMesh:
    power = dice.pick(dice(1.5, 2.5), dice(2, 8))
    body = block(dice(3, 20), dice(3, 11), dice(2, 8), power, 24)
    return _tumbled(dice, body) if power > 4 else body


def cylinder(dice: Dice) -> ClosedMesh:
    radius, length = dice.pick((dice(0.6, 2.5), dice(8, 32)), (dice(2, 4.8), dice(4, 22)), (dice(3, 8), dice(1.2, 4)))
    return _tumbled(dice, lathe([(0, radius), (length, radius)], dice.pick(6, 8, 24, 24)))


def cone(dice: Dice) -> ClosedMesh:
    radius = dice(2, 6)
    body = lathe([(0, radius), (dice(5, 20), radius * dice(0.03, 0.7))], dice.pick(4, 6, 24, 24))
    return body.turned("y", dice.pick(0, 0, 100))


def spindle(dice: Dice) -> ClosedMesh:
    """Return a random turned shape, like a vase, a pepper mill, a dumbbell or a chessman."""
    radii = [dice(2, 4.5), *(dice(0.8, 5) for _ in range(dice.pick(3, 4, 6)))]
    profile = smooth(np.column_stack([np.linspace(0, dice(8, 27), len(radii)), radii]))
    return lathe(profile).turned("y", dice.pick(0, 0, 90))


def blob(dice: Dice) -> ClosedMesh:
    return _lumpy(dice, block(dice(4, 16), dice(4, 10), dice(3, 8), dice(2, 3), 28), dice(0.2, 0.6))


def cluster(dice: Dice) -> ClosedMesh:
    """Return two to four primitives, each centred on the surface of those before it."""
    body = superellipsoid(dice)
    for _ in range(dice.pick(1, 2, 3)):
        loop, bar = ring(dice(2, 4), dice(2, 4), dice(0.4, 1)), block(dice(6, 15), dice(1.5, 3.5), dice(1.5, 3.5), 4)
        part = dice.pick(loop, bar, bar, block(dice(3, 8), dice(3, 8), dice(2, 6), dice(2, 8)))
        body += _tumbled(dice, part).at(*dice.generator.choice(body.vertices) * 0.9)
    return body


def shoe(dice: Dice) -> ClosedMesh:
    length = dice(14, 29)
    half, collar = length * dice(0.15, 0.19), length * dice(0.22, 0.42)
    rows = [(0.3, 0.75, collar * 0.55), (0.5, 1, collar * 0.6), (0.7, 1.05, half), (0.95, 0.7, half * 0.7)]
    profile = smooth([*rows, (1, 0.3, half * 0.4)]) * (length, half, 1)
    toe = loft([(x, 0, top / 2, width, top / 2) for x, width, top in profile], 3)
    heel = lathe([(0, 1), (collar, 0.92), (collar, 0.8), (1.5, 0.85)]).scaled(length * 0.24, half * 0.9)
    return toe + heel.at(length * 0.24) + block(length, half * 1.9, 1.4, 3.5).at(length / 2, 0, 0.2)


def toy(dice: Dice) -> ClosedMesh:
    """Return an animal, a car or an aeroplane."""
    length, girth = dice(7, 19), dice(3, 7)
    body = block(length, girth, girth * dice(0.7, 1.1), dice(2, 5))
    sort = dice.pick("animal", "car", "aeroplane")
    if sort == "aeroplane":
        wings = block(length * 0.25, length * dice(0.8, 1.3), 0.7, 4).at(length * 0.1)
        return body + wings + block(length * 0.18, 0.6, girth, 4).at(-length * 0.4, 0, girth * 0.4)
    if sort == "car":
        limb = puck(girth * 0.28, girth * 0.25).turned("x", -90).at(0, girth * 0.3, -girth * 0.35)
        body += block(length * 0.5, girth * 0.85, girth * 0.7, 4).at(-length * 0.08, 0, girth * 0.4)
    else:
        leg = girth * dice(0.6, 1.2)
        limb = puck(girth * 0.16, leg).at(0, girth * 0.25, -leg)
        body += block(girth, girth * 0.8, girth * 0.8, 2.3).at(length * 0.45, 0, girth * dice(0.3, 0.6))
    return body + (limb.at(length * 0.3) + limb.at(-length * 0.3)).paired()
