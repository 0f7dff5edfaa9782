"""Drops, tosses, throws and catches: that the prop flies as a thing does, and gets where it should."""

import numpy as np
import pytest
import trimesh
from engine_shapes import box, can, deepest_skin, lathe, path_of, piece, standing, turned

from handful.engine.animate import animate
from handful.engine.arrays import length, rigid, transform
from handful.engine.errors import HandfulError
from handful.engine.maths.key_curves import sparse_keys
from handful.engine.motion.flight.curves import coming_to_rest
from handful.engine.motion.flight.marks import Mark
from handful.engine.motion.flight.physics import Launch, Simulation, Solid, centre_of_mass
from handful.engine.motion.given.keyed_flights import KeyedPath
from handful.engine.request import PropPath, Request
from handful.engine.scene.mesh import Subject
from handful.engine.scene.performer import Performer
from handful.engine.scene.physics import Material, Physics
from handful.engine.scene.prop_shape import prepared
from handful.engine.scene.stage import Stage

RADIUS, FPS, GRAVITY = 0.034, 30, np.array([0, 0, -9.81])
BALL, MIDDLE = standing(trimesh.creation.icosphere(3, RADIUS)), np.array([0, 0, RADIUS])
ROOM = piece(box(1.2, 0.6, 0.04, at=(0, -0.1, -0.04)), "Table"), piece(box(30, 30, 0.1, at=(0, 0, -0.85)), "Floor")
REST = np.zeros((40, 3))


def vessel(radius, height, at):
    return lathe(
        (0, 0), (radius, 0), (radius, height), (radius - 0.004, height), (radius - 0.004, 0.004), (0, 0.004), at=at
    )


def clip_of(prompt, *objects, mesh=BALL, name="Ball", seed=0, seconds=None, motion=None, **stage):
    subject = Subject(name, (piece(mesh, name, motion=motion),))
    return animate(subject, Request(prompt, seed, seconds=seconds, stage=Stage(objects=objects, **stage)))


def middles(clip):
    return path_of(clip, MIDDLE)[:, 0]


def pull_after_release(clip):
    """The prop's acceleration round the release, and in the frames after it."""
    frame = next(marker.frame for marker in clip.markers if marker.name == "release")
    return np.diff(middles(clip)[frame - 2 : frame + 5], 2, axis=0) * clip.fps**2


def rebound(clip):
    heights = middles(clip)[clip.hands[0].contacts[0].last :, 2] - RADIUS
    return heights[np.argmax(heights < 0.002) :].max() / heights[0]


@pytest.fixture(scope="module")
def into_the_bin():
    return clip_of("toss the ball into the bin", *ROOM, piece(vessel(0.16, 0.4, (0.6, -1.6, -0.75)), "Bin"))


def test_a_toss_ends_at_rest_in_its_target(into_the_bin):
    path = middles(into_the_bin)
    assert length(path[-1, :2] - [0.6, -1.6]) < 0.16 - RADIUS
    assert path[-1, 2] == pytest.approx(-0.75 + 0.004 + RADIUS, abs=0.002)
    assert np.array_equal(path[-1], path[-2])


def test_it_leaves_with_the_hands_velocity_and_then_only_falls(into_the_bin):
    pulls = pull_after_release(into_the_bin)
    assert pulls[2:] == pytest.approx(np.tile(GRAVITY, (3, 1)), abs=0.3)
    assert length(pulls[1] - GRAVITY) / FPS < 0.3
    assert deepest_skin(into_the_bin, BALL) < 0.003


def test_a_seed_gives_the_same_bounces(into_the_bin):
    again = clip_of("toss the ball into the bin", *ROOM, piece(vessel(0.16, 0.4, (0.6, -1.6, -0.75)), "Bin"))
    assert np.array_equal(again.parts[0].motion, into_the_bin.parts[0].motion)


def test_a_throw_is_overhand_and_is_seen_to_hit():
    clip = clip_of("throw the ball at the wall", *ROOM, piece(box(0.1, 3, 2.5, at=(3, 0, -0.75)), "Wall"))
    assert middles(clip)[:, 0].max() == pytest.approx(2.95 - RADIUS, abs=0.005)
    assert clip.hands[0].wrist_position[:, 2].max() > clip.stage.performer.landmark("right_shoulder")[2]


