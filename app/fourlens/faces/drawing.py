"""Answers drawn on their photos."""

from collections.abc import Sequence

import cv2
import numpy as np

from fourlens.faces.reports import Face, NamedFace
from fourlens.io.drawing import draw_text
from fourlens.io.pictures import Picture
from fourlens.numeric.arrays import Pixels
from fourlens.numeric.resizing import downscale

_SMALLEST_SIDE, LARGEST_SIDE = 640, 1600  # of a photo for a screen
_PORTRAIT_SIDE, PORTRAIT_FACE = 240, 150  # the rest is room for hair and chin
_WHITE, _KNOWN, _UNKNOWN = (255, 255, 255), (10, 125, 115), (190, 90, 10)


def for_screen(picture: Picture, smallest_side: int = _SMALLEST_SIDE) -> Pixels:
    share = np.clip(max(picture.pixels.shape), smallest_side, LARGEST_SIDE) / max(picture.size)
    size = [max(round(side * share), 1) for side in picture.size]
    return np.asarray(cv2.resize(downscale(picture.pixels, LARGEST_SIDE), size), np.uint8)


def portrait(picture: Picture, face: Face) -> Pixels:
    """A square around a face, turned upright if the photo lies on its side."""
    x, y, width, height = np.array(face.box) / picture.scale[0]
    rows, columns = picture.pixels.shape[:2]
    side = int(np.clip(max(width, height) * _PORTRAIT_SIDE / PORTRAIT_FACE, 1, min(rows, columns)))
    left = int(np.clip(x + (width - side) / 2, 0, columns - side))
    top = int(np.clip(y + (height - side) / 2, 0, rows - side))
    upright = np.rot90(picture.pixels[top : top + side, left : left + side], round(face.tilt / 90))
    return downscale(np.ascontiguousarray(upright), _PORTRAIT_SIDE)


def annotate(picture: Picture, faces: Sequence[Face]) -> Pixels:
    """The photo, at a size for a screen, with each face boxed, numbered and named."""
    marked = for_screen(picture)
    share = max(marked.shape[:2]) / max(picture.size)
    for number, face in enumerate(faces, 1):
        x, y, width, height = (round(value * share) for value in face.box)
        caption, colour = str(number), _KNOWN
        if isinstance(face, NamedFace):
            caption, colour = f"{number} {face.label or '?'}", _KNOWN if face.label else _UNKNOWN
        for shade, thickness in ((_WHITE, 4), (colour, 2)):
            cv2.rectangle(marked, (x, y, width, height), shade, thickness)
        draw_text(
            marked,
            caption,
            (x + 3, min(y + height + 18, len(marked) - 5)),
            16,
            _WHITE,
            ground=colour,
        )
    return marked
