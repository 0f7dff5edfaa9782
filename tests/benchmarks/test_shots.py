"""Drawing shots from seeds, and reading a scene back for the judges."""

from collections import Counter
from itertools import combinations
from pathlib import Path

import bpy
import numpy as np
import pytest
from harness import characters
from harness.character_skins import add_skin, body_limbs, hand_limbs
from harness.shots.cast import Actor
from harness.shots.catalogue import Item
from harness.shots.layout import SHARED_REACH, draw_layout
from judges.shots.contacts import Contacts
from judges.shots.goals import GOALS
from judges.shots.physics import physical_faults
from judges.shots.reader import find_anatomy, read_footage
from scipy.spatial import Delaunay

from handful.engine.arrays import length

CAST = [Actor(name, name, Path(), None, 1.8, 1.44, 0.12, 0.52) for name in ("Anna", "Ben", "Clara")]


def item(category, size, cavity=None):
    footprint = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size[:2] / 2
    label = {} if cavity is None else {"up": 0, "tip": 0, "opening": {"radius": size[0] / 2}}
    return Item(Path(category), category, np.array(size), footprint, label, cavity or 0.0)


ITEMS = [
    *(item(category, (0.08, 0.08, 0.1), 0.08) for category in ("mug", "cup", "wineglass")),
    *(item(category, (0.07, 0.07, 0.2), 0.0) for category in ("bottle", "can", "teapot")),
    *(item(category, (0.07, 0.07, 0.07)) for category in ("apple", "ball")),
    item("bowl", (0.16, 0.16, 0.06), 0.05),
    item("spoon", (0.03, 0.18, 0.01)),
    item("book", (0.14, 0.2, 0.03)),
]


def test_a_hundred_seeds_give_the_stated_mix_of_possible_shots():
    layouts = [draw_layout(seed, ITEMS, CAST) for seed in range(100)]
    assert Counter(layout.kind for layout in layouts) == {"plain": 47, "busy": 33, "pair": 20}
    for layout in layouts:
        places = {placing.name: placing.place for placing in layout.props}
        stands = {stand.actor.name: stand.place for stand in layout.stands}
        assert 3 <= len(places) == len(layout.props) <= 8 and 3 <= len(layout.tasks) <= 6
        assert len({task.prop for task in layout.tasks}) >= 2
        assert len(stands) == 1 + (layout.kind == "pair")
        assert (" while " in layout.prompt) == (layout.kind == "busy")
        assert all(task.action in GOALS for task in layout.tasks)
        first_steps = {task.prop: task for task in reversed(layout.tasks)}
        assert all(length(places[x.prop] - stands[x.performer]) <= SHARED_REACH * 0.52 for x in first_steps.values())
        for one, other in combinations(layout.props, 2):
            assert (Delaunay(one.outline).find_simplex(other.outline) < 0).all()
    assert draw_layout(7, ITEMS, CAST).prompt == layouts[7].prompt != layouts[8].prompt


def test_a_shot_can_have_thirty_steps():
    assert len(draw_layout(0, ITEMS, CAST, 30).tasks) == 30


def test_a_keyed_scene_is_read_from_its_evaluated_meshes():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, parts = bpy.context.scene, characters.joints(digits=())
    character = characters.humanoid("Anna", characters.mixamo_name, parts, centimetres=True)
    places, bones = {part: place for part, (_, place) in parts.items()}, character.bones
    limbs = body_limbs(bones, places)
    for side, sign in characters.SIGNS.items():
        wrist, hand = places[f"{side}_hand"], bones[f"{side}_hand"]
        mitten = {"middle": ([hand] * 3, wrist + np.outer([0.08, 0.1, 0.12, 0.16], [sign, 0, 0]))}
        limbs += hand_limbs(bones[f"{side}_forearm"], hand, places[f"{side}_forearm"], wrist, mitten, 0.025)
    add_skin(character.armature, "Body", limbs, 0.03, 0.008)
    for name, place in (("Table", (0.93, 0, 0.2)), ("Box", (0.93, 0, 0.4))):
        bpy.ops.mesh.primitive_cube_add(size=0.2, location=place)
        bpy.context.object.name = name
    scene.frame_end, box = 8, scene.objects["Box"]
    box.keyframe_insert("location", frame=7)
    box.location.z = 1.4
    box.keyframe_insert("location", frame=8)

    footage = read_footage(scene, "Table", {"Box": {}}, {"Anna": (find_anatomy(character.armature), 0.0)})

    assert footage.limbs[1].joints[0, 0] == pytest.approx(places["left_hand"], abs=1e-4)
    assert footage.bodies["Anna"].landmarks["mouth"][0].mean(axis=0) == pytest.approx((0, -0.09, 1.59), abs=0.03)
    found = {fault.kind: fault for fault in physical_faults(Contacts(footage))}
    assert set(found) == {"hand in prop", "jump"}
    assert found["hand in prop"].frame == 7 and found["hand in prop"].detail.startswith("Anna's left hand in Box")
