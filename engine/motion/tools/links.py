"""A joint of a prop that is in the hand, and fingers that go with its link. All is in the prop's space."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from ...arrays import Array, Distance, length, transform
from ...errors import HandfulError
from ...grasp.contact_problem import FIXED_WRIST, PostureStiffness, solve_contacts
from ...grasp.search import DEEPEST, polish_problem
from ...grasp.surroundings import distance_to_surface
from ...hand.crossing import FINGER_GAP, finger_gap
from ...hand.joints import Posture, linkage_of
from ...hand.paths import HandPath, difference, offset
from ...hand.probes import skinned_points
from ...hand.skeleton import Side
from ...hand.skinning import bone_ends
from ...language.plan import Step
from ...scene.joint import Joint
from ...scene.links import mover_of
from ...scene.mesh import joined
from ...scene.prop_shape import PropShape, prepared
from ...scene.surface import Surface
from ...solve.target_tasks import PointTask
from ..builder import MotionBuilder

Values = Callable[[Array], Array]  # from (T,) shares to a joint's values
NODE_TRAVEL, FEWEST_NODES, STEPS = 0.005, 3, 3  # metres that a pad goes between two nodes; and of the solver at each
PIN = 450.0  # millimetres of residual for a metre that a pad slides
ASTRAY = (
    0.007  # metres by which the pads may have slid on average, before the link has gone as far as the hand can take it
)
GIVING = PostureStiffness(position=30, rotation=3, fingers=1.0)  # the wrist gives way to the pads
SAME_VALUE = 1e-4  # radians or metres


@dataclass(frozen=True, eq=False)
class Link:
    """One moving part of a prop."""

    prop: PropShape  # as its mesh has it
    numbers: tuple[int, ...]  # of the piece on the joint, and of those that it carries
    joint: Joint

    def value(self, builder: MotionBuilder) -> float:
        """Return the joint's value once every move so far has ended."""
        end = np.array([np.inf])
        moved = np.linalg.inv(builder.timeline.poses(end)) @ builder.timeline.poses(end, self.numbers[0])
        return float(self.joint.value_of(moved)[0])

    def goal(self, step: Step, value: float, usual: float = 1.0) -> float:
        """Return the value to which a step opens or shuts the joint from another. `usual` is a share of its range."""
        joint, opens = self.joint, step.action == "flip_open"
        span = joint.opened - joint.shut
        if not step.degrees:
            return joint.shut + span * (step.share if step.share is not None else usual * opens)
        goal = value + np.copysign(np.radians(step.degrees), span if opens else -span)
        if joint.kind != "hinge" or not joint.low - SAME_VALUE <= goal <= joint.high + SAME_VALUE:
            raise HandfulError(
                f"'{self.prop.pieces[self.numbers[0]].name}' cannot turn {step.degrees:g} degrees that way."
            )
        return float(goal)

    def move(self, builder: MotionBuilder, start: float, seconds: float, values: Values) -> None:
        """Move the link through some values, the first of which it has now."""
        first = values(np.zeros(1))
        for number in self.numbers:
            builder.move_link(
                "joint", number, start, seconds, lambda time, poses: poses @ self.joint.motion(values(time) - first)
            )

    def shape(self, value: float) -> PropShape:
        """Return the prop with the joint at a value."""
        if abs(value) < SAME_VALUE:
            return self.prop
        motion = self.joint.motion(np.array([value]))[0]
        pieces = enumerate(self.prop.pieces)
        return prepared(
            tuple(replace(p, vertices=transform(motion, p.vertices)) if n in self.numbers else p for n, p in pieces)
        )

    @cached_property
    def _surfaces(self) -> tuple[Surface, Surface]:
        own, rest = (
            tuple(p for n, p in enumerate(self.prop.pieces) if (n in self.numbers) == side) for side in (True, False)
        )
        return Surface(*joined(own)), Surface(*joined(rest))

    def carries(self, points: Array, value: float) -> Array:
        """Return (N,) flags: whether each of (N, 3) points is nearer to the link, at a value, than to the rest."""
        back = self.joint.motion(np.array([-value]))[0]
        return np.asarray(self._surfaces[0].closest(transform(back, points))[0] < self._surfaces[1].closest(points)[0])

    def distance(self, value: float) -> Distance:
        """Return the unsigned distance to the whole prop, with the joint at a value."""
        motion, (own, rest) = self.joint.motion(np.array([value]))[0], map(distance_to_surface, self._surfaces)

        def measure(points: Array) -> tuple[Array, Array]:
            (near, away), (gaps, normals) = own(transform(np.linalg.inv(motion), points)), rest(points)
            return np.minimum(near, gaps), np.where((near < gaps)[..., None], away @ motion[:3, :3].T, normals)

        return measure


