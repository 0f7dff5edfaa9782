"""A known motion, written in each layout, comes back as it was."""

import pickle
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from made_up_datasets import Motion, write_dexycb, write_grab

import handful
from handful.engine.arrays import rigid
from handful.engine.clip import Contact, PartTrack
from handful.engine.errors import HandfulError
from handful.engine.formats import Convention
from handful.engine.grasp.grips import GRIPS
from handful.engine.hand.joints import linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.io.clip_file import save_clip
from handful.engine.io.mesh_file import read_objects, select
from handful.engine.language.plan import ACTIONS, KINDS
from handful.engine.scene.performer import Performer
from handful.engine.scene.stage import Stage
from handful.engine.training.readers import dexycb, grab_names, read_clips, read_dexycb, read_grab
from handful.engine.training.readers.spans import steady_runs
from handful.engine.training.readers.steps import BoutAction, tasks_of
from handful.engine.training.recording import load_recordings, save_recordings

FPS = 120


@pytest.fixture(scope="module")
def clip(mug_path):
    return handful.animate(mug_path, "pick up the mug, then put it down", source="scripted", fps=FPS, hand="right")


@pytest.fixture(scope="module")
def mug(mug_path):
    return select(read_objects(mug_path, Convention()), "").subject.whole


@pytest.fixture(scope="module")
def motion(clip, mug):
    """In working space."""
    low, high = mug.vertices.min(axis=0), mug.vertices.max(axis=0)
    origin, made = np.r_[(low + high)[:2] / 2, low[2]], Motion.of(clip, mug)
    prop = rigid(np.eye(3), -origin) @ made.prop @ rigid(np.eye(3), origin)
    return replace(made, vertices=made.vertices - origin, prop=prop, wrist=made.wrist - origin)


@pytest.fixture(scope="module")
def lift(motion):
    """At 30 fps, until the mug is at its highest."""
    return motion[: motion.prop[:, 2, 3].argmax() : 4]


@pytest.fixture
def load_clip(tmp_path, mug_path):
    def load(clip):
        save_clip(clip, tmp_path / "take.npz")
        shutil.copy(mug_path, tmp_path / "take.glb")
        return only(read_clips(tmp_path))

    return load


def only(jobs):
    (job,) = jobs
    (recording,) = pickle.loads(pickle.dumps(job)).load().recordings
    return recording


def assert_same(recording, motion, tolerance=2e-4):
    """Frames beyond the motion's last must repeat it."""
    motion = motion[np.minimum(np.arange(len(recording.prop)), len(motion.prop) - 1)]
    assert list(recording.hands) == [motion.side]
    hand = recording.hands[motion.side]
    np.testing.assert_allclose(recording.prop, motion.prop, atol=tolerance)
    np.testing.assert_allclose(hand.position, motion.wrist, atol=tolerance)
    pose = linkage_of(bundled_hand(motion.side)).to_pose(hand)
    np.testing.assert_allclose(pose, motion.pose, atol=10 * tolerance)
    assert recording.table_height == pytest.approx(0, abs=1e-5)


def held_seconds(motion, fps):
    frames = np.flatnonzero(motion.held)
    return frames[0] / fps, (frames[-1] + 1) / fps if frames[-1] + 1 < len(motion.held) else np.inf


def times_of(recording):
    return [time for span in recording.spans for time in (span.start, span.end)]


def actions_of(recording):
    return [action for action, _ in recording.steps]


def with_contacts(clip, *contacts):
    return replace(clip, hands=(replace(clip.hands[0], contacts=contacts),))


def test_poses_become_hinges_in_a_batch_as_they_do_alone(motion):
    linkage, some = linkage_of(bundled_hand("right")), motion[::60]
    together = linkage.from_pose(some.pose, some.wrist)
    for number, (pose, wrist) in enumerate(zip(some.pose, some.wrist)):
        alone = linkage.from_pose(pose, wrist)
        assert alone.angles.shape == (21,) and alone.rotation.shape == (3, 3)
        np.testing.assert_allclose(together.angles[number], alone.angles, atol=1e-9)


