"""A face as a vector, from a network that sees it and its mirror image."""

import numpy as np

from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.inference import Network

SIDE, FACE_SIZE = 96, 81
"""Of our own network's square: the face and little else, since hair and clothes change."""


def embed(network: Network, views: Pixels) -> Floats:
    """`(faces, dimensions)`, for `(faces, side, side, 3)` aligned views."""
    plain, mirrored = np.split(network(np.concatenate([views, views[:, :, ::-1]]))["embedding"], 2)
    return np.asarray(plain + mirrored)
