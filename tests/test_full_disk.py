"""A disk that fills while a file is written costs one sentence, and the old file stays."""

import gc
import sys
from contextlib import contextmanager

import bpy
import numpy as np
import pytest

import handful
from handful.addon.preview import save_picture
from handful.cli.blender_files import save_scene

resource = pytest.importorskip("resource")


@contextmanager
def refused_for_lack_of_room(path):
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(handful.HandfulError, match=path.name):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            yield path
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(other, other.read_text()) for other in path.parent.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp"])
def test_a_picture(tmp_path, suffix):
    with refused_for_lack_of_room(tmp_path / f"sheet{suffix}") as path:
        save_picture(np.random.default_rng(0).integers(0, 255, (400, 400, 3), np.uint8), path)


def test_a_clip(tmp_path, mug_path, monkeypatch):
    clip, ignored = handful.animate(mug_path, "pick it up"), []
    monkeypatch.setattr(sys, "unraisablehook", ignored.append)
    with refused_for_lack_of_room(tmp_path / "clip.npz") as path:
        handful.save_clip(clip, path)
    gc.collect()
    assert not [str(one.exc_value) for one in ignored]


@pytest.mark.parametrize("suffix", [".npz", ".ply", ".glb", ".obj"])
def test_a_reconstruction(tmp_path, reconstruction, suffix):
    with refused_for_lack_of_room(tmp_path / f"held{suffix}") as path:
        handful.save_reconstruction(reconstruction, path)


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf", ".fbx", ".usdc", ".usda", ".usdz"])
def test_a_scene(scene, tmp_path, suffix):
    bpy.ops.mesh.primitive_uv_sphere_add()
    with refused_for_lack_of_room(tmp_path / f"shot{suffix}") as path:
        save_scene(path)
