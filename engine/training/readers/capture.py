"""Motion as its source has it, and its conversion to working space."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array, rigid, transform, unit
from ...errors import HandfulError
from ...formats import Convention
from ...hand.joints import LOWER, UPPER, Posture, linkage_of
from ...hand.model import HandModel, bundled_hand
from ...hand.skeleton import Side
from ...io.mesh_file import read_objects
from ...language.plan import Plan
from ...plan.workspace import Workspace, build_workspace
from ...request import Request
from ...scene.mesh import Mesh, Subject, joined
from ...scene.performer import EASY_REACH, LANDMARKS, Performer
from ...scene.scale import FIXTURE
from ...scene.stage import Stage
from ...shot.validate import validate_subject
from ..recording import Recording

FEWEST_FRAMES = 4


@dataclass(frozen=True, eq=False)
class Capture:
    """One sequence in its source's world, which has Z up."""

    subject: Subject  # where it stands at the first frame
    kind: str | None
    fps: float
    motion: Array  # (T, 4, 4) that carries the subject from there
    hands: dict[Side, Posture]
    performer: Performer | None = None  # None: behind the hand that comes to the prop
    table_height: float | None = None  # None: level with the prop's lowest point
    scale: float = 1.0  # of the hands


def numbers(values: Any, *shape: int) -> Array:
    """Return finite floats of a shape, in which -1 is any length, or raise the ValueError that `reading` reports."""
    array = np.array(values, float)
    fits = array.ndim == len(shape) and all(wanted in (-1, found) for wanted, found in zip(shape, array.shape))
    if not fits or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers of shape {shape}, found shape {array.shape}")
    return array


def postures(side: Side, pose: Array, wrist_position: Array, model: HandModel | None = None) -> Posture:
    """Convert (T, 16, 3) poses in MANO's convention to hinges of `model` or the bundled hand, within their limits."""
    nearest = linkage_of(model or bundled_hand(side)).from_pose(pose, wrist_position)
    return Posture(nearest.rotation, nearest.position, np.clip(nearest.angles, LOWER, UPPER))


def placed_model(path: Path, name: str, poses: Array) -> tuple[Subject, Array]:
    """Return a data set's model at the first of its (T, 4, 4) poses, and its motion from there."""
    vertices, faces = joined(tuple(item.mesh for item in read_objects(path, Convention(up="z"))))
    return Subject(name, (Mesh(name, transform(poses[0], vertices), faces),)), poses @ np.linalg.inv(poses[0])


def staged(capture: Capture) -> tuple[Workspace, Recording]:
    """Return a capture's workspace, and its recording in that space, with no spans or steps yet."""
    subject, scale = capture.subject, capture.scale
    validate_subject(subject)
    if len(capture.motion) < FEWEST_FRAMES or not capture.hands:
        raise HandfulError(f"There must be a hand, and at least {FEWEST_FRAMES} frames of it.")
    if (size := np.ptp(subject.whole.vertices, axis=0).max() / scale) > FIXTURE[0]:
        raise HandfulError(f"'{subject.name}' is {size:.0f} m across beside a real hand, so its mesh is not in metres.")
    request = Request("", stage=Stage(table_height=capture.table_height))
    workspace = build_workspace(subject, request, Plan((), capture.kind), scale, {})
    origin, turns, performer = workspace.origin, capture.motion[:, :3, :3], workspace.performer

    def inward(points: Array) -> Array:
        return (points - origin) / scale

    if given := capture.performer:
        performer = Performer(inward(given.position), given.heading, given.size / scale)
    prop = rigid(turns, inward(capture.motion[:, :3, 3] + turns @ origin))
    hands = {side: Posture(hand.rotation, inward(hand.position), hand.angles) for side, hand in capture.hands.items()}
    assert workspace.table_height is not None
    return workspace, Recording(capture.fps, prop, hands, (), (), performer, workspace.table_height)


def performer_behind(recording: Recording) -> Performer:
    """Return a performer within easy reach of the prop, with a shoulder in line with the first hand's approach."""
    side = recording.spans[0].side
    approach = unit(-recording.hands[side].position[0, :2])
    heading = np.arctan2(approach[0], -approach[1]) + np.arctan2(LANDMARKS[f"{side}_shoulder"][0], EASY_REACH)
    position = EASY_REACH * np.array([-np.sin(heading), np.cos(heading)])
    return Performer(np.r_[position, recording.table_height], float(heading))
