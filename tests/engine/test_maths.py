"""Seeded properties of the hinges, the solver, the distance field and the force balance."""

import numpy as np
import pytest
import trimesh
from engine_shapes import bowl, box, distance, piece
from scipy.spatial.transform import Rotation

from handful.engine.arrays import unit
from handful.engine.body.arm import Arm
from handful.engine.grasp.contact_problem import ContactProblem, solve_contacts
from handful.engine.grasp.grips import GRIPS
from handful.engine.grasp.objective import IMPOSSIBLE
from handful.engine.grasp.stability import Contacts, grip_force
from handful.engine.grasp.surroundings import OPEN_AIR, CachedDistance, distance_to_spheres
from handful.engine.hand.crossing import FINGER_GAP, finger_gap
from handful.engine.hand.joints import LOWER, RELAXED, SPREAD, THUMB, UPPER, Posture, linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.probes import PADS, body_of
from handful.engine.hand.skinning import bone_ends, bone_transforms, skin
from handful.engine.maths.jitter import jitter
from handful.engine.motion.places import oriented
from handful.engine.motion.strokes import profile
from handful.engine.scene.performer import Performer
from handful.engine.scene.prop_shape import SKIN_DEEP, PropShape
from handful.engine.scene.scale import fitting_scale
from handful.engine.scene.surface import MOST_FACES, Surface

SIDES = pytest.mark.parametrize("side", ["right", "left"])


def postures(seed, count=6):
    rng = np.random.default_rng(seed)
    angles = LOWER + (UPPER - LOWER) * rng.uniform(0.15, 0.7, (count, 21))
    return Posture(Rotation.random(count, random_state=seed).as_matrix(), rng.normal(0, 0.05, (count, 3)), angles)


@SIDES
def test_the_hand_is_closed_and_life_size(side):
    model = bundled_hand(side)
    mesh = trimesh.Trimesh(model.vertices, model.faces, process=False)
    assert mesh.is_watertight
    assert 3e-4 < mesh.volume < 4.5e-4
    assert np.abs(model.vertices[:, 0]).max() == pytest.approx(0.189, abs=0.002)
    assert np.allclose(model.weights.sum(axis=1), 1, atol=1e-6)


@SIDES
def test_hinges_and_mano_parameters_are_the_same_pose(side):
    model, batch = bundled_hand(side), postures(0)
    linkage = linkage_of(model)
    pose = linkage.to_pose(batch)
    assert np.allclose(bone_transforms(model, pose, batch.position), linkage.transforms(batch))
    for number in range(len(batch)):
        assert np.allclose(linkage.from_pose(pose[number], batch.position[number]).angles, batch.angles[number])


def test_a_thumb_far_from_rest_comes_back_from_its_pose():
    linkage, angles = linkage_of(bundled_hand("right")), np.tile(RELAXED, (3, 1))
    angles[:, THUMB[:3]] = np.radians([(-20, -25, 35), (-20, -15, 35), (-20, -5, 35)])
    batch = Posture(np.eye(3)[None], np.zeros((3, 3)), angles)
    assert np.allclose(linkage.from_pose(linkage.to_pose(batch), batch.position).angles, angles, atol=1e-3)


def test_the_left_hand_mirrors_the_right():
    batch, mirror = postures(1), np.diag([-1.0, 1, 1])
    right, left = bundled_hand("right"), bundled_hand("left")
    mirrored = Posture(mirror @ batch.rotation @ mirror, batch.position @ mirror, batch.angles)
    assert np.allclose(linkage_of(left).to_pose(mirrored), linkage_of(right).to_pose(batch) * [1, -1, -1])
    assert np.allclose(
        skin(left, linkage_of(left).transforms(mirrored)) @ mirror, skin(right, linkage_of(right).transforms(batch))
    )


@pytest.mark.parametrize("grip", GRIPS.values(), ids=GRIPS)
def test_grips_are_within_the_joints_limits(grip):
    assert set(grip.pads) | {pad for jaw in grip.jaws for pad in jaw} <= set(PADS)
    for pose in (grip.narrow, grip.wide):
        assert ((pose >= LOWER) & (pose <= UPPER)).all()


def test_the_solver_uncrosses_fingers():
    body, angles = body_of(bundled_hand("right")), RELAXED.copy()
    angles[SPREAD[:2]] = np.radians([-16, 12])
    crossed = Posture(np.eye(3)[None], np.zeros((1, 3)), angles[None])
    far_off = distance_to_spheres(np.ones((1, 3)), np.zeros(1))
    problem = ContactProblem(body, body.bulk, far_off, OPEN_AIR, crossed, np.zeros((1, len(PADS))))
    solved = solve_contacts(problem, crossed, 10).posture
    before, after = (finger_gap(bone_ends(body.model, linkage_of(body.model).transforms(p))) for p in (crossed, solved))
    assert before < FINGER_GAP < after


MESSES = {
    "clean": lambda mesh: mesh,
    "inside out": lambda mesh: trimesh.Trimesh(mesh.vertices, mesh.faces[:, ::-1], process=False),
    "doubled": lambda mesh: trimesh.Trimesh(mesh.vertices, np.r_[mesh.faces, mesh.faces[:, ::-1]], process=False),
    "hollow": lambda mesh: mesh + mesh.copy().apply_scale(0.8).apply_translation((0, 0, 0.01)),
    "holed": lambda mesh: trimesh.Trimesh(*(lambda m: (m.vertices, m.faces[1:]))(mesh.subdivide_to_size(0.006))),
}


