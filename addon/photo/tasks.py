"""The slow work on a photo. It needs no bpy, so the worker can do it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...engine import reconstruct as engine
from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.photo.held_object import observe
from ...engine.photo.mask.weights import MissingWeights, fetch_weights
from ...engine.photo.reconstruction import Reconstruction
from ...engine.request import Progress
from .job import PhotoJob
from .overlay import masked, with_marks

NO_WEIGHTS = "SAM's weights are missing or damaged, so download them in Handful's preferences, or give a mask."


@dataclass(frozen=True, eq=False)
class Proposal:
    pixels: Array  # (H, W, 3) uint8: the photo, with the mask, the hands and the user's marks drawn on it
    shrink: float  # the file's pixels to one of these
    hands_seen: int = 0
    hand_number: int = 0
    trouble: str = ""  # why there is no mask


def reconstruct(job: PhotoJob, progress: Progress | None = None) -> Reconstruction:
    try:
        return engine.reconstruct(*job.load(), progress)
    except MissingWeights as error:
        raise HandfulError(NO_WEIGHTS) from error


def propose(job: PhotoJob, progress: Progress | None = None) -> Proposal:
    """Return the photo with the mask and marks drawn on it, even if nothing is found, since a box may mend that."""
    photo, request = job.load()
    try:
        seen = observe(photo, request)
    except MissingWeights as error:
        raise HandfulError(NO_WEIGHTS) from error
    except HandfulError as error:
        return Proposal(with_marks(photo.pixels, request, photo.shrink), photo.shrink, trouble=str(error))
    pixels = with_marks(masked(photo.pixels, seen.mask), request, photo.shrink, seen.hands, seen.hand_number)
    return Proposal(pixels, photo.shrink, len(seen.hands), seen.hand_number)


def download(folder: Path | None, progress: Progress | None = None) -> Path:
    """Download the weights into `folder`, or else the cache, and return SAM's file."""
    return fetch_weights(progress, folder)
