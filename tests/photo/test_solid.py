"""From clouds to solids that fit the photo and the hand."""

from dataclasses import replace
from functools import cache

import known
import numpy as np
import pytest
import trimesh

import handful
from handful.engine.metrics.photo_scores import compare, surface_points
from handful.engine.metrics.photo_views import hand_mesh, seen_hand, with_noise
from handful.engine.photo.alternatives import build_alternatives, refined
from handful.engine.photo.reconstruction import CLOUD_POINTS
from handful.engine.photo.solid.balloon import inflated
from handful.engine.photo.solid.consensus import ranked
from handful.engine.photo.solid.depth import signed_distance
from handful.engine.photo.solid.silhouette import Silhouette
from handful.engine.photo.solid.surface import surface_of
from handful.engine.scene.surface import Surface

NAMES = ("box", "can", "pen", "mug")


@cache
def silhouette(name):
    return Silhouette(known.view(name).observation)


@cache
def result(name):
    return refined(known.cloud(name), known.view(name).observation.hand, silhouette(name))


def shape(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def scores(mesh, name):
    return compare(surface_points(mesh)[::3], surface_points(known.view(name).truth)[::3])


@pytest.mark.parametrize("name", NAMES)
def test_a_noisy_cloud_gives_one_closed_mesh_near_the_truth(name):
    mesh = shape(result(name)[0])
    assert mesh.is_volume
    assert mesh.body_count == 1
    assert len(mesh.faces) < 40_000
    assert scores(mesh, name)["f5"] > 0.9


@pytest.mark.parametrize("name", ["box", "can"])
def test_boxes_and_cylinders_keep_their_size_and_their_sides(name):
    mesh, truth = shape(result(name)[0]), known.view(name).truth
    surface = Surface(truth.vertices, truth.faces)
    slants = np.sum(mesh.face_normals * surface.normals[surface.closest(mesh.triangles_center)[2]], axis=1)
    assert mesh.volume == pytest.approx(shape(truth).volume, rel=0.12)
    assert np.median(slants) > np.cos(np.radians(6))


def test_a_mug_stays_hollow_and_keeps_its_handle():
    mesh = shape(result("mug")[0])
    assert mesh.volume < 0.45 * mesh.convex_hull.volume
    assert mesh.euler_number == 0


def test_the_mesh_can_be_animated():
    mesh = result("can")[0]
    assert handful.animate((mesh.vertices, mesh.faces), "pick it up", source="scripted").hands


@pytest.mark.parametrize("scale", [0.8, 1.25])
def test_the_outline_becomes_the_masks(scale):
    cloud, outline = known.cloud("box"), silhouette("box")
    mesh = surface_of((cloud - cloud.mean(axis=0)) * scale + cloud.mean(axis=0) + [0.006, 0, 0], outline)
    assert outline.beyond(mesh.vertices).max() < 0.004
    assert outline.covered(mesh.vertices, 0.004)[outline.mask].mean() > 0.97


def test_what_is_out_of_the_picture_is_kept():
    seen = known.view("box").observation
    half = int(np.abs(np.argwhere(seen.mask) - 192).max(axis=1).mean())
    camera = replace(seen.camera, width=2 * half, height=2 * half)
    cut = replace(seen, camera=camera, hand=seen_hand(seen.hand.side, seen.hand.posture, camera))
    cut = replace(cut, mask=seen.mask[192 - half : 192 + half, 192 - half : 192 + half])
    assert scores(surface_of(known.cloud("box"), Silhouette(cut)), "box")["f5"] > 0.9


def test_stray_points_leave_no_crumbs():
    cloud = known.cloud("can")
    cloud[:20] += np.random.default_rng(0).normal(0, 0.05, (20, 3))
    assert shape(surface_of(cloud, silhouette("can"))).body_count == 1


@pytest.mark.parametrize("scale", [0.975, 1.025])
def test_an_object_at_the_wrong_depth_slides_into_the_hand(scale):
    cloud, hand, outline = known.cloud("can") * scale, known.view("can").observation.hand, silhouette("can")
    before, after = scores(surface_of(cloud, outline), "can"), scores(refined(cloud, hand, outline)[0], "can")
    assert after["chamfer_cm2"] < 0.8 * before["chamfer_cm2"]  # only part of the way, since a wrong shape misleads it


def test_fingers_touch_and_do_not_sink_in_and_keep_to_their_landmarks():
    seen = with_noise(known.view("box").observation, 0.1, np.random.default_rng(0))
    mesh, posture = refined(known.cloud("box"), seen.hand, Silhouette(seen))
    gaps = signed_distance(mesh)(hand_mesh(seen.hand.side, posture).vertices)[0]
    strayed = np.linalg.norm(seen_hand(seen.hand.side, posture, seen.camera).landmarks - seen.hand.landmarks, axis=1)
    assert gaps.min() > -0.002
    assert (gaps < 0.002).sum() > 20
    assert strayed.mean() * posture.position[0, 2] / seen.camera.focal < 0.004


def test_the_odd_cloud_out_comes_last():
    clouds = np.array([known.cloud("box", seed) for seed in range(3)])
    clouds[0] += [0.02, 0, 0.02]
    assert ranked(clouds, known.view("box").observation.hand, silhouette("box"))[-1] == 0


def test_a_solid_has_distinct_points_in_the_objects_colour_alone():
    clouds = np.array([known.cloud("can", seed) for seed in range(2)])
    solid = next(build_alternatives(known.photo("can"), known.view("can").observation, clouds, 1, 0))
    assert len(np.unique(solid.points.astype(np.float32), axis=0)) == CLOUD_POINTS
    assert Surface(solid.vertices, solid.faces).closest(solid.points)[0].max() < 1e-9
    assert np.abs(np.r_[solid.point_colours, solid.vertex_colours] * 255 - known.RED).max() < 1
    near = solid.points[:, 2] < np.median(solid.points[:, 2])
    assert 0 <= solid.confidence.min() <= solid.confidence.max() <= 1
    assert solid.confidence[near].mean() > solid.confidence[~near].mean() + 0.1


def test_the_baseline_gets_a_ball_right():
    hand, outline = known.view("ball").observation.hand, silhouette("ball")
    assert scores(refined(inflated(hand, outline), hand, outline)[0], "ball")["f10"] > 0.85
