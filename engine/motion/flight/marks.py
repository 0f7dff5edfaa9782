"""Where a prop is aimed, and the arc by which it gets there."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...arrays import UP, Array, length, transform, unit
from ...errors import HandfulError
from ...hand.skeleton import Side
from ...language.plan import Step
from ...plan.flight_staging import catch_place
from ...plan.workspace import Workspace, per_workspace
from ...scene.mouths import HOLLOW, Mouth, mouth_of
from ...scene.obstacles import OFF_THE_GRID, box_around
from ...scene.surface import Surface
from .air import GRAVITY

# What a flight must do: end in a vessel, come down on a top, strike, get to a hand, or only go that way.
Purpose = Literal["into", "onto", "at", "caught", "free"]

# Adult metres.
RANGES = {"drop": 0.36, "toss": 1.15, "throw": 2.6}  # from the chest, where nothing else decides
FETCHABLE = 0.5  # the same for a prop that a later step takes up again
OTHER_RANGES = ((1, 0), (1.4, 0), (0.75, 0), (2, 0), (0.7, 1.1), (0.7, -1.1), (0.1, 1.3), (0.1, -1.3))  # ahead, aside
EDGE = 0.3  # kept from the edge of a large target
LARGE, TALL = 0.7, 0.5  # across a target that has many places, and the height from which a thin one is a wall
RISES = {"drop": 0.0, "toss": 0.42, "throw": 0.9}  # of a prop that goes straight up
HAND_TO_HAND, LEAST_LOB = 0.26, 0.13  # the rise from one hand to the other, and of any underhand toss
BETWEEN_HANDS = 0.16  # from the body's middle to where the other hand catches
LANDS_AHEAD = 0.2  # of its release, where a prop comes down that is tossed up and not caught
STEEP = 0.3  # of the level distance, by which an arc into a vessel rises over its rim
HASTE = {"drop": 1.0, "toss": 1.0, "throw": 0.62}  # the share that a flight takes of the time of the gentlest arc
TO_BE_CAUGHT = 0.85  # the least such share of one to another performer
ARC_POINTS = np.linspace(0, 0.92, 16)  # shares of an arc's time at which it is tried for obstacles


@dataclass(frozen=True, eq=False)
class Mark:
    """Where the prop's centre is to come, in the workspace."""

    spot: Array  # (3,), or for one that is `relative` the offset from the release
    purpose: Purpose
    haste: float = 1.0  # as in HASTE
    rise: float = 0.0  # the least metres by which the arc goes above its start
    spread: float = 0.0  # metres by which another try may aim elsewhere
    relative: bool = False

    def arc(self, places: Array, gravity: Array) -> tuple[Array, Array]:
        """Return the (B, 3) velocities that take a prop from (B, 3) places to the mark, and the (B,) seconds."""
        ways = np.broadcast_to(self.spot, places.shape) if self.relative else self.spot - places
        steep = (self.purpose == "into") * STEEP * length(ways[:, :2])
        rise = np.maximum(self.rise, np.where(steep > 0, ways[:, 2] + steep, 0))
        lob = (np.sqrt(2 * rise / GRAVITY) + np.sqrt(2 * np.maximum(rise - ways[:, 2], 0) / GRAVITY)) * (rise > 0)
        seconds = np.maximum(self.haste * np.sqrt(2 * length(ways) / GRAVITY), lob).clip(1e-3)
        return ways / seconds[:, None] - gravity * seconds[:, None] / 2, seconds


@per_workspace
def target_of(workspace: Workspace, name: str) -> tuple[Surface, Mouth]:
    """Return a target's surface and its mouth, however far off it is."""
    surface = Surface(workspace.targets[name].vertices, workspace.targets[name].faces)
    return surface, mouth_of(surface, np.eye(4))


