"""The shape model's inputs: masks and the hand. Colour is left out, since it does not carry over from renders."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import trimesh
from scipy import ndimage

from ...arrays import Array, transform, unit
from ...hand.joints import Posture, linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import body_of
from ...hand.skeleton import Side
from ...hand.skinning import blend, skinning_basis
from ..grids import boundary
from ..hands.landmarks import FINGERTIPS
from ..observation import Observation
from .window import SIZE, Window, depth_maps, pixel_centres

SKIN_SAMPLES, HAND_POINTS = 12_000, 48
MAPS = ("object", "from its edge", "in the photo", "hand", "hand's near side", "hand's far side")
DEEPEST = 2.0  # in the window's units: depths in the maps are clipped to this
LENGTH_UNIT = 0.1  # metres. The trained models depend on this and the next scales, which bring inputs near to 1
EDGE_SCALE = 3  # of the distance from the mask's edge, in sides of the window
SIZE_SCALE, PERSPECTIVE_SCALE = 2, 4  # of the two `facts`


@cache
def _skin_basis(side: Side) -> Array:
    """Return the skinning basis of SKIN_SAMPLES points spread evenly over the hand, the same ones on either side."""
    right, model = bundled_hand("right"), bundled_hand(side)
    points, faces = trimesh.sample.sample_surface(
        trimesh.Trimesh(right.vertices, right.faces, process=False), SKIN_SAMPLES, seed=0
    )
    weights = right.weights[right.faces[faces]].mean(axis=1)
    return skinning_basis(points * [model.handedness, 1, 1], weights).astype(np.float32)


@dataclass(frozen=True, eq=False)
class HandPoints:
    side: Side
    transforms: Array  # (16, 4, 4) in the camera's space

    @staticmethod
    def of(side: Side, posture: Posture) -> HandPoints:
        return HandPoints(side, linkage_of(bundled_hand(side)).transforms(posture)[0])

    @cached_property
    def skin(self) -> Array:
        return blend(self.transforms.astype(np.float32), _skin_basis(self.side))

    @cached_property
    def pads(self) -> Array:
        return blend(self.transforms, body_of(bundled_hand(self.side)).pad_points)

    def window(self, rays: Array) -> Window:
        """Return the window on an object that is seen in (N, 3) directions."""
        return Window.around(rays, self.pads[FINGERTIPS], bundled_hand(self.side).handedness)

    @property
    def outline(self) -> Array:
        """The (HAND_POINTS, 3) points of the skin that the model is given, the pads first."""
        return np.r_[self.pads, self.skin[:HAND_POINTS]][:HAND_POINTS]


@dataclass(frozen=True, eq=False)
class ShapeInputs:
    """The encoder's inputs, in the window's space. The fields are named as the ONNX graph names them."""

    maps: Array  # (len(MAPS), SIZE, SIZE), each from -1 to 1
    hand: Array  # (HAND_POINTS, 3) of the skin, the pads first
    joints: Array  # (15, 3, 4) from the window to each finger joint's frame, in tenths of a metre
    facts: Array  # (2,) the window's size, and the strength of its perspective


def _joint_frames(hand: HandPoints, window: Window) -> Array:
    model = bundled_hand(hand.side)
    origins = window.inward(transform(hand.transforms[1:], model.joints[1:, None])[:, 0])
    axes = (
        np.swapaxes(window.axes @ hand.transforms[1:, :3, :3] * [model.handedness, 1, 1], 1, 2)
        * window.half
        / LENGTH_UNIT
    )
    return np.concatenate([axes, -axes @ origins[..., None]], axis=2)


def depth_channels(near: Array, far: Array) -> list[Array]:
    """Return three maps for two depth maps: where anything is, and its near and far depth from -1 to 1."""
    covered = np.isfinite(near)
    return [covered, *(np.where(covered, side.clip(-DEEPEST, DEEPEST) / DEEPEST, 0) for side in (near, far))]


def window_inputs(hand: HandPoints, window: Window, mask: Array, in_photo: Array) -> ShapeInputs:
    """Return the model's inputs. `mask` and `in_photo` are (SIZE, SIZE) shares of each of the window's pixels."""
    depths, inside = depth_channels(*depth_maps(window.inward(hand.skin))), mask > 0.5
    from_edge = ndimage.distance_transform_edt(inside) - ndimage.distance_transform_edt(~inside)
    maps = np.array([mask, np.tanh(from_edge * EDGE_SCALE / SIZE), in_photo, *depths], np.float32)
    points = window.inward(hand.outline)
    facts = np.array([SIZE_SCALE * np.log(window.half / LENGTH_UNIT), PERSPECTIVE_SCALE * window.half / window.depth])
    return ShapeInputs(maps, *(values.astype(np.float32) for values in (points, _joint_frames(hand, window), facts)))


def observation_inputs(observation: Observation) -> tuple[Window, ShapeInputs]:
    camera, hand = observation.camera, HandPoints.of(observation.hand.side, observation.hand.posture)
    edge = boundary(observation.mask)
    window = hand.window(unit(camera.rays(np.argwhere(edge)[:, ::-1] + 0.5)))
    pixels = camera.project(window.outward(pixel_centres(3 * SIZE)))
    in_photo = ((pixels >= 0) & (pixels < [camera.width, camera.height])).all(axis=-1)
    columns, rows = np.moveaxis(np.clip(pixels, 0, [camera.width - 1, camera.height - 1]).astype(int), -1, 0)
    mask, in_photo = (
        fine.reshape(SIZE, 3, SIZE, 3).mean(axis=(1, 3))
        for fine in (observation.mask[rows, columns] & in_photo, in_photo)
    )
    return window, window_inputs(hand, window, mask, in_photo)
