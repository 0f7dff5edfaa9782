"""Replacing the bundled hand of a finished reconstruction with MANO, and settling that on the object."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, Distance
from ..grasp.contact_problem import SKIN_ROWS, ContactProblem, PostureStiffness, solve_contacts
from ..grasp.surroundings import OPEN_AIR
from ..hand.choice import hand_model
from ..hand.joints import Posture, linkage_of
from ..hand.model import bundled_hand
from ..hand.probes import HandBody, SkinnedPoints, body_of, bone_points, skinned_points
from ..scene.mesh import Mesh
from ..solve.matching import MatchingStiffness, match_points
from ..solve.target_tasks import PointTask
from .hands.landmarks import FINGERTIPS
from .reconstruction import Reconstruction, Solid
from .request import PhotoRequest
from .solid.depth import signed_distance
from .solid.scale import at_scale

# How much each pad and each joint counts in following the bundled hand. Two models' joints differ the most.
PAD_WEIGHTS, JOINT_WEIGHTS = np.where(FINGERTIPS, 1.0, 0.5), np.r_[0.5, [0.2] * 15]
MATCH_STIFFNESS = MatchingStiffness(rotation=0.0, hinges=0.008)  # slight, since the gesture is the same on any model
MATCH_STEPS = 7
TOUCHING = 0.004  # metres: a pad of the bundled hand that was this near to the object touches it again
STIFFNESS = PostureStiffness(position=600.0, rotation=50.0)  # the wrist stays where the photo has it
TIP_PULL, PAD_PULL = 1.3, 0.4  # contact weights: the fingertips matter most to a grip
BULK_STEPS = 10  # solver steps on the coarse spheres
SKIN_STEPS = 6  # and then on the skin, which costs more


def refitted(result: Reconstruction, request: PhotoRequest) -> Reconstruction:
    """Return the result on the request's hand model. With no length given, MANO's real size sets the object's."""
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


def _refit(solid: Solid, old: HandBody, old_scale: float, new: HandBody, scale: float) -> Solid:
    """Return the solid with the new hand's pose. The solve runs at the scale at which that hand has its real size."""
    before, ratio = (
        linkage_of(old.model).from_pose(solid.hand_pose, solid.wrist_position / old_scale)[None],
        old_scale / scale,
    )
    distance = signed_distance(Mesh("object", solid.vertices / scale, solid.faces))
    pads = _touching(old, before, ratio, distance)
    start = _matched(old, before, new, ratio)
    problem = ContactProblem(new, new.bulk, distance, OPEN_AIR, start, pads, STIFFNESS)
    posture = solve_contacts(problem, start, BULK_STEPS).posture
    posture = solve_contacts(replace(problem, probes=new.skin, rows=SKIN_ROWS), posture, SKIN_STEPS).posture
    return replace(
        solid, hand_pose=linkage_of(new.model).to_pose(posture)[0], wrist_position=scale * posture.position[0]
    )


def _touching(body: HandBody, posture: Posture, ratio: float, distance: Distance) -> Array:
    """Return (1, len(PADS)) contact weights: zero for pads that are off the object once enlarged by `ratio`."""
    patches = body.skin.patches
    centres = body.skin.centres(linkage_of(body.model).transforms(posture))[0, patches]
    gaps = (distance(ratio * centres)[0] - ratio * body.skin.radii[patches]).min(axis=1)
    return (np.where(FINGERTIPS, TIP_PULL, PAD_PULL) * (gaps < TOUCHING))[None]


def _matched(old: HandBody, posture: Posture, new: HandBody, ratio: float) -> Posture:
    """Return the new hand's posture whose pads and joints are nearest to the old hand's, once enlarged by `ratio`."""
    transforms = linkage_of(old.model).transforms(posture)
    tasks = [
        PointTask(points, ratio * theirs.centres(transforms), weights)
        for points, theirs, weights in zip(_pads_and_joints(new), _pads_and_joints(old), (PAD_WEIGHTS, JOINT_WEIGHTS))
    ]
    start = replace(posture, position=ratio * posture.position)
    return match_points(new.model, start, tasks, MATCH_STIFFNESS, MATCH_STEPS)


def _pads_and_joints(body: HandBody) -> tuple[SkinnedPoints, SkinnedPoints]:
    model = body.model
    return skinned_points(model, body.pad_points), bone_points(model, model.joints, np.arange(len(model.joints)))
