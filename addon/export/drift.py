"""Telling the user where a file's meshes will not move as their scene's do."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array, length
from .replica import Copies
from .sampling import Samples, probe

TOLERANCE = 0.001  # metres


def drift_notes(samples: Samples, copies: Copies) -> list[str]:
    """The context's scene must be that of the copies."""
    scene = bpy.context.scene
    worst: dict[bpy.types.Object, float] = {}
    for frame, originals in samples.probes.items():
        scene.frame_set(scene.frame_start + frame - samples.frames[0])
        played = probe(bpy.context, [copies[obj] for obj in originals])
        for obj, points in originals.items():
            worst[copies[obj]] = max(worst.get(copies[obj], 0), _distance(points, played.get(copies[obj])))
    scene.frame_set(scene.frame_start)
    return [_note(copy.name, distance) for copy, distance in worst.items() if distance > TOLERANCE]


def _distance(points: Array, others: Array | None) -> float:
    return np.inf if others is None or len(points) != len(others) else float(length(points - others).max())


def _note(name: str, distance: float) -> str:
    if np.isinf(distance):
        return f'"{name}" gains or loses vertices as it plays, and keeps those of its first frame in the file.'
    return (
        f'"{name}" is about {1000 * distance:.0f} mm off in places, since the file has no bendy bones, '
        "Preserve Volume or modifiers, only plain skinning and shape keys."
    )
