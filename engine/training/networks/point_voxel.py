"""D-SCo's dual-stream denoiser, on point-voxel convolutions (Liu et al., 2019)."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...maths.diffusion import LEVELS, cosine_schedule
from ...photo.shape.inputs import DEEPEST
from ...photo.shape.sampler import SPREAD
from .blocks import waves, zeroed
from .photo_encoder import HULL

WAVES = 16
GRID_REACH = 2.0  # from the centroid to the outermost voxels, in units of the noise
KERNEL = 3  # and the least grid: on a smaller one, torch's bfloat16 gradients read memory that was never written
HAND_MASS = 0.15  # of all the hand's points together, against 1 for the object's
SIDE_SHARPNESS = 4  # per unit of noise: turns a point's depth from the hull's sides into nearly a sign


def _trilinear(points: Tensor, size: int) -> Tensor:
    """Return the (B, N, size³) trilinear weights of points in voxels. On a CPU a matrix is quicker than scattering."""
    places = (points / GRID_REACH).clamp(-1, 1).add(1)[..., None] * ((size - 1) / 2)
    across, down, deep = functional.relu(1 - (places - torch.arange(size, device=points.device)).abs()).unbind(2)
    return ((across[..., None] * down[:, :, None]).flatten(2)[..., None] * deep[:, :, None]).flatten(2)


class PointVoxel(nn.Module):
    """A voxel branch that gathers what is around each point, and a point branch that keeps its detail."""

    def __init__(self, width: int, size: int, condition_width: int) -> None:
        super().__init__()
        self.size, narrow = size, width // 4
        self.norm, self.modulate = nn.LayerNorm(width), nn.Linear(condition_width, width)
        self.to_voxels, self.from_voxels = nn.Linear(width, narrow - 1), nn.Linear(narrow, width, bias=False)
        self.convolve = nn.Conv3d(narrow, narrow, KERNEL, padding=KERNEL // 2)
        self.overview = nn.Linear(narrow * size**3, narrow * 2)
        self.from_overview = nn.Linear(narrow * 2, width, bias=False)
        self.first, self.second = nn.Linear(width, width), zeroed(nn.Linear(width, width))

    def forward(self, points: Tensor, shares: Tensor, masses: Tensor, condition: Tensor) -> Tensor:
        normed, batch = self.norm(points), points.shape[0]
        carried = functional.pad(self.to_voxels(normed), (1, 0), value=1.0) * masses
        voxels = shares.transpose(1, 2) @ carried
        voxels = voxels / (voxels[..., :1] + 2 / self.size**3)  # means, which fade where there are few points
        grid = voxels.reshape(batch, self.size, self.size, self.size, -1).permute(0, 4, 1, 2, 3)
        around = shares @ functional.relu(self.convolve(grid)).permute(0, 2, 3, 4, 1).flatten(1, 3)
        whole = self.modulate(condition) + self.from_overview(functional.silu(self.overview(voxels.flatten(1))))
        return points + self.second(functional.silu(self.first(normed) + self.from_voxels(around) + whole[:, None]))


class Stream(nn.Module):
    def __init__(self, inputs: int, width: int, size: int, depth: int, condition_width: int) -> None:
        super().__init__()
        self.size, self.read = max(size, KERNEL), nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(PointVoxel(width, self.size, condition_width) for _ in range(depth))

    def forward(self, places: Tensor, features: Tensor, masses: Tensor, condition: Tensor) -> Tensor:
        points = self.read(features)
        shares = _trilinear(places, self.size).to(points.dtype)
        for block in self.blocks:
            points = block(points, shares, masses.to(points.dtype), condition)
        return points


class PointDenoiser(nn.Module):
    signal: Tensor

    def __init__(self, features: int, summary_width: int, width: int, grid: int, depth: int, two_streams: bool) -> None:
        super().__init__()
        self.register_buffer("signal", torch.tensor(cosine_schedule()).float())
        self.condition = nn.Sequential(nn.Linear(summary_width + WAVES + 3, 2 * width), nn.SiLU())
        self.semantic = Stream(HULL + features + 9, width, grid, depth, 2 * width)
        self.geometric = (
            Stream(15 * 3 + 3, width * 2 // 3, grid * 2 // 3, max(depth - 1, 1), 2 * width) if two_streams else None
        )
        joined = width + two_streams * (width * 2 // 3)
        self.join, self.modulate = nn.Linear(joined, width), nn.Linear(2 * width, width)
        self.head = nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU())
        self.write, self.skip = zeroed(nn.Linear(width, 3)), zeroed(nn.Linear(2 * width, 3))

    def velocity(
        self,
        noisy: Tensor,
        level: Tensor,
        centroid: Tensor,
        features: Tensor,
        summary: Tensor,
        hand: Tensor,
        joints: Tensor,
    ) -> Tensor:
        """Return (B, N, 3) v, as Salimans and Ho (2022) define it, for points that are measured from the centroid."""
        condition = self.condition(torch.cat([summary, waves((level / LEVELS).sqrt(), WAVES), centroid], dim=1))
        places = torch.cat([noisy, (hand - centroid[:, None]) / SPREAD], dim=1)
        is_hand = torch.cat([torch.zeros_like(noisy[..., :1]), torch.ones_like(hand[..., :1])], dim=1)
        masses = (1 - is_hand) / (1 - is_hand).sum(1, keepdim=True) + is_hand * HAND_MASS / hand.shape[1]
        in_window = centroid[:, None] + SPREAD * places
        seen = functional.grid_sample(features, in_window[:, None, :, :2], padding_mode="border", align_corners=False)
        seen = seen[:, :, 0].transpose(1, 2)
        from_sides = (in_window[..., 2:] - DEEPEST * seen[..., 1:HULL]) / SPREAD
        told = torch.cat(
            [seen, places, from_sides, torch.tanh(SIDE_SHARPNESS * from_sides), torch.tanh(seen[..., :1]), is_hand],
            dim=2,
        )
        streams = [self.semantic(places, told, masses, condition)[:, : -hand.shape[1]]]
        if self.geometric is not None:
            points = functional.pad(in_window[:, : -hand.shape[1]], (0, 1), value=1.0)
            by_joints = torch.tanh(points @ joints.flatten(1, 2).transpose(1, 2))
            mass = masses[:, : -hand.shape[1]]
            streams.append(self.geometric(noisy, torch.cat([2 * by_joints, noisy], dim=2), mass, condition))
        joined = self.head(self.join(torch.cat(streams, dim=2)) + self.modulate(condition)[:, None])
        return self.write(joined).float() + self.skip(condition).float()[:, None] * noisy

    def forward(self, noisy: Tensor, level: Tensor, *told: Tensor) -> Tensor:
        """Return the (B, N, 3) predicted clean points."""
        signal = self.signal[level.long(), None, None]
        return signal.sqrt() * noisy - (1 - signal).sqrt() * self.velocity(noisy, level, *told)