def test_a_clip_comes_back_as_it_was(load_clip, clip, motion):
    recording = load_clip(clip)
    assert_same(recording, motion, 1e-6)
    assert recording.fps == FPS and len(recording.prop) == clip.frame_count
    assert times_of(recording) == pytest.approx(held_seconds(motion, FPS))
    assert recording.spans[0].grip == clip.hands[0].contacts[0].grip
    assert actions_of(recording) == ["lift", "put_down"]
    heights = motion.prop[:, 2, 3]
    starts_down = np.flatnonzero(heights > heights.max() - 0.006)[-1] / FPS  # a held prop drifts by a few mm
    assert recording.steps[1][1] == pytest.approx(starts_down, abs=0.2)


def test_a_giant_clip_far_away_is_brought_to_real_size(tmp_path, clip, mug, motion):
    scale, shift = 4.0, np.array([3.0, -2.0, 1.0])
    hand, turns = clip.hands[0], motion.prop[:, :3, :3]
    hand = replace(hand, model=hand.model.scaled(scale), wrist_position=scale * motion.wrist + shift)
    part = PartTrack("Big Mug", rigid(turns, scale * motion.prop[:, :3, 3] + shift - turns @ shift))
    stage = Stage(shift[2], performer=Performer(shift + scale * np.array([0, 0.4, 0]), 0.2, scale))
    save_clip(replace(clip, hands=(hand,), parts=(part,), stage=stage), tmp_path / "take.npz")
    trimesh.Trimesh(scale * motion.vertices + shift, mug.faces, process=False).export(tmp_path / "big mug.ply")
    recording = only(read_clips(tmp_path))
    assert_same(recording, motion)
    performer = recording.performer
    assert [*performer.position, performer.heading, performer.size] == pytest.approx([0, 0.4, 0, 0.2, 1], abs=1e-5)


def test_a_studios_clip_needs_no_contacts_performer_or_word_of_putting_down(load_clip, clip, motion):
    recording = load_clip(replace(with_contacts(clip), prompt="inspect the mug", stage=Stage()))
    assert times_of(recording) == pytest.approx(held_seconds(motion, FPS), abs=0.15)
    assert recording.spans[0].grip in GRIPS
    assert actions_of(recording) == ["inspect", "put_down"]
    assert recording.performer.forward @ clip.stage.performer.forward > 0.85


def test_contacts_that_meet_are_a_change_of_grip(load_clip, clip):
    whole = clip.hands[0].contacts[0]
    middle = (whole.first + whole.last) // 2
    contacts = Contact(whole.first, middle, "our own name"), Contact(middle + 1, clip.frame_count - 1, "pinch")
    first, second = load_clip(with_contacts(clip, *contacts)).spans
    assert first.end == second.start and second.end == np.inf
    assert first.grip in GRIPS and second.grip == "pinch"


def test_a_contact_on_a_cap_is_no_hold_on_the_prop(load_clip, clip):
    (held,) = clip.hands[0].contacts
    cap = PartTrack("Cap", clip.parts[0].motion, piece_of=clip.parts[0].name)
    capped = with_contacts(replace(clip, parts=(*clip.parts, cap)), Contact(1, 3, "pinch", "Cap"), held)
    assert [span.start for span in load_clip(capped).spans] == [held.first / FPS]


