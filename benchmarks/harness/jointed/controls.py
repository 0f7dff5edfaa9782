"""Procedural taps, knobs, levers, buttons and switches, and small things that are worked in the hand."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from handful.engine.arrays import Array

from .solids import Part, X, Y, Z, ball, box, joint, ring, rod


def _console(random: Generator) -> tuple[Part, Array, Array, Array]:
    """Return a machine, a point on its top or its front, the way out from there, and the way up along that face."""
    half, depth, height = random.uniform((0.1, 0.15, 0.12), (0.22, 0.3, 0.3))
    machine, x = Part("Machine", box((-half, 0, 0), (half, depth, height))), random.uniform(-0.5, 0.5) * half
    if random.random() < 0.5:
        return machine, np.array([x, depth / 2, height]), Z, Y
    return machine, np.array([x, 0, 0.6 * height]), -Y, Z


def tap(random: Generator) -> list[Part]:
    height, spout, arm = random.uniform((0.1, 0.1, 0.07), (0.18, 0.16, 0.12))
    body = box((-0.12, -0.05, 0), (0.12, 0.06, 0.015)) + rod(0 * Z, height * Z, 0.02)
    top = height * Z
    body += rod(0.5 * top, 0.6 * top - spout * Y, 0.011)
    handle = rod(top, top + 0.03 * Z, 0.018)
    if random.random() < 0.5:
        handle, role = handle + rod(top + 0.022 * Z, top + 0.022 * Z - arm * Y, 0.007), "lever"
    else:
        spokes = [rod(top + 0.024 * Z - 0.035 * way, top + 0.024 * Z + 0.035 * way, 0.006) for way in (X, Y)]
        handle, role = handle + spokes[0] + spokes[1], "knob"
    reach = 90 if role == "lever" else 180
    return [Part("Faucet", body), Part("Tap", handle, "Faucet", joint("hinge", role, top, Z, reach, -reach))]


def knob(random: Generator) -> list[Part]:
    machine, foot, out, up = _console(random)
    radius, height = random.uniform((0.012, 0.016), (0.026, 0.03))
    solids = rod(foot, foot + height * out, radius, 24)
    if random.random() < 0.6:
        solids += rod(foot + height * out, foot + height * out + radius * up, 0.002)
    return [machine, Part("Knob", solids, "Machine", joint("hinge", "knob", foot, out, 180, -180))]


def lever(random: Generator) -> list[Part]:
    machine, foot, out, up = _console(random)
    pivot, reach = foot + 0.012 * out, random.uniform(0.12, 0.25)
    tip = pivot + reach * (np.cos(np.radians(30)) * out + np.sin(np.radians(30)) * up)
    solids = rod(pivot - 0.02 * X, pivot + 0.02 * X, 0.016) + rod(pivot, tip, 0.007) + ball(tip, 0.02)
    return [machine, Part("Lever", solids, "Machine", joint("hinge", "lever", pivot, np.cross(up, out), 60))]


def button(random: Generator) -> list[Part]:
    machine, foot, out, up = _console(random)
    radius = random.uniform(0.008, 0.025)
    height, corner = radius * random.uniform(0.3, 0.6), radius * (X + up)
    is_round = random.random() < 0.6
    solids = (
        rod(foot, foot + height * out, radius, 24) if is_round else box(foot - corner, foot + corner + height * out)
    )
    return [machine, Part("Button", solids, "Machine", joint("slide", "button", foot, -out, 0.6 * height))]


def switch(random: Generator) -> list[Part]:
    machine, foot, out, up = _console(random)
    tip = foot + random.uniform(0.018, 0.03) * (np.cos(np.radians(25)) * out - np.sin(np.radians(25)) * up)
    solids = rod(foot, tip, 0.003) + ball(tip, 0.004)
    return [machine, Part("Switch", solids, "Machine", joint("hinge", "switch", foot, np.cross(out, up), 50))]


def scissors(random: Generator) -> list[Part]:
    blade, shank, loop = random.uniform((0.07, 0.035, 0.013), (0.11, 0.05, 0.016))
    pivot = 0.004 * Z

    def half(side: int) -> list:
        middle = np.array([side * (loop + 0.004), -shank - 1.3 * loop, 0.004])
        steel = box((-0.005, -0.01, 0.004), (0.005, blade, 0.004 + side * 0.002))
        return steel + rod(pivot - 0.008 * Y, middle + 1.3 * loop * Y, 0.003) + ring(middle, loop, 0.007, 1.3)

    hinge = joint("hinge", "jaw", pivot, Z, 40)
    return [Part("Scissors", half(-1)), Part("Scissors_Blade", half(1), "Scissors", hinge)]


def pliers(random: Generator) -> list[Part]:
    nose, grip, spread = random.uniform((0.035, 0.1, 0.018), (0.06, 0.13, 0.026))
    pivot = 0.006 * Z

    def half(side: int) -> list:
        knee, end = np.array([side * spread, -0.04, 0.006]), np.array([side * spread, -grip, 0.006])
        jaw = box((0, 0.008, 0.002), (-side * 0.008, nose, 0.01)) + rod(pivot, pivot + side * 0.005 * Z, 0.012)
        return jaw + rod((side * 0.004, -0.008, 0.006), knee, 0.005) + rod(knee, end, 0.006)

    return [Part("Pliers", half(-1)), Part("Pliers_Jaw", half(1), "Pliers", joint("hinge", "jaw", pivot, Z, 30))]


def flip_lid(random: Generator) -> list[Part]:
    half, depth, height, rise = random.uniform((0.018, 0.012, 0.036, 0.016), (0.028, 0.022, 0.06, 0.024))
    lid = box((-half, 0, height), (half, depth, height + rise))
    return [
        Part("Lighter", box((-half, 0, 0), (half, depth, height))),
        Part("Lid", lid, "Lighter", joint("hinge", "lid", (half, depth / 2, height), Y, 120)),
    ]
