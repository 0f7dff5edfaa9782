"""A hand model within an .npz: a few plain values for its summary, and arrays whose names start with its side.

The bundled hand is only named. So is MANO, whose licence forbids passing it on: the reader gives their own copy.
Any other model, such as a character's hand, is stored whole.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import HandfulError
from ..runtime.safe_pickle import checked_numbers
from .choice import ManoChoice, as_mano, hand_model
from .model import BUNDLED_NAME, MANO_NAME, HandModel, bundled_hand
from .skeleton import SHAPE_VALUES, SIDES, Side

POSE_CONVENTION = "MANO axis-angle, flat_hand_mean=True, use_pca=False"
SAME_JOINTS = 1e-4  # metres, on a hand of real size
_SKIN = ("vertices", "quads", "quad_uvs", "triangles", "triangle_uvs", "weights", "alignment", "correctives")


def describe_model(model: HandModel) -> dict[str, Any]:
    """Return the plain values that a file's summary keeps of a model."""
    return {"side": model.side, "model": model.name, "scale": model.scale, "pose_convention": POSE_CONVENTION}


def model_arrays(model: HandModel) -> dict[str, Array]:
    """Return the arrays that a file keeps of a model, by their keys."""
    arrays = {
        "betas": np.array(model.betas or [0.0] * SHAPE_VALUES),
        "rest_joints": np.r_[model.joints, model.tips] + model.origin,
    }
    if model.name not in (BUNDLED_NAME, MANO_NAME):
        arrays |= {f"skin_{name}": array for name in _SKIN if (array := getattr(model, name)) is not None}
        arrays["skin_origin"] = model.origin
    return {f"{model.side}_{name}": array for name, array in arrays.items()}


def read_model(info: Mapping[str, Any], arrays: Mapping[str, Array], mano: ManoChoice = None) -> HandModel:
    """Return the model that `describe_model` and `model_arrays` stored.

    Call it within `open_arrays`, which words its errors. The shape is always the file's, whatever betas `mano` has.
    """
    side, name, scale = SIDES[SIDES.index(info["side"])], info["model"], float(checked_numbers(info["scale"], ()))
    if scale <= 0 or not isinstance(name, str):
        raise ValueError("a hand has a name and a size")
    if name == BUNDLED_NAME:
        return bundled_hand(side).scaled(scale)
    if name == MANO_NAME:
        return _read_mano(side, scale, arrays, mano)
    if f"{side}_skin_vertices" not in arrays:
        raise HandfulError(f"The file was made for the hand model {name[:40]!r}, which Handful does not have.")
    return _read_whole(name, side, scale, arrays)


def read_stand_in(info: Mapping[str, Any], arrays: Mapping[str, Array]) -> HandModel:
    """Return the stored model, but for MANO the bundled hand with its wrist in the same place."""
    if info["model"] != MANO_NAME:
        return read_model(info, arrays)
    model = read_model({**info, "model": BUNDLED_NAME}, arrays)
    return replace(model, origin=checked_numbers(arrays[f"{model.side}_rest_joints"], (21, 3))[0])


def _read_mano(side: Side, scale: float, arrays: Mapping[str, Array], choice: ManoChoice) -> HandModel:
    """Return the user's MANO with the stored shape, if its joints match the stored ones."""
    if (mano := as_mano(choice)) is None:
        raise HandfulError(
            "The file was made on MANO, which it may not hold, so give your own copy with mano= or --mano."
        )
    betas = checked_numbers(arrays[f"{side}_betas"], (SHAPE_VALUES,))
    model = hand_model(replace(mano, betas=tuple(betas)), side).scaled(scale)
    rest = checked_numbers(arrays[f"{side}_rest_joints"], (21, 3))
    if np.abs(rest - model.origin - np.r_[model.joints, model.tips]).max() > SAME_JOINTS * scale:
        raise HandfulError(f"The file was made on another MANO model than the one in {mano.path}.")
    return model


def _read_whole(name: str, side: Side, scale: float, arrays: Mapping[str, Array]) -> HandModel:
    """Return a model whose skin is stored in the file."""

    def stored(key: str, *shape: int) -> Array:
        return checked_numbers(arrays[f"{side}_skin_{key}"], shape)

    vertices, origin = stored("vertices", -1, 3), stored("origin", 3)
    quads, triangles = stored("quads", -1, 4).astype(np.int64), stored("triangles", -1, 3).astype(np.int64)
    rest, corners = checked_numbers(arrays[f"{side}_rest_joints"], (21, 3)) - origin, np.r_[quads.flat, triangles.flat]
    if not 0 <= corners.min() <= corners.max() < len(vertices):
        raise ValueError("a face uses a vertex that is not there")
    return HandModel(
        name,
        side,
        vertices,
        quads,
        stored("quad_uvs", len(quads), 4, 2),
        triangles,
        stored("triangle_uvs", len(triangles), 3, 2),
        joints=rest[:16],
        tips=rest[16:],
        weights=stored("weights", len(vertices), 16),
        scale=scale,
        correctives=stored("correctives", 135, len(vertices), 3) if f"{side}_skin_correctives" in arrays else None,
        alignment=stored("alignment", 16, 3),
        origin=origin,
    )
