"""A stratified random sample of a map's pixels.

Cochran, "Sampling Techniques", 1977. The allocation is that of Olofsson et al., 2014.
"""

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

_FRACTION_BITS = 53  # of a float64
_MOSTLY_TAKEN = 4  # of a stratum with fewer times its points, drawing would mostly meet repeats


def allocate(areas: Floats, pixels: Integers, size: int, fewest: int) -> Integers:
    """Each stratum's points: `fewest` for the rare ones, and the rest of `size` in proportion."""
    is_rare, counts = np.zeros(len(areas), bool), np.full(len(areas), float(fewest))
    while (common := ~is_rare & (areas > 0)).any():
        rest = size - np.minimum(fewest, pixels[is_rare]).sum()
        counts[common] = rest * areas[common] / areas[common].sum()
        if not (counts[common] < fewest).any():
            break
        is_rare |= counts < fewest
        counts[is_rare] = fewest
    return np.asarray(np.minimum(np.round(counts), pixels), int)


def draw(counts: Integers, row_areas: Floats, sizes: Integers, seed: int) -> Integers:
    """`(points, 3)`: each one's stratum, its row, and its rank among the stratum's in that row.

    `counts` is `(rows, strata)`. A pixel's chance goes with its area, and none is drawn twice. The
    points are in random order, so that any first part of them is a random sample too.
    """
    bits = np.random.PCG64(seed)
    parts = []
    for stratum, size in enumerate(sizes):
        if size:
            own = counts[:, stratum]
            ends = own.cumsum()
            ranks = _draw_ranks(own, row_areas, size, bits)
            rows = np.searchsorted(ends, ranks, "right")
            parts.append(
                np.column_stack([np.full(size, stratum), rows, ranks - (ends - own)[rows]])
            )
    points = np.vstack(parts)
    return points[np.argsort(_uniform(bits, len(points)), kind="stable")]


def _draw_ranks(counts: Integers, row_areas: Floats, size: int, bits: np.random.PCG64) -> Integers:
    """Places among all of a stratum's pixels, counted row by row."""
    pixels, areas = np.r_[0, counts.cumsum()], np.r_[0, (counts * row_areas).cumsum()]
    if pixels[-1] < _MOSTLY_TAKEN * size:
        # Efraimidis and Spirakis, "Weighted random sampling with a reservoir", 2006.
        keys = -np.log1p(-_uniform(bits, pixels[-1])) / np.repeat(row_areas, counts)
        return np.argsort(keys, kind="stable")[:size]
    found: dict[int, None] = {}
    while len(found) < size:
        places = _uniform(bits, size) * areas[-1]
        rows = np.searchsorted(areas, places, "right") - 1
        along = np.minimum((places - areas[rows]) // row_areas[rows], counts[rows] - 1)
        found |= dict.fromkeys((pixels[rows] + along.astype(int)).tolist())
    return np.array(list(found)[:size])


def _uniform(bits: np.random.PCG64, count: int) -> Floats:
    """From the raw bits: NumPy may change its other streams, and a sample must be drawn again."""
    return np.asarray((bits.random_raw(count) >> (64 - _FRACTION_BITS)) * 2.0**-_FRACTION_BITS)
