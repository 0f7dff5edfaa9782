"""Rebuild assets/kinds: the graph of timm/resnet50.a1_in1k (He et al., 2016), without its weights.

    pip install onnx
    handful fetch
    python tools/build_classifier.py

The package must be this checkout (`pip install -e .`), since the file is written where it reads it.
"""

from __future__ import annotations

import onnx
from onnx import helper
from safetensors.numpy import load_file

from handful.engine.photo.fit.classifier import GRAPH, SIDE
from handful.engine.photo.mask.weights import CLASSIFIER, find_classifier

BLOCKS = (3, 4, 6, 3)  # of each stage
FLOAT = onnx.TensorProto.FLOAT


class Graph:
    """Its nodes take the tensors by their names in the makers' file."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []

    def add(self, operator: str, *inputs: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"{operator}{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def convolved(self, maps: str, convolution: str, norm: str, kernel: int, stride: int = 1) -> str:
        maps = self.add("Conv", maps, f"{convolution}.weight", strides=[stride] * 2, pads=[kernel // 2] * 4)
        statistics = (f"{norm}.{name}" for name in ("weight", "bias", "running_mean", "running_var"))
        return self.add("BatchNormalization", maps, *statistics)

    def bottleneck(self, maps: str, name: str, stride: int, first: bool) -> str:
        inner = self.add("Relu", self.convolved(maps, f"{name}.conv1", f"{name}.bn1", 1))
        inner = self.add("Relu", self.convolved(inner, f"{name}.conv2", f"{name}.bn2", 3, stride))
        inner = self.convolved(inner, f"{name}.conv3", f"{name}.bn3", 1)
        if first:
            maps = self.convolved(maps, f"{name}.downsample.0", f"{name}.downsample.1", 1, stride)
        return self.add("Relu", self.add("Add", inner, maps))

    def logits(self, pixels: str) -> str:
        maps = self.add("Relu", self.convolved(pixels, "conv1", "bn1", 7, 2))
        maps = self.add("MaxPool", maps, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, blocks in enumerate(BLOCKS, 1):
            for block in range(blocks):
                maps = self.bottleneck(maps, f"layer{stage}.{block}", 2 if stage > 1 and not block else 1, not block)
        return self.add(
            "Gemm", self.add("Flatten", self.add("GlobalAveragePool", maps)), "fc.weight", "fc.bias", transB=1
        )


def main() -> None:
    built, tensors = Graph(), load_file(find_classifier())
    logits = helper.make_tensor_value_info(built.logits("pixels"), FLOAT, ["count", 1000])
    pixels = helper.make_tensor_value_info("pixels", FLOAT, ["count", 3, SIDE, SIDE])
    graph = helper.make_graph(built.nodes, "resnet50", [pixels], [logits])
    for name in (name for node in built.nodes for name in node.input if name in tensors):
        stored = graph.initializer.add(name=name, dims=tensors[name].shape)
        stored.data_type, stored.data_location = FLOAT, onnx.TensorProto.EXTERNAL
        stored.external_data.add(key="location", value=CLASSIFIER.file)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    GRAPH.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
