"""Training the planner and the denoiser."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..maths.diffusion import LEVELS, cosine_schedule
from ..motion.learned.scales import Scale
from ..motion.learned.segment import KINDS
from ..motion.learned.view import BASIS, HANDLE_BASIS, HANDS, SECONDS, WRIST, text_embedding, unknown
from .export import export
from .loop import TrainConfig, fit
from .motion_data import ACTIONS, NOUNS
from .networks.motion_unet import Denoiser, SegmentPlanner
from .presets import Preset
from .shards import Table

SHARES = {16: 1.0, 32: 0.55, 96: 0.28}  # of the preset's batch, for segments of each length
EFFORT = {"reach": 1.0, "regrip": 3.0, "carry": 1.0, "release": 1.0}  # a regrip is a carry and a grasp in one
RARE = 60  # examples; a rarer kind of segment would only be learned by heart
UNCONDITIONED = 0.1  # how often the text is dropped, for classifier-free guidance
END_KNOWN = {"reach": 0.15, "set down": 0.7}  # how often the last frame is held, by verb or name
DROPOUT, BLUR = 0.1, 0.08  # against learning the props by heart; the blur is noise on the basis points' distances
FINE = 0.08  # errors over this count in proportion and not squared, so that a choice of grasps is not averaged
# For positions, turns, latent values and other channels: the limits of their spreads, and their weights in the loss.
LEAST_SPREADS, MOST_SPREADS, CHANNEL_WEIGHTS = (0.1, 0.07, 0.3, 0.1), (0.5, 0.35, 1.5, 0.3), (1.0, 0.7, 0.3, 0.5)
BALANCE = 0.4  # from 0, which draws groups as often as they occur, to 1, which draws all equally often
LATENESS_POWER = 4  # how sharply a reach's weight rises towards its last frame
GRASP_WEIGHT = 4  # the weight that it adds there, since the grasp matters most
FINE_CHANGE = FINE / 4  # as FINE, for the error's change from frame to frame
ROUGHNESS_WEIGHT = 2  # of the error's change from frame to frame, which would show as jitter
PLAN_WEIGHT = 0.1  # of the planner's cross-entropy, against 1 for each denoising loss


def _by_channel(code_size: int, position: float, turn: float, code: float, other: float) -> np.ndarray:
    return np.array([turn] * 6 + [position] * 3 + [other] * 2 + 2 * ([position] * 3 + [turn] * 6 + [code] * code_size))


def scales_of(table: Table, code_size: int) -> dict[str, Scale]:
    """Return each kind of segment's mean and spread. Spreads are capped, so that a small stroke shows in the noise."""
    least, most = _by_channel(code_size, *LEAST_SPREADS), _by_channel(code_size, *MOST_SPREADS)
    scales = {}
    for number, kind in enumerate(KINDS.values()):
        values = np.zeros((1, kind.frames, len(least)), np.float32)
        if f"choice_{kind.frames}" in table and (chosen := table[f"choice_{kind.frames}"] == number).any():
            values = table[f"values_{kind.frames}"][chosen].float().cpu().numpy()
        scales[kind.name] = Scale(values.mean(axis=0), np.clip(values.std(axis=0), least, most).astype(np.float32))
    return scales


def _odds(table: Table, frames: int) -> Tensor:
    """Return the (N,) cumulative probabilities of drawing each example, which favour rare kinds and actions."""
    kinds, actions = table[f"choice_{frames}"], table[f"text_{frames}"][:, 0]
    _, group, counts = (kinds * len(ACTIONS) + actions).unique(return_inverse=True, return_counts=True)
    hard = torch.tensor([EFFORT[kind.verb] for kind in KINDS.values()], device=kinds.device)
    weights = (counts[group].clamp(min=RARE) ** -BALANCE * hard[kinds]).double()
    return (weights.cumsum(0) / weights.sum()).float()


class MotionModel(nn.Module):
    def __init__(self, state_size: int, channels: int, preset: Preset) -> None:
        super().__init__()
        self.planner = SegmentPlanner(state_size, len(text_embedding("lift", None)), preset.trunk_width, DROPOUT)
        self.denoiser = Denoiser(channels, preset.motion_widths, preset.trunk_width, DROPOUT)


