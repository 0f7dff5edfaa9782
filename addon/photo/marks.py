"""What the user has marked on a photo. Positions are in the upright file's pixels, from its top left."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...engine.photo.request import Box, Click

Point = tuple[float, float]
LEAST_DRAG = 0.01  # of the photo's longer side: a mouse that moves less has clicked


@dataclass(frozen=True)
class Marks:
    box: Box | None = None
    clicks: tuple[Click, ...] = ()
    hand_number: int | None = None

    def stroked(self, pressed: Point, released: Point, size: Point, inside: bool) -> Marks:
        """Return the marks after a drag, which replaces them with a box, or a click, on the object if `inside`."""
        least = LEAST_DRAG * max(size)
        if math.dist(pressed, released) < least:
            on_photo = all(0 <= place < side for place, side in zip(pressed, size))
            return replace(self, clicks=(*self.clicks, (*pressed, inside))) if on_photo else self
        (left, right), (top, bottom) = (
            sorted(min(max(place, 0.0), side) for place in ends) for *ends, side in zip(pressed, released, size)
        )
        return (
            Marks((left, top, right, bottom), (), self.hand_number) if min(right - left, bottom - top) > least else self
        )

    def next_hand(self, present: int, hands_seen: int) -> Marks:
        """Return marks that choose the next hand, without the box and clicks, which were for this one's object."""
        return Marks(hand_number=present % hands_seen + 1) if hands_seen > 1 else self

    def __str__(self) -> str:
        words = [
            "box" if self.box else "",
            f"{len(self.clicks)} click{'s' * (len(self.clicks) > 1)}" if self.clicks else "",
            f"hand {self.hand_number}" if self.hand_number else "",
        ]
        return ", ".join(filter(None, words)).capitalize()
