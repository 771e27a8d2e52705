"""Symmetric int8 quantisation, which stores a large matrix in a quarter of the room."""

from collections.abc import Mapping

import numpy as np

from fourlens.numeric.arrays import Floats, Numbers


def round_rows(matrix: Floats, largest: int = 127) -> tuple[Numbers, Floats]:
    """One byte a value, and `(rows, 1)`: the size of each row's steps."""
    steps = np.abs(matrix).max(axis=1, keepdims=True, initial=1e-30) / largest
    return (matrix / steps).round().astype(np.int8), steps


def quantise(matrix: Floats, name: str) -> dict[str, Numbers]:
    """The arrays to store for a matrix."""
    values, steps = round_rows(matrix)
    return {name: values, f"{name}_steps": steps}


def dequantise(arrays: Mapping[str, Numbers], name: str) -> Floats:
    return np.asarray(arrays[name] * arrays[f"{name}_steps"], np.float32)
