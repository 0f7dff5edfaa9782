"""Random views of the corpus's grasps, with the flaws that real masks and real hand fits have."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, frame, length, rigid, transform, unit
from ...hand.joints import LOWER, UPPER, Posture
from ...hand.skeleton import Side
from ...motion.learned.shape import DIRECTIONS, PropFeatures
from ...photo.grids import boundary
from ...photo.shape.inputs import HandPoints, window_inputs
from ...photo.shape.window import Window, depth_maps, pixel_centres
from ...photo.solid.lathe import OBLIQUE
from ..grasp_data import grasps_of
from ..recording import Recordings
from .rows import example_row

VIEWS = 14  # of each prop
FINE = 72  # pixels at which a view is drawn
LEAST_VISIBLE = 0.25  # the share of the prop's outline that a view must show
TWO_HANDED = ("palm", "edge")  # grips that hold nothing by themselves
UPRIGHT, FLAWLESS, CUT_OFF, FOREARM = 0.6, 0.35, 0.08, 0.7  # shares of the views
# Standard deviations of a poor hand fit: radians at the wrist and the fingers, and metres across and along the view.
WRIST_ERROR, FINGER_ERROR, SHIFT_ERROR = 0.2, 0.22, np.array([0.005, 0.005, 0.012])
DISC_RADIUS = 0.47  # of the distance to a point's seventh neighbour, so that discs just meet
AS_USED = 0.7  # of the upright views, those in which the prop is the way up that it is used
PITCH, ROLL = (0.2, 0.33), (0, 0.4)  # radians: the mean and standard deviation of an upright camera's
NEAREST, FARTHEST = 0.3, 1.5  # metres from the camera to the prop
REACHES_AWAY, HAND_ROOM = 1.6, 0.2  # and at least so many of its radii, plus metres for the hand
LEAST_ERROR, MOST_ERROR = 0.2, 1.2  # the factors on a poor fit's standard deviations
ERROR_BY_AXIS = [1, 1, 0.3]  # of the wrist's turn: little about the line of sight, which the landmarks show
HINGE_NOISE, USUAL_RANGE = 0.7, 1.7  # the part of each hinge's error that is its own, or shared; a hinge's radians
EDGE_NOISE, EDGE_BIAS = 0.15, 0.1  # standard deviations of a damaged mask's level: locally, and as a whole
LARGEST_HOLE, SMALLEST_HOLE = 1.2, 4  # standard deviations of that noise below which a piece is missing
ONE_PIECE = 0.35  # the chance that a damaged mask keeps only its largest piece
ZOOM = 0.9  # of the window in which a view is drawn, whose usual margin would waste pixels
NEAREST_CUT, FARTHEST_CUT = 0.4, 0.9  # in window units: where the photo's edge cuts a view off
FEWEST_PIXELS = 12  # of a usable mask
ARM_BEND = 0.3  # about radians: the standard deviation of the forearm's direction from the hand's


def _dense(shape: PropFeatures) -> Array:
    """Return (8 N, 3) points: each point of the prop's cloud as a small disc of them."""
    spacing = np.median(shape.tree.query(shape.points[:64], 8)[0][:, -1])
    turns = np.arange(7) * 2 * np.pi / 7
    disc = DISC_RADIUS * spacing * np.r_[np.c_[np.zeros(7), np.cos(turns), np.sin(turns)], np.zeros((1, 3))]
    return (shape.points[:, None] + disc @ np.swapaxes(frame(shape.normals, OBLIQUE), 1, 2)).reshape(-1, 3)


def _viewpoint(shape: PropFeatures, rng: np.random.Generator) -> Array:
    """Return a random (4, 4) transform from the prop's space to a camera's."""
    rotation = Rotation.random(random_state=rng)
    if rng.random() < UPRIGHT:  # the way up that it is used, or that it rests, from a little above
        up = shape.directions[DIRECTIONS.index("up")] if rng.random() < AS_USED else UP
        upright = Rotation.align_vectors([0, -1, 0], up)[0]
        yaw, pitch, roll = rng.uniform(0, 2 * np.pi), rng.normal(*PITCH), rng.normal(*ROLL)
        rotation = Rotation.from_euler("yxz", [yaw, pitch, roll]) * upright
    reach = length(shape.points - shape.centroid).max()
    distance = max(np.exp(rng.uniform(np.log(NEAREST), np.log(FARTHEST))), REACHES_AWAY * reach + HAND_ROOM)
    return rigid(rotation.as_matrix(), [0, 0, distance] - rotation.apply(shape.centroid))


