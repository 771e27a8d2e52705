"""Builds an ONNX graph node by node, for weights that come in another form."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

# Both are stated, since onnx by default writes versions that onnxruntime may not read yet.
_OPSET, _IR_VERSION = 17, 8

Shapes = Mapping[str, Sequence[int | str]]


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: object) -> str:
        """Returns the name of its output."""
        output = output or f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def node_with_outputs(self, operator: str, *inputs: str, count: int) -> list[str]:
        outputs = [f"{operator}{len(self._nodes)}.{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, outputs))
        return outputs

    def constant(self, values: ArrayLike, dtype: str = "float32") -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def serialise(self, name: str, inputs: Shapes, outputs: Shapes) -> bytes:
        """All inputs and outputs are float32."""
        ends = (
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in shapes.items()]
            for shapes in (inputs, outputs)
        )
        model = helper.make_model(
            helper.make_graph(self._nodes, name, *ends, self._constants),
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
        )
        return bytes(model.SerializeToString())
