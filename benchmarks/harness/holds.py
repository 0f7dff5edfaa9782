"""How the hands hold and how long a clip takes, as figures of its row and as lines of a report."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from .props import PROP
from .trials import Row

if TYPE_CHECKING:
    from judges.motion import Motion

LABELS = json.loads((Path(__file__).parents[1] / "data" / "part_labels.json").read_text("utf-8"))
SIDE_BY_SIDE = ("browse", "play", "see", "take a picture", "use headphones", "wear")  # actions that need both hands


def action_of(row: Row) -> str:
    return f"use {row.case.category}" if row.case.action == "use" else row.case.action


def measure(row: Row) -> Motion:
    """Add the figures of the open scene's holds to its row, and return the motion that they were read from."""
    from judges import grips  # here, so that the judges' libraries are not in the product's memory
    from judges.baked import read_motion
    from judges.handles import has_handle

    motion = read_motion(bpy.context.scene, PROP, LABELS.get(row.case.mesh.stem, {}))
    row.figures |= {
        "clip_seconds": (len(motion.poses) - 1) / motion.fps,
        "is_gripped": has_handle(motion.label) and "opening" not in motion.label,
        "power_grip": grips.is_power_grip(motion, -1),
        "middle_joint_deg": grips.middle_joint_degrees(motion, -1),
        "retaken": grips.is_retaken(motion),
        "together": grips.is_taken_together(motion),
    }
    return motion


def _share(title: str, flags: list[object]) -> str:
    return f"{title}: {sum(map(bool, flags))}/{len(flags)}"


def grip_lines(rows: list[Row]) -> Iterator[str]:
    """The share of grips that end with the palm or the fingers' roots on the prop, and the bend of the fingers."""
    made = [row.figures for row in rows if "power_grip" in row.figures]
    yield _share("ends in a power grip", [figures["power_grip"] for figures in made])
    yield _share(
        "  of tools with a handle or grip", [figures["power_grip"] for figures in made if figures["is_gripped"]]
    )
    if made:
        yield f"middle joints, median: {np.median([figures['middle_joint_deg'] for figures in made]):.0f} degrees"


def length_lines(rows: list[Row]) -> Iterator[str]:
    """How often a hand lets go only to take hold again, and each action's length."""
    made = sorted((row for row in rows if "retaken" in row.figures), key=action_of)
    paired = [row.figures for row in made if action_of(row) in SIDE_BY_SIDE]
    yield _share("two-handed actions in which no hand lets go", [not figures["retaken"] for figures in paired])
    yield _share(
        "  and both take the prop from the table", [each["together"] and not each["retaken"] for each in paired]
    )
    yield _share(
        "one-handed clips in which the hand lets go", [row.figures["retaken"] for row in made if row.hands == 1]
    )
    for action, same in groupby(made, action_of):
        seconds = [row.figures["clip_seconds"] for row in same]
        yield f"  {action}: median {np.median(seconds):.1f} s, longest {max(seconds):.1f} s ({len(seconds)} clips)"
