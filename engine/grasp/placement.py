"""First guesses: thousands of grips set down across the prop, and the most promising picked out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Array, dot, frame, length, unit
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PAD_NAMES, Body, forearm
from ..hand.skinning import blend
from ..scene.prop_shape import PropShape
from .grips import GRIPS, Grip
from .objective import FORBIDDEN, IMPOSSIBLE, GraspObjective
from .surroundings import Surroundings

SITES = 700
SIZES = 6  # poses of each grip, from narrow to wide
WIDEST = 0.15
EASY_WIDTH = 0.07  # people go for the narrow way round a prop that is wider than this
UNWISHED = 3.0  # the cost of a grip that an objective does not name
SPOKESMEN = 260
DRAWN, TESTED, REACHED = 24_000, 5_000, 340  # how many placements each stage of the sieve sees


@dataclass(frozen=True, eq=False)
class Sites:
    """Places where a hand could close on the prop."""

    centres: Array  # (N, 3)
    axes: Array  # (N, 3) the line along which it would close
    widths: Array  # (N,)
    costs: Array  # (N,)


@dataclass(frozen=True, eq=False)
class Templates:
    """Each grip at each size, with its closing line along X and its centre at the origin."""

    postures: Posture  # (G * SIZES,)
    centres: Array  # (G * SIZES, S, 3) of the bulk spheres
    pads: Array  # (G * SIZES, len(PADS))


@dataclass(frozen=True, eq=False)
class Placements:
    postures: Posture
    grips: Array  # (B,) numbers in GRIPS
    costs: Array  # (B,) of the grip and the site, which solving does not change
    centres: Array  # (B, 3) where each grip is centred, in its wrist's frame

    def __add__(self, other: Placements) -> Placements:
        grips, costs = np.r_[self.grips, other.grips], np.r_[self.costs, other.costs]
        return Placements(
            Posture.join([self.postures, other.postures]), grips, costs, np.r_[self.centres, other.centres]
        )


def jaw_frames(body: Body, grip: Grip, posture: Posture, widths: Array) -> tuple[Array, Array]:
    """The (B, 3) centre and closing line of a grip's jaws, on things of the given widths."""
    transforms = linkage_of(body.model).transforms(posture)
    points = blend(transforms, body.pad_points)
    normals = unit(points - body.bulk.centres(transforms)[:, body.bulk.patches[:, 0]])
    jaws = [[PAD_NAMES.index(name) for name in jaw] for jaw in grip.jaws if jaw]
    places, facing = ([values[:, jaw].mean(axis=1) for jaw in jaws] for values in (points, normals))
    if len(jaws) == 1:
        return places[0], -unit(facing[0])
    centre = np.mean(places, axis=0) + np.mean(facing, axis=0) * widths[:, None] / 2
    return centre, unit(facing[0] - facing[1] + (places[1] - places[0]) / 0.04)


@cache
def _templates(body: Body) -> Templates:
    postures, share = [], np.linspace(0, 1, SIZES)
    for grip in GRIPS.values():
        flat = Posture(np.tile(np.eye(3), (SIZES, 1, 1)), np.zeros((SIZES, 3)), grip.pose(share))
        centre, axis = jaw_frames(body, grip, flat, grip.widths[0] + share * np.ptp(grip.widths))
        rotation = np.swapaxes(frame(axis, centre), 1, 2)
        postures.append(Posture(rotation, -(rotation @ centre[..., None])[..., 0], flat.angles))
    joined = Posture.join(postures)
    centres = body.bulk.centres(linkage_of(body.model).transforms(joined))
    pads = np.repeat([grip.pad_weights for grip in GRIPS.values()], SIZES, axis=0)
    return Templates(joined, np.ascontiguousarray(centres, np.float32), pads)


