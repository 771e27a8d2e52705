"""The textbook method: LDA on grey pixels, then nearest neighbours."""

from collections.abc import Sequence

import cv2
import numpy as np

from fourlens.arrays import Array, Pixels


def vectors(faces: Sequence[Pixels], side: int) -> Array:
    """`(faces, side²)` grey levels."""
    squares = [cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA) for face in faces]
    return np.reshape(squares, (len(faces), -1)).astype(np.float32)
