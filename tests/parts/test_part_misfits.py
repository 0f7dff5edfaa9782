"""Any noun on any shape gives parts that the rest of the engine can use."""

import numpy as np
import pytest
import trimesh
from part_shapes import SHAPES, TILTS, box, pose, rod

from handful.engine.scene.detect import DETECTORS, find_parts

pytestmark = pytest.mark.filterwarnings("error")

MISFITS = {
    "cube": [box((0, 0, 0), (60, 60, 60))],
    "ball": [trimesh.creation.icosphere(2, 35)],
    "sheet": [trimesh.Trimesh([(0, 0, 0), (200, 0, 0), (200, 90, 0), (0, 90, 0)], [(0, 1, 2), (0, 2, 3)])],
    "wire": [rod((0, 0, 0), (0, 0, 400), 0.05)],
    "far apart": [box((0, 0, 0), (10, 10, 10)), box((900, 0, 500), (910, 10, 510))],
    "speck": [box((0, 0, 0), (0.01, 0.01, 0.01))],
    "wardrobe": [box((0, 0, 0), (900, 600, 2000))],
}


def assert_sound(parts, count):
    assert np.isfinite(parts.tip).all()
    frame = np.stack([parts.forward, parts.up])
    assert frame @ frame.T == pytest.approx(np.eye(2), abs=1e-6)
    assert {"body", "top", "bottom"} <= set(parts.regions)
    assert all(each.shape == (count,) and each.dtype == bool and each.any() for each in parts.regions.values())
    assert (parts.handle is None) == ("handle" not in parts.regions)
    if handle := parts.handle:
        assert np.isfinite([*handle.centre, handle.gap]).all()
        assert np.linalg.norm(handle.axis) == pytest.approx(1)
        assert min(handle.length, handle.radius) > 0
    if opening := parts.opening:
        assert np.isfinite([*opening.centre, *opening.normal, opening.radius]).all()
    assert parts.button is None or np.isfinite(parts.button).all()


@pytest.mark.parametrize("name", [*MISFITS, "mug", "hammer", "eyeglasses"])
def test_every_noun_on_the_wrong_shape(name):
    posed = pose(MISFITS.get(name) or SHAPES[name].shells, count=3000)
    for kind in [*DETECTORS, "gizmo", None]:
        parts = posed.find(kind)
        assert_sound(parts, 3000)
        assert kind is None or parts.kind == kind


@pytest.mark.parametrize("seed", range(60))
def test_random_shapes_nouns_and_marks(seed):
    random = np.random.default_rng(seed)
    shapes = [*MISFITS.values(), *(shape.shells for shape in SHAPES.values())]
    count = int(random.choice([1, 3, 200, 1000, 4000]))
    posed = pose(shapes[random.integers(len(shapes))], seed, random.choice(list(TILTS)), count)
    distance = np.linalg.norm(posed.points - posed.points[0], axis=1)
    for kind in random.choice([*DETECTORS, None], 4):
        working_end = [None, posed.points[-1], posed.points.mean(axis=0)][random.integers(3)]
        hold_here = [None, distance == 0, distance < 0.03, distance >= 0][random.integers(4)]
        assert_sound(posed.find(kind, posed.shell, working_end=working_end, hold_here=hold_here), count)


def test_a_cube_is_no_hammer():
    assert pose(MISFITS["cube"]).find("hammer").handle is None


def test_the_result_is_repeatable_and_ignores_which_way_normals_point():
    posed = pose(SHAPES["teapot"].shells)
    first, second = posed.find(None), find_parts(posed.points, -posed.normals, np.zeros(len(posed.points), int), None)
    assert first.tip == pytest.approx(second.tip)
    assert all(np.array_equal(region, second.regions[name]) for name, region in first.regions.items())


def test_mismatched_arrays_are_refused():
    with pytest.raises(ValueError, match=r"\(N, 3\)"):
        find_parts(np.zeros((5, 3)), np.zeros((4, 3)), np.zeros(5, int), None)