def test_a_plan_is_parted_where_the_hands_let_go():
    assert tasks_of(["lift", "drink", "put_down", "grab", "let_go", "pass"]) == [
        BoutAction("drink", "put_down"),
        BoutAction("grab", "let_go"),
        BoutAction("pass"),
    ]
    assert tasks_of(["put_down"]) == [BoutAction("put_down", "put_down")]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda clip: replace(clip, prompt="drink from it, then shake it"), "where 'drink' ends and 'shake' starts"),
        (lambda clip: replace(clip, prompt="lift it twice"), "cannot be timed"),
        (lambda clip: replace(clip, prompt=7), "damaged"),
        (lambda clip: replace(clip, fps=0), "frame rate"),
        (lambda clip: replace(clip, hands=()), "one or two hands"),
        (lambda clip: replace(clip, stage=Stage(mid_air=True)), "mid-air"),
        (lambda clip: replace(clip, parts=(PartTrack("Mug", 2 * clip.parts[0].motion),)), "rigid"),
        (lambda clip: replace(clip, parts=(*clip.parts, replace(clip.parts[0], name="Tin"))), "several props"),
        (lambda clip: with_contacts(clip, Contact(0, 200, "pinch")), "from the first frame"),
        (lambda clip: with_contacts(clip, Contact(200, 10**6, "pinch")), "not in order"),
        (lambda clip: with_contacts(clip, Contact(1, 3, "pinch")), "cm from the prop"),
    ],
)
def test_a_clip_that_cannot_be_used_says_why(load_clip, clip, change, reason):
    with pytest.raises(HandfulError, match=rf"^take\.npz: .*{reason}"):
        load_clip(change(clip))


def test_a_clip_needs_its_mesh_in_metres(tmp_path, clip, mug):
    save_clip(clip, tmp_path / "take.npz")
    with pytest.raises(HandfulError, match="mesh is not beside it, as 'take' or"):
        only(read_clips(tmp_path))
    trimesh.Trimesh(1000 * mug.vertices, mug.faces).export(tmp_path / "take.stl")
    with pytest.raises(HandfulError, match="not in metres"):
        only(read_clips(tmp_path))


def test_keys_are_safe_and_unique_and_follow_a_clips_contents(tmp_path):
    (tmp_path / "a").mkdir()
    for name in ("a b.npz", "a-b.npz", "a/b.npz", "Tässe.NPZ", "._a b.npz"):
        (tmp_path / name).write_bytes(b"no clip")
    jobs = list(read_clips(str(tmp_path)))
    assert [job.name for job in jobs] == ["Tässe.NPZ", "a b.npz", "a-b.npz", "a/b.npz"]
    keys = [job.key for job in jobs]
    assert len(set(keys)) == 4 and all(re.fullmatch(r"[a-z0-9_-]+", key) for key in keys)
    assert not any(job.held_out for job in jobs)
    with pytest.raises(HandfulError, match=r"^a/b\.npz: .*damaged"):
        jobs[3].load()
    (tmp_path / "a/b.npz").write_bytes(b"edited")
    assert [job.key in keys for job in read_clips(tmp_path)] == [True, True, True, False]


@pytest.mark.parametrize(("read", "layout"), [(read_clips, ".npz"), (read_grab, "grab/s1"), (read_dexycb, "meta.yml")])
def test_a_wrong_folder_is_refused_at_once(tmp_path, read, layout):
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(HandfulError, match=f"{layout}.* expected"):
            read(folder)


def test_flickers_are_neither_holds_nor_releases():
    marks = "..##......######.###..####..........###########."
    touching = np.array([[mark == "#"] * 2 + [False] * 4 for mark in marks])
    assert steady_runs(touching, 20) == [(10, 26), (36, 48)]
    assert steady_runs(touching & [True, False, False, False, False, False], 20) == []


def test_the_tables_use_handfuls_words():
    assert {*grab_names.INTENTS.values(), *grab_names.USES.values()} <= ACTIONS
    assert {*grab_names.OBJECT_KINDS.values(), *dexycb.OBJECTS.values()} <= KINDS
    assert set(dexycb.HELD_OUT) < set(dexycb.OBJECTS)


