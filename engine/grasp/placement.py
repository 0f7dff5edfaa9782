"""First guesses at a grasp: thousands of grips are placed on the prop at random, and filtered down to a few.

Lengths are in metres, and costs in the unit of `grasp_cost`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, frame, length, unit
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PAD_NAMES, HandBody, forearm
from ..hand.skinning import blend
from ..scene.prop_shape import PropShape
from .grips import GRIPS, Grip
from .objective import FORBIDDEN, IMPOSSIBLE, GraspObjective
from .sites import WIDEST_FACE, find_sites
from .surroundings import Surroundings

SIZES = 6  # poses of each grip, from narrow to wide
UNLISTED_GRIP = 3.0  # the cost of a grip that an objective does not name
EFFORT_SAMPLES = 260  # placements whose effort is computed, to estimate that of the rest
DRAWN, TESTED, REACHED = 24_000, 5_000, 340  # placements that are sampled, tested for fit, and tested for the arm
BLOCK = 1_000  # placements that are worked on at once, so that their arrays stay in the processor's cache
JAW_LEVER = 0.04  # the gap between two jaws that counts as much as one's normal, towards their closing line

# Sampling grips.
HANDY_LENGTH = 0.13  # a longer prop counts as heavier in proportion, since it is harder to control
NARROW_MARGIN, WIDE_MARGIN = 0.9, 1.05  # factors on the range of widths that a grip is tried on
SITE_COUNT_POWER = 0.3  # a grip that fits more sites is sampled more, but far less than in proportion
ROLL_NOISE = 0.2  # radians, about a wrist rotation that is known
SHIFT_NOISE = 0.004  # of a grip's centre, towards the palm and away

# Placing near given hands.
VARIANTS, VARIANTS_REACHED = 1_500, 120  # placements that are sampled round a batch of hands, and tested for the arm
NEAR_MARGIN = 1.25  # a factor on a grip's range of widths, since a hand's opening only hints at what it holds
THIN_MARGIN = 0.004  # taken off the least of them, since a flat handle may be pinched by its thin side
VARIANT_TURNS = np.array([0.15, 0.15, 0.3])  # radians of noise about the wrist's axes; most about the thumb's
VARIANT_SHIFT = 0.008  # of noise on a grip's centre
VARIANT_SIZES = 0.7  # of noise on its size, in steps of SIZES

# Filtering.
JOINT_HEIGHT, JOINT_GAP = 0.008, 0.002  # the least from the palm's joints to the table, and to the prop
RANK_NOISE = 0.4  # so that some costlier placements are tested too
TABLE_GIVE = 0.003  # the depth in the surroundings that solving easily clears
MOST_RISE = 0.015  # that a placement is lifted off the table
PROP_GIVE = 0.002  # the depth in the prop that solving easily clears
ON_FINGER = 0.5  # the share of a sphere that a hinge must carry for it to count as a finger's
FURTHEST_PAD = 0.025  # a pad that is further off costs no more
TWIN_DISTANCE = 0.022  # placements of one grip that are nearer than this are duplicates
TWIN_ROTATION = 0.45  # the same between rotation matrices, which is about 18 degrees
REPEAT_RANKS = 3  # places in the ranking that a grip loses, times the square of its uses


@dataclass(frozen=True)
class PlacementCosts:
    """The terms that rank placements. A scale is the distance that costs 1."""

    overload: float = 0.8  # per e-fold by which the load is over a grip's heaviest
    grip_share: float = 0.3  # of a grip's cost while filtering; the whole would filter out all but the favourite
    sunk_finger: float = 0.4  # the weight of a sunk finger, which can give way, against the palm's 1
    depth_scale: float = 0.009  # of spheres that have sunk in
    gap_scale: float = 0.006  # of pads from the surface
    button_scale: float = 0.025  # from a pad to its button
    handicap: float = 0.6  # the share of a grip's least misfit that is forgiven, since a wrap fits loosely until solved
    departure_scale: float = 0.05  # of the wrist from the hand that a placement is a variant of


COSTS = PlacementCosts()


@dataclass(frozen=True, eq=False)
class Templates:
    """Each grip at each size, with its closing line along X and its centre at the origin."""

    postures: Posture  # (G * SIZES,)
    centres: Array  # (G * SIZES, S, 3) of the bulk spheres
    pads: Array  # (G * SIZES, len(PADS))


@dataclass(frozen=True, eq=False)
class Placements:
    """A batch of B unsolved hands in the prop's space."""

    postures: Posture
    grips: Array  # (B,) numbers in GRIPS
    costs: Array  # (B,) of the grip and the site, which solving does not change
    centres: Array  # (B, 3) where each grip is centred, in its wrist's frame

    def __getitem__(self, rows: Array) -> Placements:
        return Placements(self.postures[rows], self.grips[rows], self.costs[rows], self.centres[rows])

    def __add__(self, other: Placements) -> Placements:
        grips, costs = np.r_[self.grips, other.grips], np.r_[self.costs, other.costs]
        return Placements(
            Posture.join([self.postures, other.postures]), grips, costs, np.r_[self.centres, other.centres]
        )


