"""How unlike a person's a solved grasp is. A cost of 1 is a thing that a viewer would notice."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, dot, transform, unit
from ..hand.joints import KNUCKLE, MIDDLE, linkage_of
from ..hand.probes import PAD_NAMES, Body, forearm
from ..hand.skinning import blend
from ..scene.prop_shape import PropShape
from .contact_problem import ContactSolution
from .grips import GRIPS
from .objective import IMPOSSIBLE, GraspObjective
from .placement import Placements
from .surroundings import Surroundings

HOPELESS = 0.0045  # a rough solution this deep does not polish out
THUMB_PAD = PAD_NAMES.index("thumb3")


def _shape(fit: ContactSolution, placed: Placements) -> Array:
    """Fingers that had to leave the grip's shape, above all into a claw, look wrong however well they touch."""
    bent = fit.posture.angles - placed.postures.angles
    claw = np.maximum(bent[:, MIDDLE] - bent[:, KNUCKLE] - 0.3, 0)
    return (bent**2).mean(axis=1) / 0.3**2 + claw.mean(axis=1) / 0.25


def _touch(fit: ContactSolution, pads: Array, facing: Array) -> Array:
    """Pads that miss the prop, or that meet it with their sides; the thumb's most of all."""
    missed, askew = np.clip(fit.gaps / 0.003 - 0.6, 0, 1), np.maximum(0.8 - facing, 0)
    return dot(2.5 * missed + askew, pads) / pads.sum(axis=1) + 1.5 * (pads * askew)[:, THUMB_PAD]


def _opposition(grips: Array, outward: Array, objective: GraspObjective, up: Array) -> Array:
    """Jaws that do not face each other pinch a corner, and a palm on top of a thing cannot lift it."""
    cost = np.zeros(len(grips))
    for number, grip in enumerate(GRIPS.values()):
        rows = grips == number
        first, second = (unit(outward[rows][:, [PAD_NAMES.index(pad) for pad in jaw]].sum(axis=1)) for jaw in grip.jaws)
        if not grip.jaws[0] and objective.outward is not None:
            cost[rows] = 4 * np.maximum(0.6 - second @ objective.outward, 0) + 5 * np.maximum(second @ up - 0.2, 0)
        elif grip.jaws[0] == ("thumb3",) and "palm" not in grip.pads:
            cost[rows] = 2.5 * np.maximum(dot(first, second) + 0.7, 0)
    return cost


def _trespass(prop: PropShape, aversion: Array, spheres: Array, radii: Array) -> Array:
    close = np.clip(1.3 - (prop.field(spheres)[0] - radii) / 0.006, 0, 1)
    disliked = prop.field.read(aversion, spheres) * close
    return disliked.sum(axis=1) / (close.sum(axis=1) + 1e-6) + 0.3 * np.where(disliked > 2, disliked, 0).max(axis=1)


def grasp_cost(
    prop: PropShape,
    body: Body,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    placed: Placements,
    fit: ContactSolution,
    pads: Array,
) -> Array:
    """(B,) costs, but for stability. Infinite for a grasp that is out of the question."""
    posture = fit.posture
    transforms = linkage_of(body.model).transforms(posture)
    spheres = body.bulk.centres(transforms)
    under_pads = spheres[:, body.bulk.patches[:, 0]]
    outward = prop.field(under_pads)[1]
    centres = posture.position + (posture.rotation @ placed.centres[..., None])[..., 0]
    arm = transform(transforms[:, 0], forearm(body.model))
    behind_wrist = np.minimum(prop.field(arm)[0], surroundings(arm)[0] + 0.03).min(axis=1)
    effort = objective.effort(posture) if objective.effort else np.zeros(len(posture))
    cost = (
        placed.costs
        + effort
        + objective.misfit(posture, centres, body.model.handedness)
        + np.sqrt(fit.cost) / 5
        + np.maximum(fit.depth - 0.002, 0) / 0.001
        + np.maximum(0.032 - behind_wrist, 0) / 0.006
        + _shape(fit, placed)
        + _touch(fit, pads, dot(unit(under_pads - blend(transforms, body.pad_points)), outward))
        + _opposition(placed.grips, outward, objective, surroundings.up)
        + _trespass(prop, aversion, spheres, body.bulk.radii)
        + (np.abs(fit.gaps[:, PAD_NAMES.index(objective.touch[0])]) / 0.008 if objective.touch else 0)
    )
    return np.where((effort < IMPOSSIBLE) & (fit.depth < HOPELESS), cost, np.inf)
