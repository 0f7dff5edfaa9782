"""The motion model's examples: segments, with their fingers as latent values."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, transform
from ..language import plan
from ..motion.learned.codec import Codec, GraspCodec, PlainCodec
from ..motion.learned.segment import CHOICES, State
from ..motion.learned.view import StateView, unknown
from .recording import Recordings
from .segments import examples

# Cached examples hold places in these lists, so a new action goes at the end.
ACTIONS = [*sorted(plan.HANDLED - {"clink"}), "clink"]
NOUNS = [None, *sorted(plan.TRAINED_KINDS)]
VIEWS = 4  # of each reach: as it was, and with the performer a little elsewhere
SWING = np.radians(9)  # the standard deviation of the performer's move round the prop
SHIFT = 0.01  # metres: that of its further move along each axis


@cache
def _codec(folder: Path | None) -> Codec:
    return PlainCodec() if folder is None else GraspCodec(folder)


def _elsewhere(state: State, rng: np.random.Generator) -> State:
    """Return the state with the performer a little further round the prop, where the grasp is still a good one."""
    performer, centre = state.performer, transform(state.pose, state.shape.centroid[None])[0]
    swing = rng.normal(0, SWING)
    position = centre + Rotation.from_rotvec(swing * UP).apply(performer.position - centre) + rng.normal(0, SHIFT, 3)
    return replace(state, performer=replace(performer, position=position, heading=performer.heading + swing))


def _inputs(view: StateView, choice: str) -> dict[str, Array]:
    state = view.state
    noun = NOUNS.index(state.shape.kind) if state.shape.kind in NOUNS else 0
    return {
        "state": view.features[None].astype(np.float16),
        "text": np.array([[ACTIONS.index(state.action), noun]]),
        "choice": np.array([CHOICES.index(choice)]),
    }


def motion_rows(vae: Path | None, recorded: Recordings, rng: np.random.Generator) -> list[dict[str, Array]]:
    """Return tables of examples, to be joined: the planner's columns, and the segments', named by their frames."""
    rows, codec = [], _codec(vae)
    for example in (example for recording in recorded.recordings for example in examples(recorded.shape, recording)):
        state, segment = example.state, example.segment
        views = [StateView(state, codec)]
        rows.append(_inputs(views[0], example.choice))
        if segment is None:
            continue
        kind, codes = (
            segment.kind,
            {side: codec.encode(recorded.shape, side, hand) for side, hand in segment.hands.items()},
        )
        views += [StateView(_elsewhere(state, rng), codec, views[0]) for _ in range(VIEWS - 1) if kind.verb == "reach"]
        for view in views:
            values = np.where(unknown(kind, codec.size), view.values(segment, codes), view.start) - view.origin(kind)
            columns = _inputs(view, example.choice) | {"values": values[None].astype(np.float16)}
            rows.append({f"{name}_{kind.frames}": column for name, column in columns.items()})
    return rows
