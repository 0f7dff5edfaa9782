"""Takes of several props and performers, and clips that join a take. The clips are made by hand."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from small_scenes import add, assert_follows, box, choose, made, on_stage, over, path, points, read, snapshot, takes

from handful.addon import attempts, generate, names
from handful.addon.bake import take as baking
from handful.addon.character.transfer import key_characters
from handful.addon.export.contents import handiwork
from handful.engine.arrays import rigid, transform
from handful.engine.clip import Beat, Check, Clip, Contact, HandTrack, PartTrack
from handful.engine.errors import HandfulError
from handful.engine.hand.model import bundled_hand
from handful.engine.scene.performer import Performer
from handful.engine.scene.stage import Stage

FRAMES = 31
POURING = "pour the bottle into the glass, then drink from the glass"
ANNA, BEN = Performer(np.array([0, 0.44, 0]), name="Anna"), Performer(np.array([0, -0.44, 0]), np.pi, name="Ben")


@pytest.fixture
def bottle(scene):
    return box("Bottle", location=(-0.15, 0, 0))


@pytest.fixture
def glass(scene):
    return box("Glass", location=(0.15, 0, 0))


def act(job, *roles, targets=()):
    """Bake a clip in which each (prop, side, performer) takes its prop at frame 5 and lifts it."""
    rise = np.clip(np.linspace(-0.2, 1, FRAMES), 0, 1)[:, None] * [0, 0.05 + 0.01 * job.request.seed, 0.2]
    motion, hands = rigid(np.tile(np.eye(3), (FRAMES, 1, 1)), rise), []
    for name, side, performer in roles:
        wrist = job.meshes([name]).pieces[0].vertices.mean(axis=0) + rise + [0, 0.1, 0]
        contacts = (Contact(5, FRAMES - 1, "large wrap", name),)
        hands.append(HandTrack(bundled_hand(side), np.full((FRAMES, 16, 3), 0.1), wrist, contacts, performer))
    parts = tuple(PartTrack(name, motion) for name in dict.fromkeys(name for name, _, _ in roles))
    stage = Stage(0.0, performer=job.request.stage.performer or replace(ANNA, name=""))
    beats = tuple(Beat("contact", 0.5, side, performer, name, 1, "large wrap") for name, side, performer in roles)
    clip = Clip(job.request.prompt, job.request.seed, "mixed", 30, tuple(hands), parts, (), Check({}), stage)
    clip = replace(clip, stage=replace(stage, partners=job.request.stage.partners), targets=targets, beats=beats)
    baking.bake(bpy.context, job, clip)
    return clip


def pour(job=None, **request):
    return act(job or read(POURING, **request), ("Bottle", "right", ""), ("Glass", "left", ""))


def test_a_named_prop_of_several_objects_is_one_prop_with_its_marks(bottle):
    body = box("Teapot", location=(0.2, 0, 0), parent=add("Rig"))
    box("Teapot_Lid", size=(0.04, 0.04, 0.02), centre=(0, 0, 0.11), parent=body)
    add("Working End", parent=body, location=(0.03, 0, 0.1))
    body.vertex_groups.new(name="Hold Here").add([0, 1, 2, 3], 1, "REPLACE")
    choose(bottle)
    job = read("pick it up, put it down, then pick up the teapot")
    [teapot] = job.request.stage.props
    assert (teapot.name, [piece.name for piece in teapot.pieces]) == ("Teapot", ["Teapot", "Teapot_Lid"])
    assert (teapot.pieces[0].hold_here.sum(), job.request.stage.objects) == (2, ())
    assert teapot.working_end == pytest.approx([0.23, 0, 0.1])
    act(job, ("Teapot", "right", ""))
    assert takes()[0].roots == [body.parent] and bottle.animation_data is None


@pytest.mark.parametrize(
    ("selected", "prompt", "pieces"),
    [("Lid", "pick up the lid", ["Lid"]), (None, "twist off the lid of the bottle", ["Bottle", "Lid"])],
)
def test_a_lid_is_a_prop_by_itself_only_if_it_is_selected(scene, bottle, selected, prompt, pieces):
    box("Lid", size=(0.04, 0.04, 0.02), centre=(0, 0, 0.11), parent=bottle)
    choose(*([scene.objects[selected]] if selected else []))
    subject = read(prompt).subject
    assert (subject.name, [piece.name for piece in subject.pieces]) == (pieces[0], pieces)


def test_a_cup_goes_with_its_tray_unless_the_prompt_uses_it(scene):
    tray = box("Tray", size=(0.3, 0.2, 0.02), centre=(0, 0, -0.01))
    cup = box("Cup", parent=tray)
    assert [piece.name for piece in read("pick up the tray").subject.pieces] == ["Tray", "Cup"]
    choose(tray)
    before, job = points(cup), read("pick up the cup, then pick up the tray", keys="sparse")
    assert ([piece.name for piece in job.subject.pieces], list(on_stage(job))) == (["Tray"], ["Cup"])
    clip = act(job, ("Cup", "left", ""), ("Tray", "right", ""))
    np.testing.assert_allclose(
        over([20], lambda: points(cup))[0], transform(clip.parts[0].motion[19], before), atol=5e-4
    )


@pytest.mark.parametrize("selected", [None, "Camera", "Table"])
def test_the_prompts_first_prop_serves_for_a_selection_that_is_of_no_use(scene, bottle, glass, selected):
    box("Table", size=(1, 1, 0.7), centre=(0, 0, -0.35)), add("Camera", bpy.data.cameras.new("Camera"))
    choose(*([scene.objects[selected]] if selected else []))
    assert read(POURING).subject.name == "Bottle"


def test_two_props_that_are_selected_together_are_one_unless_the_prompt_uses_both(bottle, glass):
    glass.location.x = -0.08
    choose(bottle, glass)
    assert [len(read(prompt).subject.pieces) for prompt in (POURING, "pick it up", "pick up the glass")] == [1, 2, 2]


def test_with_nothing_selected_it_is_the_prop_that_was_held_last(scene, bottle, glass):
    with pytest.raises(HandfulError, match="Select"):
        read("pick it up")
    act(read("pick up the glass"), ("Glass", "left", ""))
    scene.frame_set(FRAMES)
    job = read("put it down")
    assert (job.subject.name, job.request.starts[0].holding) == ("Glass", "this prop")


def test_an_object_that_cannot_be_keyed_is_refused_only_as_a_prop(bottle, glass):
    choose(glass)
    bpy.ops.rigidbody.object_add()
    choose(bottle)
    act(read("pour it into the glass"), ("Bottle", "right", ""), targets=("Glass",))
    with pytest.raises(HandfulError, match='Physics moves "Glass"'):
        read(POURING)


@pytest.mark.parametrize("tie", [False, True])
def test_one_take_keys_every_prop_and_is_redrawn_kept_and_deleted_as_one(scene, bottle, glass, tie):
    before = {obj: points(obj) for obj in (bottle, glass)}
    first = pour(tie=tie)
    [take] = takes()
    assert [(hold.side, hold.objects) for hold in take.holds] == [("right", [bottle]), ("left", [glass])]
    assert [(beat.frame, beat.prop, beat.step) for beat in take.actors[0].beats] == [(16, bottle, 1), (16, glass, 1)]
    assert {rig[names.SOURCE] for rig in made("rig")} == {"mixed"} and {bottle, glass} <= {*handiwork(bpy.context)}

    bpy.ops.handful.keep_take()
    job = generate.prepare_another_take(bpy.context)
    assert on_stage(job)["Glass"].motion is None
    second = pour(job)
    for obj, part in zip(before, second.parts):
        assert_follows(obj, part.motion, 1, before[obj])
    bpy.ops.handful.use_take(index=0)
    bpy.ops.handful.delete_take(index=0)
    for obj, part in zip(before, first.parts):
        assert_follows(obj, part.motion, 1, before[obj])
    assert (len(takes()), sum(names.role(obj) == "rig" for obj in scene.objects)) == (1, 2)


@pytest.mark.parametrize("keep", ["GRASP", "MOTION"])
def test_a_grasp_or_a_motion_of_several_props_cannot_be_kept(bottle, glass, keep):
    pour()
    with pytest.raises(RuntimeError, match="only in a take of one prop"):
        bpy.ops.handful.another_take(keep=keep)


def test_the_other_hand_goes_on_with_its_prop_and_that_props_home(scene, bottle, glass):
    clip = pour()
    scene.frame_set(FRAMES)
    choose(bottle)
    request = read("put it down").request
    assert [(start.holding, start.prop) for start in request.starts] == [("this prop", ""), ("another prop", "Glass")]
    for home in (request.home, request.starts[1].home):
        np.testing.assert_allclose(home @ clip.parts[0].motion[-1], np.eye(4), atol=1e-5)


def test_a_piece_is_held_by_the_hand_that_has_a_contact_on_it(scene, bottle):
    cap = box("Cap", size=(0.03, 0.03, 0.02), centre=(0, 0, 0.11), parent=bottle)
    choose(bottle)
    job = read("open it")
    clip = act(job, ("Bottle", "right", ""), ("Bottle", "left", ""))
    other = replace(clip.hands[1], contacts=(Contact(10, FRAMES - 1, "fingertips", "Cap"),))
    parts = (*clip.parts, PartTrack("Cap", clip.parts[0].motion, "Bottle"))
    baking.bake(bpy.context, read("open it"), replace(clip, hands=(clip.hands[0], other), parts=parts))
    assert [(hold.first, hold.piece) for hold in takes()[0].holds] == [(6, None), (11, cap)]
    scene.frame_set(FRAMES)
    job = read("put it down")
    assert ([piece.name for piece in job.subject.pieces], job.request.starts[1].prop) == (["Bottle"], "Cap")


@pytest.mark.parametrize("frame", [1, 20])
def test_a_clip_for_the_other_hand_joins_the_take(scene, bottle, glass, frame):
    holding = act(read("hold the glass in the left hand"), ("Glass", "left", ""))
    held = path(glass, range(1, 60))
    scene.frame_set(frame)
    choose(bottle)
    for prepare in (lambda: read("pour it into the glass"), lambda: generate.prepare_another_take(bpy.context)):
        job = prepare()
        [start] = job.request.starts
        assert (start.side, start.prop, job.request.stage.performer_may_move) == ("left", "Glass", False)
        np.testing.assert_allclose(start.busy[0], holding.hands[0].pose[frame - 1 :], atol=1e-4)
        np.testing.assert_allclose(start.busy[1], holding.hands[0].wrist_position[frame - 1 :], atol=1e-5)
        np.testing.assert_allclose(
            on_stage(job)["Glass"].motion[-1], held[-1] @ np.linalg.inv(held[frame - 1]), atol=1e-5
        )
        act(job, ("Bottle", "right", ""), targets=("Glass",))
    np.testing.assert_allclose(path(glass, range(1, 60)), held, atol=1e-6)
    assert ([take.shelved for take in takes()], len(made("rig"))) == ([False, False], 2)
    scene.frame_set(60)
    assert {start.side: start.holding for start in read("put it down").request.starts} == {
        "left": "another prop",
        "right": "this prop",
    }


def test_a_joined_clip_gives_way_with_the_take_that_it_aims_at(bottle, glass):
    act(read("hold the glass"), ("Glass", "left", ""))
    act(read("pour the bottle into the glass"), ("Bottle", "right", ""), targets=("Glass",))
    job = read(POURING)
    assert job.request.starts == ()
    pour(job)
    assert [take.shelved for take in takes()] == [True, True, False]


def test_a_clip_that_needs_the_busy_hand_gets_new_hands(bottle, glass):
    act(read("hold the glass"), ("Glass", "left", ""))
    assert read("pick up the bottle with the left hand").request.starts == ()


def test_each_performer_has_hands_of_its_own_that_go_on(scene, bottle):
    stage = Stage(performer=ANNA, partners=(BEN,))
    act(read("Anna gives the bottle to Ben", stage=stage), ("Bottle", "right", ""), ("Bottle", "right", "Ben"))
    assert sorted(rig.name for rig in made("rig")) == ["Anna Right Hand", "Ben Right Hand"]
    scene.frame_set(FRAMES)
    job = read("Ben drinks from the bottle", stage=stage)
    assert [(start.performer, start.holding) for start in job.request.starts] == [
        ("", "this prop"),
        ("Ben", "this prop"),
    ]
    act(job, ("Bottle", "right", "Ben"))
    assert len(made("rig")) == 2


@pytest.mark.parametrize(("counts", "kept"), [((1, 0), 1), ((2, 1, 2), 1), ((1, 2, 0), 2), ((1, None, None), 0)])
def test_a_clip_is_drawn_again_while_its_characters_have_faults(bottle, glass, monkeypatch, counts, kept):
    """The number of faults is given for each draw, and None is a draw that the engine refuses."""
    clip = replace(pour(), seed=5, beats=(Beat("reach", 0.0, "right"),))
    job, before = read(POURING, seed=5), snapshot()
    trying, redraws = attempts.Attempts(job), []

    def with_faults(context, transaction, shot, changed, *options):
        outcome = key_characters(context, transaction, shot, changed, *options)
        return replace(outcome, faults=["An elbow is in the table."] * counts[int(changed[0].reading[0])])

    monkeypatch.setattr(baking, "key_characters", with_faults)
    monkeypatch.setattr(attempts, "MOST_REDRAWS", 2)
    for number, count in enumerate(counts):
        assert trying.baked is None and snapshot() == before
        redraws.append(trying.request.redraws)
        if count is None:
            trying.refused(bpy.context, HandfulError("No."))
        else:
            trying.offer(bpy.context, replace(clip, reading=(str(number),)))
    [take] = takes()
    assert (take.reading, take.seed, len(set(redraws))) == ([str(kept)], 5, len(counts))
    assert take.faults == list(trying.baked.check.faults) == ["An elbow is in the table"] * counts[kept]


def test_a_fault_that_the_character_had_before_is_listed_and_draws_nothing_again(scene, bottle, glass, monkeypatch):
    def with_a_fault(context, transaction, shot, changed, *options):
        outcome = key_characters(context, transaction, shot, changed, *options)
        return replace(outcome, faults=[f"An elbow is in the table at frame {len(shot)}."])

    monkeypatch.setattr(baking, "key_characters", with_a_fault)
    clip = pour()
    scene.frame_set(FRAMES)
    trying = attempts.Attempts(read(POURING))
    trying.offer(bpy.context, clip)
    assert trying.baked.check.faults == ("An elbow is in the table at frame 2",)
