"""GraspVAE: one hand's fingers in a few latent values, given the part of the prop that is before its palm."""

from __future__ import annotations

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor, nn

from ...arrays import Array
from ...grasp.grips import EVERYDAY_GRIPS
from ...hand.joints import HINGES
from ...motion.learned.sight import LOOKOUTS, PALM, SEEN_WITHIN
from .blocks import residual_stack


def _furthest(points: Array, count: int) -> Array:
    """Return `count` of the (N, 3) points, by farthest point sampling."""
    apart, chosen = cdist(points, points), [len(points) // 2]
    while len(chosen) < count:
        chosen.append(int(apart[chosen].min(axis=0).argmax()))
    return points[chosen]


class SetAbstraction(nn.Module):
    """One stage of PointNet++. Its points always come from the same lookouts, so they are sampled and grouped once."""

    groups: Tensor
    offsets: Tensor

    def __init__(self, points: Array, centres: Array, neighbours: int, inputs: int, outputs: int) -> None:
        super().__init__()
        groups = np.argsort(cdist(centres, points), axis=1, kind="stable")[:, :neighbours]
        self.register_buffer("groups", torch.tensor(groups))
        self.register_buffer("offsets", torch.tensor((points[groups] - centres[:, None]) / SEEN_WITHIN).float())
        self.of_features, self.of_offsets = nn.Linear(inputs, outputs), nn.Linear(3, outputs, bias=False)
        self.after = nn.Sequential(nn.ReLU(), nn.Linear(outputs, outputs), nn.ReLU())

    def forward(self, features: Tensor) -> Tensor:
        grouped = self.of_features(features).index_select(1, self.groups.flatten())
        grouped = grouped.reshape(-1, *self.groups.shape, self.of_features.out_features)
        return self.after((grouped + self.of_offsets(self.offsets)).amax(dim=2))


class Condition(nn.Module):
    """PointNet++ over the prop's surface, with a linear shortcut, since pooling blurs millimetres."""

    from_wrist: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        fine, coarse = _furthest(LOOKOUTS, 24), _furthest(LOOKOUTS, 6)
        self.register_buffer("from_wrist", torch.tensor((LOOKOUTS - PALM) / SEEN_WITHIN).float())
        self.stages = nn.Sequential(
            SetAbstraction(LOOKOUTS, fine, 6, 7, width // 12),
            SetAbstraction(fine, coarse, 6, width // 12, width // 4),
            SetAbstraction(coarse, PALM[None], 6, width // 4, width),
        )
        self.direct = nn.Linear(4 * len(LOOKOUTS), width)

    def forward(self, sight: Tensor) -> Tensor:
        points = torch.cat([sight, sight[..., :3] + self.from_wrist], dim=2)
        return self.stages(points)[:, 0] + self.direct(sight.flatten(1))


class GraspVAE(nn.Module):
    def __init__(self, width: int, code_size: int) -> None:
        super().__init__()
        self.code_size, self.condition = code_size, Condition(width)
        self.read_fingers, self.read_codes = nn.Linear(HINGES, width), nn.Linear(code_size, width)
        self.encoder = nn.Sequential(residual_stack(width, 2), nn.Linear(width, 2 * code_size))
        self.decoder = nn.Sequential(residual_stack(width, 2), nn.Linear(width, HINGES + 6 + len(EVERYDAY_GRIPS)))

    def encode(self, condition: Tensor, fingers: Tensor) -> tuple[Tensor, ...]:
        """Return the latent mean and log variance, each (B, code_size)."""
        return self.encoder(condition + self.read_fingers(fingers)).float().chunk(2, dim=1)

    def decode(self, condition: Tensor, codes: Tensor) -> tuple[Tensor, ...]:
        """Return the (B, HINGES) fingers, the (B, 6) wrist nudge that would make them touch, and each grip's logit."""
        return self.decoder(condition + self.read_codes(codes)).float().split([HINGES, 6, len(EVERYDAY_GRIPS)], dim=1)
