"""What a phrase means, as vectors: all-MiniLM-L6-v2 in 8 bits, under onnxruntime."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..arrays import Array, unit
from ..runtime.sessions import open_session
from .wordpiece import word_pieces

ASSETS = Path(__file__).parents[2] / "assets" / "language"
MOST_PIECES = 64  # the positions that the bundled model keeps


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "encoder.onnx")  # on one thread: a phrase is too short to share out
        pieces = (folder / "vocabulary.txt").read_text(encoding="utf-8").splitlines()
        self.vocabulary = dict(zip(pieces, range(len(pieces))))

    def states(self, phrase: str) -> Array:
        """Return the last layer's (T, 384) output for each word piece.

        Phrases are never batched, since the rounding of one would then depend on the others.
        """
        pieces = [piece for word in phrase.replace("-", " ").split() for piece in word_pieces(word, self.vocabulary)]
        ids = [self.vocabulary["[CLS]"], *pieces[: MOST_PIECES - 2], self.vocabulary["[SEP]"]]
        return self._session.run(None, {"ids": np.array(ids, dtype=np.int64)})[0][-1]


@cache
def bundled_encoder() -> Encoder:
    return Encoder(ASSETS)


@lru_cache(maxsize=512)
def embed(phrase: str) -> Array:
    """Return the (384,) unit vector of a phrase."""
    return unit(bundled_encoder().states(phrase).mean(axis=0))
