"""Single frames for GraspVAE: grasps with their wrists nudged off, and hands on their way to and from them."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..grasp.grips import GRIPS, nearest_grips
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..motion.learned.codec import scaled
from ..motion.learned.shape import Shape
from ..motion.learned.sight import nudged, sight, undoing
from .phrasing import examples
from .recording import Sitting

NUDGES = 8  # copies of each grasp
LARGEST_NUDGE = 1.2  # standard deviation, in the nudge's units
FRAMES = {16: 5, 32: 5, 96: 10}  # drawn from a phrase of each length
NO_GRIP = -1


def _rows(shape: Shape, side: Side, postures: Posture, nudges: Array, grips: Array) -> dict[str, Array]:
    return {
        "sight": sight(shape, side, nudged(postures, side, nudges)).astype(np.float16),
        "fingers": scaled(postures.angles),
        "nudges": undoing(nudges).astype(np.float32),
        "grips": grips,
    }


def grasps_of(sitting: Sitting) -> list[tuple[Side, str, Posture]]:
    """The single-frame grasps, and those of the recordings that are not among them."""
    grasps = [(still.side, still.grip, still.posture) for still in sitting.stills]
    for recording in sitting.recordings:
        for span in recording.spans:
            frame = min(int(span.start * recording.fps) + 1, len(recording.prop) - 1)
            held = recording.hands[span.side][frame : frame + 1].moved(np.linalg.inv(recording.prop[frame]))
            if all(np.abs(held.position - other.position).max() > 5e-4 for *_, other in grasps):
                grasps.append((span.side, span.grip, held))
    return grasps


def grasp_rows(sitting: Sitting, rng: np.random.Generator) -> list[dict[str, Array]]:
    """Columns that are to be joined. A frame whose grip is NO_GRIP is not a grasp, and has no nudge to learn."""
    rows, names = [], list(GRIPS)
    for side, grip, posture in grasps_of(sitting):
        number = names.index(grip) if grip in GRIPS else nearest_grips(posture.angles)[0]
        nudges = rng.standard_normal((NUDGES, 6)) * LARGEST_NUDGE * rng.random((NUDGES, 1))
        rows.append(_rows(sitting.shape, side, posture[np.zeros(NUDGES, int)], nudges, np.full(NUDGES, number)))
    for recording in sitting.recordings:
        for example in examples(sitting.shape, recording):
            for side, postures in example.phrase.hands.items() if example.phrase else ():
                some = postures[rng.integers(len(postures), size=FRAMES[len(postures)])]
                rows.append(_rows(sitting.shape, side, some, np.zeros((len(some), 6)), np.full(len(some), NO_GRIP)))
    return rows
