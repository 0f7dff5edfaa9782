"""Fixtures that many test files share."""

import atexit
import gc
import hashlib
import os
import pickle
import sys
from pathlib import Path

import pytest

# Each of xdist's processes has one core, on which idle threads of BLAS, libigl or onnxruntime would only spin.
# tests/engine/test_threads.py checks that results do not depend on this.
if "PYTEST_XDIST_WORKER" in os.environ:
    for variable in ("HANDFUL_THREADS", "IGL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of the many subprocesses would compile the package again

import handful
from handful.engine.runtime.sessions import without_telemetry

with without_telemetry():
    import onnxruntime  # noqa: F401  (with it imported, operators run networks in this process and start no worker)

EXIT_STATUSES = []
# Begun first, so that no core is left waiting for one of them at the end.
SLOWEST_FILES = (
    "test_actions.py",
    "test_packaging.py",
    "test_picking_up.py",
    "test_cli.py",
    "test_character_transfer.py",
    "test_every_way_in.py",
    "test_train.py",
    "test_train_photo.py",
    "test_whole_body.py",
)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "fresh_clips: Generate runs the engine even for a clip that a test has had before"
    )


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)
    gc.freeze()  # the imported modules are millions of objects, which every full collection would visit


def pytest_sessionfinish(exitstatus):
    EXIT_STATUSES.append(int(exitstatus))


@atexit.register  # before any test's imports, so that it runs after their handlers
def leave_without_finalising():
    """bpy 4.5 hangs at exit unless Python frees the module, which torch and hypothesis together prevent.

    That the product itself exits is tested in processes of its own.
    """
    if EXIT_STATUSES and "bpy" in sys.modules:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(EXIT_STATUSES[-1])


@pytest.fixture(scope="session")
def animate_once():
    """The engine's `animate`, run once for each subject and request: many tests begin with the same clip."""
    from handful.api import animate_subject as animate  # bound now, so that the API never gets the shared one

    clips = {}

    def shared(subject, request, progress=None):
        if request.models or request.mano:  # the files may have changed
            return animate(subject, request, progress)
        key = hashlib.sha256(pickle.dumps((subject, request))).digest()
        if key not in clips:
            clips[key] = animate(subject, request, progress)
        return clips[key]

    return shared


@pytest.fixture
def scene(request, monkeypatch, animate_once):
    """An empty Blender scene at 30 fps, with the add-on registered."""
    import bpy

    if not request.node.get_closest_marker("fresh_clips"):
        monkeypatch.setattr("handful.engine.animate.animate", animate_once)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    handful.register()
    yield bpy.context.scene
    handful.unregister()


@pytest.fixture(scope="session")
def mug_path():
    """The sample prop: a mug 98 mm tall, standing on the origin."""
    return Path(__file__).parents[1] / "examples" / "mug.glb"


@pytest.fixture(scope="session")
def example_photo():
    """The paths of a 640 x 480 picture of a right hand that holds the sample mug, and of the mug's mask."""
    folder = Path(__file__).parents[1] / "examples"
    return folder / "held_mug.jpg", folder / "held_mug_mask.png"


@pytest.fixture(scope="session")
def reconstruction(example_photo):
    photo, mask = example_photo
    return handful.reconstruct(photo, mask=mask, alternatives=2)
