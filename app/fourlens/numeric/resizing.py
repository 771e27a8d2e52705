"""Pictures at another size."""

import cv2
import numpy as np

from fourlens.numeric.arrays import Pixels


def downscale(pixels: Pixels, side: int) -> Pixels:
    """With a long side of at most `side`."""
    return pixels if max(pixels.shape[:2]) <= side else resize(pixels, side)


def resize(pixels: Pixels, side: int) -> Pixels:
    """With a long side of `side`."""
    share = side / max(pixels.shape[:2])
    filtering = cv2.INTER_AREA if share < 1 else cv2.INTER_LINEAR
    size = [max(round(length * share), 1) for length in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=filtering))
