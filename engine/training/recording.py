"""Motion to learn from, whatever its source, and the files that a corpus keeps it in."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array, rigid
from ..files import reading, replacing
from ..hand.joints import HINGES, Posture
from ..hand.skeleton import Side
from ..motion.learned.shape import PropFeatures
from ..motion.timeline import Span
from ..scene.performer import Performer

SHAPE_ARRAYS = ("points", "normals", "places", "directions", "facts")


@dataclass(frozen=True, eq=False)
class Recording:
    """One clip. The prop's own space is the world at the first frame, and the hand has its real size."""

    fps: float
    prop: Array  # (T, 4, 4)
    hands: dict[Side, Posture]  # (T,) in the world
    spans: tuple[Span, ...]  # in seconds; a span that starts as one of the same hand ends is a change of grip
    steps: tuple[tuple[str, float], ...]  # each action, and the second at which it starts
    performer: Performer
    table_height: float
    fresh_from: float = 0.0  # the seconds before this repeat another recording


@dataclass(frozen=True, eq=False)
class StaticGrasp:
    """A single-frame grasp, in the prop's space."""

    side: Side
    grip: str
    posture: Posture  # a batch of one


@dataclass(frozen=True, eq=False)
class Recordings:
    """All the clips and single-frame grasps that were recorded with one prop in one resting pose."""

    name: str
    shape: PropFeatures
    recordings: tuple[Recording, ...]
    stills: tuple[StaticGrasp, ...] = ()


def _packed(posture: Posture) -> Array:
    return np.c_[posture.rotation.reshape(-1, 9), posture.position, posture.angles].astype(np.float32)


def _unpacked(rows: Array) -> Posture:
    rows = rows.astype(float)
    return Posture(rows[:, :9].reshape(-1, 3, 3), rows[:, 9:12], rows[:, 12:])


def save_recordings(recorded: Recordings, path: Path) -> None:
    arrays = {name: getattr(recorded.shape, name).astype(np.float32) for name in SHAPE_ARRAYS}
    arrays["normals"] = arrays["normals"].astype(np.float16)
    arrays["stills"] = np.concatenate(
        [np.zeros((0, 12 + HINGES), np.float32), *(_packed(still.posture) for still in recorded.stills)]
    )
    recordings = []
    for number, recording in enumerate(recorded.recordings):
        arrays[f"{number}_prop"] = recording.prop[:, :3].astype(np.float32)
        arrays |= {f"{number}_{side}": _packed(posture) for side, posture in recording.hands.items()}
        recordings.append(
            {
                "fps": recording.fps,
                "hands": list(recording.hands),
                "spans": [(span.side, span.grip, span.start, span.end) for span in recording.spans],
                "steps": recording.steps,
                "performer": [*recording.performer.position, recording.performer.heading, recording.performer.size],
                "table_height": recording.table_height,
                "fresh_from": recording.fresh_from,
            }
        )
    stills = [(still.side, still.grip) for still in recorded.stills]
    info = {"name": recorded.name, "kind": recorded.shape.kind, "recordings": recordings, "stills": stills}
    with replacing(path) as scratch:
        np.savez(scratch, info=json.dumps(info), **arrays)


def load_recordings(path: Path) -> Recordings:
    with reading(path, "part of a corpus"), np.load(path) as file:
        info, grasps = json.loads(str(file["info"])), _unpacked(file["stills"])
        recordings = []
        for number, facts in enumerate(info["recordings"]):
            poses, performer = file[f"{number}_prop"], facts["performer"]
            recordings.append(
                Recording(
                    facts["fps"],
                    rigid(poses[..., :3], poses[..., 3]),
                    {side: _unpacked(file[f"{number}_{side}"]) for side in facts["hands"]},
                    tuple(Span(*span) for span in facts["spans"]),
                    tuple((action, start) for action, start in facts["steps"]),
                    Performer(np.array(performer[:3]), *performer[3:]),
                    facts["table_height"],
                    facts["fresh_from"],
                )
            )
        return Recordings(
            info["name"],
            PropFeatures(info["kind"], *(file[name].astype(float) for name in SHAPE_ARRAYS)),
            tuple(recordings),
            tuple(StaticGrasp(side, grip, grasps[row : row + 1]) for row, (side, grip) in enumerate(info["stills"])),
        )
