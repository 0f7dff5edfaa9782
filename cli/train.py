"""Train the networks, and export them to a folder that --models and the add-on's preference can name."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..engine.errors import HandfulError


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="where the models and loss plots go")
    add(
        "--preset",
        choices=("trial", "cpu", "paper"),
        default="cpu",
        help="a minute's trial, the shipped size (the default), or the paper's, for a GPU",
    )
    add(
        "--props",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="meshes at real size, for the synthetic corpus",
    )
    add(
        "--synthetic",
        type=_count,
        metavar="N",
        help="props in the synthetic corpus; 0 for none (default: the preset's)",
    )
    add("--clips", type=Path, action="append", default=[], metavar="DIR", help="your own .npz clips, with their meshes")
    add("--grab", type=Path, metavar="DIR", help="the GRAB data set")
    add("--dexycb", type=Path, metavar="DIR", help="the DexYCB data set")
    add("--mano", type=Path, metavar="DIR", help="MANO's model files, which DexYCB needs")
    add("--steps", type=_count, metavar="N", help="of the diffusion model (default: the preset's)")
    add("--baseline", action="store_true", help="diffuse raw poses, with no VAE, to compare with")
    add("--photo", action="store_true", help="train the photo model, and not the motion one")
    add("--annotated", type=Path, metavar="DIR", help="with --photo: your own annotated photos, to fine-tune on")
    parts = ("centroid-fixing", "second-stream", "mask-loss")
    add("--without", choices=parts, action="append", default=[], help="with --photo: leave a part out, to compare with")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="default: CUDA if there is any")
    add("--cores", type=_count, default=os.cpu_count() or 1, metavar="N", help="default: all")
    add("--seed", type=_count, default=0)
    add("--cache", type=Path, metavar="DIR", help="for the corpus and checkpoints (default: the user's cache folder)")


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    try:
        import torch
        from platformdirs import user_cache_path

        from ..engine.training import motion
        from ..engine.training.photo import train as photo
        from ..engine.training.photo.annotations import annotated_rows
        from ..engine.training.presets import PHOTO_PRESETS, PRESETS
        from ..engine.training.run import Run
        from ..engine.training.shards import as_table
        from ..engine.training.sources import Sources, gather
    except ModuleNotFoundError as error:
        raise HandfulError(f'Training needs {error.name}: run pip install ".[train]" in a clone of Handful.') from error

    if arguments.device == "cuda" and not torch.cuda.is_available():
        raise HandfulError("PyTorch finds no CUDA device, so leave out --device or install its CUDA build.")
    if arguments.output.exists() and not arguments.output.is_dir():
        raise HandfulError(f"{arguments.output} is a file, and the models need a folder.")
    if arguments.baseline if arguments.photo else arguments.annotated or arguments.without:
        raise HandfulError("--annotated and --without go only with --photo, and --baseline only without it.")
    device = torch.device("cuda" if arguments.device != "cpu" and torch.cuda.is_available() else "cpu")
    preset, cores = PRESETS[arguments.preset], max(arguments.cores, 1)
    cache = arguments.cache or user_cache_path("handful", appauthor=False) / "training"
    torch.set_num_threads(cores)

    count = preset.props if arguments.synthetic is None else arguments.synthetic
    sources = Sources(
        count, tuple(arguments.props), tuple(arguments.clips), arguments.grab, arguments.dexycb, arguments.mano
    )
    photos = as_table(annotated_rows(arguments.annotated, arguments.seed), device) if arguments.annotated else None
    data = gather(sources, arguments.seed, cache, cores)
    job = Run(data, arguments.seed, cache, device, cores)
    if arguments.photo:
        size = PHOTO_PRESETS[arguments.preset]
        parts = photo.Components(**{name.replace("-", "_"): False for name in arguments.without})
        facts = photo.train(
            job,
            replace(size, steps=arguments.steps, more_steps=0) if arguments.steps else size,
            parts,
            photos,
            arguments.output,
        )
    else:
        preset = replace(preset, motion_steps=arguments.steps or preset.motion_steps)
        facts = motion.train(job, preset, arguments.output, not arguments.baseline)
    return {"output": str(arguments.output), "device": device.type, "skipped": data.skipped, **facts}


def summary(result: dict[str, Any]) -> str:
    minutes = sum(result["training_seconds"].values()) / 60
    lines = [f"Skipped {reason}" for reason in result["skipped"]]
    lines.append(f"Trained on {result['props']:,} props for {minutes:.1f} minutes on {result['device'].upper()}.")
    return "\n".join([*lines, f"Wrote {result['output']}"])
