"""The two commands and the gallery, from end to end on the sample mug."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
import trimesh
from harness.props import PROP, Case
from harness.trials import takes
from judges.baked import read_motion
from judges.table import judge_clip

import handful

ROOT = Path(__file__).parents[2]
# It finds a fault in any clip, and reports how far the prop rose.
SCORER = """
import bpy

def read_scene(name):
    scene = bpy.context.scene
    scene.frame_set(scene.frame_end)
    return scene.objects[name].matrix_world.translation.z

def score(rise):
    return {"rise": rise, "faults": ["rise"]}
"""


@pytest.fixture
def props(tmp_path):
    trimesh.creation.cylinder(0.03, 0.12).apply_translation([0, 0, 0.06]).export(tmp_path / "tin.ply")
    (tmp_path / "props.csv").write_text("name,category\ntin,can\n")
    return tmp_path


def run(script, props, *options):
    command = [sys.executable, ROOT / "benchmarks" / script, props, props / "props.csv", "--processes", "1", *options]
    path = os.pathsep.join([str(Path(handful.__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
    return subprocess.run(command, capture_output=True, text=True, timeout=600, env=os.environ | {"PYTHONPATH": path})


def test_pick_up_reports_the_product_and_the_baseline_by_both_checks(props):
    (props / "scorer.py").write_text(SCORER)
    done = run("pick_up.py", props, "--scorer", props / "scorer.py", "--json", props / "rows.json", "--sheets", props)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("clean by Handful's check: 2/2") == 2
    assert done.stdout.count("clean by the outside scorer: 0/2") == 2
    assert "ends in a power grip: 2/2" in done.stdout
    rows = json.loads((props / "rows.json").read_text())["rows"]
    assert [(row["method"], row["seed"]) for row in rows] == [(m, s) for m in ("handful", "baseline") for s in (0, 1)]
    assert all(row["figures"]["scorer"]["rise"] > 0.1 for row in rows)
    assert sorted(path.name for path in props.glob("*.jpg")) == ["grasps_seed0_1.jpg", "grasps_seed1_1.jpg"]


def test_actions_judges_the_chosen_pairs(props):
    done = run("actions.py", props, "--only", "offhand", "--takes", "1", "--json", props / "rows.json")
    assert done.returncode == 0, done.stderr
    [row] = json.loads((props / "rows.json").read_text())["rows"]
    assert (row["case"]["prompt"], row["hands"], row["faults"]["action"]) == ("offhand the can", 2, [])
    assert "two hands, new prop" in done.stdout and "  offhand: median" in done.stdout
    assert not row["figures"]["retaken"] and not row["figures"]["together"]


def test_a_filter_that_chooses_nothing_is_an_error(props):
    assert run("actions.py", props, "--only", "teapot").returncode == 2


def test_a_refusal_is_a_miss_for_every_seed(scene, props):
    rows = list(takes(Case(props / "tin.ply", "can", "juggle", "juggle the can"), 2, props, "auto"))
    assert [(bool(row.refusal), row.passes("check")) for row in rows] == [(True, False)] * 2


def test_labels_turn_with_the_prop_and_a_lift_is_no_shake(scene, props):
    list(takes(Case(props / "tin.ply", "can", "lift", "lift the can", np.pi / 2), 1, props, "auto"))
    motion = read_motion(bpy.context.scene, PROP, {"tip": [0.03, 0, 0.12], "forward": [1, 0, 0]})
    np.testing.assert_allclose([motion.tip[0], motion.direction("forward")[0]], [[0, 0.03, 0.12], [0, 1, 0]], atol=1e-6)
    assert judge_clip(motion, "lift") == ([], None)
    assert judge_clip(motion, "shake")[0]


def test_the_gallery_has_every_action_and_shows_both_ends_of_a_stroke(scene, mug_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("gallery", ROOT / "tools" / "gallery.py")
    gallery = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "gallery", gallery)
    spec.loader.exec_module(gallery)
    assert set(gallery.ENTRIES) == set(gallery.SHOWN)

    shot = gallery.shoot(gallery.Entry("mug", "shake the mug"), mug_path)
    there, back, again = gallery.prop_path(shot)[gallery.story_frames("shake", shot)[2:]].mean(axis=1)
    assert np.linalg.norm(there - back) > max(0.03, 2 * np.linalg.norm(there - again))
