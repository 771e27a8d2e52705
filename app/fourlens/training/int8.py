"""Static quantisation of a network of plain convolutions, which then runs two to three times as fast.

Jacob et al., "Quantization and training of neural networks for efficient integer-arithmetic-only
inference", CVPR 2018.
"""

import logging
import tempfile
from pathlib import Path
from typing import Any

import onnx
from onnxruntime import quantization

from fourlens.numeric.arrays import Floats

# What lies between two convolutions goes with them, or it would be widened and narrowed again.
_OPERATORS = ["Conv", "Relu", "Add", "MaxPool"]
_FEWEST_FILTERS = 32  # a first layer with fewer is both slower and less exact in 8 bits
_RANGE_BATCH = (
    8  # a range is the mean of those of batches this small, which leaves out rare extremes
)


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, name: str, inputs: Floats) -> None:
        starts = range(0, len(inputs), _RANGE_BATCH)
        self._feeds = ({name: inputs[start : start + _RANGE_BATCH]} for start in starts)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def quantise(model: Any, inputs: Floats) -> Any:
    """An ONNX model in 8 bits. Some hundred real `inputs` give each layer's range."""
    graph = model.graph
    logging.disable(logging.WARNING)  # it warns of each shape that it rightly leaves alone
    try:
        with tempfile.TemporaryDirectory() as folder:
            quantization.quantize_static(
                model,
                target := Path(folder, "int8.onnx"),
                _Examples(graph.input[0].name, inputs),
                op_types_to_quantize=_OPERATORS,
                nodes_to_exclude=_find_delicate(graph),
                per_channel=True,
                reduce_range=True,  # with 8-bit weights, sums saturate on processors without VNNI
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"CalibMovingAverage": True},
            )
            return onnx.load(target)
    finally:
        logging.disable(logging.NOTSET)


def _find_delicate(graph: Any) -> list[str]:
    """The last layer, whose outputs are of unlike sizes, a narrow first one, and normalising shifts."""
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    first, second, *_, last = (
        number for number, node in enumerate(graph.node) if node.op_type in ("Conv", "MatMul")
    )
    is_narrow = shapes[graph.node[first].input[1]][0] < _FEWEST_FILTERS
    stem = graph.node[:second] if is_narrow else []
    shifts = [node for node in graph.node if node.op_type == "Add" and shapes.keys() & node.input]
    return [node.name for node in (*stem, *shifts, *graph.node[last:])]
