"""Drawing pick-ups that need the legs, and judging feet and balance."""

from collections import Counter
from pathlib import Path

import bpy
import numpy as np
import pytest
from harness.reaches.layout import FLOOR, draw_reach
from harness.shots.cast import Actor
from harness.shots.catalogue import Item
from judges.shots.reader import find_anatomy, read_footage
from judges.shots.solids import Solid
from judges.shots.stance import Foot, Stance, footing_faults, read_stance, stance_faults
from made_up_shots import FPS, track

from handful.engine.arrays import UP, length, transform

SOLE = np.array([(x, y, 0) for x in (-0.04, 0, 0.04) for y in np.linspace(0, 0.24, 9)])  # the toes are at the origin
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.04
STILL, STRIDE = track(), np.array([0, -0.4, 0])


def faults(right=STILL, left=STILL, weight=STILL):
    feet = (Foot("foot", transform(path, SOLE) + np.array([x, 0, 0])) for path, x in ((right, -0.1), (left, 0.1)))
    centre = weight[:, :3, 3] + [0, 0.12, 1]
    return {fault.kind for fault in footing_faults(Stance(FPS, tuple(feet), centre, {}, (), ()))}


def step(start, way):
    """Straight up, along, and straight down."""
    up = 0.05 * UP
    return track((start, (0, 0, 0)), (start + 0.1, up), (start + 0.5, way + up), (start + 0.6, way))


def test_standing_a_lifted_heel_and_a_step_are_clean():
    assert not faults()
    assert not faults(right=track((1, (0, 0, 0), (40, 0, 0))))
    assert not faults(step(1, STRIDE), step(1.8, STRIDE), track((0.9, (0, 0, 0)), (2.3, STRIDE)))


@pytest.mark.parametrize(
    ("motion", "kind"),
    [
        ({"right": track((5, (0.007, 0, 0)))}, "foot slides"),
        ({"right": track((1, (0, 0, 0), (0, 0, 10)))}, "foot slides"),
        ({"right": track((1, (0, 0, -0.02)))}, "foot in floor"),
        ({"weight": track((1, (0, -0.14, 0)))}, "off balance"),
        ({"right": track((1, (0, 0, 0.1)))}, "off balance"),
        (
            {"right": step(1, STRIDE), "weight": track((1, (0, 0, 0)), (1.3, (0.2, 0, 0)))},
            "off balance",
        ),
        (dict.fromkeys(("right", "left"), track((1, (0, 0, 0), (40, 0, 0)))), "off balance"),
        (dict.fromkeys(("right", "left"), track((1, (0, 0, 0.01)))), "no foot on floor"),
    ],
)
def test_each_fault_of_the_footing_is_found(motion, kind):
    assert faults(**motion) == {kind}


def test_sixty_seeds_give_the_stated_mix_of_possible_pick_ups():
    cast = [Actor(name, name, Path(), None, 1.8, 1.44, 0.12, 0.52) for name in ("Anna", "Ben", "Clara")]
    items = [Item(Path("can"), "can", np.array([0.08, 0.08, 0.1]), SQUARE, {}, 0.0)]
    reaches = [draw_reach(seed, items, cast) for seed in range(60)]
    assert Counter(reach.kind for reach in reaches) == {"floor": 20, "shelf": 20, "table": 20}
    assert len({(reach.kind, reach.stand.actor.name) for reach in reaches}) == 9
    assert 5 <= sum("Crate" in reach.furniture for reach in reaches) <= 15
    assert 40 <= sum(FLOOR in reach.furniture for reach in reaches) < 60
    body = np.linspace(0.1, 1.8, 18)[:, None] * UP
    for reach in reaches:
        assert length(reach.prop.place) <= 3
        for name, mesh in reach.furniture.items():
            solid, over = Solid(mesh.vertices, mesh.faces), np.c_[reach.prop.outline, np.full(4, reach.height + 0.01)]
            assert name == FLOOR or solid.signed_distance(body, np.zeros(len(body), bool)).min() > 0.4
            assert name.lower() != reach.kind or solid.cast(over, np.tile(-UP, (4, 1))) == pytest.approx([0.01] * 4)


def test_a_character_is_read_from_its_evaluated_skin(scene):
    bpy.ops.handful.add_performer()
    figure, scene.frame_end = bpy.context.object, 6
    anatomy = find_anatomy(figure)
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, -0.7, 0.8))

    def found():
        footage = read_footage(scene, "Cube", {}, {figure.name: (anatomy, 0.0)})
        return {fault.kind for fault in stance_faults(read_stance(scene, figure.name, anatomy), footage)}

    assert not found()
    assert read_stance(scene, figure.name, anatomy).centre_of_mass[0] == pytest.approx([0, -0.03, 0.98], abs=0.04)
    figure.pose.bones["spine_01"].rotation_quaternion = (1, 1.2, 0, 0)
    assert found() == {"body in scenery"}
    figure.pose.bones["spine_01"].rotation_quaternion = (1, -0.6, 0, 0)
    assert found() == {"off balance"}
