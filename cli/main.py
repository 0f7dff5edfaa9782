"""Parse the command line, run a command, and report its result or its refusal."""

from __future__ import annotations

import argparse
import json
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..engine.errors import HandfulError
from ..engine.libraries import loading_libraries
from . import animate, batch, evaluate, fetch, grasps, reconstruct, train, update
from .console import reserve_stdout

# Each has add_arguments(parser), run(arguments) -> dict and summary(dict) -> str, and imports nothing heavy until run.
COMMANDS = {
    "animate": animate,
    "update": update,
    "grasps": grasps,
    "reconstruct": reconstruct,
    "batch": batch,
    "train": train,
    "evaluate": evaluate,
    "fetch": fetch,
}
MANIFEST = Path(__file__).parents[1] / "blender_manifest.toml"
REFUSED, MISUSED, INTERRUPTED = 1, 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(MISUSED, f"{self.prog}: {message} (see {self.prog} --help).\n")


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        import tomllib

        print(f"handful {tomllib.loads(MANIFEST.read_text('utf-8'))['version']}")
        parser.exit()


def build_parser() -> Parser:
    parser = Parser(prog="handful", description="Hands that do what you type to a mesh.")
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        command.add_arguments(subparser)
        if command is train:
            batch.add_scheduler(subparser)
        subparser.add_argument("--json", action="store_true", help="print the result, or the error, as JSON")
        subparser.add_argument("--verbose", action="store_true", help="show Blender's messages, and tracebacks")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    command = COMMANDS[arguments.command]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    with reserve_stdout(arguments.verbose) as stdout:
        try:
            with loading_libraries():
                result = _run(arguments)
        except HandfulError as error:
            if arguments.json:
                print(json.dumps({"error": str(error)}), file=stdout)
            if arguments.verbose:
                raise
            print(f"handful: {error}", file=sys.stderr)
            return REFUSED
        except KeyboardInterrupt:
            return INTERRUPTED
        print(json.dumps(result) if arguments.json else command.summary(result), file=stdout)
    return REFUSED if command is batch and result["counts"]["failed"] else 0


def _run(arguments: argparse.Namespace) -> dict[str, Any]:
    if sys.modules.get("bpy") and COMMANDS[arguments.command] in (animate, update, grasps, reconstruct):
        from ..addon.worker import blocking

        blocking.warm()
    if arguments.command == "train" and arguments.scheduler:
        from .batch.cluster import training_on

        with training_on(arguments.scheduler):
            return train.run(arguments)
    return COMMANDS[arguments.command].run(arguments)
