"""What users install: the Blender zips, a wheel, and a git URL. Each is run outside the checkout."""

import json
import os
import platform
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[1]
LOCK = tomllib.loads((ROOT / "tools" / "wheels.lock").read_text("utf-8"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
CHECKER = ROOT / "tools" / "check_zips.py"
BLENDERS = {"4.2-to-5.0": "3.11", "5.1-and-later": "3.13"}  # and their Python
SYSTEMS = ("linux-x64", "windows-x64", "macos-arm64")
THIS_PYTHON = "{}.{}".format(*sys.version_info)
THIS_BLENDER = next(name for name, python in BLENDERS.items() if python == THIS_PYTHON)
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

INSTALL_ZIP = """
import sys, bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.handful")
"""
ANIMATE_OFFLINE = """
import importlib.util, json, sys
assert not any(map(importlib.util.find_spec, ["handful", "igl", "onnxruntime", "PIL", "scipy", "trimesh"]))

def refuse_the_network(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), "the add-on went online"

sys.addaudithook(refuse_the_network)
import bpy
bpy.ops.preferences.addon_enable(module="bl_ext.user_default.handful")
try:
    bpy.data.batch_remove(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=sys.argv[1])
    assert bpy.ops.handful.animate(prompt="pick up the mug", seed=0) == {"FINISHED"}
    heights = []
    for frame in range(1, 250, 5):
        bpy.context.scene.frame_set(frame)
        heights.append(bpy.data.objects["Mug"].matrix_world.translation.z)
    prompts = [obj["handful_prompt"] for obj in bpy.data.objects if obj.type == "ARMATURE"]
    with open("result.json", "w") as file:
        json.dump({"lift": max(heights), "prompts": prompts}, file)
finally:
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.handful")
"""


def call(*command, folder, **variables):
    result = subprocess.run(
        list(map(str, command)), cwd=folder, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def new_environment(folder):
    """An empty virtual environment's folder of programs."""
    venv.create(folder, symlinks=os.name != "nt")
    return folder / ("Scripts" if os.name == "nt" else "bin")


def link_installed(name, site_packages):
    """Put a package of the tests' environment, and all that it requires, into another one."""
    package = distribution(name)
    for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
        if not (site_packages / top).exists():
            (site_packages / top).symlink_to(package.locate_file(top))
    for requirement in map(Requirement, package.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            link_installed(requirement.name, site_packages)


def blender_file(name):
    package = distribution("bpy")
    return str(next(package.locate_file(file) for file in package.files if file.name == name))


def published_wheel(name, system):
    """A wheel that building the zips has fetched."""
    file = next(file for file in LOCK[f"blender-{THIS_BLENDER}-{system}"] if file.startswith(f"{name}-"))
    return ROOT / "build" / "wheels" / file


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    """The three zips for this Python."""
    folder = tmp_path_factory.mktemp("dist")
    targets = {system: f"blender-{THIS_BLENDER}-{system}" for system in SYSTEMS}
    call(sys.executable, ROOT / "tools" / "build_zips.py", *targets.values(), "--output", folder, folder=folder)
    return {system: folder / f"handful-{PROJECT['version']}-{target}.zip" for system, target in targets.items()}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, in a folder whose name is not the package's."""
    folder = tmp_path_factory.mktemp("source") / "handful-main"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "out")
    shutil.copytree(ROOT, folder, ignore=ignored)
    call("git", "init", folder=folder)
    call("git", "-c", "core.compression=0", "add", ".", folder=folder)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "test", folder=folder)
    return folder


def test_the_manifest_and_the_package_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    assert (manifest["id"], manifest["version"]) == (PROJECT["name"], PROJECT["version"])
    assert manifest["copyright"] and "write" in manifest["permissions"]["files"]
    assert set(LOCK) == {f"blender-{blenders}-{system}" for blenders in BLENDERS for system in SYSTEMS}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_zip_holds_every_wheel_that_it_needs_and_no_numpy(zips, system, tmp_path):
    assert call(sys.executable, CHECKER, zips[system], folder=tmp_path).endswith(": complete\n")
    with zipfile.ZipFile(zips[system]) as archive:
        assert {"LICENSE", "CREDITS.md", "assets/hand.npz", "cli/batch/worker.py"} <= set(archive.namelist())
        assert not [name for name in archive.namelist() if name.startswith(("tests/", "tools/", "wheels/numpy"))]


def test_the_checker_notices_a_missing_wheel_and_one_for_another_platform(zips, tmp_path):
    damaged = tmp_path / zips["windows-x64"].name
    with zipfile.ZipFile(zips["windows-x64"]) as whole, zipfile.ZipFile(damaged, "w") as archive:
        for name in whole.namelist():
            if name.startswith(("blender_manifest", "wheels/")) and "flatbuffers" not in name:  # onnxruntime needs it
                archive.writestr(re.sub("(libigl.*)win_amd64", r"\1win_arm64", name), whole.read(name))
    result = subprocess.run([sys.executable, CHECKER, damaged], capture_output=True, text=True)
    assert result.returncode == 1
    assert "it lacks flatbuffers" in result.stdout
    assert "win_arm64.whl is not for this platform" in result.stdout


def test_the_checker_refuses_the_wheels_as_they_are_published(zips, tmp_path):
    published = tmp_path / zips["windows-x64"].name
    with zipfile.ZipFile(zips["windows-x64"]) as ours, zipfile.ZipFile(published, "w") as archive:
        archive.writestr("blender_manifest.toml", ours.read("blender_manifest.toml"))
        for name in ("libigl", "pi_heif", "safetensors"):
            archive.write(path := published_wheel(name, "windows-x64"), f"wheels/{path.name}")
    report = subprocess.run([sys.executable, CHECKER, published], capture_output=True, text=True).stdout
    assert re.search(r"igl/triangle/\S+ holds Shewchuk's Triangle", report)
    assert re.search(r"igl/copyleft/tetgen/\S+ holds TetGen", report)
    assert "bin/msvcp140.dll holds Microsoft's C++ runtime" in report
    assert re.search(r"pi_heif\S+ has libraries under .data", report)
    assert re.search(r"safetensors\S+ has an older Python's tag", report)


def test_a_zip_carries_only_the_core_of_libigl_and_gives_way_to_another_extensions_whole_wheel(zips, tmp_path):
    manager = runpy.run_path(blender_file("wheel_manager.py"))
    with zipfile.ZipFile(zips["linux-x64"]) as archive:
        ours = archive.extract(next(name for name in archive.namelist() if name.startswith("wheels/libigl")), tmp_path)
    site = tmp_path / "local" / "site-packages"

    def installed(*wheels):
        folders = {"local_dir": str(site.parent), "local_dir_site_packages": str(site)}
        handlers = {"error_fn": pytest.fail, "remove_error_fn": pytest.fail, "debug": False}
        manager["apply_action"](wheel_list=[(wheel, [wheel]) for wheel in wheels], **folders, **handlers)
        return {path.name.partition(".")[0] for path in (site / "igl").iterdir()}

    assert installed(ours) == {"__init__", "pyigl_core"}
    assert {path.name for path in site.glob("*/licenses/*")} == {"LICENSE.GPL", "LICENSE.MPL2"}
    assert "copyleft" in installed(ours, str(published_wheel("libigl", "linux-x64")))
    assert installed(ours) == {"__init__", "pyigl_core"}


@pytest.mark.parametrize("system", SYSTEMS)
def test_blender_finds_a_zip_valid(zips, system, tmp_path):
    call(sys.executable, blender_file("blender_ext.py"), "validate", zips[system], folder=tmp_path)


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="runs the Linux zip")
def test_the_zip_animates_offline_where_only_bpy_is_installed(zips, tmp_path, mug_path):
    python = new_environment(tmp_path / "blender") / "python"
    link_installed("bpy", tmp_path / "blender" / "lib" / f"python{THIS_PYTHON}" / "site-packages")
    resources = tmp_path / "Zoë's Blender"
    resources.mkdir()
    call(python, "-c", INSTALL_ZIP, zips["linux-x64"], folder=tmp_path, BLENDER_USER_RESOURCES=str(resources))
    call(python, "-c", ANIMATE_OFFLINE, mug_path, folder=tmp_path, BLENDER_USER_RESOURCES=str(resources))
    result = json.loads((tmp_path / "result.json").read_text("utf-8"))
    assert result["prompts"] == ["pick up the mug"]
    assert result["lift"] > 0.03


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """An environment that starts empty. A later installation finds the dependencies of an earlier one."""
    return new_environment(tmp_path_factory.mktemp("environment"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_command_that_animates(repository, programs, tmp_path, mug_path, source):
    package = f"git+{repository.as_uri()}"
    if source == "wheel":  # by way of the source archive, so that both are known to be whole
        call(sys.executable, "-m", "build", repository, "--outdir", tmp_path, folder=tmp_path)
        (package,) = tmp_path.glob("handful-*.whl")
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    call(*pip, "uninstall", "--yes", "handful", folder=tmp_path)
    call(*pip, "install", "--no-compile", package, folder=tmp_path)

    call(programs / "handful", "animate", mug_path, "pick up the mug", "-o", "take.npz", folder=tmp_path)
    code = "import handful; print(handful.load_clip('take.npz').check.faults)"
    assert call(programs / "python", "-c", code, folder=tmp_path).strip() == "()"
    assert call(programs / "handful", "--version", folder=tmp_path).split() == ["handful", PROJECT["version"]]
    command = [programs / "handful", "animate", mug_path, "pick up the mug", "-o", "take.blend"]
    without_bpy = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
    assert "pip install bpy" in without_bpy.stderr
