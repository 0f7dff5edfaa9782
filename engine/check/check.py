"""Measure a motion for all that would spoil it. It reads the scene and the frames alone, whatever made them."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..clip import Check
from ..grasp.stability import MOST_FORCE
from ..hand.crossing import FINGER_GAP
from ..motion.motion import Motion
from ..scene.prop import Prop
from ..scene.scene import Scene
from .goals import missed_goals
from .hands import HandFrames, overlap
from .props import PropFrames
from .reading import Reading
from .touches import only_touched

RATE = 30.0  # frames a second at which motion is checked

# Each figure's limit, whether that is a most or a least, and what to tell the user.
LIMITS = {
    "depth_mm": (2.6, max, "a hand sinks {:.1f} mm into {culprit}"),
    "table_mm": (1.8, max, "something sinks {:.1f} mm into the table"),
    "obstacle_mm": (2.6, max, "{culprit}"),
    "body_mm": (5.0, max, "{culprit} by {:.0f} mm"),
    "arm_mm": (15.0, max, "an arm runs into '{culprit}'"),
    "hands_mm": (2.0, max, "the hands pass {:.1f} mm into each other"),
    "finger_gap_mm": (1e3 * FINGER_GAP, min, "two fingers cross"),
    "squeeze_newtons": (MOST_FORCE, max, "the grip cannot carry the weight of {culprit}"),
    "slip_mm": (2.0, max, "{culprit} slips {:.1f} mm in the hand"),
    "arm_strain": (1.0, max, "the performer's wrist or arm cannot reach that far"),
    "jitter_mm": (1.9, max, "the motion jerks by {:.1f} mm"),
}
OF_THE_PATH = ("arm_strain", "jitter_mm", "body_mm", "arm_mm")  # no fault where the user gave the prop's path
COLLISIONS = ("depth_mm", "obstacle_mm", "hands_mm", "arm_mm")  # which another timing might avoid


def check(scene: Scene, motion: Motion) -> Check:
    """Measure a motion at RATE, which may be a part of the shot. Figures are at the scale of a real hand."""
    handled = list(dict.fromkeys(holding.prop for holding in motion.holdings))
    several, touched = len(handled) > 1, only_touched(motion)
    hands = {hand: HandFrames(scene, motion, hand, several, touched) for hand in (*motion.hands, *motion.bystanders)}
    readings = [reading for hand in motion.hands for reading in hands[hand].readings()]
    for prop in (prop for prop in handled if prop not in touched or _is_pushed(motion, prop)):
        own = PropFrames(scene, motion, prop, hands, several).readings()
        readings += [each for each in own if prop not in touched or each.name != "squeeze_newtons"]  # none bears it
    readings += [overlap(hands[one], hands[two]) for one, two in combinations(hands, 2) if one in motion.hands]

    figures, faults = {}, []
    for name, (limit, worse, words) in LIMITS.items():
        worst = worse(
            (each for each in readings if each.name == name), key=lambda each: each.value, default=Reading(name, 0)
        )
        figures[name] = round(max(float(worst.value), 0.0), 2) if np.isfinite(worst.value) else 0.0
        if worse(worst.value, limit) != limit and not (motion.given and name in OF_THE_PATH):
            faults.append(words.format(worst.value, culprit=worst.culprit))
    return Check(figures, (*faults, *missed_goals(scene, motion)))


def _is_pushed(motion: Motion, prop: Prop) -> bool:
    """Return whether a touch moves a prop, and not the user's own keys."""
    return prop.motion is None and bool(np.ptp(motion.poses[prop], axis=0).any())


def is_collision(found: Check) -> bool:
    """Return whether one thing runs into another."""
    return any(found.figures[name] > LIMITS[name][0] for name in COLLISIONS)
