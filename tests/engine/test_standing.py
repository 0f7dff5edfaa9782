"""Where the performer stands among obstacles, and that every obstacle counts."""

import numpy as np
import pytest
import trimesh
from engine_shapes import bowl, box, can, clip_of, depth, distance, path_of, piece

from handful.engine.animate import animate
from handful.engine.arrays import rigid
from handful.engine.errors import HandfulError
from handful.engine.grasp.surroundings import TiledDistance, distance_to_spheres
from handful.engine.grasps import find_grasps
from handful.engine.reference.request import GraspRequest
from handful.engine.request import PropPath, Request
from handful.engine.scene.mesh import Subject
from handful.engine.scene.obstacles import Obstacles
from handful.engine.scene.performer import Performer
from handful.engine.scene.stage import Stage
from handful.engine.scene.standing import Site, usual_performer
from handful.engine.shot import retries as attempts


def block(low, high):
    return trimesh.creation.box(bounds=[low, high])


def spun(meshes, degrees, axis=(0, 0, 1), about=(0, 0, 0)):
    matrix = trimesh.transformations.rotation_matrix(np.radians(degrees), axis, about)
    return [mesh.copy().apply_transform(matrix) for mesh in meshes]


def cabinet(half_width, front, back, height):
    """Open towards -Y, with the prop on its bottom board."""
    return [
        block((-half_width, front, -0.02), (half_width, back, 0)),
        block((-half_width, front, height), (half_width, back, height + 0.02)),
        block((-half_width, back, -0.9), (half_width, back + 0.02, 0.9)),
        *(block((x, front, -0.9), (x + 0.02, back, 0.9)) for x in (-half_width - 0.02, half_width)),
    ]


COUNTER, WALL = block((-2, -0.3, -0.9), (2, 0.3, 0)), block((-3, 0.3, -0.9), (3, 0.4, 1.6))
FLOOR = block((-5, -5, -1), (5, 5, -0.9))
# Each room, and the degrees that the performer may then be turned by.
ROOMS = {
    "wall": ([COUNTER, WALL], (180, 180)),
    "thin wall close behind": ([COUNTER, block((-3, 0.1, -0.9), (3, 0.101, 1.6))], (180, 180)),
    "thick wall": ([COUNTER, block((-3, 0.2, -0.9), (3, 3, 1.6))], (180, 180)),
    "turned wall": (spun([COUNTER, WALL, FLOOR], 40), (190, 250)),
    "sloped ceiling": ([COUNTER, *spun([WALL], 25, (1, 0, 0), (0, 0.4, 0))], (165, 195)),
    "corner": ([COUNTER, WALL, block((0.15, -3, -0.9), (0.25, 0.4, 1.6))], (120, 165)),
    "alcove": (cabinet(0.45, -0.35, 0.2, 0.8), (180, 180)),
    "fridge": (cabinet(0.25, -0.2, 0.3, 0.25), (180, 180)),
    "shelf facing +X": (spun(cabinet(0.4, -0.12, 0.12, 0.3), 90), (240, 300)),
    "deep counter": ([block((-2, -0.6, -0.9), (2, 0.3, 0)), WALL, FLOOR], (180, 180)),
    "island": ([block((-1, -0.25, -0.9), (1, 0.9, 0)), FLOOR], (180, 180)),
    "wide table": ([block((-1, -0.5, -0.04), (1, 0.5, 0))], (0, 0)),
    "shelf over a counter": (
        [block((-1, -0.1, -0.02), (1, 0.1, 0)), block((-2, -0.5, -1.4), (2, 0.1, -0.5)), WALL],
        (180, 180),
    ),
}


def site_in(meshes, performer=None):
    hull = np.array(can().vertices)
    obstacles = Obstacles.of([piece(mesh, f"Part {number}") for number, mesh in enumerate(meshes)])
    return Site(obstacles, hull, performer or usual_performer(hull, 0.0))


def staged(**meshes):
    return Stage(objects=tuple(piece(mesh, name) for name, mesh in meshes.items()))


def assert_clear(clip, meshes):
    for mesh in meshes:
        assert depth(path_of(clip, can().vertices), mesh) < 0.001
        assert max(depth(hand.vertices()[::3, ::4], mesh) for hand in clip.hands) < 0.004


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("room", ROOMS)
def test_the_performer_stands_where_a_person_could(room, joined):
    meshes, (least, most) = ROOMS[room]
    performer = site_in([trimesh.util.concatenate(meshes)] if joined else meshes).standpoint()
    assert least <= round(np.degrees(performer.heading)) % 360 <= most
    spine = performer.position + np.linspace(-0.7, 0.5, 25)[:, None] * [0, 0, 1]
    assert all(distance(spine, mesh).min() > 0.06 and depth(spine, mesh) == 0 for mesh in meshes)


@pytest.mark.parametrize(
    "meshes",
    [
        [block((-1, -1, -0.001), (1, 1, 0))],
        [block((-20, -20, -1), (20, 20, 0))],
        [block((-0.6, -0.5, -0.04), (0.6, 0.3, 0)), FLOOR, block((-0.2, 0.25, -0.9), (0.2, 0.65, -0.42))],
        [COUNTER, box(0.06, 0.06, 0.16, at=(-0.09, 0.1, 0)), block((-3, 1, -0.9), (3, 1.1, 1.6))],
        [block((-1.5, -1, -0.04), (1.5, 1, 0)), FLOOR],
    ],
    ids=["plane", "thick ground", "table and stool", "clutter and a far wall", "no edge within reach"],
)
def test_with_nothing_in_the_way_the_performer_stays(meshes):
    site = site_in(meshes)
    assert site.standpoint() is site.performer


