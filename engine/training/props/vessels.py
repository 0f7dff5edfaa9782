"""Things that hold food and drink. They stand along Z, with any handle towards +X."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from .dice import Dice
from .shapes import ClosedMesh, block, hollow, lathe, loft, puck, ring, smooth, tube


def _wall(height: float, *radii: float) -> Array:
    return smooth(np.column_stack([np.linspace(0, height, len(radii)), radii]))


def _sides(dice: Dice) -> int:
    return dice.pick(8, 12, 16, 28, 28, 28, 28)


def _loop(dice: Dice, wall: Array, gap: float) -> ClosedMesh:
    """Return a C, D or ear handle on the side of `wall`, with `gap` centimetres of room for fingers."""
    height, radius = wall[-1, 0], dice(0.3, 0.7)
    top, bottom = height * dice(0.76, 0.88), height * dice(0.15, 0.32)
    upper, middle, lower = np.interp([top, (top + bottom) / 2, bottom], *wall.T) + 0.05
    out, span = max(upper, middle) + gap + radius, top - bottom
    bends = dice.pick(
        [(out - gap / 3, top + 0.3), (out, top - span / 3), (out, bottom + span / 3), (out - gap / 3, bottom)],
        [(out, top), (out, top - span / 4), (out, bottom + span / 4), (out, bottom)],
        [(out - gap / 3, top + 0.8), (out + 0.4, top - span / 6), (out - gap / 5, bottom + span / 3)],
    )
    path = smooth([(*point, radius) for point in [(upper, top), *bends, (lower, bottom)]])
    return tube(path, dice(1, 1.9), dice(2, 3.5)).turned("x", 90)


def mug(dice: Dice) -> ClosedMesh:
    height = dice(6, 14)
    radius = float(np.clip(height * dice(0.33, 0.6), 3.2, 6))
    foot, belly, rim = dice.pick((1, 1, 1), (0.92, 1.02, 1), (dice(0.6, 0.9), 0.9, 1), (0.65, 1.15, 0.92), (1, 1, 0.85))
    wall = _wall(height, radius * foot, radius * belly, radius * (belly + rim) / 2, radius * rim)
    return hollow(wall, dice(0.25, 0.6), _sides(dice)) + _loop(dice, wall, dice(1.7, 3.8))


def cup(dice: Dice) -> ClosedMesh:
    height = dice(5.5, 16)
    radius, foot = float(np.clip(height * dice(0.25, 0.6), 2.4, 5)), dice(0.58, 1)
    wall = _wall(height, radius * foot, radius * (1 + foot) / 2 * dice(0.95, 1.2), radius)
    body = hollow(wall, dice(0.15, 0.45), _sides(dice))
    return body + ring(radius, radius, 0.18).at(z=height) if dice.chance(0.25) else body


def bowl(dice: Dice) -> ClosedMesh:
    radius = dice(5, 13)
    height, foot = min(radius * dice(0.5, 1.05), dice(9, 12)), radius * dice(0.35, 0.7)
    wall = smooth([(0, foot), (height * dice(0.1, 0.45), radius * dice(0.8, 1.02)), (height, radius)], 3)
    if dice.chance(0.25):
        wall = np.vstack([wall, (height + 0.3, radius + dice(0.4, 1))]) * (1, 0.93)
    body = hollow(wall, dice(0.25, 0.8), _sides(dice) + 4)
    return body + puck(foot, 0.9).at(z=-0.8) if dice.chance(0.4) else body


def wineglass(dice: Dice) -> ClosedMesh:
    radius, depth, stem, thickness, rim = dice.pick(
        (dice(3.3, 5), dice(7, 11.5), dice(6, 10), dice(0.3, 0.55), dice(0.68, 0.95)),
        (dice(3.3, 4.5), dice(6.5, 10), dice(5, 9), dice(0.35, 0.7), dice(0.75, 1)),
        (dice(2.3, 3.1), dice(10, 14), dice(6, 10), dice(0.3, 0.5), dice(0.8, 1.05)),  # flute
        (dice(3.5, 5), dice(6, 9), dice(4, 8), dice(0.6, 1.1), dice(0.95, 1.15)),  # goblet
        (dice(3, 4), dice(4.5, 6.5), dice(7, 11), dice(0.3, 0.5), dice(1.3, 1.6)),  # cocktail
    )
    foot, knop = max(radius * dice(0.75, 1), 2.9), thickness * dice.pick(1, 1, 1, 1.8)
    shaft = smooth([(0.25, foot), (0.7, thickness), (stem / 2, knop), (stem - 1, thickness), (stem, thickness * 1.4)])
    wall = smooth([(0, thickness * 1.4), (depth * dice(0.15, 0.4), radius * 1.15), (depth, radius * rim)], 3)
    return lathe(np.vstack([(0, foot), shaft])) + hollow(wall, dice(0.15, 0.35)).at(z=stem - 0.05)


def waterbottle(dice: Dice) -> ClosedMesh:
    height = dice(13, 31)
    radius = float(np.clip(height * dice(0.12, 0.2), 2.3, 4.8))
    neck, shoulder, throat = dice.pick(
        (dice(1.2, 1.6), dice(0.62, 0.78), 0.92),
        (dice(1.2, 1.6), dice(0.5, 0.62), dice(0.7, 0.8)),  # long neck
        (radius * dice(0.5, 0.85), dice(0.78, 0.85), 0.89),  # flask
    )
    waist, cap = radius * dice.pick(1, 1, dice(0.72, 0.92)), dice(1.3, 2.6)
    heights = np.array([0, 0.03, 0.2, 0.37, shoulder - 0.08, shoulder + 0.02, throat, 1]) * height
    wall = smooth(np.column_stack([heights, [radius * 0.85, radius, radius, waist, radius, radius, neck, neck]]))
    if dice.chance(0.75):
        body = lathe(wall, _sides(dice), dice.pick(2, 2, 2, 3)) + puck(neck + 0.2, cap).at(z=height - cap + 0.1)
    else:
        body = hollow(wall, 0.2, _sides(dice))
    return body.turned("y", 90) if dice.chance(0.12) else body


def can(dice: Dice) -> ClosedMesh:
    radius, height, taper = dice.pick(
        (dice(2.6, 3.7), dice(9, 17), 0.83), (dice(2.9, 3.5), dice(10, 13), 0.83), (dice(3, 5), dice(3.5, 12.5), 0.99)
    )
    end = radius * taper
    wall = [(0, end), (0.7, radius), (height - 1.4, radius), (height - 0.3, end), (height, end + 0.08)]
    body = lathe([*wall, (height, end - 0.15), (height - 0.35, end - 0.2)], _sides(dice))
    body += block(2.2, 1.2, 0.2, sides=8).at(0.6, 0, height - 0.3)
    return body.turned("y", 90) if dice.chance(0.08) else body


def jar(dice: Dice) -> ClosedMesh:
    radius = dice(2.4, 5.5)
    height, neck = min(radius * dice(1.7, 3.8), 18), radius * dice(0.65, 0.92)
    wall = _wall(height, radius * 0.88, radius, radius * dice(1, 1.1), radius, radius, neck)
    body = hollow(np.vstack([wall, (height + 1.4, neck)]), 0.3, _sides(dice), dice.pick(2, 2, 3.5))
    return body + puck(neck + 0.35, dice(1.3, 2)).at(z=height + 0.2) if dice.chance(0.75) else body


def pitcher(dice: Dice) -> ClosedMesh:
    height = dice(11, 25)
    radius, neck = height * dice(0.25, 0.36), dice(0.6, 1)
    wall = _wall(height, *radius * np.array([dice(0.7, 1), dice(1, 1.2), 1, neck, neck * dice(1, 1.2)]))
    body = hollow(wall, dice(0.25, 0.55))
    x, y, z = body.vertices.T
    lip = np.clip(-x / np.hypot(x, y).clip(0.1), 0, 1) ** 12 * (z / height) ** 8 * dice(1, 2.5)
    return ClosedMesh(np.column_stack([x - lip, y, z]), body.faces) + _loop(dice, wall, dice(2.6, 4.5))


def teapot(dice: Dice) -> ClosedMesh:
    radius = dice(5, 9)
    height, mouth, bore = radius * dice(1.2, 2), radius * dice(0.4, 0.6), dice(1.1, 1.9)
    bulge = dice.pick((0.6, 1.1, 1.05), (0.85, 1.1, 0.9), (1, 0.95, 0.8), (0.9, 1, 1.05))
    wall = _wall(height, *radius * np.array(bulge), mouth)
    lid = lathe(smooth([(0, mouth), (0.9, mouth * 0.7), (1, 0.3), (1.8, 1.3), (2.6, 0.5)], 1)).at(z=height - 0.1)
    reach, rise = radius * dice(0.55, 0.9), height * dice(0.8, 1.02)
    root = [(-0.75 * radius, height * 0.35, bore), (-radius - reach * 0.45, height * dice(0.4, 0.55), bore * 0.75)]
    spout = tube(smooth([*root, (-radius - reach * 0.65, rise * 0.88, 0.75), (-radius - reach, rise, 0.55)]))
    body = hollow(wall, 0.4) + lid + spout.turned("x", 90)
    if dice.chance(0.7):
        return body + _loop(dice, wall, dice(2.4, 4.2))
    top, bar, span = height + dice(6.5, 10), dice(0.4, 0.9), radius * dice(0.95, 1.1)
    arch = [
        (float(np.interp(height * 0.78, *wall.T)), height * 0.78, 0.4),
        (span, (height + top) / 2, 0.4),
        (span * 0.7, top, bar),
    ]
    return body + tube(smooth(np.vstack([arch, np.multiply(arch[::-1], (-1, 1, 1))]))).turned("x", 90)


def fryingpan(dice: Dice) -> ClosedMesh:
    radius, depth = dice(7, 14), dice.pick(dice(2.5, 5), dice(3, 5.5), dice(5, 8))
    wall = smooth([(0, radius * dice(0.7, 0.92)), (depth * 0.3, radius * 0.95), (depth, radius)])
    length, rise, width, thickness = dice(11, 19), dice(0, 4), dice(1, 1.7), dice(0.4, 1.1)
    waypoints = [(-0.3, 0, 0, 1, 0.3), (2.5, 0, rise * 0.3, 0.8, 0.3), (3.5, 0, rise * 0.4, width * 0.9, thickness)]
    waypoints += [(length - 1, 0, rise, width, thickness), (length, 0, rise, width * 0.6, thickness * 0.7)]
    handle = loft(smooth(waypoints, 1), dice(2, 4)).at(radius, 0, depth * 0.8)
    return hollow(wall, dice(0.4, 0.7), _sides(dice) + 4) + handle
