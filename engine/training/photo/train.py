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
from ..loop import TrainConfig, fit
from ..networks.photo_encoder import Encoding, PhotoEncoder
from ..networks.point_voxel import PointDenoiser
from ..presets import PhotoPreset
from ..run import Run, publish
from ..shards import Table
from .rows import BYTE
from .views import view_rows

MASK_WEIGHT = HAND_WEIGHT = AGREEMENT_WEIGHT = 0.2  # the supplement's
CENTROID_NOISE = (0.015, 0.015, 0.03)  # the denoiser learns to bear with a centroid that is a little off
SPLAT = 24  # pixels of a projected mask
DEPTH_BETA = 0.01  # the error in the hull's depths, which run from -1 to 1, beyond which the loss is linear
DEPTH_WEIGHT = 4  # of those depths, against 1 for the hull's outline
DENOISING_WEIGHT = 4  # of the denoiser's losses, against 1 for the encoder's
HAND_OPACITY = 100  # the strength of all of a hand's points together, in a projected mask
CLOUD_OPACITY = 200  # and that of an object's, which fill more of the window
LEVEL_SKEW = 1.4  # the power that draws more low noise levels, at which surfaces form
STEPS_DIVISOR, RATE_DIVISOR = 20, 10  # fine-tuning is shorter and gentler, so that a few photos are not memorised


@dataclass(frozen=True)
class Components:
    """The parts of the method that are used. An ablation leaves one out."""

    centroid_fixing: bool = True
    second_stream: bool = True
    mask_loss: bool = True

    def __repr__(self) -> str:
        """Return the text that names a run's checkpoint folder. If it changed, a stopped run would start again."""
        return f"Parts({', '.join(f'{name}={used!r}' for name, used in asdict(self).items())})"


class ShapeModel(nn.Module):
    def __init__(self, preset: PhotoPreset, components: Components) -> None:
        super().__init__()
        self.encoder = PhotoEncoder(preset.image_widths, preset.summary_width)
        self.denoiser = PointDenoiser(
            preset.image_widths[0],
            preset.summary_width,
            preset.point_width,
            preset.grid,
            preset.depth,
            components.second_stream,
        )


def projected(points: Tensor, strength: float) -> Tensor:
    """Return the (B, SPLAT, SPLAT) soft silhouette of (B, N, 3) points of the window."""
    pixels = (torch.arange(SPLAT, device=points.device) + 0.5) * 2 / SPLAT - 1
    across, down = functional.relu(1 - (points[..., :2, None] - pixels).abs() * SPLAT / 3).unbind(2)
    return 1 - torch.exp(-strength / points.shape[1] * (down.transpose(1, 2) @ across).float())


def _inputs(batch: Table) -> tuple[Tensor, ...]:
    return batch["maps"].float() / BYTE, batch["hand"].float(), batch["joints"].float(), batch["facts"]


def _encoder_losses(encoding: Encoding, batch: Table, real: bool) -> dict[str, Tensor]:
    hull = batch["hull"].float() / BYTE
    depths = functional.smooth_l1_loss(encoding.features[:, 1:3], hull[:, 1:], reduction="none", beta=DEPTH_BETA)
    outline = functional.binary_cross_entropy_with_logits(encoding.features[:, 0], hull[:, 0])
    off = (encoding.centroid - batch["centroid"]).abs().mean()
    off = off + (encoding.centre - batch["centroid"][:, :2]).abs().mean()
    true_hand = batch["true_hand"].float()
    # A person's annotation is surer of where the hand shows than of how deep it is.
    hand = (
        HAND_WEIGHT * (projected(encoding.hand, HAND_OPACITY) - projected(true_hand, HAND_OPACITY)).abs().mean()
        if real
        else (encoding.hand - true_hand).abs().mean()
    )
    return {
        "hull": outline + DEPTH_WEIGHT * (depths * hull[:, :1]).mean() / hull[:, 0].mean(),
        "centroid": off + AGREEMENT_WEIGHT * (encoding.centroid[:, :2] - encoding.centre).abs().mean(),
        "hand": hand,
    }


def _posterior_mean(noisy: Tensor, cloud: Tensor, signal: Tensor) -> Tensor:
    """Return the (B, N, 3) mean of the true points from which each noisy point may have come.

    As a target it has the same optimum as the one point that it did come from, and far less noise.
    """
    with torch.autocast(noisy.device.type, enabled=False):
        centres = signal.sqrt() * cloud
        closeness = torch.baddbmm(-(centres**2).sum(dim=2)[:, None] / 2, noisy, centres.transpose(1, 2))
        return torch.softmax(closeness / (1 - signal), dim=2) @ cloud


