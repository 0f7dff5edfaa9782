"""Appliances, optics and things that are worn. Those that may be stood on end have their top towards +X."""

from __future__ import annotations

import numpy as np

from .dice import Dice
from .shapes import ClosedMesh, block, lathe, loft, puck, ring, rod, smooth, tube


def flashlight(dice: Dice) -> ClosedMesh:
    length = dice(11, 27)
    radius = float(np.clip(length * dice(0.07, 0.13), 1, 2.5))
    head, neck = radius * dice(1.15, 2), length * dice(0.62, 0.8)
    tail = [(0, radius * 0.9), (0.3, radius * dice(1, 1.12)), (1.5, radius), (neck, radius)]
    lamp = [(neck + (length - neck) * dice(0.15, 0.7), head), (length, head), (length, head * 0.85)]
    body = rod([*tail, *lamp, (length - 0.4, head * 0.8)], dice.pick(8, 12, 24, 24))
    body += block(1.8, 1, 0.7, 3).at(neck - 1.8, 0, radius)
    return body.scaled(x=-1) if dice.chance(0.4) else body


def lightbulb(dice: Dice) -> ClosedMesh:
    radius, screw = dice(2.2, 4.5), dice(1, 1.45)
    top = 2.5 + radius * dice(2.2, 3.2)
    thread = [(0, 0.4), *((0.5 + 0.25 * turn, screw - 0.1 * (turn % 2)) for turn in range(8))]
    neck = [(2.5, screw), (2.5 + (top - 2.5) * 0.18, screw * 1.15)]
    globe = [(top - radius * 1.4, radius * 1.08), (top - radius * 0.3, radius * dice(0.7, 1)), (top, radius * 0.25)]
    return rod(np.vstack([thread, smooth(neck + globe)]), 20)


def drill(dice: Dice) -> ClosedMesh:
    corded, radius, grip = dice.chance(0.3), dice(2.5, 3.5), dice(9, 11.5)
    back, front = (dice(3, 5), dice(11, 15)) if corded else (dice(4, 7), dice(6, 11))
    chuck, rake, half = front + dice(3, 5), dice(0.5, 2.8), dice(1.8, 2.4)
    motor = [(-back, radius * 0.7), (1 - back, radius), (front - 3, radius), (front, radius * 0.75)]
    body = rod(motor, power=dice(2, 3)) + rod([(front, radius * 0.6), (chuck - 1, radius * 0.6), (chuck, 0.8)])
    if dice.chance(0.7):
        body += rod([(chuck, 0.3), (chuck + dice(2, 7), 0.25)], 8)
    bottom = -radius - grip
    handle = smooth([(0, 0, half * 1.1), (-rake * 0.3, -radius - 2, half), (-rake, bottom, half * dice(0.9, 1.05))])
    body += tube(handle, dice(0.72, 0.9), 2.5) + block(2.2, 2.4, 1.4, 4).at(half, -radius - 1.4)
    if corded:
        heel = block(half * 2.9, 2, half * 2, 4).at(0.5 - rake, bottom + 0.6)
        return body + heel + tube([(-rake, bottom, 0.9), (-rake, bottom - dice(0.8, 2), 0.6)])
    height = dice(3, 6)
    body += block(dice(10, 13), height, dice(6, 8), 10).at(dice(1.5, 2.8) - rake, bottom - height / 2 + 0.5)
    return body.turned("x", 90) if dice.chance(0.65) else body


def camera(dice: Dice) -> ClosedMesh:
    sort = dice.pick("compact", "compact", "reflex", "reflex", "camcorder")
    if sort == "camcorder":
        length, width, height = dice(10, 17), dice(5, 7.5), dice(6, 9)
        body = block(length, width, height, dice(4, 9)) + block(length * 0.55, 1.4, height * 0.65).at(0, width / 2)
        body += rod([(0, width * 0.4), (length / 2 + dice(1.5, 4), width * 0.45)]).at(z=height * 0.1)
        return body + rod([(-length / 2 - dice(1, 3), 1.3), (0, 1.1)]).at(z=height * 0.4)
    reflex = sort == "reflex"
    width, depth, zoom = (
        (dice(12, 15), dice(4, 6), dice(3.5, 10)) if reflex else (dice(9, 13), dice(2.2, 4.5), dice(1, 4))
    )
    height = width * dice(0.55, 0.7)
    lens = height * dice(0.3, 0.43)
    barrel = [(0, lens), (depth / 2 + zoom / 2, lens), (depth / 2 + zoom / 2 + 0.1, lens * dice(0.8, 1.08))]
    body = block(depth, width, height, dice(6, 14)) + puck(0.6, 0.7).at(0, -width * 0.35, height / 2 - 0.3)
    body += rod([*barrel, (depth / 2 + zoom, barrel[-1][1])]).at(0, width * dice(0, 0.12), -height * 0.03)
    if reflex:
        body += block(depth, 4.5, dice(3, 5), 4).at(0, width * 0.06, height / 2)
        body += block(depth + 2, 3.4, height * 0.96, 4).at(1, 1.6 - width / 2)
    return body


def binoculars(dice: Dice) -> ClosedMesh:
    length = dice(9.5, 19)
    radius, eyes = length * dice(0.14, 0.19), dice(2.9, 3.4)
    apart = max(eyes + dice.pick(0, dice(1, 2.8)), radius + 0.4)
    barrel = rod(
        [(length * 0.2, radius * 0.85), (length * 0.6, radius * 0.88), (length * 0.8, radius), (length, radius)]
    )
    side = barrel.at(y=apart) + rod([(0, radius * dice(0.55, 0.72)), (length * 0.3, radius * 0.65)]).at(y=eyes)
    if apart > eyes + 0.5:
        side += block(length * 0.35, apart - eyes + radius * 1.9, radius * 1.9, 4).at(length * 0.35, (apart + eyes) / 2)
    bridge = block(length * dice(0.2, 0.45), apart * 2, dice(1, 2.2)).at(length * 0.48, 0, radius * 0.3)
    return side.paired() + bridge + rod([(length * 0.24, 1), (length * dice(0.65, 0.8), 0.8)]).at(z=radius * 0.5)


