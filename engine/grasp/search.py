"""The grasp search: place hands, solve them roughly, rank them, polish the best on the true skin, and verify those."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, frame, length, unit
from ..hand.joints import HINGES, Posture, linkage_of
from ..hand.probes import PAD_NAMES, SKIN_RADIUS, HandBody
from ..hand.skeleton import FINGERS
from ..hand.skinning import skin
from ..scene.prop_shape import PropShape
from .contact_problem import SKIN_ROWS, ContactProblem, ContactSolution, PostureStiffness, solve_contacts
from .cost import grasp_cost
from .grips import GRIPS, Grip
from .objective import FINGERWARD, FORBIDDEN, THUMBWARD, Aim, GraspObjective
from .placement import Placements, as_placements, place, place_near
from .stability import MOST_FORCE, Contacts, grip_force, skin_contacts
from .surroundings import Surroundings

SOLVED, SOLVED_NEARBY = 56, 14  # placements that a search solves, and one that keeps near a known grasp
SOLVED_AT = 20  # and one that knows where and how the hand holds
DEEPEST = 0.0019  # metres, of any probe in a finished grasp
MOST_STRAIN = 0.9  # the share of MOST_FORCE that a finished grasp may need
POLISH_STIFFNESS = PostureStiffness(fingers=0.6)  # the fingers give way to the true surface
EXACT_MARGIN = 0.001  # metres beyond a skin probe's radius within which the true surface is used
START_OPENING = 0.12  # of a grip's range from narrow to wide
PAD_REACH = 0.005  # metres; a pad that is further from the prop lets go
PAD_RADIUS = 0.004  # metres, of the patch of skin that a pad presses with
STRAIN_COST, MOST_STRAIN_COST = 1.5, 2.5  # per unit of strain, and its cap, since polishing may add contacts
POLISH_STEPS = 6  # enough for a hand that is already within millimetres


@dataclass(frozen=True)
class RefineSettings:
    """How much work `refine` spends on a batch of placements, and how far it lets them move."""

    steps: int  # of the rough solution
    stiffness: PostureStiffness  # of the rough solution
    weighed: int  # how many of the best are tested against the prop's weight
    polished: int  # how many of those are polished in one batch
    straying: float = 0.0  # the cost per metre that the wrist moves while it is solved


GUESSES = RefineSettings(14, PostureStiffness(), weighed=18, polished=3)
NEARBY = RefineSettings(10, PostureStiffness(), weighed=6, polished=2)
AT_A_PLACE = RefineSettings(14, PostureStiffness(rotation=10.0), weighed=10, polished=2)


@dataclass(frozen=True, eq=False)
class Grasp:
    """One hand on the prop, in the prop's space."""

    grip: Grip
    posture: Posture  # a batch of one
    pads: Array  # (len(PADS),) weights of those that touch
    contacts: Contacts
    cost: float
    entry: Array | None = None  # (3,) the side from which a step has the hand come to it
    relaxed: Posture | None = None  # with those digits on the prop that a step holds off it

    @property
    def centre(self) -> Array:
        """(3,) the mean of the contact points."""
        return self.contacts.points.mean(axis=0)

    @property
    def width(self) -> float:
        """Metres of the prop between the thumb and the fingers, or infinity if one of them does not touch."""
        points, pushes, digits = self.contacts.points, self.contacts.pushes, self.contacts.digits
        thumb = digits == FINGERS.index("thumb")
        if thumb.all() or not thumb.any():
            return np.inf
        closing = unit(pushes[thumb].mean(axis=0) - pushes[~thumb].mean(axis=0))
        return float(abs((points[~thumb].mean(axis=0) - points[thumb].mean(axis=0)) @ closing))


def near(objective: GraspObjective, grasp: Grasp, handedness: int, weight: float) -> GraspObjective:
    """Return the objective with a cost, times `weight`, for turning the hand away from a grasp."""
    rotation = grasp.posture.rotation[0] * [handedness, 1, 1]
    return replace(
        objective, aims=(*objective.aims, *(Aim(way, rotation @ way, weight) for way in (FINGERWARD, THUMBWARD)))
    )


def exact_within(body: HandBody) -> Array:
    """Return, for each of the skin's probes, the distance in metres within which polishing uses the true surface."""
    return np.where(body.skin.radii > SKIN_RADIUS, body.skin.radii, SKIN_RADIUS + EXACT_MARGIN)


