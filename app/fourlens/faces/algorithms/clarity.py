"""How clear a face is, by the length of its embedding.

Meng et al., "MagFace", CVPR 2021; Terhörst et al., "QMagFace", WACV 2023. Faces that a network cannot
make out get short embeddings, and are the ones that it takes for one another.
"""

from typing import NamedTuple, Self

import numpy as np

from fourlens.numeric.arrays import Floats

_CLEAR_PERCENTILE = 33  # of known people's portraits: those above it count in full


class Clarity(NamedTuple):
    clear_length: float
    power: float
    """0 for a network whose lengths say nothing."""

    @classmethod
    def fit(cls, portraits: Floats, power: float) -> Self:
        return cls(
            float(np.percentile(np.linalg.norm(portraits, axis=-1), _CLEAR_PERCENTILE)), power
        )

    def of(self, embeddings: Floats) -> Floats:
        """`(faces, 1)`, from 0 to 1."""
        lengths = np.linalg.norm(embeddings, axis=-1, keepdims=True)
        return np.asarray(np.minimum(lengths / self.clear_length, 1) ** self.power)
