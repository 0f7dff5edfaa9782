"""Starting a module of Handful in another process, which ends when this one does."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import PACKAGE

START = Path(__file__).with_name("start.py")
# Out of reach of Ctrl-C, which is for the parent to handle: a session of its own, or on Windows a hidden console.
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
# The last two keep a Blender away from the user's own settings and extensions.
SCRATCH_VARIABLES = ("TMPDIR", "TEMP", "TMP", "BLENDER_USER_RESOURCES", "BLENDER_USER_EXTENSIONS")
THREAD_VARIABLES = (
    *("HANDFUL_THREADS", "IGL_NUM_THREADS", "MKL_NUM_THREADS"),
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
)


class ChildProcess(subprocess.Popen[bytes]):
    """A process that runs `start.py`. Its input ends when this process does, even in a crash."""

    def __init__(self, program: Sequence[str], package: str, call: Sequence[Any], **options: Any) -> None:
        """Start a process.

        `call` is a module within the package, and the arguments of its `serve`. `options` are Popen's.
        """
        # Both ends stay open here, since to write to a pipe that has no reader would kill Blender.
        self._reader, self._writer = (os.fdopen(end, mode, 0) for end, mode in zip(os.pipe(), ("rb", "wb")))
        super().__init__(program, stdin=self._reader, **options)
        self.tell([package, _import_path(), *call])

    def tell(self, message: Any) -> None:
        """Send a line of JSON to the process's input."""
        self._writer.write(json.dumps(message).encode() + b"\n")

    def close_input(self) -> None:
        """Tell the process to tidy up and end."""
        self._writer.close()
        self._reader.close()


def blender_program() -> str:
    """Return the path of the Blender that this process is, or "" under Python, with or without the bpy module."""
    return sys.modules["bpy"].app.binary_path if sys.modules.get("bpy") else ""


def start_engine(networks: bool = True, **options: Any) -> ChildProcess:
    """Start the engine's worker in a plain Python, where onnxruntime can load. With `networks` it warms them up."""
    flags = sys.modules["bpy"].app.python_args if sys.modules.get("bpy") else ()
    program = [sys.executable, *flags, "-P", str(START)]
    return ChildProcess(program, PACKAGE, ["addon.worker.server", networks], **options)


def start_command(
    module: str, scratch: str, *arguments: Any, one_thread: bool = False, package: str = "handful", **options: Any
) -> ChildProcess:
    """Call the module's `serve(scratch, *arguments)` where bpy can be imported, with `scratch` for temporary files.

    Blender's own Python has no bpy, so from a Blender this starts another Blender, with factory settings. `package` is
    the name under which it imports Handful.
    """
    program = [sys.executable, "-P", str(START)]
    if blender := blender_program():
        # The script never returns. Naming a command only keeps Blender in the background, and quiet.
        script = ["--python-exit-code", "1", "--python", str(START), "--command", "help"]
        program = [blender, "--factory-startup", "--threads", str(int(one_thread)), *script]
    threads = dict.fromkeys(THREAD_VARIABLES if one_thread else (), "1")
    environment = {**os.environ, **dict.fromkeys(SCRATCH_VARIABLES, scratch), **threads}
    return ChildProcess(program, package, [module, scratch, *arguments], env=environment, **options)


def _import_path() -> list[str]:
    """Return sys.path without the folder that the bpy module adds, where another Python would find half of bpy."""
    return [str(entry) for entry in sys.path if blender_program() or not Path(entry, "bpy", "utils").is_dir()]
