"""A door's lever or knob, which turns before the door moves and springs back as it goes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, unit
from ...maths.easing import ease
from ...scene.joint import Joint
from .travel import Travel

TURN = np.radians(32)  # that frees the latch
TURN_SECONDS, RETURN_SECONDS = 0.38, 0.45
HELD_DOWN = 0.3  # seconds for which it stays turned once the door is moving
DOWNWARDS = 0.3  # the least downward share of a lever's motion, for that to be the way that it turns
SHUT_WITHIN = np.radians(3)


@dataclass(frozen=True, eq=False)
class Lever:
    links: tuple[int, ...]
    joint: Joint  # in the prop's space
    angle: float  # radians; 0 if this step leaves it alone

    @staticmethod
    def of(travel: Travel) -> Lever | None:
        step, workspace = travel.step, travel.workspace
        if not (links := step.mechanism.lever) or links[0] >= len(workspace.handled.links):
            return None
        given, own = workspace.handled.links[links[0]], step.mechanism.links[links[0]]
        if given.name != own.name or not given.joint:  # another step has made it a prop of its own
            return None
        joint = given.joint.moved(workspace.from_user)
        rise = unit(np.cross(joint.axis, travel.holds[0].centre - joint.pivot))[2]
        sign = -np.sign(rise) if abs(rise) > DOWNWARDS else np.sign(joint.opened) or 1.0
        if (joint.high if sign > 0 else -joint.low) < SHUT_WITHIN:
            sign = -sign
        is_latched = abs(step.start - step.mechanism.joint.shut) < SHUT_WITHIN
        return Lever(links, joint, float(np.clip(sign * TURN, joint.low, joint.high)) * is_latched)

    def motions(self, seconds: Array) -> Array:
        """Return its (T, 4, 4) motions on the door, at seconds from when it begins to turn."""
        released = TURN_SECONDS + HELD_DOWN
        return self.joint.motion(
            self.angle * (ease(seconds, 0, TURN_SECONDS) - ease(seconds, released, released + RETURN_SECONDS))
        )
