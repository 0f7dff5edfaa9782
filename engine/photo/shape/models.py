"""A folder of the shape model's trained networks."""

from __future__ import annotations

import json
from functools import lru_cache
from pathlib import Path

from ...errors import HandfulError
from ...files import reading
from ...sessions import open_session

BUNDLED = Path(__file__).parents[3] / "assets" / "photo"
FORMAT_VERSION = 1
THREADS = 4


class ShapeModels:
    def __init__(self, folder: Path) -> None:
        with reading(folder / "photo.json", "a description of photo models"):
            facts = json.loads((folder / "photo.json").read_text(encoding="utf-8"))
            if facts["format"] != FORMAT_VERSION:
                raise HandfulError(f"The models in {folder} are for another version of Handful, so train them again.")
            self.centroid_fixing = bool(facts["centroid_fixing"])
        with reading(folder / "photo_encoder.onnx", "a network"):
            self.encoder = open_session(folder / "photo_encoder.onnx")
        with reading(folder / "point_denoiser.onnx", "a network"):
            self.denoiser = open_session(folder / "point_denoiser.onnx", THREADS)


@lru_cache(2)
def _loaded(folder: Path, exported: float) -> ShapeModels:
    return ShapeModels(folder)


def load_models(folder: str | Path | None = None) -> ShapeModels:
    """The bundled ones for None. A folder is read again once something new has been exported to it."""
    description = (BUNDLED if folder is None else Path(folder)) / "photo.json"
    if not description.is_file():
        raise HandfulError(f"There are no photo models in {description.parent}: choose a folder that training wrote.")
    return _loaded(description.parent, description.stat().st_mtime)
