"""Symmetric int8 quantisation, which stores a large matrix in a quarter of the room."""

from collections.abc import Mapping

import numpy as np

from fourlens.numeric.arrays import Floats, Numbers


def quantise(matrix: Floats, name: str, largest: int = 127) -> dict[str, Numbers]:
    """The arrays to store for a matrix: one byte a value, and a step size for each row."""
    steps = np.abs(matrix).max(axis=1, keepdims=True, initial=1e-30) / largest
    return {name: (matrix / steps).round().astype(np.int8), f"{name}_steps": steps}


def dequantise(arrays: Mapping[str, Numbers], name: str) -> Floats:
    return np.asarray(arrays[name] * arrays[f"{name}_steps"], np.float32)
