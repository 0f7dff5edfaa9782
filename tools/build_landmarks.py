"""Rebuild assets/landmarks from the palm detector and the hand landmarker in Google's `mediapipe` wheel.

    pip install onnx tflite
    pip download --no-deps mediapipe==0.10.21
    python tools/build_landmarks.py mediapipe-0.10.21-*.whl

The wheel is only read as an archive. Its TensorFlow Lite graphs are rewritten as ONNX, with channels first and a
batch of one. The weights stay in the half precision that they come in.
"""

from __future__ import annotations

import argparse
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tflite
from numpy.typing import NDArray
from onnx import helper, numpy_helper

OUTPUT = Path(__file__).parents[1] / "assets" / "landmarks"
NETWORKS = {
    "palms.onnx": ("palm_detection/palm_detection_full.tflite", ("boxes", "logits")),
    "landmarks.onnx": ("hand_landmark/hand_landmark_full.tflite", ("points", "presence", "rightness", "world")),
}
TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
CHANNELS_FIRST = [0, 3, 1, 2]


def options_of(operator: tflite.Operator, kind: type) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options


def window(options: Any) -> dict[str, Any]:
    padding = "SAME_UPPER" if options.Padding() == tflite.Padding.SAME else "VALID"
    return {"auto_pad": padding, "strides": [options.StrideH(), options.StrideW()]}


class Translation:
    """One graph on its way to ONNX. Tensors are known by their numbers in the source."""

    def __init__(self, source: bytes) -> None:
        self.model = tflite.Model.GetRootAs(source)
        self.graph = self.model.Subgraphs(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.names = {self.graph.Inputs(0): "image"}
        self.stored_as: dict[int, int] = {}

    def shape(self, tensor: int) -> list[int]:
        return self.graph.Tensors(tensor).ShapeAsNumpy().tolist()

    def stored(self, tensor: int) -> NDArray:
        entry = self.graph.Tensors(self.stored_as.get(tensor, tensor))
        return self.model.Buffers(entry.Buffer()).DataAsNumpy().view(TYPES[entry.Type()]).reshape(entry.ShapeAsNumpy())

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [f"node{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, array: NDArray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return self.node("Cast", name, to=onnx.TensorProto.FLOAT) if array.dtype == np.float16 else name

    def integers(self, values: Any) -> str:
        return self.constant(np.array(values, np.int64))

    def activated(self, name: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return name
            case tflite.ActivationFunctionType.RELU6:
                return self.node("Clip", name, *(self.constant(np.array(bound, np.float32)) for bound in (0, 6)))
        raise ValueError("The network has an unknown activation: use the wheel of mediapipe 0.10.21.")

    def convolution(self, inputs: list[int], options: Any, order: list[int]) -> str:
        kernel, bias = self.stored(inputs[1]).transpose(order), self.stored(inputs[2])
        groups = self.shape(inputs[0])[3] // kernel.shape[1]
        operands = self.names[inputs[0]], self.constant(kernel), self.constant(bias)
        return self.activated(self.node("Conv", *operands, group=groups, **window(options)), options)

    def operation(self, kind: str, operator: tflite.Operator) -> str:
        inputs, shape = operator.InputsAsNumpy().tolist(), self.shape(operator.Outputs(0))
        first = self.names[inputs[0]]
        match kind:
            case "CONV_2D":
                return self.convolution(inputs, options_of(operator, tflite.Conv2DOptions), CHANNELS_FIRST)
            case "DEPTHWISE_CONV_2D":
                return self.convolution(inputs, options_of(operator, tflite.DepthwiseConv2DOptions), [3, 0, 1, 2])
            case "FULLY_CONNECTED":
                return self.node("Gemm", first, *(self.constant(self.stored(part)) for part in inputs[1:]), transB=1)
            case "PRELU":
                return self.node("PRelu", first, self.constant(self.stored(inputs[1]).reshape(-1, 1, 1)))
            case "ADD":
                total = self.node("Add", first, self.names[inputs[1]])
                return self.activated(total, options_of(operator, tflite.AddOptions))
            case "MAX_POOL_2D":
                pool = options_of(operator, tflite.Pool2DOptions)
                return self.node(
                    "MaxPool", first, kernel_shape=[pool.FilterHeight(), pool.FilterWidth()], **window(pool)
                )
            case "PAD":
                return self.node("Pad", first, self.integers(self.stored(inputs[1])[CHANNELS_FIRST].T.ravel()))
            case "RESIZE_BILINEAR":
                return self.node("Resize", first, "", "", self.integers(np.take(shape, CHANNELS_FIRST)), mode="linear")
            case "RESHAPE":
                return self.node("Reshape", self.node("Transpose", first, perm=[0, 2, 3, 1]), self.integers(shape))
            case "CONCATENATION":
                return self.node("Concat", *(self.names[part] for part in inputs), axis=1)
            case "MEAN":
                return self.node("Flatten", self.node("GlobalAveragePool", first))
            case "LOGISTIC":
                return self.node("Sigmoid", first)
        raise ValueError(f"The network has an unknown operator, {kind}: use the wheel of mediapipe 0.10.21.")

    def to_onnx(self, output_names: tuple[str, ...]) -> onnx.ModelProto:
        for operator in map(self.graph.Operators, range(self.graph.OperatorsLength())):
            kind = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            if kind == "DEQUANTIZE":
                self.stored_as[operator.Outputs(0)] = operator.Inputs(0)
            else:
                self.names[operator.Outputs(0)] = self.operation(kind, operator)
        outputs = dict(zip(output_names, self.graph.OutputsAsNumpy().tolist()))
        self.nodes += [helper.make_node("Identity", [self.names[tensor]], [name]) for name, tensor in outputs.items()]
        shapes = {"image": np.take(self.shape(self.graph.Inputs(0)), CHANNELS_FIRST).tolist()}
        shapes |= {name: self.shape(tensor) for name, tensor in outputs.items()}
        ends = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in shapes.items()]
        graph = helper.make_graph(self.nodes, "mediapipe", ends[:1], ends[1:], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path)
    OUTPUT.mkdir(exist_ok=True)
    with zipfile.ZipFile(parser.parse_args().wheel) as archive:
        for name, (source, outputs) in NETWORKS.items():
            model = Translation(archive.read(f"mediapipe/modules/{source}")).to_onnx(outputs)
            onnx.checker.check_model(model, full_check=True)
            onnx.save(model, OUTPUT / name)
        (OUTPUT / "LICENSE.txt").write_bytes(archive.read("mediapipe-0.10.21.dist-info/LICENSE"))


if __name__ == "__main__":
    main()
