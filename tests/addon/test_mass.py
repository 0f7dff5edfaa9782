"""A rigid body's mass is its prop's."""

import bpy
import pytest
from small_scenes import box, read, snapshot


@pytest.fixture
def body(scene):
    prop = box(select=True)
    bpy.ops.rigidbody.object_add()
    prop.rigid_body.kinematic = True
    return prop.rigid_body


def test_blenders_default_mass_does_not_count(body):
    assert read().subject.mass is None
    body.mass = 2.5
    assert read().subject.mass == 2.5


def test_a_mass_that_nobody_could_lift_is_refused_and_changes_nothing(body):
    body.mass = 200
    before = snapshot()
    with pytest.raises(RuntimeError, match="weighs 200 kg"):
        bpy.ops.handful.animate(prompt="pick it up")
    assert snapshot() == before
