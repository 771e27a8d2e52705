"""Builds the encoder as an ONNX graph with 8-bit weights: BERT, and the mean over its tokens.

Devlin et al., "BERT", NAACL 2019; Reimers and Gurevych, "Making monolingual sentence embeddings
multilingual using knowledge distillation", EMNLP 2020.
"""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from fourlens.numeric.arrays import Floats
from fourlens.numeric.graphs import Graph
from fourlens.numeric.quantisation import round_rows

_LAYERS, _HEADS, _WIDTH, _EPSILON = 12, 12, 384, 1e-12
_LARGEST_WEIGHT = 63  # without VNNI, a processor's sums of 8-bit products overflow past this


def to_onnx(weights: Callable[[str], Floats]) -> bytes:
    """From `tokens`, (length,), to `embedding`, (384,). `weights` takes PyTorch's names."""
    bert = _Bert(weights)
    x = bert.embed("tokens")
    for number in range(_LAYERS):
        x = bert.transform(x, f"encoder.layer.{number}")
    bert.node("ReduceMean", x, axes=[0], keepdims=0, output="embedding")
    return bert.serialise("encoder", {"tokens": ["length"]}, {"embedding": [_WIDTH]})


class _Bert(Graph):
    """Values are `(length, width)`."""

    def __init__(self, weights: Callable[[str], Floats]) -> None:
        super().__init__()
        self._weights = weights

    def embed(self, tokens: str) -> str:
        numbers = self.node("Cast", tokens, to=TensorProto.INT64)
        table, steps = round_rows(self._weights("embeddings.word_embeddings.weight"))
        rows = self.node("Gather", self.constant(table, "int8"), numbers)
        words = self.node(
            "Mul", self._to_float(rows), self.node("Gather", self.constant(steps), numbers)
        )
        # A text is one segment, so that segment's vector is the same at every position.
        segment = self._weights("embeddings.token_type_embeddings.weight")[0]
        positions = self.constant(self._weights("embeddings.position_embeddings.weight") + segment)
        used = self.node(
            "Slice", positions, self.constant([0], "int64"), self.node("Shape", tokens)
        )
        return self._add_and_normalise(words, used, "embeddings")

    def transform(self, x: str, layer: str) -> str:
        attended = self._dense(
            self._attend(x, f"{layer}.attention.self"), f"{layer}.attention.output.dense"
        )
        x = self._add_and_normalise(attended, x, f"{layer}.attention.output")
        hidden = self._gelu(self._dense(x, f"{layer}.intermediate.dense"))
        return self._add_and_normalise(
            self._dense(hidden, f"{layer}.output.dense"), x, f"{layer}.output"
        )

    def _attend(self, x: str, name: str) -> str:
        def heads(part: str, order: list[int]) -> str:
            shape = self.constant([-1, _HEADS, _WIDTH // _HEADS], "int64")
            split = self.node("Reshape", self._dense(x, f"{name}.{part}"), shape)
            return self.node("Transpose", split, perm=order)

        products = self.node("MatMul", heads("query", [1, 0, 2]), heads("key", [1, 2, 0]))
        scaled = self.node("Div", products, self.constant(np.sqrt(_WIDTH / _HEADS)))
        mixed = self.node("MatMul", self.node("Softmax", scaled), heads("value", [1, 0, 2]))
        joined = self.node("Transpose", mixed, perm=[1, 0, 2])
        return self.node("Reshape", joined, self.constant([-1, _WIDTH], "int64"))

    def _dense(self, x: str, name: str) -> str:
        matrix, steps = round_rows(self._weights(f"{name}.weight"), _LARGEST_WEIGHT)
        levels, step, zero = self.node_with_outputs("DynamicQuantizeLinear", x, count=3)
        sums = self.node("MatMulInteger", levels, self.constant(matrix.T, "int8"), zero)
        both_steps = self.node("Mul", step, self.constant(steps.ravel()))
        product = self.node("Mul", self._to_float(sums), both_steps)
        return self.node("Add", product, self.constant(self._weights(f"{name}.bias")))

    def _gelu(self, x: str) -> str:
        erf = self.node("Erf", self.node("Div", x, self.constant(np.sqrt(2))))
        gated = self.node("Mul", x, self.node("Add", erf, self.constant(1)))
        return self.node("Mul", gated, self.constant(0.5))

    def _add_and_normalise(self, x: str, residual: str, name: str) -> str:
        affine = (self.constant(self._weights(f"{name}.LayerNorm.{p}")) for p in ("weight", "bias"))
        return self.node(
            "LayerNormalization", self.node("Add", x, residual), *affine, epsilon=_EPSILON
        )

    def _to_float(self, x: str) -> str:
        return self.node("Cast", x, to=TensorProto.FLOAT)
