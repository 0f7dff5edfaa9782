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
from .encoder import ASSETS, embed
from .examples import examples
from .plan import ACTIONS

SHARPNESS = 2.0  # how fast the kernel falls with cosine distance
RIDGE = 0.02  # small, so that every example keeps its own label
EXAMPLES_PER_ACTION = 12  # enough to suggest the nearest actions in a refusal, which is all that they are for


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
    stored = unit(rounded.astype(float))
    gram = _kernel(stored @ stored.T) + RIDGE * np.eye(len(stored))
    return Classifier(names, rounded, np.linalg.solve(gram, np.eye(len(names))[numbers]).astype(np.float16))


def labelled_phrases(topic: str) -> dict[str, str]:
    """Return the examples that a topic's classifier is fitted to, each with its label."""
    labels = examples(topic)
    if topic != "actions":
        return labels
    phrases = {action: [phrase for phrase in labels if labels[phrase] == action] for action in sorted(ACTIONS)}
    return {phrase: action for action in phrases for phrase in phrases[action][:EXAMPLES_PER_ACTION]}


@cache
def _bundled(topic: str) -> tuple[list[str], Array, Array, Array]:
    with np.load(ASSETS / "classifiers" / f"{topic}.npz") as stored:
        labels, vectors, weights = stored["labels"], stored["examples"], stored["weights"]
    vectors = vectors.astype(np.float32)
    return labels.tolist(), vectors, np.sqrt(np.einsum("nd,nd->n", vectors, vectors)), weights.astype(np.float32)


@lru_cache(maxsize=512)
def ranked(topic: str, phrase: str) -> tuple[tuple[str, float], ...]:
    """Return every label of a topic with its score, best first."""
    labels, vectors, lengths, weights = _bundled(topic)
    # einsum keeps to this thread, where a matrix product would wake BLAS's pool for half a millisecond's work.
    cosines = np.einsum("nd,d->n", vectors, embed(phrase).astype(np.float32)) / lengths
    scores = np.einsum("n,nl->l", _kernel(cosines), weights)
    return tuple((labels[index], float(scores[index])) for index in np.argsort(-scores, kind="stable"))


def classify(topic: str, phrase: str, least: float) -> str | None:
    """Return the best label, if it scores at least `least`."""
    label, score = ranked(topic, phrase)[0]
    return label if score >= least else None
