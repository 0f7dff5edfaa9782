"""Choosing the hand in a photo that holds something, and the mask of what it holds."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array
from ..errors import HandfulError
from .camera import Camera
from .hands import find_hands, likely_holding
from .image_file import read_mask
from .mask.held_mask import EmptyHand, HeldMask, object_mask
from .mask.user_mask import with_marks, without_hand
from .observation import Observation, Photo, SeenHand
from .request import Box, Click, PhotoRequest

MOST_LOOKS = 2  # hands for which a mask is sought
IN_FRONT = 0.07  # the share of a hand that a thing must hide, since a fit's errors alone seem to hide up to 0.05
LEAST_HOLDING, LEAST_CLEAR_OF_PALM = 0.3, 0.5  # asked of the pose, and of a thing that is not in front
SURE = 0.55  # the confidence in a hand under which the user is warned
FEWEST_PIXELS = 16  # of a mask that a shape can be fitted to
FURTHEST = 0.6  # from a hand to what it holds, in its spans
BOX_GRID = 12  # points along each side of the user's box, which stand for the object
MASK_POINTS = 500  # the most that stand for a mask
HAND_IN_MASK = "The mask covers the hand too, so only the rest of it is taken for the object."
GAP_DECAY = 8  # e-folds by which a hand's odds fall for each span between its fingertips and the marks
POSE_FLOOR = 0.2  # the odds that any pose keeps, since a flat hand may hold something too


@dataclass(frozen=True)
class _PhotoKey:
    """A cache key that equals any other for a photo with the same pixels, alpha and camera."""

    digest: bytes
    camera: Camera
    photo: Photo = field(compare=False)


@dataclass(frozen=True, eq=False)
class HeldObject(Observation):
    """An observation of the hand that was chosen, with all the hands in the photo and notes for the user."""

    hands: tuple[SeenHand, ...]  # all in the photo, from the left
    hand_number: int
    notes: tuple[str, ...]


def observe(photo: Photo, request: PhotoRequest) -> HeldObject:
    """Return the hand that holds something and the mask of that. Recent results for the same pixels are cached."""
    layers = (layer.tobytes() for layer in (photo.pixels, photo.alpha) if layer is not None)
    key = _PhotoKey(hashlib.sha1(b"".join(layers)).digest(), photo.camera, photo)
    box, clicks = request.marks_on(photo)
    given = None if request.mask is None else with_marks(read_mask(request.mask, photo), photo, box, clicks)
    hands = _hands(key, box)
    if not hands:
        raise HandfulError(f"No hand was found in {photo.name}, so use a photo that shows most of one.")
    if (request.hand_number or 0) > len(hands):
        raise HandfulError(f"{photo.name} has no hand {request.hand_number}, so choose from 1 to {len(hands)}.")

    marked = _marked(given, box, clicks)
    numbers = [request.hand_number - 1] if request.hand_number else _likeliest(hands, marked)
    if given is None:
        held = {number: _mask(key, hands[number], request.weights, box, clicks) for number in numbers}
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
    return HeldObject(photo.camera, hands[number], mask, hands, number + 1, notes)


@lru_cache(maxsize=4)
def _hands(key: _PhotoKey, box: Box | None) -> tuple[SeenHand, ...]:
    return tuple(find_hands(key.photo, box))


@lru_cache(maxsize=8)
def _mask(
    key: _PhotoKey, hand: SeenHand, weights: str | Path | None, box: Box | None, clicks: tuple[Click, ...]
) -> HeldMask:
    try:
        return object_mask(key.photo, hand, weights, box, clicks)
    except EmptyHand:
        return HeldMask(np.zeros(key.photo.pixels.shape[:2], bool), 0.0)


def _holds(hand: SeenHand, held: HeldMask) -> bool:
    """Return whether the mask is of a held thing: it hides the hand, or lies at the digits of a holding pose."""
    if held.hiding > IN_FRONT:
        return True
    return likely_holding(hand) > LEAST_HOLDING and held.clear_of_palm > LEAST_CLEAR_OF_PALM


def _marked(mask: Array | None, box: Box | None, clicks: Sequence[Click]) -> Array | None:
    """Return (N, 2) pixels spread over what the user has marked as the object, or None if they have marked nothing."""
    if mask is not None:
        return _spread(mask)
    if box:
        return np.stack(np.meshgrid(*np.linspace(box[:2], box[2:], BOX_GRID).T), axis=-1).reshape(-1, 2)
    return np.array([click[:2] for click in clicks if click[2]]) if any(click[2] for click in clicks) else None


def _spread(mask: Array) -> Array:
    pixels = np.argwhere(mask)[:, ::-1]
    return pixels[:: len(pixels) // MASK_POINTS + 1]


def _likeliest(hands: Sequence[SeenHand], marked: Array | None) -> list[int]:
    """Return the indices of the hands to seek a mask for: the one at the user's marks, or the best posed to hold."""
    odds = np.array([_odds(hand) for hand in hands])
    if marked is None:
        return np.argsort(-odds)[:MOST_LOOKS].tolist()
    return [int(np.argmax(odds * np.exp([-GAP_DECAY * _gaps(hand, marked)[4::4].mean() for hand in hands])))]


def _odds(hand: SeenHand) -> float:
    return hand.confidence * (POSE_FLOOR + likely_holding(hand))


def _gaps(hand: SeenHand, pixels: Array) -> Array:
    """Return the (21,) distances from each landmark to the nearest of (N, 2) pixels, in spans of the hand."""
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
