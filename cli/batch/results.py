"""Telling the user: the progress line, and the table of results."""

from __future__ import annotations

import shlex
import sys
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from ...engine.errors import HandfulError
from .jobs import Layout, PlannedRow, RowJob, seen_from
from .outcome import STATUSES, RowOutcome
from .sheet import write_sheet

COLUMNS = (
    *("line", "status", "message", "mesh", "photo", "prompt", "seed", "output", "preview"),
    *("reading", "source", "frames", "fps", "object_length", "time_s"),
)
TABLE_INTERVAL = 10.0  # seconds between two versions of the table, and between lines of progress in a log


class Results:
    def __init__(
        self, entries: list[PlannedRow], outcomes: Mapping[RowJob, RowOutcome], layout: Layout, delimiter: str
    ) -> None:
        self._entries, self._outcomes, self._layout = entries, outcomes, layout
        self._delimiter = ";" if delimiter == ";" else ","  # the two that a double click opens

    def rows(self) -> list[dict[str, Any]]:
        return [self._row(entry) for entry in self._entries]

    def save(self) -> None:
        rows = ([row[column] for column in COLUMNS] for row in self.rows())
        write_sheet(self._layout.results, COLUMNS, rows, self._delimiter)

    def describe(self, saved: bool) -> dict[str, Any]:
        rows = self.rows()
        counts = Counter(row["status"] for row in rows)
        table = str(self._layout.results) if saved else None
        return {"counts": {status: counts[status] for status in STATUSES}, "results": table, "rows": rows}

    def _row(self, entry: PlannedRow) -> dict[str, Any]:
        job, cells = entry.job, entry.row.cells
        outcome = self._outcomes.get(job, RowOutcome("waiting")) if job else RowOutcome("failed", entry.fault)
        made = job.outputs if job and outcome.status in ("done", "skipped") else ()
        return {
            **dict.fromkeys(COLUMNS),
            "line": entry.row.line,
            "status": outcome.status,
            "message": outcome.message,
            **{column: cells.get(column) for column in ("mesh", "photo", "prompt", "seed")},
            **{column: seen_from(self._layout.folder, path) for column, path in zip(("output", "preview"), made)},
            **outcome.facts,
            "time_s": outcome.seconds,
            "command": shlex.join(["handful", job.command, *job.arguments]) if job else None,
        }


class ProgressLine:
    """One line that is redrawn on a terminal, and a line now and then in a log. It also keeps the table fresh."""

    def __init__(self, total: int, results: Results) -> None:
        self._total, self._results = total, results
        self._ended = self._failed = 0
        self._started = self._next_table = time.monotonic()

    def count(self, outcome: RowOutcome) -> None:
        self._ended += 1
        self._failed += outcome.status == "failed"
        now = time.monotonic()
        if due := now >= self._next_table:
            with suppress(HandfulError):  # on Windows, while a spreadsheet has it open
                self._results.save()
            self._next_table = now + max(TABLE_INTERVAL, 20 * (time.monotonic() - now))
        if due or sys.stderr.isatty():
            self.show()

    def show(self) -> None:
        line = f"{self._ended} of {self._total} rows, {self._failed} failed"
        if self._ended:
            left = (time.monotonic() - self._started) * (self._total / self._ended - 1)
            line += f", {timedelta(seconds=round(left))} left"
        print(f"{line:60}\r" if sys.stderr.isatty() else f"{line}\n", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if sys.stderr.isatty():
            print(f"{'':60}\r", end="", file=sys.stderr, flush=True)
