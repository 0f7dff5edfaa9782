"""Rebuild assets/sam: the graphs of facebook/sam2.1-hiera-tiny, without its weights.

    pip install onnx torch transformers
    python tools/build_sam.py

The package must be this checkout (`pip install -e .`), since the files are written where it reads them.
"""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from torch import Tensor, nn
from transformers import Sam2Config, Sam2Model

from handful.engine.photo.mask.segmenter import ASSETS, BOTTOM_RIGHT, INSIDE, PREFIX, SIDE, TOP_LEFT, Segmenter
from handful.engine.photo.mask.weights import FILE, SAM

FEATURES = ["fine", "medium", "coarse"]
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TOLERANCE = 1e-2  # of logits, which reach about 20


class Encoder(nn.Module):
    def __init__(self, sam: Sam2Model) -> None:
        super().__init__()
        self.sam = sam

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return self.sam.get_image_embeddings(normalised(pixels))


class Decoder(nn.Module):
    """All four masks of a prompt, where the model gives either the first or the other three."""

    def __init__(self, sam: Sam2Model) -> None:
        super().__init__()
        self.sam = sam

    def forward(self, fine: Tensor, medium: Tensor, coarse: Tensor, points: Tensor, labels: Tensor) -> list[Tensor]:
        decoder, prompter = self.sam.mask_decoder, self.sam.prompt_encoder
        prompts = prompter._embed_points(points[None, None] - 0.5, labels[None, None], pad=True)
        outputs = torch.cat([decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight])
        tokens, image = decoder.transformer(
            point_embeddings=torch.cat([outputs[None, None], prompts], dim=2),
            image_embeddings=coarse + prompter.no_mask_embed.weight.reshape(1, -1, 1, 1),
            image_positional_embeddings=self.sam.get_image_wide_positional_embeddings(),
            attention_similarity=None,
        )
        image = decoder.upscale_conv1(image.transpose(2, 3).reshape(1, -1, SIDE // 16, SIDE // 16)) + medium
        image = decoder.activation(decoder.upscale_layer_norm(image))
        image = decoder.activation(decoder.upscale_conv2(image) + fine)
        heads = torch.cat([head(tokens[0, :, 2 + mask]) for mask, head in enumerate(decoder.output_hypernetworks_mlps)])
        logits = (heads @ image[0].flatten(1)).reshape(-1, SIDE // 4, SIDE // 4)
        return [logits, decoder.iou_prediction_head(tokens[0, :, 1])[0]]


def normalised(pixels: Tensor) -> Tensor:
    return ((pixels.float() / 255 - torch.tensor(MEAN)) / torch.tensor(DEVIATION)).permute(2, 0, 1)[None]


def load_model() -> Sam2Model:
    config = Sam2Config.from_pretrained(SAM.model, revision=SAM.revision)
    config.prompt_encoder_config.image_size = SIDE
    config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
    return Sam2Model.from_pretrained(
        SAM.model, revision=SAM.revision, config=config, attn_implementation="eager"
    ).eval()


def export(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], weights: Path) -> None:
    """Write the graph, whose weights are external tensors, and the list of their names in the makers' file."""
    exported = io.BytesIO()
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        exported,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: {0: "count"} for name in ("points", "labels") if name in inputs},
        opset_version=17,
        dynamo=False,
        export_params=False,
        do_constant_folding=False,
    )
    model, tensors = onnx.load_from_string(exported.getvalue()), load_file(weights)
    names = [value.name.removeprefix(PREFIX) for value in model.graph.input[len(inputs) :]]
    del model.graph.input[len(inputs) :]
    for name in names:
        stored = model.graph.initializer.add(name=PREFIX + name, dims=tensors[name].shape)
        stored.data_type, stored.data_location = onnx.TensorProto.FLOAT, onnx.TensorProto.EXTERNAL
        stored.external_data.add(key="location", value=FILE)
    path = ASSETS / f"{type(module).__name__.lower()}.onnx"
    path.write_bytes(model.SerializeToString())
    path.with_suffix(".txt").write_text("\n".join([*names, ""]), "ascii")


def compare(sam: Sam2Model, weights: Path, pixels: Tensor) -> None:
    """The product's masks against those of the unchanged model, for a box and a click."""
    prompt = ((300, 200, INSIDE), (90, 100, TOP_LEFT), (400, 380, BOTTOM_RIGHT))
    segmenter = Segmenter(weights)
    logits, qualities = segmenter.decode(segmenter.encode(pixels.numpy()), prompt)
    points = torch.tensor(prompt)[None, None, :, :2] - 0.5  # the model counts from the middle of the first pixel
    wanted = sam(normalised(pixels), points[:, :, :1], torch.tensor([[[INSIDE]]]), points[:, :, 1:].reshape(1, 1, 4))
    np.testing.assert_allclose(logits[1:], wanted.pred_masks[0, 0], atol=TOLERANCE)
    np.testing.assert_allclose(qualities[1:], wanted.iou_scores[0, 0], atol=TOLERANCE)
    print(f"Logits match torch to {np.abs(logits[1:] - wanted.pred_masks[0, 0].numpy()).max():.0e}")


@torch.no_grad()
def main() -> None:
    sam, weights = load_model(), Path(hf_hub_download(SAM.model, FILE, revision=SAM.revision))
    pixels = torch.randint(64, (SIDE, SIDE, 3), generator=torch.Generator().manual_seed(0), dtype=torch.uint8)
    pixels[100:380, 90:400, 0] += 150
    export(Encoder(sam), {"pixels": pixels}, FEATURES, weights)
    prompt = {"points": torch.ones(2, 2), "labels": torch.ones(2, dtype=torch.int64)}
    export(Decoder(sam), dict(zip(FEATURES, Encoder(sam)(pixels))) | prompt, ["logits", "qualities"], weights)
    compare(sam, weights, pixels)


if __name__ == "__main__":
    main()
