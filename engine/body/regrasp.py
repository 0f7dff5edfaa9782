"""One grip of a floating hand, found again for a hand of other proportions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..arrays import Array, Distance, length, transform, unit
from ..grasp.contact_problem import SKIN_ROWS, ContactProblem, ContactSolution, PostureStiffness, solve_contacts
from ..grasp.search import DEEPEST, exact_within
from ..grasp.stability import MOST_FORCE, grip_force, skin_contacts
from ..grasp.surroundings import Surroundings
from ..hand.joints import HINGES, RELAXED, Posture, linkage_of
from ..hand.paths import offset
from ..hand.probes import HandBody, skinned_points
from ..hand.skinning import skin
from ..solve.configuration import FREEDOMS
from ..solve.matching import MatchingStiffness, match_points
from ..solve.target_tasks import PointTask
from .hand import FINGERTIPS, Hand
from .hand_core import buried_depth
from .scenery import Scenery, Thing
from .source import FIRM_TOUCH, HeldGrasp, Source
from .turns import runs

# Rounds go on until one gives a sound grip: how many starts each has, and how far they are scattered.
ROUNDS = ((6, 0.7), (18, 1.2), (24, 2.2), (24, 3.5))
STARTS_A_POLISH = 5  # one in so many starts is settled on the true surface
SCATTER = np.r_[[0.003] * 3, [0.04] * 3, [0.05] * HINGES]
START_OPENING = 0.25  # the most of RELAXED by which a start's fingers open, for each unit of a round's scatter
START_STIFFNESSES = [0.015, 0.04, 0.3]  # metres of miss for a radian of a hinge, which the starts take in turn
FREE_PAD_WEIGHT = 0.08  # that every pad has in matching a start, whether it touches or not
LEAST_PAD_WEIGHT = 0.2  # the least that touching adds to that, at random, where a fingertip gets 1
TWIN_DISTANCE, TWIN_ANGLE = 0.004, 0.25  # metres of the wrist and radians of the hinges within which two fits are one
# The wrist may go where the hand's size needs it, but the arm must still suit it. The fingers give way to fine detail.
ROUGH_STIFFNESS = PostureStiffness(position=40.0, rotation=9.0)
FINE_STIFFNESS = replace(ROUGH_STIFFNESS, fingers=0.7)
MATCH_STEPS, ROUGH_STEPS, FINE_STEPS = 4, 10, 7
MATCH_ROTATION = 0.07  # metres of miss for a radian of the wrist's turn, which the arm would have to follow
FURTHEST = 0.0016  # in a sound grip, of a fingertip that is to touch
GRAZES = 0.0008  # metres in something on the prop's way, from which a grip is fitted again
MOST_TIGHT, STRUCK_STRIDE = 3, 2  # moments that it is then fitted to, and frames between looks for them
MOST_BURIED = 0.0026  # metres of the prop under the skin, where a thin wall has got between the probes
TIP_PULL = 1.7
PAD_PULL = 0.7  # the factor on the pull of the pads that are not fingertips, in a fine solution
ROUGH_ROOM, FINE_ROOM = 0.02, 0.002  # metres within which an obstacle counts in such a solution


@dataclass(frozen=True)
class RegraspCosts:
    """The terms that rank settled grips, on top of the contact solver's cost. Flaws are in metres."""

    flaw: float = 1e4  # for each metre of flaws
    depth: float = 3  # a probe's depth past DEEPEST counts as so many times a fingertip's gap
    buried: float = 3  # likewise for the prop's depth under the skin, past MOST_BURIED
    widest_gap: float = 0.005  # metres past FURTHEST; a fingertip that is further off costs no more
    strain: float = 5  # of needing all of a comfortable grip's force
    most_strain: float = 2  # the cap on that share, which is infinite for a grip that cannot hold


COSTS = RegraspCosts()


