"""Training the shape model, from views to a folder of models."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...maths.diffusion import LEVELS
from ...photo.shape.models import FORMAT_VERSION
from ...photo.shape.sampler import SPREAD
from ..export import export
from ..loop import Course, fit
from ..networks.photo_encoder import PhotoEncoder, Reading
from ..networks.point_voxel import PointDenoiser
from ..presets import PhotoPreset
from ..run import Run, publish
from ..shards import Table
from .rows import BYTE
from .views import view_rows

MASK_WEIGHT = HAND_WEIGHT = AGREEMENT_WEIGHT = 0.2  # the supplement's
CENTROID_NOISE = (0.015, 0.015, 0.03)  # the denoiser learns to bear with a centroid that is a little off
SPLAT = 24  # pixels of a projected mask


@dataclass(frozen=True)
class Parts:
    """Of the method. An ablation leaves one out."""

    centroid_fixing: bool = True
    second_stream: bool = True
    mask_loss: bool = True


class ShapeModel(nn.Module):
    def __init__(self, preset: PhotoPreset, parts: Parts) -> None:
        super().__init__()
        self.encoder = PhotoEncoder(preset.image_widths, preset.summary_width)
        self.denoiser = PointDenoiser(
            preset.image_widths[0],
            preset.summary_width,
            preset.point_width,
            preset.grid,
            preset.depth,
            parts.second_stream,
        )


def projected(points: Tensor, strength: float) -> Tensor:
    """(B, SPLAT, SPLAT) a soft silhouette of (B, N, 3) points of the window."""
    pixels = (torch.arange(SPLAT, device=points.device) + 0.5) * 2 / SPLAT - 1
    across, down = functional.relu(1 - (points[..., :2, None] - pixels).abs() * SPLAT / 3).unbind(2)
    return 1 - torch.exp(-strength / points.shape[1] * (down.transpose(1, 2) @ across).float())


def _told(batch: Table) -> tuple[Tensor, ...]:
    return batch["maps"].float() / BYTE, batch["hand"].float(), batch["joints"].float(), batch["facts"]


def _reading_losses(reading: Reading, batch: Table, real: bool) -> dict[str, Tensor]:
    hull = batch["hull"].float() / BYTE
    depths = functional.smooth_l1_loss(reading.features[:, 1:3], hull[:, 1:], reduction="none", beta=0.01)
    outline = functional.binary_cross_entropy_with_logits(reading.features[:, 0], hull[:, 0])
    off = (reading.centroid - batch["centroid"]).abs().mean() + (reading.centre - batch["centroid"][:, :2]).abs().mean()
    true_hand = batch["true_hand"].float()
    # A person's annotation is surer of where the hand shows than of how deep it is.
    hand = (
        HAND_WEIGHT * (projected(reading.hand, 100) - projected(true_hand, 100)).abs().mean()
        if real
        else (reading.hand - true_hand).abs().mean()
    )
    return {
        "hull": outline + 4 * (depths * hull[:, :1]).mean() / hull[:, 0].mean(),
        "centroid": off + AGREEMENT_WEIGHT * (reading.centroid[:, :2] - reading.centre).abs().mean(),
        "hand": hand,
    }


def _posterior_mean(noisy: Tensor, cloud: Tensor, signal: Tensor) -> Tensor:
    """Where each noisy point came from, on average over the true cloud.

    As a target it has the same optimum as the one point that it did come from, and far less noise.
    """
    with torch.autocast(noisy.device.type, enabled=False):
        centres = signal.sqrt() * cloud
        closeness = torch.baddbmm(-(centres**2).sum(dim=2)[:, None] / 2, noisy, centres.transpose(1, 2))
        return torch.softmax(closeness / (1 - signal), dim=2) @ cloud


def _losses(model: ShapeModel, batch: Table, preset: PhotoPreset, parts: Parts, real: bool) -> dict[str, Tensor]:
    told = _told(batch)
    reading = model.encoder(*told)
    points = batch["points"][:, torch.randperm(batch["points"].shape[1])[: preset.points]].float()
    noise, centroid = torch.randn_like(points), torch.zeros_like(batch["centroid"])
    if parts.centroid_fixing:
        centroid = batch["centroid"] + torch.randn_like(centroid) * centroid.new_tensor(CENTROID_NOISE)
        noise -= noise.mean(dim=1, keepdim=True)
    clean = (points - centroid[:, None]) / SPREAD
    level = (LEVELS * torch.rand(len(clean), device=clean.device) ** 1.4).floor()  # surfaces form at the low levels
    signal = model.denoiser.signal[level.long(), None, None]
    noisy = signal.sqrt() * clean + (1 - signal).sqrt() * noise
    velocity = model.denoiser.velocity(noisy, level, centroid, reading.features, reading.summary, *told[1:3])
    likeliest = _posterior_mean(noisy, (batch["points"].float() - centroid[:, None]) / SPREAD, signal)
    wanted = (signal.sqrt() * noisy - likeliest) / (1 - signal).sqrt()
    losses = {"denoising": 4 * functional.mse_loss(velocity, wanted)}
    if parts.mask_loss:
        drawn = centroid[:, None] + SPREAD * (signal.sqrt() * noisy - (1 - signal).sqrt() * velocity)
        missed = (
            projected(drawn, 200) - projected(points, 200)
        ).abs() * signal  # at high noise the best guess is a blur
        losses["mask"] = 4 * MASK_WEIGHT * missed.mean()
    return losses | _reading_losses(reading, batch, real)


def _fit(
    model: ShapeModel, tables: tuple[Table, Table], preset: PhotoPreset, parts: Parts, course: Course, real: bool
) -> float:
    def losses(held_out: bool) -> dict[str, Tensor]:
        table = tables[held_out]
        rows = torch.randint(len(table["facts"]), (preset.batch,), device=course.device)
        return _losses(model, {name: column[rows] for name, column in table.items()}, preset, parts, real)

    return fit(model, losses, course)


def _export(model: ShapeModel, table: Table, folder: Path) -> None:
    told = dict(
        zip(("maps", "hand", "joints", "facts"), _told({name: column[:3].cpu() for name, column in table.items()}))
    )
    export(model, lambda *inputs: tuple(model.encoder(*inputs)), told, folder / "photo_encoder.onnx")
    with torch.no_grad():
        reading = model.encoder(*told.values())
    count = len(reading.centroid)
    inputs = {
        "noisy": torch.randn(count, 200, 3),
        "level": torch.linspace(0, LEVELS - 1, count),
        "centroid": reading.centroid,
    }
    inputs |= {
        "features": reading.features.contiguous(),
        "summary": reading.summary,
        "hand": told["hand"],
        "joints": told["joints"],
    }
    export(model, model.denoiser, inputs, folder / "point_denoiser.onnx")


def train(run: Run, preset: PhotoPreset, parts: Parts, photos: Table | None, out: Path) -> dict[str, Any]:
    """Train on views, fine-tune on any annotated photos, export to `out`, and return what its photo.json says."""
    tables = run.tables(view_rows, "view-rows")
    torch.manual_seed(run.seed)
    model, folder = ShapeModel(preset, parts), run.folder("photo", preset, parts)
    course = Course("photo", folder, preset.steps, preset.learning_rate, run.seed, run.device)
    seconds = {"views": round(_fit(model, tables, preset, parts, course, real=False))}
    if preset.more_steps:
        course = Course("photo_more", folder, preset.more_steps, preset.learning_rate * 2 / 3, run.seed + 1, run.device)
        seconds["views again"] = round(_fit(model, tables, preset, parts, course, real=False))
    if photos:
        folder = run.folder("tuned", preset, parts, float(photos["centroid"].double().sum()))
        course = Course("tuning", folder, max(preset.steps // 20, 1), preset.learning_rate / 10, run.seed, run.device)
        seconds["photos"] = round(_fit(model, (photos, tables[1]), preset, parts, course, real=True))
    _export(model, tables[0], folder)
    facts = {
        "format": FORMAT_VERSION,
        **asdict(parts),
        "props": len(run.data.training),
        "views": len(tables[0]["facts"]),
        "preset": asdict(preset),
        "seed": run.seed,
        "training_seconds": seconds,
    }
    publish([path for path in folder.glob("[!.]*") if path.suffix in (".onnx", ".png")], out / "photo.json", facts)
    return facts
