"""The bundled body at doors, drawers, keyboards and throws."""

import bpy
import numpy as np
import pytest
from harness.sets import SETS, Set, jointed
from small_scenes import over, takes

from handful.engine.arrays import unit


def perform(stage):
    stage.build(with_body=True)
    bpy.ops.handful.animate(prompt=stage.prompt)
    assert takes()[-1].character


def joints(*names):
    rig = takes()[-1].character
    return np.array(
        over(range(1, takes()[-1].end + 1), lambda: [rig.matrix_world @ rig.pose.bones[name].head for name in names])
    )


@pytest.mark.parametrize("name", ["open_door", "type", "knock", "stab"])
def test_it_performs_without_a_fault(scene, name):
    perform(SETS[name])
    assert takes()[-1].faults == []


def test_it_steps_back_from_the_drawer_of_a_small_chest(scene):
    perform(Set("pull the drawer open", SETS["pull"].prop, SETS["pull"].others))
    hips = joints("pelvis")[:, 0, 1]
    assert takes()[-1].faults == [] and hips[-1] - hips.min() > 0.1


def test_it_bows_to_a_low_flap_and_does_not_arch_its_back(scene):
    perform(Set("open the door", jointed("oven", (0, -0.75, 0.35))))
    hips, neck = np.moveaxis(joints("pelvis", "head"), 1, 0)
    lean = np.degrees(np.arcsin(-unit(neck - hips)[:, 1]))
    assert lean.min() > -12 and lean.max() > 15


def test_a_thrower_does_not_turn_its_head_after_the_ball_in_the_wind_up(scene):
    perform(SETS["throw"])
    rig = takes()[-1].character
    turns = np.array(over(range(1, takes()[-1].holds[0].last), lambda: np.array(rig.pose.bones["head"].matrix)[:3, :3]))
    ahead = turns @ turns[0].T @ [0, -1, 0]
    assert np.degrees(np.abs(np.arctan2(ahead[:, 0], -ahead[:, 1]))).max() < 45