def around_hand(
    body: HandBody, scenery: Scenery, frames: Array, postures: Posture, room: float, within: Array | float | None = None
) -> tuple[Distance, Surroundings]:
    """Return the props and the surroundings at some frames, without what is over `room` metres from the postures."""
    centres, radii = body.bulk.centres(linkage_of(body.model).transforms(postures)), body.bulk.radii
    near = scenery.close_to(frames, centres, radii + ROUGH_ROOM) if len(scenery.things) > 1 else scenery
    return near.to_things(frames, within), scenery.around(frames, centres, radii + room)


def fine_problem(body: HandBody, scenery: Scenery, frames: Array, postures: Posture, pads: Array) -> ContactProblem:
    """Return the problem of settling the true skin on the true surface, at some frames."""
    things, around = around_hand(body, scenery, frames, postures, FINE_ROOM, exact_within(body))
    return ContactProblem(body, body.skin, things, around, postures, pads, rows=SKIN_ROWS)


def regrasp(hand: Hand, source: Source, scenery: Scenery, grip: HeldGrasp, guess: Posture | None) -> Posture:
    """Return the posture of a grip once it has settled. It stays near a `guess` if that gives a sound grip.

    If the hand would meet something on the prop's way, it is fitted once more, clear of that too.
    """
    thing = scenery.things[grip.thing]
    carried = thing.poses[grip.frames] @ thing.inverses[grip.settled]
    held = _solved(hand, source, scenery, grip, guess, np.zeros(0, int), ROUNDS)
    frames, sunk, _ = struck(hand.centres(held.moved(carried)), hand.body.bulk.radii, scenery, grip, STRUCK_STRIDE)
    peaks = sorted((run.start + int(sunk[run].argmax()) for run in runs(sunk > GRAZES)), key=lambda row: -sunk[row])
    if peaks:
        held = _solved(hand, source, scenery, grip, held, frames[peaks[:MOST_TIGHT]], ROUNDS[:2])
    return held


def struck(centres: Array, radii: Array, scenery: Scenery, grip: HeldGrasp, stride: int) -> tuple[Array, Array, Array]:
    """Return some frames of a grip, how deep its hand's (T, N, 3) spheres then are in things, and in which.

    The last are numbers into the names of `scenery.beside`.
    """
    world, rows = scenery.beside(grip.thing), np.arange(len(centres))
    rows = np.union1d(rows[::stride], rows[-1:])
    frames = grip.frames.start + rows
    if not world:
        return frames, np.zeros(len(rows)), np.zeros(len(rows), int)
    return frames, *world.at(frames).overlap(centres[rows], radii)


def _solved(
    hand: Hand,
    source: Source,
    scenery: Scenery,
    grip: HeldGrasp,
    guess: Posture | None,
    tight: Array,
    rounds: tuple[tuple[int, float], ...],
) -> Posture:
    frame, rng = grip.settled, np.random.default_rng(0)
    heights = (source.lowest - scenery.floors)[grip.frames]
    low = [grip.frames.start + run.start + int(heights[run].argmin()) for run in runs(heights < ROUGH_ROOM)]
    pads, scenery = source.pads[frame] * hand.pads, scenery.gripping(grip.thing, frame, low, tight)
    best, least = source.postures[[frame]], np.inf
    scattered = (_starts(hand, source, frame, count, spread, rng) for count, spread in rounds)
    for starts in chain([guess] if guess else [], scattered):
        fit = _settled(hand.body, source.postures[[frame]], scenery, frame, pads, starts)
        flaws = (
            np.maximum(fit.depth - DEEPEST, 0) * COSTS.depth  # skin that sinks in, and then fingertips that miss
            + np.maximum(fit.gaps - FURTHEST, 0).clip(0, COSTS.widest_gap) @ (FINGERTIPS * (pads > FIRM_TOUCH))
        )
        strains, buried = _on_the_skin(hand.body, scenery.things[0], frame, fit)
        flaws += COSTS.buried * np.maximum(buried - MOST_BURIED, 0)
        costs = fit.cost + COSTS.flaw * flaws + COSTS.strain * strains
        if costs.min() < least:
            best, least, flawed = fit.posture[[costs.argmin()]], costs.min(), flaws[costs.argmin()] > 0
        if not flawed:
            break
    return best


