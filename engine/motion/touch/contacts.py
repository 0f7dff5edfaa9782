"""Putting a hand on a thing: the place, the shape and the turn of the wrist that suit the action and the arm."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, transform
from ...grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ...grasp.objective import FINGERWARD, IMPOSSIBLE, PALMWARD, THUMBWARD
from ...hand.digit_gaps import DIGITS, THUMB, bones_of, digits_of
from ...hand.joints import MODELS_KEPT, Posture, linkage_of
from ...hand.orientation import oriented
from ...hand.probes import HandBody
from ...hand.skeleton import FINGERS
from ...hand.touch_grips import FINGERTIP
from ...plan.touch_places import tangents
from .room import Room
from .shapes import SHAPES, TouchShape
from .sites import SiteRequest, Sites, find_sites, site_beside

HEADINGS = np.radians(np.arange(0, 360, 20))  # of the fingers, round the surface's normal
FOR_EACH_SITE, MEASURED, SETTLED = 10, 90, 8  # the easiest hands at one place, those measured in all, and those solved
PALM_CENTRE = 0.9  # the share of the way from the wrist to the middle knuckle at which a flat hand is centred
IDLE_ROOM, OTHERS_ROOM = 0.0035, 0.0015  # metres from the thing to a digit that is not to touch, and from all else
MOST_ASTRAY = 0.006  # metres that a single fingertip may land from its place
ON_THE_SURFACE = 0.001  # metres within which a landed hand touches
SETTLING, SETTLING_STEPS = PostureStiffness(position=70, rotation=10, fingers=0.9), 7


@dataclass(frozen=True)
class ContactCosts:
    """A cost of 1 is an awkward arm. A scale is the amount that costs 1."""

    fingers_down: float = 2.0  # of a hand that hangs down a wall, or points back at its own body
    thumb_down: float = 8.0
    body_room: float = 0.3  # adult metres from the body's axis to a wrist, under which the arm is cramped
    body_scale: float = 0.03
    depth_scale: float = 0.006  # metres of a first guess in the thing, which the solver has to mend
    most_depth: float = 0.016
    amply_clear: float = 0.012  # metres from other things, the lack of all of which costs 1
    lifted_scale: float = 0.012  # mean metres by which the pads that should touch stay off the surface


COSTS = ContactCosts()


@dataclass(frozen=True, eq=False)
class Contact:
    """A hand at rest on a thing, in the workspace."""

    shape: TouchShape
    posture: Posture  # of one hand
    point: Array  # (3,) on the surface
    normal: Array  # (3,) into the open air


# From B hands, and the (B, 3) places that they touch, to the hands at the other end of their stroke and the room there.
FarEnd = Callable[[Posture, Array], tuple[Posture, Room]]


def find_contacts(
    room: Room, asked: SiteRequest, noise: Callable[[int], Array], far_end: FarEnd | None = None, shoves: bool = False
) -> Iterator[Contact]:
    """Yield ways for the room's hand to touch its prop, the best first."""
    grips = asked.style.grips
    shapes = [shape for shape in SHAPES if shape.grip in grips and (shoves or not shape.only_shoves)]
    shapes = [shape for shape in shapes if shape.grip != FINGERTIP or FINGERS[shape.digits[0]] == asked.style.digit]
    if offset := asked.style.offset:
        usual = find_contacts(room, replace(asked, style=replace(asked.style, offset=None)), noise, far_end, shoves)
        if (contact := next(usual, None)) is None:
            return
        sites = site_beside(room, contact.point, contact.normal, offset)
    else:
        sites = find_sites(room, asked, next(each.footprint for each in shapes if each.grip == grips[0]), noise)
    if not len(sites.points):
        return
    guesses = [_guesses(room, shape, sites) for shape in shapes]
    hands = Posture.join([postures for postures, _, _ in guesses])
    rows, costs = (np.concatenate([each[column] for each in guesses]) for column in (1, 2))
    kinds = np.concatenate([np.full(len(each[1]), number) for number, each in enumerate(guesses)])
    costs += (
        sites.costs[rows] + asked.style.second_cost * np.array([grips.index(shape.grip) for shape in shapes])[kinds]
    )
    if far_end:
        ends = far_end(hands, sites.points[rows])[0]
        costs += room.workspace.arm(room.side).discomfort(ends.rotation, ends.position) / 2

    for batch in np.split(np.argsort(costs), MEASURED * np.arange(1, 5))[:-1]:
        if not len(batch):
            return
        rigid = np.array([not shape.pads for shape in shapes])[kinds[batch]]
        totals = costs[batch] + _fit_costs(room, hands[batch], sites.points[rows[batch]], rigid, far_end)
        best = np.argsort(totals)[: min(SETTLED, np.isfinite(totals).sum())]
        if not len(best):
            continue
        chosen = batch[best]
        own, places = [shapes[kind] for kind in kinds[chosen]], sites[rows[chosen]]
        postures, flaws = _settled(room, own, hands[chosen], places)
        for number in np.argsort(totals[best] + flaws)[: np.isfinite(flaws).sum()]:
            yield Contact(own[number], postures[[number]], places.points[number], places.normals[number])


