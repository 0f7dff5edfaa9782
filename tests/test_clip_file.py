import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import handful
from handful.engine.arrays import rigid
from handful.engine.clip import Beat, Check, Clip, Contact, HandTrack, Marker, PartTrack
from handful.engine.files import replacing
from handful.engine.hand.model import bundled_hand
from handful.engine.io.clip_file import FORMAT_VERSION, describe
from handful.engine.io.hand_sequence import load_sequence
from handful.engine.scene.performer import BodyMotion

VERSION_1 = Path(__file__).parent / "data" / "clip_version_1.npz"


def small_clip():
    """Three frames with something in every field. VERSION_1 is this clip, as the first format stored it."""
    ramp = np.linspace(0, 1, 3)[:, None]
    pose = ramp[..., None] * np.linspace(-0.5, 0.5, 48).reshape(16, 3)
    motion = rigid(Rotation.from_rotvec(ramp * [0, 0, 0.4]).as_matrix(), ramp * [0, 0, 0.1])
    return Clip(
        prompt="open the jar, s'il vous plaît",
        seed=7,
        source="scripted",
        fps=24.0,
        hands=(
            HandTrack(bundled_hand("right").scaled(1.5), pose, ramp * [0.1, 0.2, 0.3], (Contact(1, 2, "disc"),)),
            HandTrack(bundled_hand("left"), -pose, ramp * [0.3, 0.2, 0.1]),
        ),
        parts=(PartTrack("Jar", motion), PartTrack("Lid", motion @ motion, piece_of="Jar")),
        markers=(Marker("contact", np.int64(1)),),
        check=Check({"depth_mm": np.float32(3.5)}, ("a finger sinks in",)),
        stage=handful.Stage(table_height=0.25, performer=handful.Performer(np.array([0, 0.4, 0.25]), 0.5, 1.5)),
        reading=("open",),
        notes=("The hands were scaled.",),
    )


def duet():
    """Two props and two right hands. The first partner only watches."""
    clip = small_clip()
    (right, left), (jar, lid) = clip.hands, clip.parts
    walk = BodyMotion(np.arange(3.0), jar.motion, jar.motion, np.zeros(3))
    head = handful.Mesh("head", np.eye(3), np.array([[0, 1, 2]]))
    ben = handful.Performer(np.ones(3), 3.0, 1.1, {"mouth": np.ones(3)}, walk, "Ben/左", 1.2, (head,))
    bens = HandTrack(bundled_hand("right"), left.pose, left.wrist_position, (Contact(0, 1, "wrap", "Can"),), ben.name)
    return replace(
        clip,
        source="mixed",
        hands=(right, bens, left),
        parts=(jar, PartTrack("Can", lid.motion @ jar.motion), lid),
        stage=replace(clip.stage, partners=(handful.Performer(np.zeros(3), name="Cleo"), ben)),
        targets=("Tray",),
        beats=(Beat("contact", 0.04, "right", ben.name, "Can", 1, "wrap", 2**40, pinned=True),),
    )


def assert_same_motion(loaded, clip):
    for ours, theirs in zip(loaded.hands, clip.hands, strict=True):
        np.testing.assert_allclose(ours.pose, theirs.pose, atol=1e-12)
        np.testing.assert_allclose(ours.wrist_position, theirs.wrist_position, atol=1e-12)
        assert (ours.model.side, ours.model.scale, ours.contacts) == (
            theirs.model.side,
            theirs.model.scale,
            theirs.contacts,
        )
        assert ours.performer == theirs.performer
    for ours, theirs in zip(loaded.parts, clip.parts, strict=True):
        assert (ours.name, ours.piece_of) == (theirs.name, theirs.piece_of)
        np.testing.assert_allclose(ours.motion, theirs.motion, atol=1e-12)


def rewritten(folder, **changes):
    with np.load(VERSION_1) as arrays:
        np.savez(folder / "changed.npz", **{**arrays, **changes})
    return folder / "changed.npz"


@pytest.mark.parametrize("clip", [small_clip(), duet()], ids=["solo", "duet"])
def test_a_saved_clip_loads_unchanged(tmp_path, clip):
    handful.save_clip(clip, tmp_path / "new folder" / "prise d'été.npz")
    loaded = handful.load_clip(str(tmp_path / "new folder" / "prise d'été.npz"))
    assert describe(loaded) == describe(clip)
    assert (loaded.beats, loaded.targets) == (clip.beats, clip.targets)
    assert_same_motion(loaded, clip)
    np.testing.assert_allclose(loaded.hands[0].vertices(), clip.hands[0].vertices(), atol=1e-12)


