"""The measures of drinks.py and the classifiers of likeness.py, on made-up paths."""

import numpy as np
import pytest
from drinks import measure
from judges.likeness import NAMES, features, logistic, nearest_neighbours, told_apart
from judges.shots.arms import Acting, ArmPath
from scipy.spatial.transform import Rotation

from handful.engine.arrays import rigid
from handful.engine.maths.easing import ease


def reach(fps, wait=0.5):
    gone = ease(np.arange(0, 3, 1 / fps), wait, wait + 1)[:, None]
    return gone * [0.1, 0.5, 0], gone * [0, 0.4, 0.1]


def test_features_depend_on_neither_the_rate_nor_the_wait_nor_the_place():
    wrist, elbow = reach(100, wait=0.8)
    assert features(wrist + 1, elbow - 1, 100) == pytest.approx(features(*reach(30), 30), abs=0.02)
    assert len(features(wrist, elbow, 100)) == len(NAMES)


@pytest.mark.parametrize("classifier", [logistic, nearest_neighbours])
def test_classifiers_are_at_chance_on_like_rows_and_find_a_difference(classifier):
    recorded, made = np.random.default_rng(0).normal(size=(2, 200, 10))
    people = np.arange(200) % 4
    assert told_apart(recorded, made, people, classifier).mean() == pytest.approx(0.5, abs=0.08)
    assert told_apart(recorded, made + 1.5, people, classifier).mean() > 0.95


def test_a_drink_is_measured_on_the_arm_that_holds_the_cup():
    cup = np.array([(0, -0.4, 1.0), (0, -0.4, 1.0), (0, -0.4, 1.01), (0, -0.1, 1.5)])
    poses = rigid(Rotation.from_euler("x", [[0], [0], [0], [1]]).as_matrix(), cup)
    wrist = cup - [0.1, 0, 0]
    holding = ArmPath(np.tile([-0.2, 0, 1.4], (4, 1)), wrist - [0.2, 0, 0.2], wrist, cup)
    idle = ArmPath(*(np.tile([0.3, 0, height], (4, 1)) for height in (1.4, 1.1, 0.8, 0.7)))
    facing = np.array([(0, -1, 0), (0, -1, -0.1), (0, -1, -np.tan(np.pi / 8)), (0, -1, 0)])
    drink = measure(Acting({"right": holding, "left": idle}, np.tile([0, 0, 1.4], (4, 1)), facing, poses))
    assert (drink.elbow, drink.bend, drink.head_turn) == pytest.approx((-10, 45, 0.5))