def moving_link(builder: MotionBuilder, roles: Collection[str] | None = None, name: str | None = None) -> Link | None:
    """Return the prop's moving part of a name, or else the first that has one of some roles or any; or None."""
    workspace = builder.workspace
    prop = workspace.handled
    movers = [mover_of(prop, number) for number in range(len(prop.links))]
    for number, link in enumerate(prop.links):
        if (
            link.joint
            and movers[number] == number
            and (link.name == name if name else roles is None or link.joint.role in roles)
        ):
            carried = (each for each, mover in enumerate(movers) if mover == number != each)
            return Link(workspace.prop, (number, *carried), link.joint.moved(workspace.from_user))
    return None


def keep_ajar(builder: MotionBuilder) -> None:
    """Have the links that earlier activities moved on their joints go along with the prop, as they were left."""
    for number, motion in builder.workspace.ajar.items():
        if number not in builder.timeline.parted:
            builder.move_link("joint", number, 0.0, 1.0, lambda _, poses, motion=motion: poses @ motion)  # type: ignore[misc]


def as_it_stands(builder: MotionBuilder) -> AbstractContextManager[None]:
    """Return a context in which hands take and leave the prop with its joint as the steps so far have left it."""
    link = moving_link(builder) if builder.timeline.parted else None
    value = link.value(builder) if link else 0.0
    return builder.focused(link.shape(value), ()) if link and abs(value) > SAME_VALUE else nullcontext()


def follow(
    builder: MotionBuilder, side: Side, link: Link, posture: Posture, goal: float, pads: Array, pushes: bool = False
) -> tuple[HandPath, Values]:
    """Return a hand's postures and the joint's values by shares of the way to a goal, or as far as the hand can go.

    The pads that (len(PADS),) flags mark stay on what they touch. If they only push, the wrist keeps still, and they
    need not keep up.
    """
    body, start = builder.bodies[side], link.value(builder)
    linkage, points = linkage_of(body.model), skinned_points(body.model, body.pad_points)
    places = points.centres(linkage.transforms(posture))[0]
    riding = pads & (pushes | link.carries(places, start))

    def targets(value: float) -> Array:
        return np.where(riding[:, None], transform(link.joint.motion(np.array([value - start]))[0], places), places)

    travel = length(targets((start + goal) / 2) - places).max() * 2
    postures, values, surroundings = [posture], [start], builder.surroundings(side)
    for value in np.linspace(start, goal, max(FEWEST_NODES, int(travel / NODE_TRAVEL) + 1) + 1)[1:]:
        problem = polish_problem(link.prop, body, surroundings, postures[-1], np.zeros((1, len(pads))))
        problem = replace(problem, prop=link.distance(value), stiffness=FIXED_WRIST if pushes else GIVING)
        fit = solve_contacts(problem, postures[-1], STEPS, [PointTask(points, targets(value), PIN * pads)])
        transforms = linkage.transforms(fit.posture)
        lag = length(points.centres(transforms)[0] - targets(value))[pads].mean() * (not pushes)
        if fit.depth[0] > DEEPEST or lag > ASTRAY or finger_gap(bone_ends(body.model, transforms)) < FINGER_GAP:
            break
        postures, values = [*postures, fit.posture], [*values, float(value)]
    changes = difference(Posture.join([*postures, *postures[-1:] * (len(postures) == 1)]), posture)
    changes[1:-1] = (changes[:-2] + 2 * changes[1:-1] + changes[2:]) / 4
    spline = CubicSpline(np.linspace(0, 1, len(changes)), changes)
    return (
        lambda shares: offset(posture[np.zeros(len(shares), int)], spline(shares)),
        lambda shares: start + shares * (values[-1] - start),
    )
