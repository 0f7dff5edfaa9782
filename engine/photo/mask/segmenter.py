"""SAM 2.1 under onnxruntime."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from ...arrays import Array
from ...sessions import open_session

ASSETS = Path(__file__).parents[3] / "assets" / "sam"
PREFIX = "sam."  # of a weight's name in the graphs
SIDE = 512  # of the picture that SAM sees
GRID = SIDE // 4  # of the masks that it gives
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(4)  # what a point of a prompt can be
THREADS = 2
REMEMBERED = 4  # embeddings, of 4 MB each

Embedding = dict[str, Array]


class Segmenter:
    def __init__(self, weights: Path) -> None:
        self._encoder, self._decoder = _open("encoder", weights), _open("decoder", weights)
        self._embedding_of = lru_cache(REMEMBERED)(self._embed)

    def encode(self, pixels: Array) -> Embedding:
        """For (SIDE, SIDE, 3) uint8. The last few are remembered, so that a click costs only `decode`."""
        return self._embedding_of(pixels.tobytes())

    def decode(self, embedding: Embedding, points: Array, labels: Array) -> tuple[Array, Array]:
        """(4, GRID, GRID) logits and (4,) expected overlaps with the truth, for (N, 2) points with (N,) labels.

        The first mask is for a prompt that can mean only one thing. The others are for one that can mean several.
        """
        prompt = {"points": np.asarray(points, np.float32), "labels": np.asarray(labels, np.int64)}
        logits, qualities = self._decoder.run(None, embedding | prompt)
        return logits, qualities

    def _embed(self, pixels: bytes) -> Embedding:
        features = self._encoder.run(None, {"pixels": np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE, 3)})
        return {output.name: feature for output, feature in zip(self._encoder.get_outputs(), features)}


def _open(graph: str, weights: Path) -> Any:
    names = (ASSETS / f"{graph}.txt").read_text("ascii").split()
    with safe_open(weights, "numpy") as file:
        tensors = {PREFIX + name: file.get_tensor(name) for name in names}
    return open_session(ASSETS / f"{graph}.onnx", THREADS, tensors)


@lru_cache(maxsize=1)
def segmenter_of(weights: Path) -> Segmenter:
    return Segmenter(weights)
