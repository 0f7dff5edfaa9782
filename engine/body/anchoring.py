"""Making a character's solved poses meet those that must stay: its kept frames, and the poses that the user pinned."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, length, rigid, unit
from ..hand.skeleton import Side
from .anatomy import Anatomy, Limb
from .bones import Poses, unscaled
from .turns import across, aiming, applied, matrices_of, runs

FADES = 0.7  # seconds in which a difference dies away
STRAIGHT = 1e-4  # the share of its length by which an arm stays short of straight


@dataclass(frozen=True, eq=False)
class Anchors:
    """Poses in the world, in metres."""

    known: Array  # (T,) the frames that keep the poses which they have
    played: Poses = field(default_factory=dict)  # (T, 4, 4) each, of which only the known frames count
    # For some frames, some bones' (4, 4) poses, a digit's as seen from its hand. A (3,) place leaves the turn free.
    pins: Mapping[int, Mapping[str, Array]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.pins or self.known.any())


def anchored(anatomy: Anatomy, goals: Poses, anchors: Anchors, grips: Mapping[Side, Array], fps: float) -> Poses:
    """Return goals that pass smoothly through the anchors.

    `grips` has, for each hand at work, the (T,) frames in which it is on a prop. No difference lasts into those.
    """
    hands = {bone: limb for limb in anatomy.limbs.values() for bone in in_hand(limb) if bone in goals}
    moved: Poses = {}
    for bone in sorted(goals, key=lambda bone: bone in hands):
        limb = hands.get(bone)
        base = limb.bones.hand if limb and limb.bones.hand in goals else None
        of_arm = limb or next((each for each in anatomy.limbs.values() if each.bones.hand == bone), None)
        offsets = _offsets(bone, base, goals, anchors, grips.get(of_arm.side) if of_arm else None, FADES * fps)
        own = np.linalg.inv(goals[base]) @ goals[bone] if base else goals[bone]
        own = rigid(matrices_of(offsets[:, 3:]) @ own[:, :3, :3], own[:, :3, 3] + offsets[:, :3])
        moved[bone] = moved[base] @ own if base else own
    for limb in anatomy.limbs.values():
        arm = limb.bones
        if not limb.controls.rig and moved.keys() >= {arm.upper_arm, arm.forearm, arm.hand}:
            moved |= _reaching(limb, goals, moved, _true_head(anatomy, arm.upper_arm, goals, moved))
    return moved


def unscaled_in(base: Array, poses: Array) -> Array:
    """Return (..., 4, 4) poses as seen from others, in the world's unit."""
    return np.asarray(np.linalg.inv(unscaled(base)) @ unscaled(poses))


def in_hand(limb: Limb) -> list[str]:
    """Return the bones of a hand's palm and digits."""
    return [*limb.palm, *(bone for chain in limb.bones.fingers.values() for bone in chain)]


def _offsets(bone: str, base: str | None, goals: Poses, anchors: Anchors, firm: Array | None, fade: float) -> Array:
    """Return a bone's (T, 6) shifts and turns: in the world, or against a `base` bone."""

    def relative(poses: Poses, rows: Array | int) -> Array:
        return unscaled_in(poses[base][rows], poses[bone][rows]) if base else unscaled(poses[bone][rows])

    def between(old: Array, new: Array) -> Array:
        turns = Rotation.from_matrix(new[..., :3, :3] @ np.swapaxes(old[..., :3, :3], -1, -2))
        return np.concatenate([(new - old)[..., :3, 3], turns.as_rotvec()], axis=-1)

    count = len(anchors.known)
    offsets, fixed = np.zeros((count, 6)), anchors.known & (bone in anchors.played)
    if len(rows := np.flatnonzero(fixed)):
        offsets[rows] = between(relative(goals, rows), relative(anchors.played, rows))
    known = fixed.copy()
    for row, pin in anchors.pins.items():
        if bone in pin and not known[row]:
            is_place, fixed[row] = pin[bone].ndim == 1, True
            offsets[row] = (
                np.r_[pin[bone] - goals[bone][row, :3, 3], 0, 0, 0]
                if is_place
                else between(relative(goals, row), pin[bone])
            )
    for gap in runs(~fixed) if fixed.any() else ():
        rows = np.arange(gap.start, gap.stop)
        for edge, way in ((gap.start - 1, 1), (gap.stop, -1)):
            if not 0 <= edge < count:
                continue
            steps = way * (rows - edge)
            reach = min(fade, len(rows) + 1 if gap.start > 0 and gap.stop < count else fade)
            reach = min(reach, steps[firm[rows]].min(initial=count)) if firm is not None and not firm[edge] else reach
            outer = edge - way
            slope = offsets[edge] - offsets[outer] if 0 <= outer < count and known[outer] and known[edge] else 0
            share = np.minimum(steps / reach, 1)[:, None]
            offsets[rows] += (1 - share) ** 3 * (offsets[edge] * (1 + 3 * share + 6 * share**2) + slope * reach * share)
    return offsets


def _true_head(anatomy: Anatomy, bone: str, goals: Poses, moved: Poses) -> Array:
    """Return the (T, 3) places that the turns of the bones above one give to its head, since most cannot shift."""
    chain = [each for each in (bone, *anatomy.skeleton.ancestors(bone)) if each in goals]
    top = next((n for n, each in enumerate(chain) if each in (anatomy.chains.hips, *anatomy.slung)), len(chain) - 1)
    place = moved[chain[top]][:, :3, 3]
    for parent, child in pairwise(chain[top::-1]):
        turn = moved[parent][:, :3, :3] @ np.swapaxes(goals[parent][:, :3, :3], 1, 2)
        place = place + applied(turn, (goals[child] - goals[parent])[:, :3, 3])
    return place


def _reaching(limb: Limb, goals: Poses, moved: Poses, shoulder: Array) -> Poses:
    """Return an arm's bones from a shoulder to its moved wrist, with the elbow nearest to its moved place."""
    arm = limb.bones
    heads = [goals[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand)]
    upper, lower = length(heads[1] - heads[0]), length(heads[2] - heads[1])
    wrist, hint = moved[arm.hand][:, :3, 3], moved[arm.forearm][:, :3, 3]
    along, span = unit(wrist - shoulder), np.minimum(length(wrist - shoulder), (1 - STRAIGHT) * (upper + lower))
    ahead = (span**2 + upper**2 - lower**2) / (2 * span)
    bulge = unit(across(hint - shoulder, along))
    elbow = shoulder + ahead[:, None] * along + np.sqrt(np.maximum(upper**2 - ahead**2, 0))[:, None] * bulge
    posed: Poses = {}
    segments = ((arm.upper_arm, limb.upper_twist), (arm.forearm, *limb.twists))
    for bones, (head, tail), (new_head, new_tail) in zip(segments, pairwise(heads), pairwise([shoulder, elbow, wrist])):
        pose = moved[bones[0]]
        way = applied(pose[:, :3, :3] @ np.swapaxes(goals[bones[0]][:, :3, :3], 1, 2), tail - head)
        hinge = np.cross(bulge, along)
        hinge += (dot(hinge, hinge) < STRAIGHT)[:, None] * pose[:, :3, 0]
        motion = aiming(pose[:, :3, 3], pose[:, :3, 3] + way, new_head, new_tail, hinge, hinge)
        posed |= {bone: motion @ moved[bone] for bone in bones if bone in moved}
    return posed
