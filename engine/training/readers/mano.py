"""What it takes to read MANO's parameters, from the licence holder's own model files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import HandfulError
from ...files import reading
from ...hand.skeleton import SIDES, Side
from ...safe_pickle import load_pickle
from .capture import numbers

KIND = "a MANO model"
SUBFOLDERS = (".", "models", "mano", "mano/models", "mano_v1_2/models")  # as its makers and their tools lay it out


@dataclass(frozen=True, eq=False)
class Mano:
    components: Array  # (45, 45), a row each
    mean_pose: Array  # (45,)
    wrist: Array  # (3,) of the mean shape, at rest
    wrist_shifts: Array  # (3, 10) for each shape value

    def decode(self, parameters: Array, shape_values: Array) -> tuple[Array, Array]:
        """(T, 16, 3) poses and (T, 3) wrists, from (T, 51) rows: a turn, the components' weights and a translation."""
        fingers = self.mean_pose + parameters[:, 3:48] @ self.components
        wrist = parameters[:, 48:] + self.wrist + self.wrist_shifts @ shape_values
        return np.c_[parameters[:, :3], fingers].reshape(-1, 16, 3), wrist


def _file_name(side: Side) -> str:
    return f"MANO_{side.upper()}.pkl"


def find_mano(folder: Path) -> Path:
    """The folder, or one within it, that has a model. Jobs for a hand that it lacks fail by themselves."""
    for place in (folder / name for name in SUBFOLDERS):
        if any((place / _file_name(side)).is_file() for side in SIDES):
            return place
    raise HandfulError(
        f"DexYCB's poses need MANO_RIGHT.pkl and MANO_LEFT.pkl from mano.is.tue.mpg.de, which are not in {folder}."
    )


def load_mano(folder: Path, side: Side) -> Mano:
    path = folder / _file_name(side)
    model = load_pickle(path, KIND)
    with reading(path, KIND):
        to_wrist = model["J_regressor"][0]
        return Mano(
            numbers(model["hands_components"], 45, 45),
            numbers(model["hands_mean"], 45),
            numbers(to_wrist @ model["v_template"], 3),
            numbers(np.tensordot(to_wrist, model["shapedirs"], 1)[:, :10], 3, 10),
        )
