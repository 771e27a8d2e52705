"""A photo from a dark room, made more like those that a network learned from."""

import cv2
import numpy as np

from fourlens.numeric.arrays import Pixels

_SAMPLE, _HIGHLIGHTS = np.s_[::4, ::4], 99  # the percentile that stands for the brightest part
_DIM, _DUSKY, _WELL_LIT = 90, 130, 230  # grey levels of that part
# Brightening all the way would make the noise look like hair, and so would leaving it sharp.
_GAIN_POWER, _NOISE_BLUR = 0.6, 1.0


def brighten_if_dim(photo: Pixels) -> Pixels:
    highlights = max(float(np.percentile(photo[_SAMPLE], _HIGHLIGHTS)), 1)
    if highlights >= _DUSKY:
        return photo
    share = min((_DUSKY - highlights) / (_DUSKY - _DIM), 1)  # it fades in, or a video would flicker
    smooth = cv2.GaussianBlur(photo, (0, 0), share * _NOISE_BLUR)
    gain = (_WELL_LIT / highlights) ** (share * _GAIN_POWER)
    return np.asarray(cv2.convertScaleAbs(smooth, alpha=gain), np.uint8)
