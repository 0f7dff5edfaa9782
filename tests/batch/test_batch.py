"""Whole batches, with real workers."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest
from batches import carton, children, finish, has_ended, needs_posix, stalling_mesh, start, statuses, table

import handful
from handful.engine.files import discard_unfinished, replacing

JOBS = """mesh,prompt,seed,photo,mask,alternatives,output
Zoë's carton.ply,pick it up,1
Zoë's carton.ply,pick it up,2,,,,shots/lift.blend
,,,photo.jpg,mask.png,1,.ply
damaged.ply,pick it up
missing.ply,pick it up
Zoë's carton.ply,=1+1
Zoë's carton.ply,pick it up,one
"""
FAILURES = ["failed"] * 4


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, example_photo):
    folder = tmp_path_factory.mktemp("first run")
    carton().export(folder / "Zoë's carton.ply")
    (folder / "damaged.ply").write_text("ply")
    for source, name in zip(example_photo, ("photo.jpg", "mask.png")):
        shutil.copy(source, folder / name)
    (folder / "jobs.csv").write_text(JOBS, "utf-8")
    assert statuses(folder, "--workers", 1) == ["done"] * 3 + FAILURES
    return folder


@pytest.fixture
def moved(first_run, tmp_path):
    """A copy of the finished batch, with only its good rows."""
    folder = shutil.copytree(first_run, tmp_path / "moved", copy_function=shutil.copy)
    (folder / "jobs.csv").write_text("\n".join(JOBS.splitlines()[:4]), "utf-8")
    return folder


def test_the_table_accounts_for_every_row(first_run):
    rows = table(first_run)
    assert [row["line"] for row in rows] == list("2345678")
    assert [(first_run / "jobs-out" / row["output"]).is_file() for row in rows] == [True] * 3 + [False] * 4
    assert 0.08 < float(rows[2]["object_length"]) < 0.2
    assert "cut short" in rows[3]["message"]
    assert "There is no file" in rows[4]["message"]
    assert rows[5]["prompt"] == "'=1+1"
    assert not list((first_run / "scratch").iterdir())


def test_a_row_gives_the_clip_that_python_gives(first_run):
    clip = handful.load_clip(first_run / "jobs-out" / table(first_run)[0]["output"])
    expected = handful.animate(first_run / "Zoë's carton.ply", "pick it up", seed=1)
    np.testing.assert_allclose(clip.hands[0].pose, expected.hands[0].pose, atol=1e-3)


def test_a_rerun_skips_what_is_done_even_after_a_move_and_a_torn_record(first_run, moved):
    with (moved / "jobs-out" / ".handful-batch.jsonl").open("ab") as ledger:
        ledger.write(b'\n{"lift.npz": {"ask')
    assert statuses(moved) == ["skipped"] * 3
    assert table(moved)[0] == table(first_run)[0] | {"status": "skipped"}
    assert statuses(moved, "--again", "--dry-run") == ["waiting"] * 3


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        (lambda folder: carton(0.13).export(folder / "Zoë's carton.ply"), [0, 1]),
        (lambda folder: (folder / "mask.png").write_bytes(b"another"), [2]),
        (lambda folder: (folder / "shots" / "lift.blend").unlink(), [1]),
        (lambda folder: next((folder / "jobs-out").glob("*.npz")).write_bytes(b"PK"), [0]),
        (lambda folder: (folder / "jobs.csv").write_text(JOBS.replace("up,2", "up,3"), "utf-8"), [1]),
    ],
    ids=["mesh", "mask", "lost output", "damaged output", "seed"],
)
def test_a_rerun_redoes_only_what_changed(moved, change, redone):
    change(moved)
    assert statuses(moved, "--dry-run")[:3] == ["waiting" if row in redone else "skipped" for row in range(3)]


def test_an_edited_blend_is_never_written_over(moved):
    (moved / "shots" / "lift.blend").write_bytes(b"a day's work")
    assert statuses(moved) == ["skipped"] * 3
    (moved / "jobs.csv").write_text("mesh,prompt,output\nZoë's carton.ply,shake it,shots/lift.blend", "utf-8")
    assert statuses(moved) == ["failed"]
    assert "was edited" in table(moved)[0]["message"]
    assert (moved / "shots" / "lift.blend").read_bytes() == b"a day's work"


@needs_posix
def test_a_killed_worker_costs_its_own_row_and_not_its_neighbours(tmp_path, monkeypatch):
    for variable in ("OMP_NUM_THREADS", "HANDFUL_THREADS"):  # which the batch itself is to set
        monkeypatch.delenv(variable, raising=False)
    meshes = [stalling_mesh(tmp_path / f"{name}.gltf") for name in "ab"]
    carton().export(tmp_path / "c.ply")
    (tmp_path / "jobs.csv").write_text("mesh,prompt\na.gltf,pick it up\nb.gltf,pick it up\nc.ply,pick it up")
    batch = start(tmp_path, "--workers", 2)
    pipes = [pipe.open("wb", buffering=0) for pipe, _ in meshes]  # returns once a worker is in the middle of the row
    victim, neighbour = children(batch)
    assert neighbour.environ()["OMP_NUM_THREADS"] == neighbour.environ()["HANDFUL_THREADS"] == "1"
    victim.kill()
    for pipe, (_, data) in zip(pipes, meshes):
        with suppress(BrokenPipeError), pipe:
            pipe.write(data)
    *stalled, later = finish(batch)["rows"]
    assert sorted((row["status"], row["message"]) for row in stalled) == [
        ("done", ""),
        ("failed", "Its worker was killed by signal 9."),
    ]
    assert later["status"] == "done"


@needs_posix
def test_hung_rows_time_out(tmp_path):
    stalling_mesh(tmp_path / "a.gltf")
    (tmp_path / "jobs.csv").write_text("mesh,prompt\na.gltf,pick it up\na.gltf,shake it")
    rows = finish(start(tmp_path, "--workers", 1, "--timeout", 0.5))["rows"]
    assert [row["message"] for row in rows] == ["It was stopped after 0.5 seconds; --timeout allows more."] * 2


@needs_posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopping_a_batch_loses_nothing_finished_and_leaves_nothing_behind(tmp_path, stop):
    pipe, _ = stalling_mesh(tmp_path / "b.gltf")
    carton().export(tmp_path / "a.ply")
    (tmp_path / "jobs.csv").write_text("mesh,prompt\na.ply,pick it up\nb.gltf,pick it up")
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's children ignore it
    batch = start(tmp_path, "--workers", 1)
    signal.signal(signal.SIGINT, inherited)
    with pipe.open("wb"):
        (worker,) = children(batch)
        os.killpg(batch.pid, getattr(signal, stop))
        batch.communicate(timeout=600)
        patience = time.monotonic() + 120
        while not has_ended(worker) and time.monotonic() < patience:
            time.sleep(0.02)
        assert has_ended(worker)
    assert batch.returncode == (130 if stop == "SIGINT" else -9)
    assert [row["status"] for row in table(tmp_path)] == ["done", "waiting"]
    assert statuses(tmp_path, "--dry-run") == ["skipped", "waiting"]
    assert not list((tmp_path / "scratch").iterdir())


def test_only_the_named_files_lose_their_unfinished_scratch(tmp_path):
    with replacing(tmp_path / "theirs.npz") as theirs:
        theirs.write_text("whole")
        with pytest.raises(handful.HandfulError), replacing(tmp_path / "ours.npz") as ours:
            ours.write_text("half")
            discard_unfinished([tmp_path / "ours.npz"])
    assert [path.name for path in tmp_path.iterdir()] == ["theirs.npz"]


def test_a_folder_that_cannot_be_made_is_one_sentence(moved):
    assert finish(start(moved, "-o", moved / "mask.png" / "out"))["error"].startswith("Cannot write")


def test_blenders_command_passes_on_output_and_status(moved):
    script = (
        "import sys, bpy, handful; handful.register(); handful.register(); handful.unregister(); "
        "from handful.cli.batch.in_blender import run; sys.exit(run(sys.argv[1:]))"
    )
    arguments = ["batch", str(moved / "nothing.csv"), "--json"]
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, timeout=600)
    assert result.returncode == 1
    [line] = [line for line in result.stdout.splitlines() if line.startswith(b"{")]  # Blender has lines of its own
    assert json.loads(line)["error"].startswith("There is no file")
    assert b"duplicate" not in result.stdout + result.stderr
