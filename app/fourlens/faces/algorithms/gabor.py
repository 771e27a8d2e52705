"""Gabor magnitudes: how much of each scale and direction of stripe there is around each spot.

Liu and Wechsler, "Gabor feature based classification using the enhanced Fisher linear discriminant
model for face recognition", 2002.
"""

from functools import cache

import numpy as np

from fourlens.numeric.arrays import Complexes, Floats, Integers, Pixels

SIZE = (64, 80)
_DIRECTIONS = 8
_WAVELENGTHS = (3.5, 5, 7.5, 11)
_STEP = 4
# Under it, magnitudes change within a step, so they are averaged from a finer grid.
_FINE_WAVELENGTH = 7
_ENVELOPE = 0.72  # its standard deviation, in wavelengths
# Coarse stripes are stronger in any photo, by about this power of their wavelength.
_WHITENING = 0.7
_DARKEST = 12  # added before the logarithm, so that noise in the dark is not detail


def features(faces: Pixels) -> Floats:
    """`(faces, features)` of unit length, from `(faces, 80, 64)` grey pictures."""
    from scipy import fft

    spectra = fft.fft2(np.log(faces + np.float32(_DARKEST))).reshape(len(faces), -1)
    maps = []
    for places, gains in _filters():
        # A filter passes one small patch of the spectrum, and moving that patch to the origin
        # changes no magnitude. So a small inverse transform gives them on a coarse grid.
        waves = np.abs(fft.ifft2(spectra[:, places] * gains, overwrite_x=True))
        if waves.shape[-1] > SIZE[0] // _STEP:
            waves = waves[..., ::2, :] + waves[..., 1::2, :]
            waves = (waves[..., ::2] + waves[..., 1::2]) / 4
        maps.append(waves)
    roots = np.sqrt(np.concatenate(maps, axis=1)[..., 1:-1, 1:-1])
    roots -= roots.mean(axis=1, keepdims=True)
    # Each spot gets the same weight, however it is lit.
    roots /= np.sqrt(np.square(roots).mean(axis=1, keepdims=True) + 1e-5)
    return np.asarray(roots.reshape(len(faces), -1) / np.float32(np.sqrt(roots[0].size)))


@cache
def _filters() -> list[tuple[Integers, Complexes]]:
    """For each scale, `(directions, rows, columns)`: the frequencies to take, and their gains."""
    width, height = SIZE
    filters: list[tuple[Integers, Complexes]] = []
    for wavelength in _WAVELENGTHS:
        step = _STEP // 2 if wavelength < _FINE_WAVELENGTH else _STEP
        angles = np.arange(_DIRECTIONS)[:, None, None] * np.pi / _DIRECTIONS
        u0, v0 = np.cos(angles) / wavelength, np.sin(angles) / wavelength
        u = np.round(u0 * width) + np.arange(width // step) - width // step // 2
        v = np.round(v0 * height) + (np.arange(height // step) - height // step // 2)[:, None]
        sharpness = (_ENVELOPE * wavelength * np.pi) ** 2 * 2
        gains = np.exp(-sharpness * ((u / width - u0) ** 2 + (v / height - v0) ** 2))
        gains -= np.exp(-sharpness * ((u / width) ** 2 + (v / height) ** 2 + wavelength**-2.0))
        # A shift of phase puts each sample in the middle of its cell of the grid.
        centred = np.exp(1j * np.pi * (step - 1) * (u / width + v / height))
        places = (v % height * width + u % width).astype(np.intp)
        whitening = (_WAVELENGTHS[1] / wavelength) ** _WHITENING
        filters.append((places, (centred * gains / step**2 * whitening).astype(np.complex64)))
    return filters
