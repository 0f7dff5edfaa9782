"""Rows, and the training corpus, on a Dask cluster."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from ...engine.errors import HandfulError
from .jobs import RowJob
from .outcome import RowOutcome
from .pool import RowRunner

PATIENCE = 120.0  # seconds for which a cluster may have no workers
CONNECTING = 10.0  # seconds
IDLE = 5.0  # seconds without a row, after which a Dask worker ends the process that it ran them in

Lane = tuple[str, int]  # a Dask worker's address, and one of its threads
_resting: dict[object, tuple[RowRunner, threading.Timer]] = {}  # on a Dask worker


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise HandfulError('--scheduler needs Dask: run pip install ".[cluster]" in a clone of Handful.') from error
    try:
        return Client(address, timeout=CONNECTING)
    except (OSError, ValueError) as error:
        raise HandfulError(f"No Dask scheduler answers at {address}.") from error


@contextmanager
def training_on(address: str) -> Iterator[None]:
    """Send all of joblib's work, which is the corpus and the examples that are made from it, to the cluster."""
    try:
        from joblib import parallel_config
    except ModuleNotFoundError as error:
        raise HandfulError('Training needs joblib: run pip install ".[train]" in a clone of Handful.') from error
    with connect(address) as client:
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError as error:
            raise _no_workers() from error
        with parallel_config(backend="dask"):
            yield


class ClusterPool:
    """Each row runs in a child of its Dask worker, so that it can be timed out, crash, and use bpy, as it can here."""

    def __init__(self, address: str, timeout: float, verbose: bool) -> None:
        self._client, self._limits = connect(address), (timeout, verbose)
        self._staffed = time.monotonic()  # when it last had a worker

    def lanes(self) -> Sequence[Lane]:
        try:
            threads = self._client.nthreads()
        except Exception as error:  # which one depends on how far the client has got with closing
            raise _scheduler_lost() from error
        if threads:
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > PATIENCE:
            raise _no_workers()
        return [(address, number) for address, count in threads.items() for number in range(count)]

    def submit(self, lane: Lane, job: RowJob) -> Any:
        placing = {"workers": [lane[0]], "allow_other_workers": True}
        return self._client.submit(_perform, lane[1], job, *self._limits, pure=False, **placing)

    def outcome(self, future: Any) -> RowOutcome:
        try:
            return future.result()
        except CancelledError as error:
            raise _scheduler_lost() from error
        except Exception as error:  # Dask raises here whatever befell the task, or the workers that tried it
            return RowOutcome("failed", f"The cluster could not run it ({type(error).__name__}: {str(error)[:200]}).")

    def close(self) -> None:
        self._client.close()


def _no_workers() -> HandfulError:
    return HandfulError(f"The cluster has had no workers for {PATIENCE:g} seconds, so add some and run this again.")


def _scheduler_lost() -> HandfulError:
    return HandfulError("The Dask scheduler went away, so start it and run this again to go on.")


def _perform(thread: int, job: RowJob, timeout: float, verbose: bool) -> RowOutcome:
    """Runs on a Dask worker."""
    key = (thread, timeout, verbose)
    worker = _wake(key) or RowRunner(timeout, verbose)
    outcome = worker.perform(job)
    timer = threading.Timer(IDLE, _retire, [key])
    timer.daemon = True
    _retire(key)  # any other that was started meanwhile, for a row that Dask moved here
    _resting[key] = worker, timer
    timer.start()
    return outcome


def _wake(key: object) -> RowRunner | None:
    worker, timer = _resting.pop(key, (None, None))
    if timer:
        timer.cancel()
    return worker


def _retire(key: object) -> None:
    if worker := _wake(key):
        worker.stop()
