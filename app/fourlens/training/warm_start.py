"""Fills a Keras model from the ONNX graph that one like it was exported to, to train it further."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import keras
import numpy as np
import onnx
from keras import layers
from onnx import numpy_helper

from fourlens.errors import Mismatch
from fourlens.numeric.arrays import Floats, Numbers
from fourlens.training import export
from fourlens.training.loop import Task

_LEAST_NORM = 1e-6  # a filter that weight decay has emptied stays empty
_UNSCALED: Floats = np.ones(1, np.float32)
_LEARNING_RATE_SHARE = 0.6  # lower than from the start, to keep what the base knows


def go_on_from(base: bytes, task: Task) -> Task:
    """The task, with the weights of the graph `base` in its model."""
    network = task.served or task.model
    load_graph(network, base, task.example)
    restore_statistics(network, task.batch(np.random.default_rng(0), 0)[0])
    rate = _LEARNING_RATE_SHARE * task.learning_rate
    return replace(task, learning_rate=rate, imagenet_weights=None)


def load_graph(model: keras.Model, graph: bytes, example: Numbers) -> None:
    """Afterwards `model` gives the graph's answers, which is checked on the batch `example`.

    A graph with one output channel fills each of the model's.
    """
    try:
        _copy_weights(model, onnx.load_from_string(graph).graph)
        export.check_answers(model, graph, example)
    except (LookupError, ValueError, RuntimeError) as error:
        raise Mismatch(
            "The base model's network is of another design. Choose another, such as `starter`.",
            "base",
        ) from error


def restore_statistics(model: keras.Model, batch: Floats) -> None:
    """Give each batch normalisation that learns the mean and variance of its input on `batch`.

    The export folded those away, and training would jump without them. No answer changes.
    """
    norms = [n for n in _layers(model, layers.BatchNormalization) if n.trainable_weights]
    inputs = keras.Model(model.input, [norm.input for norm in norms])(batch, training=False)
    for norm, values in zip(norms, map(np.asarray, inputs), strict=True):
        scale, shift, _, _ = norm.get_weights()
        mean, variance = values.mean((0, 1, 2), float), values.var((0, 1, 2), float)
        spread = np.sqrt(variance + norm.epsilon)
        norm.set_weights([scale * spread, shift + scale * mean, mean, variance])


def _copy_weights(model: keras.Model, graph: Any) -> None:
    """The export keeps few names, so layers are matched by their order and their kernels' shapes."""
    *hidden, head = _layers(model, layers.Conv2D, layers.DepthwiseConv2D)
    waiting: dict[tuple[int, ...], deque[Any]] = defaultdict(deque)
    for layer in hidden:
        waiting[tuple(layer.kernel.shape)].append(layer)
    denses = deque(_layers(model, layers.Dense))
    norms = {id(norm.input): norm for norm in _layers(model, layers.BatchNormalization)}

    layer, lengths, scale = head, _UNSCALED, _UNSCALED
    for kind, values in _weighted_nodes(graph):
        if kind == "Conv":
            kernel, *bias = values
            is_depthwise = kernel.shape[1] == 1
            order = (2, 3, 0, 1) if is_depthwise else (2, 3, 1, 0)
            alike = waiting[kernel.transpose(order).shape]
            layer = alike.popleft() if alike else head
            lengths = _UNSCALED
            if id(layer.output) in norms:
                # Folding scaled each filter. At one length, they all learn at one rate.
                lengths = np.linalg.norm(kernel.reshape(len(kernel), -1), axis=1).clip(_LEAST_NORM)
                kernel = kernel / np.reshape(lengths, (-1, 1, 1, 1))
            _assign(layer, [kernel.transpose(order), *bias][: len(layer.weights)])
            if bias and not layer.use_bias:
                _set_affine(norms.pop(id(layer.output)), lengths, bias[0])
                lengths = _UNSCALED
        elif kind == "MatMul":
            layer = denses.popleft()
            layer.kernel.assign(values[0])
        elif kind == "Mul":
            scale, lengths = values[0].ravel() * lengths, _UNSCALED
        elif isinstance(layer, layers.Dense) and layer.use_bias:
            layer.bias.assign(values[0])
        else:
            _set_affine(norms.pop(next(iter(norms))), scale, values[0].ravel())


def _weighted_nodes(graph: Any) -> Iterator[tuple[str, list[Floats]]]:
    """Each layer with a kernel, and each product or sum with a number for each channel."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        values = [constants[name] for name in node.input if name in constants]
        if node.op_type == "Cast" and values:  # weights that are stored in 16 bits
            constants[node.output[0]] = values[0].astype(np.float32)
        if node.op_type == "DequantizeLinear" and node.input[0] in constants:  # or in 8
            constants[node.output[0]] = _dequantise(node, *values[:2])
        is_affine = node.op_type in ("Mul", "Add") and values and values[0].size > 1
        if is_affine or node.op_type in ("Conv", "MatMul"):
            yield node.op_type, values


def _dequantise(node: Any, values: Numbers, steps: Floats) -> Floats:
    """Weights are rounded symmetrically, with a step for each output."""
    axis = next((attribute.i for attribute in node.attribute if attribute.name == "axis"), 0)
    return np.asarray(np.moveaxis(np.moveaxis(values, axis, -1) * steps, -1, axis), np.float32)


def _set_affine(norm: Any, scale: Floats, shift: Floats) -> None:
    if norm.scale:
        _assign(norm, [scale, shift, 0, 1 - norm.epsilon])
    else:  # it has only its statistics to say it with
        _assign(norm, [-shift / scale, 1 / scale**2 - norm.epsilon])


def _assign(layer: Any, values: list[Any]) -> None:
    for weight, value in zip(layer.weights, values, strict=True):
        weight.assign(np.broadcast_to(value, weight.shape).astype(np.float32))


def _layers(model: keras.Model, *kinds: type) -> list[Any]:
    return [layer for layer in model.layers if isinstance(layer, kinds)]
