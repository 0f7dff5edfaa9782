"""What a phrase means, as vectors: all-MiniLM-L6-v2 in 8 bits, under onnxruntime."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..arrays import Array, unit
from ..sessions import open_session
from .wordpiece import word_pieces

ASSETS = Path(__file__).parents[2] / "assets" / "language"
MOST_PIECES = 64  # the positions that the bundled model keeps


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "encoder.onnx")  # on one thread: a phrase is too short to share out
        pieces = (folder / "vocabulary.txt").read_text(encoding="utf-8").splitlines()
        self.vocabulary = dict(zip(pieces, range(len(pieces))))

    def states(self, phrase: str) -> tuple[Array, Array]:
        """(7, T, 384): each piece before and after each layer; and (T,): its word's number, or -1 for a marker.

        Phrases are never batched, since the rounding of one would then depend on the others.
        """
        words = phrase.replace("-", " ").split()
        pieces = [(number, piece) for number, word in enumerate(words) for piece in word_pieces(word, self.vocabulary)]
        marked = [(-1, self.vocabulary["[CLS]"]), *pieces[: MOST_PIECES - 2], (-1, self.vocabulary["[SEP]"])]
        owners, ids = np.array(marked, dtype=np.int64).T.copy()
        return self._session.run(None, {"ids": ids})[0], owners


@cache
def bundled_encoder() -> Encoder:
    return Encoder(ASSETS)


@lru_cache(maxsize=512)
def embed(phrase: str) -> Array:
    """(384,): the unit vector of a phrase."""
    return unit(bundled_encoder().states(phrase)[0][-1].mean(axis=0))


def embed_clause(clause: str) -> Array:
    """(1536,): a unit vector of the clause at the last layer and the middle one, of its verb, and of its other words.

    The plain sentence vector follows the topic, and is less sure that "throw it to him" is not "give it to him".
    """
    states, owners = bundled_encoder().states(clause)
    views = states[-1], states[3], states[-1, owners == 0], states[0, owners > 0]
    return unit(np.concatenate([weight * unit(view.sum(axis=0)) for weight, view in zip((1.4, 1, 1, 1), views)]))