def jaw_frames(body: HandBody, grip: Grip, posture: Posture, widths: Array) -> tuple[Array, Array]:
    """Return the (B, 3) centres and (B, 3) unit closing lines of a grip's jaws, on objects of (B,) widths."""
    transforms = linkage_of(body.model).transforms(posture)
    points = blend(transforms, body.pad_points)
    normals = unit(points - body.bulk.centres(transforms)[:, body.bulk.patches[:, 0]])
    jaws = [[PAD_NAMES.index(name) for name in jaw] for jaw in grip.jaws if jaw]
    places, facing = ([values[:, jaw].mean(axis=1) for jaw in jaws] for values in (points, normals))
    if len(jaws) == 1:
        return places[0], -unit(facing[0])
    centre = np.mean(places, axis=0) + np.mean(facing, axis=0) * widths[:, None] / 2
    return centre, unit(facing[0] - facing[1] + (places[1] - places[0]) / JAW_LEVER)


@cache
def _templates(body: HandBody) -> Templates:
    """Return the templates of every grip for one hand model."""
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


def _grip_cost(prop: PropShape, objective: GraspObjective, grip: Grip) -> float:
    """Return the objective's cost for a grip, plus that of a prop that is too heavy for it."""
    load = prop.mass * max(1, prop.extents.max() / HANDY_LENGTH)
    return objective.grips.get(grip.name, UNLISTED_GRIP) + COSTS.overload * max(np.log(load / grip.heaviest), 0)


def _centres_in_wrist(templates: Posture) -> Array:
    """Return the (B, 3) centre of each template's grip, in its wrist's frame."""
    return -np.einsum("nji,nj->ni", templates.rotation, templates.position)


def as_placements(
    prop: PropShape, body: HandBody, objective: GraspObjective, postures: Posture, grips: Array
) -> Placements:
    """Return given postures as placements of (B,) indices in GRIPS, with those grips' costs."""
    templates = _templates(body).postures
    sizes = templates.angles.reshape(len(GRIPS), SIZES, -1)[grips]
    nearest = grips * SIZES + length(sizes - postures.angles[:, None]).argmin(axis=1)
    costs = np.array([_grip_cost(prop, objective, grip) for grip in GRIPS.values()])
    return Placements(postures, grips, costs[grips], _centres_in_wrist(templates[nearest]))


def promising(body: HandBody, objective: GraspObjective, placed: Placements) -> Array:
    """Return the (B,) indices of placements, in the order of their costs with the objective's misfit and effort."""
    postures = placed.postures
    centres = postures.position + dot(postures.rotation, placed.centres[:, None])
    costs = placed.costs + objective.misfit(postures, centres, body.model.handedness)
    return np.argsort(costs + objective.effort(postures) if objective.effort else costs)


