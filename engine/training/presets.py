"""How large the networks are, and how long they train."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    props: int  # props in the synthetic corpus
    grasp_width: int
    grasp_steps: int
    grasp_batch: int
    motion_widths: tuple[int, ...]  # of the U-Net's levels
    trunk_width: int
    motion_steps: int
    motion_batch: int  # short segments in a step; fewer of the longer ones go with them
    learning_rate: float
    code_size: int = 16


PRESETS = {
    "trial": Preset(16, 48, 60, 64, (16, 24, 32), 64, 60, 16, 2e-3),
    "cpu": Preset(6000, 384, 6000, 512, (128, 160, 224), 512, 13_000, 112, 1.2e-3),
    "paper": Preset(60_000, 512, 100_000, 1024, (512, 512, 512), 1024, 200_000, 512, 3e-4),
}


@dataclass(frozen=True)
class PhotoPreset:
    image_widths: tuple[int, ...]  # of the U-Net's levels
    summary_width: int
    point_width: int
    grid: int  # voxels along a side
    depth: int  # point-voxel blocks in the semantic stream
    points: int  # of a cloud, in training
    steps: int
    batch: int
    learning_rate: float
    more_steps: int = 0  # of a second round, which starts again from two thirds of that learning rate


PHOTO_PRESETS = {
    "trial": PhotoPreset((8, 8, 12, 16), 32, 24, 3, 1, 64, 60, 8, 2e-3),
    "cpu": PhotoPreset((32, 64, 96, 128), 320, 96, 6, 2, 192, 12_000, 32, 1.5e-3, 14_000),
    "paper": PhotoPreset((64, 128, 256, 512), 1024, 384, 12, 4, 384, 300_000, 24, 1e-3),
}
