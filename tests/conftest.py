"""Fixtures that many test files share."""

from pathlib import Path

import pytest

import handful


@pytest.fixture
def scene():
    """An empty Blender scene at 30 fps, with the add-on registered."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    handful.register()
    yield bpy.context.scene
    handful.unregister()


@pytest.fixture(scope="session")
def mug_path():
    """The sample prop: a mug 98 mm tall, standing on the origin."""
    return Path(__file__).parents[1] / "examples" / "mug.glb"
