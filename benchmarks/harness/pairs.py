"""The pairs of a prop and an action that suits it, after LatentHOI's table."""

from __future__ import annotations

import json
import zlib
from pathlib import Path

import numpy as np

from handful.engine.metrics.motion_pairs import Pair

from .props import PROP, Case

PAIRS = json.loads((Path(__file__).parents[1] / "data" / "action_pairs.json").read_text("utf-8"))


def cases_of(mesh: Path, category: str) -> list[Case]:
    """A case's yaw depends on nothing else in the run, so `--only` repeats it."""
    cases = []
    for action in PAIRS.get(category, PAIRS["*"]):
        yaw = np.random.default_rng(zlib.crc32(f"{mesh.stem} {action}".encode())).uniform(0, 2 * np.pi)
        cases.append(Case(mesh, category, action, f"{action} the {category}", yaw))
    return cases


def as_pair(case: Case) -> Pair:
    return Pair(case.mesh, case.prompt, float(np.degrees(case.yaw)), PROP)
