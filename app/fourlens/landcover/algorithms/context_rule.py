"""Contextual classification: a pixel's class, from its own posteriors and those around it.

It is stacked sequential learning (Cohen and Carvalho, 2005) on a Gaussian scale space. Each pixel's
sums are made in one order, so its class does not depend on how a scene is cut into windows.
"""

from dataclasses import dataclass

import numpy as np

from fourlens.landcover.algorithms.bayes_rule import (
    CERTAIN,
    CLASS_PLANE,
    CONFIDENCE_PLANE,
    FIRST_POSTERIOR,
    UNOBSERVED,
)
from fourlens.numeric import simd
from fourlens.numeric.arrays import Floats, Integers, Mask, Pixels
from fourlens.numeric.kernels import kernel

# Saved models rest on these.
SCALES = (1.0, 3.0, 10.0)
"""Standard deviations in pixels: of a stream, a field and a district."""
_TRUNCATION = 2.5  # standard deviations, which hold 99% of the weight
_FLOOR = 0.02  # added before the logarithm: the Bayes rule is too sure of what it rules out
_GAIN = 5.0  # gives a neighbourhood's share about the range of that logarithm

_RADII = np.ceil(np.multiply(SCALES, _TRUNCATION)).astype(int)
REACH = int(_RADII.max())
"""How many pixels on each side have a say."""
_TAPS = np.exp(-0.5 * np.square(np.arange(REACH + 1) / np.c_[list(SCALES)])).astype(np.float32)
_LANES = 64
_ROWS_AT_ONCE = 8  # their shares stay in the processor's cache
_LEAST_TOTAL = 1e-9  # of the weights around a pixel where nothing was observed


@dataclass(frozen=True)
class ContextRule:
    slopes: Floats
    """`(features, classes)`, for the features that `expand` gives."""
    intercepts: Floats
    trusted: Floats
    """`(classes,)`: from this posterior on, the Bayes rule's choice of a class stands."""

    def check_shapes(self, class_count: int) -> None:
        """For numbers from a file: the kernel does not check its bounds."""
        shapes = self.slopes.shape, self.intercepts.shape, self.trusted.shape
        if shapes != (((1 + len(SCALES)) * class_count, class_count), *[(class_count,)] * 2):
            raise ValueError(f"the second step is not one for {class_count} classes")

    def stands(self, shares: Floats) -> Mask:
        """Whether the Bayes rule's choice stands at each pixel."""
        own = shares[:, 0]
        return np.asarray(own.max(axis=1) >= self.trusted[own.argmax(axis=1)])

    def scores(self, shares: Floats) -> Floats:
        """`(n, classes)` log probabilities up to a constant, from `(n, 1 + scales, classes)`."""
        own, scores = shares[:, 0], expand(shares) @ self.slopes + self.intercepts
        stands = self.stands(shares)
        scores[stands] = np.log(np.maximum(own[stands], np.finfo(np.float32).tiny))
        return np.asarray(scores)

    def classify(self, planes: Pixels) -> tuple[Pixels, Pixels]:
        """Classes and graded confidence, from `BayesRule.posteriors` with a margin of `REACH`."""
        height, width = np.subtract(planes.shape[1:], 2 * REACH)
        planes = _widened(planes)
        numbers = np.vstack([self.slopes, self.intercepts, self.trusted]).astype(np.float32)
        answer = np.empty((2, height, planes.shape[2] - 2 * REACH), np.uint8)
        for top in range(0, height, _ROWS_AT_ONCE):
            rows = np.arange(top, min(top + _ROWS_AT_ONCE, height))
            _decide(planes, _blur(planes, rows, _TAPS, _RADII), top, numbers, answer)
        return answer[0, :, :width], answer[1, :, :width]


def expand(shares: Floats) -> Floats:
    """`(n, features)`. The root spreads out small shares, such as a stream's of its valley."""
    own, around = np.log(shares[:, :1] + _FLOOR), _GAIN * np.sqrt(shares[:, 1:])
    return np.concatenate([own, around], axis=1).reshape(len(shares), -1)


def shares_at(planes: Pixels, pixels: Integers) -> Floats:
    """`(n, 1 + scales, classes)`: the posteriors at some pixels, and their means around each.

    `pixels` are columns and rows within the margin of `REACH` that the `planes` have.
    """
    rows, places = np.unique(pixels[:, 1], return_inverse=True)
    return _blur(_widened(planes), rows, _TAPS, _RADII)[places, :, :, pixels[:, 0]]