def _losses(
    model: ShapeModel, batch: Table, preset: PhotoPreset, components: Components, real: bool
) -> dict[str, Tensor]:
    told = _inputs(batch)
    encoding = model.encoder(*told)
    points = batch["points"][:, torch.randperm(batch["points"].shape[1])[: preset.points]].float()
    noise, centroid = torch.randn_like(points), torch.zeros_like(batch["centroid"])
    if components.centroid_fixing:
        centroid = batch["centroid"] + torch.randn_like(centroid) * centroid.new_tensor(CENTROID_NOISE)
        noise -= noise.mean(dim=1, keepdim=True)
    clean = (points - centroid[:, None]) / SPREAD
    level = (LEVELS * torch.rand(len(clean), device=clean.device) ** LEVEL_SKEW).floor()
    signal = model.denoiser.signal[level.long(), None, None]
    noisy = signal.sqrt() * clean + (1 - signal).sqrt() * noise
    velocity = model.denoiser.velocity(noisy, level, centroid, encoding.features, encoding.summary, *told[1:3])
    likeliest = _posterior_mean(noisy, (batch["points"].float() - centroid[:, None]) / SPREAD, signal)
    wanted = (signal.sqrt() * noisy - likeliest) / (1 - signal).sqrt()
    losses = {"denoising": DENOISING_WEIGHT * functional.mse_loss(velocity, wanted)}
    if components.mask_loss:
        drawn = centroid[:, None] + SPREAD * (signal.sqrt() * noisy - (1 - signal).sqrt() * velocity)
        # Weighted by the signal, since at high noise the best guess is a blur.
        missed = (projected(drawn, CLOUD_OPACITY) - projected(points, CLOUD_OPACITY)).abs() * signal
        losses["mask"] = DENOISING_WEIGHT * MASK_WEIGHT * missed.mean()
    return losses | _encoder_losses(encoding, batch, real)


def _fit(
    model: ShapeModel,
    tables: tuple[Table, Table],
    preset: PhotoPreset,
    components: Components,
    config: TrainConfig,
    real: bool,
) -> float:
    def losses(held_out: bool) -> dict[str, Tensor]:
        table = tables[held_out]
        rows = torch.randint(len(table["facts"]), (preset.batch,), device=config.device)
        return _losses(model, {name: column[rows] for name, column in table.items()}, preset, components, real)

    return fit(model, losses, config)


def _export(model: ShapeModel, table: Table, folder: Path) -> None:
    told = dict(
        zip(("maps", "hand", "joints", "facts"), _inputs({name: column[:3].cpu() for name, column in table.items()}))
    )
    export(model, lambda *inputs: tuple(model.encoder(*inputs)), told, folder / "photo_encoder.onnx")
    with torch.no_grad():
        encoding = model.encoder(*told.values())
    count = len(encoding.centroid)
    inputs = {
        "noisy": torch.randn(count, 200, 3),
        "level": torch.linspace(0, LEVELS - 1, count),
        "centroid": encoding.centroid,
    }
    inputs |= {
        "features": encoding.features.contiguous(),
        "summary": encoding.summary,
        "hand": told["hand"],
        "joints": told["joints"],
    }
    export(model, model.denoiser, inputs, folder / "point_denoiser.onnx")


def train(run: Run, preset: PhotoPreset, components: Components, photos: Table | None, out: Path) -> dict[str, Any]:
    """Train on views, fine-tune on any annotated photos, export to `out`, and return what its photo.json says."""
    tables = run.tables(view_rows, "view-rows")
    torch.manual_seed(run.seed)
    model, folder = ShapeModel(preset, components), run.folder("photo", preset, components)
    config = TrainConfig("photo", folder, preset.steps, preset.learning_rate, run.seed, run.device)
    seconds = {"views": round(_fit(model, tables, preset, components, config, real=False))}
    if preset.more_steps:
        config = TrainConfig(
            "photo_more", folder, preset.more_steps, preset.learning_rate * 2 / 3, run.seed + 1, run.device
        )
        seconds["views again"] = round(_fit(model, tables, preset, components, config, real=False))
    if photos:
        folder = run.folder("tuned", preset, components, float(photos["centroid"].double().sum()))
        config = TrainConfig(
            "tuning",
            folder,
            max(preset.steps // STEPS_DIVISOR, 1),
            preset.learning_rate / RATE_DIVISOR,
            run.seed,
            run.device,
        )
        seconds["photos"] = round(_fit(model, (photos, tables[1]), preset, components, config, real=True))
    _export(model, tables[0], folder)
    facts = {
        "format": FORMAT_VERSION,
        **asdict(components),
        "props": len(run.data.training),
        "views": len(tables[0]["facts"]),
        "preset": asdict(preset),
        "seed": run.seed,
        "training_seconds": seconds,
    }
    publish([path for path in folder.glob("[!.]*") if path.suffix in (".onnx", ".png")], out / "photo.json", facts)
    return facts
