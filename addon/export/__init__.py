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
from ..takes import history, store
from .clips import Split, describe, named_clips
from .contents import Frames, Objects, chosen_frames, chosen_objects
from .drift import mend_drift
from .handling import Handling
from .in_place import without_travel
from .replica import replicate
from .sampling import sample
from .scratch import Scratch
from .writers import write

__all__ = ["Exported", "export"]

MOST_FRAMES = 20_000
NO_ROOT = "In Place has no effect, since floating hands have no root that travels."


@dataclass(frozen=True)
class Exported:
    names: list[str]  # of the objects in the file
    frames: range
    notes: list[str]  # sentences for the user, on what the file could not hold
    clips: list[str]  # their names, if the animation is cut into any


def export(
    context: bpy.types.Context,
    path: Path,
    objects: Objects = "HANDFUL",
    frames: Frames = "CLIPS",
    clips: Split = "WHOLE",
    in_place: bool = False,
) -> Exported:
    """Write the format that the suffix names. The scene stays as it is, and so does `path` if this raises.

    `clips` cuts the animation up and adds sockets and events. `in_place` takes out the travel of a character's root.
    """
    kind = EXPORT_FORMATS[check_suffix(path, EXPORT_FORMATS, "write")]
    if clips != "WHOLE" and kind == "USD":
        raise HandfulError("USD holds one animation, so export named clips to glTF or FBX.")
    if clips != "WHOLE" and frames == "CURRENT":
        raise HandfulError("One frame cannot be cut into clips, so export Clips or Scene Range.")
    context.view_layer.update()
    originals, notes = chosen_objects(context, objects)
    span = chosen_frames(context.scene, originals, frames)
    if len(span) > MOST_FRAMES:
        raise HandfulError(
            f"Frames {span[0]} to {span[-1]} are more than the limit of {MOST_FRAMES:,}, "
            "so shorten the scene's range and export that."
        )
    takes = history.in_shot(store.load(context.scene)) if clips != "WHOLE" else []
    handling = Handling(context.scene, takes, originals, span[-1])
    named = named_clips(handling, clips, span) if clips != "WHOLE" else []
    with as_rendered(context, originals), at_scene_frame(context, span[0]), Scratch(context, span) as scratch:
        samples = sample(context, originals, span)
        samples, root = without_travel(context.scene, samples) if in_place else (samples, None)
        notes += [NO_ROOT] * (in_place and root is None)
        travel = {} if root is None else dict(zip(span, root))
        description = describe(context.scene, named, handling, travel) if named else None
        copies = replicate(context, scratch, samples, handling, kind)
        notes += mend_drift(context, scratch, samples, copies)
        with scratch.shown(path.stem, copies):
            notes += write(path, kind, description, span)
    return Exported([obj.name for obj in originals], span, notes, [clip.name for clip in named])