class MotionLoss:
    """The motion model's losses, with the tables that they need on the training device."""

    def __init__(self, model: MotionModel, scales: dict[str, Scale], code_size: int, device: torch.device) -> None:
        def tensor(values: object) -> Tensor:
            return torch.tensor(np.array(values), dtype=torch.float32, device=device)

        self.model, self.signal = model, tensor(cosine_schedule())
        self.texts = tensor([[text_embedding(action, noun) for noun in NOUNS] for action in ACTIONS])
        self.weights = tensor(_by_channel(code_size, *CHANNEL_WEIGHTS))
        self.reaches = tensor([kind.verb == "reach" for kind in KINDS.values()])
        self.ends = tensor([END_KNOWN.get(kind.name, END_KNOWN.get(kind.verb, 0)) for kind in KINDS.values()])
        self.by_kind = {}
        for frames in SHARES:  # each kind's mean, spread and unknown values; the kinds of other lengths are never read
            kinds = [next(k for k in (kind, *KINDS.values()) if k.frames == frames) for kind in KINDS.values()]
            self.by_kind[frames] = tensor(
                [(scales[k.name].mean, scales[k.name].spread, unknown(k, code_size)) for k in kinds]
            )

    def _batch(self, table: Table, suffix: str, size: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        luck = torch.rand(size, device=self.signal.device)
        count = len(table[f"choice{suffix}"])
        rows = (torch.searchsorted(table[f"odds{suffix}"], luck) if suffix else (luck * count).long()).clamp(
            max=count - 1
        )
        state, blurred = table[f"state{suffix}"][rows].float(), len(BASIS) + len(HANDLE_BASIS)
        if self.model.training:
            state[:, -blurred:] += BLUR * torch.randn_like(state[:, -blurred:])
        return rows, state, self.texts[tuple(table[f"text{suffix}"][rows].T)], table[f"choice{suffix}"][rows]

    def _denoising(self, departures: Tensor, context: Tensor, kinds: Tensor) -> Tensor:
        mean, spread, drawn = self.by_kind[departures.shape[1]][kinds].unbind(1)
        clean, end_known = (departures - mean) / spread, torch.bernoulli(self.ends[kinds])[:, None]
        drawn[:, -1] *= 1 - end_known
        drawn[:, -1, SECONDS] = 1
        level = torch.randint(LEVELS, (len(clean),), device=clean.device)
        signal = self.signal[level, None, None]
        noisy = torch.lerp(clean, signal.sqrt() * clean + (1 - signal).sqrt() * torch.randn_like(clean), drawn)
        kind = functional.one_hot(kinds, len(KINDS)).float()
        error = (self.model.denoiser(noisy, level.float(), context, kind, end_known) - clean) * drawn

        lateness = torch.linspace(0, 1, clean.shape[1], device=clean.device)[:, None] ** LATENESS_POWER
        weights = drawn * self.weights * (1 + GRASP_WEIGHT * self.reaches[kinds, None, None] * lateness)
        size = (error**2 + FINE**2).sqrt() - FINE
        roughness = (error.diff(dim=1) ** 2 + FINE_CHANGE**2).sqrt() - FINE_CHANGE
        total = (size * weights).sum(dim=(1, 2)) + ROUGHNESS_WEIGHT * (roughness * weights[:, 1:]).sum(dim=(1, 2))
        return (total / weights.sum(dim=(1, 2))).mean()

    def losses(self, table: Table, batch: int) -> dict[str, Tensor]:
        lengths = [frames for frames in SHARES if f"choice_{frames}" in table]
        batches = [self._batch(table, f"_{frames}", max(int(batch * SHARES[frames]), 1)) for frames in lengths]
        _, state, text, choices = self._batch(table, "", batch // 2)
        texts = [text * (torch.rand_like(text[:, :1]) > UNCONDITIONED) for _, _, text, _ in batches]
        context, logits = self.model.planner(torch.cat([*(b[1] for b in batches), state]), torch.cat([*texts, text]))
        losses = {"plan": PLAN_WEIGHT * functional.cross_entropy(logits[-len(choices) :].float(), choices)}
        for frames, (rows, *_, kinds), told in zip(lengths, batches, context.split([*map(len, texts), len(text)])):
            losses[f"{frames} frames"] = self._denoising(table[f"values_{frames}"][rows].float(), told, kinds)
        return losses


def train_motion(tables: tuple[Table, Table], preset: Preset, config: TrainConfig, out: Path) -> float:
    """Train on the first table, watch the second, and export to `out`. Returns the seconds of training."""
    torch.manual_seed(config.seed)
    channels = tables[0]["values_16"].shape[2]
    code_size = (channels - HANDS) // 2 - WRIST
    model, scales = MotionModel(tables[0]["state"].shape[1], channels, preset), scales_of(tables[0], code_size)
    for table in tables:
        table |= {f"odds_{frames}": _odds(table, frames) for frames in SHARES if f"choice_{frames}" in table}
    loss = MotionLoss(model, scales, code_size, config.device)
    seconds = fit(model, lambda held_out: loss.losses(tables[held_out], preset.motion_batch), config)

    state, text = (tables[0][name][:8].cpu() for name in ("state", "text"))
    told = {"state": state.float(), "text": loss.texts.cpu()[tuple(text.T)]}
    export(model, model.planner, told, out / "planner.onnx")
    inputs = {
        "noisy": torch.randn(len(state), 32, channels),
        "level": torch.linspace(0, LEVELS - 1, len(state)),
        "context": model.planner(*told.values())[0].detach(),
        "kind": torch.eye(len(KINDS))[: len(state)],
        "end_known": torch.zeros(len(state), 1),
    }
    export(model, model.denoiser, inputs, out / "denoiser.onnx")
    arrays = {name: np.array([scale.mean, scale.spread], np.float32) for name, scale in scales.items()}
    np.savez_compressed(out / "scales.npz", **arrays)  # type: ignore[arg-type]
    return seconds
