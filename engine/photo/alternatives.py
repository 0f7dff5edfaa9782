"""From sampled clouds to finished alternatives."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture, linkage_of
from ..hand.model import bundled_hand
from ..scene.mesh import Mesh
from ..scene.surface import Surface
from .fit.choice import TemplateFit, fit_templates
from .observation import Observation, Photo, SeenHand
from .reconstruction import CLOUD_POINTS, Solid
from .solid.colours import Palette, hidden_colours, visibility
from .solid.consensus import agreement, ranked
from .solid.contact import settled
from .solid.depth import HandSpheres, fit_depth, fit_tilt
from .solid.silhouette import Silhouette
from .solid.surface import surface_around, surface_of

SEEN_CONFIDENCE, AGREED_CONFIDENCE = 0.5, 0.5  # what being in the photo gives, and what all the clouds' assent does
LOOSE, UNLIKE = 7.0, 20.0  # costs of a template's outline: it needs more bending, and it is not the thing at all


def build_alternatives(
    photo: Photo, observation: Observation, clouds: Array, count: int, seed: int, classes: Array | None = None
) -> Iterator[Solid]:
    """Yield `count` coloured alternatives from (C, N, 3) clouds, likeliest first. `classes` is the classifier's."""
    silhouette, hand = Silhouette(observation), observation.hand
    palette = Palette(photo, observation.mask, silhouette.depth)
    for mesh, posture in held_shapes(clouds, hand, silhouette, count, seed, classes):
        seen = visibility(mesh, palette, silhouette)
        hidden = hidden_colours(mesh.vertices, seen, palette)
        agreed = agreement(mesh.vertices, clouds)
        surface = Surface(mesh.vertices, mesh.faces)
        points, faces = surface.sample(CLOUD_POINTS)
        corners = mesh.faces[surface.source_faces[faces]]
        point_seen, point_hidden, point_agreed = (values[corners].mean(axis=1) for values in (seen, hidden, agreed))
        yield Solid(
            points,
            _mixed(point_hidden, palette.colours(points), point_seen),
            SEEN_CONFIDENCE * point_seen + AGREED_CONFIDENCE * point_agreed,
            mesh.vertices,
            mesh.faces,
            _mixed(hidden, palette.colours(mesh.vertices), seen),
            linkage_of(bundled_hand(hand.side)).to_pose(posture)[0],
            posture.position[0],
        )


def held_shapes(
    clouds: Array, hand: SeenHand, silhouette: Silhouette, count: int, seed: int, classes: Array | None = None
) -> Iterator[tuple[Mesh, Posture]]:
    """Yield `count` meshes, each with the hand's posture on it.

    They are templates and then the likeliest cloud's own surface, which comes first if no template fits the outline.
    """
    fits = fit_templates(clouds, hand, silhouette, classes, max(count - 1, 1), seed)
    drafts: list[TemplateFit | Array] = [*fits]
    drafts.insert(0 if fits[0].outline_cost > UNLIKE else len(fits), clouds[ranked(clouds, hand, silhouette)[0]])
    for draft in drafts[:count]:
        if isinstance(draft, TemplateFit):
            mesh = surface_around(draft.template, draft.axes, silhouette, closely=draft.outline_cost > LOOSE)
            yield mesh, settled(hand, mesh, silhouette.camera)
        else:
            yield refined(draft, hand, silhouette)


def refined(cloud: Array, hand: SeenHand, silhouette: Silhouette) -> tuple[Mesh, Posture]:
    """Return the mesh of an (N, 3) cloud, moved into the hand, and the hand's posture on it."""
    spheres = HandSpheres(hand)
    mesh = fit_tilt(fit_depth(surface_of(cloud, silhouette), spheres, silhouette), spheres)
    return mesh, settled(hand, mesh, silhouette.camera)


def _mixed(hidden: Array, shown: Array, seen: Array) -> Array:
    return np.clip(hidden + seen[:, None] * (shown - hidden), 0, 1)
