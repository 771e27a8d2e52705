"""Thresholds from the upper tail of impostors' scores: those of faces against the wrong person.

Grother et al., "Face recognition vendor test, part 2: identification", NISTIR 8271, 2019: a
stranger has a chance with each of N people, so a gallery needs a false match rate of 1/N of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

RATES = np.array([0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001])
_FEWEST_ABOVE = 20  # scores above a limit, for it to count as measured
# Galleries differ in how easily they are mistaken, so the mean rate is held below the promised one.
_CAUTION = 0.75
# Relatives are so alike that holding them to the rate itself would leave a sixth more people unnamed.
_CLOSE_ALLOWANCE = 3
# More faces have more chances to be joined wrongly, so an album's rate falls as they grow between these.
_LINKAGE_FACES = (250, 4000)
# It is the stranger rate times this over the faces; chosen on held-back people.
_LINKAGE_CHANCES = 40
_FEWEST_MISTAKEN = 10  # above the limit that a gallery's own scores are compared at
_USUAL_PEOPLE = 3  # how many of a gallery's own people the usual impostors count as


@dataclass(frozen=True)
class Impostors:
    """Each table is `(2, rates)`. The score that each of the `RATES` of impostors reach with the mean
    of k photos is its first row, plus its second over k."""

    anybody: Floats
    close: Floats
    """Relatives, and people who were photographed together."""

    def threshold(
        self, stranger_rate: float, people: int, photos: Integers, excess: float = 0
    ) -> Floats:
        """The score that names someone with so many `photos`, in a gallery of so many `people`."""
        anybody = _limit(self.anybody, _CAUTION * stranger_rate / people, photos) + excess
        close = _limit(self.close, _CLOSE_ALLOWANCE * stranger_rate, photos)
        return np.asarray(np.maximum(anybody, close))

    def excess(self, mistaken: Floats, people: int, photos: Integers) -> float:
        """How much more alike than usual a gallery's people are, and so its strangers too.

        `mistaken` are the scores of its photos against the wrong person.
        """
        # As far into the tail as they reach, but not to where a few misfiled photos would decide.
        rate = float(np.clip(_FEWEST_MISTAKEN / len(mistaken), RATES[2], RATES[0]))
        usual = _limit(self.anybody, rate, photos).mean()
        trust = (people - 1) / (people - 1 + _USUAL_PEOPLE)
        return max(float(trust * (np.quantile(mistaken, 1 - rate) - usual)), 0)

    def pair_threshold(self, stranger_rate: float) -> float:
        return float(self.threshold(stranger_rate, 1, np.ones(1, np.intp))[0])

    def linkage_threshold(self, stranger_rate: float, faces: int) -> float:
        """The mean score between two groups of an album that makes them one."""
        rate = stranger_rate * _LINKAGE_CHANCES / np.clip(faces, *_LINKAGE_FACES)
        return float(_limit(self.anybody, rate, np.ones(1, np.intp))[0])


def tabulate(scores: Sequence[Floats]) -> Floats:
    """A table for `Impostors`, from their scores against the mean of 1, 2, 3 and more photos."""
    limits = np.array([_tail(some) for some in scores])
    if len(limits) == 1:
        return np.vstack([limits, np.zeros_like(limits)])
    return np.asarray(
        np.polynomial.polynomial.polyfit(1 / np.arange(1, len(limits) + 1), limits, 1)
    )


def envelope(tables: Sequence[Floats]) -> Floats:
    """A table that is as high as any of these, with one photo and with many."""
    many, one = np.max([table.cumsum(axis=0) for table in tables], axis=0)
    return np.array([many, one - many])


def _tail(scores: Floats) -> Floats:
    """The score that each of the `RATES` reach."""
    measured = RATES[: max(np.count_nonzero(RATES * len(scores) >= _FEWEST_ABOVE), 2)]
    return _extend(measured, np.quantile(scores, 1 - measured), RATES)


def _limit(table: Floats, rate: float, photos: Integers) -> Floats:
    steady, fading = (_extend(RATES, row, np.array(min(rate, 1))) for row in table)
    return np.asarray(steady + fading / photos)


def _extend(known: Floats, limits: Floats, rates: Floats) -> Floats:
    """Limits at other rates: between the known ones as they run, and beyond them along their line."""
    depths, wanted = _depth(known), _depth(rates)
    slope = np.polyfit(depths, limits, 1)[0]
    return np.asarray(
        np.interp(wanted, depths, limits) + slope * (wanted - wanted.clip(depths[0], depths[-1]))
    )


def _depth(rates: Floats) -> Floats:
    """Such tails are close to Gaussian, so their limits lie near a line in this."""
    return np.sqrt(-np.log(rates))
