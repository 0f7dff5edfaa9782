"""Touch props and furniture without a grasp, with floating hands and with characters, and judge what Blender evaluates.

    python benchmarks/touches.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 0:60]
        [--only TEXT] [--processes N] [--sheets DIR] [--json FILE]

Seeds take the 20 kinds in turn. Half are done by floating hands, and half by one of the folder's characters or the
bundled body. Furniture, buttons, switches and keyboards are procedural, with no joint stated. Seeds 0 to 59 are the
reported set; tune on others.

A touch is clean if the product reports no fault, nothing is beyond the limits of benchmarks/shots.py, nothing moves
that should not, and it reaches its goal. A refusal is a miss. Skin within 3 mm touches.

    tap, knock, pat    so many separate touches, by the hand that is named
    press              likewise; a button sinks 1 mm each time and returns; a held press lasts its seconds to 0.2 s
    flip               the switch ends 6 mm from where it was
    wipe, feel, lean   0.8 s on the surface; a wiping wrist travels 3 cm, and a leaning head comes 6 cm nearer
    shove              it ends within 1 cm of its place or 4 cm of its target, and moves only under a hand
    point              for 0.8 s the index finger's line passes within 3 degrees of the thing
    type               the keys that sink, or are touched, spell the text, with shift down for its capitals
"""

from __future__ import annotations

from harness.command import workbench
from harness.props import categorised
from harness.series import add_character_argument, add_prop_arguments, run_series, series_options, series_parser
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import LARGEST, read_item
from harness.touches.layout import draw_touch
from harness.touches.trial import run_trial


def main() -> None:
    parser = series_parser(__doc__, range(60))
    add_prop_arguments(parser)
    add_character_argument(parser)
    options = series_options(parser)
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        items = [item for item in items if item.size.max() < LARGEST]
        if len({item.noun for item in items}) < 2:
            raise SystemExit(f"{options.meshes} needs table-top props of at least two categories")
        cast = [*import_cast(options.characters, folder), bundled_actor(folder)]
        run_series(options, [draw_touch(seed, items, cast) for seed in options.seeds], run_trial, say)


if __name__ == "__main__":
    main()
