"""A grasp that is in the scene already: a hand that the user has posed, or a take's."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...engine.arrays import Array, length, rigid, transform
from ...engine.errors import HandfulError
from ...engine.hand.skeleton import Side
from ...engine.request import HandPose
from .. import names
from ..takes.record import Hold, Take
from .hands import is_whole, read_pose, usable_rigs
from .units import at_frame, go_to_frame, metres_per_unit, rescaled, world_matrices

SHARING = 0.8  # of the prop's travel in the main grasp, for which another hand must hold it too to be part of that


@dataclass(frozen=True)
class Posed:
    """The user's grasp, in plain values that a take can store. It goes with the prop."""

    hands: list[tuple[Side, list[list[float]], list[float]]]  # as in HandPose
    placement: list[list[float]]  # of the prop, at the time
    scale: float

    @staticmethod
    def on(obj: bpy.types.Object, scene: bpy.types.Scene, grasp: tuple[HandPose, ...], scale: float) -> Posed:
        hands = [(hand.side, hand.pose.tolist(), hand.wrist_position.tolist()) for hand in grasp]
        return Posed(hands, _placement(obj, scene).tolist(), scale)

    def grasp(self, obj: bpy.types.Object, scene: bpy.types.Scene) -> tuple[HandPose, ...]:
        """Return the grasp on the prop where it now stands."""
        motion = _placement(obj, scene) @ np.linalg.inv(self.placement)
        return tuple(
            carried(HandPose(side, np.array(pose), np.array(wrist)), motion) for side, pose, wrist in self.hands
        )


def _placement(obj: bpy.types.Object, scene: bpy.types.Scene) -> Array:
    position, turn, _ = obj.matrix_world.decompose()
    return rigid(np.array(turn.to_matrix()), np.array(position) * metres_per_unit(scene))


def posed_rigs(context: bpy.types.Context, takes: list[Take]) -> list[bpy.types.Object]:
    """Return the selected hands, by armature or by skin, less those of takes: a user who selects all does not mean
    those.
    """
    chosen = (obj.parent if names.role(obj) == "skin" else obj for obj in context.view_layer.objects.selected)
    animated = {rig for take in takes for rig in take.rigs}
    return [
        rig
        for rig in dict.fromkeys(chosen)
        if rig and names.role(rig) == "rig" and rig not in animated and is_whole(rig)
    ]


def read_grasp(scene: bpy.types.Scene, rigs: list[bpy.types.Object]) -> tuple[HandPose, ...]:
    return tuple(HandPose(rig[names.SIDE], *read_pose(scene, rig)) for rig in rigs)


def carried(hand: HandPose, motion: Array) -> HandPose:
    """Return a hand moved by a (4, 4) rigid motion in metres."""
    turn = Rotation.from_matrix(motion[:3, :3]) * Rotation.from_rotvec(hand.pose[0])
    return HandPose(
        hand.side, np.r_[[turn.as_rotvec()], hand.pose[1:]], transform(motion, hand.wrist_position[None])[0]
    )


def take_grasp(context: bpy.types.Context, take: Take, obj: bpy.types.Object) -> tuple[HandPose, ...]:
    """Return the grasp that carries the prop furthest, with the user's edits, on the prop as it stands at the start."""
    scene, rigs = context.scene, usable_rigs(context.scene, take)
    holds = [hold for hold in take.holds if hold.piece is None and hold.side in rigs]
    if not holds:
        raise HandfulError("The last take's hands are no longer in the scene, so its grasp cannot be kept.")
    with at_frame(context, take.start):
        matrices = world_matrices(context, [obj], take.start, take.end - take.start + 1)[0]
        steps = length(np.diff(transform(matrices, np.array(obj.bound_box)), axis=0)).mean(axis=1)
        travel = np.cumsum(np.r_[0, steps + 1e-9])

        def gone(first: int, last: int) -> float:
            return travel[last - take.start] - travel[first - take.start]

        # A pinch that only gets a tool off the table is not the grasp.
        main = max(holds, key=lambda hold: gone(hold.first, hold.last) * (0.3 if _slides_on(hold, holds) else 1))
        shared = [
            h
            for h in holds
            if gone(max(h.first, main.first), min(h.last, main.last)) >= SHARING * gone(main.first, main.last)
        ]
        # In the middle of its hold a grip has settled, and has not begun to relax.
        frame = (max(hold.first for hold in shared) + min(hold.last for hold in shared)) // 2
        go_to_frame(scene, frame)
        back = rescaled(matrices[0] @ np.linalg.inv(matrices[frame - take.start]), metres_per_unit(scene))
        return tuple(carried(hand, back) for hand in read_grasp(scene, [rigs[hold.side] for hold in shared]))


def _slides_on(hold: Hold, holds: list[Hold]) -> bool:
    """Return whether it is the hand's first grip, and turns into another."""
    own = [other for other in holds if other.side == hold.side]
    return all(other.last + 1 != hold.first for other in own) and any(other.first == hold.last + 1 for other in own)
