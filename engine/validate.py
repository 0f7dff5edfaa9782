"""Refuse input that cannot give a clip, before any work is done on it."""

from __future__ import annotations

import igl
import numpy as np

from .errors import HandfulError
from .mesh import Subject
from .request import Request

MOST_FACES = 20_000_000
LONGEST_SECONDS = 300.0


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