def _sample_placements(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    rng: np.random.Generator,
    count: int,
) -> tuple[Array, ...]:
    """Put about `count` random templates on sites that they fit, or return () if none fits.

    Returns the (B,) template indices, (B, 3, 3) rotations, (B, 3) centres, (B,) site costs and (B,) grip costs.
    """
    between, faces = find_sites(prop, objective, surroundings, aversion, rng)
    fitting = []
    for number, grip in enumerate(GRIPS.values()):
        sites = between if grip.jaws[0] else faces
        fits = np.flatnonzero(
            (sites.widths >= NARROW_MARGIN * grip.widths[0]) & (sites.widths <= WIDE_MARGIN * grip.widths[1])
        )
        if grip.name in objective.grips and len(fits):
            fitting.append((number, grip, sites, fits, _grip_cost(prop, objective, grip)))
    if not fitting:
        return ()
    shares = np.array([np.exp(-cost) * len(fits) ** SITE_COUNT_POWER for *_, fits, cost in fitting])
    drawn = []
    for (number, grip, sites, fits, cost), share in zip(fitting, shares / shares.sum(), strict=True):
        site = rng.choice(fits, int(count * share) + 1)
        size = np.interp(sites.widths[site], (grip.widths[0], min(grip.widths[1], WIDEST_FACE)), (0, SIZES - 1))
        flip = rng.choice([-1, 1], (len(site), 1)) if grip.jaws[0] else 1
        template = number * SIZES + np.rint(size).astype(int)
        drawn.append(
            (template, sites.axes[site] * flip, sites.centres[site], sites.costs[site], np.full(len(site), cost))
        )
    template, axes, centres, site_costs, grip_costs = map(np.concatenate, zip(*drawn, strict=True))
    rolls = rng.standard_normal(axes.shape)
    if objective.turned is not None:
        rolls = ROLL_NOISE * rolls + _templates(body).postures.rotation[template, 1] @ objective.turned.T
    rotation = frame(axes, rolls)
    return (
        template,
        rotation,
        centres + rotation[:, :, 1] * rng.normal(0, SHIFT_NOISE, (len(axes), 1)),
        site_costs,
        grip_costs,
    )


