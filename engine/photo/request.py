"""Everything that a user can ask of a reconstruction."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import HandfulError
from ..files import PathLike
from ..hand.choice import ManoChoice, hand_model
from .observation import Photo

Box = tuple[float, float, float, float]  # left, top, right, bottom
Click = tuple[float, float, bool]  # across, down, and whether that is on the object

MOST_ALTERNATIVES = 16
HAND_LENGTHS, OBJECT_LENGTHS = (0.05, 0.4), (0.005, 3.0)  # metres


@dataclass(frozen=True, eq=False)
class PhotoRequest:
    """The options of a reconstruction. Positions are the upright file's pixels; lengths are in metres."""

    box: Box | None = None  # around the object
    clicks: tuple[Click, ...] = ()
    mask: PathLike | Array | None = None  # a picture in which the object stands out; it needs no SAM
    hand_number: int | None = None  # from 1 and from the left; None is the hand that holds something
    hand_length: float | None = None  # from the wrist to the middle fingertip; None is the hand model's own
    object_length: float | None = None  # its longest side
    seed: int = 0
    alternatives: int = 4
    weights: str | Path | None = None  # a folder with SAM's weights; None is the cache
    models: str | Path | None = None  # a folder that `handful train` exported; None is the bundled models
    mano: ManoChoice = None  # None is the bundled hand

    def __post_init__(self) -> None:
        if self.box is not None:
            object.__setattr__(self, "box", _box(self.box))
        object.__setattr__(self, "clicks", _clicks(self.clicks))
        _check_count("seed", self.seed, 0)
        _check_count("number of alternatives", self.alternatives, 1, MOST_ALTERNATIVES)
        if self.hand_number is not None:
            _check_count("hand's number", self.hand_number, 1)
        _check_length("hand", self.hand_length, *HAND_LENGTHS)
        _check_length("object", self.object_length, *OBJECT_LENGTHS)
        if self.hand_length is not None and self.object_length is not None:
            raise HandfulError("Either length sets the scale, so give the hand's or the object's, not both.")
        if self.mano is not None:
            hand_model(self.mano, "right")  # a wrong path is refused before any slow step

    def marks_on(self, photo: Photo) -> tuple[Box | None, tuple[Click, ...]]:
        """Return the box and the clicks in the photo's own pixels, which may be fewer than the file's."""
        size = np.array([photo.camera.width, photo.camera.height])
        box = None if self.box is None else np.clip(np.reshape(self.box, (2, 2)) / photo.shrink, 0, size)
        clicks = tuple((across / photo.shrink, down / photo.shrink, inside) for across, down, inside in self.clicks)
        astray = any(not (0 <= across <= size[0] and 0 <= down <= size[1]) for across, down, _ in clicks)
        if astray or (box is not None and not np.ptp(box, axis=0).all()):
            width, height = np.rint(size * photo.shrink).astype(int)
            mark = "A click" if astray else "The box"
            raise HandfulError(f"{mark} is outside the photo, so keep it within {width} by {height} pixels.")
        return None if box is None else _box(box.ravel()), clicks


def _numbers(values: object) -> Array:
    """Return the values as a float array, or a NaN if they are not numbers."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        return np.array(np.nan)


def _box(given: object) -> Box:
    """Return (left, top, right, bottom) from two opposite corners in either order."""
    numbers = _numbers(given)
    if numbers.shape != (4,) or not np.isfinite(numbers).all():
        raise HandfulError("Give the box as four numbers of pixels: left, top, right and bottom.")
    (left, top), (right, bottom) = np.sort(numbers.reshape(2, 2), axis=0).tolist()
    if left == right or top == bottom:
        raise HandfulError("The box has no area, so draw it around the whole object.")
    return left, top, right, bottom


def _clicks(given: object) -> tuple[Click, ...]:
    numbers = _numbers(given)
    if numbers.size and (numbers.shape[1:] != (3,) or not np.isfinite(numbers).all()):
        raise HandfulError("Give each click as (x, y, True) on the object, or (x, y, False) off it.")
    return tuple((across, down, bool(inside)) for across, down, inside in numbers.reshape(-1, 3).tolist())


def _check_count(name: str, value: object, lowest: int, highest: float = np.inf) -> None:
    if not isinstance(value, int | np.integer) or not lowest <= value <= highest:
        limit = "up" if highest == np.inf else f"to {highest}"
        raise HandfulError(f"The {name} must be a whole number from {lowest} {limit}, not {value!r}.")


def _check_length(name: str, value: object, lowest: float, highest: float) -> None:
    if value is not None and not (isinstance(value, int | float | np.number) and lowest <= float(value) <= highest):
        raise HandfulError(f"The {name}'s length must be between {lowest:g} and {highest:g} metres, not {value!r}.")
