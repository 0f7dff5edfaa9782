"""Keeping Blender's chatter off the terminal. It writes from C, so file descriptors have to be redirected."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import TextIO

STDOUT, STDERR = 1, 2


def reserve_stdout(verbose: bool) -> TextIO:
    """Return the real standard output, and send whatever else is printed to standard error or nowhere.

    This lasts until the process ends, because Blender prints as it exits.
    """
    reserved = os.fdopen(os.dup(STDOUT), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    if verbose:
        os.dup2(STDERR, STDOUT)
    else:
        _discard(STDOUT)
    sys.stdout = _reopened(STDOUT)
    return reserved


@contextmanager
def muted(verbose: bool) -> Iterator[None]:
    """Discard standard error, where mesh readers print their own complaints and tracebacks."""
    saved = os.dup(STDERR)
    if not verbose:
        _discard(STDERR)
    try:
        with redirect_stderr(sys.stderr if verbose else _reopened(STDERR)):
            try:
                yield
            finally:
                sys.stderr.flush()
    finally:
        os.dup2(saved, STDERR)
        os.close(saved)


def _reopened(descriptor: int) -> TextIO:
    """Return a new stream. On Windows, one that began on the console fails once its descriptor leads elsewhere."""
    return os.fdopen(descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)


def _discard(descriptor: int) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)
