"""The cost that ranks solved grasps by how natural they look. A cost of 1 is a flaw that a viewer would notice."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, transform, unit
from ..hand.joints import KNUCKLE, MIDDLE, linkage_of
from ..hand.probes import PAD_NAMES, HandBody, forearm
from ..hand.skinning import blend
from ..scene.prop_shape import PropShape
from .contact_problem import ContactSolution
from .grips import GRIPS
from .objective import IMPOSSIBLE, GraspObjective
from .placement import Placements
from .surroundings import Surroundings

DEEPEST_ROUGH = 0.0045  # metres; polishing cannot clear a rough solution that has sunk further
THUMB_PAD = PAD_NAMES.index("thumb3")


@dataclass(frozen=True)
class CostSettings:
    """The terms of `grasp_cost`. A scale is the amount that costs 1, and a tolerance the amount that is free."""

    bend_scale: float = 0.3  # radians from the grip's pose, as a root mean square over the hinges
    claw_tolerance: float = 0.3  # radians that a middle joint may bend further than its knuckle did
    claw_scale: float = 0.25  # radians
    straight_from: float = 0.62  # radians; fingers look stiff if their middle joints bend less than this on average
    straight_scale: float = 0.35  # radians
    gap_scale: float = 0.003  # metres over which a pad goes from touching to missing
    gap_tolerance: float = 0.6  # in gap scales
    facing_cosine: float = 0.8  # a pad that faces the surface this squarely is flat on it
    missed_pads: float = 2.5  # if every pad misses
    thumb_askew: float = 1.5  # extra for a thumb that touches with its side, which shows most
    off_side: float = 4.0  # per unit of cosine, for one of two hands that presses off its own side
    side_cosine: float = 0.6  # the tolerance for that
    on_top: float = 5.0  # per unit of cosine, for one that presses on the top
    top_cosine: float = 0.2  # the tolerance for that
    unopposed: float = 2.5  # per unit of cosine, for a thumb and fingers that do not face each other
    opposed_cosine: float = 0.7  # the tolerance for that
    touch_reach: float = 1.3  # in fades: a sphere further off than this does not touch
    touch_fade: float = 0.006  # metres
    worst_aversion: float = 0.3  # the share of the worst touch that is added to the mean
    strong_aversion: float = 2.0  # the aversion above which it is
    residual_scale: float = 5.0  # millimetres of the contact solver's residual
    depth_tolerance: float = 0.002  # metres, which polishing clears
    depth_scale: float = 0.001  # metres
    forearm_radius: float = 0.032  # metres
    forearm_scale: float = 0.006  # metres of the forearm in the prop
    forearm_give: float = 0.03  # metres by which the arm can swing clear of the surroundings
    button_scale: float = 0.008  # metres from a pad to its button


SETTINGS = CostSettings()


def _pose_cost(fit: ContactSolution, placed: Placements) -> Array:
    """Return the (B,) cost of fingers that left the grip's pose, above all for a claw, and of straight ones."""
    bent = fit.posture.angles - placed.postures.angles
    claw = np.maximum(bent[:, MIDDLE] - bent[:, KNUCKLE] - SETTINGS.claw_tolerance, 0)
    straight = np.maximum(SETTINGS.straight_from - fit.posture.angles[:, MIDDLE].mean(axis=1), 0)
    return (
        (bent**2).mean(axis=1) / SETTINGS.bend_scale**2
        + claw.mean(axis=1) / SETTINGS.claw_scale
        + straight / SETTINGS.straight_scale
    )


def _pad_cost(fit: ContactSolution, pads: Array, facing: Array) -> Array:
    """Return the (B,) cost of pads that miss the prop or lie askew. `facing` is each pad's (B, pads) cosine to it."""
    missed = np.clip(fit.gaps / SETTINGS.gap_scale - SETTINGS.gap_tolerance, 0, 1)
    askew = np.maximum(SETTINGS.facing_cosine - facing, 0)
    mean = dot(SETTINGS.missed_pads * missed + askew, pads) / pads.sum(axis=1)
    return mean + SETTINGS.thumb_askew * (pads * askew)[:, THUMB_PAD]


