"""Touching a thing without a grasp: one step's segments."""

from __future__ import annotations

import numpy as np

from ...arrays import transform
from ...errors import HandfulError
from ...hand.skeleton import SIDES, Side, other_side
from ...language.plan import Step
from ...plan.touch_actions import STYLES
from ...plan.touch_places import LARGE
from ...request import HandChoice
from ...scene.obstacles import box_around
from ...scene.performer import EASY_REACH
from ..builder import MotionBuilder
from ..scripted.source import ScriptedSource
from .gesture import Gesture
from .pointing import point
from .shoving import shove
from .strikes import strike
from .strokes import feel, lean, wipe
from .switches import flick, flip_part, press_part
from .typist import type_on

GESTURES = {"flip": flick, "wipe": wipe, "feel": feel, "lean": lean, "shove": shove, "point": point, "type": type_on}
AMOUNTS = {
    "share": "a share of a range",
    "degrees": "an angle",
    "metres": "a distance",
    "direction": "a direction",
    "text": "a text",
    "target": "a second object",
}
LARGEST_BUTTON = 0.3  # metres along the longest side of a part that gives way under a finger
LEFT_FROM = 0.1  # adult metres to the left of the body's middle, from which the left hand is the nearer
OTHER_HAND_EVERY = 2  # attempts, of which one is made with the other hand


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add the first of some steps to the source's builder."""
    builder, step = source.builder, steps[0]
    for field, words in AMOUNTS.items():
        if getattr(step, field) is not None and field not in STYLES[step.action].amounts:
            raise HandfulError(f'"{step.action.capitalize()}" cannot be done with {words}, so leave that out.')
    spare = source.spare_seconds * (step is source.roomiest)
    source.spare_seconds -= spare
    gesture = Gesture(builder, step, _sides(builder, step, hand), spare, repeats=len(steps) > 1)
    builder.preferred = gesture.sides[0]

    joint, size = builder.workspace.handled.joint, builder.workspace.prop.extents.max()
    if joint and step.action == "flip":
        flip_part(gesture, joint)
    elif joint and step.action in ("press", "tap") and size < LARGEST_BUTTON:
        press_part(gesture, joint)
    else:
        GESTURES.get(step.action, strike)(gesture)


def _sides(builder: MotionBuilder, step: Step, hand: HandChoice) -> tuple[Side, ...]:
    """Return the hands that touch: those that are named, or else the nearer of those that are free."""
    workspace, free = builder.workspace, [side for side in builder.free_sides() if side not in builder.grasps]
    if builder.grasps and not step.hand:  # an earlier step named the hand that now holds the prop
        hand = "auto"
    if step.action == "type" and hand != "both" and hand != "auto":
        raise HandfulError("Typing takes both hands, so name neither.")
    named = SIDES if hand == "both" or step.action == "type" else tuple(side for side in SIDES if side == hand)
    if not free or any(side not in free for side in named):
        which = (
            "Both hands are needed"
            if len(named) > 1
            else f"The {named[0]} hand is needed"
            if named
            else "A hand is needed"
        )
        raise HandfulError(f"{which} to {step.action} '{workspace.handled.name}', so put down what is held first.")
    if named:
        return named
    performer, outline = workspace.performer, transform(builder.pose, workspace.prop.outline)
    is_table = outline[:, 2].max() < performer.landmark("chest")[2] and np.ptp(outline[:, :2], axis=0).max() > LARGE
    if step.action == "lean" and is_table and len(free) > 1 and builder.setbacks < OTHER_HAND_EVERY:
        return SIDES
    if builder.preferred in free or len(free) == 1:
        return (free[0],)
    place = np.clip(performer.position + performer.size * EASY_REACH * performer.forward, *box_around(outline))
    side: Side = (
        "left" if (place - performer.position) @ performer.outward("left") > LEFT_FROM * performer.size else "right"
    )
    return (other_side(side) if builder.setbacks % OTHER_HAND_EVERY else side,)
