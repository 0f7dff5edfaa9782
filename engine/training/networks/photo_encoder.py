"""D-SCo's encoder, which runs once for a photo: a feature map, the object's centroid, and a corrected hand."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...photo.shape.inputs import HAND_POINTS, MAPS
from ...photo.shape.window import SIZE, pixel_centres
from .blocks import residual_stack, zeroed

HULL = 3  # the whole silhouette's logit, and the depths of its near and far side
HAND_SCALE = 0.1  # window units for each unit of the hand's correction, so that the head's outputs are near 1
CENTROID_SCALE = 0.3  # likewise for the centroid
HULL_SCALES = [2, 0.2, 0.2]  # likewise for the hull's three channels


class Encoding(NamedTuple):
    features: Tensor  # (B, HULL + C, SIZE / 2, SIZE / 2)
    summary: Tensor  # (B, W)
    centroid: Tensor  # (B, 3)
    centre: Tensor  # (B, 2) where the centroid shows, by a head of its own
    hand: Tensor  # (B, HAND_POINTS, 3)


class _Convolutions(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, padding=1), nn.Conv2d(width, width, 1)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.second(functional.relu(self.first(maps)))


class PhotoEncoder(nn.Module):
    """A U-Net over the window, and a PointNet over the hand."""

    places: Tensor
    hull_scale: Tensor

    def __init__(self, widths: tuple[int, ...], summary_width: int) -> None:
        super().__init__()
        self.register_buffer("places", torch.tensor(pixel_centres()[..., :2]).float().permute(2, 0, 1)[None])
        self.register_buffer("hull_scale", torch.tensor(HULL_SCALES)[:, None, None])
        self.stem = nn.Conv2d(len(MAPS) + 2, widths[0], 4, stride=2, padding=1)
        self.down, self.up = (nn.ModuleList(map(_Convolutions, widths)) for _ in range(2))
        self.halve = nn.ModuleList(nn.Conv2d(fine, coarse, 3, 2, 1) for fine, coarse in pairwise(widths))
        self.widen = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.tell = nn.ModuleList(nn.Linear(summary_width, width) for width in widths)
        self.of_hand = nn.Sequential(nn.Linear(3, 32), nn.ReLU(), nn.Linear(32, 64))
        coarsest = widths[-1] * (SIZE >> len(widths)) ** 2
        self.summarise = nn.Sequential(
            nn.Linear(coarsest + 64 + 3 * HAND_POINTS + 15 * 9 + 5, summary_width), residual_stack(summary_width, 2)
        )
        self.spread = nn.Linear(summary_width, coarsest)
        self.hull = nn.Conv2d(widths[0], HULL, 1)
        self.centroid, self.centre = zeroed(nn.Linear(summary_width, 3)), zeroed(nn.Linear(summary_width, 2))
        self.mend_hand = zeroed(nn.Linear(summary_width, 3 * HAND_POINTS))

    def forward(self, maps: Tensor, hand: Tensor, joints: Tensor, facts: Tensor) -> Encoding:
        maps = torch.cat([maps, self.places.expand(maps.shape[0], -1, -1, -1)], dim=1)
        skips = [self.down[0](functional.relu(self.stem(maps.contiguous(memory_format=torch.channels_last))))]
        for halve, block in zip(self.halve, self.down[1:]):
            skips.append(block(functional.relu(halve(skips[-1]))))
        maps, turns = skips.pop(), functional.normalize(joints[..., :3], dim=3).flatten(1)
        grasp = hand[:, :5].mean(dim=1, keepdim=True)
        shape = 2 * (hand - grasp) * torch.exp(facts[:, :1, None] / 2)  # at its real size, whatever the window's is
        told = [maps.flatten(1), self.of_hand(hand).amax(dim=1), shape.flatten(1), turns, grasp[:, 0], facts]
        summary = self.summarise(torch.cat(told, dim=1))
        maps = self.up[-1](maps + self.spread(summary).reshape(maps.shape) + self.tell[-1](summary)[..., None, None])
        for widen, tell, block in zip(self.widen[::-1], self.tell[-2::-1], self.up[-2::-1]):
            coarse = widen(maps) + tell(summary)[..., None, None]
            maps = block(skips.pop() + functional.interpolate(coarse, scale_factor=2.0))
        features = torch.cat([self.hull(maps) * self.hull_scale, maps], dim=1).float()
        mended = hand + HAND_SCALE * self.mend_hand(summary).float().reshape(hand.shape)
        centroid, centre = (CENTROID_SCALE * head(summary).float() for head in (self.centroid, self.centre))
        return Encoding(features, summary.float(), centroid, centre, mended)
