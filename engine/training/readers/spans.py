"""Finding the spans of time in which each hand holds the prop."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...arrays import Array, length, transform
from ...errors import HandfulError
from ...grasp.grips import GRIPS, nearest_grips
from ...hand.joints import FINGER_OF, Posture, linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import body_of
from ...hand.skeleton import FINGERS, Side
from ...hand.skinning import blend
from ...motion.timeline import Span
from ...scene.prop_shape import PropShape
from ..recording import Recording

PALM = len(FINGERS)  # the parts of a hand are its digits, and then this
TOUCHING = 0.007  # metres; captured fingers are not as long as the bundled hand's
ASTRAY = 0.02  # metres from the prop, for a hand that is said to hold it
FEWEST_PARTS = 2  # one finger only pokes
FLICKER = 0.25  # seconds: a shorter gap is no release, and a shorter touch is no hold
SETTLED = 0.02  # metres a second, of the pads over the prop
SETTLING = 0.5  # seconds from the first touch to the grasp, at most
ALOFT = 0.04  # metres over the table, above which a prop does not rest on it


def _bones(recording: Recording, side: Side) -> Array:
    """Return a hand's (T, 16, 4, 4) bone transforms in the prop's space."""
    return linkage_of(bundled_hand(side)).transforms(recording.hands[side].moved(np.linalg.inv(recording.prop)))


def _pads(recording: Recording, side: Side) -> Array:
    """Return a hand's (T, N, 3) pads in the prop's space."""
    return blend(_bones(recording, side), body_of(bundled_hand(side)).pad_points)


def touching_parts(prop: PropShape, recording: Recording, side: Side) -> Array:
    """Return (T, 6) which of a hand's digits and palm are on the prop, or in it."""
    probes = body_of(bundled_hand(side)).bulk
    hinges = probes.moved_by[:, 6:]
    part_of = np.where(hinges.max(axis=1) > 0.5, FINGER_OF[hinges.argmax(axis=1)], PALM)
    within = probes.radii + TOUCHING
    touches = prop.exact(probes.centres(_bones(recording, side)), within)[0] < within
    return touches @ (part_of[:, None] == np.arange(PALM + 1))


def steady_runs(touching: Array, fps: float) -> list[tuple[int, int]]:
    """Return the first frame of each hold and the one after its last, from (T, 6) touching parts."""
    edges = np.flatnonzero(np.diff(np.r_[0, touching.sum(axis=1) >= FEWEST_PARTS, 0]))
    runs: list[tuple[int, int]] = []
    for start, stop in edges.reshape(-1, 2).tolist():
        if runs and start - runs[-1][1] < FLICKER * fps:
            start = runs.pop()[0]
        runs.append((start, len(touching) if len(touching) - stop < FLICKER * fps else stop))
    return [(start, stop) for start, stop in runs if stop - start >= FLICKER * fps]


def aloft(prop: PropShape, recording: Recording) -> Array:
    """Return (T,) whether the prop is off the table."""
    return transform(recording.prop, prop.outline)[..., 2].min(axis=1) > recording.table_height + ALOFT


def _closing(recording: Recording, side: Side) -> Array:
    """Return (T - 1,) whether a hand moves over the prop after each frame, faster than the prop moves under it."""
    pads = _pads(recording, side)
    over = length(np.diff(pads, axis=0)).mean(axis=1)
    under = length(transform(np.diff(recording.prop, axis=0), pads[1:])).mean(axis=1)
    return over > np.maximum(under, SETTLED / recording.fps)


def _leading(flags: Array) -> int:
    """Return how many flags are true before the first that is not."""
    return int(np.cumprod(flags).sum())


def grip_of(hand: Posture, start: int, fps: float) -> str:
    """Return the name of the grip that is nearest to the grasp taken at frame `start`."""
    angles = np.median(hand.angles[start : start + int(FLICKER * fps) + 1], axis=0)
    return list(GRIPS)[nearest_grips(angles[None])[0]]


def span_of(recording: Recording, side: Side, grip: str, start: int, stop: int) -> Span:
    return Span(side, grip, start / recording.fps, stop / recording.fps if stop < len(recording.prop) else np.inf)


def found_spans(prop: PropShape, recording: Recording, side: Side, touching: Array) -> list[Span]:
    """Return the spans from when the fingers have closed until they open. In the air, any touch counts."""
    spans, closing, fps = [], _closing(recording, side) & ~aloft(prop, recording)[1:], recording.fps
    for first, after in steady_runs(touching, fps):
        most = min(int(SETTLING * fps), (after - first) // 3)
        start = first + _leading(closing[first : first + most]) if first else 0
        stop = after - _leading(closing[after - most : after][::-1]) if after < len(touching) else after
        spans.append(span_of(recording, side, grip_of(recording.hands[side], start, fps), start, stop))
    return spans


def checked_spans(prop: PropShape, recording: Recording, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Return the spans in order, or raise if they do not begin with a reach or disagree with the geometry."""
    ordered = tuple(sorted(spans, key=lambda span: span.start))
    if not ordered:
        raise HandfulError("No hand takes hold of the prop.")
    if ordered[0].start <= 0:
        raise HandfulError("A hand is on the prop from the first frame, so there is no reach to learn from.")
    times = np.arange(len(recording.prop)) / recording.fps
    for span in ordered:
        pads = _pads(recording, span.side)[(span.start <= times) & (times < span.end)]
        if (gap := prop.surface.closest(pads.reshape(-1, 3))[0].min()) > ASTRAY:
            raise HandfulError(
                f"The {span.side} hand is {gap * 100:.0f} cm from the prop while it holds it, "
                "so the mesh has not the place, size or up axis that the motion was made for."
            )
    return ordered