@pytest.mark.parametrize("mess", MESSES)
@pytest.mark.parametrize("seed", range(4))
def test_a_box_is_solid_however_it_is_meshed(mess, seed):
    rng = np.random.default_rng(seed)
    extents = rng.uniform(0.06, 0.24, 3)
    mesh = box(*extents)
    prop = PropShape((piece(MESSES[mess](mesh)),))
    points = rng.uniform(mesh.bounds[0] - 0.02, mesh.bounds[1] + 0.02, (2000, 3))
    exact, inside = distance(points, mesh), ((points > mesh.bounds[0]) & (points < mesh.bounds[1])).all(axis=1)
    found, clear = prop.field(points)[0], exact > 0.006
    assert np.abs(found - exact)[clear & ~inside].max() < 0.003
    assert (found[clear & inside] < 0.002).all()


def test_the_air_in_a_thin_bowl_is_not_solid():
    prop = PropShape((piece(bowl()),))
    assert prop.field(np.array([[0, 0, 0.04]]))[0] > 0.025


def test_a_heavy_scan_is_thinned_without_moving_its_surface():
    ball = trimesh.creation.icosphere(7, radius=0.04)
    surface = Surface(ball.vertices, ball.faces)
    assert len(surface.faces) < 2 * MOST_FACES < len(ball.faces)
    assert np.abs(np.linalg.norm(surface.sample(2000)[0], axis=1) - 0.04).max() < 1e-4


def test_remembered_distances_are_near_the_true_ones():
    measure = distance_to_spheres(np.zeros((1, 3)), np.array([0.05]))
    points = unit(np.random.default_rng(0).normal(size=(500, 3))) * 0.07
    remembered = CachedDistance(measure, np.zeros(3), 0.01)
    for _ in range(2):
        assert np.abs(remembered(points)[0] - 0.02).max() < 0.001


def test_the_squeeze_on_a_block_is_its_weight_over_friction():
    prop = PropShape((piece(box(0.06, 0.1, 0.1)),))
    corners = np.array([(x, y, z) for x in (-0.03, 0.03) for y in (-0.02, 0.02) for z in (0.03, 0.07)])
    pinch = Contacts(corners, -np.sign(corners) * [1, 0, 0], np.zeros(8, int))
    down = np.array([[0.0, 0, -1]])
    assert grip_force(prop, pinch, down)[0] == pytest.approx(9.81 * prop.mass / 0.9, rel=0.09)
    assert grip_force(prop, Contacts(pinch.points[:4], pinch.pushes[:4], pinch.digits[:4]), down)[0] == np.inf


@SIDES
def test_an_arm_shakes_hands_easily_but_cannot_point_back_or_reach_far(side):
    performer = Performer(np.array([0, 0.44, 0]))
    arm, inward = Arm(performer, side, 0.0), -performer.outward(side)
    ahead = performer.forward + 0.4 * inward + [0, 0, 0.25]  # in line with a forearm whose elbow is on the table
    handshake, backwards = (oriented(side, way, inward)[None] for way in (ahead, -ahead))
    wrist = (np.array([0, 0.06, 0.1]) - 0.15 * inward)[None]
    assert arm.discomfort(handshake, wrist) < 0.6
    assert arm.discomfort(backwards, wrist) > IMPOSSIBLE
    assert arm.strain(handshake, wrist + performer.forward) > 1


@pytest.mark.parametrize("name", ["wave", "sway", "dwell", "blow", "circle", "ratchet", "scribble", "wander"])
def test_strokes_start_and_end_at_the_waypoint_without_a_jump(name):
    amounts = np.array(profile(name, np.linspace(0, 1, 3001), np.array([0.9, 1.05, 1.0])))
    assert np.allclose(amounts[:, [0, -1]], 0, atol=1e-9)
    assert amounts[0].max() > 0.8
    assert np.abs(np.diff(amounts)).max() < 0.08


def test_jitter_tells_a_pop_from_a_fast_stroke():
    stroke = 0.04 * np.sin(2 * np.pi * 3.5 * np.arange(60) / 30)[:, None, None] * np.ones((1, 1, 3))
    pop = np.zeros((60, 1, 3))
    pop[30] = 0.005
    assert jitter(stroke) == 0
    assert jitter(pop) > 0.002


@pytest.mark.parametrize(
    ("extents", "kind", "scaled"),
    [
        ((2, 2, 2), None, True),
        ((0.004, 0.004, 0.004), None, True),
        ((0.1, 0.1, 0.1), None, False),
        ((1.4, 0.2, 0.05), None, False),
        ((1.4, 0.1, 0.1), "pen", True),
    ],
)
def test_hands_are_scaled_only_for_what_no_real_hand_could_hold(extents, kind, scaled):
    assert (fitting_scale(np.array(box(*extents).vertices), kind, stays_put=False) != 1) == scaled


@pytest.mark.parametrize("seed", range(6))
def test_the_outside_does_not_leak_into_a_large_closed_scan(seed):
    rng = np.random.default_rng(seed)
    scan = trimesh.creation.icosphere(4)
    scan.vertices = (scan.vertices + rng.normal(0, 0.01, scan.vertices.shape)) * rng.uniform(0.05, 0.3, 3)
    assert PropShape((piece(scan),)).field(np.zeros((1, 3)))[0] < 0


@pytest.mark.parametrize("seed", range(6))
def test_open_air_beside_a_slanting_box_is_hardly_ever_taken_for_solid(seed):
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(seed).random(3))
    half, mesh = np.array([0.035, 0.085, 0.1]), trimesh.creation.box([0.07, 0.17, 0.2], turn)
    points = np.random.default_rng(seed).uniform(-half - 0.008, half + 0.008, (400_000, 3))
    air = points[np.linalg.norm(np.maximum(np.abs(points) - half, 0), axis=1) > 0.004] @ turn[:3, :3].T
    assert (PropShape((piece(mesh),)).field(air)[0] < -SKIN_DEEP).mean() < 0.004
