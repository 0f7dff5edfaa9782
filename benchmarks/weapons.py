"""Take up and use pistols, rifles, swords, bats, torches and brooms that lie on a table, and judge the grip.

    python benchmarks/weapons.py WEAPON_FOLDER [--characters FOLDER] [--seeds 0:2] [--only TEXT] [--processes N]
        [--sheets DIR] [--json FILE]

The folder has meshes in metres and a weapons.csv, with the columns file, kind, grip_from, grip_to and forward. The grip
runs from the little finger's end to the thumb's. Each seed takes every mesh, at a yaw and with a prompt of its own.

The fault "grip" means that no hand ends with its touch centred within 4 cm of the grip, its thumb towards the right end
and, on a gun, its wrist behind. A clip is clean if it also has no fault that Handful reports, and is within the limits
of benchmarks/shots.py, but that the weapon may go 25 m/s. A refusal is a miss.
"""

from __future__ import annotations

from pathlib import Path

from harness.command import workbench
from harness.series import run_series, series_options, series_parser
from harness.shots.cast import bundled_actor, import_cast
from harness.weapons.layout import draw_drill, read_weapons
from harness.weapons.trial import run_trial


def main() -> None:
    parser = series_parser(__doc__, range(2))
    parser.add_argument("weapons", type=Path, help="folder of meshes, with their weapons.csv")
    parser.add_argument("--characters", type=Path, metavar="FOLDER", help="rigged files; without it, floating hands")
    options = series_options(parser)
    with workbench() as (folder, say):
        cast = [*(import_cast(options.characters, folder) if options.characters else ()), bundled_actor(folder)]
        weapons = read_weapons(options.weapons)
        drills = [draw_drill(each, seed, cast, not options.characters) for seed in options.seeds for each in weapons]
        run_series(options, drills, run_trial, say)


if __name__ == "__main__":
    main()
