"""Templates that are fitted to clouds, an outline and a grip."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import known
import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from handful.engine.metrics.photo_scores import compare, surface_points
from handful.engine.metrics.photo_views import hand_mesh
from handful.engine.photo.alternatives import held_shapes
from handful.engine.photo.fit.choice import fit_templates
from handful.engine.photo.fit.classifier import classify
from handful.engine.photo.fit.kinds import CLASSES, class_costs
from handful.engine.photo.fit.library import POINTS, library
from handful.engine.photo.fit.poses import FREEDOMS, TemplatePoses, inner
from handful.engine.photo.image_file import read_mask, read_photo
from handful.engine.photo.mask.weights import fetch_weights, find_classifier
from handful.engine.photo.solid.contact import settled
from handful.engine.photo.solid.silhouette import Silhouette
from handful.engine.scene.mesh import Mesh
from handful.engine.scene.surface import Surface

EXAMPLES = Path(__file__).parents[2] / "examples"
CELLULAR_TELEPHONE = 487


def blurred(name):
    return np.array([known.cloud(name, seed, noise=0.006) for seed in range(2)])


@cache
def shapes(name):
    seen = known.view(name).observation
    return [mesh for mesh, _ in held_shapes(blurred(name), seen.hand, Silhouette(seen), 3, 0)]


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def f_score(mesh, other):
    return compare(surface_points(mesh)[::3], surface_points(other)[::3])["f5"]


def test_a_templates_points_lie_on_its_closed_mesh():
    for number in range(0, len(library().families), 23):
        mesh, points = library().mesh(number), library().points[:, number].T.astype(float)
        assert solid(mesh).is_watertight
        assert Surface(mesh.vertices, mesh.faces).closest(points)[0].max() < 0.0015


def test_slopes_match_finite_differences():
    rng = np.random.default_rng(0)
    rotations = Rotation.from_quat(rng.standard_normal((5, 4))).as_matrix()
    poses = TemplatePoses(np.arange(5) * 100, rotations, rng.normal(0, 0.1, (5, 3)), rng.normal(0, 0.2, (5, 3)))
    points, directions = poses.points(POINTS), rng.standard_normal((3, 5, POINTS))
    for freedom, step in enumerate(np.eye(FREEDOMS) * 1e-3):
        moves = poses.stepped(np.tile(step, (5, 1))).points(POINTS) - points
        assert np.allclose(inner(moves, directions) / 1e-3, poses.jacobian(points, directions)[:, freedom], atol=2e-3)


@pytest.mark.parametrize("name", ["box", "pen", "mug"])
def test_blurred_clouds_give_a_closed_mesh_near_the_truth(name):
    assert all(solid(mesh).is_volume and len(mesh.faces) < 60_000 for mesh in shapes(name))
    assert f_score(shapes(name)[0], known.view(name).truth) > 0.7


def test_a_mug_is_hollow():
    mesh = solid(shapes("mug")[0])
    assert mesh.volume < 0.5 * mesh.convex_hull.volume


def test_alternatives_differ_and_the_last_is_the_clouds_own():
    first, second, last = shapes("mug")
    assert f_score(first, second) < 0.97
    assert [mesh.name in library().families for mesh in (first, second, last)] == [True, True, False]


def test_an_outline_that_no_template_has_gets_the_clouds_own_surface():
    seen = known.view("box").observation
    down, across = np.indices(seen.mask.shape) - np.argwhere(seen.mask).mean(axis=0)[:, None, None]
    star = np.hypot(down, across) < 75 + 60 * np.cos(7 * np.arctan2(down, across))
    pixels = np.random.default_rng(0).choice(np.argwhere(star)[:, ::-1], 1536)
    cloud = seen.camera.rays(pixels) * np.random.default_rng(1).normal(
        known.cloud("box")[:, 2].mean(), 0.002, (1536, 1)
    )
    mesh, _ = next(held_shapes(cloud[None], seen.hand, Silhouette(replace(seen, mask=star)), 1, 0))
    assert mesh.name not in library().families


def test_every_class_speaks_for_families_that_exist():
    numbers = [number for classes in CLASSES.values() for number in classes]
    assert len(numbers) == len(set(numbers))
    assert set(" ".join(CLASSES).split()) <= set(library().families)
    assert not class_costs(None).any()


def test_the_kind_decides_what_the_outline_leaves_open():
    seen, classes = known.view("box").observation, np.eye(1000)[CELLULAR_TELEPHONE]
    assert set(library().families[class_costs(classes) == 0]) == {"phone"}
    fits = fit_templates(blurred("box"), seen.hand, Silhouette(seen), np.eye(1000)[921], 1, 0)
    assert fits[0].template.name in ("book", "box")


def test_the_classifier_takes_the_example_for_a_mug():
    photo = read_photo(EXAMPLES / "held_mug.jpg")
    classes = classify(photo.pixels, read_mask(EXAMPLES / "held_mug_mask.png", photo), find_classifier(fetch_weights()))
    assert not class_costs(classes)[library().families == "mug"].any()
    assert class_costs(classes)[library().families == "phone"].min() > 5


def test_fingers_that_are_fitted_through_a_cups_wall_come_out():
    view = known.view("ball")
    seen, centre = view.observation, view.truth.vertices.mean(axis=0)
    outside, inside = (trimesh.creation.icosphere(4, radius) for radius in (0.044, 0.041))
    inside.invert()
    shell = trimesh.util.concatenate([outside, inside]).apply_translation(centre)
    posture = settled(seen.hand, Mesh("shell", np.array(shell.vertices), np.array(shell.faces)), seen.camera)
    assert np.linalg.norm(hand_mesh(seen.hand.side, posture).vertices - centre, axis=1).min() > 0.035