def find_sites(
    prop: PropShape, objective: GraspObjective, surroundings: Surroundings, aversion: Array, rng: np.random.Generator
) -> tuple[Sites, Sites]:
    """Sites between two opposed faces, and sites on one face. `aversion` is the objective's, painted on the field."""
    appeal = (
        prop.exposed * np.exp(-2 * objective.aversion - 1.2 * length(prop.points - objective.anchor) / objective.slack)
        + 1e-30
    )
    chosen = rng.choice(len(appeal), SITES, p=appeal / appeal.sum())
    points = prop.points[chosen]
    normals = unit(prop.field(points + 0.006 * prop.normals[chosen])[1] + 0.5 * prop.normals[chosen])

    # March inwards. Wherever there is room for a finger again, the wall behind it can be pinched.
    depths = np.arange(0.002, WIDEST + 0.012, 0.003)
    distance, outward = prop.field(points[:, None] - depths[:, None] * normals[:, None])
    free = distance > 0.0075
    site, step = np.nonzero(free[:, 1:] & ~free[:, :-1])
    opposed = -dot(outward[site, step + 1], normals[site])
    site, step, opposed = (values[opposed > 0.55] for values in (site, step + 1, opposed))
    widths = np.maximum(depths[step] - distance[site, step] / opposed, 0.002)
    far_side = points[site] - widths[:, None] * normals[site]
    costs = (objective.aversion[chosen][site] + prop.field.read(aversion, far_side)) / 2 + 4 * (1 - opposed)
    costs += (np.maximum(widths - EASY_WIDTH, 0) / 0.055) ** 2
    axes = unit(normals[site] - 0.5 * outward[site, step])
    ends = np.stack([points[site] + 0.006 * axes, far_side - 0.006 * axes])
    costs += 8 * (surroundings.height(ends) < -0.002).any(axis=0)  # one finger would have to be in the table
    face_costs = objective.aversion[chosen]
    if objective.across is not None:
        costs += 4 * (1 - np.abs(axes @ objective.across))
    if objective.outward is not None:
        face_costs = (
            face_costs
            + 3 * np.maximum(0.6 - normals @ objective.outward, 0)
            + 3 * np.maximum(normals @ surroundings.up - 0.3, 0)
        )
    # Near the table there is no room for an upright palm, so it leans over the prop's edge.
    lean = (
        rng.uniform(0.3, 1.3, (SITES, 1)) * (surroundings.height(points) < 0.04)[:, None] * surroundings.up
        if objective.outward is not None
        else 0
    )
    faces = Sites(points, unit(normals + lean), np.clip(2 * dot(points - prop.centroid, normals), 0.1, 0.4), face_costs)
    return Sites((points[site] + far_side) / 2, axes, widths, costs), faces


def _grip_cost(prop: PropShape, objective: GraspObjective, grip: Grip) -> float:
    load = prop.mass * max(1, prop.extents.max() / 0.13)  # a long thing is harder to control
    return objective.grips.get(grip.name, UNWISHED) + 0.8 * max(np.log(load / grip.heaviest), 0)


def _centres_in_wrist(templates: Posture) -> Array:
    return -np.einsum("nji,nj->ni", templates.rotation, templates.position)


def as_placements(
    prop: PropShape, body: Body, objective: GraspObjective, postures: Posture, grips: Array
) -> Placements:
    """Postures from elsewhere, each in one of the grips, priced as `place` prices its own."""
    templates = _templates(body).postures
    sizes = templates.angles.reshape(len(GRIPS), SIZES, -1)[grips]
    nearest = grips * SIZES + length(sizes - postures.angles[:, None]).argmin(axis=1)
    costs = np.array([_grip_cost(prop, objective, grip) for grip in GRIPS.values()])
    return Placements(postures, grips, costs[grips], _centres_in_wrist(templates[nearest]))


def _draw(
    prop: PropShape,
    body: Body,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    rng: np.random.Generator,
) -> tuple[Array, ...]:
    """Random templates, with the rotation and centre that put each on a site that it fits, and their costs."""
    between, faces = find_sites(prop, objective, surroundings, aversion, rng)
    fitting = []
    for number, grip in enumerate(GRIPS.values()):
        sites = between if grip.jaws[0] else faces
        fits = np.flatnonzero((sites.widths >= 0.9 * grip.widths[0]) & (sites.widths <= 1.05 * grip.widths[1]))
        if grip.name in objective.grips and len(fits):
            fitting.append((number, grip, sites, fits, _grip_cost(prop, objective, grip)))
    if not fitting:
        return ()
    shares = np.array([np.exp(-cost) * len(fits) ** 0.3 for *_, fits, cost in fitting])
    drawn = []
    for (number, grip, sites, fits, cost), share in zip(fitting, shares / shares.sum(), strict=True):
        site = rng.choice(fits, int(DRAWN * share) + 1)
        size = np.interp(sites.widths[site], (grip.widths[0], min(grip.widths[1], 0.4)), (0, SIZES - 1))
        flip = rng.choice([-1, 1], (len(site), 1)) if grip.jaws[0] else 1
        template = number * SIZES + np.rint(size).astype(int)
        drawn.append(
            (template, sites.axes[site] * flip, sites.centres[site], sites.costs[site], np.full(len(site), cost))
        )
    template, axes, centres, site_costs, grip_costs = map(np.concatenate, zip(*drawn, strict=True))
    rolls = rng.standard_normal(axes.shape)
    if objective.turned is not None:
        rolls = 0.2 * rolls + _templates(body).postures.rotation[template, 1] @ objective.turned.T
    rotation = frame(axes, rolls)
    return (
        template,
        rotation,
        centres + rotation[:, :, 1] * rng.normal(0, 0.004, (len(axes), 1)),
        site_costs,
        grip_costs,
    )


