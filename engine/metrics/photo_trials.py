"""Reconstruct a view whose truth is known in each of several ways, and measure the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array, length
from ..hand.joints import Posture
from ..photo.observation import Observation, SeenHand
from ..photo.request import PhotoRequest
from ..photo.shape import sample_clouds
from ..photo.solid.inflate import inflated
from ..photo.solid.ranking import ranked
from ..photo.solid.silhouette import Silhouette
from ..photo.solid.solids import refined
from .photo_scores import HAND_RADII, compare, surface_points
from .photo_views import View, hand_mesh, with_noise

Row = dict[str, Any]

BEST_OF = 5
SIGMAS = (0.1, 0.5)


class Trial:
    """One view. Rows that need the same samples share them. `models` is for all rows but the raw ones."""

    def __init__(self, view: View, seed: int, models: Path | None) -> None:
        self._seen, self._seed, self._models = view.observation, seed, models
        self._truth = surface_points(view.truth)

    def rows(self, kinds: Sequence[str], raw_models: Sequence[Path | None]) -> Iterator[Row]:
        if "product" in kinds:
            yield {"row": "product", **self._product[2]}
        if "best" in kinds:
            yield {"row": f"best of {BEST_OF}", **self._best()}
        if "raw" in kinds:
            for models in raw_models:
                yield {"row": f"raw {models}" if len(raw_models) > 1 else "raw", **self._raw(models)}
        if "baseline" in kinds:
            yield {"row": "baseline", **self._baseline()}
        if "noise" in kinds:
            for sigma in SIGMAS:
                yield {"row": f"hand noise {sigma}", **self._noisy(sigma)}

    @cached_property
    def _product(self) -> tuple[Array, SeenHand, Row]:
        return self._first(self._seen)

    @cached_property
    def _true_hand(self) -> Array:
        return surface_points(hand_mesh(self._seen.hand.side, self._seen.hand.posture))

    def _first(self, seen: Observation) -> tuple[Array, SeenHand, Row]:
        """The clouds that `reconstruct` draws, the likeliest first, its hand, and its first alternative's scores."""
        clouds = sample_clouds(seen, PhotoRequest.alternatives, self._seed, self._models)
        hand = replace(seen.hand, posture=clouds.posture)
        silhouette = Silhouette(replace(seen, hand=hand))
        points = clouds.points[ranked(clouds.points, hand, silhouette)]
        mesh, posture = refined(points[0], hand, silhouette)
        scores = compare(surface_points(mesh), self._truth) | self._centroid(clouds.centroid)
        return points, hand, scores | self._hand(posture, "hand_after")

    def _best(self) -> Row:
        """The product's alternatives and more, of which the truth picks the one with the best F-10."""
        clouds, hand, first = self._product
        silhouette = Silhouette(replace(self._seen, hand=hand))
        more = sample_clouds(self._seen, BEST_OF - len(clouds), self._seed + 1, self._models).points
        rows = [{key: first[key] for key in ("f5", "f10", "chamfer_cm2")}]
        for cloud in np.r_[clouds[1:], more]:
            rows.append(compare(surface_points(refined(cloud, hand, silhouette)[0]), self._truth))
        return max(rows, key=lambda row: row["f10"])

    def _raw(self, models: Path | None) -> Row:
        clouds = sample_clouds(self._seen, 1, self._seed, models, guided=False)
        return compare(clouds.points[0], self._truth) | self._centroid(clouds.centroid)

    def _baseline(self) -> Row:
        silhouette = Silhouette(self._seen)
        cloud = inflated(self._seen.hand, silhouette)
        mesh, posture = refined(cloud, self._seen.hand, silhouette)
        scores = compare(surface_points(mesh), self._truth) | self._centroid(cloud.mean(axis=0))
        return scores | self._hand(posture, "hand_after")

    def _noisy(self, sigma: float) -> Row:
        rng = np.random.default_rng([self._seed, int(self._seen.mask.sum())])
        seen = with_noise(self._seen, sigma, rng)
        return self._first(seen)[2] | self._hand(seen.hand.posture, "hand_before")

    def _centroid(self, centroid: Array) -> Row:
        return {"centroid_mm": 1e3 * float(length(centroid - self._truth.mean(axis=0)))}

    def _hand(self, posture: Posture, prefix: str) -> Row:
        scores = compare(surface_points(hand_mesh(self._seen.hand.side, posture)), self._true_hand, HAND_RADII)
        return {f"{prefix}_f{radius}": scores[f"f{radius}"] for radius in HAND_RADII}
