"""Refuse input that cannot give a clip, before any work is done on it."""

from __future__ import annotations

import igl
import numpy as np

from ..arrays import Array
from ..errors import HandfulError
from ..hand.skeleton import SIDES
from ..language.plan import Plan
from ..request import PropPath, Request
from ..scene.mesh import Subject

MOST_FACES = 20_000_000
LONGEST_SECONDS = 300.0
RIGID = 2e-3  # a tenth of a millimetre in a prop the size of a fist


def validate_subject(subject: Subject) -> None:
    faces = sum(len(piece.faces) for piece in subject.pieces)
    if faces == 0:
        raise HandfulError(f"'{subject.name}' has no faces, so there is nothing to hold.")
    if faces > MOST_FACES:
        raise HandfulError(f"'{subject.name}' has {faces:,} faces, and the limit is {MOST_FACES:,}.")
    for piece in subject.pieces:
        if not np.isfinite(piece.vertices).all():
            raise HandfulError(f"'{piece.name}' has vertices that are not numbers (NaN or infinite).")
        if len(piece.faces) and not 0 <= piece.faces.min() <= piece.faces.max() < len(piece.vertices):
            raise HandfulError(f"'{piece.name}' has faces that use vertices which it does not have.")
    vertices, triangles = subject.whole.vertices, subject.whole.faces
    size = np.ptp(vertices, axis=0).max()
    if size < 1e-7 or igl.doublearea(vertices, triangles).sum() < 1e-7 * size**2:
        raise HandfulError(f"'{subject.name}' has zero size: its faces have no area.")


def validate_request(request: Request) -> None:
    if request.hand not in ("auto", "right", "left", "both"):
        raise HandfulError(f"The hand must be auto, right, left or both, not {request.hand!r}.")
    if request.source not in ("auto", "learned", "scripted", "raw"):
        raise HandfulError(f"The source must be auto, learned, scripted or raw, not {request.source!r}.")
    if request.keys not in ("sparse", "dense"):
        raise HandfulError(f"The keys must be sparse or dense, not {request.keys!r}.")
    if not isinstance(request.seed, int | np.integer) or request.seed < 0:
        raise HandfulError(f"The seed must be a whole number from 0 up, not {request.seed!r}.")
    for name, value, lowest, highest in (
        ("frame rate", request.fps, 1, 1000),
        ("hand size", request.hand_size, 0.01, 100),
        ("length in seconds", request.seconds, 0.1, LONGEST_SECONDS),
        ("scale", request.scale, 1e-9, 1e9),
    ):
        if value is not None and not lowest <= value <= highest:
            raise HandfulError(f"The {name} must be between {lowest:g} and {highest:g}, not {value:g}.")
    for hand in request.grasp:
        shapes, values = (np.shape(hand.pose), np.shape(hand.wrist_position)), np.append(hand.pose, hand.wrist_position)
        if hand.side not in SIDES or shapes != ((16, 3), (3,)) or not np.isfinite(values).all():
            raise HandfulError("A grasp needs the side right or left, a (16, 3) pose and a (3,) wrist position.")
    if len({hand.side for hand in request.grasp}) < len(request.grasp):
        raise HandfulError("Two grasps are given for the same hand, so choose one.")
    _validate_stage(request)
    if request.path:
        _validate_path(request.path, request)


def _validate_path(path: PropPath, request: Request) -> None:
    motion = np.asarray(path.motion, float)
    if motion.ndim != 3 or motion.shape[1:] != (4, 4) or len(motion) < 2 or not np.isfinite(motion).all():
        raise HandfulError("The prop's path must be a (T, 4, 4) array of numbers, for two frames or more.")
    if len(motion) > LONGEST_SECONDS * request.fps:
        raise HandfulError(f"The prop's path is over the limit of {LONGEST_SECONDS:.0f} seconds.")
    if request.seconds:
        raise HandfulError("The prop's own motion sets the clip's length, so leave out the seconds.")
    if not _is_rigid(motion):
        raise HandfulError("The prop changes size as it moves, and hands can follow only a rigid one.")
    if not np.allclose(motion[0], np.eye(4), atol=RIGID):
        raise HandfulError("The prop's path must begin with the identity, since it is measured from the first frame.")
    frames = [np.inf if frame is None else frame for hold in path.holds for frame in hold]
    if frames and not (frames[0] >= 0 and (np.diff(frames) > 0).all() and frames[-2] < len(motion)):
        raise HandfulError("A hand must take the prop within its path, and before it lets go.")
    if frames and len(motion) <= frames[-1] < np.inf and frames[-1] > LONGEST_SECONDS * request.fps:
        raise HandfulError(f"The hand lets go after the limit of {LONGEST_SECONDS:.0f} seconds.")


def validate_plan(plan: Plan, subjects: dict[str, Subject], request: Request) -> None:
    """Check the other props that a plan handles, and that it asks for nothing that the request rules out."""
    others = dict.fromkeys(subjects[step.prop] for step in plan.steps if step.prop)
    for subject in others:
        validate_subject(subject)
    if request.path and (others or any(step.performer or step.recipient for step in plan.steps)):
        raise HandfulError("Hands that follow a prop's own motion handle nothing else, so name only that prop.")
    first = plan.steps[0]
    if (request.grasp or request.in_hand) and (first.prop or first.performer):
        raise HandfulError("A given grasp or a prop in the hand is the selected prop's, so begin the prompt with that.")


def _validate_stage(request: Request) -> None:
    stage = request.stage
    if np.shape(stage.physics.gravity) != (3,) or not np.isfinite(stage.physics.gravity).all():
        raise HandfulError("The gravity must be three numbers.")
    names = [performer.name for performer in (stage.performer, *stage.partners) if performer]
    if not all(partner.name for partner in stage.partners) or len(set(names)) < len(names):
        raise HandfulError("Each partner needs a name of its own.")
    if unknown := {start.performer for start in request.starts} - {"", *(each.name for each in stage.partners)}:
        raise HandfulError(f"A hand starts with '{min(unknown)}', who is not among the stage's partners.")
    for mesh in (*stage.objects, *stage.background, *(piece for prop in stage.props for piece in prop.pieces)):
        if mesh.motion is not None and not _is_rigid(np.asarray(mesh.motion, float)):
            raise HandfulError(f"The motion of '{mesh.name}' must be a (T, 4, 4) array of rigid transforms.")


def _is_rigid(motion: Array) -> bool:
    if motion.ndim != 3 or motion.shape[1:] != (4, 4) or not len(motion) or not np.isfinite(motion).all():
        return False
    turns = motion[:, :3, :3]
    return bool(np.abs(turns @ turns.swapaxes(1, 2) - np.eye(3)).max() <= RIGID and np.linalg.det(turns).min() > 0)