@pytest.mark.parametrize(("hands", "parts", "version"), [((0, 2), (0, 2), 2), ((0, 2), (0, 1), 3), ((0, 1), (0, 1), 3)])
def test_only_a_second_prop_or_performer_takes_format_3(tmp_path, hands, parts, version):
    clip = duet()
    clip = replace(clip, hands=[clip.hands[n] for n in hands], parts=[clip.parts[n] for n in parts])
    handful.save_clip(clip, tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz") as arrays:
        assert arrays["format_version"] == version


def test_a_partners_hand_has_its_own_entries_and_imports_as_a_sequence(tmp_path):
    clip = duet()
    handful.save_clip(clip, tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz") as arrays:
        info = json.loads(str(arrays["info"]))
        np.testing.assert_allclose(arrays["partner2_right_joints"][:, 0], clip.hands[1].wrist_position, atol=1e-6)
    assert [hand["prefix"] for hand in info["hands"]] == ["", "partner2_", ""]
    assert not {"motion", "colliders"} & info["stage"]["partners"][1].keys()
    for imported, hand in zip(load_sequence(tmp_path / "clip.npz").hands, clip.hands, strict=True):
        np.testing.assert_allclose(imported.track.vertices(), hand.vertices(), atol=1e-9)


@pytest.mark.parametrize("before", ['"part": "', '"name": "', '"kind": "', '"piece_of": ["'])
def test_a_file_that_refers_to_what_it_lacks_is_refused(tmp_path, before):
    handful.save_clip(duet(), tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz") as arrays:
        np.savez(tmp_path / "bad.npz", **{**arrays, "info": str(arrays["info"]).replace(before, f"{before}X")})
    with pytest.raises(handful.HandfulError, match="not a Handful clip"):
        handful.load_clip(tmp_path / "bad.npz")


@pytest.mark.parametrize("name", ["clip_version_1.npz", "clip_version_2.npz"])
def test_clips_of_earlier_formats_keep_opening(name):
    loaded, clip = handful.load_clip(VERSION_1.with_name(name)), small_clip()
    assert_same_motion(loaded, clip)
    assert (loaded.prompt, loaded.seed, loaded.fps, loaded.markers) == (clip.prompt, 7, 24, clip.markers)
    assert (loaded.check, loaded.reading, loaded.notes) == (clip.check, clip.reading, clip.notes)
    assert loaded.stage.performer.heading == 0.5


def test_the_file_holds_mano_parameters_that_numpy_alone_can_read(tmp_path):
    clip = small_clip()
    handful.save_clip(clip, tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz", allow_pickle=False) as arrays:
        shapes = {name: array.shape for name, array in arrays.items() if not name.startswith("left_")}
        assert json.loads(str(arrays["info"]))["hands"][0]["model"] == "soma"
        np.testing.assert_allclose(arrays["right_joints"][:, 0], clip.hands[0].wrist_position, atol=1e-6)
        np.testing.assert_allclose(arrays["right_joints"][0], arrays["right_rest_joints"], atol=1e-6)
    assert shapes == {
        "format_version": (),
        "info": (),
        "prop_motion": (2, 3, 4, 4),
        "right_global_orient": (3, 3),
        "right_hand_pose": (3, 45),
        "right_transl": (3, 3),
        "right_betas": (10,),
        "right_rest_joints": (21, 3),
        "right_joints": (3, 21, 3),
    }


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(handful.HandfulError, match="newer version"):
        handful.load_clip(rewritten(tmp_path, format_version=FORMAT_VERSION + 1))


def test_an_unknown_hand_model_is_named(tmp_path):
    with np.load(VERSION_1) as arrays:
        info = str(arrays["info"]).replace("soma", "robot")
    with pytest.raises(handful.HandfulError, match="'robot'"):
        handful.load_clip(rewritten(tmp_path, info=info))


def test_any_other_hand_model_is_stored_whole(tmp_path):
    clip = small_clip()
    model = clip.hands[0].model
    model = replace(model, name="robot", vertices=1.1 * model.vertices, alignment=np.full((16, 3), 0.1))
    handful.save_clip(replace(clip, hands=(replace(clip.hands[0], model=model),)), tmp_path / "clip.npz")
    np.testing.assert_equal(asdict(handful.load_clip(tmp_path / "clip.npz").hands[0].model), asdict(model))


@pytest.mark.parametrize(
    "change",
    [{"right_transl": np.zeros((2, 3))}, {"prop_motion": np.full((2, 3, 4, 4), np.nan)}, {"info": "{}"}],
    ids=["short track", "NaN", "empty info"],
)
def test_an_inconsistent_file_is_refused(tmp_path, change):
    with pytest.raises(handful.HandfulError, match="not a Handful clip"):
        handful.load_clip(rewritten(tmp_path, **change))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_file_cut_short_is_refused(tmp_path, share):
    whole = VERSION_1.read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(handful.HandfulError, match="cut short"):
        handful.load_clip(tmp_path / "cut.npz")


def test_a_pickle_inside_is_never_run(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(handful.HandfulError):
        handful.load_clip(rewritten(tmp_path, info=np.array(MakesAFile(), object)))
    assert not (tmp_path / "ran").exists()


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "clip.npz").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "clip.npz") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_path_that_cannot_be_written_is_one_sentence(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(handful.HandfulError, match="Cannot write"):
        handful.save_clip(small_clip(), tmp_path / "file" / "clip.npz")
