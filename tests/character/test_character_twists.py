"""Rigs with twist and helper bones inside the arm's chain."""

import numpy as np
import pytest
from character_shots import SHOULDERS, animate, assert_carries, can, places, transfer
from harness import characters
from twisted_rigs import MMD, RIGS, SPACED, TWISTS, nameless, split_joints

from handful.addon.character.mappings import read_skeleton
from handful.engine.body.finding import find_mapping
from handful.engine.body.slots import SLOTS


def found_and_expected(name, extras):
    character = characters.humanoid("Hero", name, split_joints(extras), stubs=True)
    expected = {slot: character.bones[slot] for slot in SLOTS}
    return find_mapping(read_skeleton(character.armature)).slots, expected


@pytest.mark.parametrize("rig", RIGS)
def test_the_joints_are_told_from_the_bones_between_them(scene, rig):
    found, expected = found_and_expected(*RIGS[rig])
    assert found == expected


@pytest.mark.parametrize("extras", [TWISTS, SPACED, MMD], ids=["twists", "split", "mmd"])
def test_a_nameless_split_arm_is_found_by_its_lengths(scene, extras):
    found, expected = found_and_expected(nameless(), extras)
    heads = scene.objects["Hero"].data.bones
    for slot in set(SLOTS) - {"spine", "head"}:
        np.testing.assert_allclose(heads[found[slot]].head_local, heads[expected[slot]].head_local, atol=1e-6)


@pytest.mark.parametrize("rig", ["mmd tools", "daz", "split limbs and a dummy"])
def test_the_hand_is_on_the_prop(scene, rig):
    prop, take, (name, extras) = can(), animate(), RIGS[rig]
    parts = split_joints(extras, aside=0.008 * (rig == "daz"))
    character = characters.humanoid("Hero", name, parts)
    characters.clothe(character, {part: place for part, (_, place) in parts.items()}, 0.0105, 0.006, body=False)
    bones = {part: character.armature.pose.bones[bone] for part, bone in character.bones.items()}
    if rig == "mmd tools":  # the shoulder's last bone cancels its first
        cancel = bones["right_after"].constraints.new("COPY_ROTATION")
        cancel.target, cancel.subtarget = character.armature, bones["right_before"].name
        cancel.owner_space, cancel.target_space, cancel.mix_mode = "LOCAL", "LOCAL", "BEFORE"
    for part in ("right_upper_twist", "right_cuff") if rig == "daz" else ():  # as its importers limit every bone
        bones[part].constraints.new("LIMIT_ROTATION")
    character.stand(SHOULDERS)
    scene.handful_character.trunk = 0  # or it would start from a relaxed stance
    before = places(character, [take.start])
    assert transfer(character).faults == []
    assert_carries(character, prop, take.start, take.end, step=8)
    assert bones["right_cuff"].matrix_basis.to_quaternion().angle > 0.1
    np.testing.assert_allclose(places(character, [take.start]), before, atol=1e-3)
