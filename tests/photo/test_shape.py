"""The shape model's window, its guidance, and the bundled networks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import cKDTree

from handful.engine.errors import HandfulError
from handful.engine.hand.joints import Posture
from handful.engine.metrics.photo_scores import compare, surface_points
from handful.engine.metrics.photo_views import seen_hand, view_of
from handful.engine.photo.observation import Observation
from handful.engine.photo.shape import sample_clouds
from handful.engine.photo.shape.guidance import Guidance
from handful.engine.photo.shape.inputs import observation_inputs
from handful.engine.photo.shape.window import Window, depth_maps
from handful.engine.training.props import procedural_prop

MIRROR = np.diag([-1.0, 1, 1])


@pytest.fixture(scope="module", params=["can", "fruit"])
def view(request):
    return view_of(procedural_prop(request.param, 10**10), 1, cached=False)  # the corpus's seeds are all smaller


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("handedness", [1, -1])
def test_the_window_holds_what_it_was_put_around_and_gives_it_back(seed, handedness):
    rng = np.random.default_rng(seed)
    points = rng.normal(0, 0.04, (200, 3)) + np.r_[rng.normal(0, 0.2, 2), 0.7]
    window = Window.around(points, points[:5], handedness)
    inside = window.inward(points)
    assert 0.7 < np.abs(inside[:, :2]).max() < 1 and abs(inside[:5, 2].mean()) < 1e-9
    assert window.outward(inside) == pytest.approx(points)
    assert window.inward(1.3 * points)[:, :2] == pytest.approx(inside[:, :2])  # a line of sight is one pixel


def test_depth_maps_of_a_ball_have_no_pinholes():
    points = np.random.default_rng(0).normal(size=(9000, 3))
    near, far = depth_maps(0.6 * points / np.linalg.norm(points, axis=1, keepdims=True), 32)
    assert np.isfinite(near).mean() == pytest.approx(np.pi * 0.6**2 / 4, rel=0.2)
    assert near[14:18, 14:18] == pytest.approx(-0.6, abs=0.03) and far[14:18, 14:18] == pytest.approx(0.6, abs=0.03)


def test_a_mirrored_photo_gives_the_same_inputs(view):
    seen, posture = view.observation, view.observation.hand.posture
    flipped = Posture(MIRROR @ posture.rotation @ MIRROR, posture.position @ MIRROR, posture.angles)
    hand = seen_hand("left" if seen.hand.side == "right" else "right", flipped, seen.camera)
    one, other = (observation_inputs(each)[1] for each in (seen, Observation(seen.camera, hand, seen.mask[:, ::-1])))
    assert np.abs(one.maps - other.maps).mean() < 0.005
    assert one.hand == pytest.approx(other.hand, abs=1e-3) and one.joints == pytest.approx(other.joints, abs=1e-3)


def test_guidance_leaves_the_truth_alone_and_brings_strays_back(view):
    window, shape_inputs = observation_inputs(view.observation)
    guidance, truth = Guidance(window, shape_inputs, shape_inputs.hand), window.inward(surface_points(view.truth)[::10])
    assert np.abs(guidance.into_silhouette(truth)).mean() < 0.002
    strays = truth * [1.6, 1.6, 1]
    assert guidance.into_silhouette(strays).any()
    strays = strays[np.abs(strays[:, :2]).max(axis=1) < 1]
    assert not guidance.into_silhouette(strays + guidance.into_silhouette(strays)).any()


def test_the_bundled_model_rebuilds_a_plain_prop_where_it_is(view):
    clouds, truth = sample_clouds(view.observation, 2, 0), surface_points(view.truth)
    assert compare(clouds.points[0], truth)["f10"] > 0.6
    assert np.linalg.norm(clouds.centroid - truth.mean(axis=0)) < 0.02
    assert np.array_equal(clouds.points, sample_clouds(view.observation, 2, 0).points)
    assert cKDTree(clouds.points[0]).query(clouds.points[1])[0].min() > 0


def test_an_unguided_cloud_is_centred_on_the_predicted_centroid(view):
    clouds, window = sample_clouds(view.observation, 1, 0, guided=False), observation_inputs(view.observation)[0]
    assert window.inward(clouds.points[0]).mean(axis=0) == pytest.approx(window.inward(clouds.centroid), abs=1e-4)


def test_a_folder_without_models_is_named(view, tmp_path):
    with pytest.raises(HandfulError, match="There are no photo models"):
        sample_clouds(replace(view.observation), 1, 0, tmp_path)
