"""onnxruntime stays out of Blender's own process, whichever way the engine is called."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import handful

pytestmark = pytest.mark.skipif(os.name == "nt", reason="its Blender is a shell script; tests/windows covers Windows")

CALLS = """
import json, os, sys
from concurrent.futures import ThreadPoolExecutor
os.environ.pop("KMP_DUPLICATE_LIB_OK", None)  # inherited from pytest, which has imported the engine
import bpy, handful, psutil
from handful.addon.worker.client import WORKER

mug, photo, mask = sys.argv[1:]
handful.register()
try:
    bpy.data.batch_remove(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=mug)
    WORKER.warm()
    process = WORKER.process
    ops, prop = bpy.ops.handful, bpy.context.selected_objects
    facts = {"operators": [*ops.animate(prompt="pick up the mug"), *ops.another_take()]}
    bpy.data.batch_remove(set(bpy.data.objects) - set(prop))
    facts["operators"] += [*ops.grasps(count=1, prompt="to drink"), *ops.add_hand(), *ops.snap()]
    facts["operators"] += ops.reconstruct(filepath=photo, mask=mask, alternatives=1)

    shares = []
    clip = handful.animate(mug, "pick up the mug", 3, progress=lambda share, doing: shares.append(share))
    handful.save_clip(clip, "clip.npz")
    try:
        handful.animate(mug, "pick up the mug", models="nowhere")
    except handful.HandfulError as error:
        facts["refusal"] = str(error)
    with ThreadPoolExecutor() as threads:
        facts["on_a_thread"] = threads.submit(handful.animate, mug, "pick up the mug", 3).result().reading
    facts |= {"shares": shares, "one_worker": WORKER.process is process}

    os.chdir(os.path.dirname(handful.__file__))
    facts["source"] = handful.animate(mug, "pick up the mug", models="assets/motion", source="learned").source
finally:
    handful.unregister()
facts |= {"imported": "onnxruntime" in sys.modules, "children": len(psutil.Process().children())}
print("facts", json.dumps(facts))
"""
COMMAND = """
import json, os, sys
from handful.cli.batch.in_blender import run
os._exit(run(json.loads(os.environ["ARGUMENTS"])))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scripts")


@pytest.fixture(scope="module")
def facts(folder, mug_path, example_photo):
    """What a script saw that made every kind of call with the add-on registered."""
    command = [sys.executable, "-c", CALLS, mug_path, *example_photo]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return json.loads(next(line for line in result.stdout.splitlines() if line.startswith("facts "))[6:])


def start_command(folder, *arguments):
    """Start `blender --command handful ARGUMENTS`, in a Blender that cannot import onnxruntime."""
    blender = folder / "blender"
    program = shlex.join([sys.executable, str(Path(__file__).with_name("blender.py"))])
    blender.write_text(f'#!/bin/sh\nexec {program} "$@"\n', "utf-8")
    blender.chmod(0o755)
    (folder / "command.py").write_text(COMMAND, "utf-8")
    (folder / "scratch").mkdir()
    variables = {"BLENDER": blender, "ARGUMENTS": json.dumps(list(map(str, arguments))), "TMPDIR": folder / "scratch"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [blender, "--python", "command.py"]
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, start_new_session=True, **pipes)


def test_operators_and_python_calls_leave_onnxruntime_to_one_worker(facts):
    assert facts["operators"] == ["FINISHED"] * 6
    assert (facts["imported"], facts["one_worker"], facts["children"]) == (False, True, 0)


def test_a_call_through_the_worker_gives_the_same_clip_progress_and_errors(facts, folder, mug_path):
    shares = []
    clip = handful.animate(mug_path, "pick up the mug", 3, progress=lambda share, doing: shares.append(share))
    np.testing.assert_allclose(handful.load_clip(folder / "clip.npz").hands[0].pose, clip.hands[0].pose, atol=1e-6)
    assert (facts["shares"], facts["on_a_thread"]) == (shares, list(clip.reading))
    assert facts["refusal"].startswith("There are no motion models in nowhere")


def test_the_worker_follows_a_script_to_another_folder(facts):
    assert facts["source"] == "learned"


def test_blenders_command_runs_a_batch_without_importing_onnxruntime(tmp_path, mug_path):
    (tmp_path / "jobs.csv").write_text(f"mesh,prompt\n{mug_path},pick up the mug\n", "utf-8")
    process = start_command(tmp_path, "batch", "jobs.csv", "--format", "blend", "--workers", "1")
    output, errors = process.communicate(timeout=600)
    assert (process.returncode, "1 row: 1 done" in output) == (0, True), output + errors
    assert len(list((tmp_path / "jobs-out").glob("*.blend"))) == 1


def test_ctrl_c_ends_blenders_command_and_its_worker_quietly(tmp_path, mug_path):
    process = start_command(tmp_path, "grasps", mug_path, "-n", "32", "-o", "grasps.npz")
    while process.poll() is None and not list(tmp_path.glob("scratch/*/*/replies")):
        time.sleep(0.02)
    family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=600)
    assert (process.returncode, "Traceback" in errors, len(family)) == (130, False, 2)
    assert not [member for member in family if member.is_running()]
    assert not [*tmp_path.glob("scratch/handful-*"), *tmp_path.glob("*.npz")]