def polish_problem(
    prop: PropShape, body: HandBody, surroundings: Surroundings, posture: Posture, pads: Array
) -> ContactProblem:
    """Return the problem of settling the true skin on the true surface."""
    within = exact_within(body)
    return ContactProblem(
        body, body.skin, lambda points: prop.exact(points, within), surroundings, posture, pads, rows=SKIN_ROWS
    )


def _opened(postures: Posture, grips: list[Grip]) -> Posture:
    """Return the postures with the fingers a little open, so that they close on a thin wall from outside."""
    return replace(
        postures, angles=postures.angles + START_OPENING * np.array([grip.wide - grip.narrow for grip in grips])
    )


def touching_pads(fit: ContactSolution, pads: Array) -> Array:
    """Return (B, len(PADS)) weights, with 0 for the pads that ended too far from the prop to touch it."""
    return pads * (fit.gaps < PAD_REACH)


def contacts_of(prop: PropShape, body: HandBody, posture: Posture) -> Contacts:
    """Return the contacts of a batch of one posture."""
    return skin_contacts(prop, body.model, skin(body.model, linkage_of(body.model).transforms(posture))[0])


def _pad_contacts(prop: PropShape, points: Array) -> Contacts:
    """Return three contacts under each of (N, 3) pad centres, so that a pad can resist some twist."""
    distance, outward = prop.field(points)
    patch = PAD_RADIUS * np.array([[0, 1, 0], [0, -0.5, 0.87], [0, -0.5, -0.87]])
    corners = (points - distance[:, None] * outward)[:, None] + patch @ np.swapaxes(
        frame(outward, [0.3, 0.5, 0.8]), 1, 2
    )
    return Contacts(corners.reshape(-1, 3), np.repeat(-outward, 3, axis=0), np.full(3 * len(points), -1))


def strain(prop: PropShape, contacts: Contacts, objective: GraspObjective) -> float:
    """Return the force that the worst direction of gravity needs, as a share of MOST_FORCE."""
    return float(grip_force(prop, contacts + objective.helping, objective.downs).max(initial=0) / MOST_FORCE)


def search_fields(prop: PropShape, objective: GraspObjective, surroundings: Surroundings) -> tuple[Surroundings, Array]:
    """Return the surroundings with the objective's keep-out added, and its aversion painted on the prop's field."""
    if objective.keep_out:
        surroundings = surroundings.with_attached(objective.keep_out)
    return surroundings, prop.field.paint(prop.points, objective.aversion)


def search(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    rng: np.random.Generator,
    ceiling: float = np.inf,
    variety: float = 0.0,
    breadth: float = 1.0,
) -> Iterator[Grasp]:
    """Yield grasps that touch nothing but the prop, do not sink into it and bear its weight, about the best first.

    Placements that cost more than `ceiling` are dropped. `variety` is the standard deviation of noise on their costs,
    and `breadth` the share of the usual number of them that is tried.
    """
    surroundings, aversion = search_fields(prop, objective, surroundings)
    placed = place(prop, body, objective, surroundings, aversion, rng, round(breadth * SOLVED), breadth)
    if placed is not None:
        noise = rng.normal(0, variety, len(placed.grips))
        for _, grasp in refine(prop, body, objective, surroundings, aversion, placed, GUESSES, ceiling, noise):
            yield grasp


def search_near(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    rng: np.random.Generator,
    known: Grasp,
) -> Iterator[Grasp]:
    """Yield grasps as `search` does, but only those that hold about where and how a `known` one does."""
    surroundings, aversion = search_fields(prop, objective, surroundings)
    hand = as_placements(prop, body, objective, known.posture, np.array([list(GRIPS).index(known.grip.name)]))
    if found := place_near(
        prop, body, objective, surroundings, aversion, rng, hand, np.array([known.width]), SOLVED_NEARBY
    ):
        no_extra = np.zeros(len(found[0]))
        for _, grasp in refine(prop, body, objective, surroundings, aversion, found[1], NEARBY, np.inf, no_extra):
            yield grasp


def search_at(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    rng: np.random.Generator,
    wrists: Array,
    widths: Array,
) -> Iterator[Grasp]:
    """Yield grasps as `search` does, but only at the anchor, with the wrist about at one of (K, 3, 3) rotations.

    `widths` are the (K,) metres that each hand closes on.
    """
    surroundings, aversion = search_fields(prop, objective, surroundings)
    count, grip = len(wrists), list(GRIPS).index(next(iter(objective.grips)))
    postures = Posture(wrists, np.tile(objective.anchor, (count, 1)), np.zeros((count, HINGES)))
    hands = Placements(postures, np.full(count, grip), np.zeros(count), np.zeros((count, 3)))
    if found := place_near(prop, body, objective, surroundings, aversion, rng, hands, widths, SOLVED_AT):
        no_extra = np.zeros(len(found[0]))
        for _, grasp in refine(prop, body, objective, surroundings, aversion, found[1], AT_A_PLACE, np.inf, no_extra):
            yield grasp


