"""Drop, toss, throw and catch varied props, with floating hands or with characters, and judge each flight.

    python benchmarks/throws.py MESH_FOLDER CATEGORIES_CSV [--characters FOLDER] [--seeds 0:60]
        [--only TEXT] [--processes N] [--sheets DIR] [--json FILE]

Seeds take ten kinds in turn: a drop, and one into a basket; a toss into a bin, and onto a crate; a throw at a wall or
a crate, and into a bin; a drop and a second pick-up; and a catch by the same hand, the other hand and a partner.
Floating hands have no partner, and catch with both hands instead. Seeds 0 to 59 are the reported set; tune on others.

A throw is clean if it reaches its goal, is within the limits of benchmarks/shots.py, and meets these. They are read
from Blender's evaluated meshes and bones. A refusal is a miss.

    1.35 m/s²       between gravity and the acceleration of the prop's centre, in every frame of free flight
    0.3 m/s + 15%   of a sudden change in the prop's velocity at the release
    70%             of the prop's speed at the release, that the hand has
    2 cm            that a caught prop goes on, as the hand gives

Within four frames of a release or a catch, only the wrist must be smooth, and a hand may go 16 m/s. A prop that hits
its target must be seen to touch it on some frame.
"""

from __future__ import annotations

from pathlib import Path

from harness.command import workbench
from harness.props import categorised
from harness.series import add_prop_arguments, run_series, series_options, series_parser
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import read_item
from harness.throws.layout import draw_throw, is_throwable
from harness.throws.trial import run_trial


def main() -> None:
    parser = series_parser(__doc__, range(60))
    add_prop_arguments(parser)
    parser.add_argument("--characters", type=Path, metavar="FOLDER", help="rigged files; without it, floating hands")
    options = series_options(parser)
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        if not (items := list(filter(is_throwable, items))):
            raise SystemExit(f"{options.meshes} has no prop for one hand")
        cast = [*(import_cast(options.characters, folder) if options.characters else ()), bundled_actor(folder)]
        if options.characters and len(cast) < 2:
            raise SystemExit(f"{options.characters} has no character, and a throw to a partner takes two")
        throws = [draw_throw(seed, items, cast, floating=not options.characters) for seed in options.seeds]
        run_series(options, throws, run_trial, say)


if __name__ == "__main__":
    main()
