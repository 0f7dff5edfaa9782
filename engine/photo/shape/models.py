"""Loading the shape model's trained networks from a folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...runtime.model_folder import load_folder
from ...runtime.sessions import open_session

FORMAT_VERSION = 1
THREADS = 4


class ShapeModels:
    def __init__(self, folder: Path, facts: dict[str, Any]) -> None:
        self.centroid_fixing = bool(facts["centroid_fixing"])
        self.encoder = open_session(folder / "photo_encoder.onnx")
        self.denoiser = open_session(folder / "point_denoiser.onnx", THREADS)


def load_models(folder: str | Path | None = None) -> ShapeModels:
    return load_folder("photo", range(1, FORMAT_VERSION + 1), folder, ShapeModels)
