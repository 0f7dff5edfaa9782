"""GraspVAE's examples: single frames of grasps with nudged wrists, and of hands on their way to and from them."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..grasp.grips import EVERYDAY_GRIPS, nearest_grips
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..motion.learned.codec import scaled
from ..motion.learned.shape import PropFeatures
from ..motion.learned.sight import inverse_nudges, nudged, sight
from .recording import Recordings
from .segments import examples

NUDGES = 8  # copies of each grasp
LARGEST_NUDGE = 1.2  # standard deviation, in the nudge's units
FRAMES = {16: 5, 32: 5, 96: 10}  # drawn from a segment of each length
NO_GRIP = -1
SAME_PLACE = 5e-4  # metres within which two wrists are of one grasp


def _rows(shape: PropFeatures, side: Side, postures: Posture, nudges: Array, grips: Array) -> dict[str, Array]:
    return {
        "sight": sight(shape, side, nudged(postures, side, nudges)).astype(np.float16),
        "fingers": scaled(postures.angles),
        "nudges": inverse_nudges(nudges).astype(np.float32),
        "grips": grips,
    }


def grasps_of(recorded: Recordings) -> list[tuple[Side, str, Posture]]:
    """Return the single-frame grasps, and the recordings' other grasps, as (side, grip, posture on the prop)."""
    grasps = [(still.side, still.grip, still.posture) for still in recorded.stills]
    for recording in recorded.recordings:
        for span in recording.spans:
            frame = min(int(span.start * recording.fps) + 1, len(recording.prop) - 1)
            held = recording.hands[span.side][frame : frame + 1].moved(np.linalg.inv(recording.prop[frame]))
            if all(np.abs(held.position - other.position).max() > SAME_PLACE for *_, other in grasps):
                grasps.append((span.side, span.grip, held))
    return grasps


def grasp_rows(recorded: Recordings, rng: np.random.Generator) -> list[dict[str, Array]]:
    """Return tables of examples, to be joined. A frame whose grip is NO_GRIP is no grasp, and has no nudge to learn."""
    rows, names = [], list(EVERYDAY_GRIPS)
    for side, grip, posture in grasps_of(recorded):
        number = names.index(grip) if grip in EVERYDAY_GRIPS else nearest_grips(posture.angles)[0]
        nudges = rng.standard_normal((NUDGES, 6)) * LARGEST_NUDGE * rng.random((NUDGES, 1))
        rows.append(_rows(recorded.shape, side, posture[np.zeros(NUDGES, int)], nudges, np.full(NUDGES, number)))
    for recording in recorded.recordings:
        for example in examples(recorded.shape, recording):
            for side, postures in example.segment.hands.items() if example.segment else ():
                some = postures[rng.integers(len(postures), size=FRAMES[len(postures)])]
                rows.append(_rows(recorded.shape, side, some, np.zeros((len(some), 6)), np.full(len(some), NO_GRIP)))
    return rows
