"""The side that sends jobs to a worker: Blender's, or a batch's. No call here waits for a job."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import IO, TYPE_CHECKING, Any, Literal

from ...engine.errors import HandfulError
from ...engine.files import writing
from ...engine.libraries import crashed_library
from .mailbox import CANNOT_REPLY, Mailbox
from .process import APART, ChildProcess, start_engine

if TYPE_CHECKING:
    from ...engine.request import Progress, Request
    from ...engine.scene.mesh import Subject

SET_ON_IMPORT = "KMP_DUPLICATE_LIB_OK"  # by threadpoolctl, here after the worker has started, and in the worker too

Task = Literal["animate", "grasps", "snap", "reconstruct", "propose", "download", "sheet", "thumbnails", "call"]


class WorkerLostError(HandfulError):
    """The worker's process ended in the middle of a job."""

    def __init__(self, status: int) -> None:
        super().__init__("Handful's worker process ended before it had finished, so try again.")
        self.status = status  # as Popen gives it


class Worker:
    """Runs one job at a time in a process, which is kept because the engine remembers the props that it has seen."""

    def __init__(self, launch: Callable[..., ChildProcess] = start_engine, scratch: str | None = None) -> None:
        """Prepare a worker, without starting it.

        `launch` takes Popen's options. Each job gets a folder in `scratch`, or else in the temporary folder.
        """
        self._launch, self._scratch = launch, scratch
        self.process: ChildProcess | None = None
        self.progress = (0.0, "")  # the share done, and what is being done
        self.task: Task | None = None  # that of the job in hand
        self._job: tuple[TemporaryDirectory[str], Mailbox] | None = None
        self._crash_log: IO[bytes] | None = None  # the process's output
        self._inherited: tuple[object, ...] = ()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def warm(self) -> None:
        """Start the process, so that it has loaded the engine by the time of the first job."""
        if self.process is None:
            self.stop()
            self._crash_log, self._inherited = TemporaryFile(), _inheritance()  # noqa: SIM115
            self.process = self._launch(stdout=self._crash_log, **APART)

    def submit(self, subject: Subject, request: Request) -> None:
        self.start("animate", subject, request)

    def start(self, task: Task, *arguments: Any) -> None:
        if self.process and (self.process.poll() is not None or self._inherited != _inheritance()):
            self.stop()
        with writing(Path(gettempdir())), ExitStack() as unsent:
            self.warm()
            folder = TemporaryDirectory(prefix="handful-", dir=self._scratch, ignore_cleanup_errors=True)
            unsent.callback(folder.cleanup)
            Mailbox(Path(folder.name, "job")).send((task, arguments))
            replies = Mailbox(Path(folder.name, "replies"))
            replies.path.touch()
            unsent.pop_all()
        self._job, self.task, self.progress = (folder, replies), task, (0.0, "Starting")
        assert self.process
        self.process.tell(folder.name)

    def poll(self, progress: Progress | None = None) -> Any:
        """Return the job's result, or None until it is ready. Raises the engine's error if it is refused."""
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
        raise WorkerLostError(status)

    def stop(self, patience: float = 0.0) -> None:
        """End the process, and with it any job. An idle one first has `patience` seconds to end by itself."""
        if self.process:
            if patience and not self.busy:
                self.process.close_input()
                with suppress(subprocess.TimeoutExpired):
                    self.process.wait(patience)
            self.process.kill()
            self.process.wait()
            self.process.close_input()
        if self._crash_log:
            self._crash_log.close()
        self.process, self._crash_log = None, None
        self._forget_job()

    def _forget_job(self) -> None:
        if self._job:
            self._job[0].cleanup()
        self._job = self.task = None


def _inheritance() -> tuple[object, ...]:
    """Return the working folder and environment that a new process would get. Scripts may change them between calls."""
    return Path().stat().st_ino, {name: value for name, value in os.environ.items() if name != SET_ON_IMPORT}


WORKER = Worker()
