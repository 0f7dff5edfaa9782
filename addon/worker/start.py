"""The script that a worker process runs: it makes the package importable under Blender's name for it."""

from __future__ import annotations

import importlib
import json
import os
import signal
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def main() -> None:
    """Call a module's `serve`. The first line of input has the package, the import path, the module and arguments."""
    _take_input()
    if hasattr(signal, "SIGPIPE"):  # Python ignores it, but a Blender would die of a write to a dead worker
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    package, sys.path[:], module, *arguments = json.loads(sys.stdin.readline())
    # An extension is "bl_ext.<repository>.handful", and both sides must agree on that for their pickles.
    parts = package.split(".")
    for depth in range(1, len(parts)):
        name = ".".join(parts[:depth])
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    spec = spec_from_file_location(package, Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules[package] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])
    importlib.import_module(f"{package}.{module}").serve(*arguments)


def _take_input() -> None:
    """Move the input off descriptor 0. On Windows, a library that looks there as it loads would wait for our reader."""
    sys.stdin = os.fdopen(os.dup(0), encoding="utf-8")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)


if __name__ == "__main__":
    main()
