"""Finding a character's bones, and editing and saving what was found."""

import json
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from character_shots import smplx_name, unreal_joints, unreal_name, vrm_name, vroid_name
from harness import characters

from handful.addon.character.mappings import read_anatomy, read_skeleton
from handful.addon.ui.transfer import HANDFUL_PT_bones, HANDFUL_PT_character
from handful.engine.body.finding import find_mapping
from handful.engine.body.slots import SLOTS


def expected(character):
    return {slot: character.bones[slot] for slot in SLOTS if slot in character.bones}


@pytest.mark.parametrize("namer", [characters.mixamo_name, unreal_name, vrm_name, vroid_name, smplx_name])
def test_known_skeletons_are_mapped(scene, namer):
    parts = unreal_joints() if namer is unreal_name else characters.joints()
    character = characters.humanoid("Hero", namer, parts, centimetres=True, stubs=True)
    anatomy = read_anatomy(scene, character.armature)
    assert anatomy.mapping.slots == expected(character)
    upright = np.array(character.armature.matrix_world.to_quaternion().to_matrix()) @ anatomy.axes
    np.testing.assert_allclose(upright, np.eye(3), atol=1e-5)


@pytest.mark.parametrize("digits", [characters.DIGITS, ("thumb", "index", "middle")])
def test_nameless_arms_are_found_by_their_hierarchy(scene, digits):
    numbers = iter(range(999))
    character = characters.humanoid("Hero", lambda *_: f"Bone.{next(numbers):03}", characters.joints(digits, 0.6))
    arms = {slot: bone for slot, bone in expected(character).items() if slot not in ("spine", "head")}
    assert find_mapping(read_skeleton(character.armature)).slots == arms


def test_rigify_is_mapped_by_its_deforming_bones_and_keyed_by_its_controls(rigify, scene):
    character = rigify()
    anatomy = read_anatomy(scene, character.armature)
    arms = {slot: bone for slot, bone in expected(character).items() if "_" in slot}
    assert arms.items() <= anatomy.mapping.slots.items()
    assert {"hand_ik.L", "shoulder.L", "f_ring.02.L", "thumb.01.L"} <= set(anatomy.limbs["left"].keyed)


def test_an_edited_mapping_is_used_and_saved_for_another_prefix(scene, tmp_path):
    first = characters.humanoid("One", characters.mixamo_name, characters.joints())
    bpy.ops.handful.find_bones(armature="One")
    bones = scene.handful_character.bones_of(first.armature)
    bones.right_pinky1 = bones.right_pinky2 = bones.right_pinky3 = ""
    bpy.ops.handful.save_bones(armature="One", filepath=str(tmp_path / "bones.json"))

    second = characters.humanoid(
        "Two", lambda *part: characters.mixamo_name(*part).replace(":", "7:"), characters.joints()
    )
    bpy.ops.handful.load_bones(armature="Two", filepath=str(tmp_path / "bones.json"))
    fingers = read_anatomy(scene, second.armature).limbs["right"].bones.fingers
    assert (set(fingers), fingers["ring"][0]) == ({"thumb", "index", "middle", "ring"}, "mixamorig7:RightHandRing1")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "not a Handful bone mapping"),
        (json.dumps({"format_version": 1, "bones": {"tail": "Bone"}}), "not a Handful bone mapping"),
        (json.dumps({"format_version": 1, "bones": {"head": "Skull"}}), "for another skeleton"),
        (json.dumps({"format_version": 99}), "newer version"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(scene, tmp_path, content, words):
    characters.humanoid("Hero", smplx_name, characters.joints())
    (tmp_path / "bones.json").write_text(content)
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.handful.load_bones(armature="Hero", filepath=str(tmp_path / "bones.json"))
    assert not scene.handful_character.mappings


def test_the_panels_show_every_slot_of_an_edited_mapping(scene):
    characters.humanoid("Hero", smplx_name, characters.joints())
    bpy.ops.handful.find_bones()
    layout = MagicMock()
    layout.panel.return_value = (layout, layout)
    for panel in (HANDFUL_PT_character, HANDFUL_PT_bones):
        panel.draw(SimpleNamespace(split_layout=lambda: layout), bpy.context)
    shown = [call.args for call in layout.column().prop_search.call_args_list]
    assert sorted(slot for bones, slot, *_ in shown if bones.bl_rna.properties[slot].description) == sorted(SLOTS)
