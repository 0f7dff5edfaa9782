"""Exporting a network from PyTorch to ONNX, and checking that both agree."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from ..errors import HandfulError
from ..files import replacing
from ..runtime.sessions import open_session

AGREEMENT = 0.02  # in units of a value's spread; weights are stored in half precision
Outputs: TypeAlias = Tensor | tuple[Tensor, ...]
LARGE_WEIGHT = 2048  # values: a smaller tensor keeps full precision, since it takes little room


class _Graph(nn.Module):
    def __init__(self, network: nn.Module, run: Callable[..., Outputs]) -> None:
        super().__init__()
        self.network, self.run = network, run

    def forward(self, *inputs: Tensor) -> Outputs:
        return self.run(*inputs)


def _halve(graph: onnx.GraphProto) -> None:
    """Store large weights in half precision. onnxruntime widens them once, as it loads."""
    for weight in graph.initializer:
        values = onnx.numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.size > LARGE_WEIGHT:
            widen = onnx.helper.make_node("Cast", [f"{weight.name}_half"], [weight.name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), widen.input[0]))


def export(network: nn.Module, run: Callable[..., Outputs], inputs: dict[str, Tensor], path: Path) -> float:
    """Write `run`, which uses `network`, with a free batch size and frame count. Returns its largest error."""
    graph, buffer = _Graph(network, run).eval(), io.BytesIO()
    free = {name: {0: "batch", 1: "frames"} if name == "noisy" else {0: "batch"} for name in inputs}
    with warnings.catch_warnings(action="ignore"):  # torch would rather its newer exporter, which is ten times slower
        few = tuple(values[:2] for values in inputs.values())
        torch.onnx.export(
            graph, few, buffer, input_names=list(inputs), dynamic_axes=free, opset_version=17, dynamo=False
        )
    model = onnx.load_from_string(buffer.getvalue())
    _halve(model.graph)
    for node in model.graph.node:
        node.doc_string = ""  # it would hold the paths of the machine that trained it
    with replacing(path) as scratch, torch.no_grad():
        onnx.save(model, scratch)
        wanted = graph(*inputs.values())
        session = open_session(scratch)  # it has dropped any input that the network does not read
        found = session.run(None, {given.name: inputs[given.name].numpy() for given in session.get_inputs()})
        pairs = zip(wanted if isinstance(wanted, tuple) else (wanted,), found, strict=True)
        error = max(float(np.abs(one.numpy() - other).max() / max(float(one.std()), 1)) for one, other in pairs)
        if not error < AGREEMENT:
            raise HandfulError(f"{path.name} differs from the trained network by {error:.3g}, so it was not written.")
    return error
