"""A finished reconstruction on MANO: its hand takes the bundled one's place, and settles on the object."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from ..arrays import Array
from ..grasp.solver import FREEDOMS, Problem, solve, stepped
from ..grasp.surroundings import OPEN_AIR, Distance
from ..hand.choice import hand_model
from ..hand.joints import HINGES, Posture, linkage_of
from ..hand.model import bundled_hand
from ..hand.probes import PAD_NAMES, Body, body_of
from ..hand.skinning import blend, bone_ends
from ..mesh import Mesh
from .reconstruction import Reconstruction, Solid
from .request import PhotoRequest
from .solid.depth import signed_distance
from .solid.scale import at_scale

FINGERTIPS = np.array([name.endswith("3") for name in PAD_NAMES])
# How much each pad, and then each joint, counts in following the bundled hand. Two models' joints differ the most.
FOLLOWING = np.r_[np.where(FINGERTIPS, 1.0, 0.5), 0.5, [0.2] * 15][:, None]
HINGE_STIFFNESS = 0.008  # metres of miss that are as bad as a radian of change
TOUCHING = 0.004  # a pad of the bundled hand that was this near to the object touches it again
WRIST_STIFFNESS = (600.0, 50.0)  # as in Problem


def refitted(result: Reconstruction, request: PhotoRequest) -> Reconstruction:
    """On the request's hand model. Unless a length is given, MANO keeps its real size, which sets the object's."""
    if request.mano is None:
        return result
    side = result.hand.side
    old, new = body_of(bundled_hand(side)), body_of(hand_model(request.mano, side))
    if request.hand_length is None and request.object_length is None:
        result, scale = at_scale(result, new.model.length, None), 1.0
    else:
        scale = result.hand.length / new.model.length
    alternatives = tuple(_refit(solid, old, result.hand.scale, new, scale) for solid in result.alternatives)
    return replace(result, hand=new.model.scaled(scale), alternatives=alternatives)


def _refit(solid: Solid, old: Body, old_scale: float, new: Body, scale: float) -> Solid:
    """The work is done at the scale at which the new hand has its real size."""
    before, ratio = (
        linkage_of(old.model).from_pose(solid.hand_pose, solid.wrist_position / old_scale)[None],
        old_scale / scale,
    )
    distance = signed_distance(Mesh("object", solid.vertices / scale, solid.faces))
    pads = _touching(old, before, ratio, distance)
    start = replace(before, position=ratio * before.position)
    problem = Problem(new, new.bulk, distance, OPEN_AIR, start, pads, wrist_stiffness=WRIST_STIFFNESS)
    problem = replace(problem, posture=_following(problem, ratio * _places(old, before)[0]))
    posture = solve(problem, problem.posture, 10).posture
    posture = solve(replace(problem, probes=new.skin, rows=72), posture, 6).posture
    return replace(
        solid, hand_pose=linkage_of(new.model).to_pose(posture)[0], wrist_position=scale * posture.position[0]
    )


def _touching(body: Body, posture: Posture, ratio: float, distance: Distance) -> Array:
    """(1, len(PADS)) pulls, for a hand that is enlarged by `ratio`."""
    patches = body.skin.patches
    centres = body.skin.centres(linkage_of(body.model).transforms(posture))[0, patches]
    gaps = (distance(ratio * centres)[0] - ratio * body.skin.radii[patches]).min(axis=1)
    return (np.where(FINGERTIPS, 1.3, 0.4) * (gaps < TOUCHING))[None]


def _places(body: Body, posture: Posture) -> Array:
    """(B, len(FOLLOWING), 3) pads and joints."""
    transforms = linkage_of(body.model).transforms(posture)
    return np.concatenate([blend(transforms, body.pad_points), bone_ends(body.model, transforms)[:, :, 0]], axis=1)


def _following(problem: Problem, places: Array) -> Posture:
    """The posture near the problem's whose pads and joints are nearest to `places`."""

    def misses(steps: Array) -> Array:
        offsets = FOLLOWING * (_places(problem.body, stepped(problem, problem.posture, steps)) - places)
        return np.c_[offsets.reshape(len(steps), -1), HINGE_STIFFNESS * steps[:, -HINGES:]]

    def jacobian(step: Array) -> Array:
        nudged = misses(step + 1e-6 * np.eye(FREEDOMS + 1, FREEDOMS, -1))
        return (nudged[1:] - nudged[0]).T / 1e-6

    best = least_squares(lambda step: misses(step[None])[0], np.zeros(FREEDOMS), jacobian, x_scale="jac", max_nfev=8)
    return stepped(problem, problem.posture, best.x[None])
