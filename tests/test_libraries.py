"""A library that will not load is named, with the remedy, wherever it is first needed."""

import importlib
import os
import subprocess
import sys
import time

import pytest

from handful.addon.worker.client import Worker
from handful.engine import libraries
from handful.engine.files import reading
from handful.engine.libraries import LibraryError, loading_libraries

NO_DLL = 'raise ImportError("DLL load failed while importing core: The specified module could not be found.")'
OTHER_NUMPY = 'raise ValueError("numpy.dtype size changed")'
CRASH = "import ctypes; ctypes.string_at(0)" if os.name != "nt" else "import faulthandler; faulthandler._sigsegv()"
OPERATOR = """
import bpy, handful
handful.register()
try:
    bpy.ops.handful.add_hand()
except RuntimeError as error:
    print(error)
finally:
    handful.unregister()
"""


def broken(folder, module, code):
    """Make a package in `folder` that runs `code` as it is imported."""
    (folder / module).mkdir()
    (folder / module / "__init__.py").write_text(code, "utf-8")
    return folder


def run_with(folder, *arguments):
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    options = {"env": os.environ | {"PYTHONPATH": path}, "cwd": folder, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *arguments], timeout=600, **options)


def test_the_command_blames_the_library_and_not_the_models(tmp_path, mug_path):
    arguments = ["-m", "handful.cli", "animate", mug_path, "pick up the mug", "-o", "clip.npz"]
    result = run_with(broken(tmp_path, "onnxruntime", NO_DLL), *arguments)
    assert result.returncode == 1
    assert result.stderr == (
        "handful: The library onnxruntime will not load (DLL load failed while importing core: The specified module "
        "could not be found), so install Microsoft's newest Visual C++ Redistributable for x64; if you have it, "
        "run `pip install --force-reinstall onnxruntime`.\n"
    )


def test_a_batch_names_the_library_in_its_row(tmp_path, mug_path):
    (tmp_path / "jobs.csv").write_text(f"mesh,prompt\n{mug_path},pick up the mug\n", "utf-8")
    result = run_with(broken(tmp_path, "igl", OTHER_NUMPY), "-m", "handful.cli", "batch", "jobs.csv")
    assert result.stdout.startswith("Line 2: The library libigl will not load (numpy.dtype size changed), so run")


def test_an_operator_names_the_library_without_a_traceback(tmp_path):
    result = run_with(broken(tmp_path, "scipy", OTHER_NUMPY), "-c", OPERATOR)
    assert "Error: The library scipy will not load (numpy.dtype size changed)" in result.stdout
    assert "Traceback" not in result.stdout + result.stderr


@pytest.mark.parametrize(("code", "cause"), [(NO_DLL, "DLL load failed"), (CRASH, "it crashed as it was imported")])
def test_the_worker_names_a_library_that_fails_or_crashes(tmp_path, monkeypatch, code, cause):
    monkeypatch.syspath_prepend(broken(tmp_path, "igl", code))
    worker = Worker()
    try:
        worker.start("animate", None, None)
        with pytest.raises(LibraryError, match=f"The library libigl will not load \\({cause}"):
            while worker.poll() is None:
                time.sleep(0.02)
    finally:
        worker.stop()


def test_a_file_is_not_called_damaged_for_want_of_its_reader(mug_path):
    with pytest.raises(LibraryError, match="The library absent will not load"), reading(mug_path, "a mesh"):
        importlib.import_module("absent.reader")


def test_in_a_zip_the_remedy_is_the_right_zip_and_not_pip(tmp_path, monkeypatch):
    (tmp_path / "wheels").mkdir()
    monkeypatch.setattr(libraries, "ROOT", tmp_path)
    remedy = "restart Blender, and install Handful's zip for this system and Python {}.{}".format(*sys.version_info)
    with pytest.raises(LibraryError, match=remedy), loading_libraries():
        importlib.import_module("absent")


def test_other_errors_are_not_blamed_on_a_library():
    with pytest.raises(ModuleNotFoundError), loading_libraries():
        importlib.import_module("handful.absent")
    with pytest.raises(ValueError, match="invalid literal"), loading_libraries():
        int("x")
