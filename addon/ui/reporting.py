"""Telling the user why an operator did not run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ...engine.errors import HandfulError
from ...engine.libraries import loading_libraries


@contextmanager
def reporting(operator: bpy.types.Operator) -> Iterator[None]:
    """End the block with one sentence, and no traceback, for a cause that the user can mend."""
    try:
        with loading_libraries():
            yield
    except HandfulError as error:
        operator.report({"ERROR"}, str(error))
    except OSError as error:
        operator.report({"ERROR"}, f"Handful could not use its working files: {error}.")


def report_failed_imports(cls: type[bpy.types.Operator]) -> None:
    """Put all of an operator's `execute` under `reporting`, with the imports that it begins with."""
    original = cls.execute

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            return original(self, context)
        return {"CANCELLED"}

    cls.execute = execute
