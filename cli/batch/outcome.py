"""How a row ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

STATUSES = ("done", "skipped", "failed", "waiting")


@dataclass(frozen=True)
class RowOutcome:
    status: str
    message: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # for the results table
    seconds: float | None = None
