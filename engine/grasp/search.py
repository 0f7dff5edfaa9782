"""From an objective to grasps: place, solve roughly, rank, polish on the true skin, and verify."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, frame, length
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PAD_NAMES, SKIN_RADIUS, Body
from ..hand.skinning import skin
from ..scene.prop_shape import PropShape
from .contact_problem import SKIN_ROWS, ContactProblem, ContactSolution, PostureStiffness, solve_contacts
from .cost import grasp_cost
from .grips import GRIPS, Grip
from .objective import FORBIDDEN, GraspObjective
from .placement import Placements, place
from .stability import MOST_FORCE, Contacts, skin_contacts, squeeze
from .surroundings import Surroundings

SOLVED = 56  # placements in a search
DEEPEST = 0.0019  # of any probe in a finished grasp
MOST_STRAIN = 0.9  # of a comfortable grip, in a finished grasp
POLISH_STIFFNESS = PostureStiffness(fingers=0.6)  # the fingers give way to the true surface


@dataclass(frozen=True)
class Trust:
    """How near to right a batch of placements is taken to be."""

    steps: int  # of the rough solution
    stiffness: PostureStiffness  # of the rough solution
    weighed: int  # the best so many are tested against the prop's weight
    polished: int  # and then polished so many at a time
    straying: float = 0.0  # the cost of a wrist that had to move a metre


GUESSES = Trust(14, PostureStiffness(), weighed=18, polished=3)


@dataclass(frozen=True, eq=False)
class Grasp:
    """One hand on the prop, in the prop's space."""

    grip: Grip
    posture: Posture  # a batch of one
    pads: Array  # (len(PADS),) weights of those that touch
    contacts: Contacts
    cost: float

    @property
    def centre(self) -> Array:
        return self.contacts.points.mean(axis=0)


def exact_within(body: Body) -> Array:
    """For each of the skin's probes, the distance up to which polishing needs the true surface."""
    return np.where(body.skin.radii > SKIN_RADIUS, body.skin.radii, SKIN_RADIUS + 0.001)


def polishing(prop: PropShape, body: Body, surroundings: Surroundings, posture: Posture, pads: Array) -> ContactProblem:
    """Return the problem of settling the true skin on the true surface."""
    within = exact_within(body)
    return ContactProblem(
        body, body.skin, lambda points: prop.exact(points, within), surroundings, posture, pads, rows=SKIN_ROWS
    )


def _opened(postures: Posture, grips: list[Grip]) -> Posture:
    """Fingers start a little open, so that they close on a thin wall from outside."""
    return replace(postures, angles=postures.angles + 0.12 * np.array([grip.wide - grip.narrow for grip in grips]))


def _in_reach(fit: ContactSolution, pads: Array) -> Array:
    """The pads that came near enough to count. The rest let go, and their fingers follow their neighbours."""
    return pads * (fit.gaps < 0.005)


def _pad_contacts(prop: PropShape, points: Array) -> Contacts:
    """Each pad as a small triangle of skin, which can resist some twist."""
    distance, outward = prop.field(points)
    patch = 0.004 * np.array([[0, 1, 0], [0, -0.5, 0.87], [0, -0.5, -0.87]])
    corners = (points - distance[:, None] * outward)[:, None] + patch @ np.swapaxes(
        frame(outward, [0.3, 0.5, 0.8]), 1, 2
    )
    return Contacts(corners.reshape(-1, 3), np.repeat(-outward, 3, axis=0), np.full(3 * len(points), -1))


def strain(prop: PropShape, contacts: Contacts, objective: GraspObjective) -> float:
    """The squeeze that the worst moment of the action needs, as a share of a comfortable grip."""
    return float(squeeze(prop, contacts + objective.helping, objective.downs).max(initial=0) / MOST_FORCE)


def search(
    prop: PropShape,
    body: Body,
    objective: GraspObjective,
    surroundings: Surroundings,
    rng: np.random.Generator,
    ceiling: float = np.inf,
    variety: float = 0.0,
) -> Iterator[Grasp]:
    """Grasps that touch nothing but the prop, do not sink into it and bear its weight, about the best first.

    None is looked for that would cost more than `ceiling`. `variety` is noise on their ranking.
    """
    if objective.keep_out:
        surroundings = surroundings.with_attached(objective.keep_out)
    aversion = prop.field.paint(prop.points, objective.aversion)
    placed = place(prop, body, objective, surroundings, aversion, rng, SOLVED)
    if placed is not None:
        noise = rng.normal(0, variety, len(placed.grips))
        for _, grasp in refined(prop, body, objective, surroundings, aversion, placed, GUESSES, ceiling, noise):
            yield grasp


def refined(
    prop: PropShape,
    body: Body,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    placed: Placements,
    trust: Trust,
    ceiling: float,
    extra_cost: Array,
) -> Iterator[tuple[int, Grasp]]:
    """The placements that settle into sound grasps, about the best first, each with its number."""
    grips = [list(GRIPS.values())[number] for number in placed.grips]
    pads = np.array([grip.pad_weights for grip in grips])
    touch = objective.touch and (PAD_NAMES.index(objective.touch[0]), objective.touch[1])
    problem = ContactProblem(
        body, body.bulk, prop.field, surroundings, placed.postures, pads, trust.stiffness, touch=touch
    )
    rough = solve_contacts(problem, _opened(placed.postures, grips), trust.steps)
    cost = grasp_cost(prop, body, objective, surroundings, aversion, placed, rough, pads) + extra_cost
    cost = cost + trust.straying * length(rough.posture.position - placed.postures.position)

    best = np.argsort(cost)[: min(trust.weighed, (cost < ceiling).sum())]
    touching = _in_reach(rough, pads)
    if touch:
        touching[:, touch[0]] = 1
    pad_centres = body.bulk.centres(linkage_of(body.model).transforms(rough.posture))[:, body.bulk.patches[:, 0]]
    for number in best:
        cost[number] += min(
            1.5 * strain(prop, _pad_contacts(prop, pad_centres[number, touching[number] > 0]), objective), 2.5
        )
    best = best[np.argsort(cost[best])]

    for batch in (best[first : first + trust.polished] for first in range(0, len(best), trust.polished)):
        start = rough.posture[batch]
        resting = replace(start, angles=placed.postures.angles[batch])
        fine = replace(polishing(prop, body, surroundings, resting, touching[batch]), stiffness=POLISH_STIFFNESS)
        fit = solve_contacts(fine, start, 6)
        skins = skin(body.model, linkage_of(body.model).transforms(fit.posture))
        for row, number in enumerate(batch):
            if fit.depth[row] > DEEPEST:
                continue
            contacts = skin_contacts(prop, body.model, skins[row])
            trespass = prop.field.read(aversion, contacts.points) >= FORBIDDEN
            bearing = contacts if objective.spare is None else contacts.without(objective.spare)
            presses = objective.spare is None or len(bearing.points) < len(contacts.points)
            if (
                len(contacts.points)
                and presses
                and not trespass.any()
                and strain(prop, bearing, objective) < MOST_STRAIN
            ):
                posture = fit.posture[row : row + 1]
                yield int(number), Grasp(grips[number], posture, touching[number], contacts, float(cost[number]))
