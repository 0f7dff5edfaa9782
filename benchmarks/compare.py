"""Film 20 actions on some characters with two checkouts, and lay them side by side for a blind judge.

    python benchmarks/compare.py film MESH_FOLDER CATEGORIES_CSV CHARACTER... -o FILMS [--checkout DIR] [--only drink]
    python benchmarks/compare.py pair BEFORE_FILMS AFTER_FILMS -o PAIRS --key KEY_JSON
    python benchmarks/compare.py tally KEY_JSON ANSWERS

Each picture in PAIRS has two strips from one camera and their wrists' speed curves, labelled A and B in a seeded order.
Show the judge that folder alone. ANSWERS has a line for each picture, such as "pair_07 B", and any words after that are
ignored. A folder of films can be kept, and paired again with later ones. Pairing needs matplotlib.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ANSWER = re.compile(r"^\W*(pair_\d+)(?:\.png)?\W+(\w+)", re.MULTILINE)
CHILD = "HANDFUL_COMPARE_CHILD"  # set in the process that films with another checkout


def film(options: argparse.Namespace) -> None:
    if options.checkout and CHILD not in os.environ:
        if not (options.checkout / "blender_manifest.toml").is_file():
            raise ValueError(f"{options.checkout} is no checkout of Handful")
        with tempfile.TemporaryDirectory() as folder:  # a checkout's folder can have any name
            Path(folder, "handful").symlink_to(options.checkout.resolve(), target_is_directory=True)
            environment = os.environ | {"PYTHONPATH": folder, CHILD: "1"}
            raise SystemExit(subprocess.run([sys.executable, *sys.argv], env=environment).returncode)

    from harness import films
    from harness.command import workbench
    from harness.props import categorised
    from harness.shots.cast import import_files
    from harness.shots.catalogue import LARGEST, read_item

    import handful

    options.output.mkdir(parents=True, exist_ok=True)
    with workbench() as (folder, say):
        say(f"filming with {Path(handful.__file__).resolve().parent}")
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        items, cast = [item for item in items if item.size.max() <= LARGEST], import_files(options.characters, folder)
        for script in films.write_scripts(items, cast, options.seed):
            if any(text in script.name for text in options.only):
                say(films.film(script, options.output))


def pair(options: argparse.Namespace) -> None:
    from harness.comparison import write_pairs

    if options.output.resolve() in options.key.resolve().parents:
        raise ValueError("the key must be outside the folder that the judge sees")
    if any(options.output.glob("*")):
        raise ValueError(f"{options.output} must be empty, so that no picture of another key is judged")
    options.output.mkdir(parents=True, exist_ok=True)
    key = write_pairs(options.before, options.after, options.output, options.seed)
    options.key.write_text(json.dumps(key, indent=1) + "\n", "utf-8")
    print(f"{len(key)} pairs, of which {sum(bool(entry['refused']) for entry in key.values())} have a refusal")


def tally(options: argparse.Namespace) -> None:
    from harness import comparison

    answers = {name: answer.upper() for name, answer in ANSWER.findall(options.answers.read_text("utf-8"))}
    print(*comparison.tally(json.loads(options.key.read_text("utf-8")), answers), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    add = {}
    for run in (film, pair, tally):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        add[run] = command.add_argument
    add[film]("meshes", type=Path, help="folder of meshes, in metres with Z up")
    add[film]("categories", type=Path, help="CSV with the columns name and category")
    add[film]("characters", type=Path, nargs="+", help="rigged .fbx, .glb or .gltf files; the first stays unposed")
    add[film]("--checkout", type=Path, metavar="DIR", help="of Handful (default: the one that Python imports)")
    add[film](
        "--only", nargs="+", default=[""], metavar="TEXT", help="films whose action or character has one of these"
    )
    add[pair]("before", type=Path)
    add[pair]("after", type=Path)
    add[pair]("--key", type=Path, required=True, metavar="FILE", help="where to write which label is which")
    for run in (film, pair):
        add[run]("-o", "--output", type=Path, required=True, metavar="DIR")
        add[run]("--seed", type=int, default=0)
    add[tally]("key", type=Path)
    add[tally]("answers", type=Path)
    options = parser.parse_args()
    try:
        options.run(options)
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
