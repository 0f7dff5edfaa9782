"""Blender's side. No call here waits for the engine."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import IO, TYPE_CHECKING, Any, Literal

from ...engine.errors import HandfulError
from ...engine.files import writing
from ...engine.libraries import crashed_library
from .. import PACKAGE
from .mailbox import CANNOT_REPLY, Mailbox

if TYPE_CHECKING:
    from ...engine.request import Progress, Request
    from ...engine.scene.mesh import Subject

Task = Literal["animate", "grasps", "snap", "reconstruct", "propose", "download", "call"]
# Out of reach of Ctrl-C, which is for the parent to handle: a session of its own, or on Windows a hidden console.
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
START = Path(__file__).with_name("start.py")


def blender_program() -> str:
    """The path of the Blender that this process is. Empty under plain Python, with or without the bpy module."""
    return sys.modules["bpy"].app.binary_path if sys.modules.get("bpy") else ""


class Worker:
    """One job at a time. The process stays between jobs, since the engine remembers the props that it has seen."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.progress = (0.0, "")  # the share done, and what is being done
        self.task: Task | None = None  # that of the job in hand
        self._job: tuple[TemporaryDirectory[str], Mailbox] | None = None
        self._pipe: tuple[IO[bytes], ...] = ()  # the two ends of the process's input
        self._crash_log: IO[bytes] | None = None  # the process's output
        self._inherited: tuple[object, ...] = ()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def warm(self) -> None:
        """Start the process, so that it has loaded the engine by the time of the first job."""
        if self.process is None:
            import bpy

            self.stop()
            command = [sys.executable, *bpy.app.python_args, "-P", str(START)]
            self._crash_log, self._inherited = TemporaryFile(), _inheritance()  # noqa: SIM115
            # Both ends stay open here, since to write to a pipe that has no reader would kill Blender.
            self._pipe = tuple(os.fdopen(end, mode, 0) for end, mode in zip(os.pipe(), ("rb", "wb")))
            self.process = subprocess.Popen(command, stdin=self._pipe[0], stdout=self._crash_log, **APART)
            self._tell([PACKAGE, [str(entry) for entry in sys.path]])

    def submit(self, subject: Subject, request: Request) -> None:
        self.start("animate", subject, request)

    def start(self, task: Task, *arguments: Any) -> None:
        if self.process and (self.process.poll() is not None or self._inherited != _inheritance()):
            self.stop()
        with writing(Path(gettempdir())), ExitStack() as unsent:
            self.warm()
            folder = TemporaryDirectory(prefix="handful-", ignore_cleanup_errors=True)
            unsent.callback(folder.cleanup)
            Mailbox(Path(folder.name, "job")).send((task, arguments))
            replies = Mailbox(Path(folder.name, "replies"))
            replies.path.touch()
            unsent.pop_all()
        self._job, self.task, self.progress = (folder, replies), task, (0.0, "Starting")
        self._tell(folder.name)

    def poll(self, progress: Progress | None = None) -> Any:
        """The job's result, or None until it is ready. Raises the engine's error if it is refused."""
        if self._job is None or self.process is None:
            raise HandfulError("Handful was stopped before it had finished.")
        status = self.process.poll()
        for kind, content in self._job[1].receive():
            if kind == "progress":
                self.progress = content
                if progress:
                    progress(*content)
                continue
            self._forget_job()
            if kind == "error":
                raise content
            return content
        if status is None:
            return None
        assert self._crash_log
        self._crash_log.seek(0)
        library_error = crashed_library(self._crash_log.read().decode(errors="replace"))
        self.stop()
        if library_error:
            raise library_error
        if status == CANNOT_REPLY:
            raise HandfulError(f"Handful could not write its result in {gettempdir()}, so make room there.")
        raise HandfulError("Handful's worker process ended before it had finished, so try again.")

    def stop(self) -> None:
        """End the process, and with it any job."""
        if self.process:
            self.process.kill()
            self.process.wait()
        for file in filter(None, (*self._pipe, self._crash_log)):
            file.close()
        self.process, self._pipe, self._crash_log = None, (), None
        self._forget_job()

    def _tell(self, message: Any) -> None:
        self._pipe[1].write(json.dumps(message).encode() + b"\n")

    def _forget_job(self) -> None:
        if self._job:
            self._job[0].cleanup()
        self._job = self.task = None


def _inheritance() -> tuple[object, ...]:
    """The working folder and environment that a new process would get. Scripts may change them between calls."""
    return Path().stat().st_ino, dict(os.environ)


WORKER = Worker()
