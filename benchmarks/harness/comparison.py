"""Films of the same scenes by two versions of Handful, side by side for a judge who cannot tell which is which."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

LABELS = ("A", "B")
VERSIONS = ("before", "after")
BANNER, FONT_SIZE, PLOT_HEIGHT, DPI = 34, 24, 260, 100  # pixels

Key = dict[str, dict[str, Any]]  # for each pair: its "case", the label of the version "after", and who "refused"


def write_pairs(before: Path, after: Path, folder: Path, seed: int) -> Key:
    """Write a picture for each case that both folders of films have, and return the key.

    The later version is A in half of them. A case that either version refused has no picture.
    """
    cases = sorted({path.stem for path in before.glob("*.json")} & {path.stem for path in after.glob("*.json")})
    rng, key = np.random.default_rng(seed), {}
    for number, (case, place) in enumerate(zip(rng.permutation(cases), rng.permutation(len(cases)) % 2), 1):
        name, paths = f"pair_{number:02}", [before / f"{case}.json", after / f"{case}.json"]
        films = [json.loads(path.read_text("utf-8")) for path in paths]
        if films[0]["scene"] != films[1]["scene"]:
            raise ValueError(f"the two films of {case} are of different scenes")
        refused = [version for version, film in zip(VERSIONS, films) if film["refusal"]]
        key[name] = {"case": str(case), "after": LABELS[place], "refused": refused}
        if not refused:
            order = 1 if place else -1
            _picture(films[::order], [path.with_suffix(".png") for path in paths[::order]]).save(folder / f"{name}.png")
    return key


def tally(key: Key, answers: Mapping[str, str]) -> Iterator[str]:
    """Yield lines on how often a judge prefers the later version. A refusal by it, a tie or no answer is a loss."""
    if stray := sorted(answers.keys() - key.keys()):
        raise ValueError(f"the key has no {stray[0]}")
    judged = {name: entry for name, entry in key.items() if entry["refused"] != ["before"]}
    lost = {name: entry for name, entry in judged.items() if entry["refused"] or answers.get(name) != entry["after"]}
    won = len(judged) - len(lost)
    yield f"the later version is preferred in {won} of {len(judged)} ({won / max(len(judged), 1):.0%})"
    yield f"left out, since only the earlier version refused: {len(key) - len(judged)}"
    for name, entry in lost.items():
        reason = "refused" if entry["refused"] else f"answered {answers[name]}" if name in answers else "no answer"
        yield f"{name}, {entry['case']}: {reason}"


def _picture(films: list[dict[str, Any]], strips: list[Path]) -> Image.Image:
    rows, font = [], ImageFont.load_default(FONT_SIZE)
    for label, film, path in zip(LABELS, films, strips):
        with Image.open(path) as strip:
            banner = Image.new("RGB", (strip.width, BANNER), "white")
            ImageDraw.Draw(banner).text((6, 2), f'{label}: "{film["prompt"]}"', "black", font)
            rows += [np.array(banner), np.array(strip.convert("RGB"))]
    return Image.fromarray(np.vstack([*rows, _curves(films, rows[0].shape[1])]))


def _curves(films: list[dict[str, Any]], width: int) -> np.ndarray:
    """Return a (PLOT_HEIGHT, width, 3) plot of each film's wrist speeds, on the same axes."""
    figure = Figure(((width + 0.5) / DPI, PLOT_HEIGHT / DPI), DPI, layout="constrained")
    for label, film, axes in zip(LABELS, films, figure.subplots(1, 2, sharex=True, sharey=True)):
        for side, speeds in film["speeds"].items():
            axes.plot((np.arange(len(speeds)) + 0.5) / film["fps"], speeds, label=f"{side} wrist")
        axes.set(title=label, xlabel="seconds", ylabel="metres a second")
        axes.legend()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[:, :width, :3]
