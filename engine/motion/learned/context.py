"""What is needed to sample one segment, clean it up and add it to the builder."""

from __future__ import annotations

from dataclasses import dataclass

from ...arrays import Array
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from .cleanup import Cleanup
from .models import Models, SampleBatch
from .segment import SegmentKind, State
from .view import StateView

RHYTHM_POWER = 0.6  # of the pace, for a long segment, whose rhythm varies less than a reach's speed


@dataclass(frozen=True, eq=False)
class SegmentContext:
    task: GraspTask
    models: Models
    view: StateView
    kind: SegmentKind
    cleanup: Cleanup

    @property
    def builder(self) -> MotionBuilder:
        return self.task.builder

    @property
    def state(self) -> State:
        return self.view.state

    def sample(self, count: int, end: Array | None = None) -> SampleBatch:
        """Return `count` samples of the segment. `end` is a (channels,) last frame to condition on."""
        return self.models.draw(self.view, self.kind, count, self.builder.rng, end)

    def seconds(self, samples: SampleBatch, row: int) -> float:
        """Return a sample's duration at the step's pace."""
        return samples.seconds(row) / self.builder.pace ** (RHYTHM_POWER if self.kind.is_long else 1)
