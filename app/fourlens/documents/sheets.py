"""Paper: its colour, and whether a sheet is blank or a scanner's separator."""

import cv2
import numpy as np

from fourlens.arrays import Array, Pixels

SIDE = 1000
"""The long side that pages are read at."""
_INK = 185  # what shows through from the back is lighter


def whitened(page: Pixels) -> Pixels:
    """Grey or coloured paper made white. A page that is dark all over stays as it is."""
    counts = np.cumsum(np.bincount(page[::8, ::8].ravel(), minlength=256))
    paper = int(np.searchsorted(counts, 0.8 * counts[-1]))
    if not 128 <= paper < 250:
        return page
    return np.asarray(cv2.convertScaleAbs(page, alpha=255 / (paper - 4)))


def is_blank(page: Pixels) -> bool:
    """No more than dust, punch holes, folds and the shadows of the sheet's edges."""
    height, width = page.shape
    ink = (
        page[height // 50 : height - height // 50, width // 40 : width - width // 40] < _INK
    ).view("B")
    if np.count_nonzero(ink) > 0.03 * ink.size:
        return False
    x, _, across, down, area = cv2.connectedComponentsWithStats(ink)[2][1:].T
    dust = np.maximum(across, down) <= 4
    fold = (np.minimum(across, down) <= 6) & (np.maximum(across, down) > 60)
    at_side = (x + across < width / 9) | (x > width * 0.85)
    hole = at_side & (area > 0.55 * across * down) & (np.minimum(across, down) >= 12)
    return bool(area[~(dust | fold | hole)].sum() < 60)


def is_patch_sheet(page: Pixels) -> bool:
    """A patch code: four long bars side by side, two of them wide and two narrow."""
    ink = page[::2, ::2] < 128
    return any(_has_patch(ink.mean(axis=axis) > 0.4) for axis in (0, 1)) and ink.mean() < 0.4


def _has_patch(dark: Array) -> bool:
    runs = np.diff(np.flatnonzero(np.diff(dark, prepend=False, append=False)))
    for start in range(0, len(runs) - 6, 2):
        bars, gaps = np.sort(runs[start : start + 7 : 2]), runs[start + 1 : start + 6 : 2]
        if bars[0] >= 2 and 1.7 * bars[1] <= bars[2] and bars[3] <= 14 and gaps.max() < bars[2]:
            return True
    return False
