"""A character's poses in a take that loops."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..arrays import Array, length, rigid, unit
from ..errors import HandfulError
from ..hand.skeleton import Side
from ..maths.seams import closed_within, seam_frames
from .acting import SETTLES
from .anatomy import Anatomy
from .bones import Poses, unscaled
from .character_shot import CharacterShot
from .transfer import Posing
from .turns import about, across, applied, swing

RETURN_SECONDS = 1.0  # in which the body makes up what it is off its first pose
AT_REST = 2  # frames at each end of a loop in which a body with empty hands keeps still
STILL = 2e-5  # on each entry of a bone's matrix
SAME_POSE = 2e-3  # on each entry of a bone's matrix, within which its own animation ends as it began


def settling(shot: CharacterShot, loop: slice, empty: Collection[Side]) -> CharacterShot:
    """Return the shot with the hands that are `empty` at a loop's seam kept from acting round it."""
    ends = (unscaled(poses[[loop.start, loop.stop - 1]]) for poses in shot.own.values())
    if any(np.ptp(poses, axis=0).max() > SAME_POSE for poses in ends):
        raise HandfulError(
            f'"{shot.anatomy.skeleton.name}" has its own animation, which is not back at its first pose at frame '
            f"{shot.first_frame + loop.stop - 1}, so set Seconds to a length at which it is."
        )
    frames = np.arange(len(shot.back_fixed))
    rests = (frames >= loop.start) & (frames < loop.stop)
    rests &= (frames < loop.start + AT_REST) | (frames >= loop.stop - AT_REST - SETTLES * shot.fps)
    done = {side: replace(hand, acting=hand.acting & ~rests) for side, hand in shot.hands.items() if side in empty}
    return replace(shot, hands=shot.hands | done)


def closed_posing(posing: Posing, shot: CharacterShot, loop: slice) -> Posing:
    """Return the posing with every bone's seam closed. Hands and feet keep to their own closed paths."""

    def close(path: Array) -> Array:
        # A straight knee moves fast until its hip is quite at rest, so what starts at rest gets there early.
        rest = AT_REST * bool(np.ptp(path[loop.start : loop.start + AT_REST + 1], axis=0).max() < STILL)
        result = closed_within(path, slice(loop.start, loop.stop - rest), RETURN_SECONDS, shot.fps)
        result[loop.stop - 1 - rest : loop.stop] = path[loop.start]
        return result

    def close_shares(shares: Array) -> Array:
        return close(shares[:, None])[:, 0].clip(0, 1)

    anatomy, wanted = shot.anatomy, {bone: close(goal) for bone, goal in posing.goals.items()}
    goals = _joined(anatomy, wanted, posing.goals)
    arms = [(limb.bones.upper_arm, limb.bones.forearm, limb.bones.hand) for limb in anatomy.limbs.values()]
    legs = [(leg.thigh, leg.shin, leg.foot) for leg in anatomy.chains.legs.values()]
    for limb in (limb for limb in (*arms, *legs) if set(limb) <= goals.keys()):
        goals = anatomy.moved(goals, _reaching(goals, limb, wanted[limb[-1]]))
    progress = {side: close_shares(shares) for side, shares in posing.progress.items()}
    exact = posing.exact + seam_frames(loop.start, loop.stop - 1)
    return replace(posing, goals=goals, progress=progress, active=close_shares(posing.active), exact=exact)


def _joined(anatomy: Anatomy, turned: Poses, before: Poses) -> Poses:
    """Return the turned bones, each where the bone above it carries it if it was fixed to that before."""
    skeleton, joined = anatomy.skeleton, {}
    for bone in sorted(turned, key=lambda bone: len(skeleton.ancestors(bone))):
        joined[bone] = turned[bone]
        if above := next((each for each in skeleton.ancestors(bone) if each in turned), None):
            offsets = np.linalg.solve(before[above], before[bone][:, :, 3:])
            if np.ptp(offsets, axis=0).max() < STILL:
                joined[bone] = rigid(turned[bone][:, :3, :3], (joined[above] @ offsets)[:, :3, 0])
    return joined


def _reaching(poses: Poses, limb: tuple[str, str, str], goal: Array) -> Poses:
    """Return the least motions of a limb's three bones that take its last to (T, 4, 4) poses, as far as it reaches."""
    root, joint, end = (poses[bone][:, :3, 3] for bone in limb)
    upper, lower, axis = length(joint - root), length(end - joint), unit(goal[:, :3, 3] - root)
    span = np.minimum(length(goal[:, :3, 3] - root), upper + lower)
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    bulge = unit(across(applied(swing(unit(end - root), axis), joint - root), axis))
    new_joint = root + along[:, None] * axis + np.sqrt(np.maximum(upper**2 - along**2, 0))[:, None] * bulge
    new_end = root + span[:, None] * axis
    bend = about(joint, swing(unit(end - joint), unit(new_end - new_joint)))
    return {
        limb[0]: about(root, swing(unit(joint - root), unit(new_joint - root))),
        limb[1]: rigid(np.eye(3), new_joint - joint) @ bend,
        limb[2]: rigid(goal[:, :3, :3], new_end) @ np.linalg.inv(poses[limb[2]]),
    }
