"""The worker process. Each line of input is a row, and each gets a line of output."""

from __future__ import annotations

import faulthandler
import json
import os
import shutil
import sys
import threading
import time
import traceback
from dataclasses import asdict, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ...addon.worker.client import WORKER
from ...engine.errors import HandfulError
from ...engine.files import discard_unfinished
from ...engine.libraries import loading_libraries
from ..console import reserve_stdout
from .cells import COMMANDS, parser_of
from .outcome import Outcome

REPLY = "handful-reply "  # sets an answer apart from what libraries print
GRACE = 10.0  # seconds past a row's limit, after which a worker ends itself


def serve(scratch: str, timeout: float, verbose: bool) -> None:
    replies = reserve_stdout(verbose)
    rows: SimpleQueue[tuple[str, list[str]]] = SimpleQueue()
    threading.Thread(target=_listen, args=(rows, scratch), daemon=True).start()
    while True:
        command, arguments = rows.get()
        # If the batch is killed while a library hangs with the interpreter's lock, only this can end the worker.
        faulthandler.dump_traceback_later(timeout + GRACE, exit=True)
        started = time.monotonic()
        outcome = replace(_perform(command, arguments, verbose), seconds=round(time.monotonic() - started, 2))
        faulthandler.cancel_dump_traceback_later()
        print(f"\n{REPLY}{json.dumps(asdict(outcome))}", file=replies, flush=True)


def _listen(rows: SimpleQueue[tuple[str, list[str]]], scratch: str) -> None:
    """The input ends when the batch does, however that comes about. So does the worker, even in the middle of a row."""
    outputs = []
    try:
        for line in sys.stdin:
            command, arguments, outputs = json.loads(line)
            rows.put((command, arguments))
        WORKER.stop()
        discard_unfinished(map(Path, outputs))
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os._exit(0)


def _perform(command: str, arguments: list[str], verbose: bool) -> Outcome:
    options = parser_of(command).parse_args(arguments)
    options.json, options.verbose = False, verbose
    try:
        with loading_libraries():
            if options.preview and find_spec("bpy"):
                _render_on_one_thread()
            result = COMMANDS[command].run(options)
    except HandfulError as error:
        return Outcome("failed", str(error))
    except Exception as error:  # one row's fault must not end the others
        traceback.print_exc()
        return Outcome("failed", f"Handful failed unexpectedly ({type(error).__name__}); --verbose shows why.")
    faults = result["check"]["faults"] if "check" in result else []
    return Outcome("done", " ".join([*(f"Fault: {fault}." for fault in faults), *result["notes"]]), _facts(result))


@cache
def _render_on_one_thread() -> None:
    """Only as a render begins, so that no saved .blend has the limit."""
    import bpy

    def limit(scene: bpy.types.Scene, *_: object) -> None:
        scene.render.threads_mode, scene.render.threads = "FIXED", 1

    bpy.app.handlers.render_init.append(bpy.app.handlers.persistent(limit))


def _facts(result: dict[str, Any]) -> dict[str, Any]:
    if "alternatives" in result:
        return {"seed": result["seed"], "object_length": round(result["alternatives"][0]["length"], 4)}
    return {name: result[name] for name in ("seed", "source", "frames", "fps")} | {
        "reading": "; ".join(result["reading"])
    }