def refine(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    placed: Placements,
    trust: RefineSettings,
    ceiling: float,
    extra_cost: Array,
) -> Iterator[tuple[int, Grasp]]:
    """Solve, rank and polish placements, and yield each valid grasp after its index, about the best first.

    `extra_cost` is (B,), and is added to the grasps' costs.
    """
    grips = [list(GRIPS.values())[number] for number in placed.grips]
    pads = np.array([grip.pad_weights for grip in grips])
    if objective.directions:
        pads = pads * objective.directions.pads
    touch = objective.touch and (PAD_NAMES.index(objective.touch[0]), objective.touch[1])
    problem = ContactProblem(
        body, body.bulk, prop.field, surroundings, placed.postures, pads, trust.stiffness, touch=touch
    )
    rough = solve_contacts(problem, _opened(placed.postures, grips), trust.steps)
    cost = grasp_cost(prop, body, objective, surroundings, aversion, placed, rough, pads) + extra_cost
    cost = cost + trust.straying * length(rough.posture.position - placed.postures.position)

    if objective.directions:
        cost[~objective.directions.is_placed(rough.posture, body.model.handedness)] = np.inf

    best = np.argsort(cost)[: min(trust.weighed, (cost < ceiling).sum())]
    touching = touching_pads(rough, pads)
    if touch:
        touching[:, touch[0]] = 1
    pad_centres = body.bulk.centres(linkage_of(body.model).transforms(rough.posture))[:, body.bulk.patches[:, 0]]
    for number in best:
        cost[number] += min(
            STRAIN_COST * strain(prop, _pad_contacts(prop, pad_centres[number, touching[number] > 0]), objective),
            MOST_STRAIN_COST,
        )
    best = best[np.argsort(cost[best])]

    for batch in (best[first : first + trust.polished] for first in range(0, len(best), trust.polished)):
        start = rough.posture[batch]
        resting = replace(start, angles=placed.postures.angles[batch])
        fine = replace(polish_problem(prop, body, surroundings, resting, touching[batch]), stiffness=POLISH_STIFFNESS)
        fit = solve_contacts(fine, start, POLISH_STEPS)
        skins = skin(body.model, linkage_of(body.model).transforms(fit.posture))
        for row, number in enumerate(batch):
            if fit.depth[row] > DEEPEST:
                continue
            contacts = skin_contacts(prop, body.model, skins[row])
            grasp = Grasp(grips[number], fit.posture[row : row + 1], touching[number], contacts, float(cost[number]))
            if _holds(prop, objective, aversion, contacts) and (
                found := _as_directed(prop, body, objective, surroundings, aversion, grasp)
            ):
                yield int(number), found


def _holds(prop: PropShape, objective: GraspObjective, aversion: Array, contacts: Contacts) -> bool:
    """Return whether contacts keep off what is forbidden, and bear the prop without the digit that is to press."""
    trespass = prop.field.read(aversion, contacts.points) >= FORBIDDEN
    bearing = contacts if objective.spare is None else contacts.without(objective.spare)
    presses = objective.spare is None or len(bearing.points) < len(contacts.points)
    return (
        bool(len(contacts.points) and presses and not trespass.any()) and strain(prop, bearing, objective) < MOST_STRAIN
    )


def _as_directed(
    prop: PropShape,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    grasp: Grasp,
) -> Grasp | None:
    """Return a grasp with its digits as the objective's directions have them, or None if it cannot obey those."""
    if (directions := objective.directions) is None:
        return grasp
    if (postures := directions.posed(prop, body, surroundings, grasp.posture)) is None:
        return None
    plain, shown = postures
    if not _holds(prop, objective, aversion, contacts := contacts_of(prop, body, shown)):
        return None
    grasp = replace(grasp, entry=directions.quarter)
    if not (directions.fingers and directions.shows_fingers):
        return replace(grasp, posture=plain, contacts=contacts_of(prop, body, plain))
    pads = grasp.pads * [not name.startswith(tuple(digit for digit, _ in directions.fingers)) for name in PAD_NAMES]
    return replace(grasp, posture=shown, pads=pads, contacts=contacts, relaxed=plain)
