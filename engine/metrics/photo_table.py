"""The rows of photo trials, averaged into one table."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from .tables import Row, aligned_table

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
    """Return one row for each kind of row, with the means of the figures that it has."""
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
    """Return the rows of `mean_rows` as aligned text."""
    return aligned_table(rows, "row", "", COLUMNS)
