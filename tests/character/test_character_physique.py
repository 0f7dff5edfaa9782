"""The colliders that are fitted to a character's skin."""

import numpy as np
import pytest
import trimesh

from handful.engine.arrays import length
from handful.engine.body.head import head_collider
from handful.engine.body.torso import Torso
from handful.engine.scene.surface import Surface

NOSE = np.array([0, -0.125, -0.02])


def skull(seed):
    """A head with a nose and a hollow under it, open at the neck and inside out."""
    ball, rng = trimesh.creation.icosphere(5), np.random.default_rng(seed)
    radii = 1 + 0.27 * np.exp(-((length(ball.vertices - NOSE / length(NOSE)) / 0.14) ** 2))
    radii -= 0.06 * np.exp(-((length(ball.vertices - [0, -0.88, -0.47]) / 0.1) ** 2))
    vertices = ball.vertices * radii[:, None] * [rng.uniform(0.07, 0.08), 0.1, rng.uniform(0.1, 0.12)]
    return vertices, ball.faces[ball.triangles_center[:, 2] > -0.9, ::-1]


@pytest.mark.parametrize("seed", range(2))
def test_a_head_is_closed_and_light_and_follows_the_outermost_skin_of_the_face(seed):
    vertices, faces = skull(seed)
    layered = Surface(np.r_[vertices, 0.8 * vertices], np.r_[faces, faces + len(vertices)])
    collider = head_collider(layered)
    assert trimesh.Trimesh(*collider, process=False).is_volume and len(collider[1]) <= 1500
    points = Surface(*collider).sample(20_000)[0]
    assert Surface(vertices, faces).closest(points[length(points - NOSE) < 0.06])[0].max() < 0.002
    assert collider[0][:, 1].min() == pytest.approx(vertices[:, 1].min(), abs=0.002)


def test_a_mask_is_no_head():
    assert head_collider(Surface(np.array([[0, 0, 0], [0.1, 0, 0], [0, 0, 0.1]]), np.array([[0, 1, 2]]))) is None


def test_a_trunk_is_closed_and_measures_true_distances_round_an_open_tube():
    tube = trimesh.creation.cylinder(radius=0.15, height=0.5, sections=48)
    torso = Torso.fitted(
        Surface(np.add(tube.vertices, [0.02, 0.03, -0.25]), tube.faces[np.abs(tube.face_normals[:, 2]) < 0.5])
    )
    assert trimesh.Trimesh(*torso.mesh(), process=False).is_volume
    points = np.random.default_rng(0).uniform([-0.3, -0.3, -0.3], [0.3, 0.3, -0.2], (200, 3))
    np.testing.assert_allclose(torso.distance(points), length(points[:, :2] - [0.02, 0.03]) - 0.15, atol=0.004)
