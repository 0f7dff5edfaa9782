"""Grasp stability: where a hand touches a prop, and the force that those contacts need to carry it."""

from __future__ import annotations

from dataclasses import dataclass

import igl
import numpy as np
from scipy.optimize import nnls

from ..arrays import Array, dot, frame, transform
from ..hand.model import HandModel
from ..scene.prop_shape import PropShape

TOUCH = 0.0018  # metres; skin this close to the prop can push on it
FRICTION = 0.9  # Coulomb's coefficient; dry skin has about 1
MOST_FORCE = 75.0  # newtons of normal force, summed over a comfortable grip
_CONE = np.c_[np.ones(8), FRICTION * np.cos(np.arange(8) * np.pi / 4), FRICTION * np.sin(np.arange(8) * np.pi / 4)]
_LEVER = 0.05  # metres; puts torques on the scale of forces
FIELD_ERROR = 1.2  # cells by which the prop's field may be out
LEAST_FACING = 0.35  # the cosine between skin and surface under which skin only brushes past
CONTACT_SPACING = 0.004  # metres within which contacts that push the same way are merged
EFFORT_WEIGHT = 2e-4  # of the total force against the balance, in the least squares
BALANCE_TOLERANCE = 2e-3  # the share of the weight that may be left unbalanced
GRAVITY = 9.81  # m/s²


@dataclass(frozen=True, eq=False)
class Contacts:
    """N point contacts, in the prop's space."""

    points: Array  # (N, 3)
    pushes: Array  # (N, 3) unit normals into the prop
    digits: Array  # (N,) numbers in FINGERS, or -1 for the palm

    def without(self, digit: int) -> Contacts:
        """Return the contacts less those of one digit."""
        kept = self.digits != digit
        return Contacts(self.points[kept], self.pushes[kept], self.digits[kept])

    def __add__(self, other: Contacts) -> Contacts:
        points, pushes = np.r_[self.points, other.points], np.r_[self.pushes, other.pushes]
        return Contacts(points, pushes, np.r_[self.digits, other.digits])


NO_CONTACTS = Contacts(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0, int))


def skin_contacts(prop: PropShape, model: HandModel, vertices: Array) -> Contacts:
    """Return the contacts of a posed skin's (V, 3) vertices with the prop."""
    near = np.flatnonzero(np.abs(prop.field(vertices)[0]) < TOUCH + FIELD_ERROR * prop.field.cell)
    distance, points, face = prop.surface.closest(vertices[near])
    normals = prop.surface.normals[face]
    facing = dot(normals, igl.per_vertex_normals(np.ascontiguousarray(vertices), model.faces)[near])
    pressing = (distance < TOUCH) & (np.abs(facing) > LEAST_FACING)
    points, pushes = points[pressing], (normals * np.sign(facing)[:, None])[pressing]
    # Neighbours that push the same way add nothing but work.
    keys = np.c_[np.rint(points / CONTACT_SPACING), np.rint(pushes)] @ 97.0 ** np.arange(5, -1, -1)
    kept = np.unique(keys, return_index=True)[1]
    return Contacts(points[kept], pushes[kept], (model.weights[near[pressing][kept]].argmax(axis=1) - 1) // 3)


def grip_force(prop: PropShape, contacts: Contacts, downs: Array) -> Array:
    """Return the (K,) least total normal force, in newtons, that holds the prop against (K, 3) directions of gravity.

    It is infinite where no forces within the friction cones balance the weight.
    """
    if len(contacts.points) == 0:
        return np.full(len(downs), np.inf)
    forces = _CONE @ np.swapaxes(frame(contacts.pushes, [0.31, 0.52, 0.79]), 1, 2)
    torques = np.cross((contacts.points - prop.centroid)[:, None] / _LEVER, forces)
    wrenches = np.concatenate([forces, torques], axis=2).reshape(-1, 6).T
    # Non-negative least squares with the balance weighted far above the effort: a small linear programme, but quicker.
    system = np.r_[wrenches, np.full((1, wrenches.shape[1]), EFFORT_WEIGHT)]
    totals = []
    for down in downs:
        load = np.r_[-down, 0, 0, 0]
        amounts = nnls(system, np.r_[load, 0], maxiter=50 * system.shape[1])[0]
        totals.append(amounts.sum() if np.abs(wrenches @ amounts - load).max() < BALANCE_TOLERANCE else np.inf)
    return GRAVITY * prop.mass * np.array(totals)


def link_contacts(prop: PropShape, model: HandModel, vertices: Array, ajar: dict[int, Array]) -> Contacts:
    """Return the `skin_contacts` with a prop some of whose links, by number, have moved by (4, 4) motions."""
    if not ajar:
        return skin_contacts(prop, model, vertices)
    found, ends = NO_CONTACTS, np.cumsum([len(piece.faces) for piece in prop.pieces])
    for link, motion in (*ajar.items(), (None, np.eye(4))):
        contacts = skin_contacts(prop, model, transform(np.linalg.inv(motion), vertices))
        links = np.searchsorted(ends, prop.surface.source_faces[prop.surface.closest(contacts.points)[2]], "right")
        own = ~np.isin(links, list(ajar)) if link is None else links == link
        found += Contacts(
            transform(motion, contacts.points[own]), contacts.pushes[own] @ motion[:3, :3].T, contacts.digits[own]
        )
    return found
