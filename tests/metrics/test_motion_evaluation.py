"""Lists of pairs, the table, and the `handful evaluate` command."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from metric_clips import box
from pytest import approx

from handful import HandfulError
from handful.engine.clip import Check
from handful.engine.formats import Convention
from handful.engine.metrics.motion_pairs import Pair, load_pair, read_pairs
from handful.engine.metrics.motion_scores import MotionScores
from handful.engine.metrics.motion_table import format_table, source_rows
from handful.engine.metrics.motion_trials import MeasuredClip, Trial, run_trials

PROMPT = "pick up the carton"


def carton():
    return box([0.1, 0.2, 0.0], [0.15, 0.26, 0.12])


def evaluate(*arguments):
    command = [sys.executable, "-m", "handful.cli", "evaluate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)


@pytest.mark.parametrize(
    "text",
    [
        'mesh,prompt,yaw,name\nprops/é.ply,"lift it, then stop",22.5,Mug\nb.obj,shake it\n',
        "\ufeffMesh;Prompt;Yaw;Name\r\nprops\\é.ply;lift it, then stop;22,5;Mug\r\n;;;\r\n\r\nb.obj;shake it;;\r\n",
        "Pairs\n\nname\tnote\tyaw\tprompt\tmesh\nMug\tx\t22.5°\tlift it, then stop\tprops/é.ply\n\t\t\tshake it\tb.obj",
        'mesh, prompt, yaw, name\n props/é.ply , "lift it, then stop", 22.5, Mug\nb.obj, shake it, 0,,,\n',
    ],
    ids=["plain", "European Excel", "titled and reordered", "typed"],
)
def test_pairs_are_read_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "pairs.csv").write_bytes(text.encode())
    assert read_pairs(tmp_path / "pairs.csv") == [
        Pair(tmp_path / "props" / "é.ply", "lift it, then stop", 22.5, "Mug"),
        Pair(tmp_path / "b.obj", "shake it"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "needs a header"),
        (b"a.ply,lift it\n", "needs a header"),
        (b"mesh,prompt\n,\n", "no rows"),
        (b"mesh,prompt\n\na.ply,\n", "Line 3 .* no prompt"),
        (b"mesh,prompt\na.ply,lift it, then stop\n", "Line 2 .* double quotes"),
        (b"mesh,prompt,yaw\na.ply,lift it,nan\n", "Line 2 .* 'nan'"),
        (b'mesh,prompt\na.ply,"lift it\nb.ply,shake it\n', "damaged"),
        (b"mesh,prompt\n\xe9.ply,lift it\n", "UTF-8"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "pairs.csv").write_bytes(content)
    with pytest.raises(HandfulError, match=cause):
        read_pairs(tmp_path / "pairs.csv")


def test_a_shot_with_another_prop_is_not_scored(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(carton(), node_name="Carton")
    scene.add_geometry(carton().apply_translation([0.2, 0, 0]), node_name="Tin")
    scene.export(tmp_path / "two.glb")
    pair = Pair(tmp_path / "two.glb", "pick up the carton, then pick up the tin", name="Carton")
    (trial,) = run_trials([pair], ["scripted"], takes=1)
    assert "other props than 'Carton'" in trial.refusal


def test_a_name_chooses_or_names_the_prop_and_yaw_turns_the_file_about_it(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(carton(), node_name="Carton")
    scene.add_geometry(carton().apply_translation([0.3, 0, 0]), node_name="Tin")
    scene.export(tmp_path / "two.glb")
    chosen = load_pair(Pair(tmp_path / "two.glb", "pick it up", 90, "carton"), Convention("z"))
    assert chosen.subject.whole.vertices.min(axis=0) == approx([0.095, 0.205, 0], abs=1e-6)
    assert chosen.others[0].vertices.mean(axis=0) == approx([0.125, 0.53, 0.06])
    carton().export(tmp_path / "0042.ply")
    assert load_pair(Pair(tmp_path / "0042.ply", "pick it up", name="tin"), Convention()).subject.name == "tin"


def test_the_table_sums_up_each_source():
    def trial(prompt, made_by, value, phy=None, faults=()):
        scores = MotionScores(value, value, value, value, phy, value)
        clip = MeasuredClip(made_by, Check({"cleanup_wrist_mm": value}, faults), scores, np.array([value]), value)
        return Trial(Pair(Path("a.ply"), prompt), "auto", 0, clip)

    pair = Pair(Path("b.ply"), "lift")
    auto, raw = rows = source_rows(
        [
            trial("lift", "learned", 1.0, phy=50.0),
            trial("lift", "learned", 2.0, faults=("two fingers cross",)),
            trial("pour", "learned", 6.0),
            trial("pour", "scripted", 11.0, phy=100.0),
            Trial(pair, "auto", 0, refusal="No."),
            Trial(pair, "raw", 0, refusal="No."),
        ]
    )
    expected = {"clips": 4, "refusals": 1, "learned_pct": 75, "clean_pct": 75, "iv_cm3": 5, "phy_pct": 75}
    expected |= {"sd_m": 3, "od_m": 34 / 6, "seconds": 4, "cleanup_wrist_mm": 2, "cleanup_prop_mm": None}
    assert {key: auto[key] for key in expected} == approx(expected)
    assert {key: value for key, value in raw.items() if value is not None} == {
        "source": "raw",
        "clips": 0,
        "refusals": 1,
    }
    heading, _, last = format_table(rows).splitlines()
    assert heading.endswith("Seconds  Wrist mm")
    assert last.split() == ["raw", "0", "1", *"-" * 12]


def test_the_command_counts_refusals_and_gives_every_clip(tmp_path):
    carton().export(tmp_path / "carton.ply")
    (tmp_path / "pairs.csv").write_text(f"mesh,prompt,yaw\nlost.ply,{PROMPT}\ncarton.ply,{PROMPT},30\ncarton.ply,?\n")
    result = evaluate(tmp_path / "pairs.csv", "--source", "scripted", "--json")
    assert result.returncode == 0, result.stderr
    assert [line.split()[0] for line in result.stderr.splitlines()] == [f"{number}/6" for number in range(1, 7)]
    report = json.loads(result.stdout)
    (row,), clips = report["sources"], report["clips"]
    assert [row[key] for key in ("clips", "refusals", "learned_pct", "clean_pct", "phy_pct")] == [2, 4, 0, 100, 100]
    assert 0 < row["iv_cm3"] < 10 and row["id_mm"] <= row["deepest_mm"] < 3 and row["cr_pct"] > 1
    assert row["sd_m"] == row["od_m"] > 0
    assert "lost.ply" in clips[0]["refusal"]
    assert [(clip["seed"], clip["made_by"]) for clip in clips[2:4]] == [(0, "scripted"), (1, "scripted")]


def test_the_command_prints_a_table_for_one_mesh(tmp_path):
    carton().apply_scale(1000).export(tmp_path / "carton.stl")
    result = evaluate(tmp_path / "carton.stl", PROMPT, "--units", "mm", "--takes", 1, "--source", "scripted")
    heading, row = result.stdout.splitlines()
    assert heading.split()[:3] == ["Source", "Clips", "Refused"]
    assert row.split()[:5] == ["scripted", "1", "0", "0", "100"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["{}"], 1, "Give a prompt"),
        (["{}.csv", PROMPT], 1, "its own prompts"),
        (["{}.ply", PROMPT], 1, "no file"),
        (["{}", PROMPT, "--models", "{}"], 1, "no folder of models"),
        (["{}", PROMPT, "--takes", "0"], 2, "1 or more"),
    ],
)
def test_the_command_refuses_in_one_sentence(mug_path, arguments, status, cause):
    result = evaluate(*(argument.format(mug_path) for argument in arguments))
    (sentence,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in sentence