def _misfitted(side: Side, posture: Posture, rng: np.random.Generator) -> HandPoints:
    """Return the hand with the errors of a poor fit, which keeps near the landmarks and so errs mostly in depth."""
    amount, centre = rng.uniform(LEAST_ERROR, MOST_ERROR), HandPoints.of(side, posture).pads.mean(axis=0)
    turn = Rotation.from_rotvec(rng.normal(0, amount * WRIST_ERROR, 3) * ERROR_BY_AXIS).as_matrix()
    bends = (
        amount
        * FINGER_ERROR
        * (HINGE_NOISE * rng.standard_normal(21) + HINGE_NOISE * rng.normal())
        * (UPPER - LOWER)
        / USUAL_RANGE
    )
    moved = posture.moved(rigid(turn, centre - turn @ centre + rng.normal(0, amount * SHIFT_ERROR)))
    return HandPoints.of(side, replace(moved, angles=np.clip(moved.angles + bends, LOWER, UPPER)))


def _arm(hand: HandPoints, rng: np.random.Generator) -> Array:
    """Return (N, 3) points of a forearm, which may hide the object although the model is not given it."""
    away = hand.transforms[0, :3, 0] * (1 if hand.side == "right" else -1) + rng.normal(0, ARM_BEND, 3)
    along, turns = np.linspace(0, 0.14, 2500), np.arange(2500) * 2.4
    radii = rng.uniform(0.026, 0.036) + 0.08 * along
    return (
        hand.transforms[0, :3, 3] + np.c_[along, radii * np.cos(turns), radii * np.sin(turns)] @ frame(away, OBLIQUE).T
    )


def _near(window: Window, points: Array) -> Array:
    return depth_maps(window.inward(points), FINE)[0]


def _damaged(mask: Array, rng: np.random.Generator) -> Array:
    """Return the mask with a wandering edge, and now and then a piece missing."""
    noise = ndimage.zoom(rng.standard_normal((6, 6)), FINE / 6, order=1)
    soft = ndimage.uniform_filter(mask.astype(np.float32), 3) + EDGE_NOISE * noise + rng.normal(0, EDGE_BIAS)
    kept = (soft > 0.5) & ndimage.binary_dilation(mask) & (noise > -rng.uniform(LARGEST_HOLE, SMALLEST_HOLE))
    pieces, count = ndimage.label(kept)
    if count > 1 and rng.random() < ONE_PIECE:  # as where a finger cuts a corner off from the rest
        kept = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
    return kept


def _view(
    shape: PropFeatures, dense: Array, side: Side, grasp: Posture, rng: np.random.Generator
) -> dict[str, Array] | None:
    """Return the example for one random view, or None if too little of the prop shows."""
    to_camera, flawed = _viewpoint(shape, rng), rng.random() > FLAWLESS
    points, posture = transform(to_camera, dense).astype(np.float32), grasp.moved(to_camera)
    hand = HandPoints.of(side, posture)
    whole = hand.window(points[::40])
    whole = replace(whole, half=whole.half * ZOOM)
    hiding = np.r_[hand.skin, _arm(hand, rng).astype(np.float32)] if rng.random() < FOREARM else hand.skin
    prop = _near(whole, points)
    mask = np.isfinite(prop) & (prop < _near(whole, hiding))
    mask, pixels = _damaged(mask, rng) if flawed else mask, pixel_centres(FINE)
    border = unit(np.r_[rng.permutation([rng.choice([-1.0, 1.0]), 0]), 0]) / (
        rng.uniform(NEAREST_CUT, FARTHEST_CUT) if rng.random() < CUT_OFF else 99
    )
    mask &= pixels @ border < 1
    if mask.sum() < LEAST_VISIBLE * np.isfinite(prop).sum() or mask.sum() < FEWEST_PIXELS:
        return None

    told = _misfitted(side, posture, rng) if flawed else hand
    window = told.window(whole.outward(pixels[boundary(mask)]))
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


def view_rows(recorded: Recordings, rng: np.random.Generator) -> list[dict[str, Array]]:
    grasps = [(side, posture) for side, grip, posture in grasps_of(recorded) if grip not in TWO_HANDED]
    if not grasps:
        return []
    dense, first = _dense(recorded.shape), rng.integers(len(grasps))
    views = (_view(recorded.shape, dense, *grasps[(first + number) % len(grasps)], rng) for number in range(VIEWS))
    return [view for view in views if view]
