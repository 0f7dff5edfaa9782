"""Telling the user why an operator did not run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ...engine.errors import HandfulError


@contextmanager
def reporting(operator: bpy.types.Operator) -> Iterator[None]:
    """End the block with one sentence, and no traceback, for a cause that the user can mend."""
    try:
        yield
    except HandfulError as error:
        operator.report({"ERROR"}, str(error))
    except OSError as error:
        operator.report({"ERROR"}, f"Handful could not use its working files: {error}.")
