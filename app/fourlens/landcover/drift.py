"""Whether a saved model fits a scene: one that does not gives a map that is sure and wrong."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fourlens.errors import Mismatch
from fourlens.landcover.algorithms.bayes_rule import log_priors
from fourlens.landcover.algorithms.em_priors import complete_priors
from fourlens.landcover.algorithms.signatures import Signatures
from fourlens.numeric.arrays import Floats, Integers

_LEVEL_PERCENTILES = (2, 50, 98)  # the ends leave out a little cloud and shadow

# These are shares of the span of values that a band had in training.
_FAR_BEYOND = 0.5  # seasons move a scene's middle much less far out of that span
_LIFTED = 0.1  # haze lifts the darkest ground by less
_SAME_CLASS = 0.15  # a scene of one bright class is lifted too, but has that class's middle
_RELATIVE_SPAN, _LEAST_SPAN = 1e-6, 1e-30  # what stands for the span of a constant band
_NAMED_BANDS = 3  # in a refusal

_TYPICAL_PERCENTILE = 95  # of the distances of a class's pixels from it
_FEWEST_PIXELS = 20  # fewer have no such percentile
_SWALLOWED = 0.05  # of the scene: so much ground that is not typical of a class is no mere fringe
_ODD_PART = 1 / 3  # of the class: where it is only commoner than in training, about a twentieth is
_GROWTH = 2  # times a class's share in training
_DOUBTING_PRIOR = 0.02  # a rare class's: ground that plainly is the class stays so under it
_MOVED = 0.1  # of a band's span; another sample of the same scene moves its levels far less
_UNRECORDED_SHARE = 0.25  # so that only a class that takes half of a scene has doubled
_LARGE_SHARE = 1 / 3  # of a scene; a prior that is estimated lower draws little ground
_PLAIN_PART = 2 / 3  # of a class; a true flood keeps nine tenths under a doubting prior
# Parts of the scene that taught a class move its middle by one of these at most, and seasons by both.
_STRAYED_SPAN, _STRAYED_VARIANCE = 0.2, 0.4  # of a band's span; of its own variance, for each band


@dataclass(frozen=True)
class Baseline:
    """How the scenes looked that a classifier was trained on."""

    levels: Floats
    """`(3, bands)`: their dark end, middle and bright end."""
    class_levels: Floats
    """`(classes, bands)`: the middle of each class."""
    unlike_share: float
    classes: Floats | None
    """`(2, classes)`: each one's share of the map, and the distance within which it is typical.

    Models of release 0.1.0 have no record of that.
    """

    @classmethod
    def measure(
        cls, signatures: Signatures, priors: Floats, sample: Floats, class_levels: Floats
    ) -> Self:
        distances = signatures.distances(sample)
        said, own = _classify(signatures, priors, distances)
        is_familiar = signatures.is_familiar(distances)
        reaches = _usual_reaches(signatures)
        for index in range(len(priors)):
            if len(found := own[is_familiar & (said == index)]) >= _FEWEST_PIXELS:
                reaches[index] = np.percentile(found, _TYPICAL_PERCENTILE)
        shares = np.bincount(said, minlength=len(priors)) / len(said)
        levels = np.percentile(sample, _LEVEL_PERCENTILES, axis=0)
        return cls(levels, class_levels, float(np.mean(~is_familiar)), np.array([shares, reaches]))

    def check_levels(self, signatures: Signatures, sample: Floats, band_names: list[str]) -> None:
        """Refuse a scene whose values lie far from those trained on."""
        dark, middle, bright = np.percentile(sample, _LEVEL_PERCENTILES, axis=0)
        trained_middle, (low, high, span) = self.levels[1], self._ranges
        beyond = np.maximum(low - middle, middle - high) / span
        # An offset lifts even the darkest ground above all that was typical before.
        typical = np.maximum(trained_middle, np.median(self.class_levels, axis=0))
        lifted = (dark - typical) / span
        is_one_class = (np.abs(middle - self.class_levels) < _SAME_CLASS * span).all(axis=1).any()
        has_offset = np.median(lifted) > _LIFTED and not is_one_class
        unlike = np.mean(~signatures.is_familiar(signatures.distances(sample)))
        is_strange = unlike > (1 + self.unlike_share) / 2  # half of what was familiar no longer is
        if not (beyond.max() > _FAR_BEYOND or has_offset or is_strange):
            return
        shifts = "; ".join(
            f"band {band_names[band]} is {dark[band]:.4g} to {bright[band]:.4g} here and was "
            f"{low[band]:.4g} to {high[band]:.4g}"
            for band in np.argsort(-np.maximum(beyond, lifted))[:_NAMED_BANDS]
        )
        raise Mismatch(
            f"The scene's values are far from those that the model was trained on: {shifts}. "
            f"{unlike:.0%} of it is unlike every class. Check its scale and offset (Sentinel-2 adds "
            "1000 since 2022) and its band order, mask its clouds, or train on it. `force` maps it anyway.",
            "model",
        )

    def check_classes(
        self,
        signatures: Signatures,
        priors: Floats,
        sample: Floats,
        names: list[str],
        rejects: bool,
        has_estimated: bool,
    ) -> list[str]:
        """Refuse a map in which a class has spread over ground that does not look like it.

        A flood passes, since its water looks like water. If the map `rejects` what is unlike every
        class, that is no class's ground. `has_estimated` says that the priors come from this scene.
        Gives notes on a map that is only doubtful.
        """
        if self.classes is not None:
            before, reaches = self.classes
        elif self._has_moved(sample):
            # The class of its middle values may have covered all of the scene.
            middle = signatures.log_likelihoods(self.levels[1:2]).argmax()
            before = np.where(np.arange(len(names)) == middle, 1, _UNRECORDED_SHARE)
            reaches = _usual_reaches(signatures)
        else:
            return []
        distances, kept = signatures.distances(sample), sample
        if rejects:
            is_familiar = signatures.is_familiar(distances)
            distances, kept = distances[is_familiar], sample[is_familiar]
        said, own = _classify(signatures, priors, distances)
        shares = np.bincount(said, minlength=len(names)) / len(sample)
        odd = np.bincount(said[own > reaches[said]], minlength=len(names)) / len(sample)
        has_spread = (shares > _GROWTH * before) & (
            odd > np.maximum(_SWALLOWED, _ODD_PART * shares)
        )
        notes = []
        for index in np.flatnonzero(shares > np.maximum(before, _LARGE_SHARE)).tolist():
            if has_estimated and _rests_on_its_prior(signatures, distances, said, index):
                notes.append(
                    f"The model gives {shares[index]:.0%} of the scene to {names[index]!r}, much of "
                    "it because it is from release 0.1.0 and estimates its priors anew. Train it "
                    "again, or give `priors`."
                )
                if self._has_strayed(signatures, kept[said == index], index):
                    raise Mismatch(f"{notes[-1]} `force` maps it anyway.", "model")
        if not has_spread.any():
            return notes
        worst = np.where(has_spread, odd, 0).argmax()
        was = "" if self.classes is None else f", against {before[worst]:.0%} in training"
        raise Mismatch(
            f"The model would map {shares[worst]:.0%} of the scene as {names[worst]!r}{was}, and "
            f"{odd[worst] / shares[worst]:.0%} of that does not look like the {names[worst]!r} that "
            "it knows. Mask the scene's cloud and shadow, or train on this season too. `force` maps "
            "it anyway.",
            "model",
        )

    @property
    def _ranges(self) -> tuple[Floats, Floats, Floats]:
        """Each band's low end, high end and span."""
        low = np.minimum(self.levels[0], self.class_levels.min(axis=0))
        high = np.maximum(self.levels[2], self.class_levels.max(axis=0))
        return low, high, np.maximum(high - low, _RELATIVE_SPAN * np.abs(high) + _LEAST_SPAN)

    def _has_strayed(self, signatures: Signatures, values: Floats, index: int) -> bool:
        """Whether the middle of what is mapped as a class lies far from that of its labels."""
        middles = np.array([np.median(values, axis=0), self.class_levels[index]])
        spans = np.abs(middles[0] - middles[1]) / self._ranges[2]
        spreads = signatures.whiteners[index] @ np.subtract(*signatures.stretch(middles))
        return bool(spans.max() > _STRAYED_SPAN and np.square(spreads).mean() > _STRAYED_VARIANCE)

    def _has_moved(self, sample: Floats) -> bool:
        moves = np.abs(np.percentile(sample, _LEVEL_PERCENTILES, axis=0) - self.levels)
        return bool((moves > _MOVED * self._ranges[2]).any())


def _rests_on_its_prior(
    signatures: Signatures, distances: Floats, said: Integers, index: int
) -> bool:
    """Priors that are estimated anew feed on themselves, until one class has all doubtful ground."""
    doubting = complete_priors({index: _DOUBTING_PRIOR}, np.ones(len(signatures.means)))
    plain, _ = _classify(signatures, doubting, distances)
    return bool(np.count_nonzero(plain == index) < _PLAIN_PART * np.count_nonzero(said == index))


def _classify(signatures: Signatures, priors: Floats, distances: Floats) -> tuple[Integers, Floats]:
    """Each pixel's class, and its distance from that."""
    said = (signatures.log_densities(distances) + log_priors(priors)).argmax(axis=1)
    return said, distances[np.arange(len(said)), said]


def _usual_reaches(signatures: Signatures) -> Floats:
    return np.full(len(signatures.means), signatures.outer_distance)
