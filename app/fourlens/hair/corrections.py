"""Clicks that add mean-shift regions to the hair, or take them away."""

from fourlens.arrays import Array, Pixels
from fourlens.meanshift.options import SegmentOptions
from fourlens.meanshift.regions import regions


def corrected(logits: Array, photo: Pixels, clicks: list[tuple[int, int, bool]]) -> Array:
    labels = regions(photo, SegmentOptions(merging=0.1))
    logits = logits.copy()
    for x, y, is_hair in clicks:
        logits[labels == labels[y, x]] = 6 if is_hair else -6
    return logits
