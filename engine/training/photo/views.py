"""Random views of the corpus's grasps, with the flaws that real masks and real hand fits have."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, frame, length, rigid, transform, unit
from ...hand.joints import LOWER, UPPER, Posture
from ...hand.skeleton import Side
from ...motion.learned.shape import DIRECTIONS, Shape
from ...photo.shape.inputs import HandPoints, window_inputs
from ...photo.shape.window import Window, depth_maps, pixel_centres
from ..grasp_data import grasps_of
from ..recording import Sitting
from .rows import example_row

VIEWS = 14  # of each prop
FINE = 72  # pixels at which a view is drawn
LEAST_VISIBLE = 0.25
TWO_HANDED = ("palm", "edge")  # grips that hold nothing by themselves
UPRIGHT, FLAWLESS, CUT_OFF, FOREARM = 0.6, 0.35, 0.08, 0.7  # shares of the views
# Standard deviations of a poor hand fit: radians at the wrist and the fingers, and metres across and along the view.
WRIST_ERROR, FINGER_ERROR, SHIFT_ERROR = 0.2, 0.22, np.array([0.005, 0.005, 0.012])


def _dense(shape: Shape) -> Array:
    """Each point of the cloud as a small disc of them."""
    spacing = np.median(shape.tree.query(shape.points[:64], 8)[0][:, -1])
    turns = np.arange(7) * 2 * np.pi / 7
    disc = 0.47 * spacing * np.r_[np.c_[np.zeros(7), np.cos(turns), np.sin(turns)], np.zeros((1, 3))]
    return (shape.points[:, None] + disc @ np.swapaxes(frame(shape.normals, [0.3, 0.5, 0.8]), 1, 2)).reshape(-1, 3)


def _viewpoint(shape: Shape, rng: np.random.Generator) -> Array:
    """(4, 4) from the prop's space to a camera's."""
    rotation = Rotation.random(random_state=rng)
    if rng.random() < UPRIGHT:  # the way up that it is used, or that it rests, from a little above
        up = shape.directions[DIRECTIONS.index("up")] if rng.random() < 0.7 else UP
        upright = Rotation.align_vectors([0, -1, 0], up)[0]
        yaw, pitch, roll = rng.uniform(0, 2 * np.pi), rng.normal(0.2, 0.33), rng.normal(0, 0.4)
        rotation = Rotation.from_euler("yxz", [yaw, pitch, roll]) * upright
    reach = length(shape.points - shape.centroid).max()
    distance = max(np.exp(rng.uniform(np.log(0.3), np.log(1.5))), 1.6 * reach + 0.2)
    return rigid(rotation.as_matrix(), [0, 0, distance] - rotation.apply(shape.centroid))


def _misfitted(side: Side, posture: Posture, rng: np.random.Generator) -> HandPoints:
    """A fit stays near the picture's landmarks, so it errs mostly in depth."""
    amount, centre = rng.uniform(0.2, 1.2), HandPoints.of(side, posture).pads.mean(axis=0)
    turn = Rotation.from_rotvec(rng.normal(0, amount * WRIST_ERROR, 3) * [1, 1, 0.3]).as_matrix()
    bends = amount * FINGER_ERROR * (0.7 * rng.standard_normal(21) + 0.7 * rng.normal()) * (UPPER - LOWER) / 1.7
    moved = posture.moved(rigid(turn, centre - turn @ centre + rng.normal(0, amount * SHIFT_ERROR)))
    return HandPoints.of(side, replace(moved, angles=np.clip(moved.angles + bends, LOWER, UPPER)))


def _arm(hand: HandPoints, rng: np.random.Generator) -> Array:
    """Points of a forearm, which the model is not told of but which may hide the object."""
    away = hand.transforms[0, :3, 0] * (1 if hand.side == "right" else -1) + rng.normal(0, 0.3, 3)
    along, turns = np.linspace(0, 0.14, 2500), np.arange(2500) * 2.4
    radii = rng.uniform(0.026, 0.036) + 0.08 * along
    return (
        hand.transforms[0, :3, 3]
        + np.c_[along, radii * np.cos(turns), radii * np.sin(turns)] @ frame(away, [0.3, 0.5, 0.8]).T
    )


def _near(window: Window, points: Array) -> Array:
    return depth_maps(window.inward(points), FINE)[0]


def _damaged(mask: Array, rng: np.random.Generator) -> Array:
    """With its edge wandering, and now and then a piece missing."""
    noise = ndimage.zoom(rng.standard_normal((6, 6)), FINE / 6, order=1)
    soft = ndimage.uniform_filter(mask.astype(np.float32), 3) + 0.15 * noise + rng.normal(0, 0.1)
    kept = (soft > 0.5) & ndimage.binary_dilation(mask) & (noise > -rng.uniform(1.2, 4))
    pieces, count = ndimage.label(kept)
    if count > 1 and rng.random() < 0.35:  # as where a finger cuts a corner off from the rest
        kept = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
    return kept


def _view(shape: Shape, dense: Array, side: Side, grasp: Posture, rng: np.random.Generator) -> dict[str, Array] | None:
    """None if too little of the prop shows."""
    to_camera, flawed = _viewpoint(shape, rng), rng.random() > FLAWLESS
    points, posture = transform(to_camera, dense).astype(np.float32), grasp.moved(to_camera)
    hand = HandPoints.of(side, posture)
    whole = hand.window(points[::40])
    whole = replace(whole, half=whole.half * 0.9)
    hiding = np.r_[hand.skin, _arm(hand, rng).astype(np.float32)] if rng.random() < FOREARM else hand.skin
    prop = _near(whole, points)
    mask = np.isfinite(prop) & (prop < _near(whole, hiding))
    mask, pixels = _damaged(mask, rng) if flawed else mask, pixel_centres(FINE)
    border = unit(np.r_[rng.permutation([rng.choice([-1.0, 1.0]), 0]), 0]) / (
        rng.uniform(0.4, 0.9) if rng.random() < CUT_OFF else 99
    )
    mask &= pixels @ border < 1
    if mask.sum() < LEAST_VISIBLE * np.isfinite(prop).sum() or mask.sum() < 12:
        return None

    told = _misfitted(side, posture, rng) if flawed else hand
    window = told.window(whole.outward(pixels[mask & ~ndimage.binary_erosion(mask)]))
    there = whole.inward(window.outward(pixel_centres()))
    shares = ndimage.map_coordinates(
        mask.astype(np.float32), np.moveaxis(there[..., 1::-1] + 1, -1, 0) * FINE / 2 - 0.5, order=1
    )
    return example_row(
        window_inputs(told, window, shares, there @ border < 1),
        window.inward(points),
        window.inward(transform(to_camera, shape.points)),
        window.inward(hand.outline),
        rng,
    )


def view_rows(sitting: Sitting, rng: np.random.Generator) -> list[dict[str, Array]]:
    grasps = [(side, posture) for side, grip, posture in grasps_of(sitting) if grip not in TWO_HANDED]
    if not grasps:
        return []
    dense, first = _dense(sitting.shape), rng.integers(len(grasps))
    views = (_view(sitting.shape, dense, *grasps[(first + number) % len(grasps)], rng) for number in range(VIEWS))
    return [view for view in views if view]
