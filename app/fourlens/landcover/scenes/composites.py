"""Colour composites: three bands of a scene as a picture."""

import numpy as np

from fourlens.numeric.arrays import Floats, Pixels

# True colour, or for Landsat's MSS, which has no blue, the usual false colour.
_COLOURS = (("red", "green", "blue"), ("b04", "b03", "b02"), ("nir08", "red", "green"))
_ENDS = (2, 98)  # percentiles; QGIS's default stretch
_SAMPLE_STEP = 4  # pixels; the percentiles need no more
_UNOBSERVED_GREY = 32


def choose_rgb(names: list[str]) -> list[int]:
    """Red, green and blue where they are named, and else the first three."""
    lower = [name.lower() for name in names]
    for wanted in _COLOURS:
        if set(wanted) <= set(lower):
            return [lower.index(name) for name in wanted]
    return [0, 1, 2] if len(names) >= 3 else [0, 0, 0]


def draw_composite(values: Floats, sample: Floats | None = None) -> Pixels:
    """`(rows, columns, 3)` values, stretched between their own ends or a `(pixels, 3)` sample's."""
    if sample is None:
        sample = values[::_SAMPLE_STEP, ::_SAMPLE_STEP].reshape(-1, 3)
    sample = sample[~np.isnan(sample[:, 0])]
    low, high = np.percentile(sample, _ENDS, axis=0) if len(sample) else np.zeros((2, 3))
    shades = (values - low) * (255 / np.where(high > low, high - low, np.inf))
    return np.asarray(np.nan_to_num(shades, nan=_UNOBSERVED_GREY).clip(0, 255), np.uint8)
