"""Writes a BERT or DistilBERT model as an int8 ONNX graph, straight from its safetensors.

Both are the same plain encoder, so building it here spares users several gigabytes of PyTorch. A token classifier
gives the chance of each label. Multilingual BERT has no labels, so it gives the states that `head.py` reads.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from maskwire.errors import MaskwireError
from maskwire.models import head, person_labels

# Where each architecture keeps a layer's weights, and what it calls its settings.
_LAYOUTS = {
    "bert": {
        "layer": "bert.encoder.layer.{}.",
        "parts": "attention.self.query attention.self.key attention.self.value attention.output.dense "
        "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
        "sizes": "num_hidden_layers num_attention_heads hidden_size hidden_act",
    },
    "distilbert": {
        "layer": "distilbert.transformer.layer.{}.",
        "parts": "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm ffn.lin1 ffn.lin2 "
        "output_layer_norm",
        "sizes": "n_layers n_heads dim activation",
    },
}
# Seven bits: processors without VNNI overflow on the eighth.
WEIGHT_RANGE = 63


class _Graph:
    def __init__(self, weights: Any, epsilon: float) -> None:
        self._weights, self._epsilon = weights, epsilon
        # Older checkpoints call a normalisation's weight and bias by Greek letters.
        names = weights.keys()
        self._stored_as = {name.replace(".gamma", ".weight").replace(".beta", ".bias"): name for name in names}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._weights.get_tensor(self._stored_as[name]), dtype=np.float32)

    def constant(self, value: Any, kind: type = np.float32) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype=kind), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def linear(self, values: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight").T
        scale = np.abs(matrix).max(axis=0).clip(1e-9) / WEIGHT_RANGE
        # Each token is scaled on its own, so that its result depends on nothing else in the batch.
        peak = self.apply("ReduceMax", self.apply("Abs", values), self.constant([-1], np.int64))
        step = self.apply("Div", self.apply("Max", peak, self.constant(1e-9)), self.constant(127))
        middle = self.constant(128, np.uint8)
        bytes_ = self.apply("QuantizeLinear", self.apply("Div", values, step), self.constant(1), middle)
        weights = self.constant(np.round(matrix / scale), np.int8)
        product = self.apply(
            "MatMulIntegerToFloat",
            bytes_,
            weights,
            self.constant(1),
            self.constant(scale),
            middle,
            domain="com.microsoft",
        )
        return self.apply("Add", self.apply("Mul", product, step), self.constant(self.weight(f"{name}.bias")))

    def normalise(self, values: str, name: str) -> str:
        gain, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.apply("LayerNormalization", values, gain, bias, epsilon=self._epsilon)

    def attend(self, values: str, names: list[str], heads: int, width: int, padding: str) -> str:
        def split(name: str, order: list[int]) -> str:
            shape = self.constant([0, 0, heads, width // heads], np.int64)
            return self.apply("Transpose", self.apply("Reshape", self.linear(values, name), shape), perm=order)

        query, key, value = split(names[0], [0, 2, 1, 3]), split(names[1], [0, 2, 3, 1]), split(names[2], [0, 2, 1, 3])
        scores = self.apply("Div", self.apply("MatMul", query, key), self.constant(math.sqrt(width // heads)))
        mixed = self.apply("MatMul", self.apply("Softmax", self.apply("Add", scores, padding)), value)
        joined = self.apply(
            "Reshape", self.apply("Transpose", mixed, perm=[0, 2, 1, 3]), self.constant([0, 0, width], np.int64)
        )
        return self.linear(joined, names[3])


def _embed(graph: _Graph, kind: str) -> str:
    prefix = f"{kind}.embeddings."
    positions = graph.weight(prefix + "position_embeddings.weight")
    if kind == "bert":
        positions = positions + graph.weight(prefix + "token_type_embeddings.weight")[0]
    table = graph.weight(prefix + "word_embeddings.weight")
    scale = np.abs(table).max(axis=1, keepdims=True).clip(1e-9) / 127
    rows = graph.apply(
        "Cast", graph.apply("Gather", graph.constant(np.round(table / scale), np.int8), "ids"), to=TensorProto.FLOAT
    )
    words = graph.apply("Mul", rows, graph.apply("Gather", graph.constant(scale), "ids"))
    length = graph.apply("Shape", "ids", start=1)
    places = graph.apply("Slice", graph.constant(positions), graph.constant([0], np.int64), length)
    return graph.normalise(graph.apply("Add", words, places), prefix + "LayerNorm")


def _chances(graph: _Graph, values: str) -> str:
    scores = graph.apply("MatMul", values, graph.constant(graph.weight("classifier.weight").T))
    return graph.apply("Softmax", graph.apply("Add", scores, graph.constant(graph.weight("classifier.bias"))))


def export(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    layout = _LAYOUTS.get(config.get("model_type"))
    if not layout or config[layout["sizes"].split()[-1]] != "gelu":
        raise MaskwireError("only BERT and DistilBERT models can be prepared")
    has_labels = bool(person_labels(config))
    if not has_labels and not head.fits(config):
        raise MaskwireError("this model has no label for persons")
    layers, heads, width, _ = (config[name] for name in layout["sizes"].split())
    with safe_open(source / "model.safetensors", "numpy") as weights:
        graph = _Graph(weights, config.get("layer_norm_eps", 1e-12))
        values = _embed(graph, config["model_type"])
        padding = graph.apply("Unsqueeze", "padding", graph.constant([1, 2], np.int64))
        for layer in range(layers if has_labels else head.LAYERS):
            names = [layout["layer"].format(layer) + part for part in layout["parts"].split()]
            values = graph.normalise(
                graph.apply("Add", values, graph.attend(values, names, heads, width, padding)), names[4]
            )
            inner = graph.linear(graph.apply("Gelu", graph.linear(values, names[5])), names[6])
            values = graph.normalise(graph.apply("Add", values, inner), names[7])
        result = _chances(graph, values) if has_labels else values
    inputs = [
        helper.make_tensor_value_info(name, kind, ["batch", "tokens"])
        for name, kind in [("ids", TensorProto.INT64), ("padding", TensorProto.FLOAT)]
    ]
    body = helper.make_graph(
        graph.nodes, "tagger", inputs, [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)], graph.constants
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    draft = target.with_suffix(".part")
    draft.write_bytes(helper.make_model(body, opset_imports=opsets, ir_version=9).SerializeToString())
    draft.replace(target)
