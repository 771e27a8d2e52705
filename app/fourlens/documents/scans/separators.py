"""Sheets that say by a QR code or a bar code that a new document follows."""

from typing import Literal

import numpy as np

from fourlens.numeric.arrays import Pixels

_INK, _MOST_INK = 128, 0.3  # a code that fills the sheet's width inks about this share of it
_MOST_OTHER_INK = 0.006  # a caption of a few lines; a ticket or a parcel's label has more
_QUIET_ZONE = 12  # pixels
_AGREED_TEXTS = ("PATCHT", "PATCH T", "SEPARATOR")  # as scanners and archiving programs print them
_SAMPLE = np.s_[::2, ::2]


def judge_codes(page: Pixels) -> Literal["says so", "stands alone"] | None:
    """Why the page is a separator: a code on it says so, or it shows a code and next to nothing else."""
    import zxingcpp

    ink = page < _INK
    if ink[_SAMPLE].mean() > _MOST_INK or not (codes := zxingcpp.read_barcodes(page)):
        return None
    if any(code.text.strip().upper() in _AGREED_TEXTS for code in codes):
        return "says so"
    for code in codes:
        place = code.position
        corners = place.top_left, place.top_right, place.bottom_left, place.bottom_right
        points = np.array([(corner.x, corner.y) for corner in corners])
        left, top = np.maximum(points.min(axis=0) - _QUIET_ZONE, 0)
        right, bottom = points.max(axis=0) + _QUIET_ZONE
        ink[top:bottom, left:right] = False
    return "stands alone" if ink.mean() < _MOST_OTHER_INK else None
