"""Patch codes: four long bars side by side, two wide and two narrow, that mark a separator sheet.

They are read along scan lines, as a bar code is, so a crooked sheet needs no straightening.
Lengths are in pixels of a page that is 1,000 long, where the standard's bars are 18 and 7 wide.
"""

import cv2
import numpy as np

from fourlens.numeric.arrays import Integers, Mask, Pixels

_BAR, _PAPER = 128, 200  # darker than the one, and lighter than the other
_LEAST_PAPER = 0.55  # a code on each of the four sides covers a quarter of the sheet
_LINE_STEP = 8  # a code is so long that few lines need reading
_NARROWEST, _WIDEST = 3, 30  # bars, on a sheet that was printed at half to 1.5 times the size
_WIDE_TO_NARROW = 1.7  # 2.5 in the standard; blur and thick toner bring it down
_MOST_MISMATCH = 0.25  # between the two wide bars
_GAP_MISMATCH = 3  # pixels, between the narrow bars and between the gaps
# Clear paper on the code's two sides, in wide bars. No stretch of a bar code has that much.
_QUIET_ZONES = (1.5, 3)
_LEAST_LENGTH = 250  # a quarter of the page: longer than the bars of a bar code or a logo
_RUNS = 9  # a quiet zone, four bars with three gaps between them, and a quiet zone


def is_patch_sheet(page: Pixels) -> bool:
    """`page` is whitened."""
    if np.mean(page[::_LINE_STEP, ::_LINE_STEP] > _PAPER) < _LEAST_PAPER:
        return False
    return any(_has_code(turned[::_LINE_STEP] < _BAR) for turned in (page, page.T))


def _has_code(lines: Mask) -> bool:
    """Whether enough successive scan lines cross a code at about the same place."""
    crossed = np.zeros(lines.shape, np.uint8)
    for line, left, right in _find_crossings(lines):
        crossed[line, left:right] = 1
    # A speck or a streak may spoil a line or two.
    joined = cv2.morphologyEx(crossed, cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    if not joined.any():
        return False
    heights = cv2.connectedComponentsWithStats(joined)[2][1:, cv2.CC_STAT_HEIGHT]
    return bool(heights.max() * _LINE_STEP >= _LEAST_LENGTH)


def _find_crossings(lines: Mask) -> Integers:
    """`(n, 3)`: the line, start and end of each group of four bars that has a code's proportions."""
    margin = int(_WIDEST * max(_QUIET_ZONES))  # what lies beyond the page counts as clear
    padded = np.pad(lines, ((0, 0), (margin, margin)))
    edges = np.flatnonzero(padded.ravel()[1:] != padded.ravel()[:-1]) + 1
    runs = np.diff(edges, prepend=0, append=padded.size)
    if len(runs) < _RUNS:
        return np.empty((0, 3), int)
    # Every other run is paper, and may start a group.
    groups = np.lib.stride_tricks.sliding_window_view(runs, _RUNS)[::2]
    # Most strokes of print are thinner than any bar, and this is much quicker than sorting them.
    firsts = np.flatnonzero(np.minimum.reduce(groups.T[1::2].copy()) >= _NARROWEST)
    groups = groups[firsts]
    narrowest, narrow, wide, widest = np.sort(groups[:, 1::2]).T
    gaps, quiet = groups[:, 2:-1:2], np.sort(groups[:, [0, -1]])
    fits = (
        (widest <= _WIDEST)
        & (wide >= _WIDE_TO_NARROW * narrow)
        & (widest - wide <= _MOST_MISMATCH * widest)
        & (narrow - narrowest <= _GAP_MISMATCH)
        & (np.ptp(gaps, axis=1) <= _GAP_MISMATCH)
        & (gaps.max(axis=1) < wide)
        & (quiet >= np.outer(wide, _QUIET_ZONES)).all(axis=1)
    )
    line, start = np.divmod(edges[2 * firsts[fits]], padded.shape[1])
    start -= margin
    return np.column_stack([line, start, start + groups[fits, 1:-1].sum(axis=1)])
