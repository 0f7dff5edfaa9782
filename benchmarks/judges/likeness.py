"""Classifiers that try to tell made paths of a wrist and an elbow from recorded ones."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.signal import butter, sosfiltfilt
from scipy.spatial.distance import cdist
from scipy.special import expit

from handful.engine.arrays import Array, length

RATE, CUTOFF = 30.0, 4.0  # frames a second and Hz, to which both kinds of path are brought
STILL = 0.02  # arm lengths from where it starts or ends, within which a wrist has not yet moved or has arrived
MOMENTS = 12  # at which a move is described
NEIGHBOURS = 5
JOINTS = ("wrist", "elbow")
NAMES = [
    "log duration",
    *(
        f"{joint} {what} at {n}/{MOMENTS}"
        for what in ("out", "ahead", "up")
        for joint in JOINTS
        for n in range(1, MOMENTS + 1)
    ),
    *(f"{joint} speed at {n}/{MOMENTS}" for joint in JOINTS for n in range(1, MOMENTS + 1)),
]

Classifier = Callable[[Array, Array, Array], Array]  # from training rows, their labels and other rows, to labels


def _resampled(path: Array, times: Array, wanted: Array) -> Array:
    return np.apply_along_axis(lambda values: np.interp(wanted, times, values), 0, path)


def features(wrist: Array, elbow: Array, fps: float) -> Array:
    """Return the NAMES of a move, from (T, 3) paths in arm lengths. Each joint is measured from where it starts."""
    times = np.arange(len(wrist)) / fps
    paths = _resampled(np.stack([wrist, elbow], axis=1), times, np.arange(0, times[-1], 1 / RATE))
    paths = sosfiltfilt(butter(2, CUTOFF, fs=RATE, output="sos"), paths - paths[0], axis=0)
    first = np.argmax(length(paths[:, 0]) > STILL)
    last = max(len(paths) - np.argmax(length(paths[::-1, 0] - paths[-1, 0]) > STILL), first + 1)
    frames, moments = np.arange(len(paths)), np.linspace(first, last, MOMENTS + 1)[1:]
    places = _resampled(paths, frames, moments)
    speeds = _resampled(RATE * length(np.gradient(paths, axis=0)), frames, moments - (last - first) / MOMENTS / 2)
    return np.r_[np.log((last - first) / RATE), places.T.ravel(), speeds.T.ravel()]


def logistic(rows: Array, labels: Array, others: Array) -> Array:
    """Logistic regression, with a standard normal prior on the weights."""
    rows, others, signs = np.c_[rows, np.ones(len(rows))], np.c_[others, np.ones(len(others))], 2 * labels - 1

    def loss(weights: Array) -> tuple[float, Array]:
        margins = signs * (rows @ weights)
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2, weights - (signs * expit(-margins)) @ rows

    return others @ minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x > 0


def nearest_neighbours(rows: Array, labels: Array, others: Array) -> Array:
    return labels[np.argsort(cdist(others, rows), axis=1)[:, :NEIGHBOURS]].mean(axis=1) > 0.5


def told_apart(recorded: Array, made: Array, people: Array, classifier: Classifier) -> Array:
    """Return whether each of (N, F) recorded rows and then of their (N, F) made twins is classified rightly.

    The rows of one of the (N,) people, with their twins, are judged after training on everyone else's.
    """
    rows, labels, groups = np.r_[recorded, made], np.repeat([0, 1], len(made)), np.tile(people, 2)
    right = np.zeros(len(rows), bool)
    for person in np.unique(people):
        held = groups == person
        scaled = (rows - rows[~held].mean(axis=0)) / (rows[~held].std(axis=0) + 1e-9)
        right[held] = classifier(scaled[~held], labels[~held], scaled[held]) == labels[held]
    return right
