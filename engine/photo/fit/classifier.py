"""An ImageNet classifier under onnxruntime, and the crops of a photo that it is given."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors import safe_open
from scipy import ndimage
from scipy.special import softmax

from ...arrays import Array
from ...runtime.sessions import open_session

GRAPH = Path(__file__).parents[3] / "assets" / "kinds" / "classifier.onnx"
SIDE = 224  # pixels of the network's input
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, for each channel
IN_PLACE, ALONE = 1.35, 1.15  # the side of each crop, in longer sides of the mask's box
BLANK = (235, 235, 235)
THREADS = 2


@lru_cache(maxsize=1)
def _session(weights: Path) -> Any:
    with safe_open(weights, "numpy") as file:
        names = [name for name in file.keys() if not name.endswith("num_batches_tracked")]  # noqa: SIM118
        return open_session(GRAPH, THREADS, {name: file.get_tensor(name) for name in names})


def classify(pixels: Array, mask: Array, weights: Path) -> Array:
    """Return (1000,) ImageNet probabilities, averaged over a crop of the object in place and one of it cut out."""
    crops = [
        _crop(pixels, mask, IN_PLACE),
        _crop(np.where(mask[..., None], pixels, np.array(BLANK, np.uint8)), mask, ALONE),
    ]
    inputs = ((np.array(crops) / 255 - MEAN) / DEVIATION).transpose(0, 3, 1, 2).astype(np.float32)
    return softmax(_session(weights).run(None, {"pixels": inputs})[0], axis=1).mean(axis=0)


def _crop(pixels: Array, mask: Array, size: float) -> Array:
    rows, columns = ndimage.find_objects(mask.astype(np.uint8))[0]
    side = int(size * max(rows.stop - rows.start, columns.stop - columns.start)) + 1
    canvas = Image.new("RGB", (side, side), BLANK)
    canvas.paste(Image.fromarray(pixels), tuple((side - span.start - span.stop) // 2 for span in (columns, rows)))
    return np.asarray(canvas.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
