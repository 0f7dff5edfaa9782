"""Photo to 3D: the whole pipeline."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array
from ..errors import HandfulError
from ..hand.model import bundled_hand
from ..request import Progress
from ..runtime.offload import runs_networks
from .camera import Camera
from .fit.classifier import classify
from .hands import find_hands, likely_holding
from .mask.given import with_marks, without_hand
from .mask.held import EmptyHand, HeldMask, object_mask
from .mask.weights import find_classifier
from .observation import Observation, Photo, SeenHand
from .reading import Source, read_mask, read_photo
from .reconstruction import Reconstruction
from .refitting import refitted
from .request import Box, Click, PhotoRequest
from .shape import CLOUDS, sample_clouds
from .solid.scale import at_scale
from .solid.solids import solids

MOST_LOOKS = 2  # hands for which a mask is sought
IN_FRONT = 0.07  # the share of a hand that a thing must hide, since a fit's errors alone seem to hide up to 0.05
LEAST_HOLDING, LEAST_CLEAR_OF_PALM = 0.3, 0.5  # asked of the pose, and of a thing that is not in front
SURE = 0.55  # a hand's confidence
FEWEST_PIXELS = 16
FURTHEST = 0.6  # from a hand to what it holds, in its spans
HAND_IN_MASK = "The mask covers the hand too, so only the rest of it is taken for the object."
NO_CLASSIFIER = "The classifier's weights are missing, so download them (`handful fetch`) for a better shape."


@dataclass(frozen=True)
class _Picture:
    """A photo that equals any other with the same pixels and alpha, as a key of the caches."""

    digest: bytes
    camera: Camera
    photo: Photo = field(compare=False)


@dataclass(frozen=True, eq=False)
class Holding(Observation):
    """An observation, and how it was chosen."""

    hands: tuple[SeenHand, ...]  # all in the photo, from the left
    hand_number: int
    notes: tuple[str, ...]


def reconstruct(source: Source | Photo, request: PhotoRequest, progress: Progress | None = None) -> Reconstruction:
    """The hand in a photo and what it holds. The same photo and request always give the same result."""
    if progress:
        progress(0.0, "Reading the photo")
    # Read here, since a PIL image would lose some of its tags on the way to the worker.
    return _reconstruct(source if isinstance(source, Photo) else read_photo(source), request, progress)


@runs_networks
def _reconstruct(photo: Photo, request: PhotoRequest, progress: Progress | None) -> Reconstruction:
    report = progress or (lambda share, words: None)
    report(0.05, "Finding the hand and the object")
    seen = observe(photo, request)

    report(0.3, "Drawing shapes")
    clouds = sample_clouds(seen, CLOUDS, request.seed, request.models)
    seen = replace(seen, hand=replace(seen.hand, posture=clouds.posture))
    classifier = find_classifier(request.weights)
    classes = classify(photo.pixels, seen.mask, classifier) if classifier else None
    if classifier is None and request.mask is None and photo.alpha is None:
        seen = replace(seen, notes=(*seen.notes, NO_CLASSIFIER))

    alternatives = []
    report(0.5, "Fitting the shapes to the hand")
    for solid in solids(photo, seen, clouds.points, request.alternatives, request.seed, classes):
        alternatives.append(solid)
        report(0.8 + 0.2 * len(alternatives) / request.alternatives, "Fitting the shapes to the hand")

    hand = bundled_hand(seen.hand.side)
    result = Reconstruction(
        photo, seen.mask, hand, tuple(alternatives), request.seed, len(seen.hands), seen.hand_number, seen.notes
    )
    return refitted(at_scale(result, request.hand_length, request.object_length), request)


def observe(photo: Photo, request: PhotoRequest) -> Holding:
    """The hand, and the mask of what it holds. What was found in the same pixels a moment ago is not sought again."""
    layers = (layer.tobytes() for layer in (photo.pixels, photo.alpha) if layer is not None)
    picture = _Picture(hashlib.sha1(b"".join(layers)).digest(), photo.camera, photo)
    box, clicks = request.marks_on(photo)
    given = None if request.mask is None else with_marks(read_mask(request.mask, photo), photo, box, clicks)
    hands = _hands(picture, box)
    if not hands:
        raise HandfulError(f"No hand was found in {photo.name}, so use a photo that shows most of one.")
    if (request.hand_number or 0) > len(hands):
        raise HandfulError(f"{photo.name} has no hand {request.hand_number}, so choose from 1 to {len(hands)}.")

    marked = _marked(given, box, clicks)
    numbers = [request.hand_number - 1] if request.hand_number else _likeliest(hands, marked)
    if given is None:
        held = {number: _mask(picture, hands[number], request.weights, box, clicks) for number in numbers}
        trusted = marked is not None or photo.alpha is not None
        numbers = [each for each in numbers if held[each].mask.any() and (trusted or _holds(hands[each], held[each]))]
        if not numbers:
            raise EmptyHand.despite(box, clicks)
        number = max(numbers, key=lambda each: held[each].score * _odds(hands[each]))
        mask = held[number].mask
    else:
        number, mask = numbers[0], without_hand(given, photo, hands[numbers[0]], request.weights)

    _check_mask(mask, hands[number])
    notes = (*_notes(hands, number, request), *([] if given is None or mask is given else [HAND_IN_MASK]))
    return Holding(photo.camera, hands[number], mask, hands, number + 1, notes)


@lru_cache(maxsize=4)
def _hands(picture: _Picture, box: Box | None) -> tuple[SeenHand, ...]:
    return tuple(find_hands(picture.photo, box))


@lru_cache(maxsize=8)
def _mask(
    picture: _Picture, hand: SeenHand, weights: str | Path | None, box: Box | None, clicks: tuple[Click, ...]
) -> HeldMask:
    try:
        return object_mask(picture.photo, hand, weights, box, clicks)
    except EmptyHand:
        return HeldMask(np.zeros(picture.photo.pixels.shape[:2], bool), 0.0)


def _holds(hand: SeenHand, held: HeldMask) -> bool:
    """What hides none of the hand may be background, so it has to lie at the digits of a pose that could bear it."""
    if held.hiding > IN_FRONT:
        return True
    return likely_holding(hand) > LEAST_HOLDING and held.clear_of_palm > LEAST_CLEAR_OF_PALM


def _marked(mask: Array | None, box: Box | None, clicks: Sequence[Click]) -> Array | None:
    """(N, 2) pixels spread over what the user has said is the object, if they have."""
    if mask is not None:
        return _spread(mask)
    if box:
        return np.stack(np.meshgrid(*np.linspace(box[:2], box[2:], 12).T), axis=-1).reshape(-1, 2)
    return np.array([click[:2] for click in clicks if click[2]]) if any(click[2] for click in clicks) else None


def _spread(mask: Array) -> Array:
    pixels = np.argwhere(mask)[:, ::-1]
    return pixels[:: len(pixels) // 500 + 1]


def _likeliest(hands: Sequence[SeenHand], marked: Array | None) -> list[int]:
    """The hands that are worth a look for an object: the one at the user's marks, or the few best posed to hold."""
    odds = np.array([_odds(hand) for hand in hands])
    if marked is None:
        return np.argsort(-odds)[:MOST_LOOKS].tolist()
    return [int(np.argmax(odds * np.exp([-8 * _gaps(hand, marked)[4::4].mean() for hand in hands])))]


def _odds(hand: SeenHand) -> float:
    return hand.confidence * (0.2 + likely_holding(hand))


def _gaps(hand: SeenHand, pixels: Array) -> Array:
    """From each landmark to the nearest of the pixels, in spans of the hand."""
    return cdist(hand.landmarks, pixels).min(axis=1) / np.linalg.norm(np.ptp(hand.landmarks, axis=0))


def _check_mask(mask: Array, hand: SeenHand) -> None:
    if mask.sum() < FEWEST_PIXELS:
        raise HandfulError("The object's mask is all but empty, so mark more of the object, or use a closer photo.")
    if _gaps(hand, _spread(mask)).min() > FURTHEST:
        raise HandfulError("The marked object is far from the hand, so mark what it holds or choose another hand.")


def _notes(hands: Sequence[SeenHand], number: int, request: PhotoRequest) -> Iterator[str]:
    if len(hands) > 1 and request.hand_number is None:
        yield f"Of {len(hands)} hands, number {number + 1} from the left seems to hold the object."
    if hands[number].confidence < SURE:
        yield "The hand is hard to make out, so its pose and the object's size may be wrong."
