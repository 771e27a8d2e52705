"""A byte for each pixel, which is the same wherever its band values are."""

import numpy as np

from fourlens.numeric.arrays import Floats, Numbers, Pixels
from fourlens.numeric.kernels import kernel

# Saved maps rest on these.
_MULTIPLIER = 0x9E3779B1  # 2**32 over the golden ratio, as in multiplicative hashing
_HALF = 16  # of the 32 bits; a product mixes only upwards, so the high half is folded down

_AT_ONCE = 2048  # pixels; they stay in the processor's cache


def hash_values(bands: Numbers, scale: Floats, offset: Floats, choices: int) -> Pixels:
    """For each pixel of `(bands, ...)`, one of up to 256 `choices`, all about equally likely.

    It depends on the stored number times `scale` plus `offset`, and not on how that is stored.
    """
    flat = np.ascontiguousarray(bands).reshape(len(bands), -1)
    calibration = np.array([scale, offset], float)
    return _hash(flat, calibration, choices).reshape(bands.shape[1:])


@kernel
def _hash(bands: Numbers, calibration: Floats, choices: int) -> Pixels:
    multiplier, half = np.uint32(_MULTIPLIER), np.uint32(_HALF)
    values, states = np.empty(_AT_ONCE, np.float32), np.empty(_AT_ONCE, np.uint32)
    bits, hashes = values.view(np.uint32), np.empty(bands.shape[1], np.uint8)
    for start in range(0, len(hashes), _AT_ONCE):
        states[:] = 0
        for band in range(len(bands)):
            numbers = bands[band, start : start + _AT_ONCE]
            scale, offset = calibration[0, band], calibration[1, band]
            for at in range(len(numbers)):
                values[at] = numbers[at] * scale + offset
            for at in range(len(numbers)):
                mixed = np.uint32(np.uint32(states[at] ^ bits[at]) * multiplier)
                states[at] = mixed ^ (mixed >> half)
        part = hashes[start : start + _AT_ONCE]
        for at in range(len(part)):
            high = np.uint32(np.uint32(states[at] * multiplier) >> half)
            part[at] = np.uint32(high * np.uint32(choices)) >> half
    return hashes
