"""What a take remembers of its clip besides the motion, which is in its keys."""

from __future__ import annotations

import re
from typing import Any

from ...engine.clip import Clip
from ...engine.io.clip_file import describe
from ...engine.io.sheet_file import read_pose
from ...engine.sheet import PosePin
from .record import Take

KEPT = ("fps", "frames", "hands", "parts", "piece_of", "targets", "beats", "steps", "phases", "poses")
NAMED = ("part", "parts", "piece_of", "performer", "target", "targets")


def summary_of(clip: Clip) -> dict[str, Any]:
    """Return `Take.summary`."""
    kept = {name: value for name, value in describe(clip).items() if name in KEPT}
    return kept | {"wrist": clip.hands[0].wrist_position[0].tolist()}


def pins_of(take: Take) -> list[PosePin]:
    return [read_pose(each, 0) for each in take.summary.get("poses", ())]


def drawn_from(take: Take) -> list[tuple[str, int, int]]:
    """Return each step's words and its two seeds."""
    return [(step["words"], step["seed"], step["grasp_seed"]) for step in take.summary.get("steps", ())]


def new_names(take: Take) -> dict[str, str]:
    """Return the present name of each thing and character that the user has renamed, by the clip's name for it."""
    named = [(thing.name, thing.object) for thing in take.things if thing.is_named_so]
    named += [(actor.name, actor.character) for actor in take.actors]
    return {name: obj.name for name, obj in named if obj and obj.name != name}


def renamed(value: Any, names: dict[str, str], key: str = "") -> Any:
    """Return a summary, or a part of one that has some key, with new names."""
    if not names:
        return value
    if isinstance(value, dict):
        return {name: renamed(each, names, name) for name, each in value.items()}
    if isinstance(value, list):
        return [renamed(each, names, key) for each in value]
    if key == "words":
        old = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<!\S)(?:{old})(?![^\s,'])", lambda found: names[found[0]], value)
    return names.get(value, value) if key in NAMED else value
