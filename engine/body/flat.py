"""From a hand in any rest pose to the flat hand that the solver moves. Only the joints' places count, never a roll."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, frame, length, rigid, transform, unit
from ..hand.model import HandModel
from ..hand.skeleton import FINGERS
from .bones import Skeleton
from .hand_skin import HandSkin
from .mapping import ArmBones
from .turns import about, swing

ROW = [FINGERS.index(finger) for finger in ("index", "middle", "ring", "pinky")]
THUMB = FINGERS.index("thumb")
IN_LINE = 0.6  # the least cosine between a finger's last two bones, for a tail or a child to be taken as its tip
SHORTEST_TIP, LONGEST_TIP = 0.3, 2  # and the range of the last bone's length, as a ratio to the one before
USUAL_TIP = 0.85  # that ratio, where nothing marks the tip
OWN_WEIGHT = 0.5  # the skinning weight above which a vertex belongs to a bone
TIP_SKIN_FROM = 0.7  # share of the way along a last bone's skin from which vertices show where it points
# By a finger's number of bones: the shares of the way from its last joint to its tip at which the missing joints go.
MISSING_JOINTS = {1: (0.45, 0.75), 2: (0.55,), 3: ()}


def digits_of(model: HandModel) -> Array:
    """Return the (5, 4, 3) places of each finger's three joints and its tip."""
    return np.concatenate([model.joints[1:].reshape(5, 3, 3), model.tips[:, None]], axis=1)


def read_digits(skeleton: Skeleton, arm: ArmBones, flesh: HandSkin | None) -> Array:
    """Return `digits_of` a character's hand, in the armature's space.

    A missing finger is NaN, and a missing joint is made up.
    """
    digits = np.full((5, 4, 3), np.nan)
    for finger, chain in arm.fingers.items():
        number = FINGERS.index(finger)
        heads = [skeleton[bone].head for bone in (arm.hand, *chain)]
        covering = None if flesh is None else flesh.vertices[flesh.weights[:, 3 * number + len(chain)] > OWN_WEIGHT]
        tip = _tip(skeleton, chain[-1], heads[-1] - heads[-2], covering)
        made_up = MISSING_JOINTS[len(chain)]
        digits[number] = [*heads[1:], *(heads[-1] + share * (tip - heads[-1]) for share in made_up), tip]
    return digits


def _tip(skeleton: Skeleton, bone: str, before: Array, covering: Array | None) -> Array:
    head = skeleton[bone].head
    if covering is not None and len(covering) > 3:
        way = unit(covering.mean(axis=0) - head)
        for _ in range(2):
            heights = (covering - head) @ way
            way = unit(covering[heights >= TIP_SKIN_FROM * heights.max()].mean(axis=0) - head)
        return head + way * ((covering - head) @ way).max()
    for end in (*(skeleton[child].head for child in skeleton.children[bone]), skeleton[bone].tail):
        if (
            unit(end - head) @ unit(before) > IN_LINE
            and SHORTEST_TIP < length(end - head) / length(before) < LONGEST_TIP
        ):
            return end
    return head + USUAL_TIP * before


def size_of(wrist: Array, digits: Array, model: HandModel) -> float:
    """Return how many times larger a hand is than a model, from the wrist along each finger."""

    def lengths(start: Array, points: Array) -> Array:
        return length(points[ROW, 0] - start) + length(np.diff(points[ROW], axis=1)).sum(axis=1)

    return float(np.nanmean(lengths(wrist, digits) / lengths(model.joints[0], digits_of(model))))


def flattening(digits: Array, model: HandModel) -> Array:
    """Return (16, 4, 4) transforms that lay each bone of a hand at the origin parallel to the model's."""
    present, usual = np.isfinite(digits[:, 0, 0]), digits_of(model)
    palm = rigid(_palm_axes(usual, present) @ _palm_axes(digits, present).T, np.zeros(3))
    transforms = np.tile(palm, (16, 1, 1))
    for finger in np.flatnonzero(present):
        carried = palm
        for place in range(3):
            head, tail = transform(carried, digits[finger, place : place + 2])
            wanted, turn = usual[finger, place + 1] - usual[finger, place], np.eye(3)
            if finger == THUMB and place == 0:  # it swings across the palm about the hand's length, and its pad with it
                turn = swing((tail - head) * [0, 1, 1], wanted * [0, 1, 1])
            carried = about(head, swing(turn @ (tail - head), wanted) @ turn) @ carried
            transforms[1 + 3 * finger + place] = carried
    return transforms


def _palm_axes(digits: Array, present: Array) -> Array:
    row = [finger for finger in ROW if present[finger]]
    if len(row) > 1:
        sideways = digits[row[0], 0] - digits[row[-1], 0]
    else:
        sideways = digits[THUMB, 2] if present[THUMB] else np.cross(digits[row[0], 0], [0.01, 0.02, 1])
    return frame(digits[row, 0].mean(axis=0), sideways)
