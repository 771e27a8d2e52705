"""Pixels to files. Nothing else goes in, so a photo's location never comes back out."""

import cv2
import numpy as np

from fourlens.errors import TooLarge
from fourlens.numeric.arrays import Integers, Mask, Pixels

_LONGEST_SIDES = {"PNG": 1_000_000, "JPEG": 65_500}  # of libpng and libjpeg


def encode_png(pixels: Integers | Mask) -> bytes:
    """From grey (8 or 16 bits), RGB or RGBA pixels, or a mask, which becomes 0 and 255."""
    levels: Integers = np.asarray(pixels)
    if pixels.dtype == bool:
        levels = pixels.view(np.uint8) * np.uint8(255)
    return _encode("PNG", levels, [])


def encode_jpeg(pixels: Pixels, quality: int = 90) -> bytes:
    return _encode("JPEG", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])


def decode_grey(grey: bytes) -> Pixels:
    """The pixels of a grey picture that `encode_png` made."""
    return np.asarray(cv2.imdecode(np.frombuffer(grey, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def _encode(kind: str, pixels: Integers, settings: list[int]) -> bytes:
    height, width = pixels.shape[:2]
    if max(width, height) > _LONGEST_SIDES[kind]:
        raise TooLarge(
            f"The answer is {width} × {height} pixels, and a side of a {kind} may be "
            f"{_LONGEST_SIDES[kind]} at most. Ask for another `output`, or for less at once.",
            "output",
        )
    return cv2.imencode(f".{kind.lower()}", _blue_first(pixels), settings)[1].tobytes()


def _blue_first(pixels: Integers) -> Integers:
    if pixels.ndim == 2:
        return pixels
    order = cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
    return np.asarray(cv2.cvtColor(pixels, order), pixels.dtype)
