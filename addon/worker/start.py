"""The script that the worker process runs: it makes the package importable under Blender's name for it."""

from __future__ import annotations

import importlib
import json
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path


def main() -> None:
    package, sys.path[:] = json.loads(sys.stdin.readline())
    # An extension is "bl_ext.<repository>.handful", and both sides must agree on that for their pickles.
    parts = package.split(".")
    for depth in range(1, len(parts) + 1):
        name = ".".join(parts[:depth])
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    sys.modules[package].__path__ = [str(Path(__file__).parents[2])]
    importlib.import_module(f"{package}.addon.worker.server").serve()


if __name__ == "__main__":
    main()