def test_on_a_top_with_no_edge_in_reach_the_performer_kneels_clear_of_the_wall():
    performer = site_in([block((-2, -1.1, -0.9), (2, 0.3, 0)), WALL]).standpoint()
    assert performer.position[1] < 0.01 and np.linalg.norm(performer.position) == pytest.approx(0.44, abs=1e-3)


def test_a_placed_performer_may_have_its_hips_in_a_table():
    stage = Stage(performer=Performer(np.array([0, 0.44, 0])), objects=(piece(ROOMS["island"][0][0], "Island"),))
    np.testing.assert_allclose(clip_of(can(), "pick it up", stage=stage).stage.performer.position, [0, 0.44, 0])


def test_a_can_is_taken_out_of_a_fridge_that_is_one_mesh():
    meshes = ROOMS["fridge"][0]
    clip = clip_of(can(), "pick it up", stage=staged(Fridge=trimesh.util.concatenate(meshes)))
    assert clip.stage.performer.position[1] < -0.3
    assert_clear(clip, meshes)


def test_a_prop_is_not_poured_beside_a_bowl_to_dodge_a_cupboard(monkeypatch):
    monkeypatch.setattr(attempts, "ATTEMPTS", 1)
    stage = staged(Bowl=bowl(at=(-0.2, -0.05, 0)), Cupboard=block((-0.3, -0.2, 0.13), (-0.1, 0.0, 0.6)))
    with pytest.raises(HandfulError, match=r"runs into '(Cupboard|Bowl)'"):
        clip_of(can(), "pour it into Bowl", stage=stage)


def test_reference_grasps_come_from_the_open_side():
    stage = staged(Shelf=trimesh.util.concatenate(cabinet(0.5, -0.3, 0.45, 0.4)))
    found = find_grasps(Subject("Can", (piece(can()),)), GraspRequest(3, stage=stage))
    assert all(grasp.hands[0].wrist_position[1] < 0.02 for grasp in found.grasps)


@pytest.mark.parametrize(
    ("meshes", "performer", "words"),
    [
        ({"Counter": COUNTER, "Case": block((-0.2, -0.2, -0.1), (0.2, 0.2, 0.3))}, None, "'Case' leaves nowhere"),
        ({"Counter": COUNTER, "Wall": WALL}, (0, 0.42, 0), "stands in 'Wall'"),
        ({"Counter": COUNTER, "Wall": WALL}, (0, 0.7, 0), "past 'Wall'"),
    ],
)
def test_no_place_is_refused_by_name_before_any_search(meshes, performer, words, monkeypatch):
    monkeypatch.setattr(attempts, "ATTEMPTS", 0)
    stage = Stage(performer=performer and Performer(np.array(performer)), objects=staged(**meshes).objects)
    with pytest.raises(HandfulError, match=words):
        clip_of(can(), "pick it up", source="scripted", stage=stage)


def test_a_prop_that_is_hemmed_in_is_given_up_after_so_much_work(monkeypatch):
    monkeypatch.setattr(attempts, "MOST_WORK", 1 - attempts.STEP_WORK)
    tube = trimesh.creation.annulus(0.036, 0.1, 0.2).apply_translation((0, 0, 0.1))
    reports, request = [], Request("pick it up", hand="right", source="scripted", stage=staged(Tube=tube))
    with pytest.raises(HandfulError, match="with 'Tube' so near"):
        animate(Subject("Can", (piece(can()),)), request, lambda share, words: reports.append(words))
    assert reports.count("Finding a grasp") == 1 and "Trying another grasp" not in reports


def carried_along_x(metres):
    shares = np.r_[np.zeros(35), (1 - np.cos(np.linspace(0, np.pi, 60))) / 2, np.ones(5)]
    return PropPath(rigid(np.eye(3), np.c_[metres * shares, 0 * shares, 0.1 * np.sin(np.pi * shares)]))


def test_an_obstacle_far_along_a_path_counts(monkeypatch):
    monkeypatch.setattr(attempts, "ATTEMPTS", 1)
    with pytest.raises(HandfulError, match="a hand runs into 'Door'"):
        clip_of(can(), "", path=carried_along_x(4), stage=staged(Door=block((2, -1, -1), (2.1, 1, 1))))


def test_a_performer_who_walks_up_to_a_wall_lets_go_from_its_free_side():
    wall = block((2, 0.28, -1), (5, 0.38, 1))
    assert_clear(clip_of(can(), "", path=carried_along_x(3), stage=staged(Wall=wall)), [wall])


def test_objects_that_share_a_name_or_touch_the_prop_or_hold_a_nan_all_count():
    shelf, back = block((-0.3, -0.2, 0.2), (0.3, 0.1, 0.22)), block((-0.3, -0.06, 0), (0.3, -0.0325, 0.2))
    unit = piece(trimesh.util.concatenate([shelf, back, box(0.01, 0.01, 0.01)]), "Unit")
    unit.vertices[-8:] = np.nan
    clip = clip_of(can(), "pick it up", stage=Stage(objects=(unit, piece(box(0.1, 0.1, 0.1, at=(0.6, 0, 0)), "Unit"))))
    assert_clear(clip, [shelf, back])


def test_remembered_distances_hold_far_from_the_prop():
    rng = np.random.default_rng(0)
    exact = distance_to_spheres(rng.uniform(-2, 2, (30, 3)), np.full(30, 0.05))
    points = rng.uniform(-2, 2, (40, 5, 3))
    np.testing.assert_allclose(TiledDistance(exact, np.zeros(3), 0.012)(points)[0], exact(points)[0], atol=0.01)
