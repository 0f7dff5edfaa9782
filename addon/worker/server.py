"""The worker's side. It imports the engine only on demand, so that it can report a failed import."""

from __future__ import annotations

import faulthandler
import inspect
import json
import os
import shutil
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TextIO

from ...engine.errors import HandfulError
from ...engine.libraries import loading_libraries
from .. import PACKAGE
from .mailbox import CANNOT_REPLY, Mailbox

if TYPE_CHECKING:
    from ...engine.request import Progress

GRACE = 5.0  # seconds in which a job may unwind once the parent has gone
# The module and the name of each task's function, which takes a function for its progress last.
TASKS = {
    "animate": ("engine.animate", "animate"),
    "grasps": ("engine.grasps", "find_grasps"),
    "snap": ("engine.reference.snap", "snap_hand"),
    "reconstruct": ("addon.photo.tasks", "reconstruct"),
    "propose": ("addon.photo.tasks", "propose"),
    "download": ("addon.photo.tasks", "download"),
    "sheet": ("addon.grasps.rendering", "sheet"),
    "thumbnails": ("addon.grasps.rendering", "thumbnails"),
    "call": ("addon.worker.server", "call"),
}


def serve(networks: bool) -> None:
    """Be the engine's worker, which loads the engine, and perhaps its networks, before its first job."""
    run_jobs(sys.stdout, before_jobs=partial(_warm_up, networks))


def run_jobs(
    crash_log: TextIO,
    before_jobs: Callable[[SimpleQueue[Path | None]], None] | None = None,
    when_orphaned: Callable[[], None] | None = None,
) -> None:
    """Do the job in each folder that a line of input names, until the input ends, as it does when the parent has gone.

    Args:
        crash_log: where the parent reads whether a library's import crashed.
        before_jobs: is called with the queue of jobs that have arrived.
        when_orphaned: is called on another thread as soon as the input ends.
    """
    faulthandler.enable(crash_log, all_threads=False)
    folders: SimpleQueue[Path | None] = SimpleQueue()
    orphaned = threading.Event()
    threading.Thread(target=_listen, args=(folders, orphaned, when_orphaned), daemon=True).start()
    if before_jobs:
        before_jobs(folders)
    for folder in iter(folders.get, None):
        try:
            _work(folder, orphaned)
        finally:
            if orphaned.is_set():
                shutil.rmtree(folder, ignore_errors=True)


def call(function: Callable[..., object], arguments: dict[str, Any], progress: Progress) -> object:
    """Return what a module-level function returns, and pass it `progress` if it takes that."""
    takes_progress = "progress" in inspect.signature(function).parameters
    return function(**arguments, progress=progress) if takes_progress else function(**arguments)


def _warm_up(networks: bool, folders: SimpleQueue[Path | None]) -> None:
    with suppress(Exception):  # the first job meets the same fault, and reports it
        from ...engine.animate import warm_up

        if networks and folders.empty():
            warm_up()


def _listen(
    folders: SimpleQueue[Path | None], orphaned: threading.Event, when_orphaned: Callable[[], None] | None
) -> None:
    folder = None
    for line in sys.stdin:
        folders.put(folder := Path(json.loads(line)))
    if when_orphaned:
        when_orphaned()
    orphaned.set()
    folders.put(None)
    time.sleep(GRACE)
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _work(folder: Path, orphaned: threading.Event) -> None:
    def reply(kind: str, content: object) -> None:
        """Send a message to the client. To exit from here unwinds the task, which removes its unfinished files."""
        if orphaned.is_set():
            sys.exit()
        try:
            Mailbox(folder / "replies").send((kind, content))
        except OSError:  # after half a message, no other could be read
            sys.exit(CANNOT_REPLY)

    tempfile.tempdir = str(folder)  # so that the parent removes whatever a killed worker leaves
    try:
        with loading_libraries():
            [(task, arguments)] = Mailbox(folder / "job").receive()
            module, name = TASKS[task]
            function = getattr(import_module(f"{PACKAGE}.{module}"), name)
            reply("result", function(*arguments, lambda share, doing: reply("progress", (float(share), doing))))
    except HandfulError as error:
        reply("error", error)
    except OSError as error:
        reply("error", HandfulError(f"Handful could not use its working files: {error}."))
    except Exception as error:  # the worker outlives a fault, and the user must hear of it
        traceback.print_exc()
        name = type(error).__name__
        reply("error", HandfulError(f"Handful failed unexpectedly ({name}); the console has the details."))
