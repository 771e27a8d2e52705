"""The Bayes rule: each pixel goes to the class with the highest prior times density."""

import numpy as np

from fourlens import simd
from fourlens.arrays import Array, Pixels
from fourlens.compute import kernel
from fourlens.landcover.signatures import Signatures

UNOBSERVED = 255
"""In both arrays that `classify` returns."""
BAND_TYPES = tuple(np.dtype(name) for name in ("uint8", "uint16", "int16", "float32"))
_LANES = 64


class Rule:
    """Signatures and priors, folded into the few numbers that the kernel needs.

    A band's value is its stored number times `scale` plus `offset`. A pixel is unobserved
    where any band holds its `nodata` number, or is not finite.
    """

    def __init__(
        self,
        signatures: Signatures,
        priors: Array,
        scale: Array | float = 1,
        offset: Array | float = 0,
        nodata: Array | float = np.nan,
    ) -> None:
        stretch, bands = signatures.stretch, signatures.means.shape[1]
        heights = signatures.log_peaks + np.log(np.maximum(priors, 1e-300))[signatures.owners]
        heights -= heights.max()
        # Either density falls as slope * distance + intercept rises, so no logarithm is needed.
        self._power = (signatures.degrees + bands) / 2
        if np.isfinite(self._power):
            intercepts = np.exp(np.minimum(-heights / self._power, 50))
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
        self._parts = np.array([slopes, intercepts, signatures.owners], np.float32)
        self._whiteners = np.ascontiguousarray(signatures.whiteners, np.float32)
        shifts = -np.einsum("kij,kj->ki", signatures.whiteners, signatures.means)
        self._shifts = np.ascontiguousarray(shifts, np.float32)
        self._logarithmic, self._unlike = stretch.logarithmic, signatures.unlike_distance

    def classify(self, bands: Array, graded: bool = False) -> tuple[Pixels, Pixels]:
        """The class of each pixel of `(bands, ...)`, and the confidence in it.

        A tie goes to the first class. Confidence is 0 for a pixel unlike every class. Otherwise it
        is 100, or, if `graded`, the class's probability in percent, fading towards that edge.
        """
        if len(bands) != self._shifts.shape[1]:
            raise ValueError(f"expected {self._shifts.shape[1]} bands, not {len(bands)}")
        stored = bands.dtype if bands.dtype in BAND_TYPES else np.float32
        flat = np.ascontiguousarray(bands, stored).reshape(len(bands), -1)
        count = flat.shape[1]
        if count < _LANES:
            flat = np.pad(flat, ((0, 0), (0, _LANES - count)))
        answer = np.empty((2, flat.shape[1]), np.uint8)
        _classify(
            flat,
            self._inputs,
            self._logarithmic,
            self._whiteners,
            self._shifts,
            self._parts,
            self._unlike,
            self._power if graded else 0.0,
            answer,
        )
        classes, confidence = answer[:, :count].reshape(2, *bands.shape[1:])
        return classes, confidence


@kernel
def _classify(
    bands: Array,
    inputs: Array,
    logarithmic: bool,
    whiteners: Array,
    shifts: Array,
    parts: Array,
    unlike: float,
    power: float,
    answer: Pixels,
) -> None:
    band_count, count = bands.shape
    features = np.empty((band_count, _LANES), np.float32)
    costs = np.empty((len(shifts), _LANES), np.float32)
    for block in range(0, count, _LANES):
        start = min(block, count - _LANES)

        flaws = simd.full(0, _LANES)
        for band in range(band_count):
            x = simd.load(bands, band * count + start, _LANES)
            flaws = simd.where(x == inputs[2, band], 1, flaws + x * 0)  # NaN unless x is finite
            x = x * inputs[0, band] + inputs[1, band]
            if logarithmic:
                x = simd.log2(simd.maximum(x, 0) + 1) * np.log(2) + simd.minimum(x, 0)
            simd.store(features, band * _LANES, x)

        least = nearest = simd.full(np.inf, _LANES)
        winner = simd.full(0, _LANES)
        for part in range(len(shifts)):
            distance = simd.full(0, _LANES)
            for row in range(band_count):
                z = simd.full(shifts[part, row], _LANES)
                for band in range(row + 1):
                    z += simd.load(features, band * _LANES, _LANES) * whiteners[part, row, band]
                distance += z * z
            cost = distance * parts[0, part] + parts[1, part]
            simd.store(costs, part * _LANES, cost)
            winner = simd.where(cost < least, parts[2, part], winner)
            least, nearest = simd.minimum(cost, least), simd.minimum(distance, nearest)

        percent = simd.full(100, _LANES)
        if power:
            own = total = simd.full(0, _LANES)
            for part in range(len(shifts)):
                cost = simd.load(costs, part * _LANES, _LANES)
                if np.isfinite(power):
                    odds = simd.exp2(simd.log2(simd.maximum(least / cost, 1e-30)) * power)
                else:
                    odds = simd.exp2((least - cost) / np.log(2))
                own, total = own + simd.where(winner == parts[2, part], odds, 0), total + odds
            fading = simd.minimum(2 - nearest * (2 / unlike), 1)
            percent = simd.maximum(100 * fading * own / total + 0.5, 1)
        percent = simd.where(nearest < unlike, percent, 0)
        simd.store(answer, start, simd.where(flaws == 0, winner, UNOBSERVED))
        simd.store(answer, count + start, simd.where(flaws == 0, percent, UNOBSERVED))
