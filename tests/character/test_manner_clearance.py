"""A manner takes no hand into the furniture, and no arm into the trunk."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from test_character_maths import adult, arm_to, open_air

from handful.engine.arrays import length
from handful.engine.body.clearing import clearing_shifts
from handful.engine.body.elbow import solve_elbow
from handful.engine.body.hand import hand_bodies
from handful.engine.hand.joints import Posture, linkage_of
from handful.engine.scene.mesh import Mesh
from handful.engine.scene.obstacles import Obstacles
from handful.engine.scene.world import Collider, World


@pytest.mark.parametrize("start", [(0, 0, 0.3), (0.3, 0, 0)], ids=["from above", "from the edge"])
def test_a_free_hand_that_dips_into_a_table_draws_back_smoothly_and_only_then(start):
    hand, count, half = hand_bodies(None)["right"], 120, np.array([0.5, 0.5, 0.02])
    flat = Posture(np.eye(3)[None], np.zeros((1, 3)), np.zeros((1, 21)))
    dips = np.exp(-(((np.arange(count) - count / 2) / 12) ** 2))[:, None, None]
    centres = hand.bulk.centres(linkage_of(hand.model).transforms(flat)) + (1 - dips) * start
    middle, radii = np.array([-0.62, 0, -0.02]), hand.bulk.radii
    box = trimesh.creation.box(2 * half)
    table = World((Collider(Obstacles.of([Mesh("Table", box.vertices + middle, box.faces)]), np.eye(4)[None]),))

    def depth(points):
        return (radii - length(np.maximum(np.abs(points - middle) - half, 0))).max()

    axes = np.tile([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]], (count, 1, 1))
    shifts = clearing_shifts(table, centres, radii, axes, np.ones(count, bool), 30)
    assert depth(centres) > 0.005 and depth(centres + shifts[:, None]) < 0
    assert length(shifts).max() < 0.07 and length(np.diff(shifts, 2, axis=0)).max() < 0.002
    assert not shifts[:15].any() and not shifts[-15:].any()


def test_an_arm_across_the_chest_leaves_more_room_under_a_raised_shoulder():
    arm, level = arm_to(np.tile([0.0, -0.3, -0.4], (20, 1))), adult(20)

    def room(body):
        return level.distance(solve_elbow(arm, body, open_air(20), 30).stations[:, 0])[:, 0].min()

    assert room(replace(level, shrugs=np.full(20, np.radians(17)))) > room(level) + 0.008
