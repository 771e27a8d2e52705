"""Builds the network as an ONNX graph: a ResNet of 29 convolutions.

He, Zhang, Ren and Sun, "Deep residual learning for image recognition", 2016.
"""

from dataclasses import dataclass, replace

import numpy as np

from fourlens.faces.dlib_network.chip import SIDE
from fourlens.faces.dlib_network.serialisation import Affine, Convolution, Parameters
from fourlens.numeric.arrays import Floats
from fourlens.numeric.graphs import Graph

_PIXEL_SCALE = 1 / 256  # dlib's input layer applies it after taking off the mean


@dataclass(frozen=True)
class _Maps:
    """A value in the graph, of shape (n, channels, side, side)."""

    name: str
    channels: int
    side: int


class _Graph(Graph):
    """Follows the shapes between its nodes."""

    def convolve(self, maps: _Maps, layer: Convolution) -> _Maps:
        channels, _, window, _ = layer.filters.shape
        name = self.node(
            "Conv",
            maps.name,
            self.constant(layer.filters),
            self.constant(layer.biases),
            strides=[layer.stride] * 2,
            pads=[layer.padding] * 4,
        )
        return _Maps(name, channels, (maps.side + 2 * layer.padding - window) // layer.stride + 1)

    def pool(self, operator: str, maps: _Maps, window: int, stride: int) -> _Maps:
        name = self.node(operator, maps.name, kernel_shape=[window] * 2, strides=[stride] * 2)
        return _Maps(name, maps.channels, (maps.side - window) // stride + 1)

    def relu(self, maps: _Maps) -> _Maps:
        return replace(maps, name=self.node("Relu", maps.name))

    def add(self, first: _Maps, second: _Maps) -> _Maps:
        """As dlib adds maps of different shapes: what either lacks at the end of an axis is zero."""
        channels, side = max(first.channels, second.channels), max(first.side, second.side)
        padded = (self._pad(maps, channels, side) for maps in (first, second))
        return _Maps(self.node("Add", *padded), channels, side)

    def _pad(self, maps: _Maps, channels: int, side: int) -> str:
        before, after = [0] * 4, [0, channels - maps.channels, side - maps.side, side - maps.side]
        if not any(after):
            return maps.name
        return self.node("Pad", maps.name, self.constant(before + after, "int64"))


def to_onnx(parameters: Parameters) -> bytes:
    """From `pixels`, (n, 150, 150, 3) RGB from 0 to 255, to `embedding`, (n, 128)."""
    stem, *layers = map(_fold_affine, parameters.convolutions, parameters.affines)
    graph = _Graph()
    maps = _Maps(graph.node("Transpose", "pixels", perm=[0, 3, 1, 2]), 3, SIDE)
    maps = graph.relu(graph.convolve(maps, _fold_input(stem, parameters.mean_colour)))
    maps = graph.pool("MaxPool", maps, window=3, stride=2)
    for first, second in zip(layers[::2], layers[1::2], strict=True):
        maps = _residual_block(graph, maps, first, second)
    features = graph.node("Flatten", graph.node("GlobalAveragePool", maps.name))
    matrix = parameters.projection.matrix
    graph.node("MatMul", features, graph.constant(matrix), output="embedding")
    return graph.serialise(
        "dlib", {"pixels": ["n", SIDE, SIDE, 3]}, {"embedding": ["n", matrix.shape[1]]}
    )


def _residual_block(graph: _Graph, maps: _Maps, first: Convolution, second: Convolution) -> _Maps:
    residual = graph.convolve(graph.relu(graph.convolve(maps, first)), second)
    if first.stride > 1:
        maps = graph.pool("AveragePool", maps, window=first.stride, stride=first.stride)
    return graph.relu(graph.add(residual, maps))


def _fold_affine(layer: Convolution, affine: Affine) -> Convolution:
    return replace(
        layer,
        filters=layer.filters * affine.scales[:, None, None, None],
        biases=layer.biases * affine.scales + affine.shifts,
    )


def _fold_input(stem: Convolution, mean_colour: Floats) -> Convolution:
    """The stem for raw pixels. It is exact at the borders too, because the stem has no padding."""
    filters = stem.filters * _PIXEL_SCALE
    response_to_mean = np.einsum("oiyx,i->o", filters, mean_colour)
    return replace(stem, filters=filters, biases=stem.biases - response_to_mean)
