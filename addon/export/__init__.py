"""Hands and props as FBX, glTF and USD files.

Blender's exporters each have their own gaps: units, constraints, drivers, NLA strips, shape keys under modifiers. So
they never see the user's scene. What it plays is sampled, and rebuilt from plain meshes, bones and keys in a scene
that lasts for one export.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import bpy

from ...engine.errors import HandfulError
from ...engine.formats import EXPORT_FORMATS, check_suffix
from ..scene.rendered import as_rendered
from ..scene.units import at_scene_frame
from .contents import Frames, Objects, chosen_frames, chosen_objects
from .drift import mend_drift
from .replica import replicate
from .sampling import sample
from .scratch import Scratch
from .writers import write

__all__ = ["Exported", "export"]

MOST_FRAMES = 20_000


@dataclass(frozen=True)
class Exported:
    names: list[str]  # of the objects in the file
    frames: range
    notes: list[str]  # sentences for the user, on what the file could not hold


def export(context: bpy.types.Context, path: Path, objects: Objects = "HANDFUL", frames: Frames = "CLIPS") -> Exported:
    """Write the format that the suffix names. The scene stays as it is, and so does `path` if this raises."""
    kind = EXPORT_FORMATS[check_suffix(path, EXPORT_FORMATS, "write")]
    context.view_layer.update()
    originals, notes = chosen_objects(context, objects)
    span = chosen_frames(context.scene, originals, frames)
    if len(span) > MOST_FRAMES:
        raise HandfulError(
            f"Frames {span[0]} to {span[-1]} are more than the limit of {MOST_FRAMES:,}, "
            "so shorten the scene's range and export that."
        )
    with as_rendered(context, originals), at_scene_frame(context, span[0]), Scratch(context, span) as scratch:
        samples = sample(context, originals, span)
        copies = replicate(context, scratch, samples)
        notes += mend_drift(context, scratch, samples, copies)
        with scratch.shown(path.stem, copies):
            notes += write(path, kind)
    return Exported([obj.name for obj in originals], span, notes)
