"""The worker's side. It has no bpy."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from ...engine.animate import animate, warm_up
from ...engine.errors import HandfulError
from ...engine.reference.find import find_grasps
from ...engine.reference.snapping import snap_hand
from .mailbox import CANNOT_REPLY, Mailbox

ON_PROPS: dict[str, Callable[..., object]] = {"animate": animate, "grasps": find_grasps, "snap": snap_hand}


def serve() -> None:
    """Each line of input names a folder that holds a job. The input ends when Blender does, even in a crash."""
    folders: SimpleQueue[Path | None] = SimpleQueue()
    orphaned, folder = threading.Event(), None
    threading.Thread(target=_listen, args=(folders, orphaned), daemon=True).start()
    warm_up()
    try:
        for folder in iter(folders.get, None):
            _work(folder, orphaned)
    finally:
        if folder and orphaned.is_set():
            shutil.rmtree(folder, ignore_errors=True)


def _listen(folders: SimpleQueue[Path | None], orphaned: threading.Event) -> None:
    for line in sys.stdin:
        folders.put(Path(json.loads(line)))
    orphaned.set()
    folders.put(None)


def _function(task: str) -> Callable[..., object]:
    """Each takes a function for its progress last. Those for photos are loaded only if they are wanted."""
    if task in ON_PROPS:
        return ON_PROPS[task]
    from ..photo import tasks

    return getattr(tasks, task)


def _work(folder: Path, orphaned: threading.Event) -> None:
    def reply(kind: str, content: object) -> None:
        """To exit from here unwinds the task, which removes its unfinished files."""
        if orphaned.is_set():
            sys.exit()
        try:
            Mailbox(folder / "replies").send((kind, content))
        except OSError:  # after half a message, no other could be read
            sys.exit(CANNOT_REPLY)

    tempfile.tempdir = str(folder)  # so that Blender removes whatever a killed worker leaves
    try:
        [(task, arguments)] = Mailbox(folder / "job").receive()
        reply("result", _function(task)(*arguments, lambda share, doing: reply("progress", (float(share), doing))))
    except HandfulError as error:
        reply("error", str(error))
    except OSError as error:
        reply("error", f"Handful could not use its working files: {error}.")
    except Exception as error:  # the worker outlives a fault, and the user must hear of it
        traceback.print_exc()
        reply("error", f"Handful failed unexpectedly ({type(error).__name__}); the console has the details.")
