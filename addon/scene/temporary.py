"""Changing one of the user's settings for the length of a `with` block."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def temporarily(owner: Any, attribute: str, value: Any) -> Iterator[None]:
    old = getattr(owner, attribute)
    if old != value:
        setattr(owner, attribute, value)
    try:
        yield
    finally:
        if old != value:
            setattr(owner, attribute, old)
