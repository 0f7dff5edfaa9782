"""Fingers that follow a drag: the wrist is the user's, and the digits close on whatever lies within their reach.

All is in the wrist's own space, in which the hand has its real size. The pose follows from where the props are, and
not from how they came there, so no finger can be left caught on the wrong side of a wall.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, transform, unit
from ..grasp.contact_problem import FIXED_WRIST, ContactProblem, solve_contacts
from ..grasp.search import PAD_REACH
from ..grasp.snap import GRIP_OFFSET
from ..grasp.surroundings import OPEN_AIR
from ..hand.joints import FINGER_OF, KNUCKLE, LAST, MIDDLE, RELAXED, THUMB, Posture, degrees, linkage_of
from ..hand.probes import HandBody
from ..hand.skeleton import FINGERS
from ..maths.easing import ease
from ..scene.field import Field
from ..scene.mesh import Mesh, Subject
from ..scene.prop import Prop
from ..shot.validate import validate_subject

# The ends of the digits' sweep: the hand as it opens for a large prop, and as it closes on the thinnest.
OPEN = degrees((1, -6, 12, 8), (0, -6, 13, 9), (0, -4, 13, 9), (0, 0, 12, 8), (70, -24, 10, -2, 6))
SHUT = degrees((-3, 58, 82, 46), (0, 68, 86, 48), (2, 72, 86, 50), (4, 75, 80, 48), (58, 16, 18, 24, 36))
SWEEP_STEPS, WRAP_STEPS = 28, 10  # poses that are tried: a fingertip moves about 5 mm from one to the next
MOST_WRAP = 0.45  # the share of their sweep by which outer joints go on once an inner bone has touched
PRESSURE = 0.0003  # metres by which a probe sinks in before its digit stops
GRAZE = 0.003  # metres: poses whose gaps differ by less are about equally near
REACHING = 0.02  # metres by which a digit may miss the prop before it only follows its neighbours
NEAR, FAR = 0.02, 0.07  # metres from the sweep to the prop, between which the hand opens for it
THUMB_IDLE = 0.5  # the share of the fingers' closing that a thumb with nothing to touch follows
INSIDE, OUTSIDE = 0.02, 0.036  # metres from the hollow of the hand to a prop, between which the digits close
MOST_LEAD = 0.3  # the share of the sweep by which a finger may close further than the others
LEAST_PADS = 2  # that touch, in a hand that has hold of something
# Metres that a hand has moved against the prop that it held: its grip has adapted, starts to give way, and has gone.
ADAPTED, SLIPPING, LOST = 0.004, 0.015, 0.045
ADAPTING_STEPS = 4  # of the contact solver
FIRM_GRIP = replace(FIXED_WRIST, fingers=5.0)  # a joint gives about 8 degrees to bring a pad a millimetre nearer
# A digit's goal may turn by more than so many radians only once the hand has moved by so many metres. One that is about
# to slip off an edge would otherwise flicker as the mouse trembles.
LEAP, PLAY = 0.06, 0.003
LAG = 0.045  # seconds in which the fingers cover 63% of the way to their goal, so that none jumps off an edge
AT_REST = 0.002  # radians from its goal, at which a hinge has arrived


@dataclass(frozen=True, eq=False)
class PropField:
    """A mesh's coarse signed distance, which is all that Blender's own process needs of it."""

    field: Field
    box: Array  # (2, 3) in the field's space
    from_user: Array  # (4, 4) from the user's metres, with the mesh where it was measured, to the field's space


def measure_field(mesh: Mesh, scale: float) -> PropField:
    """Return a mesh's field for hands of some scale."""
    validate_subject(Subject(mesh.name, (mesh,)))
    prop = Prop(mesh.name, (mesh,))
    return PropField(prop.shape(scale).field, transform(prop.to_own(scale), prop.box), prop.to_own(scale))


