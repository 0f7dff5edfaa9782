"""All that the shape model is told of a photo. It has masks and the hand, and no colour, which renders get wrong."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import trimesh
from scipy import ndimage

from ...arrays import Array, transform, unit
from ...hand.joints import Posture, linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import PAD_NAMES, body_of
from ...hand.skeleton import Side
from ...hand.skinning import blend, skinning_basis
from ..observation import Observation
from .crop import SIZE, Crop, depth_maps, pixel_centres

SKIN_SAMPLES, HAND_POINTS = 12_000, 48
MAPS = ("object", "from its edge", "in the photo", "hand", "hand's near side", "hand's far side")
DEEPEST = 2.0  # depths in the maps are clipped to this
_TIPS = [number for number, name in enumerate(PAD_NAMES) if name.endswith("3")]


@cache
def _skin_basis(side: Side) -> Array:
    """For skinning points spread evenly over the hand, the same ones on either side."""
    right, model = bundled_hand("right"), bundled_hand(side)
    points, faces = trimesh.sample.sample_surface(
        trimesh.Trimesh(right.vertices, right.faces, process=False), SKIN_SAMPLES, seed=0
    )
    return skinning_basis(points * [model.handedness, 1, 1], right.weights[right.faces[faces]].mean(axis=1)).astype(
        np.float32
    )


@dataclass(frozen=True, eq=False)
class PosedHand:
    side: Side
    transforms: Array  # (16, 4, 4) in the camera's space

    @staticmethod
    def of(side: Side, posture: Posture) -> PosedHand:
        return PosedHand(side, linkage_of(bundled_hand(side)).transforms(posture)[0])

    @cached_property
    def skin(self) -> Array:
        return blend(self.transforms.astype(np.float32), _skin_basis(self.side))

    @cached_property
    def pads(self) -> Array:
        return blend(self.transforms, body_of(bundled_hand(self.side)).pad_points)

    def crop(self, rays: Array) -> Crop:
        """The window on an object that is seen in these directions."""
        return Crop.around(rays, self.pads[_TIPS], bundled_hand(self.side).handedness)

    @property
    def outline(self) -> Array:
        """(HAND_POINTS, 3) of the skin, the pads first."""
        return np.r_[self.pads, self.skin[:HAND_POINTS]][:HAND_POINTS]


@dataclass(frozen=True, eq=False)
class Clues:
    """In the window's space."""

    maps: Array  # (len(MAPS), SIZE, SIZE), each from -1 to 1
    hand: Array  # (HAND_POINTS, 3) of the skin, the pads first
    joints: Array  # (15, 3, 4) from the window to each finger joint's frame, in tenths of a metre
    facts: Array  # (2,) the window's size, and the strength of its perspective


def _joint_frames(hand: PosedHand, crop: Crop) -> Array:
    model = bundled_hand(hand.side)
    origins = crop.inward(transform(hand.transforms[1:], model.joints[1:, None])[:, 0])
    axes = np.swapaxes(crop.axes @ hand.transforms[1:, :3, :3] * [model.handedness, 1, 1], 1, 2) * crop.half / 0.1
    return np.concatenate([axes, -axes @ origins[..., None]], axis=2)


def clues_of(hand: PosedHand, crop: Crop, mask: Array, in_photo: Array) -> Clues:
    """`mask` is the share of each of the window's pixels that shows the object."""
    near, far = depth_maps(crop.inward(hand.skin))
    covered, inside = np.isfinite(near), mask > 0.5
    from_edge = ndimage.distance_transform_edt(inside) - ndimage.distance_transform_edt(~inside)
    depths = [np.where(covered, side.clip(-DEEPEST, DEEPEST) / DEEPEST, 0) for side in (near, far)]
    maps = np.array([mask, np.tanh(from_edge * 3 / SIZE), in_photo, covered, *depths], np.float32)
    points = crop.inward(hand.outline)
    facts = np.array([2 * np.log(crop.half / 0.1), 4 * crop.half / crop.depth])
    return Clues(maps, *(values.astype(np.float32) for values in (points, _joint_frames(hand, crop), facts)))


def read_clues(observation: Observation) -> tuple[Crop, Clues]:
    camera, hand = observation.camera, PosedHand.of(observation.hand.side, observation.hand.posture)
    edge = observation.mask & ~ndimage.binary_erosion(observation.mask)
    crop = hand.crop(unit(camera.rays(np.argwhere(edge)[:, ::-1] + 0.5)))
    pixels = camera.project(crop.outward(pixel_centres(3 * SIZE)))
    in_photo = ((pixels >= 0) & (pixels < [camera.width, camera.height])).all(axis=-1)
    columns, rows = np.moveaxis(np.clip(pixels, 0, [camera.width - 1, camera.height - 1]).astype(int), -1, 0)
    mask, in_photo = (
        fine.reshape(SIZE, 3, SIZE, 3).mean(axis=(1, 3))
        for fine in (observation.mask[rows, columns] & in_photo, in_photo)
    )
    return crop, clues_of(hand, crop, mask, in_photo)
