"""The worker's side. It has no bpy."""

from __future__ import annotations

import json
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from ...engine.animate import animate, warm_up
from ...engine.errors import HandfulError
from ...engine.reference.find import find_grasps
from ...engine.reference.snapping import snap_hand
from .mailbox import Mailbox

ON_PROPS: dict[str, Callable[..., object]] = {"animate": animate, "grasps": find_grasps, "snap": snap_hand}


def serve() -> None:
    """Each line of input names a folder that holds a job. The input ends when Blender does."""
    warm_up()
    for line in sys.stdin:
        _work(Path(json.loads(line)))


def _function(task: str) -> Callable[..., object]:
    """Each takes a function for its progress last. Those for photos are loaded only if they are wanted."""
    if task in ON_PROPS:
        return ON_PROPS[task]
    from ..photo import tasks

    return getattr(tasks, task)


def _work(folder: Path) -> None:
    replies = Mailbox(folder / "replies")
    try:
        [(task, arguments)] = Mailbox(folder / "job").receive()
        result = _function(task)(*arguments, lambda share, doing: replies.send(("progress", (float(share), doing))))
        replies.send(("result", result))
    except HandfulError as error:
        replies.send(("error", str(error)))
    except Exception as error:  # the worker outlives a fault, and the user must hear of it
        traceback.print_exc()
        replies.send(("error", f"Handful failed unexpectedly ({type(error).__name__}); the console has the details."))
