"""The last take's steps as the rows of the panel, in which the user edits them until an update."""

from __future__ import annotations

import zlib

import bpy

from .record import Take
from .summary import drawn_from


def _stamp(take: Take) -> str:
    return str(zlib.crc32(repr((take.prompt, take.seed, take.place, drawn_from(take))).encode()))


def show_steps(scene: bpy.types.Scene, take: Take) -> None:
    """Fill the rows with a take's steps. Without the add-on, a scene has none."""
    if (rows := getattr(scene, "handful_steps", None)) is None:
        return
    rows.steps.clear()
    for number, step in enumerate(take.summary.get("steps", ())):
        row = rows.steps.add()
        row.words, row.seed, row.grasp_seed, row.origin = step["words"], step["seed"], step["grasp_seed"], number
    rows.stamp, rows["active"] = _stamp(take), max(min(rows.active, len(rows.steps) - 1), 0)


def shows(scene: bpy.types.Scene, take: Take) -> bool:
    """Return whether the rows were filled from a take."""
    return bool((rows := getattr(scene, "handful_steps", None)) and rows.stamp == _stamp(take))