def eyeglasses(dice: Dice) -> ClosedMesh:
    wide, tall, wire = dice(2.4, 3.1), dice(1.5, 2.6), dice(0.12, 0.38)
    length = wide * dice(4.3, 4.9)
    middle, power, brow = wide + dice(0.7, 1), dice(2, 4), tall * dice(0.3, 0.65)
    eye = ring(tall, wide, wire, power=power)
    if dice.chance(0.8):
        eye += puck(1, 0.15).scaled(tall, wide)
    front = eye.turned("y", 90).at(y=middle).paired()
    front += block(wire * 2, (middle - wide) * 2 + 1.2, wire * 2.5, sides=8).at(z=brow)
    path = smooth([(0, 0, wire * dice(1, 1.8)), (-length * 0.75, 0, wire), (-length, -dice(0.5, 2.8), wire * 1.2)])
    arm, hinge = tube(path, 0.7, 3).turned("x", 90), middle + wide * 0.95
    if dice.chance(0.3):
        folded = arm.turned("z", 86).at(-0.3, hinge, brow) + arm.turned("z", -80).at(-0.3, -hinge, brow)
        return (front + folded).turned("y", -90)
    body = front + arm.turned("z", dice(-3, 7)).at(0, hinge, brow).paired()
    return body.turned("x", 180) if dice.chance(0.2) else body


def headphones(dice: Dice) -> ClosedMesh:
    half, rise, radius, depth = dice(6.5, 9.5), dice(11, 16), dice(2.8, 5), dice(2, 4.2)
    thickness, ears = dice(0.3, 0.95), half * dice(0.72, 1)
    arch = [(0, ears, 0.35), (rise * 0.5, half * 1.05, thickness * 0.8), (rise, half * 0.6, thickness)]
    band = tube(smooth(np.vstack([arch, np.multiply(arch[::-1], (1, -1, 1))])), dice(1, 2) / thickness, 3.5)
    shell = lathe(smooth([(-0.6, radius * 0.7), (0, radius), (depth * 0.6, radius)], 1))
    cup = shell + ring(radius * 0.72, radius * 0.72, radius * 0.28).at(z=depth * 0.6)
    return band + cup.scaled(x=dice(1, 1.25)).turned("x", 90).turned("z", -dice(0, 15)).at(y=ears).paired()


def phone(dice: Dice) -> ClosedMesh:
    sort = dice.pick("slab", "slab", "slab", "slab", "brick", "handset")
    if sort == "slab":
        length, thickness = dice(11.5, 17), dice(0.7, 1.4)
        body = lathe([(0, 0.98), (0.25, 1), (0.75, 1), (1, 0.98)], 32, dice(8, 24))
        return body.scaled(length / 2, length * dice(0.23, 0.27), thickness)
    if sort == "brick":
        length, width = dice(10, 17), dice(4.2, 6.2)
        body = block(length, width, dice(1.5, 3.6), dice(4, 10))
        return body + rod([(0, 0.5), (length / 2 + dice(1.5, 6), 0.35)]).at(y=width * 0.3) if dice.chance(0.5) else body
    half, radius, bar = dice(6.5, 8.5), dice(2.3, 3.1), dice(1.1, 1.5)
    bridge = tube(smooth([(-half, 2, bar), (-half / 2, 4, bar), (half / 2, 4, bar), (half, 2, bar)]), 1.3, 3)
    cup = lathe(smooth([(0, radius), (1.8, radius), (3.3, 1)]))
    return bridge.turned("x", 90) + cup.at(half) + cup.at(-half)


def gamecontroller(dice: Dice) -> ClosedMesh:
    half, depth, height = dice(5.8, 7.8), dice(5, 7), dice(1.8, 3.6)
    body = block(depth, half * 2, height, dice(3, 10))
    controls = block(2.4, 2.4, 1, 3, 8).at(0.4, half * 0.62, height / 2 - 0.1)
    if dice.chance(0.8):
        radius = dice(1.7, 2.4)
        horn = block(dice(8.5, 11), radius * 2, radius * 2, 2.4).turned("y", -dice(0, 14)).turned("z", -dice(8, 26))
        controls += horn.at(-dice(1.5, 2.6), half - radius * 0.6, -0.5)
        controls += lathe([(0, 0.5), (1.1, 0.5), (1.2, 0.95), (1.6, 0.9)], 12).at(-1.2, half * 0.3, height / 2 - 0.3)
    return body + controls.paired()


def mouse(dice: Dice) -> ClosedMesh:
    length, half, height, hump = dice(9, 13), dice(2.6, 3.8), dice(2.6, 4.4), dice(0.25, 0.45)
    rows = [(0, 0.4, 0.25), (0.07, 0.9, 0.75), (hump, 1.05, 1.1), (0.7, dice(0.85, 1), 0.85), (0.95, 0.85, 0.5)]
    profile = smooth([*rows, (1, 0.5, 0.3)]) * (length, half, height)
    dome = loft([(x, 0, top * 0.25, width, top * 0.75) for x, width, top in profile], dice(2.1, 3), 20)
    shell = ClosedMesh(np.maximum(dome.vertices, (-np.inf, -np.inf, 0)), dome.faces)
    return shell + block(2, 0.7, 2, 2, 8).at(length * 0.78, 0, height * 0.62)