def _opposition_cost(grips: Array, outward: Array, objective: GraspObjective, up: Array) -> Array:
    """Return the (B,) cost of jaws that pinch a corner, or of a palm that presses where it cannot lift.

    `outward` is the prop's (B, pads, 3) normal under each pad.
    """
    cost = np.zeros(len(grips))
    for number, grip in enumerate(GRIPS.values()):
        rows = grips == number
        first, second = (unit(outward[rows][:, [PAD_NAMES.index(pad) for pad in jaw]].sum(axis=1)) for jaw in grip.jaws)
        if not grip.jaws[0] and objective.outward is not None:
            cost[rows] = SETTINGS.off_side * np.maximum(SETTINGS.side_cosine - second @ objective.outward, 0)
            cost[rows] += SETTINGS.on_top * np.maximum(second @ up - SETTINGS.top_cosine, 0)
        elif grip.jaws[0] == ("thumb3",) and not grip.uses_palm:
            cost[rows] = SETTINGS.unopposed * np.maximum(dot(first, second) + SETTINGS.opposed_cosine, 0)
    return cost


def _aversion_cost(prop: PropShape, aversion: Array, spheres: Array, radii: Array) -> Array:
    """Return the (B,) cost of the aversion that (B, S, 3) spheres touch. `aversion` is painted on the prop's field."""
    close = np.clip(SETTINGS.touch_reach - (prop.field(spheres)[0] - radii) / SETTINGS.touch_fade, 0, 1)
    disliked = prop.field.read(aversion, spheres) * close
    worst = np.where(disliked > SETTINGS.strong_aversion, disliked, 0).max(axis=1)
    return disliked.sum(axis=1) / (close.sum(axis=1) + 1e-6) + SETTINGS.worst_aversion * worst


def grasp_cost(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    placed: Placements,
    fit: ContactSolution,
    pads: Array,
) -> Array:
    """Return the (B,) costs of roughly solved placements, without the cost of their stability.

    A grasp that no arm can take, or that has sunk too deep, costs infinity.
    """
    posture = fit.posture
    transforms = linkage_of(body.model).transforms(posture)
    spheres = body.bulk.centres(transforms)
    under_pads = spheres[:, body.bulk.patches[:, 0]]
    outward = prop.field(under_pads)[1]
    centres = posture.position + (posture.rotation @ placed.centres[..., None])[..., 0]
    arm = transform(transforms[:, 0], forearm(body.model))
    behind_wrist = np.minimum(prop.field(arm)[0], surroundings.distance(arm) + SETTINGS.forearm_give).min(axis=1)
    effort = objective.effort(posture) if objective.effort else np.zeros(len(posture))
    cost = (
        placed.costs
        + effort
        + objective.misfit(posture, centres, body.model.handedness)
        + np.sqrt(fit.cost) / SETTINGS.residual_scale
        + np.maximum(fit.depth - SETTINGS.depth_tolerance, 0) / SETTINGS.depth_scale
        + np.maximum(SETTINGS.forearm_radius - behind_wrist, 0) / SETTINGS.forearm_scale
        + _pose_cost(fit, placed)
        + objective.hollowness(fit.gaps, surroundings)
        + _pad_cost(fit, pads, dot(unit(under_pads - blend(transforms, body.pad_points)), outward))
        + _opposition_cost(placed.grips, outward, objective, surroundings.up)
        + _aversion_cost(prop, aversion, spheres, body.bulk.radii)
        + (np.abs(fit.gaps[:, PAD_NAMES.index(objective.touch[0])]) / SETTINGS.button_scale if objective.touch else 0)
    )
    return np.where((effort < IMPOSSIBLE) & (fit.depth < DEEPEST_ROUGH), cost, np.inf)
