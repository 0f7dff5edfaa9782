"""The training loop of every network: progress, checkpoints, resuming and a plot of the losses."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor, nn
from tqdm import tqdm

from ..errors import HandfulError
from ..files import reading, replacing

WARM_UP, COOL_DOWN = 0.02, 0.7  # shares of the steps over which the learning rate rises, and falls to nothing
REPORTS = 40  # points on each loss curve
MOST_SKIPPED = 20  # steps in a row whose gradient overflows; a single one that was taken would ruin every weight
CHECKPOINT_SECONDS = 120.0

# Named losses on a random batch, of held-out data if the flag is set. Their sum is minimised.
Losses = Callable[[bool], dict[str, Tensor]]
History = dict[str, list[tuple[int, float, float]]]  # a step, and the loss on training and on held-out data
ADAM_BETAS = (0.9, 0.98)  # the second is below Adam's usual, to follow a changing gradient sooner
LARGEST_GRADIENT = 1.0  # the norm to which gradients are clipped
MEASURED_BATCHES = 5  # averaged for each point of the loss curves


@dataclass(frozen=True)
class TrainConfig:
    """The settings of one network's training."""

    name: str
    folder: Path
    steps: int
    learning_rate: float
    seed: int
    device: torch.device
    weight_decay: float = 0.05

    @property
    def checkpoint(self) -> Path:
        return self.folder / f"{self.name}.pt"


def _plot(history: History, path: Path) -> None:
    figure = Figure(figsize=(3.6 * len(history), 3), layout="constrained")
    for axes, (name, rows) in zip(figure.subplots(1, len(history), squeeze=False)[0], history.items()):
        steps, *losses = np.array(rows).T
        axes.semilogy(steps, np.transpose(losses), label=["training", "held-out props"])
        axes.set(title=name, xlabel="step")
        axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=90)


def _in_half_precision(config: TrainConfig, losses: Losses, held_out: bool) -> dict[str, Tensor]:
    """Return the losses, in bfloat16 where the processor supports it, which is several times quicker."""
    capabilities = torch.cpu.get_capabilities()
    native = torch.cuda.is_bf16_supported() if config.device.type == "cuda" else capabilities.get("avx512_bf16", False)
    with torch.autocast(config.device.type, torch.bfloat16, enabled=bool(native)):
        return losses(held_out)


@torch.no_grad()
def _measure(network: nn.Module, config: TrainConfig, losses: Losses, held_out: bool) -> dict[str, float]:
    network.eval()
    torch.manual_seed(config.seed)  # the same batches every time
    batches = [_in_half_precision(config, losses, held_out) for _ in range(MEASURED_BATCHES)]
    network.train()
    return {name: float(np.mean([float(batch[name]) for batch in batches])) for name in batches[0]}


def fit(network: nn.Module, losses: Losses, config: TrainConfig) -> float:
    """Train from the checkpoint, if there is one, to the last step. Returns the seconds that all steps have taken."""
    network.to(config.device).train()
    matrices, others = ([p for p in network.parameters() if (p.ndim > 1) == wanted] for wanted in (True, False))
    groups = [{"params": matrices, "weight_decay": config.weight_decay}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, betas=ADAM_BETAS, fused=True)
    history: History = {}
    done, seconds = 0, 0.0
    if config.checkpoint.exists():
        with reading(config.checkpoint, "a checkpoint of this preset"):
            state = torch.load(config.checkpoint, config.device, weights_only=True)
            network.load_state_dict(state["network"])
            optimiser.load_state_dict(state["optimiser"])
            done, seconds, history = state["done"], state["seconds"], state["history"]

    saved, skipped = time.monotonic(), 0
    for step in tqdm(range(done + 1, config.steps + 1), config.name, config.steps, initial=done, mininterval=1):
        share = (step - 0.5) / config.steps
        for group in optimiser.param_groups:
            group["lr"] = config.learning_rate * min(share / WARM_UP, 1, (1 - share) / COOL_DOWN)
        torch.manual_seed((config.seed << 24) + step)  # so that a resumed run is the run that was stopped
        optimiser.zero_grad()
        torch.stack(list(_in_half_precision(config, losses, False).values())).sum().backward()
        if nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT, foreach=True).isfinite():
            optimiser.step()
            skipped = 0
        elif (skipped := skipped + 1) == min(MOST_SKIPPED, config.steps):
            raise HandfulError(
                f"The {config.name} network's gradients are not numbers at step {step}, so check its data."
            )
        if step % max(config.steps // REPORTS, 1) == 0 or step == config.steps:
            trained, held_out = (_measure(network, config, losses, flag) for flag in (False, True))
            for name in trained:
                history.setdefault(name, []).append((step, trained[name], held_out[name]))
        if step == config.steps or time.monotonic() > saved + CHECKPOINT_SECONDS:
            seconds, saved = seconds + time.monotonic() - saved, time.monotonic()
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "history": history}
            with replacing(config.checkpoint) as scratch:
                torch.save(state | {"done": step, "seconds": seconds}, scratch)
            if history:
                _plot(history, config.folder / f"{config.name}_losses.png")
    network.cpu().eval()
    return seconds
