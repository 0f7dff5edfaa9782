"""Have characters pick props up from the floor, a high shelf and a table up to 3 m away, and judge their legs.

    python benchmarks/reaches.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 200:260]
        [--only TEXT] [--processes N] [--sheets DIR] [--json FILE]

Seeds take the three kinds in turn, and each kind takes the folder's characters and the bundled body in turn. The
character is unposed, and only the prop is selected. Half of the tables have a crate in the way, and a fifth of the
scenes have no mesh for the floor. Seeds 200 to 259 are the reported set; tune on others.

A pick-up is clean if the prop rises 3 cm in a hand, it is within the limits of benchmarks/shots.py, and nothing is
beyond these. They are read from Blender's evaluated meshes and bones. A refusal is a miss.

    5 mm    of slide by the part of a sole that is on the floor; a heel may lift, and a foot may step
    10 mm   the centre of mass outside the soles that are on the floor, or around a step, outside the feet's places
    10 mm   the body in furniture or in the floor, or the prop in a leg
    20 mm   a shin in the other, or an arm in a shin
    2 mm    a leg's joint from a smooth path through five frames

One foot must always be on the floor.
"""

from __future__ import annotations

from harness.command import workbench
from harness.props import categorised
from harness.reaches.layout import draw_reach, is_easy_to_hold
from harness.reaches.trial import run_trial
from harness.series import add_character_argument, add_prop_arguments, run_series, series_options, series_parser
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import read_item


def main() -> None:
    parser = series_parser(__doc__, range(200, 260))
    add_prop_arguments(parser)
    add_character_argument(parser)
    options = series_options(parser)
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        if not (items := list(filter(is_easy_to_hold, items))):
            raise SystemExit(f"{options.meshes} has no prop for one hand")
        cast = [*import_cast(options.characters, folder), bundled_actor(folder)]
        run_series(options, [draw_reach(seed, items, cast) for seed in options.seeds], run_trial, say)


if __name__ == "__main__":
    main()
