"""Handful: select a mesh, type what a hand should do with it, and get editable keyframes.

Importing the package loads nothing heavy. Each public name is imported when it is first used.
"""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

_MODULES = {
    "animate": ".api",
    "update": ".api",
    "beats_of": ".engine.io.sheet_file",
    "grasps": ".api",
    "load_grasps": ".engine.reference.file",
    "save_grasps": ".engine.reference.file",
    "load_clip": ".engine.io.clip_file",
    "save_clip": ".engine.io.clip_file",
    "reconstruct": ".api",
    "camera_to_world": ".engine.photo.placement",
    "load_reconstruction": ".engine.photo.files",
    "save_reconstruction": ".engine.photo.files",
    "BodyMotion": ".engine.scene.performer",
    "Clip": ".engine.clip",
    "GraspSet": ".engine.reference.grasp_set",
    "HandPose": ".engine.request",
    "HandfulError": ".engine.errors",
    "Joint": ".engine.scene.joint",
    "Mano": ".engine.hand.choice",
    "Material": ".engine.scene.physics",
    "Mesh": ".engine.scene.mesh",
    "Performer": ".engine.scene.performer",
    "Physics": ".engine.scene.physics",
    "PropPath": ".engine.request",
    "Reconstruction": ".engine.photo.reconstruction",
    "Request": ".engine.request",
    "Stage": ".engine.scene.stage",
    "Subject": ".engine.scene.mesh",
}


def register() -> None:
    """Add Handful's operators and panel to Blender, and `blender --command handful`."""
    from . import addon

    def run_command(arguments: list[str]) -> int:
        from .cli.batch.in_blender import run

        return run(arguments)

    addon.register(run_command)


def unregister() -> None:
    """Remove Handful from Blender. The bpy module does not exit until this is done."""
    from . import addon

    addon.unregister()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .engine.libraries import loading_libraries

    with loading_libraries():
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*_MODULES, "register", "unregister"]


def _keep_networks_out_of_blender() -> None:
    """In Blender's own program this holds from the import on, whether or not the add-on is enabled."""
    from .addon.worker import blocking, process

    if process.blender_program():
        blocking.enable()


if sys.modules.get("bpy"):
    _keep_networks_out_of_blender()
