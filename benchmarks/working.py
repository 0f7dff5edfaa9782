"""Open, close, pull and turn the parts of assemblies whose joints are not stated, and judge each clip.

    python benchmarks/working.py JOINTED_FOLDER [--characters FOLDER] [--errands] [--seeds 1000:1003]
        [--only TEXT] [--processes N] [--sheets DIR] [--json FILE]

The folder has glTF files and a joints.csv. Each seed takes every file, and one procedural assembly of each kind, at a
size, yaw and origins of its own. Seeds from 1000 on were kept out of tuning. With characters, one of the folder's
stands 0.7 to 1.5 m from the thing, unposed. `--errands` takes a knife out of a drawer and puts a can into a cupboard.

A clip passes if Handful reports no fault, it is within the limits of benchmarks/shots.py and benchmarks/reaches.py, and
all of these hold. They are read from Blender's evaluated objects. A refusal is a miss.

    the part stays within 1 mm of its true joint, moves only while a hand touches it, and nothing else moves
    "open" goes 70% of the way to its stop, or to a right angle; "halfway" goes 35% to 65% of the way
    an amount, and shutting, are right to 2 degrees or 3 mm
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.command import workbench
from harness.jointed.files import labels, load_assembly
from harness.jointed.procedural import assembly
from harness.series import run_series, series_options, series_parser
from harness.shots.cast import Actor, import_cast
from harness.working.cases import KINDS, Case, draw_case, draw_errand, with_true_ends, worked_parts
from harness.working.trial import run_trial

ERRANDS = ("drawers", "cabinet")


def cases(folder: Path, seeds: Sequence[int], errands: bool, cast: Sequence[Actor]) -> Iterator[Case]:
    files = (
        {}
        if errands
        else {path.stem: with_true_ends(load_assembly(path, joints)) for path, joints in labels(folder).items()}
    )
    for seed in seeds:
        if errands:
            yield from (draw_errand(kind, assembly(kind, seed, named=True, opened=0), seed, cast) for kind in ERRANDS)
            continue
        for title, subject in (files | {kind: assembly(kind, seed) for kind in KINDS}).items():
            if worked_parts(subject):
                yield draw_case(title, subject, seed, cast)


def main() -> None:
    parser = series_parser(__doc__, range(1000, 1003))
    parser.add_argument("jointed", type=Path, help="folder of .glb files, with their joints.csv")
    parser.add_argument("--characters", type=Path, metavar="FOLDER", help="rigged files; without it, floating hands")
    parser.add_argument("--errands", action="store_true", help="shots of three steps, in place of the others")
    options = series_options(parser)
    with workbench() as (folder, say):
        cast = import_cast(options.characters, folder) if options.characters else []
        run_series(options, list(cases(options.jointed, options.seeds, options.errands, cast)), run_trial, say)


if __name__ == "__main__":
    main()
