"""Noticing that a mesh's numbers are not in metres."""

from __future__ import annotations

import numpy as np

from ..errors import HandfulError
from ..formats import METRES_PER_UNIT, listed
from ..scene.mesh import Subject
from ..scene.scale import FIXTURE, LARGEST, fitting_scale, snug_sides
from .mesh_formats.objects import UnitsFrom

# Metres. Modellers' unscaled shapes, such as Blender's cube and monkey, are shorter; a mug in inches is longer.
ABSURD_LENGTH = 3.0
LONGEST_FITTING = 6.0  # metres: a wall with its door, or a row of cabinets


def check_units(subject: Subject, units_from: UnitsFrom) -> tuple[str, ...]:
    """Return a note if the prop is a giant in units that the user did not give.

    Raises:
        HandfulError: its file has no units, and in metres it is absurdly large.
    """
    if units_from == "user" or not all(np.isfinite(piece.vertices).all() for piece in subject.pieces):
        return ()
    if max(np.ptp(np.concatenate([piece.vertices for piece in subject.pieces]), axis=0)) <= LARGEST:
        return ()
    vertices = subject.whole.vertices
    if fitting_scale(vertices, None, stays_put=False) <= 1:
        return ()
    sides = snug_sides(vertices)
    if sides[0] < LONGEST_FITTING and any(piece.joint and piece.joint.moves for piece in subject.pieces):
        return ()
    handy = [unit for unit, size in METRES_PER_UNIT.items() if fitting_scale(size * vertices, None, False) == 1]
    choices = listed([f"{unit} ({sides[0] * METRES_PER_UNIT[unit]:.2g} m)" for unit in handy] or ["its units"], "or")
    remedy = f"set --units (`units=` in Python) to {choices}"
    if units_from == "nowhere" and sides[0] > ABSURD_LENGTH and (sides > FIXTURE).any():
        raise HandfulError(
            f"The file has no units, and in metres '{subject.name}' would be {sides[0]:,.1f} m long, so {remedy}, "
            "or to m if it is a giant."
        )
    return (f"'{subject.name}' is taken to be {sides[0]:,.1f} m long; if it is not, {remedy}.",) if handy else ()
