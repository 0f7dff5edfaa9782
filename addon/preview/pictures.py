"""Strips and sheets of a dressed shot. A picture is (height, width, 3) sRGB bytes, top row first."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Array
from .camera import View, aim, best_view, grasp_views
from .encode import render
from .shot import Shot

TILE = (400, 300)
GUTTER = 4
COLUMNS = 4


def strip(shot: Shot, frames: Sequence[int], size: tuple[int, int] = TILE, captions: bool = True) -> list[Array]:
    """A picture of each frame, from one fixed camera that takes in the whole motion."""
    aim(shot, best_view(shot), shot.all_points(), size)
    return [render(shot, frame, _caption(shot, frame) if captions else "") for frame in frames]


def close_up(shot: Shot, frame: int, view: View, size: tuple[int, int] = TILE, caption: str = "") -> Array:
    """The prop and the hands that hold it, filling the picture."""
    aim(shot, view, shot.grasp_points(frame), size)
    return render(shot, frame, caption)


def contact_sheet(shot: Shot, size: tuple[int, int] = TILE) -> Array:
    """Two rows of the motion's key frames, above a row of the grasp from all sides."""
    frame, views = shot.grasp_frame, grasp_views(shot, COLUMNS)
    grasp = [close_up(shot, frame, view, size, f"Grasp at frame {shot.first_frame + frame}") for view in views]
    return grid([*strip(shot, shot.key_frames(2 * COLUMNS), size), *grasp], COLUMNS)


def grid(pictures: Sequence[Array], columns: int) -> Array:
    """Pictures of one size in rows, with white between them."""
    tiles = [np.pad(picture, ((0, GUTTER), (0, GUTTER), (0, 0)), constant_values=255) for picture in pictures]
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % columns)
    rows = [np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)]
    return np.vstack(rows)[:-GUTTER, :-GUTTER]


def _caption(shot: Shot, frame: int) -> str:
    events = [marker.name for marker in shot.clip.markers if marker.frame == frame]
    return ", ".join([f"Frame {shot.first_frame + frame}", *events])
