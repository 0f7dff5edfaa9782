"""The performer as a wire figure that the user can move and turn, and that never renders."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.scene.performer import LANDMARKS, Performer
from ..scene.units import metres_per_unit
from .collection import add_object
from .transaction import Transaction

HEAD_HEIGHT = 0.115  # metres, from its middle to its crown


def add_figure(context: bpy.types.Context, transaction: Transaction, performer: Performer) -> bpy.types.Object:
    unit = metres_per_unit(context.scene)
    curve = transaction.created(bpy.data.curves.new("Performer", "CURVE"))
    curve.dimensions = "3D"
    for stroke in _strokes():
        points = curve.splines.new("POLY").points
        points.add(len(stroke) - 1)
        points.foreach_set("co", np.c_[stroke / unit, np.ones(len(stroke))].ravel())
    figure = add_object(context, transaction, "Performer", curve, "performer")
    figure.location, figure.scale = performer.position / unit, [performer.size] * 3
    figure.rotation_euler.z, figure.lock_rotation = performer.heading, (True, True, False)
    figure.hide_render = True
    return figure


def _strokes() -> list[Array]:
    """Return (N, 3) lines through the engine's landmarks, in the performer's own space."""
    at = {name: np.array(point) for name, point in LANDMARKS.items()}
    x, y, z = np.eye(3)
    head, left, right = at["head"], at["left_shoulder"], at["right_shoulder"]
    width, depth = at["left_ear"][0], head[1] - at["eyes"][1]
    waist = 0.75 * left[0]
    return [
        _ellipse(head, width * x, HEAD_HEIGHT * z),
        _ellipse(head, depth * y, HEAD_HEIGHT * z),
        _ellipse(head, width * x, depth * y),
        _ellipse(at["mouth"], 0.025 * x, 0.007 * z),
        *(_ellipse(at["eyes"] + side * x, 0.012 * x, 0.008 * z) for side in (-0.03, 0.03)),
        np.array([head - HEAD_HEIGHT * z, (left + right) / 2]),
        np.array([-waist * x, right, left, waist * x]),
        np.array([left, at["chest"], right]),
        _ellipse(0 * z, waist * x, 0.1 * y),
        np.array([[-0.04, -0.13, 0], [0, -0.19, 0], [0.04, -0.13, 0]]),  # the way that it faces
    ]


def _ellipse(centre: Array, first_radius: Array, second_radius: Array) -> Array:
    angles = np.linspace(0, 2 * np.pi, 33)[:, None]
    return centre + np.cos(angles) * first_radius + np.sin(angles) * second_radius
