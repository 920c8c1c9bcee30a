"""Turns distilroberta-base's published weights into an int8 ONNX graph, without torch.

Writing the graph ourselves lets it stop at the rows and logits that are asked for, and lets it
rescale RoBERTa's outlier activations (as SmoothQuant does), which halves the int8 error.
"""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from lexmend_models.arrays import Floats, save_arrays
from lexmend_models.cache import download_file, report_progress
from lexmend_models.language_model.masked_model import PIECE_CLASSES, REPOSITORY, REVISION, SHORTLIST_SIZE
from lexmend_models.language_model.onnx_graph import Graph
from lexmend_models.runtime import open_session

_LAYERS, _HEADS, _EPSILON = 6, 12, 1e-5
_FIRST_POSITION = 2  # RoBERTa numbers positions from after its padding id
_LEVELS = 63  # seven bits: without VNNI, sums of eight-bit products saturate
_SMOOTHING = 0.65  # the share of an activation's range that is moved into the weights
_SAMPLE = (
    "The old library opens at 9 on Monday, and Anna borrowed three <mask> about whales. How much does it "
    "cost to renew them?\nwrite a short <mask> to explain why the weather in Norway changes so quickly"
)
_INPUTS: dict[str, type[np.generic]] = {"embedded": np.float32, "rows": np.int64}


class _Encoder:
    """The graph: in int8 given the range of each layer's input, and otherwise in float32."""

    def __init__(self, weights: Mapping[str, Floats], ranges: list[Floats] | None = None) -> None:
        self.graph = Graph()
        self.layer_inputs: list[str] = []
        self._weights, self._ranges = weights, ranges

    def build_outputs(self) -> list[str]:
        add = self.graph.add
        state = self._add_norm("roberta.embeddings.LayerNorm", "embedded")
        for layer in range(_LAYERS):
            state = self._add_layer(f"roberta.encoder.layer.{layer}", state, last=layer == _LAYERS - 1)
        state = self._add_norm(
            "lm_head.layer_norm", add("Gelu", self._add_dense("lm_head.dense", state), fused=True)
        )
        embeddings = self._weights["roberta.embeddings.word_embeddings.weight"]
        return [
            state,
            self._add_linear(
                state, embeddings[:SHORTLIST_SIZE], self._weights["lm_head.bias"][:SHORTLIST_SIZE]
            ),
        ]

    def _add_layer(self, name: str, state: str, *, last: bool) -> str:
        add = self.graph.add
        parts = [self._get_parameters(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        packed = self._add_linear(state, *(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
        width = len(parts[0][1])
        query_key_value = [
            add("Slice", packed, *np.array([[start], [start + width], [2]]))
            for start in (0, width, 2 * width)
        ]
        attended = add("MultiHeadAttention", *query_key_value, fused=True, num_heads=_HEADS)
        if last:  # from here on, no token looks at another
            attended, state = (add("Gather", value, "rows", axis=1) for value in (attended, state))
        state = self._add_residual(f"{name}.attention.output", attended, state)
        intermediate = add("Gelu", self._add_dense(f"{name}.intermediate.dense", state), fused=True)
        return self._add_residual(f"{name}.output", intermediate, state)

    def _add_residual(self, name: str, value: str, skipped: str) -> str:
        summed = self.graph.add("Add", self._add_dense(f"{name}.dense", value), skipped)
        return self._add_norm(f"{name}.LayerNorm", summed)

    def _add_norm(self, name: str, value: str) -> str:
        return self.graph.add("LayerNormalization", value, *self._get_parameters(name), epsilon=_EPSILON)

    def _add_dense(self, name: str, value: str) -> str:
        return self._add_linear(value, *self._get_parameters(name))

    def _add_linear(self, value: str, weight: Floats, bias: Floats) -> str:
        add, weight = self.graph.add, weight.T
        self.layer_inputs.append(value)
        if self._ranges is None:
            return add("Add", add("MatMul", value, weight), bias)
        activation_range = self._ranges[len(self.layer_inputs) - 1]
        smoothing = activation_range**_SMOOTHING / np.abs(weight).max(axis=1) ** (1 - _SMOOTHING)
        # Coarse steps give every processor the same factors, whatever its last float bits.
        smoothing = (2 ** (np.round(2 * np.log2(smoothing)) / 2)).astype(np.float32)
        weight = weight * smoothing[:, None]
        step = np.abs(weight).max(axis=0) / _LEVELS
        levels = np.round(weight / step).astype(np.int8)
        smoothed = add("Mul", value, 1 / smoothing)
        return add("DynamicQuantizeMatMul", smoothed, levels, step, "", bias, fused=True)

    def _get_parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]


def convert_model(directory: Path) -> None:
    copied = shutil.copyfile(
        download_file(REPOSITORY, "tokenizer.json", REVISION), directory / "tokenizer.json"
    )
    tokenizer = Tokenizer.from_file(str(copied))
    spellings = [tokenizer.id_to_token(token) or "" for token in range(SHORTLIST_SIZE)]
    memberships = [
        [bool(re.fullmatch(pattern, spelling)) for spelling in spellings] for pattern in PIECE_CLASSES
    ]
    save_arrays(directory, {"piece_classes": np.array(memberships, np.float32)})
    weights = load_file(download_file(REPOSITORY, "model.safetensors", REVISION))
    report_progress("converting the language model")
    tokens, positions, types = (
        weights[f"roberta.embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
    )
    positions = positions[_FIRST_POSITION:] + types[0]
    sample = tokenizer.encode(_SAMPLE).ids
    ranges = _measure_input_ranges(weights, tokens[sample] + positions[: len(sample)])

    encoder = _Encoder(weights, ranges)
    (directory / "encoder.onnx").write_bytes(encoder.graph.serialize(_INPUTS, encoder.build_outputs()))
    scales = np.abs(tokens).max(axis=1) / np.iinfo(np.int8).max
    levels = np.round(tokens / scales[:, None]).astype(np.int8)
    arrays = {"piece_levels": levels, "piece_scales": scales, "positions": positions}
    save_arrays(directory, arrays | {"biases": weights["lm_head.bias"]})


def _measure_input_ranges(weights: Mapping[str, Floats], sample: Floats) -> list[Floats]:
    """Return the largest magnitude in each channel of each linear layer's input on a sample text."""
    encoder = _Encoder(weights)
    encoder.build_outputs()
    session = open_session(encoder.graph.serialize(_INPUTS, encoder.layer_inputs))
    rows = np.arange(len(sample))
    inputs = session.run(None, {"embedded": sample[None], "rows": rows})
    return [np.maximum(np.abs(values[0]).max(axis=0), 1) for values in inputs]
