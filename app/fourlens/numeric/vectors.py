"""Vectors that are compared by their cosines."""

import numpy as np

from fourlens.numeric.arrays import Floats


def normalise(vectors: Floats) -> Floats:
    """Of length 1 along the last axis, or 0 where they were."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / (lengths + np.float32(1e-9)))


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis, from their logarithms up to a constant."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
