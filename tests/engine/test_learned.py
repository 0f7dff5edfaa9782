"""The learned source, with the bundled models."""

import json
import shutil

import numpy as np
import pytest
from engine_shapes import (
    box,
    can,
    clip_of,
    deepest_skin,
    distance,
    hammer,
    mug,
    path_of,
    piece,
    skin_on_prop,
    tilt,
    touching,
    turned,
)

from handful.engine.errors import HandfulError
from handful.engine.grasp import search
from handful.engine.motion import builder
from handful.engine.motion import transport as carrying
from handful.engine.motion.durations import TIMING
from handful.engine.runtime.model_folder import ASSETS
from handful.engine.scene.performer import Performer
from handful.engine.scene.stage import Stage


def learned(mesh, prompt, seed=0, **options):
    clip = clip_of(mesh, prompt, seed, source="learned", **options)
    assert clip.source == "learned" and not clip.check.faults and deepest_skin(clip, mesh) < 0.003
    return clip


@pytest.mark.parametrize("prompt", ["pick up the can", "pass the can", "shake the can", "move it to the other hand"])
def test_the_default_clip_is_learned_and_only_polished(prompt):
    clip = clip_of(can(), prompt)
    assert clip.source == "learned" and not clip.check.faults
    assert clip.check.figures["cleanup_wrist_mm"] < 15 and clip.check.figures["cleanup_prop_mm"] < 15
    assert clip.check.figures["cleanup_fingers_deg"] < 15


def test_no_scripted_grasp_or_path_goes_into_a_learned_clip(monkeypatch):
    for module, name in ((search, "place"), (builder, "reach_path"), (carrying.Glide, "__call__")):
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("the scripted source was used"))
    clip = learned(can(), "pick up the can, drink, then put it down")
    names = [marker.name for marker in clip.markers]
    assert tilt(clip).max() > 30 and (names[:3], names[-2:]) == (["reach", "contact", "lift"], ["land", "release"])


def test_a_seed_repeats_its_clip_and_another_seed_does_not():
    first, again, other = (learned(can(), "pick up the can", seed).hands[0].wrist_position for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert np.linalg.norm(first[-1] - other[-1]) > 0.002


def test_a_grip_is_kept_exactly_from_step_to_step():
    clip = learned(can(), "pick up the can, toast, then drink")
    hand, (contact,) = clip.hands[0], clip.hands[0].contacts
    settled = contact.first + round(TIMING.closing * clip.fps) + 1
    on_prop = np.linalg.inv(clip.parts[0].motion[settled:, None]) @ hand.transforms()[settled:]
    bones = hand.model.weights[distance(skin_on_prop(clip, 0, -1), can()) < 0.002].argmax(axis=1)
    assert len(bones) and np.ptp(on_prop[:, [0, *bones]], axis=0).max() < 1e-6


def test_a_prop_that_is_put_down_stands_where_it_stood():
    end = learned(can(), "pick up the can and put it down").parts[0].motion[-1]
    assert np.abs(end[:3, 3]).max() < 0.002 and end[2, 2] > 0.99999


def test_a_prop_is_put_on_a_target():
    stage = Stage(objects=(piece(box(0.16, 0.14, 0.02, at=(0.05, -0.14, 0)), "Tray"),))
    base = path_of(learned(can(), "put the can on the tray", stage=stage), [0, 0, 0])[-1, 0]
    assert base[2] == pytest.approx(0.02, abs=0.001) and np.abs(base[:2] - [0.05, -0.14]).max() < 0.06


@pytest.mark.parametrize("hand", ["left", "right"])
def test_either_hand_drinks_at_the_mouth_of_a_performer_who_stands_elsewhere(hand):
    performer = Performer(np.array([0.45, 0.05, 0]), -np.pi / 2)
    clip = learned(can(), "drink from the can", hand=hand, stage=Stage(performer=performer))
    assert [track.model.side for track in clip.hands] == [hand]
    assert np.linalg.norm(path_of(clip, [0, 0, 0.12])[:, 0] - performer.landmark("mouth"), axis=1).min() < 0.055


def test_a_mug_is_taken_by_its_handle():
    mesh = turned(mug(), 135)
    held = touching(learned(mesh, "drink from the mug"), mesh)
    rim = mesh.vertices[mesh.vertices[:, 2] > mesh.bounds[1, 2] - 0.003, :2]
    assert np.median(np.linalg.norm(held[:, :2] - rim.mean(axis=0), axis=1)) > np.ptp(rim[:, 0]) / 2 + 0.005


@pytest.mark.parametrize("size", [2.1, 3.5])
def test_a_hammer_far_larger_than_any_in_the_corpus_is_held_by_its_handle_and_swung(size):
    mesh = turned(hammer().apply_scale(size), -45)
    clip = clip_of(mesh, "use the hammer")
    assert not clip.check.faults
    head = mesh.vertices[(mesh.vertices @ [1, -1, 0]).argmax()]
    assert np.linalg.norm(touching(clip, mesh).mean(axis=0) - head) > 0.14 * size
    assert np.ptp(path_of(clip, head)[-60:, 0, 2]) > 0.1


@pytest.mark.parametrize(
    ("prompt", "options", "reason"),
    [
        ("shake the can three times", {}, "a count or a duration"),
        ("pick up the can by its top", {}, "a part to hold"),
        ("pick up the can", {"stage": Stage(mid_air=True)}, "a prop in mid-air"),
        ("pick up the can", {"seconds": 12}, "a length"),
    ],
)
def test_what_the_model_has_no_input_for_is_scripted_or_refused_as_asked(prompt, options, reason):
    assert clip_of(can(), prompt, **options).source == "scripted"
    with pytest.raises(HandfulError, match=reason):
        clip_of(can(), prompt, source="learned", **options)


def test_the_scripted_source_can_be_chosen_and_raw_samples_are_not_cleaned():
    assert clip_of(can(), "pick up the can", source="scripted").source == "scripted"
    raw = clip_of(can(), "pick up the can", source="raw")
    assert raw.source == "learned" and "cleanup_wrist_mm" not in raw.check.figures
    assert path_of(raw, [0, 0, 0])[-1, 0, 2] > 0.1


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("motion.json", None, "There are no motion models"),
        ("motion.json", "{", "damaged"),
        ("motion.json", json.dumps({"format": 99}), "another version"),
        ("planner.onnx", "not a network", "missing or damaged"),
        ("scales.npz", None, "missing or damaged"),
    ],
)
def test_a_bad_folder_of_models_is_an_error_and_no_silent_fallback(tmp_path, name, contents, message):
    folder = shutil.copytree(ASSETS / "motion", tmp_path / "models")
    (folder / name).unlink() if contents is None else (folder / name).write_text(contents)
    with pytest.raises(HandfulError, match=message):
        clip_of(can(), "pick up the can", models=folder)
