"""The rows of photo trials, averaged into one table."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import Any

Row = dict[str, Any]

# Each column's key, with its heading and its format.
COLUMNS = {
    "views": ("Views", "d"),
    "f5": ("F-5", ".3f"),
    "f10": ("F-10", ".3f"),
    "chamfer_cm2": ("Chamfer cm2", ".2f"),
    "centroid_mm": ("Centroid mm", ".1f"),
    "hand_before_f2": ("Hand F-2", ".3f"),
    "hand_after_f2": ("refined", ".3f"),
    "hand_before_f5": ("Hand F-5", ".3f"),
    "hand_after_f5": ("refined", ".3f"),
}


def mean_rows(rows: Sequence[Row]) -> list[Row]:
    """One for each kind of row, with the means of the figures that it has."""
    groups = {name: [row for row in rows if row["row"] == name] for name in dict.fromkeys(row["row"] for row in rows)}
    return [
        {
            "row": name,
            "views": len(group),
            **{key: fmean(row[key] for row in group) for key in COLUMNS if key in group[0]},
        }
        for name, group in groups.items()
    ]


def format_table(rows: Sequence[Row]) -> str:
    """The rows of `mean_rows` as aligned text."""
    names = ["", *(row["row"] for row in rows)]
    columns = [[name.ljust(max(map(len, names))) for name in names]]
    for key, (heading, style) in COLUMNS.items():
        cells = [heading, *(format(row[key], style) if key in row else "-" for row in rows)]
        columns.append([cell.rjust(max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(line) for line in zip(*columns))