@dataclass(frozen=True, eq=False)
class NearbyProp:
    """A prop as a hand sees it."""

    shape: PropField
    to_field: Array  # (4, 4) from the wrist's space

    def distance(self, points: Array) -> tuple[Array, Array]:
        """Return the signed distances of (..., 3) points, and the directions in which they grow."""
        linear = self.to_field[:3, :3]
        local = points @ linear.T + self.to_field[:3, 3]
        gaps, away = self.shape.field(local)
        outside = length(local - np.clip(local, *self.shape.box))  # a field's own distance is too small far off
        gaps = np.where(outside > 0, np.maximum(gaps, outside), gaps)
        return gaps / np.cbrt(abs(np.linalg.det(linear))), unit(away @ linear)


class FingerFollower:
    """One hand's fingers through one drag."""

    def __init__(self, body: HandBody, angles: Array, props: Sequence[NearbyProp], keeps_pose: bool) -> None:
        """Begin with (21,) hinge angles among some props.

        Away from all props the hand relaxes, unless it began there, or `keeps_pose` and holds nothing.
        """
        self.angles = self.goal = self._first = angles
        self.held: NearbyProp | None = None  # what is in the hand, at the goal
        self._body = body
        self._aimed = [props] * len(FINGERS)  # how the props lay when each digit's goal was last chosen
        self._hollow = body.model.joints[4] + [[0, -GRIP_OFFSET, 0], [0, -GRIP_OFFSET / 2, 0]]
        carried = body.bulk.moved_by[:, 6:].T > 0.5
        # For the whole digit and for its last two and last bones: the (21,) hinges, and each digit's (5, N) probes.
        joints = [np.r_[KNUCKLE, THUMB[1]], np.r_[MIDDLE, THUMB[3]], np.r_[LAST, THUMB[4]]]
        self._stages = [(np.arange(len(angles)) >= first[FINGER_OF], carried[first]) for first in joints]
        self._stages[0] = (np.ones(len(angles), bool), carried[joints[0]])

        gaps = [self._swept([prop], None, angles[None])[0][0] for prop in props]
        pads = [gap[body.bulk.patches[:, 0]] < PAD_REACH for gap in gaps]
        self._grip = max(zip(props, pads), key=lambda pair: pair[1].sum(), default=None)
        if self._grip and self._grip[1].sum() < LEAST_PADS:
            self._grip = None
        is_away = all(gap.min() > FAR for gap in gaps)
        self._away = angles if is_away or (keeps_pose and not self._grip) else RELAXED

    @property
    def at_rest(self) -> bool:
        return self.angles is self.goal

    def aim(self, props: Sequence[NearbyProp], table: Array | None = None) -> None:
        """Choose the goal for the props as they now lie. `table` is a (4,) plane, which is positive above it."""
        gripped = next((prop for prop in props if self._grip and prop.shape is self._grip[0].shape), None)
        shift = self._shift([self._grip[0]], [gripped]) if self._grip and gripped else np.inf
        goal, self.held = self._closed(props, table) if props and shift > SLIPPING else (self._away, None)
        if gripped and shift < LOST:
            goal = _mixed(self._adapted(gripped, shift), goal, ease(np.array(shift), SLIPPING, LOST))
            self.held = self.held or gripped
        for digit, before in enumerate(self._aimed):
            hinges = digit == FINGER_OF
            if np.abs(goal - self.goal)[hinges].max() > LEAP and self._shift(before, props) < PLAY:
                goal = np.where(hinges, self.goal, goal)
            else:
                self._aimed[digit] = props
        if not np.array_equal(goal, self.goal):
            self.goal = goal

    def advance(self, seconds: float) -> None:
        """Move the fingers towards their goal for some time."""
        angles = _mixed(self.goal, self.angles, np.exp(-seconds / LAG))
        self.angles = self.goal if np.abs(angles - self.goal).max() < AT_REST else angles

    def _shift(self, before: Sequence[NearbyProp], now: Sequence[NearbyProp]) -> float:
        """Return the most metres that the hand has moved against any prop that is near both times, or infinity."""
        points = np.array([self._hollow[0], *self._body.model.joints[[1, 7]]])
        moves = [new.to_field - old.to_field for old in before for new in now if new.shape is old.shape]
        return max((float(length(transform(move, points)).mean()) for move in moves), default=np.inf)

    def _adapted(self, gripped: NearbyProp, shift: float) -> Array:
        """Return the first grip, with the same pads on the prop where it now lies."""
        assert self._grip
        body, start = self._body, _at_wrist(self._first[None])
        problem = ContactProblem(body, body.bulk, gripped.distance, OPEN_AIR, start, 1.0 * self._grip[1][None])
        solved = solve_contacts(replace(problem, stiffness=FIRM_GRIP), start, ADAPTING_STEPS).posture.angles[0]
        return _mixed(self._first, solved, ease(np.array(shift), 0, ADAPTED))

    def _closed(self, props: Sequence[NearbyProp], table: Array | None) -> tuple[Array, NearbyProp | None]:
        """Return the angles at which the digits have closed on the props, and the one that is then in the hand."""
        shares, (_, probes) = np.linspace(0, 1, SWEEP_STEPS), self._stages[0]
        gaps, floor = self._swept(props, table, _mixed(OPEN, SHUT, shares[:, None]))
        by_digit = np.where(probes[:, None], gaps, np.inf).min(axis=2)
        misses, stops = by_digit.min(axis=1), _stops(gaps, probes)
        nearness = np.exp((misses[:, None] - by_digit) / GRAZE)
        own = np.where(np.isfinite(stops), stops, nearness @ shares / nearness.sum(axis=1))  # or the nearest pose

        to_hollow = [float(prop.distance(self._hollow)[0].min()) for prop in props]
        inside, engaged = 1 - ease(np.min(to_hollow), INSIDE, OUTSIDE), 1 - ease(misses, 0, REACHING)
        usual = engaged[:4] @ own[:4] / max(engaged[:4].sum(), 1)
        wanted = _mixed(usual * np.r_[np.ones(4), THUMB_IDLE], own, engaged)
        wanted[:4] = np.minimum(wanted[:4], usual + MOST_LEAD)
        closing = np.minimum(inside * wanted, np.minimum(stops, _stops(floor, probes)))
        angles, touching = _mixed(OPEN, SHUT, closing[FINGER_OF]), inside * (1 - ease(misses, -GRAZE, GRAZE))
        for hinges, outer in self._stages[1:]:
            further = hinges * np.clip(SHUT - angles, 0, MOST_WRAP * np.abs(SHUT - OPEN))
            wrapped = self._swept(props, table, angles + np.linspace(0, 1, WRAP_STEPS)[:, None] * further)
            stop = np.minimum(_stops(np.minimum(*wrapped), outer), 1)
            angles = angles + further * (stop * touching)[FINGER_OF]

        held = props[int(np.argmin(to_hollow))] if inside > 1 / 2 else None
        return _mixed(angles, self._away, ease(misses.min(), NEAR, FAR)), held

    def _swept(self, props: Sequence[NearbyProp], table: Array | None, angles: Array) -> tuple[Array, Array]:
        """Return the probes' (K, N) gaps to the props, and to the table, for (K, 21) angles."""
        bulk = self._body.bulk
        centres, radii = bulk.centres(linkage_of(self._body.model).transforms(_at_wrist(angles))), bulk.radii
        heights = np.ones(centres.shape[:-1]) if table is None else centres @ table[:3] + table[3]
        return np.min([prop.distance(centres)[0] for prop in props], axis=0) - radii, heights - radii


def _stops(gaps: Array, probes: Array) -> Array:
    """Return the (5,) shares of a sweep at which each digit first presses into something, or else infinity.

    `gaps` are (K, N), and `probes` the (5, N) members of each digit. One that is on its way out stops nothing.
    """
    before, after = gaps[:-1] + PRESSURE, gaps[1:] + PRESSURE
    within = np.clip(before / np.maximum(before - after, 1e-9), 0, 1)
    steps = np.where((after < 0) & (after < before), np.arange(len(before))[:, None] + within, np.inf).min(axis=0)
    return np.where(probes, steps, np.inf).min(axis=1) / len(before)


def _mixed(start: Array | float, end: Array, share: Array | float) -> Array:
    return start + share * (end - start)


def _at_wrist(angles: Array) -> Posture:
    return Posture(np.tile(np.eye(3), (len(angles), 1, 1)), np.zeros((len(angles), 3)), angles)
