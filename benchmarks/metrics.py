"""LatentHOI's seven metrics on the action pairs: raw samples, the default, the scripted source, and the baseline.

    python benchmarks/metrics.py MESH_FOLDER CATEGORIES_CSV [--baseline DIR] [--models DIR] [--json FILE]

The baseline's folder is what `handful train --baseline` exports: diffusion on raw poses, with no VAE.
"""

from __future__ import annotations

import json
from pathlib import Path

from harness.command import case_parser, chosen_cases
from harness.pairs import as_pair, cases_of

from handful.engine.metrics.motion_table import clip_row, format_table, source_rows
from handful.engine.metrics.motion_trials import run_trials


def main() -> None:
    parser = case_parser(__doc__)
    parser.add_argument("--models", type=Path, metavar="DIR", help="default: the bundled ones")
    parser.add_argument("--baseline", type=Path, metavar="DIR")
    options = parser.parse_args()
    pairs = [as_pair(case) for case in chosen_cases(parser, options, cases_of)]
    trials = list(run_trials(pairs, ("raw", "auto", "scripted"), options.takes, options.models))
    cleaned = [trial for trial in trials if trial.source == "auto" and trial.clip and trial.clip.made_by == "learned"]
    rows = [*source_rows(trials), *(row | {"source": "auto, its learned clips"} for row in source_rows(cleaned))]
    if options.baseline:
        others = list(run_trials(pairs, ("raw", "auto"), options.takes, options.baseline))
        rows += [row | {"source": f"no VAE, {row['source']}"} for row in source_rows(others)]
    if options.json:
        options.json.write_text(json.dumps({"table": rows, "clips": list(map(clip_row, trials))}, indent=1) + "\n")
    print(format_table(rows))


if __name__ == "__main__":
    main()
