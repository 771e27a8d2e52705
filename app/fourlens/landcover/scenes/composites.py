"""Colour composites: three bands of a scene as a picture."""

import numpy as np

from fourlens.landcover.scenes import band_names
from fourlens.numeric.arrays import Floats, Pixels

# True colour, or for Landsat's MSS, which has no blue, the usual false colour.
_COLOURS = (("red", "green", "blue"), ("b04", "b03", "b02"), ("nir08", "red", "green"))
# B3 is red on Landsat 4 to 7, which lack these. On later ones and on Sentinel-2, B4 is.
_AFTER_THEMATIC_MAPPER = {"b8a", "b9", "b10", "b11", "b12"}
_SENTINEL_COUNTS = (12, 13)  # a stack of so many unnamed bands is most likely all of Sentinel-2's
_ENDS = (2, 98)  # percentiles; QGIS's default stretch
_SAMPLE_STEP = 4  # pixels; the percentiles need no more
_UNOBSERVED_GREY = 32


def choose_rgb(names: list[str]) -> list[int]:
    """Red, green and blue where the names tell them, and else the first three bands."""
    lower = [name.lower() for name in names]
    for wanted in _COLOURS:
        if set(wanted) <= set(lower):
            return [lower.index(name) for name in wanted]
    keys = [band_names.key(name) for name in names]
    is_thematic_mapper = "b1" in keys and _AFTER_THEMATIC_MAPPER.isdisjoint(keys)
    wanted = ("b3", "b2", "b1") if is_thematic_mapper else ("b4", "b3", "b2")
    if set(wanted) <= set(keys):
        return [keys.index(name) for name in wanted]
    if len(names) in _SENTINEL_COUNTS and all(map(str.isdecimal, names)):
        return [3, 2, 1]
    return [0, 1, 2] if len(names) >= 3 else [0, 0, 0]


def draw_composite(values: Floats, sample: Floats | None = None) -> Pixels:
    """`(rows, columns, 3)` values, stretched between their own ends or a `(pixels, 3)` sample's."""
    if sample is None:
        sample = values[::_SAMPLE_STEP, ::_SAMPLE_STEP].reshape(-1, 3)
    sample = sample[~np.isnan(sample[:, 0])]
    low, high = np.percentile(sample, _ENDS, axis=0) if len(sample) else np.zeros((2, 3))
    shades = (values - low) * (255 / np.where(high > low, high - low, np.inf))
    return np.asarray(np.nan_to_num(shades, nan=_UNOBSERVED_GREY).clip(0, 255), np.uint8)
