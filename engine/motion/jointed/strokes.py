"""How far one grasp takes a part, and how the hand pivots on the handle meanwhile."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from ...arrays import Array, length
from ...grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ...grasp.depth import DEEPEST_IN_MOTION
from ...grasp.search import Grasp, polish_problem
from ...grasp.stability import skin_contacts
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture, linkage_of
from ...hand.paths import HandPath, difference, offset, still
from ...hand.probes import HandBody, skinned_points
from ...hand.skinning import skin
from ...scene.joint import Joint
from ...solve.configuration import FREEDOMS
from ...solve.target_tasks import PointTask
from ..path_check import is_sound
from .holding import Site
from .travel import Travel

MOMENTS = 16  # at which a stroke is tried
LONGEST_TWIST = np.radians(90)  # of a knob in one grip
WIDEST_PIVOT = np.radians(50)  # of a hand on a handle
FINGER_TWIST = np.radians(28)  # by which the fingertips turn a knob while the wrist stays behind
PIN = 500.0  # millimetres of residual for a metre that a fingertip then slides
LESSER_PIVOT = 0.6  # the share of a pivot that is tried when the fingers cannot manage the whole
PIVOT_SHARES = np.array([0.0, 0.35, 0.7, 1.0])  # of that, which are tried
PIVOT_COST = 0.4  # for the widest
PIVOT_GIVE = 0.008  # metres that a pivot may sink a hand into the part, before its fingers adapt
PIVOT_STIFFNESS = PostureStiffness(position=120, rotation=30, fingers=1.0)
PIVOT_NODES = np.linspace(0, 1, 4)
ROUGH_STEPS, FINE_STEPS = 5, 4  # of the solver
PIVOT_FRAMES = 24  # in which a pivot is tried for smoothness
KEPT_CONTACTS = 0.3  # the share of its contacts that a hand must have left
# An arm's discomfort, in the unit of `Arm.discomfort`.
AT_EASE, RUNS_OUT = 4.5, 8.5  # up to which a hand goes on if it must take a new grip anyway, and if it need not
MOST_EFFORT = 5.0  # that a later moment of a stroke counts for, when a grasp is chosen
REGRIP_COST, SHORTFALL_COST = 1.5, 4.0  # of a stroke that is not enough, and of all the way that is then left
LEAST_PROGRESS = 0.12  # the share of its way under which a stroke is not worth making
FOREARM_GIVE = 0.01  # metres that a character's forearm may be in anything
BRUSHING = DEEPEST_IN_MOTION / 2  # metres that a hand may be


@dataclass(frozen=True, eq=False)
class Stroke:
    """One grasp's share of a part's travel."""

    grasp: Grasp
    first: float  # the progress at which it begins
    last: float
    pivot: float  # radians by which the hand has by then turned on the handle
    cost: float


@dataclass(frozen=True, eq=False)
class Follower:
    """A hand at one site, which goes where the part goes from some progress on."""

    travel: Travel
    site: Site
    body: HandBody
    first: float
    time: float  # of the workspace, at which things are taken to stand

    @property
    def furthest(self) -> float:
        """The progress that one grasp may aim for."""
        travel = self.travel
        if travel.joint.kind == "slide" or travel.step.mechanism.is_panel:
            return 1.0
        left = abs(travel.span) * (1 - self.first)
        return self.first + (1 - self.first) / np.ceil(left / LONGEST_TWIST - 1e-6)

    @property
    def _widest_pivot(self) -> float:
        """Radians about the hinge's own axis, which undo some of the part's turn."""
        travel = self.travel
        if travel.joint.kind == "slide":
            return 0.0
        turn = travel.span * (self.furthest - self.first)
        widest = WIDEST_PIVOT if travel.step.mechanism.is_lopsided else min(FINGER_TWIST, abs(turn) / 2)
        return -float(np.clip(turn, -widest, widest))

    def _pivots(self, centre: Array, angles: Array) -> Array:
        return Joint("hinge", centre, self.travel.joint.axis).motion(angles)

    def _discomfort(self, held: Posture, progress: Array) -> Array:
        """Return the arm's discomfort for postures in the world, at each one's progress."""
        seen = held.moved(np.linalg.inv(self.travel.bodies(progress)))
        return self.travel.workspace.arm(self.body.model.side).discomfort(seen.rotation, seen.position)

    def effort(self, postures: Posture) -> Array:
        """Return the (B,) effort of grasps in the prop's space: where they take hold, and on the way."""
        travel, side, costs = self.travel, self.body.model.side, []
        pivot = self._widest_pivot * (self.site.hold.kind != "face") / 2
        for share in (0.0, 0.5, 1.0):
            progress = np.array([self.first + share * (self.furthest - self.first)])
            turn = self._pivots(self.site.objective.anchor, np.array([share * pivot]))[0]
            held = postures.moved(travel.poses(progress)[0] @ turn)
            cost = self._discomfort(held, progress)
            if not share:
                cost = cost + travel.workspace.arm_blockage(side, held, self.time)
            costs.append(np.minimum(cost, MOST_EFFORT + np.log1p(cost)) if share else cost)
        return np.maximum(np.mean(costs, axis=0), costs[0] / 2)

    def stroke(self, grasp: Grasp, most_pivot: float = 1.0) -> Stroke | None:
        """Return the best stroke of a grasp, with at most a share of the widest pivot, or None if it gets nowhere."""
        travel, shares = self.travel, np.linspace(0, 1, MOMENTS + 1)
        progress = self.first + shares * (self.furthest - self.first)
        pivots = self._widest_pivot * PIVOT_SHARES[most_pivot >= PIVOT_SHARES]
        turned = grasp.posture.moved(self._pivots(grasp.centre, pivots))
        sunk = self.body.bulk.radii - self.site.shape.field(self._spheres(turned))[0]
        strokes = []
        for pivot in np.unique(pivots[np.maximum.accumulate(sunk.max(axis=1)) < PIVOT_GIVE]):
            held = grasp.posture.moved(travel.poses(progress) @ self._pivots(grasp.centre, pivot * shares))
            discomfort = np.where(self._is_blocked(held, progress), np.inf, self._discomfort(held, progress))
            end = _end(discomfort, progress, travel.enough)
            if progress[end] > self.first + LEAST_PROGRESS * (self.furthest - self.first):
                cost = grasp.cost + discomfort[: end + 1].mean() / 2 + PIVOT_COST * abs(pivot) / WIDEST_PIVOT
                cost += SHORTFALL_COST * (self.furthest - progress[end])
                cost += REGRIP_COST * (progress[end] < min(travel.enough, self.furthest) - 1e-9)
                strokes.append(Stroke(grasp, self.first, float(progress[end]), pivot * shares[end], float(cost)))
        return min(strokes, key=lambda stroke: stroke.cost, default=None)

    def _spheres(self, postures: Posture) -> Array:
        return self.body.bulk.centres(linkage_of(self.body.model).transforms(postures))

    def _is_blocked(self, held: Posture, progress: Array) -> Array:
        """Return (T,) flags: whether a hand in the world, or a character's forearm, is in anything."""
        workspace, spheres, radii = self.travel.workspace, self._spheres(held), self.body.bulk.radii
        world, depths = workspace.obstacles(self.time), np.full(len(held), -np.inf)
        if workspace.table_height is not None:
            depths = (workspace.table_height + radii - spheres[..., 2]).max(axis=1)
        if not world:
            return depths > BRUSHING
        depths = np.maximum(depths, world.overlap(spheres, radii)[0])
        if workspace.is_seen:
            bodies, arm = self.travel.bodies(progress), workspace.arm(self.body.model.side)
            seen = held.moved(np.linalg.inv(bodies))
            centres = np.einsum("tij,tknj->tkni", bodies[:, :3, :3], arm.forearms(seen.rotation, seen.position)[0])
            gaps = world.closest(centres + bodies[:, None, None, :3, 3], arm.radii.max())[0]
            depths = np.maximum(depths, (arm.radii - gaps).max(axis=2).min(axis=1) - FOREARM_GIVE)
        return depths > BRUSHING

    def settled(self, stroke: Stroke, surroundings: Surroundings) -> tuple[Stroke, HandPath, Grasp] | None:
        """Return a stroke with as much pivot as the fingers manage, its path on the part, and the grasp it ends in."""
        for lessened in (LESSER_PIVOT, 0.0):
            if not stroke.pivot:
                break
            if (moves := self._pivoting(stroke, surroundings)) and self._is_clear(stroke, moves[0]):
                return stroke, *moves
            if not (lesser := self.stroke(stroke.grasp, lessened * stroke.pivot / self._widest_pivot)):
                return None
            stroke = lesser
        return stroke, still(stroke.grasp.posture), stroke.grasp

    def _pivoting(self, stroke: Stroke, surroundings: Surroundings) -> tuple[HandPath, Grasp] | None:
        """Return a stroke's path on the part and the grasp that it ends in, or None if the fingers cannot adapt."""
        grasp, shape, body = stroke.grasp, self.site.shape, self.body

        def rolled(shares: Array) -> Posture:
            return grasp.posture.moved(self._pivots(grasp.centre, stroke.pivot * shares))

        wanted, pads = rolled(PIVOT_NODES[1:]), np.tile(grasp.pads, (len(PIVOT_NODES) - 1, 1))
        own = Surroundings(surroundings.prop_pose, attached=self.site.rest)
        pins = []
        if not self.travel.step.mechanism.is_lopsided:  # the pads drive a knob, so they cannot roll over it
            points = skinned_points(body.model, body.pad_points)
            places = points.centres(linkage_of(body.model).transforms(grasp.posture))
            pins = [PointTask(points, np.repeat(places, len(pads), axis=0), PIN * (grasp.pads > 0))]
        problem = ContactProblem(body, body.bulk, shape.field, own, wanted, pads, PIVOT_STIFFNESS)
        rough = solve_contacts(problem, wanted, ROUGH_STEPS, pins)
        fine = replace(polish_problem(shape, body, own, wanted, pads), stiffness=PIVOT_STIFFNESS)
        solved = solve_contacts(fine, rough.posture, FINE_STEPS, pins).posture
        change = CubicSpline(PIVOT_NODES, np.r_[np.zeros((1, FREEDOMS)), difference(solved, wanted)], bc_type="natural")

        def path(shares: Array) -> Posture:
            return offset(rolled(shares), change(shares))

        last = path(np.ones(1))
        contacts = skin_contacts(shape, body.model, skin(body.model, linkage_of(body.model).transforms(last))[0])
        if len(contacts.points) < max(KEPT_CONTACTS * len(grasp.contacts.points), 1):
            return None
        ended = replace(grasp, posture=last, contacts=contacts)
        return (path, ended) if is_sound(shape, body, own, path, PIVOT_FRAMES) else None

    def _is_clear(self, stroke: Stroke, path: HandPath) -> bool:
        """Return whether a hand that moves so on the part keeps out of everything else."""
        shares = np.linspace(0, 1, MOMENTS + 1)
        progress = stroke.first + shares * (stroke.last - stroke.first)
        return not self._is_blocked(path(shares).moved(self.travel.poses(progress)), progress).any()

    def distance(self, stroke: Stroke) -> float:
        """Return the metres that a stroke's grip goes."""
        return float(length(self.travel.heading(stroke.grasp.centre))) * (stroke.last - stroke.first)


def _end(discomfort: Array, progress: Array, enough: float) -> int:
    """Return the moment at which a hand lets go. It bears more to finish the job than to take a new grip after all."""
    worst = np.maximum.accumulate(np.r_[0, discomfort[1:]])
    bearable, easy = (int((worst < limit).sum()) - 1 for limit in (RUNS_OUT, max(AT_EASE, discomfort[:2].max() + 1)))
    easy = min(easy, bearable)
    needed = int(np.searchsorted(progress, min(enough, progress[-1]) - 1e-9))
    return max(easy, needed) if needed <= bearable else easy