def _starts(hand: Hand, source: Source, frame: int, count: int, spread: float, rng: np.random.Generator) -> Posture:
    """Return first guesses, from those that keep the floating hand's angles to those that keep its places."""
    postures = source.postures[np.full(count, frame)]
    weights = (
        FREE_PAD_WEIGHT + source.pads[frame] * np.where(FINGERTIPS, 1, rng.uniform(LEAST_PAD_WEIGHT, 1, (count, 1)))
    ) * hand.pads
    matched = match_pads(hand.body, postures, source.points[frame], weights, np.resize(START_STIFFNESSES, count))
    scatter = rng.normal(0, spread * SCATTER, (count, FREEDOMS))
    # The fingers open, to close on a wall from outside.
    scatter[:, 6:] -= rng.uniform(0, START_OPENING * spread, (count, 1)) * RELAXED
    scatter[:3] = 0
    return offset(matched, scatter)


def match_pads(body: HandBody, start: Posture, targets: Array, weights: Array, stiffness: Array) -> Posture:
    """Return the (B,) postures near `start` whose pads are nearest to (..., P, 3) targets with (B, P) weights.

    `stiffness` is (B,) metres of miss for a radian of a hinge.
    """
    task = PointTask(skinned_points(body.model, body.pad_points), targets, weights)
    return match_points(body.model, start, [task], MatchingStiffness(MATCH_ROTATION, stiffness), MATCH_STEPS)


def _settled(
    body: HandBody, original: Posture, scenery: Scenery, frame: int, pads: Array, starts: Posture
) -> ContactSolution:
    def resting(postures: Posture) -> Posture:
        same = original[np.zeros(len(postures), int)]
        return replace(same, position=postures.position)

    frames, pulls = np.full(len(starts), frame), np.tile(pads, (len(starts), 1))
    things, around = around_hand(body, scenery, frames, starts, ROUGH_ROOM)
    problem = ContactProblem(body, body.bulk, things, around, resting(starts), pulls, ROUGH_STIFFNESS)
    rough = solve_contacts(problem, starts, ROUGH_STEPS)
    best = _distinct(rough)
    pulls = pulls[best] * np.where(FINGERTIPS, TIP_PULL, PAD_PULL)
    problem = fine_problem(body, scenery, frames[best], rough.posture[best], pulls)
    problem = replace(problem, posture=resting(rough.posture[best]), stiffness=FINE_STIFFNESS)
    return solve_contacts(problem, rough.posture[best], FINE_STEPS)


def _distinct(fit: ContactSolution) -> Array:
    """Return the numbers of the best few, less those that came to the same."""
    states = np.c_[fit.posture.position / TWIN_DISTANCE, fit.posture.angles / TWIN_ANGLE]
    chosen: list[int] = []
    for number in np.argsort(fit.cost).tolist():
        if len(chosen) * STARTS_A_POLISH < len(states) and all(
            length(states[number] - states[other]) > 1 for other in chosen
        ):
            chosen.append(number)
    return np.array(chosen)


def _on_the_skin(body: HandBody, thing: Thing, frame: int, fit: ContactSolution) -> tuple[Array, Array]:
    """Return the (B,) shares of a comfortable grip that the prop's weight needs, and its (B,) depths under the skin."""
    skins = transform(thing.inverses[frame], skin(body.model, linkage_of(body.model).transforms(fit.posture)))
    down = -unit(thing.poses[frame, 2:3, :3])
    forces = [grip_force(thing.prop, skin_contacts(thing.prop, body.model, vertices), down)[0] for vertices in skins]
    buried = [thing.scale * buried_depth(thing.prop.points, vertices, body.model.faces) for vertices in skins]
    return np.minimum(np.array(forces) / MOST_FORCE, COSTS.most_strain), np.array(buried)
