"""Operators that wait for another Blender to render."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from .. import PACKAGE
from ..worker.client import Task, Worker
from ..worker.process import start_command
from .wait import WAIT
from .waiting import WaitingOperator


class RenderingOperator(WaitingOperator):
    def render(self, context: bpy.types.Context, task: Task, grasps: bpy.types.Collection, *arguments: object) -> None:
        """Start a Blender on a task of `grasps/rendering.py`. It ends with the wait."""
        from ..grasps.rendering import pack

        scratch = TemporaryDirectory(prefix="handful-", ignore_cleanup_errors=True)
        WAIT.at_end(scratch.cleanup)
        WAIT.worker = Worker(partial(start_command, "addon.grasps.rendering", scratch.name, package=PACKAGE))
        WAIT.at_end(WAIT.worker.stop)
        WAIT.worker.start(task, pack(context, grasps, Path(scratch.name)), *arguments)
