"""One phrase that is to be drawn, cleaned up and added to the performance."""

from __future__ import annotations

from dataclasses import dataclass

from ...arrays import Array
from ..errand import Errand
from ..performance import Performance
from .cleanup import Cleanup
from .models import Models, Samples
from .phrase import Kind, Situation
from .view import View


@dataclass(frozen=True, eq=False)
class Cue:
    errand: Errand
    models: Models
    view: View
    kind: Kind
    cleanup: Cleanup

    @property
    def performance(self) -> Performance:
        return self.errand.performance

    @property
    def situation(self) -> Situation:
        return self.view.situation

    def draw(self, count: int, end: Array | None = None) -> Samples:
        return self.models.draw(self.view, self.kind, count, self.performance.rng, end)

    def seconds(self, samples: Samples, row: int) -> float:
        """At the step's pace. A long phrase has a rhythm, which varies less than a reach does."""
        return samples.seconds(row) / self.performance.pace ** (0.6 if self.kind.frames > 32 else 1)
