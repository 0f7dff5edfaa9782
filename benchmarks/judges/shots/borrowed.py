"""The goals that the judges of one-prop clips already know, asked of each stretch in which a prop is held.

What those judges require, without which the action is not there at all, is the goal. What they merely expect, such as
a kind of grip or a rhythm, is not asked: a character may lack the fingers for it.
"""

from __future__ import annotations

import numpy as np

from handful.engine.arrays import Array, length
from handful.engine.hand.skeleton import BONES
from handful.engine.scene.performer import Performer

from ..motion import Hand, Motion
from ..table import RULES
from ..verdict import Unseen, Verdict
from .contacts import TOUCH, Contacts
from .footage import Task, runs

BORROWED = (
    *("shake", "inspect", "use hammer", "chop", "write", "screw", "cook"),
    *("eat", "brush", "call", "see", "take a picture"),
)
UNDER_WAY = 0.5  # seconds before and after the frame that a judge names, in which its action counts as going on


class Missed(Exception):
    """A goal is not reached. The message says why."""


def borrowed_goal(contacts: Contacts, task: Task, start: int) -> Array:
    """Return the frames round the middle of the action."""
    fps, reasons = contacts.footage.fps, {0: "it is not taken in hand"}  # by the length of the stretch
    for run in runs(contacts.held(task.prop)[start:]):
        if len(run) < UNDER_WAY * fps:
            continue
        stood = np.flatnonzero(contacts.supported(task.prop)[: start + run[0] + 1]).max(initial=0)
        frames, verdict = np.r_[stood, start + run], Verdict()  # the judges measure from where it last stood
        try:
            RULES[task.action].judge(_motion(contacts, task, frames), verdict)
        except Unseen:
            reasons[len(run)] = verdict.reasons[-1]
        else:
            return frames[1:][np.abs(frames[1:] - frames[max(verdict.frame, 1)]) <= UNDER_WAY * fps]
    raise Missed(reasons[max(reasons)])


def _motion(contacts: Contacts, task: Task, frames: Array) -> Motion:
    """Return some frames as a clip of one prop. Each hand is one point of skin, where it is nearest to the prop."""
    footage = contacts.footage
    prop, body = footage.props[task.prop], footage.bodies[task.performer]
    hands = []
    for limb in footage.limbs:
        wrist, touching = limb.joints[frames, 0], contacts.grips[limb, task.prop].gaps[frames] < TOUCH
        nearest = prop.scatter[length(prop.scatter - prop.local(limb.joints[:, 0])[frames[-1]]).argmin()]
        skin = np.where(touching[:, None], prop.path(nearest)[frames], wrist)
        bones = np.broadcast_to(wrist[:, None, None], (len(frames), len(BONES), 2, 3))
        hands.append(Hand(limb.side, skin[:, None], np.zeros(1, int), bones))
    # Those judges know a head that keeps still, so each landmark is taken where the prop comes nearest to it.
    tip = prop.path(prop.label["tip"]) if "tip" in prop.label else prop.centre
    turn, landmarks = Performer(np.zeros(3), body.heading).rotation, {}
    for name, places in body.landmarks.items():
        nearest = length(places[frames] - tip[frames, None]).argmin()
        landmarks[name] = places[frames].reshape(-1, 3)[nearest] @ turn
    landmarks["head"] = (landmarks["right_ear"] + landmarks["left_ear"]) / 2
    performer = Performer(np.zeros(3), body.heading, landmarks=landmarks)
    return Motion(footage.fps, prop.scatter, prop.poses[frames], tuple(hands), performer, prop.label)