def test_a_ball_bounces_as_its_material_says():
    soft = Physics(materials={"Ball": Material(0.3, 0.5)})
    assert rebound(clip_of("drop the ball")) > 0.35
    assert rebound(clip_of("drop the ball", physics=soft)) == pytest.approx(0.3**2, abs=0.03)


@pytest.mark.parametrize(("options", "pull"), [({"physics": Physics((0, 0, -1.6))}, 1.6), ({"seconds": 2.4}, 9.81)])
def test_gravity_is_the_scenes_whatever_the_clips_length(options, pull):
    clip = clip_of("toss the ball up and catch it", **options)
    assert pull_after_release(clip)[2:, 2] == pytest.approx([-pull] * 3, rel=0.02)


def test_the_other_hand_catches_with_open_fingers_and_gives():
    clip = clip_of("toss the ball from the right hand to the left hand")
    thrower, catcher = sorted(clip.hands, key=lambda hand: hand.contacts[0].first)
    [held] = catcher.contacts
    assert (thrower.model.side, catcher.model.side, held.last) == ("right", "left", clip.frame_count - 1)
    curls = length(catcher.pose[:, 1:]).sum(axis=1)
    assert curls[held.first - 6] < 0.7 * curls[-1]
    assert middles(clip)[held.first, 2] - middles(clip)[held.first :, 2].min() > 0.02


def test_a_partner_catches_and_puts_down_on_their_own_side():
    bob = Performer(np.array([0, -2.2, 0.0]), np.pi, name="Bob")
    clip = clip_of("toss the ball to Bob, then Bob puts it down", partners=(bob,))
    assert [hand.performer for hand in clip.hands if hand.contacts] == ["", "Bob"]
    assert middles(clip)[-1, 1] < -1.4 and middles(clip)[-1, 2] == pytest.approx(RADIUS, abs=0.002)


def test_what_was_dropped_into_a_bowl_goes_with_it():
    clip = clip_of("drop the ball into the bowl, then lift the bowl", piece(vessel(0.06, 0.07, (0.18, 0, 0)), "Bowl"))
    assert middles(clip)[-1, 2] > 0.1


def test_a_later_step_takes_it_where_it_came_to_rest():
    clip = clip_of("drop the can, then pick it up", *ROOM, mesh=can(), name="Can")
    assert sum(len(hand.contacts) for hand in clip.hands) == 2 and middles(clip)[-1, 2] > 0.1


@pytest.mark.parametrize(
    ("prompt", "objects", "stage", "words"),
    [
        ("toss the ball into the bin", [piece(vessel(0.2, 0.4, (0, -9, 0)), "Bin")], {}, "too far for a toss"),
        ("drop the ball into the bin", [piece(vessel(0.2, 0.4, (0, -3, 0)), "Bin")], {}, "out of reach"),
        ("toss the ball into the cup", [piece(vessel(0.025, 0.1, (0, -1, 0)), "Cup")], {}, "too large"),
        ("drop the ball", [], {"mid_air": True}, "nothing to land on"),
        ("drop the ball", [], {"physics": Physics((0, 0, 0))}, "gravity"),
        ("catch the ball", [], {}, "Nothing sends"),
    ],
)
def test_what_cannot_fly_is_refused(prompt, objects, stage, words):
    with pytest.raises(HandfulError, match=words):
        clip_of(prompt, *objects, **stage)


def eased(start, end, frames):
    shares = np.arange(1, frames + 1)[:, None] / frames
    return np.add(start, np.subtract(end, start) * (3 * shares**2 - 2 * shares**3))


def flying(start, velocity, frames):
    times = np.arange(1, frames + 1)[:, None] / FPS
    return start + times * velocity + times**2 / 2 * GRAVITY


