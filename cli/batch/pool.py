"""Workers on this machine. Python's own pool will not do: one death breaks all of it, and it cannot end a hung task."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from ...addon.worker.client import Worker, WorkerLostError
from ...addon.worker.process import start_command
from ...engine.errors import HandfulError
from ...engine.files import discard_unfinished
from .jobs import RowJob
from .outcome import RowOutcome
from .worker import perform_row

POLL_SECONDS = 0.004  # adds about 2 ms to a row
LEAVING_SECONDS = 2.0  # in which an idle worker may end by itself, so that a Blender first stops its own worker
LAST_WORDS = 200  # characters of a lost worker's last line


class Pool(Protocol):
    """Where rows run. Each of its lanes takes one row at a time."""

    def lanes(self) -> Sequence[Hashable]: ...

    def submit(self, lane: Any, job: RowJob) -> Any: ...

    def outcome(self, future: Any) -> RowOutcome: ...

    def close(self) -> None: ...


class RowRunner:
    """Gives rows to one worker, within a time limit. A worker that is lost or stopped is replaced for the next row."""

    def __init__(self, timeout: float, verbose: bool) -> None:
        self._timeout, self._verbose = timeout, verbose
        self.dismissed = threading.Event()  # any thread may set it, to end the row in hand
        self._worker: Worker | None = None
        self._resources = ExitStack()
        self._last_words = ""

    def perform(self, job: RowJob) -> RowOutcome:
        try:
            return self._run(job)
        except WorkerLostError as lost:
            self._read_messages()
            how = f"was killed by signal {-lost.status}" if lost.status < 0 else f"ended with status {lost.status}"
            message = f"Its worker {how}{f' after printing {self._last_words!r}' if self._last_words else ''}."
        except HandfulError as error:
            message = str(error)
        except OSError as error:
            message = f"Its worker could not be started: {error}."
        self.stop()
        discard_unfinished(job.outputs)
        return RowOutcome("failed", message)

    def stop(self) -> None:
        """End the worker, and remove its files."""
        self._resources.close()
        self._worker = None

    def _run(self, job: RowJob) -> RowOutcome:
        worker = self._worker = self._worker or self._new_worker()
        deadline, self._last_words = time.monotonic() + self._timeout, ""
        worker.start("call", perform_row, {"job": job, "timeout": self._timeout, "verbose": self._verbose})
        while (outcome := worker.poll()) is None:
            if self.dismissed.wait(POLL_SECONDS):
                raise HandfulError("The batch was stopped.")
            if time.monotonic() > deadline:
                raise HandfulError(f"It was stopped after {self._timeout:g} seconds; --timeout allows more.")
            if self._verbose:
                self._read_messages()
        self._read_messages()
        return outcome

    def _new_worker(self) -> Worker:
        keep = self._resources.enter_context
        scratch = keep(TemporaryDirectory(prefix="handful-", ignore_cleanup_errors=True))
        log = Path(scratch, "stderr.log")
        stderr, self._messages = keep(log.open("wb")), keep(log.open("rb"))
        launch = partial(start_command, "cli.batch.worker", scratch, self._verbose, one_thread=True, stderr=stderr)
        worker = Worker(launch, scratch)
        self._resources.callback(worker.stop, LEAVING_SECONDS)
        return worker

    def _read_messages(self) -> None:
        """Take what the worker has written to standard error since the last call."""
        for line in filter(None, (line.decode(errors="replace").strip() for line in self._messages)):
            self._last_words = line[:LAST_WORDS]
            if self._verbose:
                print(line, file=sys.stderr)


class LocalPool:
    def __init__(self, workers: int | None, timeout: float, verbose: bool) -> None:
        self._runners = [RowRunner(timeout, verbose) for _ in range(workers or cores())]
        self._threads = ThreadPoolExecutor(len(self._runners))

    def lanes(self) -> Sequence[RowRunner]:
        return self._runners

    def submit(self, lane: RowRunner, job: RowJob) -> Future[RowOutcome]:
        return self._threads.submit(lane.perform, job)

    def outcome(self, future: Future[RowOutcome]) -> RowOutcome:
        return future.result()

    def close(self) -> None:
        for runner in self._runners:
            runner.dismissed.set()
        self._threads.shutdown()
        for runner in self._runners:
            runner.stop()


def cores() -> int:
    """Return how many cores this process may use, which a job scheduler can make fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
