"""A character's hand has no hollow in which a wall could hide, and an empty one gives way to the trunk."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import cdist
from test_character_maths import adult, open_air

from handful.engine.body.hand import Hand
from handful.engine.body.hand_core import NOTICED, buried_depth, filled
from handful.engine.body.leads import out_of_trunk
from handful.engine.body.scenery import Thing
from handful.engine.body.skin_depth import true_depth, true_gap
from handful.engine.hand.joints import RELAXED, Posture, linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.probes import body_of
from handful.engine.hand.skinning import skin
from handful.engine.scene.mesh import Mesh

FLAT = np.tile(np.eye(4), (16, 1, 1))


def test_a_hand_with_only_small_probes_is_filled():
    body = body_of(bundled_hand("right"))
    hollow = replace(body, skin=replace(body.skin, radii=body.skin.radii.clip(max=0.003)))
    palm, solid = 0.7 * body.model.joints[[4]], filled(hollow)

    def noticed(probes):
        return (probes.radii - cdist(palm, probes.centres(FLAT))).max()

    assert noticed(hollow.skin) < 0 < NOTICED < noticed(solid.skin)
    for before, after in ((hollow.skin, solid.skin), (hollow.bulk, solid.bulk)):
        np.testing.assert_allclose(after.centres(FLAT)[after.patches], before.centres(FLAT)[before.patches])


def test_a_point_in_the_palm_is_buried_and_one_beside_the_hand_is_not():
    model = bundled_hand("right")
    palm = 0.7 * model.joints[[4]]
    assert 0.005 < buried_depth(palm, model.vertices, model.faces) < 0.02
    assert buried_depth(palm + np.array([0, 0.05, 0]), model.vertices, model.faces) == 0


@pytest.mark.parametrize("share", [0.0, 1.0])
def test_only_an_empty_hand_gives_way_to_the_trunk(share):
    hand, body, ahead = Hand(body_of(bundled_hand("left")), {}, np.zeros(0)), adult(60), np.full(60, -0.3)
    ahead += 0.215 * np.sin(np.linspace(0, np.pi, 60)) ** 2
    places = np.c_[np.full(60, -0.08), ahead, np.full(60, -0.3)]
    postures = Posture(np.tile(np.eye(3), (60, 1, 1)), places, np.tile(RELAXED, (60, 1)))
    moved = out_of_trunk(hand, postures, body, np.full(60, share), 30)
    sunk = (hand.body.bulk.radii - body.distance(hand.centres(moved))).max()
    assert sunk < 0.015 if share else (sunk > 0.02 and (moved.position == places).all())
    assert np.abs(np.diff(moved.position, 2, axis=0)).max() < 0.005


def test_a_thin_rod_is_found_in_the_middle_of_a_coarse_skins_face():
    block = trimesh.creation.box((0.1, 0.1, 0.02))
    assert buried_depth(np.array([[0.04, 0.04, 0.005]]), block.vertices, block.faces) == pytest.approx(0.005)


@pytest.mark.parametrize("gap", [-0.005, 0.005])
def test_depth_and_gap_are_measured_on_the_skin(gap):
    body, flat = body_of(bundled_hand("right")), Posture(np.eye(3)[None], np.zeros((1, 3)), np.zeros((1, 21)))
    top = skin(body.model, linkage_of(body.model).transforms(flat))[0, :, 1].min() - gap
    slab = trimesh.creation.box(bounds=[(-0.2, top - 0.05, -0.1), (0.05, top, 0.1)])
    thing = Thing.of(Mesh("Slab", np.array(slab.vertices), np.array(slab.faces)), np.eye(4)[None])
    assert true_depth(body, replace(open_air(1), things=(thing,)), flat, 0) == pytest.approx(max(-gap, 0), abs=0.001)
    if gap > 0:
        assert true_gap(body, thing, flat, 0) == pytest.approx(gap, abs=0.001)