def test_a_keyed_prop_is_caught_as_it_passes():
    path = np.r_[REST[:20], flying([0, 0, 0], [0, 3, 3.5], 28)]
    clip = clip_of("catch the ball", motion=rigid(np.eye(3), path))
    [held] = clip.hands[0].contacts
    assert middles(clip)[: held.first - 3] == pytest.approx(path[: held.first - 3] + MIDDLE, abs=1e-4)
    assert held.last == clip.frame_count - 1 and middles(clip)[-1, 2] > path[-1, 2] + 0.2


def test_hands_that_follow_do_not_chase_a_tossed_prop():
    low, high = [0, 0, 0.15], [0, 0, 1.4]
    path = np.r_[REST, eased(0 * MIDDLE, low, 20), eased(low, high, 13), eased(high, low, 13), REST + low]
    clip = animate(Subject("Ball", (piece(BALL),)), Request("", path=PropPath(rigid(np.eye(3), path))))
    [hand] = clip.hands
    assert len(hand.contacts) == 2 and hand.wrist_position[:, 2].max() < 0.8
    assert middles(clip) == pytest.approx(path + MIDDLE, abs=1e-6)


@pytest.mark.parametrize(
    "moves",
    [
        [((0, 0, 0.4), 9), ((0, 0, 0.4), 20)],  # snatched up
        [((0, 0, 0.35), 10), ((0.3, 0, 0), 14)],  # carried quickly
        [((0, 0, 0.25), 9), ((0, 0, 0), 4)] * 3,  # pounded
        [((0, 0, 0.2), 15), ((6, 0, 0.2), 50)],  # run off with
    ],
)
def test_a_quick_move_of_the_arm_is_no_flight(moves):
    path = REST
    for end, frames in moves:
        path = np.r_[path, eased(path[-1], end, frames)]
    assert not KeyedPath(rigid(np.eye(3), path), np.array(BALL.bounds), FPS, 9.81).flights


@pytest.mark.parametrize("seed", range(5))
def test_an_arc_ends_on_its_mark_and_a_curve_at_rest(seed):
    rng = np.random.default_rng(seed)
    spot, place, velocity, pull = rng.normal(size=(4, 3))
    mark = Mark(spot, "into", rng.uniform(0.5, 1.5), rng.uniform(0, 0.5))
    [launched], [seconds] = mark.arc(place[None], GRAVITY)
    assert place + seconds * launched + seconds**2 / 2 * GRAVITY == pytest.approx(spot)
    assert (launched + seconds * GRAVITY)[2] < 0 and launched[2] ** 2 / (2 * 9.81) > mark.rise - 1e-9
    curve = coming_to_rest(velocity, pull, spot, 0.3)
    assert np.r_[curve(0, 1), curve(0, 2), curve(0.3), curve(0.3, 1)] == pytest.approx(
        np.r_[velocity, pull, spot, 0, 0, 0]
    )


@pytest.mark.parametrize("mesh", [can(), turned(lathe((0, 0), (0.004, 0), (0.004, 0.17), (0, 0.18)), 90, (0, 1, 0))])
def test_a_tumbling_prop_soon_rests_and_sinks_into_nothing(mesh):
    shape, floor, plain = prepared((piece(mesh),)), box(30, 30, 0.1, at=(0, 0, -0.1)), Material(0.2, 0.7)
    simulation = Simulation(shape, plain, [Solid(np.array(floor.vertices), np.array(floor.faces), plain)], None)
    launch = Launch(rigid(np.eye(3), [0, 0, 0.4]), centre_of_mass(shape), np.array([6.0, 0, -2]), np.ones(3), GRAVITY)
    bounces = simulation.run(launch, -1.0)
    assert bounces.seconds < 3
    assert transform(bounces(np.arange(0, 3, 0.005)), shape.outline)[..., 2].min() > -0.002


def test_a_bounce_is_one_key_with_two_slopes():
    times = (np.arange(41) % 20) / FPS
    heights = 9.81 / 2 * times * (20 / FPS - times)
    [keys] = sparse_keys(heights[:, None], np.ones(1), 3e-4)
    assert list(keys.frames) == [0, 20, 40]
    assert keys.slopes[1] == pytest.approx(-keys.arrivals[1]) == pytest.approx(9.81 * 10 / FPS**2)
