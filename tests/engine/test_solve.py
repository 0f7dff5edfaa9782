"""The optimiser, and each task's derivatives against finite differences."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from handful.engine.arrays import unit
from handful.engine.grasp.surroundings import distance_to_spheres
from handful.engine.hand.joints import HINGES, LOWER, SPREAD, UPPER, Posture
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.probes import body_of, skinned_points
from handful.engine.solve.collision_tasks import ClearanceTask, ContactTask, SelfCollisionTask
from handful.engine.solve.configuration import FREEDOMS, HandConfiguration, per_freedom
from handful.engine.solve.limits import HUMAN_LIMITS
from handful.engine.solve.matching import MatchingStiffness, match_points
from handful.engine.solve.optimiser import Evaluation, JacobianRows, OptimiserSettings, linearise, minimise
from handful.engine.solve.target_tasks import DepthTask, LandmarkTask, PointTask, PostureTask

BATCH = 4
AHEAD = np.array([0, 0, 0.5])  # where the hands are, so that a camera at the origin sees them
NUDGES = per_freedom(shift=1e-6, turn=1e-5, hinge=1e-5)


def hands(side, rng):
    angles = LOWER + (UPPER - LOWER) * rng.uniform(0.15, 0.7, (BATCH, HINGES))
    angles[:, SPREAD[:2]] = np.radians([-16, 12])  # crossed
    rotations = Rotation.random(BATCH, random_state=rng).as_matrix()
    posture = Posture(rotations, AHEAD + rng.normal(0, 0.005, (BATCH, 3)), angles)
    return HandConfiguration(bundled_hand(side), posture, rng.normal(0, 0.05, 3))


def ball(rng, radius):
    return distance_to_spheres(AHEAD + rng.normal(0, 0.01, (1, 3)), np.array([radius]))


def nearby(hand, rng, spread=1.0):
    return hand.integrate(rng.normal(0, spread * per_freedom(0.01, 0.2, 0.1), (BATCH, FREEDOMS)))


def stiffness(rng, *batch):
    roots = rng.normal(size=(*batch, FREEDOMS, FREEDOMS))
    roots[..., 3:6, :], roots[..., 3:6] = 0, 0
    roots[..., 3:6, 3:6] = 2 * np.eye(3)
    return roots @ np.swapaxes(roots, -1, -2)


def make_task(name, hand, rng):
    """On the knots, since the Jacobian is exact for points that one bone carries."""
    body = body_of(hand.model)
    count = len(body.knots.radii)
    knots = replace(body.knots, patches=np.arange(count).reshape(-1, 3))
    targets, weights = nearby(hand, rng).positions(knots), rng.uniform(10, 100, count)
    strengths, landmarks = rng.uniform(0, 1, (BATCH, count // 3)), targets[0, :, :2] / targets[0, :, 2:]
    return {
        "clearance": ClearanceTask(knots, (ball(rng, 0.08), ball(rng, 0.07)), 60, rng.uniform(0, 0.005, (BATCH, 1))),
        "self-collision": SelfCollisionTask(knots, body.knot_gaps),
        "contact": ContactTask(knots, ball(rng, 0.08), strengths),
        "pinned contact": ContactTask(knots, ball(rng, 0.08), strengths, (2, AHEAD + 0.05)),
        "posture": PostureTask(nearby(hand, rng), stiffness(rng)),
        "posture, each with its stiffness": PostureTask(nearby(hand, rng), stiffness(rng, BATCH)),
        "points": PointTask(knots, targets, weights),
        "landmarks": LandmarkTask(knots, landmarks, 50.0),
        "robust landmarks": LandmarkTask(knots, landmarks, weights, 2.0),
        "depths": DepthTask(knots, unit([0.1, 0.2, 1]), targets[0, :, 2], rng.normal(0, 50, (30, count))),
    }[name]


def differences(measure, hand, nudges):
    """Central differences along each freedom, on the last axis."""
    steps = np.repeat(np.diag(nudges)[:, None], BATCH, axis=1)
    changes = [measure(hand.integrate(step)) - measure(hand.integrate(-step)) for step in steps]
    return np.stack(changes, axis=-1) / (2 * nudges)


@pytest.mark.parametrize(("side", "seed"), [("right", 0), ("left", 1)])
@pytest.mark.parametrize(
    "name",
    [
        "clearance",
        "self-collision",
        "contact",
        "pinned contact",
        "posture",
        "posture, each with its stiffness",
        "points",
        "landmarks",
        "robust landmarks",
        "depths",
    ],
)
def test_a_tasks_gradient_matches_finite_differences(name, side, seed):
    rng = np.random.default_rng(seed)
    hand = hands(side, rng)
    task = make_task(name, hand, rng)
    nudges, tolerance = (100 * NUDGES, 0.02) if name == "self-collision" else (NUDGES, 1e-6)  # it is single precision
    slopes = differences(lambda moved: task.evaluate(moved).cost / 2, hand, nudges)
    gradient = linearise([task.evaluate(hand)]).gradient
    for freedoms in (slice(0, 6), slice(6, None)):
        scale = max(np.abs(slopes[:, freedoms]).max(), np.abs(slopes[:, 6:]).max())
        assert scale > 1
        assert gradient[:, freedoms] == pytest.approx(slopes[:, freedoms], abs=tolerance * scale)


@pytest.mark.parametrize(("name", "scale"), [("points", 1), ("landmarks", 1), ("pinned contact", 1e3)])
def test_each_row_of_a_jacobian_matches_finite_differences(name, scale):
    rng = np.random.default_rng(2)
    hand = hands("right", rng)
    task = make_task(name, hand, rng)
    slopes = differences(lambda moved: task.evaluate(moved).errors, hand, NUDGES)
    np.testing.assert_allclose(task.evaluate(hand).derivatives().jacobian / scale, slopes, atol=1e-6)


def test_a_difference_is_the_step_that_was_taken():
    rng = np.random.default_rng(3)
    hand, step = hands("left", rng), rng.normal(0, 0.3, (BATCH, FREEDOMS))
    np.testing.assert_allclose(hand.integrate(step).difference(hand), step, atol=1e-12)


def test_matching_finds_the_posture_that_gave_the_points():
    rng = np.random.default_rng(4)
    hand = hands("right", rng)
    pads = skinned_points(hand.model, body_of(hand.model).pad_points)
    task = PointTask(pads, hand.positions(pads), np.ones(len(pads.moved_by)))
    found = match_points(hand.model, nearby(hand, rng, 0.5).posture, [task], MatchingStiffness(0, 1e-4), 6)
    assert np.abs(task.evaluate(hand.with_posture(found)).errors).max() < 1e-4


def test_a_hinge_at_its_limit_does_not_hold_back_the_others():
    hand = hands("right", np.random.default_rng(5))
    wanted, coupling = hand.posture.angles.copy(), np.eye(FREEDOMS)
    wanted[:, 1], coupling[7, 8], coupling[8, 7] = UPPER[1] + 0.2, 0.5, 0.5
    task = PostureTask(hand.with_posture(replace(hand.posture, angles=wanted)), coupling)
    solution = minimise(hand, [task], HUMAN_LIMITS, OptimiserSettings(np.ones(FREEDOMS), 0.01), 6)
    wanted[:, 1:3] += [-0.2, 0.1]
    np.testing.assert_allclose(solution.configuration.posture.angles, wanted, atol=1e-6)


@dataclass
class Plane:
    """A configuration that is no hand."""

    points: np.ndarray

    def integrate(self, step):
        return Plane(self.points + step)

    def where(self, chosen, other):
        return Plane(np.where(chosen[:, None], self.points, other.points))


class Rosenbrock:
    def evaluate(self, configuration):
        x, y = configuration.points.T
        errors, jacobian = np.c_[10 * (y - x**2), 1 - x], np.tile([[0.0, 10], [-1, 0]], (len(x), 1, 1))
        jacobian[:, 0, 0] = -20 * x
        return Evaluation((errors**2).sum(axis=1), errors, lambda: JacobianRows(jacobian, errors, np.ones_like(errors)))


STARTS = np.array([[-1.2, 1], [3, -2], [0, 0], [1, 1]])


def descend(points, steps, **settings):
    return minimise(Plane(points), [Rosenbrock()], [], OptimiserSettings(np.ones(2), 0.01, **settings), steps)


def test_the_cost_never_rises_and_reaches_the_minimum():
    solutions = [descend(STARTS, steps) for steps in (*range(10), 60)]
    assert (np.diff([solution.cost for solution in solutions], axis=0) <= 0).all()
    for solution in solutions:
        np.testing.assert_array_equal(solution.errors[0], Rosenbrock().evaluate(solution.configuration).errors)
    np.testing.assert_array_equal(solutions[0].configuration.points, STARTS)
    np.testing.assert_allclose(solutions[-1].configuration.points, 1, atol=1e-6)


def test_each_member_of_a_batch_is_solved_as_it_would_be_alone():
    alone = [descend(start[None], 9).configuration.points[0] for start in STARTS]
    np.testing.assert_allclose(descend(STARTS, 9).configuration.points, alone, atol=1e-12)


def test_a_step_is_no_longer_than_the_longest():
    moved = descend(STARTS[:3], 1, longest_step=0.05).configuration.points - STARTS[:3]
    np.testing.assert_allclose(np.abs(moved).max(axis=1), 0.05)