def marks_for(workspace: Workspace, step: Step, side: Side, catcher: str | None, is_fetched: bool) -> list[Mark]:
    """Return the places that would do for a step, the best first.

    `catcher` is "same", "other" or "both" for the hands of its own performer that catch the prop.
    """
    performer, haste = workspace.performer, HASTE[step.action] / step.pace**0.5
    lob = LEAST_LOB * (step.action == "toss")
    if step.target:
        marks = _on_target(workspace, step, side)
        return [replace(mark, haste=haste, rise=lob) for mark in marks]
    if step.recipient is not None:
        other = workspace.scene.performers[step.recipient].moved(workspace.from_user)
        return [Mark(catch_place(other), "caught", max(haste, TO_BE_CAUGHT), lob)]
    metres = step.metres / workspace.scale if step.metres else None
    if step.action != "drop" and (step.direction == "up" or catcher):
        rise = metres or (HAND_TO_HAND if catcher == "other" else RISES[step.action] * step.pace)
        across = {"other": 2, "both": 1}.get(catcher or "", 0) * -BETWEEN_HANDS * performer.outward(side)
        offset = performer.size * (across if catcher else LANDS_AHEAD * performer.forward)
        rises = [rise] if metres else [rise, rise / 2]  # the second is for a low ceiling
        return [Mark(offset, "caught" if catcher else "free", 0.0, each, relative=True) for each in rises]
    chest, support = performer.landmark("chest"), transform(workspace.home, workspace.prop.centroid[None])[0]
    if step.action == "drop":
        return [Mark(support, "free", spread=EDGE / 10)]
    ways = {"left": performer.outward("left"), "right": performer.outward("right")}
    if step.direction not in (*ways, None, "away", "down"):
        raise HandfulError(f"A prop can be thrown up, down, left, right or away, but not {step.direction}.")
    usual = FETCHABLE if is_fetched else RANGES["toss"] / 2 if step.direction == "down" else RANGES[step.action]
    spot = chest + RANGES["drop"] * performer.size * performer.forward * (step.direction in ways or bool(metres))
    spot = spot + (metres or usual * performer.size) * ways.get(step.direction or "", performer.forward)
    return [Mark(np.r_[spot[:2], support[2]], "free", haste, lob, spread=0.0 if metres else EDGE / 4)]


def _on_target(workspace: Workspace, step: Step, side: Side) -> list[Mark]:
    name, prop, performer = str(step.target), workspace.prop, workspace.performer
    (surface, mouth), radius = target_of(workspace, name), float(np.median(prop.extents) / 2)
    fits = mouth.depth > HOLLOW and radius < mouth.radius
    if step.into and not fits:
        why = "is too large for" if mouth.depth > HOLLOW else "finds no opening at the top of"
        raise HandfulError(f"'{workspace.handled.name}' {why} '{name}', so aim it at or onto that.")
    if fits and (step.into or step.action != "throw"):
        return [Mark(mouth.centre, "into", spread=(mouth.radius - radius) / 3)]
    low, high = box_around(surface.vertices)
    sizes, middle = (high - low) / performer.size, (low + high) / 2
    is_wall = sizes[2] > max(TALL, 2 * sizes[:2].min()) and step.action != "drop"
    strikes = is_wall or (step.action == "throw" and length(sizes[:2]) < LARGE)
    axes = RANGES[step.action] * performer.size * np.array([performer.forward, performer.outward(side)])
    inner = np.maximum((high - low) / 2 - EDGE * performer.size, 0)
    if step.action == "drop":  # as near as it will lie
        inner = np.maximum((high - low) / 2 - prop.extents.max() - EDGE / 4 * performer.size, 0)
    wanted = np.clip(performer.landmark("chest") + OTHER_RANGES @ axes, middle - inner, middle + inner)
    wanted = wanted[np.sort(np.unique(wanted.round(2), axis=0, return_index=True)[1])]
    if strikes:
        return [Mark(spot, "at", spread=float(np.median(high - low)) / 8) for spot in wanted]
    above = np.c_[wanted[:, :2], np.full(len(wanted), high[2] + radius)] + OFF_THE_GRID
    drops = np.nan_to_num(surface.ray(above, -UP), posinf=radius)
    spread = min(float((high - low)[:2].min()), EDGE) / 6
    return [Mark(spot, "onto", spread=spread) for spot in above - (drops - radius)[:, None] * UP]


def is_open(workspace: Workspace, mark: Mark, place: Array, gravity: Array, target: str | None) -> bool:
    """Return whether no scenery but the target lies on the arc from a (3,) place to a mark."""
    if mark.purpose == "free" and not mark.relative:
        return True
    (velocity,), (seconds,) = mark.arc(place[None], gravity)
    times = seconds * ARC_POINTS[:, None]
    points = place + times * velocity + times**2 / 2 * gravity
    points += workspace.prop.extents.min() / 2 * unit(points - (points[0] + points[-1]) / 2) * mark.relative
    scenery = workspace.scenery.within(*box_around(points, EDGE / 10))
    scenery = scenery.only((np.array(scenery.names, object) != target)[scenery.owners]) if scenery else scenery
    return not scenery.crossings(points[:-1], points[1:])[0].any()
