"""To be written."""

from __future__ import annotations

import argparse
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None: ...


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    raise NotImplementedError


def summary(result: dict[str, Any]) -> str:
    raise NotImplementedError
