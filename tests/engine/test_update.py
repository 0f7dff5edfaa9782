"""Directing a clip from Python and from the command."""

import copy
import json

import numpy as np
import pytest
import trimesh
from engine_shapes import box, can
from scipy.spatial.transform import Rotation

import handful
from handful.cli.main import build_parser
from handful.cli.update import run
from handful.engine.errors import HandfulError
from handful.engine.io.sheet_file import with_beats
from handful.engine.request import Request

PROMPT = "pick up the can, shake it, put it down, then pick up the block"
OPTIONS = {"up": "z", "units": "m"}


def table(shift=(0, 0, 0)):
    return {
        "Can": can().apply_translation(np.add((-0.12, 0, 0), shift)),
        "Block": box(0.05, 0.05, 0.07, at=(0.14, 0, 0)),
    }


@pytest.fixture(scope="module")
def clip():
    return handful.animate(table(), PROMPT, source="scripted", **OPTIONS)


@pytest.fixture
def beats(clip):
    return handful.beats_of(clip)


def update(clip, beats=None, meshes=None):
    revised = handful.update(meshes or table(), clip, beats, source="scripted", **OPTIONS)
    assert not revised.check.faults
    return revised


def rows(clip):
    hands = [np.c_[hand.pose.reshape(-1, 48), hand.wrist_position] for hand in clip.hands]
    return np.concatenate([*hands, *(part.motion.reshape(-1, 16) for part in clip.parts)], axis=1)


def changed(old, new):
    """The first frame that differs, and the last old one that differs when the ends are lined up."""
    one, two = rows(old), rows(new)
    count = min(len(one), len(two))
    early, late = (
        np.flatnonzero((a != b).any(axis=1)) for a, b in ((one[:count], two[:count]), (one[-count:], two[-count:]))
    )
    return early[0], late[-1] + len(one) - count


def beat(beats, step, kind):
    return next(each for each in beats["steps"][step]["beats"] if each["kind"] == kind)


def test_a_prompt_gives_a_beat_its_frame():
    clip = handful.animate(can(), "pick it up on frame 70, then put it down on frame 130", first_frame=11, **OPTIONS)
    assert clip.hands[0].contacts[0].first == 70 - 11
    assert [
        (b["kind"], b["frame"]) for s in handful.beats_of(clip, 11)["steps"] for b in s["beats"] if b["pinned"]
    ] == [
        ("contact", 70),
        ("land", 130),
    ]
    assert not clip.check.faults


def test_a_time_that_no_arm_could_meet_is_refused():
    with pytest.raises(HandfulError, match="too little time from the clip's start to the contact of step 1 on frame 4"):
        handful.animate(can(), "pick it up on frame 4", **OPTIONS)


def test_an_unedited_sheet_changes_nothing(clip, beats):
    assert np.array_equal(rows(update(clip, beats)), rows(clip))


def test_a_moved_beat_is_met_and_changes_only_its_neighbours(clip, beats):
    beat(beats, 3, "contact")["frame"] -= 5
    revised = update(clip, beats)
    assert beat(handful.beats_of(revised), 3, "contact") == beat(beats, 3, "contact") | {"pinned": True}
    assert changed(clip, revised)[0] >= beat(beats, 3, "reach")["frame"] - 2


def test_a_step_is_drawn_again_alone_in_the_time_that_it_had(clip, beats):
    beats["steps"][1]["seed"] = 1
    revised = update(clip, beats)
    first, last = changed(clip, revised)
    assert revised.frame_count == clip.frame_count
    assert beat(beats, 0, "lift")["frame"] < first < last < beat(beats, 2, "release")["frame"]
    assert revised.hands[0].contacts == clip.hands[0].contacts


@pytest.mark.parametrize("change", ["delete", "insert", "slower"])
def test_later_steps_move_in_time_and_stay_as_they_are(clip, beats, change):
    release = beat(beats, 2, "release")["frame"]
    if change == "delete":
        del beats["steps"][1]
    elif change == "insert":
        beats["steps"].insert(2, {"words": "inspect the can"})
    else:
        beats["steps"][1]["note"] = "slower"
    revised = update(clip, beats)
    assert len(revised.steps) == len(beats["steps"])
    assert (revised.frame_count < clip.frame_count) == (change == "delete") != (revised.frame_count > clip.frame_count)
    assert changed(clip, revised)[1] < release


