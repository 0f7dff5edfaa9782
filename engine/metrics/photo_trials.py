"""Reconstruct a view whose truth is known in each of several ways, and measure the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..arrays import Array, length
from ..hand.joints import Posture
from ..photo.alternatives import held_shapes, refined
from ..photo.observation import Observation
from ..photo.shape import CLOUDS, Clouds, sample_clouds
from ..photo.solid.balloon import inflated
from ..photo.solid.silhouette import Silhouette
from ..scene.mesh import Mesh
from .photo_scores import HAND_RADII, compare, surface_points
from .photo_views import SyntheticView, hand_mesh, with_noise
from .tables import Row

Held = tuple[Mesh, Posture]

BEST_OF = 5
SIGMAS = (0.1, 0.5)  # radians of noise on each hinge, in the noise rows


class PhotoTrial:
    """The measurements of one view. Rows share their samples. `models` is used for all rows but the raw ones."""

    def __init__(self, view: SyntheticView, seed: int, models: Path | None) -> None:
        self._seen, self._seed, self._models = view.observation, seed, models
        self._truth = surface_points(view.truth)

    def rows(self, kinds: Sequence[str], raw_models: Sequence[Path | None]) -> Iterator[Row]:
        if "product" in kinds:
            yield {"row": "product", **self._product[0]}
        if "best" in kinds:
            yield {"row": f"best of {BEST_OF}", **self._best()}
        if "raw" in kinds:
            for models in raw_models:
                yield {"row": f"raw {models}" if len(raw_models) > 1 else "raw", **self._raw(models)}
        if "baseline" in kinds:
            yield from self._baselines()
        if "noise" in kinds:
            for sigma in SIGMAS:
                yield {"row": f"hand noise {sigma}", **self._noisy(sigma)}

    @cached_property
    def _clouds(self) -> Clouds:
        return sample_clouds(self._seen, CLOUDS, self._seed, self._models)

    @cached_property
    def _product(self) -> tuple[Row, Iterator[Held]]:
        """The first alternative's scores, and the alternatives after it."""
        shapes = self._shapes(self._seen, self._clouds, BEST_OF)
        return self._scores(next(shapes), self._clouds.centroid), shapes

    @cached_property
    def _true_hand(self) -> Array:
        return surface_points(hand_mesh(self._seen.hand.side, self._seen.hand.posture))

    def _shapes(self, seen: Observation, clouds: Clouds, count: int) -> Iterator[Held]:
        """Yield meshes and postures as `reconstruct` does, but with no classifier, since a view has no colours."""
        hand = replace(seen.hand, posture=clouds.posture)
        return held_shapes(clouds.points, hand, Silhouette(replace(seen, hand=hand)), count, self._seed)

    def _scores(self, held: Held, centroid: Array) -> Row:
        scores = compare(surface_points(held[0]), self._truth) | self._centroid(centroid)
        return scores | self._hand(held[1], "hand_after")

    def _best(self) -> Row:
        """Return the scores of the product's alternative that has the best F-10 against the truth."""
        first, others = self._product
        rows = [{key: first[key] for key in ("f5", "f10", "chamfer_cm2")}]
        rows += [compare(surface_points(mesh), self._truth) for mesh, _ in others]
        return max(rows, key=lambda row: row["f10"])

    def _raw(self, models: Path | None) -> Row:
        clouds = sample_clouds(self._seen, 1, self._seed, models, guided=False)
        return compare(clouds.points[0], self._truth) | self._centroid(clouds.centroid)

    def _baselines(self) -> Iterator[Row]:
        """Yield the rows of the inflated outline: refined as a cloud's surface is, and with templates fitted to it."""
        hand, silhouette = self._seen.hand, Silhouette(self._seen)
        cloud = inflated(hand, silhouette)
        yield {"row": "baseline", **self._scores(refined(cloud, hand, silhouette), cloud.mean(axis=0))}
        fitted = next(held_shapes(cloud[None], hand, silhouette, 1, self._seed))
        yield {"row": "baseline with templates", **self._scores(fitted, cloud.mean(axis=0))}

    def _noisy(self, sigma: float) -> Row:
        rng = np.random.default_rng([self._seed, int(self._seen.mask.sum())])
        seen = with_noise(self._seen, sigma, rng)
        clouds = sample_clouds(seen, CLOUDS, self._seed, self._models)
        first = self._scores(next(self._shapes(seen, clouds, 1)), clouds.centroid)
        return first | self._hand(seen.hand.posture, "hand_before")

    def _centroid(self, centroid: Array) -> Row:
        return {"centroid_mm": 1e3 * float(length(centroid - self._truth.mean(axis=0)))}

    def _hand(self, posture: Posture, prefix: str) -> Row:
        scores = compare(surface_points(hand_mesh(self._seen.hand.side, posture)), self._true_hand, HAND_RADII)
        return {f"{prefix}_f{radius}": scores[f"f{radius}"] for radius in HAND_RADII}
