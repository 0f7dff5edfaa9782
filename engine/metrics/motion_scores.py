"""LatentHOI's metrics for one clip: IV, ID, CR, IVU and Phy."""

from __future__ import annotations

from dataclasses import dataclass

import igl
import numpy as np

from ..arrays import Array, length, transform
from ..clip import Clip
from ..scene.mesh import Subject
from .motion_frames import SampledClip, sample
from .motion_touch import ContactMeasures, part_geometries, touch

OFF_TABLE = 0.005  # metres by which the prop must have risen to count as lifted
HELD = 0.01  # the share of a hand's vertices above which it may be carrying the prop


@dataclass(frozen=True)
class MotionScores:
    """One clip's scores, at the scale of a real hand. A score is None if it applies to no frame."""

    iv_cm3: float | None
    id_mm: float | None
    cr_pct: float
    ivu: float | None  # cm³ for each cm² of contact
    phy_pct: float | None
    deepest_mm: float  # in any frame: a hand vertex in the prop, or the prop's surface in a hand


def score_motion(clip: Clip, subject: Subject) -> MotionScores:
    """Measure a clip. IV, ID and CR are one hand's, averaged over each hand's frames of contact with the prop."""
    sampled = sample(clip, subject)
    shapes = part_geometries(subject, sampled.scale, tuple(part.name for part in clip.parts[1:]))
    touches = [touch(hand, sampled.parts, shapes) for hand in sampled.hands]
    areas = [igl.doublearea(hand.model.vertices, hand.model.faces).sum() / 2 for hand in sampled.hands]

    touching = np.array([each.touching for each in touches])
    volume = 1e6 * np.array([each.volume for each in touches])[touching]
    depth = 1e3 * np.array([each.depth for each in touches])[touching]
    contact = 100 * np.array([each.contact for each in touches])[touching]
    region = 1e4 * sum(area * each.contact.sum() for area, each in zip(areas, touches))
    return MotionScores(
        iv_cm3=_mean(volume),
        id_mm=_mean(depth),
        cr_pct=_mean(contact) or 0.0,
        ivu=float(volume.sum() / region) if region else None,
        phy_pct=_mean(100 * _held(touches)[_off_table(sampled, shapes[0].hull)]),
        deepest_mm=1e3 * max(max(float(each.depth.max()), each.intrusion) for each in touches),
    )


def _held(touches: list[ContactMeasures]) -> Array:
    return np.max([each.contact for each in touches], axis=0) > HELD


def _off_table(sampled: SampledClip, hull: Array) -> Array:
    """Return (T,) whether the prop is off the table or, with no table, away from where it starts."""
    path = transform(sampled.parts[0].motion, hull)
    if sampled.table_height is None:
        return length(path - hull).max(axis=1) > OFF_TABLE
    return path[..., 2].min(axis=1) > sampled.table_height + OFF_TABLE


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None
