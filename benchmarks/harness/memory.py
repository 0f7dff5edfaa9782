"""The memory of this process and its worker together, as Linux counts it."""

from __future__ import annotations

import os
from pathlib import Path

from handful.addon.worker.client import WORKER


def peak_megabytes() -> float:
    """Return the sum of the most that each has had resident."""
    return _megabytes("VmHWM")


def resident_megabytes() -> float:
    return _megabytes("VmRSS")


def _megabytes(entry: str) -> float:
    processes = [os.getpid(), *([WORKER.process.pid] if WORKER.process else [])]
    lines = (line for process in processes for line in Path(f"/proc/{process}/status").read_text("utf-8").splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{entry}:")) * 1024 / 1e6
