"""A folder of trained networks, and sampling from them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from ...arrays import Array
from ...hand.joints import Posture
from ...hand.skeleton import Side
from ...maths.diffusion import guided, sample
from ...runtime.model_folder import load_folder
from ...runtime.sessions import open_session
from .codec import Codec, Decoded, GraspCodec, PlainCodec
from .scales import Scale
from .segment import CHOICES, KINDS, SegmentKind, State
from .view import SECONDS, StateView, text_embedding, unknown

FORMAT_VERSION = 1
THREADS = 4
PLANNER_TEMPERATURE = 2.0  # the planner is surer than it should be on props that it has not seen
LOG_SECONDS = (-1.5, 3)  # the range of a segment's duration: from about 0.2 to 20 seconds


@dataclass(frozen=True)
class Sampling:
    """Settings of the diffusion sampler, as `sample` and `guided` take them."""

    steps: int
    temperature: float
    guidance: float = 1.0
    churn: float = 0.0


SAMPLINGS = {
    "search": Sampling(6, 1.6),  # a batch of grasps is a search, so it should spread out
    "short": Sampling(6, 1.2),
    "long": Sampling(10, 1.1, guidance=1.3),  # guidance sharpens strokes, and does nothing for grasps
}
GUIDED_FROM = 300  # the level of noise below which the text no longer matters


@dataclass(frozen=True, eq=False)
class SampleBatch:
    """A batch of one kind of segment. Postures are in the prop's space."""

    view: StateView
    kind: SegmentKind
    values: Array  # (B, frames, channels)
    end_held: bool

    def __len__(self) -> int:
        return len(self.values)

    def seconds(self, row: int) -> float:
        return float(np.exp(np.clip(self.values[row, :, SECONDS].mean(), *LOG_SECONDS)))

    def _decoded(self, side: Side, values: Array) -> Decoded:
        return self.view.codec.decode(self.view.state.shape, side, *self.view.wrists(side, values))

    def ends(self, side: Side) -> Decoded:
        """Return one hand's decoded last frame, for each sample."""
        return self._decoded(side, self.values[:, -1])

    def hand(self, row: int, side: Side) -> Posture:
        """Return one hand's (frames,) postures in one sample."""
        return self._decoded(side, self.values[row]).postures

    def prop(self, row: int) -> tuple[Array, Array]:
        """Return the prop's (frames, 4, 4) poses in one sample, and its (frames,) intended clearance in metres."""
        return self.view.poses(self.values[row])


class Models:
    """The planner, which chooses the next kind of segment, the denoiser, which samples it, and the codec."""

    def __init__(self, folder: Path, facts: dict[str, Any]) -> None:
        self.actions, self.synthetic = frozenset(facts["actions"]), bool(facts["synthetic"])
        self.samplings = SAMPLINGS
        self.codec: Codec = GraspCodec(folder) if facts["latent"] else PlainCodec()
        self._planner = open_session(folder / "planner.onnx")
        self._denoiser = open_session(folder / "denoiser.onnx", THREADS)
        with np.load(folder / "scales.npz") as file:
            self._scales = {name: Scale(*file[name]) for name in KINDS}

    def view(self, state: State) -> StateView:
        return StateView(state, self.codec)

    def _plan(self, view: StateView) -> list[Array]:
        """Return the planner's context vectors and its logits of CHOICES, each with the text and without it."""
        text = text_embedding(view.state.action, view.state.shape.kind)
        return self._planner.run(None, {"state": np.tile(view.features, (2, 1)), "text": np.array([text, 0 * text])})

    def odds(self, view: StateView) -> dict[str, float]:
        """Return the probability that each of CHOICES comes next."""
        return dict(zip(CHOICES, softmax(self._plan(view)[1][0] / PLANNER_TEMPERATURE).tolist()))

    def denoise(self, conditions: dict[str, Array], noisy: Array, level: int) -> Array:
        """Return the clean batch that the denoiser predicts, given its other inputs by name."""
        inputs = {name: np.tile(values, (len(noisy), 1)).astype(np.float32) for name, values in conditions.items()}
        return self._denoiser.run(None, inputs | {"noisy": noisy, "level": np.full(len(noisy), level, np.float32)})[0]

    def draw(
        self, view: StateView, kind: SegmentKind, count: int, rng: np.random.Generator, end: Array | None = None
    ) -> SampleBatch:
        """Return `count` samples. `end` is a last frame to condition on, such as a place or a grasp to arrive at."""
        scale, origin, sampled = self._scales[kind.name], view.origin(kind), unknown(kind, self.codec.size)
        known = np.tile(view.start, (kind.frames, 1))
        if end is not None:
            known[-1], sampled[-1] = end, np.arange(len(end)) == SECONDS
        held = scale.inward(known - origin).astype(np.float32)
        facts = {"kind": np.array(list(KINDS)) == kind.name, "end_known": np.array([end is not None])}
        with_text, without = (partial(self.denoise, facts | {"context": context}) for context in self._plan(view)[0])
        searching = kind.verb in ("reach", "regrip") and count > 1
        settings = self.samplings["search" if searching else "long" if kind.is_long else "short"]
        values = sample(
            guided(with_text, without, settings.guidance, GUIDED_FROM),
            (count, *known.shape),
            settings.steps,
            rng,
            lambda batch: np.where(sampled, batch, held),
            settings.churn,
            settings.temperature,
        )
        return SampleBatch(view, kind, origin + scale.outward(values), end is not None)


def load_models(folder: str | Path | None = None) -> Models:
    return load_folder("motion", range(1, FORMAT_VERSION + 1), folder, Models)