@pytest.mark.parametrize("side", ["right", "left"])
def test_grab_is_trimmed_resampled_and_padded(tmp_path, motion, side):
    motion = motion if side == "right" else motion.mirrored()
    long = motion[np.clip(np.arange(-5 * FPS, len(motion.prop) + 6 * FPS), 0, len(motion.prop) - 1)]
    flickering = long.held.copy()
    flickering[np.flatnonzero(long.held)[100:112]] = False
    flickering[60:72] = True
    write_grab(tmp_path, "s1/mug_drink_1", replace(long, held=flickering), heading=0.3)
    (job,) = read_grab(tmp_path)
    save_recordings(job.load(), tmp_path / "recorded.npz")
    recorded = load_recordings(tmp_path / "recorded.npz")
    (recording,) = recorded.recordings

    kept = long[::6][long[::6].held.argmax() - 20 :]
    assert (recorded.shape.kind, recording.fps, len(recording.prop)) == ("mug", 20, 160)
    assert times_of(recording) == pytest.approx(held_seconds(kept, 20), abs=0.06)
    assert_same(recording, kept[: round(recording.spans[0].end * 20) + 21])
    assert actions_of(recording) == ["drink", "put_down"]
    performer = recording.performer
    assert [*performer.position, performer.heading] == pytest.approx([0, 0.44, 0, 0.3], abs=1e-4)


def test_a_long_grab_sequence_loses_whole_steps(tmp_path, motion):
    write_grab(tmp_path, "s1/mug_lift", motion[np.tile(np.arange(len(motion.prop)), 4)])
    recording = only(read_grab(tmp_path))
    count = len(recording.steps)
    assert len(recording.prop) == 160 and 2 < count < 8
    assert actions_of(recording) == (["lift", "put_down"] * 4)[:count]
    assert len(recording.spans) == (count + 1) // 2
    for (_, start), (_, down), span in zip(recording.steps[::2], recording.steps[1::2], recording.spans):
        assert start < span.start < down < span.end


def test_one_long_grab_step_is_cut_at_eight_seconds(tmp_path, motion):
    top = motion.prop[:, 2, 3].argmax()
    write_grab(tmp_path, "s1/mug_lift", motion[np.r_[:top, [top] * 10 * FPS, top : len(motion.prop)]])
    recording = only(read_grab(tmp_path))
    assert (len(recording.prop), actions_of(recording), recording.spans[0].end) == (160, ["lift"], np.inf)


def test_grab_ends_where_the_prop_is_left_in_the_air(tmp_path, motion):
    top = motion.prop[:, 2, 3].argmax()
    write_grab(tmp_path, "s1/mug_wear_1", replace(motion, held=motion.held & (np.arange(len(motion.held)) < top)))
    recording = only(read_grab(tmp_path))
    assert (actions_of(recording), recording.spans[0].end) == (["wear"], np.inf)
    assert recording.prop[-1, 2, 3] > 0.1


def test_grabs_split_and_intents(tmp_path, motion):
    for name in ("s2/apple_eat_1", "s1/train_play_1", "s10/hammer_use_2", "s1/airplane_fly_1", "s1/elephant_pass_1"):
        write_grab(tmp_path, name, motion, motion_intent="use")
    jobs = {job.name.removesuffix(".npz"): job for job in read_grab(tmp_path)}
    assert [(name, job.held_out) for name, job in jobs.items()] == [
        ("s1/airplane_fly_1", False),
        ("s1/elephant_pass_1", True),
        ("s1/train_play_1", True),
        ("s10/hammer_use_2", False),
        ("s2/apple_eat_1", True),
    ]
    assert actions_of(only([jobs["s10/hammer_use_2"]]))[0] == "hammer"
    for name, reason in (
        ("s1/airplane_fly_1", "'fly' with the airplane"),
        ("s1/train_play_1", "'play' with the train"),
    ):
        with pytest.raises(HandfulError, match=f"^{name}.npz: Handful has no action like GRAB's {reason}"):
            jobs[name].load()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"rhand": {"params": {}}}, "damaged"),
        ({"framerate": 0}, "frame rate"),
        ({"obj_name": "cup"}, r"no file at .*cup\.ply"),
        ({"contact": {"object": np.zeros((200, 9), np.int8)}}, "No hand takes hold"),
        ({"body": {"params": range(3)}}, "asks for 'builtins.range'"),
    ],
)
def test_a_bad_grab_sequence_says_why(tmp_path, motion, changes, reason):
    write_grab(tmp_path, "s1/mug_lift", motion, **changes)
    with pytest.raises(HandfulError, match=rf"^s1/mug_lift\.npz: .*{reason}"):
        only(read_grab(tmp_path))


