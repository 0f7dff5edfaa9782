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
    """Return a picture of each frame, from one fixed camera that takes in the whole motion."""
    aim(shot, best_view(shot), shot.all_points(), size)
    return [render(shot, frame, _caption(shot, frame) if captions else "") for frame in frames]


def close_up(shot: Shot, frame: int, view: View, size: tuple[int, int] = TILE, caption: str = "") -> Array:
    """Return a picture that is filled by the hands that hold something, and what they hold."""
    aim(shot, view, shot.grasp_points(frame), size)
    return render(shot, frame, caption)


def contact_sheet(shot: Shot, size: tuple[int, int] = TILE) -> Array:
    """Return two rows of the motion's key frames, above a row of close views that the props' grasps share."""
    grasps = []
    for frame, tiles in zip(shot.grasp_frames, np.array_split(range(COLUMNS), min(len(shot.grasp_frames), COLUMNS))):
        caption = f"Grasp at frame {shot.first_frame + frame}"
        grasps += [close_up(shot, frame, view, size, caption) for view in grasp_views(shot, len(tiles), frame)]
    return grid([*strip(shot, shot.key_frames(2 * COLUMNS), size), *grasps], COLUMNS)


def grid(pictures: Sequence[Array], columns: int) -> Array:
    """Return pictures of one size in rows, with white between them."""
    tiles = [np.pad(picture, ((0, GUTTER), (0, GUTTER), (0, 0)), constant_values=255) for picture in pictures]
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % columns)
    rows = [np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)]
    return np.vstack(rows)[:-GUTTER, :-GUTTER]


def _caption(shot: Shot, frame: int) -> str:
    events = dict.fromkeys(marker.name for marker in shot.clip.markers if marker.frame == frame)
    return ", ".join([f"Frame {shot.first_frame + frame}", *events])
