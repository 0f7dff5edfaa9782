"""What is done. Each finished row adds a line to a file, so that no way of stopping loses an earlier one."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...engine.errors import HandfulError
from ...engine.files import writing
from .jobs import RowJob, seen_from
from .outcome import RowOutcome

NAME = ".handful-batch.jsonl"
COMPANIONS = {".gltf": ".bin", ".obj": ".mtl"}  # files of the same name that are part of a mesh


class Ledger:
    """The record of finished rows. Files are known by their contents, so a batch can be moved or copied."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._receipts: dict[str, Any] = {}  # by output
        self._inputs: dict[Path, str] = {}  # as they were before any row ran
        self._buffers = cache(_buffers)
        for line in self.path.read_bytes().splitlines() if self.path.is_file() else []:
            with suppress(ValueError, TypeError):  # a line that was cut short
                self._receipts |= json.loads(line)

    def earlier(self, job: RowJob) -> RowOutcome | None:
        """Return what an earlier run made of a job, or None if it has to be run."""
        asked, receipt = self._asked(job), self._receipts.get(self._key(job))
        if not receipt:
            return None
        output, written = job.outputs[0], [_digest(path) for path in job.outputs]
        # An output appears only once it is whole, so a change to one that other programs can save is the user's work.
        if output.suffix.lower() != ".npz" and written[0] not in ("", receipt["written"][0]):
            status = "skipped" if asked == receipt["asked"] else "failed"
            message = f"{output.name} was edited after it was made, and is kept: move it away, or use --again."
            return RowOutcome(status, message)
        if (asked, written) == (receipt["asked"], receipt["written"]):
            return RowOutcome("skipped", **receipt["outcome"])
        return None

    def begin(self, job: RowJob) -> None:
        self._asked(job)
        if self._receipts.get(self._key(job)):
            self._add(job, None)

    def finish(self, job: RowJob, outcome: RowOutcome) -> None:
        written = [_digest(path) for path in job.outputs]
        if not all(written):
            raise HandfulError(f"A worker wrote {job.outputs[0]}, but it is not here: workers must see the same files.")
        told = {"message": outcome.message, "facts": outcome.facts, "seconds": outcome.seconds}
        self._add(job, {"asked": self._asked(job), "written": written, "outcome": told})

    def _key(self, job: RowJob) -> str:
        folder, output = self.path.parent, job.outputs[0]
        return seen_from(folder, output) if output.is_relative_to(folder) else f"../{seen_from(folder.parent, output)}"

    def _asked(self, job: RowJob) -> list[str]:
        suffix = COMPANIONS.get(job.subject.suffix.lower())
        inputs = [*job.inputs, *([job.subject.with_suffix(suffix)] if suffix else [])]
        inputs += [path for path in self._buffers(job.subject) if path not in inputs]
        self._inputs |= {path: _digest(path) for path in inputs if path not in self._inputs}
        return [job.command, job.settings, *(self._inputs[path] for path in inputs)]

    def _add(self, job: RowJob, receipt: dict[str, Any] | None) -> None:
        with writing(self.path), self.path.open("ab") as file:
            file.write(b"\n" + json.dumps({self._key(job): receipt}).encode())


def _buffers(mesh: Path) -> list[Path]:
    """Return the files that hold a .gltf's geometry. A damaged one has none; its row says what is wrong."""
    if mesh.suffix.lower() == ".gltf" and mesh.is_file():
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            uris = [buffer["uri"] for buffer in json.loads(mesh.read_bytes())["buffers"]]
            return [mesh.parent / unquote(uri) for uri in uris if not uri.startswith("data:")]
    return []


def _digest(path: Path) -> str:
    """Return a hash of a file, or of a folder's listing. It is "" for a file that is missing, empty or unreadable."""
    with suppress(OSError):
        if path.is_dir():
            files = sorted(file for pattern in ("*", "*/*.pkl") for file in path.glob(pattern) if file.is_file())
            listing = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
            return hashlib.sha256(ascii(listing).encode()).hexdigest()
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
