"""From sampled clouds to finished alternatives."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...arrays import Array
from ...hand.joints import Posture, linkage_of
from ...hand.model import bundled_hand
from ...mesh import Mesh
from ...prop.surface import Surface
from ..observation import Observation, Photo, SeenHand
from ..reconstruction import CLOUD_POINTS, Solid
from .colours import Palette, hidden_colours, visibility
from .contact import settled
from .depth import Grip, leant, slid
from .ranking import agreement, ranked
from .silhouette import Silhouette
from .surface import surface_of

SEEN_CONFIDENCE, AGREED_CONFIDENCE = 0.5, 0.5  # what being in the photo gives, and what all alternatives' assent does


def solids(photo: Photo, observation: Observation, clouds: Array) -> Iterator[Solid]:
    """One for each of (C, N, 3) clouds, the likeliest first."""
    silhouette, hand = Silhouette(observation), observation.hand
    palette = Palette(photo, observation.mask, silhouette.depth)
    for number in ranked(clouds, hand, silhouette):
        mesh, posture = refined(clouds[number], hand, silhouette)
        seen = visibility(mesh, palette, silhouette)
        hidden = hidden_colours(mesh.vertices, seen, palette)
        agreed = agreement(mesh.vertices, np.delete(clouds, number, axis=0))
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


def refined(cloud: Array, hand: SeenHand, silhouette: Silhouette) -> tuple[Mesh, Posture]:
    """The mesh of a cloud, and the hand as it holds that."""
    grip = Grip(hand)
    mesh = leant(slid(surface_of(cloud, silhouette), grip, silhouette), grip)
    return mesh, settled(hand, mesh, silhouette.camera)


def _mixed(hidden: Array, shown: Array, seen: Array) -> Array:
    return np.clip(hidden + seen[:, None] * (shown - hidden), 0, 1)
