"""Layers that several networks use."""

from __future__ import annotations

import torch
from torch import Tensor, nn


def zeroed(layer: nn.Linear) -> nn.Linear:
    """Zero a layer's parameters and return it, so that a residual branch that ends in it starts as the identity."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Residual(nn.Module):
    def __init__(self, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width),
            nn.SiLU(),
            nn.Dropout(dropout),
            zeroed(nn.Linear(width, width)),
        )

    def forward(self, values: Tensor) -> Tensor:
        return values + self.branch(values)


def residual_stack(width: int, depth: int, dropout: float = 0.0) -> nn.Sequential:
    return nn.Sequential(*(Residual(width, dropout) for _ in range(depth)))


def waves(shares: Tensor, count: int) -> Tensor:
    """Return (..., count) cosines of rising frequency: a positional encoding of values from 0 to 1."""
    return torch.cos(torch.pi * shares[..., None] * torch.arange(1, count + 1, device=shares.device))
