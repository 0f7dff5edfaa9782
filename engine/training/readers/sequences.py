"""A data set's sequence as a recording: trimmed to the interaction, and cut or padded to a fixed length."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...errors import HandfulError
from ...hand.skeleton import Side
from ...motion.learned.shape import prop_features
from ...scene.prop_shape import PropShape
from ..recording import Recording, Recordings
from .capture import Capture, performer_behind, staged
from .spans import aloft, checked_spans, found_spans, touching_parts
from .steps import BoutAction, bouts_of, timed_steps

MARGIN = 1.0  # seconds kept around the interaction, for the reach and the withdrawal


def _cut(recording: Recording, seconds: float) -> Recording:
    """Return the recording up to and including a time, without the hands that do nothing until then."""
    count = min(int(seconds * recording.fps + 1e-6) + 1, len(recording.prop))
    last = (count - 1) / recording.fps
    spans = [span for span in recording.spans if span.start < last]
    if not spans:
        raise HandfulError(f"No hand takes hold of the prop on the table in the first {last:.1f} seconds.")
    return replace(
        recording,
        prop=recording.prop[:count],
        hands={side: hand[:count] for side, hand in recording.hands.items() if any(s.side == side for s in spans)},
        spans=tuple(span if span.end < last else replace(span, end=np.inf) for span in spans),
        steps=tuple(step for step in recording.steps if step[1] < last),
    )


def _interaction(prop: PropShape, recording: Recording) -> Recording:
    """Return the recording up to just after the last release, or until something other than a hand carries the prop."""
    times, bouts = np.arange(len(recording.prop)) / recording.fps, bouts_of(recording.spans)
    held = np.any([(bout.start <= times) & (times < bout.end) for bout in bouts], axis=0)
    unheld = times[aloft(prop, recording) & ~held]
    return _cut(recording, min(bouts[-1].end + MARGIN, unheld.min(initial=times[-1])))


def _fitted(recording: Recording, frames: int) -> Recording:
    """Return the recording at `frames` frames. A long one loses whole steps if it can; a short one is padded."""
    if len(recording.prop) > frames:
        limit = (frames - 1) / recording.fps
        recording = _cut(recording, max((start for _, start in recording.steps[1:] if start <= limit), default=limit))
    padded = np.minimum(np.arange(frames), len(recording.prop) - 1)
    hands = {side: hand[padded] for side, hand in recording.hands.items()}
    return replace(recording, prop=recording.prop[padded], hands=hands)


def sequence_recordings(
    capture: Capture, action: str, frames: int, touching: dict[Side, Array] | None = None
) -> Recordings:
    """Convert a capture of one action. `touching` is each hand's (T, 6) labels; without it, they are measured."""
    workspace, recording = staged(capture)
    prop, shape = workspace.prop, prop_features(workspace.prop, workspace.parts)
    touching = touching or {side: touching_parts(prop, recording, side) for side in recording.hands}
    spans = [span for side, parts in touching.items() for span in found_spans(prop, recording, side, parts)]
    recording = _interaction(prop, replace(recording, spans=checked_spans(prop, recording, spans)))
    steps = timed_steps(recording, prop.outline, [BoutAction(action)] * len(bouts_of(recording.spans)))
    performer = recording.performer if capture.performer else performer_behind(recording)
    recording = _fitted(replace(recording, steps=steps, performer=performer), frames)
    return Recordings(capture.subject.name, shape, (recording,))
