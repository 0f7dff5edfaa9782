"""Procedural props are sound meshes, vary, and read as what they are meant to be."""

import numpy as np
import pytest
import trimesh

from handful.engine.language.plan import TRAINED_KINDS
from handful.engine.scene.detect import find_parts
from handful.engine.scene.prop_shape import PropShape
from handful.engine.training.props import FAMILIES, procedural_prop


def parts_of(family, seed):
    prop = PropShape((procedural_prop(family, seed),))
    return find_parts(prop.points, prop.normals, prop.piece_of, FAMILIES[family].kind)


def test_every_kind_has_a_family():
    assert {family.kind for family in FAMILIES.values()} == {*TRAINED_KINDS, None}


def test_an_unknown_family_lists_the_known_ones():
    with pytest.raises(ValueError, match="teapot"):
        procedural_prop("piano", 0)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_gives_one_closed_mesh(family):
    first, second = procedural_prop(family, 3), procedural_prop(family, 3)
    assert np.array_equal(first.vertices, second.vertices)
    assert trimesh.Trimesh(first.vertices, first.faces, process=False).is_volume


@pytest.mark.parametrize("family", FAMILIES)
def test_props_rest_on_the_table_in_varied_sizes_that_hands_hold(family):
    sizes = []
    for seed in range(12):
        mesh = procedural_prop(family, seed)
        low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        assert np.isfinite(mesh.vertices).all()
        assert len(mesh.faces) <= 4000
        assert [*(low + high)[:2], low[2]] == pytest.approx([0, 0, 0], abs=1e-9)
        sizes.append((high - low).max())
    assert 0.025 < min(sizes) < max(sizes) / 1.1
    assert max(sizes) < (0.5 if family == "fryingpan" else 0.45)


@pytest.mark.parametrize("family", ["mug", "cup", "bowl", "wineglass", "pitcher"])
def test_vessels_open_upwards(family):
    for seed in range(2):
        assert parts_of(family, seed).opening.normal[2] > 0.95


@pytest.mark.parametrize("family", ["mug", "teapot", "fryingpan", "hammer", "axe", "knife", "screwdriver", "drill"])
def test_handles_are_found(family):
    for seed in range(2):
        assert parts_of(family, seed).handle is not None
