"""Motion passes through its beats with speed, and a hand that holds something is alive."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from engine_shapes import box, can, clip_of, depth, distance, path_of, piece, skin_on_prop, standing
from harness.weapons.procedural import weapon

from handful.engine.grasp.grips import GRIPS
from handful.engine.grasp.search import Grasp
from handful.engine.grasp.stability import NO_CONTACTS
from handful.engine.grasp.surroundings import OPEN_AIR
from handful.engine.hand.crossing import FINGER_GAP, finger_gap
from handful.engine.hand.joints import RELAXED, SPREAD, Posture, linkage_of
from handful.engine.hand.probes import PADS, bundled_bodies
from handful.engine.hand.skinning import bone_ends
from handful.engine.maths.easing import arrive
from handful.engine.maths.waves import smoothed_below, sprung, wander
from handful.engine.motion import finger_paths, life, schedule
from handful.engine.scene.prop_shape import prepared
from handful.engine.scene.stage import Stage

SOURCES = ["learned", "scripted"]


@cache
def up_and_down(source):
    clip = clip_of(can(), "pick it up, then put it down", source=source)
    return clip, clip.hands[0].contacts[0]


def speeds(path, clip):
    return clip.fps * np.linalg.norm(np.diff(path, axis=0), axis=-1)


@pytest.mark.parametrize("source", SOURCES)
def test_the_wrist_does_not_stop_to_take_hold_or_to_let_go(source):
    clip, contact = up_and_down(source)
    speed = speeds(clip.hands[0].wrist_position, clip)
    for frame in (contact.first, contact.last):
        assert (speed[frame - 8 : frame + 8] < 0.01).sum() <= 1


@pytest.mark.parametrize("source", SOURCES)
def test_the_lift_begins_while_the_grip_closes_and_the_pads_keep_their_places(source):
    (clip, contact), mesh = up_and_down(source), can()
    heights, fingers = path_of(clip, mesh.vertices)[..., 2].min(axis=1), clip.hands[0].pose[:, 1:]
    lift_off = np.argmax(heights > 0.003)
    assert contact.first < lift_off <= contact.first + 5
    assert np.abs(clip.parts[0].motion[: contact.first] - np.eye(4)).max() < 1e-9
    assert np.degrees(np.linalg.norm(fingers[lift_off + 15] - fingers[lift_off], axis=1)).mean() > 0.8
    first, settled = (skin_on_prop(clip, 0, frame) for frame in (lift_off, lift_off + 22))
    on_prop = (distance(first, mesh) < 0.002) & (distance(settled, mesh) < 0.002)
    assert on_prop.sum() > 8 and np.median(np.linalg.norm(settled - first, axis=1)[on_prop]) < 0.0025


@pytest.mark.parametrize("source", SOURCES)
def test_a_reach_is_nearly_straight(source):
    clip, contact = up_and_down(source)
    wrist = clip.hands[0].wrist_position[: contact.first + 1]
    assert speeds(wrist, clip).sum() / clip.fps < 1.25 * np.linalg.norm(wrist[-1] - wrist[0])


def test_takes_differ_in_pace():
    contacts = [clip_of(can(), "grab it", seed, source="scripted").hands[0].contacts[0].first for seed in range(8)]
    assert 1.15 < max(contacts) / min(contacts) < 2.5


def test_a_hand_keeps_hold_until_the_other_has_closed():
    giver, taker = clip_of(can(), "move it to the other hand", hand="right").hands
    assert giver.contacts[-1].last - taker.contacts[0].first >= 5


@pytest.mark.parametrize("objects", [(), (piece(box(0.1, 0.1, 0.4, at=(0.25, -0.1, 0)), "Post"),)])
def test_a_hold_drifts_slowly_and_stays_where_it_is(objects):
    clip = clip_of(can(), "hold it for 5 seconds", stage=Stage(objects=objects))
    path = path_of(clip, np.zeros((1, 3)))[-120:, 0]
    assert 0.003 < np.ptp(path, axis=0).max() < 0.03
    assert 0.002 < speeds(path, clip).mean() < 0.02


def test_a_prop_that_rests_does_not_drift():
    assert np.abs(clip_of(can(), "grab it for 3 seconds").parts[0].motion - np.eye(4)).max() < 1e-9


def test_a_prop_goes_on_drifting_while_the_other_hand_works():
    ball = standing(trimesh.creation.icosphere(2, 0.03), (-0.25, 0, 0))
    prompt = "pick up the prop with the left hand, then shake the ball with the right hand"
    clip = clip_of(can(), prompt, stage=Stage(objects=(piece(ball, "Ball"),)))
    assert np.ptp(path_of(clip, np.zeros((1, 3)))[-45:, 0], axis=0).max() > 0.001


@pytest.mark.parametrize("seed", range(3))
def test_a_long_prop_is_still_when_a_second_hand_meets_it(monkeypatch, seed):
    lives = []

    def recorded(scene, planned, *rest):
        lives.append((life.life_of(scene, planned, *rest), planned))
        return lives[-1][0]

    monkeypatch.setattr(schedule, "life_of", recorded)
    clip_of(weapon("bat")[0].apply_translation((0, 0, 0.035)), "swing the bat", seed)
    for made, planned in lives:
        (sway,), holdings = made.sways.values(), planned(np.zeros(1)).holdings
        meets = next(each.start for each in holdings if each.hand != holdings[0].hand)
        assert np.abs(sway(meets)[:6]).max() < 0.001


def test_idle_fingers_breathe_and_keep_off_the_prop():
    die = box(0.016, 0.016, 0.016)
    clip = clip_of(die, "hold it for 5 seconds")
    moves = np.degrees(np.ptp(clip.hands[0].pose[-120:, 1:], axis=0)).max(axis=1).reshape(5, 3).max(axis=1)
    assert 1 < moves.max() < 10 and np.sort(moves)[1] < 1e-6
    assert max(depth(skin_on_prop(clip, 0, frame), die) for frame in range(-120, 0, 15)) < 0.003


@pytest.mark.parametrize("seed", range(5))
def test_an_arrival_has_the_peak_and_the_final_speed_that_it_is_given(seed):
    peak_at, final_speed = np.random.default_rng(seed).uniform([0.3, 0], [0.55, 0.7])
    time = np.linspace(0, 1, 2001)
    gone = arrive(time, peak_at=peak_at, final_speed=final_speed)
    speed = np.diff(gone) / time[1]
    assert (gone[0], gone[-1]) == (0, pytest.approx(1)) and speed.min() >= 0
    assert time[speed.argmax()] == pytest.approx(peak_at, abs=0.03)
    assert (speed[0], speed[-1]) == pytest.approx((0, final_speed), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_waves_have_their_stated_size_and_a_smoothed_share_never_grows(seed):
    rng = np.random.default_rng(seed)
    assert wander(rng, np.arange(0, 600, 0.1), 3, (1.5, 5)).std(axis=0) == pytest.approx(1, abs=0.1)
    assert sprung(np.ones(150), 15, 1.0, 0.7)[[0, -1]] == pytest.approx([0, 1], abs=0.05)
    shares = np.repeat(rng.random((12, 2)), 9, axis=0)
    assert (smoothed_below(shares, rng.uniform(0.5, 3)) <= shares + 1e-12).all()


def test_a_pressing_finger_does_not_lift_into_its_neighbour(monkeypatch):
    body, shape = bundled_bodies()["right"], prepared((piece(can()),))
    away = Posture(np.eye(3)[None], np.array([[0.0, 0.0, 1.0]]), RELAXED[None])
    grasp = Grasp(GRIPS["fingertips"], away, np.zeros(len(PADS)), NO_CONTACTS, 0.0)
    crossed = replace(away, angles=away.angles - np.radians(25) * (np.arange(21) == SPREAD[0]))
    monkeypatch.setattr(finger_paths, "solve_contacts", lambda *_: SimpleNamespace(posture=crossed))
    path = finger_paths.press_path(shape, body, OPEN_AIR, grasp, 0)

    def gap(postures):
        return finger_gap(bone_ends(body.model, linkage_of(body.model).transforms(postures)))

    assert gap(crossed) < FINGER_GAP < gap(path(np.linspace(0, 1, 21)))
