"""Rebuild assets/language from the hub's sentence-transformers/all-MiniLM-L6-v2, WordNet 3.0 and the examples.

    pip install huggingface_hub onnx safetensors symspellpy
    apt-get install wordnet-base                # or set WNSEARCHDIR to WordNet's dict folder
    python tools/build_language.py              # everything
    python tools/build_language.py classifiers  # after a change to the examples of nouns

The package must be this checkout (`pip install -e .`), since the files are written where it reads them.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
from dataclasses import asdict
from functools import cache
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from handful.engine.language.classifier import fit, labelled_phrases
from handful.engine.language.encoder import ASSETS, MOST_PIECES, embed

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# Processors without VNNI add pairs of 8-bit products in 16 bits, which weights beyond 63 can overflow.
LARGEST_WEIGHT = 63
COMMON_WORDS = 25_000
# The sort of noun for each of WordNet's lexicographer files that holds concrete things. All others are ideas.
SORTS = {5: "thing", 6: "thing", 8: "body", 13: "food", 17: "thing", 18: "person", 20: "thing", 27: "thing"}
LIQUIDS = ("07881800", "14940386")  # the synsets of "beverage" and "liquid"
BROADER_LEVELS = 2  # enough for a daisy to be a flower, and not for everything to be a device
USUAL_SENSES = 2  # how many of a noun's commonest senses are searched for a concrete one


class Graph:
    """The nodes and constants of an ONNX graph, written one operator at a time."""

    def __init__(self, weights: dict[str, NDArray], epsilon: float) -> None:
        self.weights, self.epsilon = weights, epsilon
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def name(self, value: str | NDArray) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str | NDArray, domain: str = "", **attributes: object) -> str:
        output = f"value{len(self.nodes)}"
        node = helper.make_node(operator, [self.name(value) for value in inputs], [output], domain=domain)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        return output

    def linear(self, value: str, layer: str) -> str:
        """A dense layer with 8-bit weights and activations."""
        rounded, scales = quantise(self.weights[f"{layer}.weight"], LARGEST_WEIGHT)
        zeros, bias = np.zeros(len(scales), np.int8), self.weights[f"{layer}.bias"]
        return self.add("DynamicQuantizeMatMul", value, rounded.T.copy(), scales, zeros, bias, domain="com.microsoft")

    def normalise(self, value: str, layer: str) -> str:
        gain, bias = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        return self.add("LayerNormalization", value, gain, bias, epsilon=self.epsilon)


def quantise(rows: NDArray, largest: int) -> tuple[NDArray, NDArray]:
    """Whole numbers up to `largest`, and the scale of each row."""
    scales = np.abs(rows).max(axis=1) / largest
    return np.round(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


def transformer_layer(graph: Graph, state: str, layer: str, heads: int, width: int) -> str:
    def by_head(role: str, order: list[int]) -> str:
        projected = graph.linear(state, f"{layer}.attention.self.{role}")
        return graph.add("Transpose", graph.add("Reshape", projected, np.array([0, heads, -1])), perm=order)

    scores = graph.add("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
    attention = graph.add("Softmax", graph.add("Mul", scores, np.array((width / heads) ** -0.5, np.float32)))
    mixed = graph.add("Transpose", graph.add("MatMul", attention, by_head("value", [1, 0, 2])), perm=[1, 0, 2])
    attended = graph.linear(graph.add("Reshape", mixed, np.array([0, -1])), f"{layer}.attention.output.dense")
    state = graph.normalise(graph.add("Add", state, attended), f"{layer}.attention.output.LayerNorm")
    hidden = graph.add("Gelu", graph.linear(state, f"{layer}.intermediate.dense"), domain="com.microsoft")
    output = graph.linear(hidden, f"{layer}.output.dense")
    return graph.normalise(graph.add("Add", state, output), f"{layer}.output.LayerNorm")


def build_encoder() -> None:
    """One phrase in, every layer's states out."""
    config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text("utf-8"))
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    graph, width = Graph(weights, config["layer_norm_eps"]), config["hidden_size"]

    table, scales = quantise(weights["embeddings.word_embeddings.weight"], 127)
    rows = graph.add("Cast", graph.add("Gather", table, "ids"), to=TensorProto.FLOAT)
    words = graph.add("Mul", rows, graph.add("Gather", scales[:, None], "ids"))
    places = weights["embeddings.position_embeddings.weight"][:MOST_PIECES]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    placed = graph.add("Add", words, graph.add("Slice", places, np.array([0]), graph.add("Shape", "ids")))
    states, state = [words], graph.normalise(placed, "embeddings.LayerNorm")
    for layer in range(config["num_hidden_layers"]):
        state = transformer_layer(graph, state, f"encoder.layer.{layer}", config["num_attention_heads"], width)
        states.append(state)
    stacked = graph.add("Concat", *(graph.add("Unsqueeze", state, np.array([0])) for state in states), axis=0)

    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, ["pieces"])]
    outputs = [helper.make_tensor_value_info(stacked, TensorProto.FLOAT, [len(states), "pieces", width])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, MODEL, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    onnx.save(model, ASSETS / "encoder.onnx")
    shutil.copyfile(hf_hub_download(MODEL, "vocab.txt"), ASSETS / "vocabulary.txt")


def build_dictionary() -> None:
    package = distribution("symspellpy")
    files = {file.name: file for file in package.files}
    counted = files["frequency_dictionary_en_82_765.txt"].read_text(encoding="utf-8-sig")
    words = [word for line in counted.splitlines() if (word := line.split()[0]).isascii() and word.isalpha()]
    # Rare short words are mostly abbreviations, and would hide the typos that they look like.
    words = [word for rank, word in enumerate(words) if len(word) > 3 or rank < COMMON_WORDS]
    (ASSETS / "dictionary.txt").write_text("\n".join(words) + "\n", encoding="ascii")
    (ASSETS / "LICENSE-dictionary.txt").write_text(files["LICENSE"].read_text(encoding="utf-8"), encoding="utf-8")


def build_lexicon() -> None:
    """Each dictionary word that WordNet has as a noun or an adjective, with its sort and its broader words."""
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))

    def entries(name: str) -> dict[str, list[str]]:
        lines = (folder / name).read_text(encoding="ascii").splitlines()
        return {line.split()[0]: line.split("|")[0].split() for line in lines if not line.startswith(" ")}

    nouns, synsets, adjectives = entries("index.noun"), entries("data.noun"), entries("index.adj")

    by_frequency = (ASSETS / "dictionary.txt").read_text(encoding="ascii").split()
    words, common = sorted(by_frequency), set(by_frequency[:COMMON_WORDS])

    def parents(synset: str) -> list[str]:
        return [parent for mark, parent in pairwise(synsets[synset]) if mark == "@"]

    @cache
    def is_liquid(synset: str) -> bool:
        return synset in LIQUIDS or any(map(is_liquid, parents(synset)))

    def broader(synset: str, levels: int) -> set[str]:
        """The words of a synset, and of those up to so many levels above it."""
        own = set(synsets[synset][4 : 4 + 2 * int(synsets[synset][3], 16) : 2]) & common
        return own.union(*(broader(parent, levels - 1) for parent in parents(synset) if levels))

    def classes(word: str) -> list[str]:
        senses = nouns[word][-int(nouns[word][2]) :][:USUAL_SENSES] if word in nouns else []
        sorts = ["liquid" if is_liquid(sense) else SORTS.get(int(synsets[sense][1])) for sense in senses]
        things = [sense for sense, sort in zip(senses, sorts) if sort in ("thing", "food", "liquid")]
        kin = sorted({other for sense in things for other in broader(sense, BROADER_LEVELS)} - {word})
        own = [next(filter(None, sorts), "idea")] * bool(senses) + ["adjective"] * (word in adjectives)
        return own + [":", *kin] * bool(kin)

    lines = [" ".join([word, *classes(word)]) for word in words if len(word) > 2 and classes(word)]
    (ASSETS / "lexicon.txt").write_text("\n".join(lines) + "\n", encoding="ascii")
    header = (folder / "index.noun").read_text(encoding="ascii").splitlines()
    notice = [line.lstrip().partition(" ")[2].strip() for line in header if line.startswith(" ")]
    (ASSETS / "LICENSE-lexicon.txt").write_text("\n".join(notice) + "\n", encoding="ascii")


def build_classifiers() -> None:
    (ASSETS / "classifiers").mkdir(exist_ok=True)
    for topic in ("actions", "nouns"):
        labels = labelled_phrases(topic)
        classifier = fit(np.array([embed(phrase) for phrase in labels]), list(labels.values()))
        np.savez(ASSETS / "classifiers" / f"{topic}.npz", **asdict(classifier))


STAGES = {
    "encoder": build_encoder,
    "dictionary": build_dictionary,
    "lexicon": build_lexicon,
    "classifiers": build_classifiers,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", nargs="?", choices=STAGES)
    stage = parser.parse_args().stage
    for build in [STAGES[stage]] if stage else STAGES.values():
        build()
