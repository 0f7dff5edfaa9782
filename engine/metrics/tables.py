"""Rows of figures as aligned text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

Row = dict[str, Any]


def aligned_table(rows: Sequence[Row], label: str, title: str, columns: Mapping[str, tuple[str, str]]) -> str:
    """Return each row's `label` under `title`, then the columns, given as key: (heading, format). A gap is "-"."""
    names = [title, *(row[label] for row in rows)]
    texts = [[name.ljust(max(map(len, names))) for name in names]]
    for key, (heading, style) in columns.items():
        cells = [heading, *("-" if row.get(key) is None else format(row[key], style) for row in rows)]
        texts.append([cell.rjust(max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(line) for line in zip(*texts))
