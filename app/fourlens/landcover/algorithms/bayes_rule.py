"""The Bayes rule: each pixel goes to the class with the highest prior times density.

With Gaussian densities it is the maximum-likelihood classifier of Richards, "Remote Sensing
Digital Image Analysis".
"""

import numpy as np

from fourlens.landcover.algorithms.signatures import Signatures
from fourlens.numeric import simd
from fourlens.numeric.arrays import Floats, Numbers, Pixels
from fourlens.numeric.kernels import kernel

UNOBSERVED = 255
"""In both planes that `classify` returns."""
BAND_TYPES = tuple(np.dtype(name) for name in ("uint8", "uint16", "int16", "float32"))
"""Those that the kernel reads as they are stored."""
CLASS_PLANE, CONFIDENCE_PLANE, FIRST_POSTERIOR = range(3)
"""In what `posteriors` returns."""
CERTAIN = 255
"""A posterior of 1, as a byte."""

_LANES = 64  # pixels at a time: several registers, so that their sums overlap
_LEAST_PRIOR = 1e-300  # a prior of 0 has no logarithm
_LARGEST_EXPONENT = 50  # leaves float32 room for the distance that it is multiplied by
_LEAST_RATIO = 1e-30  # of two costs, so that it has a logarithm in float32
_GAIN, _BIAS, _NODATA = range(3)  # the rows of the kernel's `inputs`


def log_priors(priors: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(priors, _LEAST_PRIOR)))


class BayesRule:
    """Signatures and `(classes,)` priors, folded into the few numbers that the kernel needs.

    A band's value is its stored number times `scale` plus `offset`. A pixel is unobserved
    where any band holds its `nodata` number, or is not finite.
    """

    def __init__(
        self,
        signatures: Signatures,
        priors: Floats,
        scale: Floats | float = 1,
        offset: Floats | float = 0,
        nodata: Floats | float = np.nan,
    ) -> None:
        stretch, bands = signatures.stretch, signatures.means.shape[1]
        heights = signatures.log_peaks + log_priors(priors)
        heights -= heights.max()
        # Either density falls as slope * distance + intercept rises, so no logarithm is needed.
        self._power = (signatures.degrees + bands) / 2
        if np.isfinite(self._power):
            intercepts = np.exp(np.minimum(-heights / self._power, _LARGEST_EXPONENT))
            slopes = intercepts / signatures.degrees
        else:
            intercepts, slopes = -heights, np.full_like(heights, 0.5)
        inputs = (
            stretch.gain * scale,
            stretch.gain * offset + stretch.bias,
            np.full(bands, nodata),
        )
        with np.errstate(over="ignore"):  # float64's usual nodata number becomes infinite
            self._inputs = np.array(inputs, np.float32)
        shifts = -np.einsum("kij,kj->ki", signatures.whiteners, signatures.means)
        rows = np.concatenate([shifts[..., None], signatures.whiteners], axis=2)
        triangles = rows[:, np.tri(bands, bands + 1, 1, bool)]
        # For each class, in the order that the kernel reads them: each row's shift and weights,
        # then the slope and the intercept.
        self._numbers = np.ascontiguousarray(np.c_[triangles, slopes, intercepts], np.float32)
        self._logarithmic, self._unlike = stretch.logarithmic, signatures.unlike_distance

    def classify(self, bands: Numbers, graded: bool = False) -> Pixels:
        """`(2, ...)`: the class of each pixel of `(bands, ...)`, and the confidence in it.

        A tie goes to the first class. Confidence is 0 for a pixel unlike every class. Otherwise it
        is 100, or, if `graded`, the class's probability in percent, fading towards that edge.
        """
        return self._apply(bands, graded, FIRST_POSTERIOR)

    def posteriors(self, bands: Numbers) -> Pixels:
        """`(2 + classes, ...)`: the class, the confidence, and each class's posterior as a byte.

        Confidence is here the fading alone. An unobserved pixel's posteriors are all 0.
        """
        return self._apply(bands, True, FIRST_POSTERIOR + len(self._numbers))

    def _apply(self, bands: Numbers, graded: bool, planes: int) -> Pixels:
        if len(bands) != self._inputs.shape[1]:
            raise ValueError(f"expected {self._inputs.shape[1]} bands, not {len(bands)}")
        stored = bands.dtype if bands.dtype in BAND_TYPES else np.float32
        flat = np.ascontiguousarray(bands, stored).reshape(len(bands), -1)
        count = flat.shape[1]
        if count < _LANES:
            flat = np.pad(flat, ((0, 0), (0, _LANES - count)))
        answer = np.empty((planes, flat.shape[1]), np.uint8)
        may_have_gaps = stored == np.float32 or not np.isnan(self._inputs[_NODATA]).all()
        _classify(
            flat,
            self._inputs,
            may_have_gaps,
            self._logarithmic,
            self._numbers,
            self._unlike,
            self._power if graded else 0.0,
            answer,
        )
        return answer[:, :count].reshape(planes, *bands.shape[1:])


