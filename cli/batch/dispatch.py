"""A batch from start to end: read the table, leave out what is done, and deal the rest to the workers."""

from __future__ import annotations

import argparse
import sys
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from ...engine.errors import HandfulError
from ...engine.files import discard_unfinished, writing
from ...engine.formats import listed
from .cells import COMMANDS, known_columns
from .cluster import ClusterPool
from .jobs import Layout, RowJob, plan
from .ledger import Ledger
from .outcome import RowOutcome
from .pool import LocalPool, Pool
from .results import ProgressLine, Results
from .sheet import read_sheet

GLANCE = 0.25  # seconds; on Windows, Ctrl-C does not end a wait


def run_batch(arguments: argparse.Namespace) -> dict[str, Any]:
    layout = Layout.of(arguments)
    _check_format(layout.suffix)
    sheet = read_sheet(arguments.jobs, arguments.encoding)
    _note_unknown(sheet.columns)
    entries, ledger = plan(sheet, layout), Ledger(layout.folder)
    jobs = dict.fromkeys(entry.job for entry in entries if entry.job)
    outcomes = {job: outcome for job in jobs if (outcome := _settled(job, ledger, arguments.again))}
    results = Results(entries, outcomes, layout, sheet.delimiter)
    if not arguments.dry_run:
        with writing(layout.folder):
            layout.folder.mkdir(parents=True, exist_ok=True)
        try:
            _run_jobs([job for job in jobs if job not in outcomes], arguments, ledger, outcomes, results)
        except KeyboardInterrupt:
            print("Stopped. The same command goes on from here.", file=sys.stderr)
            raise
        finally:
            results.save()
    return results.describe(saved=not arguments.dry_run)


def _check_format(suffix: str) -> None:
    formats = dict.fromkeys(name[1:] for command in COMMANDS.values() for name in command.OUTPUT_FORMATS)
    if suffix[1:] not in formats:
        raise HandfulError(f"The format must be {listed(formats, 'or')}, not {suffix[1:]!r}.")


def _note_unknown(columns: list[str]) -> None:
    known = known_columns()
    for column in (column for column in columns if column not in known):
        meant = "".join(f" Did you mean {name}?" for name in get_close_matches(column, known, 1, 0.7))
        print(f"Note: column {column} is no option, so it is ignored.{meant}", file=sys.stderr)


def _settled(job: RowJob, ledger: Ledger, again: bool) -> RowOutcome | None:
    """Return the outcome of a job that needs no worker, or else None."""
    try:
        if not job.subject.is_file():
            return RowOutcome("failed", f"There is no file at {job.subject}.")
    except OSError as error:
        return RowOutcome("failed", f"Cannot read {job.subject}: {error.strerror}.")
    return None if again else ledger.earlier(job)


def _run_jobs(
    jobs: list[RowJob],
    arguments: argparse.Namespace,
    ledger: Ledger,
    outcomes: dict[RowJob, RowOutcome],
    results: Results,
) -> None:
    if not jobs:
        return
    discard_unfinished(path for job in jobs for path in job.outputs)
    limits = (arguments.timeout, arguments.verbose)
    pool = ClusterPool(arguments.scheduler, *limits) if arguments.scheduler else LocalPool(arguments.workers, *limits)
    progress = ProgressLine(len(jobs), results)
    with closing(pool):
        progress.show()
        try:
            for job, outcome in _deal(Backlog(jobs), pool, ledger):
                if outcome.status == "done":
                    ledger.finish(job, outcome)
                outcomes[job] = outcome
                progress.count(outcome)
        finally:
            progress.clear()


def _deal(backlog: Backlog, pool: Pool, ledger: Ledger) -> Iterator[tuple[RowJob, RowOutcome]]:
    """Yield each job as it ends. A worker holds one row at a time, so that no other is lost with it."""
    running: dict[Hashable, tuple[RowJob, Any]] = {}
    ended: SimpleQueue[Hashable] = SimpleQueue()
    while backlog or running:
        for lane in pool.lanes():
            if backlog and lane not in running:
                ledger.begin(job := backlog.take(lane))
                running[lane] = job, pool.submit(lane, job)
                running[lane][1].add_done_callback(lambda _, lane=lane: ended.put(lane))
        try:
            job, future = running.pop(ended.get(timeout=GLANCE))
        except Empty:
            continue
        yield job, pool.outcome(future)


class Backlog:
    """The rows that wait. A worker keeps to the mesh that it has measured, and shares one only when none is free."""

    def __init__(self, jobs: Iterable[RowJob]) -> None:
        self._jobs: dict[Path, deque[RowJob]] = {}
        for job in jobs:
            self._jobs.setdefault(job.subject, deque()).append(job)
        self._untouched = deque(self._jobs)
        self._subjects: dict[Hashable, Path] = {}

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def take(self, lane: Hashable) -> RowJob:
        if self._subjects.get(lane) not in self._jobs:
            self._subjects[lane] = self._untouched.popleft() if self._untouched else self._longest()
        subject = self._subjects[lane]
        job = self._jobs[subject].popleft()
        if not self._jobs[subject]:
            del self._jobs[subject]
        return job

    def _longest(self) -> Path:
        return max(self._jobs, key=lambda subject: len(self._jobs[subject]))