@lru_cache(MODELS_KEPT * len(SHAPES))
def _tilts(body: HandBody, shape: TouchShape) -> tuple[Array, Array]:
    """Return a shape's (K, 3, 3) turns from palm down on a surface, and the (K, 3) points of the hand that then touch.

    Both are in the wrist's frame.
    """
    model, sign = body.model, body.model.handedness
    pitches, rolls = np.radians(np.meshgrid(shape.pitches, shape.rolls)).reshape(2, -1, 1)
    turns = Rotation.from_rotvec(sign * pitches * THUMBWARD) * Rotation.from_rotvec(rolls * FINGERWARD)
    posture = Posture(np.eye(3)[None], np.zeros((1, 3)), shape.angles[None])
    centres, digits = body.skin.centres(linkage_of(model).transforms(posture))[0], digits_of(body.skin)
    inward = turns.inv().apply(PALMWARD)
    leading = (digits != THUMB) if shape.is_flat else (digits == shape.digits[0]) & (bones_of(body.skin) % 3 != 1)
    depths = np.where(leading, inward @ centres.T + body.skin.radii, -np.inf)
    points = centres[depths.argmax(axis=1)]
    if shape.is_flat:
        points = np.tile(PALM_CENTRE * model.joints[4], (len(inward), 1))
    return turns.as_matrix(), points + (depths.max(axis=1) - (points * inward).sum(axis=1))[:, None] * inward


def _guesses(room: Room, shape: TouchShape, sites: Sites) -> tuple[Posture, Array, Array]:
    """Return the hands of one shape that are easiest for the arm, the number of each one's site, and their costs."""
    (turns, points), performer = _tilts(room.body, shape), room.workspace.performer
    forward = performer.forward
    headings = np.c_[np.cos(HEADINGS), np.sin(HEADINGS)] @ tangents(sites.normals, forward + UP)
    rotations = oriented(room.side, headings, -sites.normals[:, None])[:, :, None] @ turns
    positions = sites.points[:, None, None] - (rotations @ points[..., None])[..., 0]
    rotations, positions = rotations.reshape(len(headings), -1, 3, 3), positions.reshape(len(headings), -1, 3)
    fingers = rotations @ (room.body.model.handedness * FINGERWARD)
    costs = room.workspace.arm(room.side).discomfort(rotations, positions)
    costs += COSTS.fingers_down * (np.maximum(-fingers @ forward, 0) + np.maximum(-fingers[..., 2], 0) ** 4)
    from_body = length((positions - performer.position)[..., :2]) / performer.size
    costs += np.maximum(COSTS.body_room - from_body, 0) / COSTS.body_scale
    costs += COSTS.thumb_down * np.maximum(-(rotations @ THUMBWARD)[..., 2], 0)
    rows, columns = np.arange(len(costs)).repeat(FOR_EACH_SITE), np.argsort(costs, axis=1)[:, :FOR_EACH_SITE].ravel()
    possible = costs[rows, columns] < IMPOSSIBLE
    rows, columns = rows[possible], columns[possible]
    angles = np.tile(shape.angles, (len(rows), 1))
    return Posture(rotations[rows, columns], positions[rows, columns], angles), rows, costs[rows, columns]


