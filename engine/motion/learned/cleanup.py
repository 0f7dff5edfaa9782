"""How much the clean-up has changed the networks' samples."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length, transform
from ...hand.joints import BONE_OF, Posture


@dataclass
class Cleanup:
    """The largest change in any frame of any segment so far."""

    wrist: float = 0.0  # metres
    prop: float = 0.0  # metres, at its centroid
    fingers: float = 0.0  # radians, as the mean of the 15 joints
    straightening: float = 0.0  # metres, of a wrist's way in or out, before the rest

    def of_hand(self, sampled: Posture, cleaned: Posture) -> None:
        """Record the change between a hand's sampled and cleaned postures."""
        joints = np.sqrt((cleaned.angles - sampled.angles) ** 2 @ (BONE_OF[:, None] == np.arange(1, 16)))
        self.wrist = max(self.wrist, float(length(cleaned.position - sampled.position).max()))
        self.fingers = max(self.fingers, float(joints.mean(axis=1).max()))

    def of_prop(self, sampled: Array, cleaned: Array, centroid: Array) -> None:
        """Record the change between a prop's sampled and cleaned (T, 4, 4) poses."""
        self.prop = max(self.prop, float(length(transform(cleaned - sampled, centroid[None])).max()))

    @property
    def figures(self) -> dict[str, float]:
        return {
            "cleanup_wrist_mm": round(1e3 * self.wrist, 2),
            "cleanup_prop_mm": round(1e3 * self.prop, 2),
            "cleanup_fingers_deg": round(float(np.degrees(self.fingers)), 2),
            "cleanup_straightening_mm": round(1e3 * self.straightening, 2),
        }
