"""One phrase that is to be drawn, cleaned up and added to the builder."""

from __future__ import annotations

from dataclasses import dataclass

from ...arrays import Array
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from .cleanup import Cleanup
from .models import Models, Samples
from .phrase import Kind, State
from .view import View


@dataclass(frozen=True, eq=False)
class SegmentContext:
    task: GraspTask
    models: Models
    view: View
    kind: Kind
    cleanup: Cleanup

    @property
    def builder(self) -> MotionBuilder:
        return self.task.builder

    @property
    def state(self) -> State:
        return self.view.state

    def draw(self, count: int, end: Array | None = None) -> Samples:
        return self.models.draw(self.view, self.kind, count, self.builder.rng, end)

    def seconds(self, samples: Samples, row: int) -> float:
        """At the step's pace. A long phrase has a rhythm, which varies less than a reach does."""
        return samples.seconds(row) / self.builder.pace ** (0.6 if self.kind.frames > 32 else 1)
