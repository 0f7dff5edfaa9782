"""Bringing a wrist to a place by the least change to the arm, where no elbow need be searched for."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, length, rigid, unit
from .anatomy import Anatomy, Limb
from .bones import Poses, inverse
from .turns import about, across, aiming, applied, matrices_of, swing

FOREARM_TWIST = 0.6  # of the wrist's, in an arm that has no bone for twisting
STRAIGHTENS = 0.7  # the share of the way from its own span to its whole length that an arm goes
MOST_FOLDED = 0.1  # the share of the forearm's length by which a wrist stays further from the shoulder than it could
HINGE_SAY = 0.01  # the sine of an elbow's bend under which its hinge says where it points


def arm_motions(anatomy: Anatomy, limb: Limb, poses: Poses, wrist: Array, turn: Array, bulge: Array) -> Poses:
    """Return the motions of an arm's three bones that bring the wrist to (T, 3) places, turned by (T, 3, 3).

    The elbow keeps its way, but is drawn towards the (T, 3) vectors `bulge`: wholly so if they are much longer than 1.
    """
    arm = limb.bones
    shoulder, elbow, own_wrist = (poses[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand))
    upper, lower, axis = length(elbow - shoulder), length(own_wrist - elbow), unit(wrist - shoulder)
    own_hinge, own_axis = anatomy.turn(poses, arm.upper_arm) @ anatomy.hinge(limb), unit(own_wrist - shoulder)
    own_bulge = across(elbow - shoulder, own_axis) / upper[:, None] + HINGE_SAY * np.cross(own_axis, own_hinge)
    bulge = unit(across(applied(swing(own_axis, axis), unit(own_bulge)) + bulge, axis))
    # An arm that is asked for more than it has in its own pose straightens ever more slowly, or its elbow would snap.
    own_span, span = length(own_wrist - shoulder), length(wrist - shoulder)
    easy = np.minimum(own_span, (1 - 1e-4) * (upper + lower))
    spare = STRAIGHTENS * (upper + lower - easy)
    span = np.where(span > easy, easy + spare * np.tanh((span - easy) / spare), span)
    span = np.maximum(span, np.abs(upper - lower) + MOST_FOLDED * lower)
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    elbows = shoulder + along[:, None] * axis + np.sqrt(np.maximum(upper**2 - along**2, 0))[:, None] * bulge
    wrist, hinge, own_hinge = shoulder + span[:, None] * axis, np.cross(bulge, axis), np.cross(own_bulge, own_axis)
    forearm, way = aiming(elbow, own_wrist, elbows, wrist, own_hinge, hinge), unit(wrist - elbows)
    quaternions = Rotation.from_matrix(turn @ inverse(forearm[:, :3, :3])).as_quat(canonical=True)
    twist = 2 * np.arctan2(dot(quaternions[:, :3], way), quaternions[:, 3])
    return {
        arm.upper_arm: aiming(shoulder, elbow, shoulder, elbows, own_hinge, hinge),
        arm.forearm: about(elbows, matrices_of(FOREARM_TWIST * twist[:, None] * way)) @ forearm,
        arm.hand: rigid(turn, wrist - applied(turn, own_wrist)),
    }
