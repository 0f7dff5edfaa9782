"""How an action wants a prop held, whatever the prop."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array
from ..scene.parts import Parts
from ..scene.prop_shape import PropShape
from .grips import GRIPS

END_LENGTH = 0.003  # metres of a prop that count as its far end

# The grips to try, and what each costs. A power grip has more pads to satisfy, so it starts cheaper.
POWER = {"large wrap": -1.0, "sphere": -0.7, "small wrap": -0.6, "tool": -0.2}
PRECISION = {"fingertips": 0.1, "disc": 0.3, "tripod": 0.0, "pinch": 0.3, "rim": 0.4, "lateral": 0.9}
ORDINARY = POWER | PRECISION
FIST = {"tool": -0.9, "small wrap": -0.7, "large wrap": -0.2}
ON_STICK = FIST | {"fingertips": 0.0, "tripod": 0.0, "pinch": 0.6}
ON_STEM = {"tripod": -0.2, "fingertips": 0.0, "pinch": 0.3, "writing": 0.0, "small wrap": 0.0}
ON_LOOP = {"hook": -0.6, "finger hook": -0.4, "small wrap": -0.8, "tool": -0.8, "tripod": 1.5, "lateral": 1.0}
ON_EAR = {"finger hook": -0.4, "tripod": 0.0, "lateral": 0.0, "pinch": 0.3}  # a loop too small for two fingers
SIDE_BY_SIDE = {"fingertips": 0.0, "large wrap": -0.3, "rim": 0.0, "tripod": 0.2, "disc": 0.4, "palm": 0.3}
BETWEEN_PALMS = SIDE_BY_SIDE | {"palm": -0.6, "edge": 0.0}  # two hands that only carry
PASSING = PRECISION | {"large wrap": 0.5}  # a hold that the hand will shift out of, so that it should not enclose
ON_OPTICS = {"large wrap": -1.0, "small wrap": -0.4, "trigger": -0.4, "fingertips": 0.2, "tripod": 0.4, "palm": 1.5}
ON_REGION = ORDINARY | {"hook": 0.3, "finger hook": 0.5}  # a place that the user chose, which may be a loop
ON_CAP = {"tripod": 0.0, "fingertips": 0.2, "disc": 0.0, "pinch": 0.5}


@dataclass(frozen=True, eq=False)
class GraspSpec:
    """An action's demands on a grasp. `affordances.objectives` applies them to one prop."""

    grips: dict[str, float]  # on the prop's body
    stick_grips: dict[str, float]  # on a stick handle
    insist: float = 2.0  # the cost of passing over a handle; below zero, the body comes first
    along: float | None = None  # where on a stick, from -0.5 at its butt to 0.5; None is nearest the balance
    clear: tuple[str, ...] = ()  # regions to keep free
    aims: tuple[tuple[Array, str, float], ...] = ()  # a direction of the hand, one of the prop, and a weight
    towards: tuple[str, float] | None = None  # shifts the grip along a direction of the prop, by a share of its reach
    across: str | None = None  # the direction of the prop along which the hand closes
    presses: Literal["index", "thumb"] | None = None
    leaves_room: bool = False  # for another hand or a mouth, by holding the nearer end
    palm_on_top: bool = False
    purposeful: bool = False  # another grasp will not do for this action
    settles: bool = False  # a flat prop is pinched up first, and slides into this grip
    pair: bool = False  # one hand on each side


def favours_palm(grips: dict[str, float]) -> bool:
    """Return whether the cheapest of some grips uses the palm."""
    return GRIPS[min(grips, key=grips.__getitem__)].uses_palm


def prop_direction(parts: Parts, name: str) -> Array:
    """Return the (3,) unit vector "forward", "up", "side", "pointing" or "screen". A leading "-" reverses it."""
    if name.startswith("-"):
        return -prop_direction(parts, name[1:])
    screen = -parts.forward if parts.traits.viewed_from_behind else parts.forward
    side = np.cross(parts.forward, parts.up)
    return {"forward": parts.forward, "up": parts.up, "side": side, "pointing": parts.pointing, "screen": screen}[name]


def far_end(prop: PropShape, parts: Parts) -> Array:
    """Return the (3,) point that the prop points with: a pen's tip, or the point of a knife."""
    if not parts.works_sideways:
        return parts.tip
    along = prop.hull @ parts.pointing
    return prop.hull[along > along.max() - END_LENGTH].mean(axis=0)