@kernel
def _classify(
    bands: Numbers,
    inputs: Floats,
    may_have_gaps: bool,
    logarithmic: bool,
    numbers: Floats,
    unlike: float,
    power: float,
    answer: Pixels,
) -> None:
    band_count, count = bands.shape
    features = simd.scratch(band_count * _LANES)
    costs = simd.scratch(len(numbers) * _LANES)
    one = np.uint64(1)  # an unsigned index is not checked for counting from the end
    for block in range(0, count, _LANES):
        start = min(block, count - _LANES)

        for band in range(band_count):
            x = simd.load(bands, band * count + start, _LANES)
            x = x * inputs[_GAIN, band] + inputs[_BIAS, band]
            if logarithmic:
                x = simd.log2(simd.maximum(x, 0) + 1) * np.log(2) + simd.minimum(x, 0)
            simd.store(features, band * _LANES, x)

        least = nearest = simd.full(np.inf, _LANES)
        winner = simd.full(0, _LANES)
        for index in range(len(numbers)):
            distance, at = simd.full(0, _LANES), np.uint64(0)
            for row in range(band_count):
                z = simd.load(features, 0, _LANES) * numbers[index, at + one] + numbers[index, at]
                at += one + one
                for band in range(1, row + 1):
                    z += simd.load(features, band * _LANES, _LANES) * numbers[index, at]
                    at += one
                distance += z * z
            cost = distance * numbers[index, at] + numbers[index, at + one]
            if power:
                simd.store(costs, index * _LANES, cost)
            winner = simd.where(cost < least, index, winner)
            least, nearest = simd.minimum(cost, least), simd.minimum(distance, nearest)

        percent, to_byte = simd.full(100, _LANES), simd.full(0, _LANES)
        if power:
            total = simd.full(0, _LANES)
            for index in range(len(numbers)):
                cost = simd.load(costs, index * _LANES, _LANES)
                if np.isfinite(power):
                    odds = simd.exp2(simd.log2(simd.maximum(least / cost, _LEAST_RATIO)) * power)
                else:
                    odds = simd.exp2((least - cost) / np.log(2))
                simd.store(costs, index * _LANES, odds)
                total += odds
            # Confidence falls to nothing over the outer half of the way to `unlike`.
            fading = simd.minimum(2 - nearest * (2 / unlike), 1)
            if len(answer) > FIRST_POSTERIOR:
                to_byte = CERTAIN / total
                percent = simd.maximum(100 * fading + 0.5, 1)
            else:
                percent = simd.maximum(100 * fading / total + 0.5, 1)
        percent = simd.where(nearest < unlike, percent, 0)

        flaws = simd.full(0, _LANES)
        if may_have_gaps:
            for band in range(band_count):
                x = simd.load(bands, band * count + start, _LANES)
                # x * 0 is NaN unless x is finite.
                flaws = simd.where(x == inputs[_NODATA, band], 1, flaws + x * 0)
            winner = simd.where(flaws == 0, winner, UNOBSERVED)
            percent = simd.where(flaws == 0, percent, UNOBSERVED)
        simd.store(answer, start, winner)
        simd.store(answer, count + start, percent)
        for plane in range(FIRST_POSTERIOR, len(answer)):
            posterior = simd.load(costs, (plane - FIRST_POSTERIOR) * _LANES, _LANES) * to_byte
            simd.store(answer, plane * count + start, simd.where(flaws == 0, posterior + 0.5, 0))