def _widened(planes: Pixels) -> Pixels:
    """Contiguous, and wide enough for the kernels' lanes."""
    if (lacking := _LANES + 2 * REACH - planes.shape[2]) > 0:
        return np.pad(planes, ((0, 0), (0, 0), (0, lacking)))
    return np.ascontiguousarray(planes)


@kernel
def _blur(planes: Pixels, rows: Integers, taps: Floats, radii: Integers) -> Floats:
    """`(rows, 1 + scales, classes, columns)`. Unobserved pixels have no weight."""
    _, height, stride = planes.shape
    classes, width = len(planes) - FIRST_POSTERIOR, stride - 2 * REACH
    shares = np.empty((len(rows), 1 + len(radii), classes, width), np.float32)
    down, sums = simd.scratch(classes * stride), simd.scratch(classes * _LANES)
    for number, row in enumerate(rows):
        first = (FIRST_POSTERIOR * height + row + REACH) * stride
        for scale in range(1 + len(radii)):
            radius = radii[scale - 1] if scale else 0
            for index in range(classes):
                for block in range(0, stride, _LANES):
                    start = min(block, stride - _LANES)
                    at = first + index * height * stride + start
                    total = simd.load(planes, at, _LANES)
                    for step in range(1, radius + 1):
                        pair = simd.load(planes, at - step * stride, _LANES)
                        pair += simd.load(planes, at + step * stride, _LANES)
                        total += pair * taps[scale - 1, step]
                    simd.store(down, index * stride + start, total)

            for block in range(0, width, _LANES):
                start, everything = min(block, width - _LANES), simd.full(_LEAST_TOTAL, _LANES)
                for index in range(classes):
                    at = index * stride + REACH + start
                    total = simd.load(down, at, _LANES)
                    for step in range(1, radius + 1):
                        pair = simd.load(down, at - step, _LANES)
                        pair += simd.load(down, at + step, _LANES)
                        total += pair * taps[scale - 1, step]
                    simd.store(sums, index * _LANES, total)
                    everything += total
                to_share = 1 / everything if scale else simd.full(1 / CERTAIN, _LANES)
                for index in range(classes):
                    at = ((number * (1 + len(radii)) + scale) * classes + index) * width + start
                    simd.store(shares, at, simd.load(sums, index * _LANES, _LANES) * to_share)
    return shares


@kernel
def _decide(planes: Pixels, shares: Floats, top: int, numbers: Floats, answer: Pixels) -> None:
    """`numbers` has the slopes, then a row of intercepts and a row of trusted posteriors."""
    count, levels, classes, width = shares.shape
    _, height, stride = planes.shape
    terms = levels * classes
    features, scores = simd.scratch(terms * _LANES), simd.scratch(classes * _LANES)
    for row in range(count):
        for block in range(0, width, _LANES):
            start = min(block, width - _LANES)
            first = row * terms * width + start
            for term in range(terms):
                x = simd.load(shares, first + term * width, _LANES)
                x = simd.log2(x + _FLOOR) * np.log(2) if term < classes else simd.sqrt(x) * _GAIN
                simd.store(features, term * _LANES, x)

            best, winner = simd.full(-np.inf, _LANES), simd.full(0, _LANES)
            for index in range(classes):
                score = simd.full(numbers[terms, index], _LANES)
                for term in range(terms):
                    score += simd.load(features, term * _LANES, _LANES) * numbers[term, index]
                simd.store(scores, index * _LANES, score)
                winner, best = simd.where(score > best, index, winner), simd.maximum(score, best)
            total = simd.full(0, _LANES)
            for index in range(classes):
                total += simd.exp2(
                    (simd.load(scores, index * _LANES, _LANES) - best) * np.log2(np.e)
                )
            chance = 1 / total

            at = (top + row + REACH) * stride + REACH + start
            alone = simd.load(planes, CLASS_PLANE * height * stride + at, _LANES)
            for index in range(classes):
                own = simd.load(shares, first + index * width, _LANES)
                stands = numbers[terms + 1, index] <= simd.where(alone == index, own, -1)
                winner, chance = simd.where(stands, index, winner), simd.where(stands, own, chance)
            fading = simd.load(planes, CONFIDENCE_PLANE * height * stride + at, _LANES)
            percent = simd.where(fading == 0, 0, simd.maximum(fading * chance + 0.5, 1))

            at = (top + row) * width + start
            simd.store(answer, at, simd.where(alone == UNOBSERVED, UNOBSERVED, winner))
            percent = simd.where(alone == UNOBSERVED, UNOBSERVED, percent)
            simd.store(answer, answer[0].size + at, percent)
