"""What a phrase means, as a vector: all-MiniLM-L6-v2 in 8 bits, under onnxruntime."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..arrays import Array, unit
from .wordpiece import word_pieces

ASSETS = Path(__file__).parents[2] / "assets" / "language"
MOST_PIECES = 64  # the positions that the bundled model keeps


class Encoder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a phrase is too short to share out, and no pool stays behind in Blender
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(folder / "encoder.onnx"), options, ["CPUExecutionProvider"])
        pieces = (folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n")
        self.vocabulary = dict(zip(pieces, range(len(pieces)), strict=True))

    def states(self, phrase: str) -> tuple[Array, Array]:
        """(7, T, 384): each piece before and after each layer; and (T,): its word's number, or -1 for a marker."""
        pieces = [(n, piece) for n, word in enumerate(phrase.split()) for piece in word_pieces(word, self.vocabulary)]
        marked = [(-1, self.vocabulary["[CLS]"]), *pieces[: MOST_PIECES - 2], (-1, self.vocabulary["[SEP]"])]
        owners, ids = np.array(marked, dtype=np.int64).T.copy()
        return self._session.run(None, {"ids": ids})[0], owners


@cache
def bundled_encoder() -> Encoder:
    return Encoder(ASSETS)


@lru_cache(maxsize=1024)
def embed(phrase: str) -> Array:
    """(384,): the unit vector of a phrase."""
    return unit(bundled_encoder().states(phrase)[0][-1].mean(axis=0))