def _fit_costs(room: Room, hands: Posture, points: Array, rigid: Array, far_end: FarEnd | None) -> Array:
    """Return the (B,) costs of what first guesses run into. One that is `rigid` cannot give way to the prop."""
    to_prop, to_others = room.clearances(hands)
    arm = room.arm_costs(hands) - room.workspace.arm(room.side).discomfort(hands.rotation, hands.position)
    if far_end:
        ends, there = far_end(hands, points)
        to_others = np.minimum(to_others, there.clearances(ends)[1])
        arm += np.where(there.arm_costs(ends) < IMPOSSIBLE, 0, np.inf)
    depths = np.maximum(-to_prop, 0) + np.maximum(OTHERS_ROOM - to_others, 0)
    cramped = 1 - np.clip(to_others / (COSTS.amply_clear + room.workspace.performer.hand_padding), 0, 1)
    fits = (depths < COSTS.most_depth) & ~(rigid & (to_others < 0)) & (arm < IMPOSSIBLE)
    return np.where(fits, arm + depths / COSTS.depth_scale + cramped, np.inf)


def wrapped(room: Room, hands: Posture, pads: Array, steps: int = SETTLING_STEPS) -> tuple[Posture, Array]:
    """Return hands with (B, len(PADS)) pads drawn on to the prop, and the (B,) mean metres that those stay off it."""
    count = len(room.body.bulk.radii)
    margin = np.repeat([0, 2 * OTHERS_ROOM], count)
    problem = ContactProblem(room.body, room.body.bulk, room.to_prop, room.to_others, hands, pads, SETTLING, margin)
    fit = solve_contacts(problem, hands, steps)
    return fit.posture, (np.maximum(fit.gaps, 0) * pads).sum(axis=1) / pads.sum(axis=1)


def _settled(room: Room, shapes: list[TouchShape], hands: Posture, sites: Sites) -> tuple[Posture, Array]:
    """Return first guesses at rest on the true surface, and their (B,) costs, which are infinite if they do not fit."""
    pads, costs = np.array([shape.pad_weights for shape in shapes]), np.zeros(len(shapes))
    if (soft := pads.any(axis=1)).any():
        solved, lifted = wrapped(room, hands[soft], pads[soft])
        hands = solved[np.maximum(soft.cumsum() - 1, 0)].where(soft, hands)
        costs[soft] = lifted / COSTS.lifted_scale
    hands = room.landed(hands, sites.normals)
    found, working = room.gaps(hands), np.array([np.isin(DIGITS, shape.digits) for shape in shapes])
    touches = np.abs(np.where(working, found.gaps, np.inf).min(axis=1)) < ON_THE_SURFACE
    idle_gaps = np.where(working, np.inf, found.gaps).min(axis=1)
    astray = np.linalg.norm(found.points[np.arange(len(shapes)), working.argmax(axis=1)] - sites.points, axis=1) * (
        working.sum(axis=1) == 1
    )
    fits = touches & (idle_gaps > np.where(soft, -ON_THE_SURFACE, IDLE_ROOM)) & (astray < MOST_ASTRAY)
    fits &= (room.clearances(hands)[1] > OTHERS_ROOM / 2) & (room.arm_costs(hands) < IMPOSSIBLE)
    return hands, np.where(fits, costs, np.inf)


def carried(contact: Contact, motion: Array) -> Contact:
    """Return a contact that has gone with its prop through a (4, 4) motion."""
    point, normal = transform(motion, contact.point[None])[0], motion[:3, :3] @ contact.normal
    return replace(contact, posture=contact.posture.moved(motion), point=point, normal=normal)
