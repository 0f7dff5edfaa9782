"""The label of a phrase by its meaning: kernel ridge regression on the encoder's vectors.

A score is near 1 beside the examples of a label and falls to 0 away from all of them, so one threshold tells a
paraphrase from something new.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ..arrays import Array, unit
from .encoder import ASSETS, embed, embed_clause

SHARPNESS = 2.0  # how fast the kernel falls with cosine distance
RIDGE = 0.02  # small, so that every example keeps its own label


def _kernel(cosines: Array) -> Array:
    return np.exp(SHARPNESS * (cosines - 1))


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: Array  # (L,) strings
    examples: Array  # (N, D) int8, each row scaled to fill the range
    weights: Array  # (N, L) float16


def fit(vectors: Array, labels: Sequence[str]) -> Classifier:
    names, numbers = np.unique(labels, return_inverse=True)
    rounded = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    examples = unit(rounded.astype(float))
    gram = _kernel(examples @ examples.T) + RIDGE * np.eye(len(examples))
    return Classifier(names, rounded, np.linalg.solve(gram, np.eye(len(names))[numbers]).astype(np.float16))


def vector(topic: str, phrase: str) -> Array:
    return embed_clause(phrase) if topic == "actions" else embed(phrase)


@cache
def _bundled(topic: str) -> tuple[list[str], Array, Array, Array]:
    with np.load(ASSETS / "classifiers" / f"{topic}.npz") as stored:
        labels, examples, weights = stored["labels"], stored["examples"], stored["weights"]
    examples = examples.astype(np.float32)
    return labels.tolist(), examples, np.sqrt(np.einsum("nd,nd->n", examples, examples)), weights.astype(np.float32)


@lru_cache(maxsize=512)
def ranked(topic: str, phrase: str) -> tuple[tuple[str, float], ...]:
    """Every label of a topic with its score, best first."""
    labels, examples, lengths, weights = _bundled(topic)
    # einsum keeps to this thread, where a matrix product would wake BLAS's pool for half a millisecond's work.
    cosines = np.einsum("nd,d->n", examples, vector(topic, phrase).astype(np.float32)) / lengths
    scores = np.einsum("n,nl->l", _kernel(cosines), weights)
    return tuple((labels[index], float(scores[index])) for index in np.argsort(-scores, kind="stable"))


def classify(topic: str, phrase: str, least: float) -> str | None:
    """The best label, if it scores at least `least`."""
    label, score = ranked(topic, phrase)[0]
    return label if score >= least else None
