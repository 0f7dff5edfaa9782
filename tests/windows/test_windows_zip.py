"""The Windows zip, installed and used in Windows' bpy under Wine. `make test-windows` sets that up and runs this."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import psutil
import pytest

import handful
from handful.engine.photo.image_file import read_photo

ROOT = Path(__file__).parents[2]
WINDOWS = Path(sys.prefix, "windows")
HAS_OLD_RUNTIME = sys.version_info[:2] == (3, 11)  # blender.exe 4.2 to 5.0
TARGET = f"blender-{'4.2-to-5.0' if HAS_OLD_RUNTIME else '5.1-and-later'}-windows-x64"
FILES = {
    "tasse à café.glb": "examples/mug.glb",
    "tasse tenue.jpg": "examples/held_mug.jpg",
    "masque é.png": "examples/held_mug_mask.png",
    "carrés.heic": "tests/data/quarters.heic",
    "blender.py": "tests/own_process/blender.py",
    "in_blender.py": "tests/windows/in_blender.py",
}
OVERRIDES = (
    "msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,ucrtbase=n,b",  # Microsoft's runtimes, before Wine's
    "wbemprox=",  # Wine 8 aborts when Python 3.13 asks WMI for the system's version
    "winedbg.exe=",  # no debugger waits after a crash
)
JOBS = "mesh,prompt,output\ntasse à café.glb,pick up the mug,levée.npz\ntasse à café.glb,raise a toast,santé.blend\n"


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def wine(folder, *command, **variables):
    """Run a Windows program in `folder`. Returns its exit status and all that it printed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | {
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(WINDOWS / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": ";".join(OVERRIDES),
        "BLENDER": on_windows(folder / "blender.cmd"),
        "BLENDER_RUNTIME": on_windows(WINDOWS / "runtime" / "msvcp140.dll") if HAS_OLD_RUNTIME else "",
        "BLENDER_USER_RESOURCES": on_windows(folder / "Blender"),
        "WINDOWS_PYTHON": on_windows(WINDOWS / "python" / "python.exe"),
    }
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    result = subprocess.run(["wine", *command], cwd=folder, env=environment | variables, timeout=600, **streams)
    return result.returncode, result.stdout.decode(errors="replace")


def step(folder, name, **variables):
    """The result of a function of in_blender.py."""
    python = WINDOWS / "python" / "python.exe"
    status, printed = wine(folder, python, "blender.py", "--python", "in_blender.py", STEP=name, **variables)
    assert (status, "Traceback" in printed) == (0, False), printed
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder with spaces and accents in its path, which has the user's files and Blender's installed extension."""
    folder = tmp_path_factory.mktemp("windows") / "Zoë Łoś à l'été"
    (folder / "Blender").mkdir(parents=True)
    (folder / "Temp").mkdir()
    for name, source in FILES.items():
        shutil.copy(ROOT / source, folder / name)
    (folder / "blender.cmd").write_text('@"%WINDOWS_PYTHON%" "%~dp0blender.py" %*\r\n', "ascii")
    subprocess.run([sys.executable, ROOT / "tools" / "build_zips.py", TARGET, "--output", folder], check=True)
    assert step(folder, "install") == {"platform": "win32", "enabled": True}
    return folder


@pytest.fixture(scope="module")
def facts(folder):
    return step(folder, "use")


def test_the_libraries_come_from_the_zip(facts, folder):
    assert all(path.startswith(on_windows(folder / "Blender")) for path in facts["libraries"].values())


def test_it_animates_with_the_learned_models(facts):
    assert (facts["clip"]["prompt"], facts["clip"]["source"]) == ("pick up the mug", "learned")
    assert facts["clip"]["lift"] > 0.03


@pytest.mark.parametrize(
    ("suffix", "importer"), [("glb", "import_scene.gltf"), ("fbx", "import_scene.fbx"), ("usdc", "wm.usd_import")]
)
def test_an_export_holds_the_hand_and_the_lift(facts, folder, scene, suffix, importer):
    group, name = importer.split(".")
    getattr(getattr(bpy.ops, group), name)(filepath=str(folder / f"prise à table.{suffix}"))
    mug, heights = next(obj for obj in scene.objects if obj.name.startswith("Mug")), []
    for frame in range(1, 250, 5):
        scene.frame_set(frame)
        heights.append(mug.matrix_world.translation.z)
    assert max(heights) == pytest.approx(facts["clip"]["lift"], abs=0.002)
    assert [obj for obj in scene.objects if obj.type == "ARMATURE" and "right_wrist" in obj.data.bones]


def test_it_finds_grasps_and_snaps_a_hand(facts):
    assert (len(facts["grasps"]["grips"]), facts["grasps"]["snap"]) == (3, ["FINISHED"])


def test_it_reconstructs_a_photo_and_reads_heic(facts):
    assert facts["photos"]["hands"] == 1
    assert facts["photos"]["length"] == pytest.approx(0.12, abs=0.03)  # the mug is 98 mm tall, and wider by its handle
    np.testing.assert_allclose(facts["photos"]["heic"], read_photo(ROOT / FILES["carrés.heic"]).pixels, atol=2)


def test_it_reads_a_concave_polygon(facts):
    first, second, third = np.swapaxes(facts["faces"], 0, 1)
    assert np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2 == pytest.approx(0.015)


def test_blenders_command_runs_a_batch_and_leaves_no_process(folder):
    (folder / "tâches.csv").write_text(JOBS, "utf-8")
    assert step(folder, "command", ARGUMENTS=json.dumps(["batch", "tâches.csv", "-o", "rendus à voir"])) == 0
    output = folder / "rendus à voir"
    with (output / "tâches-results.csv").open(encoding="utf-8-sig", newline="") as table:
        assert [row["status"] for row in csv.DictReader(table)] == ["done", "done"]
    clip = handful.load_clip(output / "levée.npz")
    assert (clip.check.faults, clip.parts[0].motion[-1, 2, 3] > 0.03) == ((), True)
    with bpy.data.libraries.load(str(output / "santé.blend")) as (saved, _):
        assert {"Mug", "Right Hand"} <= set(saved.objects)
    commands = [" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])]
    assert [command for command in commands if on_windows(folder) in command] == []
    assert list(folder.glob("Temp/handful-*")) == []


@pytest.mark.skipif(not HAS_OLD_RUNTIME, reason="Blender 5.1 and later have a runtime that onnxruntime can use")
def test_the_old_runtime_is_in_force_and_onnxruntime_cannot_load_under_it(folder):
    """Without this, the tests above could pass for want of the conflict."""
    [site] = folder.glob("Blender/extensions/.local/lib/*/site-packages")
    script = "import ctypes, os; os.getenv('OLD') and ctypes.WinDLL(os.environ['BLENDER_RUNTIME']); import onnxruntime"
    run = [folder, WINDOWS / "python" / "python.exe", "-c", script]
    assert wine(*run, PYTHONPATH=on_windows(site), ORT_DISABLE_TELEMETRY="1")[0] == 0
    assert wine(*run, PYTHONPATH=on_windows(site), ORT_DISABLE_TELEMETRY="1", OLD="1")[0] != 0
