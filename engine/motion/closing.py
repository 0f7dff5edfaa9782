"""A grasp's looser and tighter postures, between which the hand moves while its pads stay where they are.

People touch a prop with the fingertips first. The palm comes in and the last fingers close as the lift begins.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, unit
from ..grasp.contact_problem import PostureStiffness, solve_contacts
from ..grasp.search import DEEPEST, Grasp, polish_problem
from ..grasp.stability import MOST_FORCE, Contacts, grip_force, skin_contacts
from ..grasp.surroundings import Surroundings
from ..hand.crossing import FINGER_GAP, finger_gap
from ..hand.joints import FINGER_OF, Posture, linkage_of, uniform_degrees
from ..hand.paths import HandPath, difference, offset
from ..hand.probes import PADS, HandBody, skinned_points
from ..hand.skeleton import BONES, FINGERS
from ..hand.skinning import blend, bone_ends, skin
from ..scene.prop_shape import PropShape
from ..solve.target_tasks import PointTask
from .timeline import Segment

CURL = uniform_degrees((0, 0.8, 1, 0.7), (0, 0.3, 0, 0.7, 1))  # how the hinges share one degree of a digit's bend
PAD_BONES = np.array([BONES.index(bone) for bone, _, _ in PADS.values()])
PAD_DIGITS = (PAD_BONES - 1) // 3  # as in Contacts.digits
LATE_FINGERS = tuple(FINGERS.index(name) for name in ("pinky", "ring"))  # in the order in which they can be spared


@dataclass(frozen=True)
class ClosingSettings:
    """How far a hand is from its grasp at the first touch, and how far past it under a crushing load."""

    wrist: float = 0.013  # metres back along the way in
    rise: float = 0.3  # the share of that way's slope that is kept, since a lift would cancel a descent
    working: float = 10.0  # degrees by which the digits that touch first would be straighter, if their pads were free
    late: float = 15.0  # and by which the others are
    tight_wrist: float = 0.005  # metres further in
    tight_digits: float = 12.0  # degrees more
    pin: float = 900.0  # millimetres of residual for a metre that a pad slides
    steps: int = 3  # of the solver
    touching: float = 0.002  # metres within which a pad is on the prop
    spared_force: float = 0.55  # the share of MOST_FORCE within which the first digits must bear the prop alone
    loose_force: float = 0.85  # and within which the whole loose hand must
    shares: tuple[float, ...] = (1.0, 0.6, 0.3)  # of the loosening, tried in turn
    at_lift_off: float = 0.85  # the share of the loosening that may be left when the prop leaves its support
    kept_contacts: float = 0.6  # the share of its contacts that a hand must keep, if it does not bear the prop alone
    power: float = 2.8  # of the time that is left, by which the grip closes


CLOSING = ClosingSettings()
STIFFNESS = PostureStiffness(position=400, rotation=12, fingers=1.1)


def closing_path(first: Posture, grasp: Posture) -> HandPath:
    """Return the path from a first touch into its grasp, which starts in motion and ends at rest."""
    change = difference(first, grasp)
    return lambda time: offset(grasp[np.zeros(len(time), int)], (1 - time[:, None]) ** CLOSING.power * change)


def still_closing(closing: Segment[HandPath], segment: Segment[HandPath]) -> Segment[HandPath]:
    """Return the segment that follows a closing, with what is left of the closing done on the way."""
    done = float(closing.shares(np.asarray(segment.start)))
    if done == 1:
        return segment
    grasp, rate = closing.path(np.ones(1)), max(segment.seconds / closing.seconds, 1 - done)

    def path(time: Array) -> Posture:
        return offset(segment.path(time), difference(closing.path(np.minimum(done + rate * time, 1)), grasp))

    return replace(segment, path=path)


def _touching_pads(prop: PropShape, body: HandBody, posture: Posture) -> Array:
    """Return (len(PADS),) flags: whether each pad is on the prop."""
    probes = body.skin.patches
    centres = blend(linkage_of(body.model).transforms(posture), body.skin.basis[:, probes.ravel()])
    gaps = prop.exact(centres, body.skin.radii.max())[0].reshape(probes.shape) - body.skin.radii[probes]
    return gaps.min(axis=1) < CLOSING.touching


def _pinned(
    prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Posture, wanted: Posture, pads: Array
) -> Posture | None:
    """Return the posture nearest to `wanted` in which some pads are where the grasp has them, or None if it sinks."""
    linkage = linkage_of(body.model)
    points = skinned_points(body.model, body.pad_points)
    pins = PointTask(points, points.centres(linkage.transforms(grasp)), CLOSING.pin * pads)
    problem = replace(polish_problem(prop, body, surroundings, wanted, 1.0 * pads[None]), stiffness=STIFFNESS)
    fit = solve_contacts(problem, grasp, CLOSING.steps, [pins])
    is_clear = (
        fit.depth[0] < DEEPEST and finger_gap(bone_ends(body.model, linkage.transforms(fit.posture))) > FINGER_GAP
    )
    return fit.posture if is_clear else None


def _contacts(prop: PropShape, body: HandBody, posture: Posture) -> Contacts:
    return skin_contacts(prop, body.model, skin(body.model, linkage_of(body.model).transforms(posture))[0])


def _outermost(pads: Array) -> Array:
    """Return (len(PADS),) flags for the pad of each digit, among those flagged, that is nearest to its tip."""
    same_digit = PAD_DIGITS[:, None] == PAD_DIGITS
    return pads & ~(same_digit & pads & (PAD_BONES[:, None] < PAD_BONES)).any(axis=1)


def first_touch(prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Grasp, far: Posture) -> Posture:
    """Return the posture in which a hand from `far` first touches the prop, all in the prop's space.

    It can already bear what the grasp can. If no looser posture could, it is the grasp's own.
    """
    posture, up = grasp.posture, surroundings.up
    way = unit((posture.position - far.position)[0])
    way = unit(way - (1 - CLOSING.rise) * (way @ up) * up)

    def force(contacts: Contacts) -> float:
        return float(grip_force(prop, contacts, -up[None])[0]) / MOST_FORCE

    touching, contacts, bears = _touching_pads(prop, body, posture), grasp.contacts, force(grasp.contacts) < 1
    for digit in LATE_FINGERS if bears else ():
        if force(contacts.without(digit)) < CLOSING.spared_force:
            touching, contacts = touching & (digit != PAD_DIGITS), contacts.without(digit)
    pads = _outermost(touching & (PAD_DIGITS >= 0)) if bears else touching
    is_working = np.isin(FINGER_OF, np.r_[PAD_DIGITS[pads], contacts.digits])
    opened = posture.angles - CURL * np.where(is_working, CLOSING.working, CLOSING.late)
    wanted = Posture(posture.rotation, posture.position - CLOSING.wrist * way, opened)
    if not pads.any() or (loose := _pinned(prop, body, surroundings, posture, wanted, pads)) is None:
        return posture
    change = difference(loose, posture)
    for share in CLOSING.shares:
        left = _contacts(prop, body, offset(posture, share * CLOSING.at_lift_off * change))
        keeps_hold = len(left.points) >= CLOSING.kept_contacts * len(grasp.contacts.points)
        if force(left) < CLOSING.loose_force if bears else keeps_hold:
            return offset(posture, share * change)
    return posture


def tightened(prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Grasp, heaviness: float) -> Grasp:
    """Return a grasp with the palm nearer and the digits more bent for a heavy load, as far as there is room."""
    posture, down = grasp.posture, -surroundings.up[None]
    inwards = unit(grasp.centre - posture.position[0])
    wanted = Posture(
        posture.rotation,
        posture.position + heaviness * CLOSING.tight_wrist * inwards,
        posture.angles + heaviness * CLOSING.tight_digits * CURL,
    )
    if (tight := _pinned(prop, body, surroundings, posture, wanted, _touching_pads(prop, body, posture))) is None:
        return grasp
    contacts = _contacts(prop, body, tight)
    is_firm = grip_force(prop, contacts, down)[0] <= max(grip_force(prop, grasp.contacts, down)[0], MOST_FORCE / 2)
    return replace(grasp, posture=tight, contacts=contacts) if is_firm else grasp
