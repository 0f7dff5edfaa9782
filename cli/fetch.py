"""Download SAM 2.1 and a classifier (258 MB, from huggingface.co), which find and name what a photo's hand holds."""

from __future__ import annotations

import argparse
import sys
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The files go under $HANDFUL_CACHE, $HF_HUB_CACHE or $HF_HOME, or else in your cache folder. A download that "
        "was stopped goes on from there. $HF_ENDPOINT names a mirror, and $HF_HUB_OFFLINE forbids downloading."
    )


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    from ..engine.photo.mask.weights import fetch_weights, find_classifier

    shown = -1

    def show(share: float, doing: str) -> None:
        nonlocal shown
        if (tenths := int(10 * share)) > shown:
            shown = tenths
            print(f"{doing}: {share:.0%}", file=sys.stderr)

    return {"weights": str(fetch_weights(show)), "classifier": str(find_classifier())}


def summary(result: dict[str, Any]) -> str:
    return f"SAM's weights are in {result['weights']}, and the classifier's in {result['classifier']}"
