"""Calls from scripts and commands, which wait while the worker runs the engine's networks."""

from __future__ import annotations

import atexit
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ...engine.runtime import offload
from .client import WORKER, Worker
from .process import blender_program

POLL_SECONDS = 0.002  # adds about 1 ms to a call, and takes about 1% of a core

Result = TypeVar("Result")


class WorkerExecutor:
    def is_needed(self) -> bool:
        """Under the bpy module, a script that has imported onnxruntime itself has nothing to gain from a worker."""
        return bool(blender_program()) or "onnxruntime" not in sys.modules

    def call(self, function: Callable[..., Result], arguments: dict[str, Any]) -> Result:
        sent = {name: value for name, value in arguments.items() if name != "progress"}
        with _free_worker() as worker:
            worker.start("call", function, sent)
            while (result := worker.poll(arguments.get("progress"))) is None:
                time.sleep(POLL_SECONDS)
        return result


def enable() -> None:
    """Run the engine's networks in the worker from now on."""
    if offload.executor is None:
        offload.executor = WorkerExecutor()
        atexit.register(WORKER.stop)


def disable() -> None:
    """Under the bpy module, let networks run in this process again. Blender's own program never may."""
    if not blender_program():
        offload.executor = None
        atexit.unregister(WORKER.stop)


def warm() -> None:
    """Start the worker if calls will need it, so that it loads the engine while this process does."""
    if offload.executor and offload.executor.is_needed():
        with suppress(OSError):  # the call reports it
            WORKER.warm()


@contextmanager
def _free_worker() -> Iterator[Worker]:
    """Yield the buttons' worker, or a new one if a button or another thread may be using that. Ctrl-C ends its job."""
    is_shared = threading.current_thread() is threading.main_thread() and not WORKER.busy
    worker = WORKER if is_shared else Worker()
    try:
        yield worker
    finally:
        if worker.busy or not is_shared:
            worker.stop()
