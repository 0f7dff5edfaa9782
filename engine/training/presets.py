"""How large the networks are, and how long they train."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    props: int  # sittings in the synthetic corpus
    grasp_width: int
    grasp_steps: int
    grasp_batch: int
    motion_widths: tuple[int, ...]  # of the U-Net's levels
    trunk_width: int
    motion_steps: int
    motion_batch: int  # short phrases in a step; fewer of the longer ones go with them
    learning_rate: float
    code_size: int = 16


PRESETS = {
    "trial": Preset(16, 48, 60, 64, (16, 24, 32), 64, 60, 16, 2e-3),
    "cpu": Preset(6000, 384, 6000, 512, (128, 160, 224), 512, 13_000, 112, 1.2e-3),
    "paper": Preset(60_000, 512, 100_000, 1024, (512, 512, 512), 1024, 200_000, 512, 3e-4),
}
