"""Phrases for the motion model, with their fingers as latent values."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, transform
from ..language import plan
from ..motion.learned.codec import Codec, GraspCodec, PlainCodec
from ..motion.learned.phrase import CHOICES, State
from ..motion.learned.view import View, unknown
from .phrasing import examples
from .recording import Sitting

ACTIONS, NOUNS = sorted(plan.ACTIONS), [None, *sorted(plan.KINDS)]
VIEWS = 4  # of each reach: as it was, and with the performer a little elsewhere
SWING = np.radians(9)


@cache
def _codec(folder: Path | None) -> Codec:
    return PlainCodec() if folder is None else GraspCodec(folder)


def _elsewhere(state: State, rng: np.random.Generator) -> State:
    """A grasp is still a good one if the performer stands a few degrees further round the prop."""
    performer, centre = state.performer, transform(state.pose, state.shape.centroid[None])[0]
    swing = rng.normal(0, SWING)
    position = centre + Rotation.from_rotvec(swing * UP).apply(performer.position - centre) + rng.normal(0, 0.01, 3)
    return replace(state, performer=replace(performer, position=position, heading=performer.heading + swing))


def _told(view: View, choice: str) -> dict[str, Array]:
    state = view.state
    noun = NOUNS.index(state.shape.kind) if state.shape.kind in NOUNS else 0
    return {
        "state": view.features[None].astype(np.float16),
        "text": np.array([[ACTIONS.index(state.action), noun]]),
        "choice": np.array([CHOICES.index(choice)]),
    }


def motion_rows(vae: Path | None, sitting: Sitting, rng: np.random.Generator) -> list[dict[str, Array]]:
    """Columns that are to be joined: the planner's, and those of the phrases, named after their length in frames."""
    rows, codec = [], _codec(vae)
    for example in (example for recording in sitting.recordings for example in examples(sitting.shape, recording)):
        state, phrase = example.state, example.phrase
        views = [View(state, codec)]
        rows.append(_told(views[0], example.choice))
        if phrase is None:
            continue
        kind, codes = (
            phrase.kind,
            {side: codec.encode(sitting.shape, side, hand) for side, hand in phrase.hands.items()},
        )
        views += [View(_elsewhere(state, rng), codec, views[0]) for _ in range(VIEWS - 1) if kind.verb == "reach"]
        for view in views:
            values = np.where(unknown(kind, codec.size), view.values(phrase, codes), view.start) - view.origin(kind)
            columns = _told(view, example.choice) | {"values": values[None].astype(np.float16)}
            rows.append({f"{name}_{kind.frames}": column for name, column in columns.items()})
    return rows
