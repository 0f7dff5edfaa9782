"""Make clips in each of the six manners, judge whether they are clean, and draw them for a judge who sees no labels.

    python benchmarks/manners.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 600:660]
        [--only TEXT] [--processes N] [--sheets DIR] [--key FILE] [--json FILE]

Seeds take the manners in turn. Each draws a prop for one hand, an action that suits it, and one of the folder's
characters or the bundled body; every fifth has floating hands. The prop is then put down in the same manner. Seeds 600
to 659 are the reported set; tune on others.

A clip is clean if it reaches its goals and is within the limits of benchmarks/shots.py, on Blender's evaluated meshes.
With --sheets each clip gets a picture under a name that gives nothing away: eight evenly spaced frames, over the speed
of the faster working wrist. The pages hold five each. Give the judge the pages alone, and keep the --key, which
has each name's manner. A refused clip has no picture, and counts as one that the judge missed.
"""

from __future__ import annotations

import json
from pathlib import Path

from harness.command import workbench
from harness.manners.layout import draw_performance
from harness.manners.picture import save_pages
from harness.manners.trial import run_trial
from harness.props import categorised
from harness.series import add_character_argument, add_prop_arguments, run_series, series_options, series_parser
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import read_item

LONGEST_PROP = 0.35  # metres


def main() -> None:
    parser = series_parser(__doc__, range(600, 660))
    add_prop_arguments(parser)
    add_character_argument(parser)
    parser.add_argument("--key", metavar="FILE", help="write each picture's manner here, as JSON")
    options = series_options(parser)
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        if not (items := [item for item in items if item.suits_one_hand and item.size.max() <= LONGEST_PROP]):
            raise SystemExit(f"{options.meshes} has no prop for one hand")
        cast = [*import_cast(options.characters, folder), bundled_actor(folder)]
        clips = [draw_performance(seed, items, cast) for seed in options.seeds]
        if options.key:
            key = dict(sorted((clip.name, clip.manner) for clip in clips))
            Path(options.key).write_text(json.dumps(key, indent=1) + "\n")
        run_series(options, clips, run_trial, say)
        if options.sheets:
            pictures = (options.sheets / f"{clip.name}.png" for clip in clips)
            save_pages([path for path in pictures if path.exists()], options.sheets)


if __name__ == "__main__":
    main()
