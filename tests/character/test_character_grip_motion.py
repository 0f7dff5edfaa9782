"""A character's fingers close and breathe as the floating hand's do."""

import bpy
import numpy as np
from character_shots import SHOULDERS, animate, assert_carries, can, transfer


def finger_turns(character, frames):
    """(T, 5) degrees by which each digit's middle bone has turned against its parent since the first frame."""
    names = [character.bones[f"right_{digit}2"] for digit in ("thumb", "index", "middle", "ring", "pinky")]
    bones, rows = [character.armature.pose.bones[name] for name in names], []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([(bone.parent.matrix.inverted() @ bone.matrix).to_quaternion() for bone in bones])
    return np.degrees([[2 * np.arccos(min(abs(a.dot(b)), 1)) for a, b in zip(row, rows[0])] for row in rows])


def test_a_characters_grip_settles_during_the_lift(mixamo, scene):
    prop, take, character = can(), animate(), mixamo()
    character.stand(SHOULDERS)
    assert transfer(character).faults == []
    assert finger_turns(character, [take.holds[0].first + 2, take.end])[1].mean() > 1
    assert_carries(character, prop, take.start, take.end)


def test_a_characters_idle_fingers_move_while_the_others_hold(mixamo, scene):
    bpy.ops.mesh.primitive_cube_add(size=0.016, location=(0, 0, 0.008))
    prop, take, character = bpy.context.object, animate("hold it for 4 seconds"), mixamo()
    character.stand(SHOULDERS)
    transfer(character)
    turns = finger_turns(character, range(take.end - 72, take.end, 6)).max(axis=0)
    assert 0.4 < turns.max() < 10 and turns[0] < 0.1
    assert_carries(character, prop, take.start, take.end, step=12)


def test_a_characters_fingertips_keep_to_a_handle_that_rolls_into_the_fist(mixamo, scene):
    bpy.ops.mesh.primitive_cube_add(size=1, scale=(0.25, 0.026, 0.026), location=(0, 0, 0.013))
    prop, take, character = bpy.context.object, animate("pick up the screwdriver"), mixamo()
    character.stand(SHOULDERS)
    assert transfer(character).faults == []
    assert len(take.holds) == 2, "a pinch and then a fist"
    assert_carries(character, prop, take.holds[0].first, take.holds[1].first + 6, step=1)
