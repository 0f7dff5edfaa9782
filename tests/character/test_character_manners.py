"""A character's body shows a step's manner, on the bones that Blender evaluates."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from character_shots import animate, can, places
from harness import characters
from test_whole_body import BONES, assert_stands_firm, facing

from handful.addon.character.manners import spells_in
from handful.addon.takes.record import KeyedBeat, KeyedStep
from handful.engine.arrays import length, unit


@pytest.fixture
def sam(scene):
    bpy.ops.handful.add_performer()
    body = characters.Character(bpy.context.object, BONES)
    can((-0.25, -0.42, 0.95))
    return body


def test_a_slump_comes_with_its_step_and_a_fist_with_the_next(sam):
    take = animate("hold the can for 2 seconds, then wearily hold it for 2 seconds, then put it down angrily")
    plain, tired, angry = (round(step.first + 0.7 * (step.last - step.first)) for step in take.steps)
    heads, hands = places(sam, [plain, tired, angry], ["head", "left_hand"]).swapaxes(0, 1)
    assert heads[1, 2] < heads[0, 2] - 0.06
    assert facing(sam, "chest", tired)[2] < facing(sam, "chest", plain)[2] - 0.2
    assert hands[2, 2] > hands[0, 2] + 0.05

    def span(frame):
        bpy.context.scene.frame_set(frame)
        bones = sam.armature.pose.bones
        tip = next(bone for bone in bones["hand.L"].children_recursive[::-1] if "middle" in bone.name.lower())
        return (tip.head - bones["hand.L"].head).length

    assert span(angry) < 0.8 * span(plain)
    assert_stands_firm(sam, take)


def test_a_drunk_sways_on_feet_that_stay_put(sam):
    take = animate("drunkenly lift the can, then put it down drunkenly")
    assert np.ptp(places(sam, range(take.start, take.end, 6), ["head"])[:, 0, 0]) > 0.15
    assert_stands_firm(sam, take)


def test_a_hand_at_the_chest_keeps_its_elbow_off_the_ribs(sam):
    take = animate("nervously hold the can for 2 seconds")
    shoulder, elbow, wrist = places(sam, [take.end - 10], ["left_upper_arm", "left_forearm", "left_hand"])[0]
    assert wrist[2] > elbow[2] + 0.08 and wrist[0] < shoulder[0]
    assert elbow[0] > shoulder[0] + 0.1


def test_without_looking_the_head_never_turns_to_the_prop(sam):
    take, prop = animate("lift the can without looking"), np.array([-0.25, -0.42, 1.0])
    for frame in range(take.start + 20, take.end, 10):
        assert facing(sam, "head", frame) @ unit(prop - places(sam, [frame], ["head"])[0, 0]) < 0.5
    assert length(places(sam, [take.holds[0].first], ["right_hand"])[0, 0] - prop) < 0.2


def test_whoever_is_given_a_prop_does_not_share_the_givers_manner():
    def actor(*actions):
        return SimpleNamespace(beats=[KeyedBeat("reach", 20, "right", None, 0, "", 0, False, each) for each in actions])

    def spells(own, other):
        steps = [KeyedStep("", "pass", 1, 60, manners={"angry": 1.0})]
        take = SimpleNamespace(actors=[own], start=1, end=60, moved=["right"], steps=steps)
        return list(spells_in([take], [other], 30))

    giver, taker = actor("offer"), actor("", "receive")
    assert (len(spells(giver, taker)), len(spells(taker, giver))) == (1, 0)


def test_a_slump_leaves_room_for_a_prop_that_is_held_up_to_the_eyes(sam):
    take = animate("very wearily hold the can for 3 seconds, then very wearily inspect it")
    low, raised = (round(step.first + 0.8 * (step.last - step.first)) for step in take.steps)
    assert np.diff(places(sam, [low, raised], ["head"])[:, 0, 2]) > 0.04
