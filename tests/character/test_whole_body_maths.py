"""Properties of the maths behind a character's gaze, posture and steps, on seeded input."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from handful.engine.arrays import length, transform
from handful.engine.body.footsteps import gait_of
from handful.engine.body.gaze import Handling, Partner, attention, head_turns
from handful.engine.plan.stances import bend, height_for, is_handy, standpoints, walk
from handful.engine.scene.blocking import RISE, Blocking, Legs, footing_of
from handful.engine.scene.floor_plan import BODY_ROOM, FloorPlan
from handful.engine.scene.mesh import Mesh
from handful.engine.solve.trajectory import solve_trajectory

SEEDS, FPS = range(6), 30
LEGS = Legs(np.eye(4), 0.86, 1.44, 0.62)
ANKLES = {"left": np.array([0.1, 0, 0.085]), "right": np.array([-0.1, 0, 0.085])}


def box(low, high):
    mesh = trimesh.creation.box(bounds=[low, high])
    return Mesh("Box", mesh.vertices, mesh.faces)


def plan_of(meshes, goal):
    return FloorPlan.of(meshes, np.zeros((0, 2)), np.zeros(2), np.array(goal[:2]), LEGS.shoulder_height)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_trajectory_is_the_least_squares_answer_of_a_linear_problem(seed):
    rng = np.random.default_rng(seed)
    matrices, goals, rigidity = rng.normal(size=(9, 4, 3)), rng.normal(size=(9, 4)), rng.uniform(0.2, 3, 3)
    solved = solve_trajectory(
        lambda near: lambda values: (matrices @ values[..., None])[..., 0] - goals, np.zeros((9, 3)), rigidity, 3
    )
    data = np.einsum("st,tmn->smtn", np.eye(9), matrices).reshape(36, 27)
    whole = np.r_[data, np.kron(np.diff(np.eye(9), 2, axis=0), np.diag(rigidity))]
    expected = np.linalg.lstsq(whole, np.r_[goals.ravel(), np.zeros(21)], rcond=None)[0]
    np.testing.assert_allclose(solved.ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_a_walk_ends_on_its_mark_and_its_feet_neither_slide_nor_tangle(seed):
    rng = np.random.default_rng(seed)
    mark, turn = rng.uniform(-2, 2, 2) * rng.choice([0.15, 1]), rng.uniform(-2.5, 2.5)
    keys = walk(np.linspace([0, 0], mark, 30), np.zeros(5), turn, LEGS, 0.3)
    stances = Blocking(keys).stance_at(np.arange(0, keys[-1, 0] + 0.5, 1 / FPS))
    np.testing.assert_allclose([*stances[-1, :2], np.cos(stances[-1, 2] - turn)], [*mark, 1], atol=1e-6)
    gait = gait_of(stances, ANKLES, FPS)
    feet = {side: transform(gait.soles[side], ANKLES[side][None])[:, 0] for side in ANKLES}
    down = {side: path[:, 2] < ANKLES[side][2] + 0.002 for side, path in feet.items()}
    assert (down["left"] | down["right"]).all() and length(feet["left"] - feet["right"]).min() > 0.11
    for side, path in feet.items():
        assert length(np.diff(path[:, :2], axis=0))[down[side][1:] & down[side][:-1]].max() < 1e-4
        np.testing.assert_allclose(gait.soles[side][-1], footing_of(stances[-1:])[0], atol=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_way_to_a_table_goes_round_a_crate_and_ends_facing_the_prop(seed):
    x, place = np.random.default_rng(seed).uniform(-0.2, 0.2), np.array([0, -2.6, 0.95])
    plan = plan_of([box((x - 0.3, -1.4, 0), (x + 0.3, -0.9, 0.8)), box((-0.6, -3.1, 0.86), (0.6, -2.45, 0.9))], place)
    best, *others = standpoints(plan, LEGS, np.zeros(5), place, -1)
    way = plan.way_to(best[:2])
    assert others and is_handy(LEGS, np.r_[best, 0, 0], place) and plan.room_at(way).min() > 0.8 * BODY_ROOM
    np.testing.assert_allclose(way[[0, -1]], [[0, 0], best[:2]], atol=1e-6)


def test_nobody_walks_through_a_wall_or_off_the_floor():
    place = np.array([0, -2.5, 1.0])
    assert standpoints(plan_of([], place), LEGS, np.zeros(5), place, 0)
    for meshes in ([box((-9, -1.1, 0), (9, -1, 2.5))], [box((-9, -1, -0.2), (9, 3, 0))]):
        assert not standpoints(plan_of(meshes, place), LEGS, np.zeros(5), place, 0)


def test_it_leans_over_a_wide_table_and_does_not_walk_round_it():
    place = np.array([0, -0.76, 0.95])
    assert not standpoints(plan_of([box((-0.6, -1.0, 0.86), (0.6, -0.26, 0.9))], place), LEGS, np.zeros(5), place, -1)


def test_only_low_and_high_places_change_the_height_of_the_shoulders():
    rises = [height_for(LEGS, np.array([0, 0, height]))[1] for height in (0.0, 0.45, 0.8, 1.5, 1.95)]
    assert rises[0] == pytest.approx(LEGS.lowest_shoulders - LEGS.shoulder_height)
    assert rises[0] < rises[1] < 0 == rises[2] == rises[3] < rises[4]


def test_later_keys_replace_earlier_ones_and_a_kept_strip_is_not_counted_twice():
    first = Blocking(walk(np.linspace([0, 0], [1, -2], 30), np.zeros(5), 1.0, LEGS, 0))
    down = Blocking(bend(first.stances, np.array([0.1, -0.5]), first.end))
    both, times = first.then(down), np.linspace(0, first.end - 0.2, 9)
    np.testing.assert_allclose(both.stance_at(times), first.stance_at(times), atol=1e-9)
    assert both.stance_at(np.array([99.0]))[0, RISE] == pytest.approx(-0.5)
    second = Blocking(walk(np.linspace([1, -2], [2, 0], 30), first.stances[-1, 1:], 2.0, LEGS, 9))
    rest, whole = (footing_of(each.stances[:, 1:]) for each in (second.from_its_start(), second))
    np.testing.assert_allclose(whole[0] @ rest, whole, atol=1e-9)


def test_the_eyes_lead_the_hand_follow_the_prop_and_glance_at_a_partner():
    count, eyes, face = 240, np.array([0, 0, 0.2]), np.array([0, -1.2, 0.2])
    middles = np.array([0.2, -0.4, -0.5]) + np.interp(np.arange(count), [60, 100], [0, 1])[:, None] * [-0.2, -0.2, 0.3]
    handling = Handling(slice(50, 200), middles, middles[:, None], np.zeros(count, bool))

    def looks(*partners):
        body = np.tile(np.eye(4), (count, 1, 1))
        return attention([handling], partners, np.tile(eyes, (count, 1)), body, np.zeros(count, bool), FPS)

    alone = looks()
    assert alone.weights[25:95].all() and not alone.weights[140:190].any()
    np.testing.assert_allclose(alone.points[30], middles[0], atol=1e-3)
    assert alone.points[80, 2] > middles[80, 2] + 0.05
    together = looks(Partner(np.tile(face, (count, 1)), [np.tile([0, -0.85, -0.2], (count, 1))]))
    at_face = length(together.points - face) < 1e-6
    assert at_face[110:190].all() and not at_face[80:95].any()


@pytest.mark.parametrize("way", [(0.02, 0.05, -1), (-0.02, 0.05, -1)])
def test_a_head_does_not_turn_aside_for_a_prop_under_its_chin(way):
    turns = head_turns(np.tile(way, (20, 1)), np.ones(20), np.tile([0, -1.0, 0], (20, 1)), True, FPS)
    yaw, _, pitch = Rotation.from_matrix(turns[-1]).as_euler("ZYX", degrees=True)
    assert abs(yaw) < 5 and pitch > 30
