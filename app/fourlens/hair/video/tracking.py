"""From frames to their hair: each frame is looked at alone, and then steadied by those before it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from fourlens.hair.algorithms.guided_filter import estimate_matte
from fourlens.hair.algorithms.logits import to_probability
from fourlens.hair.algorithms.recolouring import LEAST_FAINT, Rgb, measure_hair, recolour
from fourlens.hair.methods import Method, choose_method
from fourlens.hair.options import SegmentOptions
from fourlens.hair.video.options import VideoOptions
from fourlens.hair.video.temporal_filter import TemporalFilter
from fourlens.io.video.frames import Frame
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.resizing import downscale
from fourlens.runtime.threads import parallel_map

# The longest side that hair is found at, for each quality. Close looks at small heads need pixels,
# and one look needs half of its side here.
WORKING_SIDE = {"best": 1280, "fast": 600}
_COLOUR_MEMORY_SECONDS = 0.5  # slower than flicker, and as quick as a camera's exposure
_MARGIN = 0.1  # of the hair's box: recolouring reads the background from it
_GRID = 32  # boxes start at multiples of this, so that recolouring's coarse grid stays put
# The guided filter's. Its radius follows the frame and not the hair, whose area wavers.
_RADII_A_SIDE, _SOFTNESS = 100, 6


@dataclass(frozen=True)
class FrameHair:
    frame: Frame
    small: Pixels
    """The frame at the size of `probability`."""
    probability: Floats
    statistics: Floats | None
    """What recolouring measures. None until a shot shows some hair."""

    @property
    def share(self) -> float:
        return np.count_nonzero(self.probability > 0.5) / self.probability.size

    def matte(self) -> Pixels:
        radius = math.sqrt(self.probability.size) / _RADII_A_SIDE
        return estimate_matte(self.frame.pixels, self.probability, radius, _SOFTNESS)

    def recoloured(self, colour: Rgb, strength: float) -> Pixels:
        photo = self.frame.pixels
        if self.statistics is None or not (found := _around_hair(photo, self.probability)):
            return photo
        box, alpha = found
        dyed = photo.copy()
        dyed[box] = recolour(photo[box], alpha, self.statistics, colour, strength)
        return dyed


def track_hair(frames: Iterable[Frame], options: VideoOptions) -> Iterator[FrameHair]:
    """In order, with a few frames in memory for each core."""
    method = choose_method(SegmentOptions(**dict(options)))
    look = partial(find_hair, method=method, side=WORKING_SIDE[options.quality])
    return steady(parallel_map(look, frames))


def find_hair(frame: Frame, method: Method, side: int) -> FrameHair:
    small = _reduce(frame.pixels, side)
    probability = to_probability(method.find_logits(small))
    statistics = None
    if found := _around_hair(frame.pixels, probability):
        box, alpha = found
        statistics = measure_hair(frame.pixels[box], alpha)
    return FrameHair(frame, small, probability, statistics)


def steady(looks: Iterable[FrameHair]) -> Iterator[FrameHair]:
    masks = TemporalFilter()
    statistics: Floats | None = None
    last_time = 0.0
    for look in looks:
        seconds, last_time = look.frame.time - last_time, float(look.frame.time)
        probability, is_cut = masks.update(look.small, look.probability, seconds)
        if is_cut or statistics is None:
            statistics = look.statistics
        elif look.statistics is not None:
            kept = math.exp(-seconds / _COLOUR_MEMORY_SECONDS)
            statistics = kept * statistics + (1 - kept) * look.statistics
        yield replace(look, probability=probability, statistics=statistics)


def _reduce(photo: Pixels, side: int) -> Pixels:
    """To a long side of at most `side`, by halving: any other factor is several times slower."""
    while (longest := max(photo.shape[:2])) > side:
        photo = downscale(photo, longest // 2)
    return photo


def _around_hair(photo: Pixels, probability: Floats) -> tuple[tuple[slice, slice], Pixels] | None:
    """The part of the photo that holds the hair, and the probability there from 0 to 255."""
    levels = cv2.resize(cv2.convertScaleAbs(probability, alpha=255), photo.shape[1::-1])
    dyed = cv2.compare(levels, LEAST_FAINT, cv2.CMP_GT)  # type: ignore[call-overload]
    x, y, width, height = cv2.boundingRect(dyed)
    if not width:
        return None
    margin = _MARGIN * max(width, height)
    box = _span(y - margin, y + height + margin), _span(x - margin, x + width + margin)
    return box, np.asarray(levels[box], np.uint8)


def _span(start: float, end: float) -> slice:
    return slice(max(math.floor(start / _GRID), 0) * _GRID, math.ceil(end / _GRID) * _GRID)
