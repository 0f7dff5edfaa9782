"""Starting a module of Handful in another process: a Python like this one, or a Blender if this is Blender."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ...addon.worker.client import START, blender_program

# The last two keep a Blender away from the user's own settings and extensions.
SCRATCH_VARIABLES = ("TMPDIR", "TEMP", "TMP", "BLENDER_USER_RESOURCES", "BLENDER_USER_EXTENSIONS")
THREAD_VARIABLES = (
    *("HANDFUL_THREADS", "IGL_NUM_THREADS", "MKL_NUM_THREADS"),
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
)


def launch(module: str, scratch: str, *arguments: Any, one_thread: bool = False, **options: Any) -> subprocess.Popen:
    """Call the module's `serve(scratch, *arguments)`. Its input ends when this process does."""
    variables = dict.fromkeys(THREAD_VARIABLES if one_thread else (), "1")
    environment = {**os.environ, **dict.fromkeys(SCRATCH_VARIABLES, scratch), **variables}
    process = subprocess.Popen(_command(one_thread), stdin=subprocess.PIPE, env=environment, **options)
    tell(process, ["handful", _import_path(), module, scratch, *arguments])
    return process


def tell(process: subprocess.Popen, message: Any) -> None:
    assert process.stdin
    process.stdin.write(json.dumps(message).encode() + b"\n")
    process.stdin.flush()


def _command(one_thread: bool) -> list[str]:
    """Blender's own Python has no bpy, so from a Blender this is another Blender."""
    if not blender_program():
        return [sys.executable, "-P", str(START)]
    script = ["--python-exit-code", "1", "--python", str(START)]
    # The script never returns. Naming a command only keeps Blender in the background, and quiet.
    return [blender_program(), "--factory-startup", "--threads", str(int(one_thread)), *script, "--command", "help"]


def _import_path() -> list[str]:
    """Without the folder that the bpy module adds as it loads, where another Python would find only half of bpy."""
    return [str(entry) for entry in sys.path if blender_program() or not Path(entry, "bpy", "utils").is_dir()]
