"""Props in a hand, whose true shape is known, and clouds of them like the model's."""

from functools import cache
from pathlib import Path

import numpy as np
import trimesh

from handful.engine.metrics.photo_views import read_prop, view_of
from handful.engine.photo.observation import Photo
from handful.engine.photo.shape import Clouds
from handful.engine.scene.mesh import Mesh
from handful.engine.scene.surface import Surface

MUG = Path(__file__).parents[2] / "examples" / "mug.glb"
SHAPES = {
    "ball": lambda: trimesh.creation.icosphere(3, 0.035),
    "box": lambda: trimesh.creation.box([0.045, 0.07, 0.13]),
    "can": lambda: trimesh.creation.cylinder(0.033, 0.11),
    "pen": lambda: trimesh.creation.cylinder(0.005, segment=[[0, 0, 0], [0.15, 0, 0]]),
}
RED, GREEN = (200, 30, 30), (20, 220, 20)


@cache
def view(name):
    if name == "mug":
        return view_of(read_prop(MUG), seed=2, cached=False)  # in which the hand hides little of it
    shape = SHAPES[name]()
    return view_of(Mesh(name, np.array(shape.vertices), np.array(shape.faces)), cached=False)


def cloud(name, seed=0, noise=0.0025):
    rng, truth = np.random.default_rng(seed), view(name).truth
    points = rng.choice(Surface(truth.vertices, truth.faces).sample(20_000)[0], 1536, replace=False)
    return points + rng.normal(0, noise, points.shape)


def sampler(name):
    """A stand-in for `sample_clouds` that knows the answer."""

    def sample_clouds(observation, count, seed, models=None, guided=True):
        points = np.array([cloud(name, 100 * seed + number) for number in range(count)])
        return Clouds(points, points.mean(axis=(0, 1)), observation.hand.posture)

    return sample_clouds


def photo(name):
    """A red object, with everything else green."""
    seen = view(name).observation
    return Photo("held.png", np.where(seen.mask[..., None], RED, GREEN).astype(np.uint8), seen.camera)