def test_grab_needs_its_meshes(tmp_path, motion):
    write_grab(tmp_path, "s1/mug_lift", motion)
    shutil.rmtree(tmp_path / "tools")
    with pytest.raises(HandfulError, match="contact_meshes"):
        read_grab(tmp_path)


@pytest.mark.parametrize("side", ["right", "left"])
def test_dexycb_comes_back_on_the_table_and_padded(tmp_path, lift, side):
    lift = lift if side == "right" else lift.mirrored()
    write_dexycb(tmp_path, "subject-01/take", lift, unseen=range(3))
    recording = only(read_dexycb(tmp_path))
    assert len(lift.prop) < len(recording.prop) == 96 and recording.fps == 30
    assert_same(recording, lift[3:])
    assert times_of(recording) == pytest.approx(held_seconds(lift[3:], 30), abs=0.2)
    assert recording.steps == (("lift", 0.0),)
    np.testing.assert_allclose(recording.performer.position, [0, 0.44, 0], atol=0.2)
    assert recording.performer.forward[1] < -0.85


def test_dexycb_fills_short_gaps_and_cuts_long_sequences(tmp_path, lift):
    slow = lift[np.r_[[0] * 45, : len(lift.prop), [-1] * 40]]
    write_dexycb(tmp_path, "subject-01/take", slow, unseen=[55, 56])
    recording = only(read_dexycb(tmp_path))
    assert len(recording.prop) == 96
    np.testing.assert_allclose(recording.hands["right"].position, slow.wrist[:96], atol=0.005)


def test_dexycbs_split_and_bad_sequences(tmp_path, lift):
    write_dexycb(tmp_path, "subject-01/a", lift, (21, "061_foam_brick"), unseen=range(len(lift.prop)))
    write_dexycb(tmp_path, "subject-01/b", lift[:12], (13, "024_bowl"))
    (write_dexycb(tmp_path, "subject-02/c", lift) / "meta.yml").write_text("ycb_ids: [")
    (write_dexycb(tmp_path, "subject-02/d", lift) / "pose.npz").write_bytes(b"PK")
    jobs = list(read_dexycb(tmp_path))
    assert [job.held_out for job in jobs] == [True, False, False, True]
    for job, reason in zip(jobs, ("only 0 frames", "No hand takes hold", "meta.yml is damaged", "pose.npz is damaged")):
        with pytest.raises(HandfulError, match=f"^{job.name}: .*{reason}"):
            job.load()


def test_dexycb_needs_mano(tmp_path, lift):
    write_dexycb(tmp_path / "data", "subject-01/take", lift)
    (tmp_path / "data/mano").rename(tmp_path / "models")
    with pytest.raises(HandfulError, match=r"MANO_RIGHT\.pkl"):
        read_dexycb(tmp_path / "data")
    assert only(read_dexycb(tmp_path / "data", mano=tmp_path)).spans


def test_dexycbs_yaml_cannot_run_code(tmp_path, lift):
    sequence = write_dexycb(tmp_path, "subject-01/take", lift)
    (sequence / "meta.yml").write_text(f"ycb_ids: !!python/object/apply:os.mkdir ['{tmp_path / 'ran'}']")
    with pytest.raises(HandfulError, match=r"meta\.yml is damaged"):
        only(read_dexycb(tmp_path))
    assert not (tmp_path / "ran").exists()
