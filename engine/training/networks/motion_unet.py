"""The motion model: a planner that reads the state, and a 1D U-Net that denoises a segment."""

from __future__ import annotations

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...maths.diffusion import LEVELS
from ...motion.learned.segment import CHOICES, KINDS
from .blocks import residual_stack, waves, zeroed

PATCH = 2  # frames that enter the U-Net as one
WAVES = 16


class SegmentPlanner(nn.Module):
    """Maps the state and the text to the U-Net's condition, and to logits for the next kind of segment."""

    def __init__(self, state_size: int, text_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.read_state, self.read_text = nn.Linear(state_size, width), nn.Linear(text_size, width)
        self.trunk = residual_stack(width, 2, dropout)
        self.choose = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout), nn.Linear(width, len(CHOICES)))

    def forward(self, state: Tensor, text: Tensor) -> tuple[Tensor, Tensor]:
        context = self.trunk(self.read_state(state) + self.read_text(text))
        return context, self.choose(context)


def _with_neighbours(frames: Tensor) -> Tensor:
    """Return (B, T, 3 C) stacked frames, on which a linear layer is a convolution, and quicker on a CPU."""
    padded = functional.pad(frames, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], frames, padded[:, 2:]], dim=2)


class Block(nn.Module):
    """Two convolutions over time, with the condition's scale and shift between them."""

    def __init__(self, width: int, condition_width: int) -> None:
        super().__init__()
        self.norm, self.modulate = nn.LayerNorm(width), zeroed(nn.Linear(condition_width, 2 * width))
        self.first, self.second = nn.Linear(3 * width, width), zeroed(nn.Linear(3 * width, width))

    def forward(self, frames: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.modulate(condition)[:, None].chunk(2, dim=2)
        hidden = self.first(_with_neighbours(self.norm(frames)))
        return frames + self.second(_with_neighbours(functional.silu(torch.addcmul(shift, hidden, 1 + scale))))


class Denoiser(nn.Module):
    """A 1D U-Net, with a large trunk that sees all frames at once, since one grasp serves a whole segment."""

    def __init__(self, channels: int, widths: tuple[int, ...], trunk_width: int, dropout: float) -> None:
        super().__init__()
        self.channels, narrow = channels, trunk_width // 2
        self.read_facts = nn.Linear(len(KINDS) + 1 + WAVES + 3 * channels, trunk_width)
        self.trunk = residual_stack(trunk_width, 2, dropout)
        self.summary = nn.Sequential(nn.LayerNorm(trunk_width), nn.Linear(trunk_width, narrow), nn.SiLU())
        self.read_frames, self.read_time = nn.Linear(PATCH * channels, widths[0]), nn.Linear(WAVES, widths[0])
        self.down = nn.ModuleList(Block(width, narrow) for width in widths)
        self.halve = nn.ModuleList(nn.Linear(2 * fine, coarse) for fine, coarse in pairwise(widths))
        self.overview = nn.Linear(trunk_width + widths[-1], widths[-1])
        self.widen = nn.ModuleList(nn.Linear(coarse, 2 * fine) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(Block(width, narrow) for width in widths)
        self.write_frames = zeroed(nn.Linear(widths[0], PATCH * channels))
        self.write_trend = zeroed(nn.Linear(trunk_width, 3 * channels))

    def forward(self, noisy: Tensor, level: Tensor, context: Tensor, kind: Tensor, end_known: Tensor) -> Tensor:
        """Return the clean (B, T, channels) segment. `kind` is one-hot; `end_known` is 1 if the last frame is given."""
        facts = [kind, end_known, waves(level / LEVELS, WAVES), noisy[:, -1], noisy[:, -4:].mean(1), noisy.mean(1)]
        whole = self.trunk(context + self.read_facts(torch.cat(facts, dim=1)))
        condition = self.summary(whole)
        count = torch.ones_like(noisy[0, :, 0]).cumsum(0) - 1
        time = count / count[-1]

        frames = self.read_frames(noisy.reshape(noisy.shape[0], -1, PATCH * self.channels))
        frames, skips = self.down[0](frames + self.read_time(waves(time[::PATCH], WAVES)), condition), []
        for halve, block in zip(self.halve, self.down[1:]):
            skips.append(frames)
            frames = block(halve(frames.reshape(frames.shape[0], -1, halve.in_features)), condition)
        frames = self.up[-1](frames + self.overview(torch.cat([whole, frames.mean(1)], dim=1))[:, None], condition)
        for widen, block in zip(self.widen[::-1], self.up[-2::-1]):
            frames = block(skips.pop() + widen(frames).reshape(frames.shape[0], -1, widen.out_features // 2), condition)

        with torch.autocast(noisy.device.type, enabled=False):  # half precision would round to millimetres
            trend = self.write_trend(whole.float()).reshape(-1, 3, self.channels)
            shapes = torch.cat([torch.ones_like(time[:, None]), waves(time, 2)], dim=1)
            return self.write_frames(frames.float()).reshape(noisy.shape) + shapes @ trend
