"""Procedural doors, cabinets and other things with panels, at the sizes of real ones."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from .solids import FIXED, Part, Solids, X, Y, Z, bar_handle, box, joint, pull_knob, rod, shell

BOARD, GAP = 0.018, 0.002  # metres: the thickness of a cabinet's sides, and the play round a part


def _with_handle(random: Generator, part: Part, handle: Solids) -> list[Part]:
    """Return a part whose handle is either in its own mesh or a child."""
    if random.random() < 0.5:
        return [Part(part.name, part.solids + handle, part.parent, part.joint)]
    return [part, Part(f"{part.name}_Handle", handle, part.name, FIXED)]


def room_door(random: Generator) -> list[Part]:
    width, height, thick = random.uniform((0.7, 1.95, 0.035), (0.95, 2.15, 0.05))
    side, jamb, depth = random.choice([-1, 1]), random.choice([0.08, 0.9]), random.uniform(0.09, 0.16)
    edge, top = width / 2 + GAP, height + GAP
    frame = box((-edge, 0, top), (edge, depth, top + min(jamb, 0.4)))
    for sign in (-1, 1):
        frame += box((sign * edge, 0, 0), (sign * (edge + jamb), depth, top + min(jamb, 0.4)))
        frame += box((sign * edge, thick + GAP, 0), (sign * (edge - 0.012), thick + 0.02, top))
    spindle, reach = np.array([-side * (width / 2 - 0.065), 0, random.uniform(0.95, 1.08)]), random.uniform(0.1, 0.135)
    lever = rod(spindle - 0.055 * Y, spindle + (thick + 0.055) * Y, 0.009)
    for end in (spindle - 0.055 * Y, spindle + (thick + 0.055) * Y):
        lever += rod(end - side * 0.009 * X, end + side * reach * X, 0.009)
    wall = "Wall" if jamb > 0.5 else "Frame"
    hinge = joint("hinge", "door", (side * width / 2, 0, height / 2), side * Z, 100)
    return [
        Part(wall, frame),
        Part("Door", box((-width / 2, 0, 0.008), (width / 2, thick, height)), wall, hinge),
        Part("Door_Handle", lever, "Door", joint("hinge", "lever", spindle, side * Y, 45)),
    ]


def cabinet(random: Generator) -> list[Part]:
    leaf, depth, height = random.uniform((0.3, 0.3, 0.45), (0.5, 0.55, 0.9))
    sides = [-1, 1] if random.random() < 0.5 else [random.choice([-1, 1])]
    half, inset, has_bar = leaf * len(sides) / 2, random.choice([0, BOARD + GAP]), random.random() < 0.6
    parts = [Part("Cabinet", shell((-half, 0, 0), (half, depth, height), BOARD, "-y"))]
    front = 0 if inset else -BOARD - GAP
    for side in sides:
        hung, free = side * (half - inset), side * GAP if sides[1:] else -side * (half - inset)
        panel = box((hung, front, inset + GAP), (free, front + BOARD, height - inset - GAP))
        foot = np.array([free + side * 0.045, front, height * random.uniform(0.4, 0.75)])
        name = "Door" if len(sides) == 1 else "Door_Left" if side < 0 else "Door_Right"
        door = Part(name, panel, "Cabinet", joint("hinge", "door", (hung, front, height / 2), side * Z, 100))
        parts += _with_handle(random, door, bar_handle(foot, Z, 0.12) if has_bar else pull_knob(foot))
    return parts


def drawers(random: Generator) -> list[Part]:
    half, depth, rise = random.uniform((0.18, 0.35, 0.13), (0.4, 0.5, 0.22))
    names = [["Drawer"], ["Drawer_Bottom", "Drawer_Top"], ["Drawer_Bottom", "Drawer_Middle", "Drawer_Top"]]
    names, has_bar = names[random.integers(3)], random.random() < 0.6
    parts = [Part("Dresser", shell((-half, 0, 0), (half, depth, len(names) * rise + 2 * BOARD), BOARD, "-y"))]
    for row, name in enumerate(names):
        low, high, inner = BOARD + row * rise + GAP, BOARD + (row + 1) * rise - GAP, half - BOARD - GAP
        tray = shell((-inner, 0, low), (inner, depth - 0.03, high - 0.025), 0.01, "+z", "-y")
        tray += box((-inner, -BOARD, low), (inner, 0, high))
        foot = np.array([0, -BOARD, (low + high) / 2])
        drawer = Part(name, tray, "Dresser", joint("slide", "drawer", foot, -Y, 0.75 * depth))
        parts += _with_handle(random, drawer, bar_handle(foot, X, 0.12) if has_bar else pull_knob(foot))
    return parts


def chest(random: Generator) -> list[Part]:
    half = random.uniform(0.12, 0.4)
    depth, height, rise = half * random.uniform((1.0, 0.7, 0.06), (1.5, 1.1, 0.35))
    lid = shell((-half, 0, height), (half, depth, height + rise), min(0.012, rise), "-z")
    hinge = joint("hinge", "lid", (0, depth, height), -X, 105)
    clasp = box((-0.025, -0.02, height), (0.025, 0, height + min(rise, 0.012)))
    body = Part("Chest", shell((-half, 0, 0), (half, depth, height), 0.012, "+z"))
    return [body, *_with_handle(random, Part("Lid", lid, "Chest", hinge), clasp)]


def laptop(random: Generator) -> list[Part]:
    half, thick, screen = random.uniform((0.14, 0.011, 0.005), (0.19, 0.02, 0.008))
    depth = half * random.uniform(1.3, 1.45)
    lid = box((-half, 0, thick + 0.001), (half, depth, thick + 0.001 + screen))
    return [
        Part("Laptop", box((-half, 0, 0), (half, depth, thick))),
        Part("Lid", lid, "Laptop", joint("hinge", "lid", (0, depth, thick + 0.001), -X, 115)),
    ]


def oven(random: Generator) -> list[Part]:
    half, depth, low, high = random.uniform((0.25, 0.5, 0.08, 0.55), (0.35, 0.6, 0.18, 0.72))
    body = shell((-half, 0, low), (half, depth, high), 0.04, "-y") + box((-half, -0.03, 0), (half, depth, low - 0.004))
    body += box((-half, -0.03, high + GAP), (half, depth, high + 0.13))
    hinge = joint("hinge", "door", (0, -0.03, low), X, 90)
    door = Part("Door", box((-half, -0.03, low), (half, -GAP, high)), "Oven", hinge)
    parts = [Part("Oven", body), *_with_handle(random, door, bar_handle((0, -0.03, high - 0.06), X, 1.4 * half))]
    for name, x in (("Knob_Left", -half / 2), ("Knob_Right", half / 2)):
        foot = np.array([x, -0.03, high + 0.07])
        knob = rod(foot, foot - 0.024 * Y, 0.02, 24) + box(
            (x - 0.002, -0.056, foot[2]), (x + 0.002, -0.03, foot[2] + 0.02)
        )
        parts.append(Part(name, knob, "Oven", joint("hinge", "knob", foot, -Y, 180, -180)))
    return parts


def sliding_window(random: Generator) -> list[Part]:
    (width, height), side = random.uniform((0.4, 0.45), (0.65, 0.7)), random.choice([-1, 1])
    way = Z if random.random() < 0.4 else side * X
    size, bar = np.array([width, 0, height]), 0.04

    def sash(middle: np.ndarray, front: float) -> Solids:
        low, high = middle - size / 2 + front * Y, middle + size / 2 + (front + 0.028) * Y
        return shell(low, high, bar, "-y", "+y") + box(low + 0.012 * Y, high - 0.012 * Y)

    travel = abs(size @ way)
    half = (size + travel * np.abs(way)) / 2 + (bar + GAP) * (X + Z)
    middle = half[2] * Z
    frame = shell(middle - half, middle + half + 0.08 * Y, bar, "-y", "+y") + sash(middle + travel / 2 * way, 0.044)
    foot = middle - (travel - bar / 2) * way + 0.01 * Y
    slide = joint("slide", "window", middle - travel / 2 * way, way, travel - bar)
    window = Part("Window", sash(middle - travel / 2 * way, 0.01), "Frame", slide)
    return [Part("Frame", frame), *_with_handle(random, window, bar_handle(foot, np.abs(np.cross(way, Y)), 0.12))]
