"""Training GraspVAE."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..arrays import Array
from ..hand.joints import HINGES, RELAXED, Posture, linkage_of
from ..hand.model import bundled_hand
from ..hand.skinning import skin
from ..motion.learned.codec import SPAN
from ..motion.learned.sight import nudged
from .export import export
from .grasp_data import NO_GRIP
from .loop import TrainConfig, fit
from .networks.grasp_vae import GraspVAE
from .presets import Preset
from .shards import Table

# The errors at which the vertex and rotation terms each weigh as much as one nat of the KL term.
VERTEX_ERROR, ROTATION_ERROR = 0.0005, np.radians(1.6)
NUDGE_ERROR = 0.002  # metres: likewise for the vertices' error from the wrist's nudge and the fingers together


def _vertex_metric() -> Array:
    """Return the (27, 27) quadratic form from small errors in fingers and nudge to mean squared vertex error."""
    model, steps = bundled_hand("right"), 1e-4 * np.r_[np.zeros((1, HINGES + 6)), np.eye(HINGES + 6)]
    bent = Posture(
        np.tile(np.eye(3), (len(steps), 1, 1)), np.zeros((len(steps), 3)), RELAXED + SPAN * steps[:, :HINGES]
    )
    skins = skin(model, linkage_of(model).transforms(nudged(bent, "right", steps[:, HINGES:])))
    jacobian = (skins[1:] - skins[0]).reshape(HINGES + 6, -1) / 1e-4
    return jacobian @ jacobian.T / len(model.vertices)


def train_grasp(tables: tuple[Table, Table], preset: Preset, config: TrainConfig, out: Path) -> float:
    """Train on the first table, watch the second, and export to `out`. Returns the seconds of training."""
    torch.manual_seed(config.seed)
    network = GraspVAE(preset.grasp_width, preset.code_size)
    metric = torch.tensor(_vertex_metric(), dtype=torch.float32, device=config.device)

    def losses(held_out: bool) -> dict[str, Tensor]:
        table = tables[held_out]
        rows = torch.randint(len(table["grips"]), (preset.grasp_batch,), device=config.device)
        wanted, grips, condition = (
            table["fingers"][rows],
            table["grips"][rows],
            network.condition(table["sight"][rows].float()),
        )
        mean, log_variance = network.encode(condition, wanted)
        fingers, nudges, logits = network.decode(condition, mean + torch.randn_like(mean) * (log_variance / 2).exp())
        with torch.autocast(config.device.type, enabled=False):
            errors = torch.cat([fingers - wanted, nudges - table["nudges"][rows]], dim=1)
            bent, whole = errors[:, :HINGES], (errors @ metric * errors).sum(dim=1) * (grips != NO_GRIP)
            return {
                "KL": (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=1).mean() / 2,
                "vertices": (bent @ metric[:HINGES, :HINGES] * bent).sum(dim=1).mean() / VERTEX_ERROR**2,
                "rotations": (bent**2).mean() * (SPAN / ROTATION_ERROR) ** 2,
                "nudge": whole.mean() / NUDGE_ERROR**2,
                "grip": functional.cross_entropy(logits, grips, ignore_index=NO_GRIP),
            }

    seconds = fit(network, losses, config)
    sight, fingers = (tables[1][name][:64].float().cpu() for name in ("sight", "fingers"))
    export(
        network,
        lambda sight, fingers: network.encode(network.condition(sight), fingers)[0],
        {"sight": sight, "fingers": fingers},
        out / "grasp_encoder.onnx",
    )
    export(
        network,
        lambda sight, codes: network.decode(network.condition(sight), codes),
        {"sight": sight, "codes": torch.randn(len(sight), preset.code_size)},
        out / "grasp_decoder.onnx",
    )
    return seconds