def _estimate_effort(objective: GraspObjective, postures: Posture, samples: int) -> Array | float:
    """Return the (B,) log of one plus the arm's effort, from the sampled posture with the nearest rotation."""
    if objective.effort is None:
        return 0.0
    few = postures[:: len(postures) // samples + 1]
    rotations, sampled = (each.rotation.reshape(-1, 9).astype(np.float32) for each in (postures, few))
    nearest = np.concatenate([(block @ sampled.T).argmax(axis=1) for block in _blocks(rotations)])
    return np.log1p(objective.effort(few))[nearest]


def _blocks(values: Array) -> list[Array]:
    return np.split(values, range(BLOCK, len(values), BLOCK))


def _pick_diverse(order: Array, postures: Posture, grips: Array, count: int) -> Array:
    """Return up to `count` indices from the front of `order`, without duplicates or too many of one grip."""
    postures, grips = postures[order], grips[order]
    features = np.c_[postures.position / TWIN_DISTANCE, postures.rotation.reshape(-1, 9) / TWIN_ROTATION]
    open_, taken = np.ones(len(order), bool), np.zeros(len(GRIPS), int)
    chosen: list[int] = []
    while len(chosen) < count and open_.any():
        best = int(np.argmin(np.where(open_, np.arange(len(order)) + REPEAT_RANKS * taken[grips] ** 2, 1 << 30)))
        chosen.append(best)
        taken[grips[best]] += 1
        open_ &= (length(features - features[best]) > 1) | (grips != grips[best])
    return order[chosen]


def _test_fit(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    template: Array,
    rotation: Array,
    centres: Array,
) -> tuple[Array, Array]:
    """Return each placed template's (B,) cost of fitting badly, and the (B, 3) shift that lifts it off the table.

    Only the pads and every second bulk sphere are tested.
    """
    templates, radii, pads = _templates(body), body.bulk.radii, body.bulk.patches[:, 0]
    some = np.r_[0 : pads[0] : 2, pads]
    spheres = np.empty((3, len(template), len(some)))  # coordinate by coordinate, which numpy works through faster
    np.matmul(rotation, np.swapaxes(templates.centres[:, some], 1, 2)[template], out=np.swapaxes(spheres, 0, 1))
    spheres = np.moveaxis(spheres, 0, 2)
    spheres += centres[:, None]
    lowest = (radii[some] - surroundings.height(spheres)).max(axis=1)
    rise = np.clip(lowest - TABLE_GIVE, 0, MOST_RISE)[:, None] * surroundings.up
    spheres += rise[:, None]
    clearance = prop.field(spheres)[0] - radii[some]
    stiff = np.where(body.bulk.moved_by[some, 6:].max(axis=1) > ON_FINGER, COSTS.sunk_finger, 1.0)
    sunk = (
        np.minimum(clearance + PROP_GIVE, 0) ** 2
        + np.minimum(surroundings.distance(spheres) - radii[some] + TABLE_GIVE, 0) ** 2
    )
    weights = templates.pads[template]
    apart = dot(np.minimum(np.abs(clearance[:, -len(pads) :]), FURTHEST_PAD) ** 2, weights) / weights.sum(axis=1)
    touched = dot(prop.field.read(aversion, spheres[:, -len(pads) :]), weights) / weights.sum(axis=1)
    misfit = np.sqrt(sunk @ stiff) / COSTS.depth_scale + np.sqrt(apart) / COSTS.gap_scale + touched
    misfit += objective.hollowness(clearance[:, -len(pads) :], surroundings)
    if objective.touch:
        misfit += (
            length(spheres[:, PAD_NAMES.index(objective.touch[0]) - len(pads)] - objective.touch[1])
            / COSTS.button_scale
        )
    return misfit, rise


def _fit(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    template: Array,
    rotation: Array,
    centres: Array,
) -> tuple[Array, Array]:
    """Return `_test_fit` for any number of placements, with each grip's handicap taken off its costs."""
    blocks = zip(*map(_blocks, (template, rotation, centres)))
    tested = (_test_fit(prop, body, objective, surroundings, aversion, *block) for block in blocks)
    misfit, rise = map(np.concatenate, zip(*tested))
    least = np.full(len(GRIPS), np.inf)
    np.minimum.at(least, template // SIZES, misfit)
    return misfit - COSTS.handicap * least[template // SIZES], rise


def place_near(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    rng: np.random.Generator,
    hands: Placements,
    widths: Array,
    count: int,
) -> tuple[Array, Placements] | None:
    """Return up to `count` placements of the objective's grips, each where one of `hands` holds and turned as it is.

    With them come the (B,) rows of those hands. `widths` are those of what they hold; None means that no grip fits any.
    """
    templates, listed = _templates(body), list(GRIPS.values())
    spans = np.array([(grip.widths[0], min(grip.widths[1], WIDEST_FACE)) for grip in listed])
    one_jaw = np.array([not grip.jaws[0] for grip in listed])
    grip_costs = np.array([_grip_cost(prop, objective, grip) for grip in listed])
    fits = (widths[:, None] >= spans[:, 0] / NEAR_MARGIN - THIN_MARGIN) & (widths[:, None] <= NEAR_MARGIN * spans[:, 1])
    fits &= np.isin(list(GRIPS), list(objective.grips)) & (one_jaw == one_jaw[hands.grips, None])
    if not fits.any():
        return None
    odds = (fits * np.exp(-grip_costs)).ravel()
    rows, grips = np.divmod(rng.choice(len(odds), VARIANTS, p=odds / odds.sum()), len(GRIPS))
    size = (SIZES - 1) * (widths[rows] - spans[grips, 0]) / np.ptp(spans, axis=1)[grips]
    template = grips * SIZES + np.rint(rng.normal(size, VARIANT_SIZES)).clip(0, SIZES - 1).astype(int)
    given, local = hands.postures[rows], templates.postures[template]
    wrists = given.rotation @ Rotation.from_rotvec(rng.normal(0, VARIANT_TURNS, (VARIANTS, 3))).as_matrix()
    centres = rng.normal(given.position + dot(given.rotation, hands.centres[rows, None]), VARIANT_SHIFT)
    rotation = wrists @ np.swapaxes(local.rotation, 1, 2)
    misfit, rise = _fit(prop, body, objective, surroundings, aversion, template, rotation, centres)
    postures = Posture(wrists, dot(rotation, local.position[:, None]) + centres + rise, local.angles)
    costs = misfit + COSTS.grip_share * grip_costs[grips] + objective.misfit(postures, centres, body.model.handedness)
    costs += length(postures.position - given.position) / COSTS.departure_scale
    kept = np.argsort(costs + _estimate_effort(objective, postures, VARIANTS_REACHED // 2))[:VARIANTS_REACHED]
    if objective.effort:
        costs[kept] += objective.effort(postures[kept])
    kept = kept[_pick_diverse(np.argsort(costs[kept]), postures[kept], grips[kept], count)]
    return rows[kept], Placements(postures[kept], grips[kept], grip_costs[grips[kept]], _centres_in_wrist(local[kept]))


def place(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    rng: np.random.Generator,
    count: int,
    breadth: float = 1.0,
) -> Placements | None:
    """Return up to `count` promising placements, or None if no grip fits the prop where an arm can go.

    The quickest tests come first, and each passes fewer placements on. `breadth` scales how many each gets.
    """
    drawn = _sample_placements(prop, body, objective, surroundings, aversion, rng, round(breadth * DRAWN))
    if not drawn:
        return None
    templates = _templates(body)
    template, rotation, centres, site_costs, grip_costs = drawn
    local = templates.postures[template]
    postures = Posture(
        rotation @ local.rotation, np.einsum("nij,nj->ni", rotation, local.position) + centres, local.angles
    )
    costs = site_costs + COSTS.grip_share * grip_costs + objective.misfit(postures, centres, body.model.handedness)
    joints = np.r_[body.model.joints[[0, 1, 10, 14]], forearm(body.model)[:1]]
    palm = postures.position + (joints @ postures.rotation.reshape(-1, 3).T).reshape(len(joints), -1, 3)
    colliding = (surroundings.height(palm[:4]) < JOINT_HEIGHT).any(axis=0)
    colliding |= (prop.field(palm)[0] < JOINT_GAP).any(axis=0)
    rough = costs + FORBIDDEN * colliding + rng.gumbel(0, RANK_NOISE, len(costs))
    tested = round(breadth * TESTED)
    kept = np.argsort(rough)[: 2 * tested]
    guess = np.zeros(len(costs))
    guess[kept] = _estimate_effort(objective, postures[kept], round(breadth * EFFORT_SAMPLES))
    kept = kept[np.argsort((rough + guess)[kept])[:tested]]

    misfit, rise = _fit(prop, body, objective, surroundings, aversion, template[kept], rotation[kept], centres[kept])
    costs[kept] += misfit
    postures.position[kept] += rise

    kept = kept[np.argsort((costs + guess)[kept])[: round(breadth * REACHED)]]
    if objective.effort:
        effort = objective.effort(postures[kept])
        if effort.min() > 2 * IMPOSSIBLE:
            return None
        costs[kept] += effort
    kept = kept[_pick_diverse(np.argsort(costs[kept]), postures[kept], template[kept] // SIZES, count)]
    return Placements(
        postures[kept], template[kept] // SIZES, (site_costs + grip_costs)[kept], _centres_in_wrist(local[kept])
    )
