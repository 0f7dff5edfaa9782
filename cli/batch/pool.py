"""Workers on this machine. Python's own pool will not do: one death breaks all of it, and it cannot end a hung task."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from ...addon.worker.client import APART
from ...engine.files import discard_unfinished
from .jobs import Job
from .launch import launch, tell
from .outcome import Outcome
from .worker import REPLY

PIPED: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
LONGEST_TIMEOUT = 20 * 24 * 3600.0  # seconds; a timer on Windows holds little more
LEAVING = 2.0  # seconds that an idle worker gets to end by itself


class Pool(Protocol):
    """A lane is a place for one row at a time."""

    def lanes(self) -> Sequence[Hashable]: ...

    def submit(self, lane: Any, job: Job) -> Any: ...

    def outcome(self, future: Any) -> Outcome: ...

    def close(self) -> None: ...


class Worker:
    """A process that stays from row to row, since it remembers the props that it has seen, and is replaced if lost."""

    def __init__(self, timeout: float, verbose: bool) -> None:
        self._timeout, self._verbose = min(timeout, LONGEST_TIMEOUT), verbose
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch: TemporaryDirectory[str] | None = None
        self._starting = threading.Lock()
        self._dismissed = self._overdue = self._working = False

    def perform(self, job: Job) -> Outcome:
        timer, self._overdue = threading.Timer(self._timeout, self._time_out), False
        timer.start()
        try:
            reply, last_words = self._ask(job)
        except OSError as error:
            reply, last_words = None, str(error)
        finally:
            timer.cancel()
            timer.join()
            self._working = False
        status = self.stop() if self._overdue or not reply else 0
        if reply:
            return reply
        discard_unfinished(job.outputs)
        if self._overdue:
            return Outcome("failed", f"It was stopped after {self._timeout:g} seconds; --timeout allows more.")
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return Outcome("failed", f"Its worker {how}{f' after printing {last_words!r}' if last_words else ''}.")

    def dismiss(self) -> None:
        """From any thread: end the row in hand, and start no other."""
        with self._starting:
            self._dismissed = True
            if (process := self._process) and process.stdin and not self._working:
                with suppress(OSError, subprocess.TimeoutExpired):  # so that a Blender first stops its own worker
                    process.stdin.close()
                    process.wait(LEAVING)
            self._kill()

    def stop(self) -> int:
        """Release the process and its files. Returns its exit status."""
        self._kill()
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # closes the pipes, and waits
                pass
        if self._scratch:
            self._scratch.cleanup()
        return process.wait() if process else 1

    def _ask(self, job: Job) -> tuple[Outcome | None, str]:
        process, last_words = self._running(), ""
        assert process.stdout
        tell(process, [job.command, job.arguments, [str(path) for path in job.outputs]])
        for line in (line.decode(errors="replace").strip() for line in process.stdout):
            if line.startswith(REPLY) and line.endswith("}"):
                return Outcome(**json.loads(line.removeprefix(REPLY))), ""
            if line and self._verbose:
                print(line, file=sys.stderr)
            last_words = line[:200] or last_words
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)  # for its own exit status
        return None, last_words

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._dismissed:
                raise InterruptedError
            self._working = True
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._scratch = TemporaryDirectory(prefix="handful-", ignore_cleanup_errors=True)
                limits = (self._timeout, self._verbose)
                self._process = launch(
                    "cli.batch.worker", self._scratch.name, *limits, one_thread=True, **PIPED, **APART
                )
            return self._process

    def _time_out(self) -> None:
        with self._starting:
            self._overdue = True
            self._kill()

    def _kill(self) -> None:
        if process := self._process:
            process.kill()


class LocalPool:
    def __init__(self, workers: int | None, timeout: float, verbose: bool) -> None:
        self._workers = [Worker(timeout, verbose) for _ in range(workers or cores())]
        self._threads = ThreadPoolExecutor(len(self._workers))

    def lanes(self) -> Sequence[Worker]:
        return self._workers

    def submit(self, lane: Worker, job: Job) -> Future[Outcome]:
        return self._threads.submit(lane.perform, job)

    def outcome(self, future: Future[Outcome]) -> Outcome:
        return future.result()

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()


def cores() -> int:
    """Those that this process may use, which a job scheduler can make fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
