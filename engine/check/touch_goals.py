"""Touching a thing without a grasp: whether a step did its job."""

from __future__ import annotations

from collections.abc import Iterator

from .step_frames import StepFrames


def misses(frames: StepFrames) -> Iterator[str]:
    """Yield a phrase for each goal that the step misses."""
    yield from frames.misses()
