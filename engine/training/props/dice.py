"""Random draws with a short syntax, for the props' tables of dimensions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Dice:
    generator: np.random.Generator

    def __call__(self, low: float, high: float) -> float:
        return float(self.generator.uniform(low, high))

    def chance(self, probability: float) -> bool:
        return self(0, 1) < probability

    def pick(self, *choices: Choice) -> Choice:
        return choices[self.generator.integers(len(choices))]