def _guess_effort(objective: GraspObjective, postures: Posture) -> Array | float:
    """The arm's discomfort depends mostly on how the hand is turned, so a few placements can speak for the rest."""
    if objective.effort is None:
        return 0.0
    few = postures[:: len(postures) // SPOKESMEN + 1]
    likeness = postures.rotation.reshape(-1, 9).astype(np.float32) @ few.rotation.reshape(-1, 9).T.astype(np.float32)
    return np.log1p(objective.effort(few))[likeness.argmax(axis=1)]


def _spread_out(order: Array, postures: Posture, grips: Array, count: int) -> Array:
    """The first `count` in order, passing over near twins and a grip that already has more than its share."""
    features = np.c_[postures.position / 0.022, postures.rotation.reshape(-1, 9) / 0.45, 10 * grips][order]
    open_, taken = np.ones(len(order), bool), np.zeros(len(GRIPS), int)
    chosen: list[int] = []
    while len(chosen) < count and open_.any():
        best = int(np.argmin(np.where(open_, np.arange(len(order)) + 3 * taken[grips[order]] ** 2, 1 << 30)))
        chosen.append(best)
        taken[grips[order[best]]] += 1
        open_ &= length(features - features[best]) > 1
    return order[chosen]


def _tried(
    prop: PropShape,
    body: Body,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    template: Array,
    rotation: Array,
    centres: Array,
) -> tuple[Array, Array]:
    """How ill each placed template fits, by some of its spheres, and the rise that takes it off the table."""
    templates, radii, pads = _templates(body), body.bulk.radii, body.bulk.patches[:, 0]
    some = np.r_[0 : pads[0] : 2, pads]
    spheres = templates.centres[:, some][template] @ np.swapaxes(rotation, 1, 2) + centres[:, None]
    rise = (
        np.clip((radii[some] - surroundings.height(spheres)).max(axis=1) - 0.003, 0, 0.015)[:, None] * surroundings.up
    )
    spheres += rise[:, None]
    clearance = prop.field(spheres)[0] - radii[some]
    stiff = np.where(body.bulk.moved_by[some, 6:].max(axis=1) > 0.5, 0.4, 1.0)  # fingers can give way; the palm cannot
    sunk = np.minimum(clearance + 0.002, 0) ** 2 + np.minimum(surroundings(spheres)[0] - radii[some] + 0.003, 0) ** 2
    weights = templates.pads[template]
    apart = dot(np.minimum(np.abs(clearance[:, -len(pads) :]), 0.025) ** 2, weights) / weights.sum(axis=1)
    touched = dot(prop.field.read(aversion, spheres[:, -len(pads) :]), weights) / weights.sum(axis=1)
    misfit = np.sqrt(sunk @ stiff) / 0.009 + np.sqrt(apart) / 0.006 + touched
    if objective.touch:
        misfit += length(spheres[:, PAD_NAMES.index(objective.touch[0]) - len(pads)] - objective.touch[1]) / 0.025
    return misfit, rise


def place(
    prop: PropShape,
    body: Body,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    rng: np.random.Generator,
    count: int,
) -> Placements | None:
    """Sieve random placements, cheapest test first. None if no grip fits the prop where an arm can go."""
    drawn = _draw(prop, body, objective, surroundings, aversion, rng)
    if not drawn:
        return None
    templates = _templates(body)
    template, rotation, centres, site_costs, grip_costs = drawn
    local = templates.postures[template]
    postures = Posture(
        rotation @ local.rotation, np.einsum("nij,nj->ni", rotation, local.position) + centres, local.angles
    )
    # A favoured grip has been drawn more often already. Its whole cost would sieve out all the others untried.
    costs = site_costs + 0.3 * grip_costs + objective.misfit(postures, centres, body.model.handedness)
    palm = postures.position[:, None] + np.einsum(
        "nij,kj->nki", postures.rotation, np.r_[body.model.joints[[0, 1, 10, 14]], forearm(body.model)[:1]]
    )
    hopeless = (surroundings.height(palm[:, :4]) < 0.008).any(axis=1) | (prop.field(palm)[0] < 0.002).any(axis=1)
    rough = costs + FORBIDDEN * hopeless + rng.gumbel(0, 0.4, len(costs))
    kept = np.argsort(rough)[: 2 * TESTED]
    guess = np.zeros(len(costs))
    guess[kept] = _guess_effort(objective, postures[kept])
    kept = kept[np.argsort((rough + guess)[kept])[:TESTED]]

    misfit, rise = _tried(prop, body, objective, surroundings, aversion, template[kept], rotation[kept], centres[kept])
    costs[kept] += misfit
    postures.position[kept] += rise

    kept = kept[np.argsort((costs + guess)[kept])[:REACHED]]
    if objective.effort:
        effort = objective.effort(postures[kept])
        if effort.min() > 2 * IMPOSSIBLE:
            return None
        costs[kept] += effort
    kept = kept[_spread_out(np.argsort(costs[kept]), postures[kept], template[kept] // SIZES, count)]
    return Placements(
        postures[kept], template[kept] // SIZES, (site_costs + grip_costs)[kept], _centres_in_wrist(local[kept])
    )
