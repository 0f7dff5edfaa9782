"""Letting go of a keyed prop that flies on, and the room that a grasp leaves it to come and go."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, Distance, length, transform, unit
from ...errors import DeadEnd
from ...hand.joints import Posture
from ...maths.tracks import Track
from ...scene.prop_shape import PropShape
from ..builder import MotionBuilder
from ..flight.air import GRAVITY
from ..flight.opening import Opener
from ..flight.physics import Launch
from ..flight.swing import Swing, follow_seconds
from ..flight.throw import let_go

INSTANT = 1 / 60  # seconds before the release over which the hand's velocity is measured
FOLLOW_SECONDS = 0.26
FOLLOWS_ON = (0.16, 0.0, -0.15)  # shares of the way that its speed would cover, at which a hand may end; tried in turn
LANE = 0.55  # of a prop's half thickness: the radius of the air that a hand leaves free on its way


def lane(prop: PropShape, way: Array) -> Distance:
    """Return the distance to the air through which a prop leaves along a (3,) unit direction of its own space."""
    radius = LANE * float(prop.extents.min()) / 2

    def distance(points: Array) -> tuple[Array, Array]:
        offsets = points - prop.centroid
        offsets = offsets - np.maximum(offsets @ way, 0)[..., None] * way
        return length(offsets) - radius, unit(offsets)

    return distance


def release_into_flight(builder: MotionBuilder, path: Track, moment: float) -> None:
    """Have the hands open at a time of a path, and slow down while the prop goes on."""
    prop, (before, pose) = builder.workspace.prop, path(moment + np.array([-INSTANT, 0]))
    velocity = np.diff(transform(np.array([before, pose]), prop.centroid[None])[:, 0], axis=0)[0] / INSTANT
    spin = Rotation.from_matrix(pose[:3, :3] @ before[:3, :3].T).as_rotvec() / INSTANT
    launch = Launch(pose, prop.centroid, velocity, spin, np.array([0, 0, -GRAVITY]))
    seconds = follow_seconds(FOLLOW_SECONDS, float(length(velocity)))
    for side, grasp in list(builder.grasps.items()):
        opener, wrist = Opener(prop, builder.bodies[side], grasp), grasp.posture.moved(pose).position[0]
        for share in FOLLOWS_ON:
            swing = Swing(launch, wrist, np.zeros(6), share * seconds * np.r_[velocity, spin], seconds)

            def hand(times: Array, swing: Swing = swing, held: Posture = grasp.posture) -> Posture:
                poses = np.where(times[:, None, None] < 0, path(moment + times), swing.poses(swing.changes(times)))
                return held[0].moved(poses)

            if parting := opener.parting(hand, lambda times: path(moment + times), builder.around(np.eye(4))):
                let_go(builder, side, hand, parting, moment, seconds, 1.0)
                break
        else:
            raise DeadEnd("the fingers cannot let the prop fly cleanly")
