"""SAM 2.1 under onnxruntime."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from ...arrays import Array
from ...runtime.sessions import open_session

ASSETS = Path(__file__).parents[3] / "assets" / "sam"
PREFIX = "sam."  # of a weight's name in the graphs
SIDE = 512  # of the picture that SAM sees
GRID = SIDE // 4  # of the masks that it gives
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(4)  # what a point of a prompt can be
THREADS = 2
REMEMBERED_PICTURES = 6  # of 3 MB each
REMEMBERED_PROMPTS = 160  # of 0.25 MB each

Prompt = tuple[tuple[float, float, int], ...]  # x and y in pixels, and what each point is


@dataclass(frozen=True, eq=False)
class Embedding:
    features: dict[str, Array]


class Segmenter:
    """SAM's encoder and decoder. Recent answers are cached, so one more click costs only the new prompts."""

    def __init__(self, weights: Path) -> None:
        self._encoder, self._decoder = _open("encoder", weights), _open("decoder", weights)
        self._embedding_of = lru_cache(REMEMBERED_PICTURES)(self._encode)
        self._masks_of = lru_cache(REMEMBERED_PROMPTS)(self._decode)

    def encode(self, pixels: Array) -> Embedding:
        """Return the embedding of (SIDE, SIDE, 3) uint8 pixels."""
        return self._embedding_of(pixels.tobytes())

    def decode(self, embedding: Embedding, prompt: Prompt) -> tuple[Array, Array]:
        """Return (4, GRID, GRID) mask logits, and the (4,) intersection over union that SAM predicts for each.

        The first mask is for a prompt that can mean only one thing. The others are for one that can mean several.
        """
        return self._masks_of(embedding, prompt)

    def _encode(self, pixels: bytes) -> Embedding:
        features = self._encoder.run(None, {"pixels": np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE, 3)})
        return Embedding({output.name: feature for output, feature in zip(self._encoder.get_outputs(), features)})

    def _decode(self, embedding: Embedding, prompt: Prompt) -> tuple[Array, Array]:
        rows = np.array(prompt)
        inputs = {"points": rows[:, :2].astype(np.float32), "labels": rows[:, 2].astype(np.int64)}
        logits, qualities = self._decoder.run(None, embedding.features | inputs)
        return logits, qualities


def _open(graph: str, weights: Path) -> Any:
    names = (ASSETS / f"{graph}.txt").read_text("ascii").split()
    with safe_open(weights, "numpy") as file:
        tensors = {PREFIX + name: file.get_tensor(name) for name in names}
    return open_session(ASSETS / f"{graph}.onnx", THREADS, tensors)


@lru_cache(maxsize=1)
def segmenter_of(weights: Path) -> Segmenter:
    return Segmenter(weights)
