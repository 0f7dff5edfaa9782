"""The features of a prop that the networks take: a cloud of its surface, and where its parts are."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Array
from ...scene.parts import Parts
from ...scene.prop_shape import HEAVIEST, PropShape

CLOUD = 2048  # points
PLACES = ("centroid", "tip", "handle", "opening", "button", "cap")
DIRECTIONS = ("forward", "up", "side", "handle", "opening")
FACTS = 12
# The sizes that are 1 among the facts. Trained models depend on them.
HANDLE_LENGTH, HANDLE_RADIUS, HANDLE_GAP = 0.1, 0.015, 0.02  # metres
OPENING_RADIUS = 0.04  # metres
MASS = 0.15  # kg


@dataclass(frozen=True, eq=False)
class PropFeatures:
    """A prop's features, in its own space. A part that it lacks is at its centroid, and has no direction."""

    kind: str | None
    points: Array  # (CLOUD, 3) on the surface that a finger can reach; any first few are spread evenly
    normals: Array  # (CLOUD, 3) outwards
    places: Array  # (len(PLACES), 3)
    directions: Array  # (len(DIRECTIONS), 3)
    facts: Array  # (FACTS,) sizes and yes-or-no answers, each about 1

    @property
    def centroid(self) -> Array:
        return self.places[0]

    @cached_property
    def tree(self) -> cKDTree:
        return cKDTree(self.points, balanced_tree=False)


@lru_cache(3)
def prop_features(prop: PropShape, parts: Parts) -> PropFeatures:
    """Return a prop's features."""
    reachable = np.flatnonzero(prop.exposed) if prop.exposed.any() else np.arange(len(prop.points))
    # The prop's points are in order of area, so steps of the golden ratio spread any number of them evenly.
    chosen = reachable[(np.arange(CLOUD) * (np.sqrt(5) - 1) / 2 % 1 * len(reachable)).astype(int)]
    handle, opening, cap = parts.handle, parts.opening, parts.regions.get("cap")
    places = [
        prop.centroid,
        parts.tip,
        handle.centre if handle else None,
        opening.centre if opening else None,
        parts.button,
        None if cap is None else prop.points[cap].mean(axis=0),
    ]
    directions = [parts.forward, parts.up, np.cross(parts.forward, parts.up)]
    directions += [handle.axis if handle else np.zeros(3), opening.normal if opening else np.zeros(3)]
    facts = [
        *(handle is not None and handle.shape == shape for shape in ("stick", "loop", "stem")),
        *(
            (handle.length / HANDLE_LENGTH, handle.radius / HANDLE_RADIUS, handle.gap / HANDLE_GAP)
            if handle
            else (0, 0, 0)
        ),
        opening is not None,
        opening.radius / OPENING_RADIUS if opening else 0,
        parts.button is not None,
        cap is not None,
        "spout" in parts.regions,
        np.log(min(prop.mass, HEAVIEST) / MASS),
    ]
    return PropFeatures(
        parts.kind,
        prop.points[chosen],
        prop.normals[chosen],
        np.array([prop.centroid if place is None else place for place in places]),
        np.array(directions),
        np.array(facts, float),
    )
