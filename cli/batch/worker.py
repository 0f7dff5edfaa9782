"""What a batch's worker process runs: a row at a time, as jobs of `addon/worker/server.py`."""

from __future__ import annotations

import faulthandler
import os
import shutil
import time
import traceback
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...addon.worker.client import WORKER
from ...addon.worker.server import run_jobs
from ...engine.errors import HandfulError
from ...engine.files import discard_unfinished
from ...engine.libraries import loading_libraries
from ..console import reserve_stdout
from .cells import COMMANDS, parser_of
from .jobs import RowJob
from .outcome import RowOutcome

GRACE = 10.0  # seconds past a row's limit, after which a worker ends itself
LONGEST_TIMEOUT = 20 * 24 * 3600.0  # seconds; a timer on Windows holds little more

_outputs: list[Path] = []  # of the row in hand


def serve(scratch: str, verbose: bool) -> None:
    run_jobs(reserve_stdout(verbose), when_orphaned=partial(_leave, scratch))


def perform_row(job: RowJob, timeout: float, verbose: bool) -> RowOutcome:
    """Run a row's command. Whatever it raises becomes a failed outcome."""
    _outputs[:] = job.outputs
    # If the batch is killed while a library hangs with the interpreter's lock, only this can end the worker.
    faulthandler.dump_traceback_later(min(timeout, LONGEST_TIMEOUT) + GRACE, exit=True)
    started = time.monotonic()
    try:
        return replace(_run_command(job, verbose), seconds=round(time.monotonic() - started, 2))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _leave(scratch: str) -> None:
    """End at once when the batch has gone, even in the middle of a row, and leave no files behind."""
    try:
        WORKER.stop()
        discard_unfinished(_outputs)
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os._exit(0)


def _run_command(job: RowJob, verbose: bool) -> RowOutcome:
    options = parser_of(job.command).parse_args(job.arguments)
    options.json, options.verbose = False, verbose
    try:
        with loading_libraries():
            if options.preview and find_spec("bpy"):
                _render_on_one_thread()
            result = COMMANDS[job.command].run(options)
    except HandfulError as error:
        return RowOutcome("failed", str(error))
    except Exception as error:  # one row's fault must not end the others
        traceback.print_exc()
        return RowOutcome("failed", f"Handful failed unexpectedly ({type(error).__name__}); --verbose shows why.")
    faults = result["check"]["faults"] if "check" in result else []
    return RowOutcome("done", " ".join([*(f"Fault: {fault}." for fault in faults), *result["notes"]]), _facts(result))


@cache
def _render_on_one_thread() -> None:
    """Limit Blender's threads as each render begins, so that no saved .blend has the limit."""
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
