"""Update on a rig that is posed through controls."""

import bpy
import numpy as np
import pytest
from character_shots import SHOULDERS, animate, can
from mathutils import Matrix

from handful.addon.takes import store


def test_a_wrist_that_is_posed_by_rigifys_control_is_met_with_its_prop(rigify, scene):
    character = rigify()
    character.stand(SHOULDERS)
    prop, take = can(), animate("pick up the can, then put it down")
    bones, frame = character.armature.pose.bones, round(take.steps[0].last)
    scene.frame_set(frame)
    bones["hand_ik.R"].matrix = Matrix.Translation((0, 0, 0.03)) @ bones["hand_ik.R"].matrix
    bpy.context.view_layer.update()
    wrist, height = np.array(bones["DEF-hand.R"].head), prop.location.z
    bpy.ops.handful.pin_pose()
    scene.frame_set(frame)
    assert np.array(bones["DEF-hand.R"].head) == pytest.approx(wrist, abs=0.001)
    assert prop.location.z == pytest.approx(height + 0.03, abs=0.001)
    assert not store.load(scene)[-1].faults
