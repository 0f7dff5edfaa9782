"""What a command that makes files says of them."""

from __future__ import annotations

import argparse
from typing import Any

FILES = ("output", "preview")


def written(arguments: argparse.Namespace) -> dict[str, str | None]:
    return {name: str(path) if (path := getattr(arguments, name)) else None for name in FILES}


def closing_lines(result: dict[str, Any]) -> list[str]:
    return [
        *(f"Note: {note}" for note in result["notes"]),
        *(f"Wrote {result[name]}" for name in FILES if result[name]),
    ]
