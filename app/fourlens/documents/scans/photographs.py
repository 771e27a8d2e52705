"""Photographs that show no paper: much continuous tone, and next to no print on a plain ground.

The rule looks at the pixels alone, so it holds for every model.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from fourlens.documents.scans import sheets
from fourlens.documents.scans.tiles import cut_tiles
from fourlens.io.encoding import decode_grey
from fourlens.numeric.arrays import Mask, Pixels
from fourlens.store.examples import Example

_TONE_TILE = 8  # pixels; halftone dots and letters leave bare paper in a square of this size
_BLACK, _WHITE = 15, 240  # solid ink and bare paper, with a scanner's noise
_LEAST_SHADING = 2  # grey levels within a tile; the fills of a born-digital page have none
_LEAST_TONE = 0.15  # 99% of snapshots have over 0.25 of it, and 99% of scans under 0.06

_PRINT_TILE = 24  # pixels: a line or two of text
_STROKE = np.ones((7, 7), np.uint8)  # wider than the strokes of body text
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_PERCENTILES = (2, 50, 95)  # of a tile: its ink, its median and its paper, past any specks
_LEAST_CONTRAST = 25  # grey levels; less is a camera's noise, or the grain of a desk
_MOST_COVER = 1 / 3  # of the contrast: how far below the ground a printed tile's median may lie
_MOST_UNEVENNESS = 0.4  # of the contrast: how much the ground around a printed tile may vary
_LEAST_PRINT = 0.01  # a few lines of text
_LEAST_LIGHT_PRINT = 0.02  # slides are printed light on dark, but glints look much the same

_EXAMPLES_LOOKED_AT = 6  # of each type; decoding them all would slow training down
_LEAST_PHOTOGRAPHS = 0.5  # of those, so that a stray snapshot makes no type photographic


def is_photograph(scan: Pixels) -> bool:
    """`scan` is not whitened, which would turn a sky into plain ground."""
    if min(scan.shape) < _PRINT_TILE or _tone_share(sheets.whiten(scan)) < _LEAST_TONE:
        return False
    return bool(
        find_print(scan).mean() < _LEAST_PRINT and find_print(~scan).mean() < _LEAST_LIGHT_PRINT
    )


def find_photographic_types(examples: Sequence[Example]) -> list[str]:
    """The types that were taught with photographs."""
    found = []
    for label in sorted({example.label for example in examples}):
        own = [example for example in examples if example.label == label]
        some = own[:: len(own) // _EXAMPLES_LOOKED_AT + 1]
        photographs = [example for example in some if is_photograph(decode_grey(example.picture))]
        if len(photographs) >= _LEAST_PHOTOGRAPHS * len(some):
            found.append(label)
    return found


def _tone_share(page: Pixels) -> float:
    """The share of the page that is shaded, with neither bare paper nor solid ink."""
    square = np.ones((_TONE_TILE, _TONE_TILE), np.uint8)
    middles = np.s_[_TONE_TILE // 2 :: _TONE_TILE, _TONE_TILE // 2 :: _TONE_TILE]
    darkest, lightest = cv2.erode(page, square)[middles], cv2.dilate(page, square)[middles]
    shaded = lightest - darkest >= _LEAST_SHADING
    return float(np.mean(shaded & (darkest > _BLACK) & (lightest < _WHITE)))


def find_print(page: Pixels) -> Mask:
    """For each tile of the page, whether it has thin dark strokes on an even ground."""
    ink, median, paper = np.percentile(cut_tiles(page, _PRINT_TILE), _PERCENTILES, axis=2)
    contrast = paper - ink
    without_strokes = np.asarray(cv2.morphologyEx(page, cv2.MORPH_CLOSE, _STROKE), np.uint8)
    ground = cut_tiles(without_strokes, _PRINT_TILE)
    lightest = cv2.dilate(ground.max(axis=2), _NEIGHBOURS)
    darkest = cv2.erode(ground.min(axis=2), _NEIGHBOURS)
    printed = (
        (contrast > _LEAST_CONTRAST)
        & (paper - median < _MOST_COVER * contrast)
        & (lightest - darkest < _MOST_UNEVENNESS * contrast)
    )
    return np.asarray(printed)
