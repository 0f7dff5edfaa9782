"""Photo to 3D: the whole pipeline."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from ..errors import HandfulError
from ..hand.model import bundled_hand
from ..request import Progress
from .hands import find_hands
from .mask import object_mask
from .observation import Observation, Photo, SeenHand
from .reading import Source, read_mask, read_photo
from .reconstruction import Reconstruction
from .request import Box, PhotoRequest
from .shape import sample_clouds
from .solid.scale import at_scale
from .solid.solids import solids


@dataclass(frozen=True, eq=False)
class Sighting(Observation):
    """An observation, and how it was chosen."""

    hands: tuple[SeenHand, ...]  # all in the photo, from the left
    hand_number: int
    notes: tuple[str, ...]


def reconstruct(source: Source | Photo, request: PhotoRequest, progress: Progress | None = None) -> Reconstruction:
    """The hand in a photo and what it holds. The same photo and request always give the same result."""
    report = progress or (lambda share, words: None)
    report(0.0, "Reading the photo")
    photo = source if isinstance(source, Photo) else read_photo(source)

    report(0.05, "Finding the hand and the object")
    seen = observe(photo, request)

    report(0.4, "Drawing shapes")
    clouds = sample_clouds(seen, request.alternatives, request.seed, request.models)

    alternatives = []
    report(0.7, "Fitting the shapes to the hand")
    for solid in solids(photo, seen, clouds.points):
        alternatives.append(solid)
        report(0.7 + 0.3 * len(alternatives) / request.alternatives, "Fitting the shapes to the hand")

    hand = bundled_hand(seen.hand.side)
    result = Reconstruction(
        photo, seen.mask, hand, tuple(alternatives), request.seed, len(seen.hands), seen.hand_number, seen.notes
    )
    return at_scale(result, request.hand_length, request.object_length)


def observe(photo: Photo, request: PhotoRequest) -> Sighting:
    """The hand, and the mask of what it holds. Asking again about the same Photo is quick."""
    box = request.box and tuple(edge / photo.shrink for edge in request.box)
    hands = _hands(photo, box)
    if not hands:
        raise HandfulError(f"No hand was found in {photo.name}, so use a photo that shows most of one.")
    number = request.hand_number or 1
    clicks = [(across / photo.shrink, down / photo.shrink, inside) for across, down, inside in request.clicks]
    if request.mask is not None:
        mask = read_mask(request.mask, photo)
    else:
        mask = object_mask(photo, hands[number - 1], request.weights, box, clicks).mask
    return Sighting(photo.camera, hands[number - 1], mask, hands, number, ())


@lru_cache(maxsize=4)
def _hands(photo: Photo, box: Box | None) -> tuple[SeenHand, ...]:
    return tuple(find_hands(photo, box))
