"""From a Keras model to a small, fast ONNX graph that is proven to give the same answers."""

import logging
import warnings
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from onnx import helper, numpy_helper

from fourlens.numeric.arrays import Floats, Numbers
from fourlens.numeric.inference import Network
from fourlens.training import int8

_MOST_ERROR, _MOST_INT8_ERROR = 0.02, 0.15  # of the mean answer; a wrong graph is off by all of it


def to_onnx(model: keras.Model, example: Numbers, for_int8: Floats | None = None) -> bytes:
    """`example` is a batch of real inputs. An export can be wrong with no error, so it is run.

    With inputs `for_int8`, the graph is quantised on them.
    """

    def answer(pixels: Any) -> dict[str, Any]:
        return dict(model(pixels, training=False))

    signature = [tf.TensorSpec((None, *model.input_shape[1:]), tf.float32, "pixels")]
    logging.getLogger("tf2onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        exported, _ = tf2onnx.convert.from_function(tf.function(answer), signature, opset=17)
    _fuse_hard_sigmoids(exported.graph)
    _drop_idle_reshapes(exported.graph)
    if for_int8 is not None:
        exported = int8.quantise(exported, for_int8)
    _halve_weights(exported.graph)
    graph: bytes = exported.SerializeToString()
    check_answers(model, graph, example)
    return graph


def check_answers(model: keras.Model, graph: bytes, example: Numbers) -> None:
    """Raises unless the two answer a batch alike, but for the rounding of weights."""
    expected = model(example.astype(np.float32), training=False)
    found = Network(graph)(example)
    most = _MOST_INT8_ERROR if b"QuantizeLinear" in graph else _MOST_ERROR
    for name in sorted(model.output):
        error = np.abs(found[name] - expected[name]).mean()
        if not error <= most * np.abs(expected[name]).mean() + 1e-4:
            raise RuntimeError(f"the exported network's `{name}` is off by {error:.3g}")


def _fuse_hard_sigmoids(graph: Any) -> None:
    """Keras spells `clip(x + 3, 0, 6) / 6` out; as one operator it runs inside the convolution."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    makers = {name: node for node in graph.node for name in node.output}
    users = {name: node for node in graph.node for name in node.input}

    def operand(node: Any, kind: str, value: float) -> str | None:
        """The other input of a `kind` of node that has this constant."""
        if node is None or node.op_type != kind:
            return None
        others = [
            n for n in node.input if n not in constants or not np.allclose(constants[n], value)
        ]
        return str(others[0]) if len(others) == 1 else None

    for clip in [node for node in graph.node if node.op_type == "Clip"]:
        add, after = makers.get(clip.input[0]), users[clip.output[0]]
        # Hard swish multiplies by x before it divides.
        swish = None if operand(after, "Mul", 1 / 6) else after
        sixth: Any = users.get(after.output[0]) if swish else after
        if (x := operand(add, "Add", 3)) and operand(sixth, "Mul", 1 / 6):
            clip.CopyFrom(
                helper.make_node("HardSigmoid", [x], list(clip.output), alpha=1 / 6, beta=0.5)
            )
            after_name = after.output[0] if swish else clip.output[0]
            sixth.CopyFrom(helper.make_node("Identity", [after_name], list(sixth.output)))
            graph.node.remove(add)


def _drop_idle_reshapes(graph: Any) -> None:
    """tf2onnx reshapes a pooled 1 × 1 map to the shape that it has, which makes onnxruntime repack it."""
    convolved = {node.input[0] for node in graph.node if node.op_type == "Conv"}
    pooled = {
        node.output[0] for node in graph.node if node.op_type in ("GlobalAveragePool", "Relu")
    }
    for node in graph.node:
        if node.op_type == "Reshape" and node.input[0] in pooled and node.output[0] in convolved:
            node.CopyFrom(helper.make_node("Identity", node.input[:1], list(node.output)))


def _halve_weights(graph: Any) -> None:
    """Large weights are stored in 16 bits, and widened again when the graph is loaded."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size > 10_000:
            widen = helper.make_node(
                "Cast", [f"{tensor.name}16"], [tensor.name], to=onnx.TensorProto.FLOAT
            )
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), widen.input[0]))
            graph.node.insert(0, widen)
