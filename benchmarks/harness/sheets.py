"""Labelled pictures of baked scenes. They add a table, lights and a camera, so they are the last reviewers."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np

from handful.addon import preview
from handful.addon.preview.camera import aim, grasp_views
from handful.addon.preview.encode import render
from handful.addon.scene.hands import read_pose, read_scale
from handful.addon.scene.performer import remembered_performer
from handful.addon.takes import store
from handful.engine.clip import Check, Clip, Contact, HandTrack, Marker, PartTrack
from handful.engine.hand.model import bundled_hand
from handful.engine.scene.stage import Stage

from .props import FPS, PROP
from .trials import Row

TILE = (320, 240)
SAMPLES = 4
VIEWS = 2  # of each grasp
GRASPS_ACROSS, GRASPS_DOWN = 3, 6
STRIP_FRAMES = 8


def picture_grasp(row: Row) -> None:
    """Keep close views of the product's grasp beside the scene, for `save_grasp_sheets`."""
    if row.method != "handful":
        return
    shot = _dressed()
    frame, captions = shot.grasp_frame, [row.case.mesh.stem[:34], f"seed {row.seed}{_marks(row)}"]
    views = zip(grasp_views(shot, VIEWS), captions)
    tiles = [preview.close_up(shot, frame, view, TILE, caption) for view, caption in views]
    np.save(row.scene.with_suffix(".npy"), np.hstack(tiles))


def save_grasp_sheets(rows: list[Row], folder: Path) -> None:
    for seed in sorted({row.seed for row in rows}):
        pictured = [row for row in rows if row.method == "handful" and row.scene and row.seed == seed]
        grasps, each = [np.load(row.scene.with_suffix(".npy")) for row in pictured], GRASPS_ACROSS * GRASPS_DOWN
        for start in range(0, len(grasps), each):
            sheet = preview.grid(grasps[start : start + each], GRASPS_ACROSS)
            preview.save_picture(sheet, folder / f"grasps_seed{seed}_{start // each + 1}.jpg")


def save_strip(folder: Path, row: Row) -> None:
    """Key frames from a fixed camera, then close views of the grasp."""
    shot = _dressed()
    frames, titles = shot.key_frames(STRIP_FRAMES), [row.case.prompt, row.case.mesh.stem[:30], _marks(row)[2:]]
    aim(shot, preview.best_view(shot), shot.all_points(), TILE)
    tiles = [render(shot, frame, f"{frame}  {title}") for frame, title in zip(frames, titles + [""] * len(frames))]
    tiles += [preview.close_up(shot, shot.grasp_frame, view, TILE, "Grasp") for view in grasp_views(shot, VIEWS)]
    name = f"{row.case.action.replace(' ', '_')}_{row.case.mesh.stem}_{row.seed}.jpg"
    preview.save_picture(preview.grid(tiles, (STRIP_FRAMES + VIEWS) // 2), folder / name)


def _marks(row: Row) -> str:
    return "".join(f", fails {reviewer}" for reviewer, faults in row.faults.items() if faults)


def _dressed() -> preview.Shot:
    scene = bpy.context.scene
    shot = preview.Shot(scene, _baked_clip(scene), [scene.objects[PROP]], scene.frame_start)
    preview.dress(shot, samples=SAMPLES)
    return shot


def _baked_clip(scene: bpy.types.Scene) -> Clip:
    """The last take, read back from its keyframes, since an operator returns no clip."""
    take, matrices = store.load(scene)[-1], []
    poses: dict[str, list] = {side: [] for side in take.moved}
    for frame in range(take.start, take.end + 1):
        scene.frame_set(frame)
        matrices.append(np.array(scene.objects[PROP].matrix_world))
        for side, track in poses.items():
            track.append(read_pose(scene, take.hands[side]))
    hands = tuple(
        HandTrack(
            bundled_hand(side).scaled(read_scale(scene, take.hands[side])),
            *map(np.array, zip(*track)),
            tuple(Contact(h.first - take.start, h.last - take.start, "") for h in take.holds if h.side == side),
        )
        for side, track in poses.items()
    )
    parts = (PartTrack(PROP, matrices @ np.linalg.inv(matrices[0])),)
    markers = tuple(Marker(name, frame - take.start) for name, frame in take.markers)
    stage = Stage(take.table_height, performer=remembered_performer(take))
    return Clip(take.prompt, take.seed, take.source, FPS, hands, parts, markers, Check(take.figures), stage)
