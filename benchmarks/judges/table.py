"""Which judge has each action, and what is asked of every clip."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from . import carrying, face, handiwork, tools, vessels
from .handles import expect_handle, has_handle
from .motion import Motion
from .verdict import Unseen, Verdict

HEAVY = 0.0033  # cubic metres of hull: a kilogram, at the density of an average household thing
WIDE = 0.13  # metres, in two directions: more than one hand spans


@dataclass(frozen=True)
class Rule:
    judge: Callable[[Motion, Verdict], None]
    needs: tuple[str, ...] = ()  # labels
    two_hands: bool = False
    keeps: bool = True  # the clip ends with the prop in the hand


VESSEL, POINTED, TOOL = ("up", "opening", "tip"), ("tip", "forward"), ("tip", "forward", "handle")
RULES = {
    "lift": Rule(carrying.lift),
    "hold": Rule(carrying.lift),
    "grab": Rule(carrying.grab),
    "put down": Rule(carrying.put_down, keeps=False),
    "place": Rule(carrying.put_down, keeps=False),
    "pass": Rule(carrying.pass_on),
    "offhand": Rule(carrying.offhand, two_hands=True),
    "inspect": Rule(carrying.inspect),
    "shake": Rule(carrying.shake),
    "drink": Rule(vessels.drink, VESSEL),
    "toast": Rule(vessels.toast, VESSEL),
    "pour": Rule(vessels.pour, VESSEL),
    "open": Rule(vessels.open_cap, VESSEL, two_hands=True),
    "cook": Rule(vessels.cook, (*VESSEL, "handle")),
    "use hammer": Rule(tools.hammer, TOOL),
    "use mouse": Rule(tools.mouse, POINTED),
    "use drill": Rule(tools.drill, TOOL),
    "chop": Rule(tools.chop, TOOL),
    "peel": Rule(tools.peel, TOOL, two_hands=True),
    "stir": Rule(tools.stir, POINTED),
    "write": Rule(tools.write, POINTED),
    "screw": Rule(tools.screw, POINTED),
    "switch on": Rule(tools.switch_on, POINTED),
    "eat": Rule(face.eat),
    "brush": Rule(face.brush, TOOL),
    "call": Rule(face.call, (*POINTED, "up")),
    "use headphones": Rule(face.wear, ("tip", "up"), two_hands=True),
    "wear": Rule(face.wear, ("tip", "up"), two_hands=True),
    "see": Rule(face.see, (*POINTED, "up"), two_hands=True),
    "take a picture": Rule(face.photograph, (*POINTED, "up"), two_hands=True),
    "browse": Rule(handiwork.thumbs, two_hands=True),
    "play": Rule(handiwork.thumbs, two_hands=True),
    "clean": Rule(handiwork.clean, two_hands=True),
}


def judge_clip(motion: Motion, action: str) -> tuple[list[str], list[str] | None]:
    """Why the clip does not show the action, and why the grasp is wrong for it: None if the prop has no handle."""
    rule, verdict = RULES[action], Verdict()
    verdict.expect(not motion.hands_on[0], "it does not open with a reach")
    verdict.expect(motion.hands_on[-1] or not rule.keeps, "it does not end with the prop in the hand")
    if len(motion.hands) == 2 and not rule.two_hands:
        verdict.expect((motion.hands_on == 2).any() and _takes_two(motion), "there is a needless second hand")
    with suppress(Unseen):
        missing = [name for name in rule.needs if name not in motion.label]
        verdict.require(not missing, f"it cannot be judged without labels for: {', '.join(missing)}")
        rule.judge(motion, verdict)
    if not has_handle(motion.label):
        return verdict.reasons, None
    grasp = Verdict(frame=verdict.frame)
    with suppress(Unseen):
        expect_handle(motion, grasp)
    return verdict.reasons, grasp.reasons


def _takes_two(motion: Motion) -> bool:
    """Whether the prop is heavy, or is wide and has no handle."""
    axes = np.linalg.eigh(np.cov(motion.surface.T))[1]
    wide = np.median(np.ptp(motion.surface @ axes, axis=0)) > WIDE
    return bool(motion.hull.volume > HEAVY or (wide and not has_handle(motion.label)))
