"""Trials as rows of plain values: one for each clip, and a table with one for each source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from statistics import fmean, median

from ..arrays import Array
from .motion_diversity import overall_diversity, sample_diversity
from .motion_pairs import Pair
from .motion_scores import MotionScores
from .motion_trials import Trial
from .tables import Row, aligned_table

# Each column's key, with its heading and its format.
COLUMNS = {
    "clips": ("Clips", "d"),
    "refusals": ("Refused", "d"),
    "learned_pct": ("Learned %", ".0f"),
    "clean_pct": ("Clean %", ".0f"),
    "iv_cm3": ("IV cm3", ".2f"),
    "id_mm": ("ID mm", ".1f"),
    "cr_pct": ("CR %", ".2f"),
    "ivu": ("IVU", ".3f"),
    "phy_pct": ("Phy %", ".1f"),
    "sd_m": ("SD m", ".3f"),
    "od_m": ("OD m", ".3f"),
    "deepest_mm": ("Deepest mm", ".1f"),
    "seconds": ("Seconds", ".2f"),
}
CLEANUP_COLUMNS = {
    "cleanup_wrist_mm": ("Wrist mm", ".1f"),
    "cleanup_prop_mm": ("Prop mm", ".1f"),
    "cleanup_fingers_deg": ("Fingers deg", ".1f"),
}


def clip_row(trial: Trial) -> Row:
    asked = {**asdict(trial.pair), "mesh": str(trial.pair.mesh), "source": trial.source, "seed": trial.seed}
    if (clip := trial.clip) is None:
        return {**asked, "refusal": trial.refusal}
    made = {"made_by": clip.made_by, "seconds": clip.seconds, "check": asdict(clip.check)}
    return {**asked, "refusal": None, **made, **asdict(clip.scores)}


def source_rows(trials: Sequence[Trial]) -> list[Row]:
    """Return a row for each source, with the keys of COLUMNS and CLEANUP_COLUMNS. A figure with no clip is None."""
    sources = dict.fromkeys(trial.source for trial in trials)
    return [{"source": source, **_summed_up([each for each in trials if each.source == source])} for source in sources]


def format_table(rows: Sequence[Row]) -> str:
    """Return the rows of `source_rows` as aligned text. A clean-up column is left out if it is empty."""
    cleanup = {key: column for key, column in CLEANUP_COLUMNS.items() if any(row[key] is not None for row in rows)}
    return aligned_table(rows, "source", "Source", COLUMNS | cleanup)


def _summed_up(trials: Sequence[Trial]) -> Row:
    clips = [trial.clip for trial in trials if trial.clip]
    learned = [clip for clip in clips if clip.made_by == "learned"]
    takes: dict[Pair, list[Array]] = defaultdict(list)
    for trial in trials:
        takes[trial.pair] += [trial.clip.vector] if trial.clip else []
    scores = [field.name for field in fields(MotionScores)]
    return {
        "clips": len(clips),
        "refusals": len(trials) - len(clips),
        "learned_pct": _over(fmean, (100 * (clip.made_by == "learned") for clip in clips)),
        "clean_pct": _over(fmean, (100 * (not clip.check.faults) for clip in clips)),
        **{score: _over(fmean, (getattr(clip.scores, score) for clip in clips)) for score in scores},
        "sd_m": sample_diversity(takes.values()),
        "od_m": overall_diversity([clip.vector for clip in clips]),
        "seconds": _over(median, (clip.seconds for clip in clips)),
        **{key: _over(median, (clip.check.figures.get(key) for clip in learned)) for key in CLEANUP_COLUMNS},
    }


def _over(average: Callable[[list[float]], float], values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return float(average(present)) if present else None