def test_a_moved_prop_is_taken_in_the_same_grasp(clip):
    shift = np.array([0.02, 0.03, 0])
    revised, frame = update(clip, meshes=table(shift)), clip.hands[0].contacts[0].first
    assert revised.hands[0].wrist_position[frame] == pytest.approx(
        clip.hands[0].wrist_position[frame] + shift, abs=1e-4
    )
    assert revised.parts[0].motion[0] == pytest.approx(np.eye(4), abs=1e-6)
    assert np.array_equal(revised.parts[1].motion, clip.parts[1].motion)


def wrist_pin(clip, frame, shift):
    hand = clip.hands[0]
    wxyz = np.roll(Rotation.from_rotvec(hand.pose[frame, 0]).as_quat(), 1).tolist()
    place = (hand.wrist_position[frame] + shift).tolist()
    return {"of": "wrist", "frame": frame + 1, "side": hand.model.side, "position": place, "wxyz": wxyz}


def test_a_pinned_wrist_takes_its_prop_along_and_outlasts_another_take(clip, beats):
    frame = beat(beats, 1, "arrive")["frame"] + 10
    beats["poses"] = [pin := wrist_pin(clip, frame, [0, 0, 0.05])]
    revised = update(clip, beats)
    assert revised.parts[0].motion[frame, 2, 3] == pytest.approx(clip.parts[0].motion[frame, 2, 3] + 0.05, abs=1e-4)
    again = handful.beats_of(revised)
    again["steps"][1]["seed"] = 1
    assert update(revised, again).hands[0].wrist_position[frame] == pytest.approx(pin["position"], abs=3e-4)


def test_a_pose_in_the_table_is_refused(clip, beats):
    beats["poses"] = [wrist_pin(clip, 10, [0, 0, -0.3])]
    with pytest.raises(HandfulError, match=r"The pinned wrist on frame 11 cannot be kept, since then .*table"):
        update(clip, beats)


def test_the_command_updates_a_saved_clip(clip, beats, tmp_path):
    trimesh.Scene(table()).export(tmp_path / "set.glb")
    handful.save_clip(clip, tmp_path / "old.npz")
    assert handful.beats_of(handful.load_clip(tmp_path / "old.npz")) == beats
    beat(beats, 0, "contact")["frame"] = frame = beat(beats, 0, "contact")["frame"] + 6
    (tmp_path / "in.json").write_text(json.dumps(beats), encoding="utf-8-sig")
    files = {"--clip": "old.npz", "--beats": "in.json", "--save-beats": "out.json", "-o": "new.npz"}
    options = [word for name, file in files.items() for word in (name, str(tmp_path / file))]
    run(build_parser().parse_args(["update", str(tmp_path / "set.glb"), "--up", "z", *options]))
    assert handful.load_clip(tmp_path / "new.npz").hands[0].contacts[0].first == frame - 1
    assert beat(json.loads((tmp_path / "out.json").read_text()), 0, "contact")["pinned"]


def test_a_damaged_sheet_is_read_or_refused_in_words(clip, beats):
    beats["poses"] = [wrist_pin(clip, 10, [0, 0, 0])]
    junk, rng, refused = (
        [None, True, -1, 2.5, 1e300, float("nan"), "", "x", [], [1], {}, {"a": 1}],
        np.random.default_rng(0),
        0,
    )
    for _ in range(600):
        holder = data = copy.deepcopy(beats)
        while True:
            keys = [*holder] if isinstance(holder, dict) else range(len(holder))
            key = keys[rng.integers(len(keys))]
            if not (isinstance(holder[key], dict | list) and holder[key]) or rng.random() < 0.25:
                break
            holder = holder[key]
        holder[key] = junk[rng.integers(len(junk))]
        try:
            with_beats(Request(""), data, clip)
        except HandfulError:
            refused += 1
    assert 300 < refused < 600


def test_a_learned_clip_is_updated_and_keeps_its_figures_of_clean_up():
    mesh = {"Can": can()}
    clip = handful.animate(mesh, "pick up the can", source="learned", **OPTIONS)
    beats = handful.beats_of(clip)
    beats["steps"].append({"words": "put Can down"})
    assert handful.update(mesh, clip, beats, **OPTIONS).check.figures.keys() >= clip.check.figures.keys()


def test_a_prop_that_starts_in_the_hand_gets_another_grasp():
    mesh, options = {"Can": can()}, {"in_hand": True, "source": "scripted", **OPTIONS}
    beats = handful.beats_of(clip := handful.animate(mesh, "shake the can, then put it down", **options))
    beats["steps"][0]["grasp_seed"] = 1
    [hand] = handful.update(mesh, clip, beats, **options).hands
    assert hand.contacts[0].first == 0
    assert np.abs(hand.pose[0] - clip.hands[0].pose[0]).max() > 0.01
