"""Who a vector is: a ranking of the enrolled people, and whether the best is good enough."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourlens.faces.algorithms import lda, nearest_neighbours
from fourlens.faces.model import Calibration
from fourlens.faces.options import USUAL_STRANGER_RATE
from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.vectors import normalise

_MOST_FITTED = 2500  # photos, so that a large gallery's LDA still takes under a second
_MOST_COMPARED = 300  # photos, which are plenty for a mean and a spread
# Among fewer people, one misfiled photo would pass for their all looking alike.
_FEWEST_COMPARED = 5
_RIDGE = 3
_RIG_CAUTION = 0.2  # of the stranger rate: one camera and light also widen the strangers' tail
_RIG_WEIGHT = 0.85  # of the gallery's own LDA in the ranking of crops
# The share of everyday photos that the embedding names from their person's others.
_USUALLY_RECOGNISED = 0.5


@dataclass(frozen=True)
class Match:
    scores: Floats
    """For each person; higher is likelier."""
    photo: int
    """The best person's photo that is most alike."""
    named: bool
    """Whether strangers seldom match the best person so well."""

    @property
    def best(self) -> int:
        return int(self.scores.argmax())


class Matcher(ABC):
    def __init__(self, vectors: Floats, people: Sequence[str]) -> None:
        names, self.owners, self.counts = np.unique(people, return_inverse=True, return_counts=True)
        self.vectors, self.names = vectors, [str(name) for name in names]

    @abstractmethod
    def match(self, probe: Floats, stranger_rate: float) -> Match: ...


class NeighbourMatcher(Matcher):
    """It always gives a name."""

    def __init__(self, vectors: Floats, people: Sequence[str], neighbours: int) -> None:
        super().__init__(vectors, people)
        self._neighbours = neighbours

    def match(self, probe: Floats, stranger_rate: float) -> Match:
        scores, nearest = nearest_neighbours.vote(
            probe, self.vectors, self.owners, len(self.names), self._neighbours
        )
        return Match(scores, int(nearest[scores.argmax()]), named=True)


class EmbeddingMatcher(Matcher):
    """A person is the mean of their photos' embeddings, with which each vector starts."""

    def __init__(self, vectors: Floats, people: Sequence[str], calibration: Calibration) -> None:
        super().__init__(vectors, people)
        self._cohort, self._impostors = calibration.cohort, calibration.impostors
        self._order = np.argsort(self.owners, kind="stable")
        self._starts = np.cumsum(self.counts) - self.counts
        self.embeddings = vectors[:, : len(self._cohort.mean)]
        self._means = self._mean_of_each(self.embeddings)
        self._offsets = self._cohort.offsets(self._means)
        cropped = vectors.shape != self.embeddings.shape
        self._caution = _RIG_CAUTION if cropped else 1
        can_tell = len(self.names) >= (2 if cropped else _FEWEST_COMPARED)
        self._excess = self._measure_excess() if can_tell else 0
        self._rig = self._fit_rig() if cropped else None

    def match(self, probe: Floats, stranger_rate: float) -> Match:
        embedding = probe[: len(self._cohort.mean)]
        scores = likeness = self.likeness(embedding)
        if self._rig:
            projection, means = self._rig
            by_rig = means @ normalise(projection(probe))
            scores = (1 - _RIG_WEIGHT) * likeness + _RIG_WEIGHT * by_rig
        best = int(scores.argmax())
        own = self.photos_of(best)
        named = likeness[best] >= self.thresholds(stranger_rate)[best]
        return Match(scores, int(own[(self.vectors[own] @ probe).argmax()]), bool(named))

    def likeness(self, embedding: Floats) -> Floats:
        """To each person."""
        return np.asarray(self._means @ embedding - self._offsets - self._cohort.offsets(embedding))

    def likeness_to_own(self, photo: int) -> float | None:
        """Of a photo to its person's other photos, if there are any."""
        own = self.photos_of(self.owners[photo])
        if len(own) == 1:
            return None
        return self._cohort.likeness(
            normalise(self.embeddings[own[own != photo]].sum(axis=0)), self.embeddings[photo]
        )

    def thresholds(self, stranger_rate: float) -> Floats:
        """For each person."""
        return self._impostors.threshold(
            stranger_rate * self._caution, len(self.names), self.counts, self._excess
        )

    def pair_threshold(self, stranger_rate: float) -> float:
        return self._impostors.pair_threshold(stranger_rate)

    def photos_of(self, person: int) -> Integers:
        return self._order[self._starts[person] :][: self.counts[person]]

    def _mean_of_each(self, vectors: Floats) -> Floats:
        return normalise(np.add.reduceat(vectors[self._order], self._starts))

    def _measure_excess(self) -> float:
        """One rig, one age or one kind of face makes everyone more alike."""
        mistaken = [
            np.delete(self.likeness(self.embeddings[n]), self.owners[n]) for n in self._sample()
        ]
        return self._impostors.excess(np.concatenate(mistaken), len(self.names), self.counts)

    def _fit_rig(self) -> tuple[lda.Projection, Floats] | None:
        """LDA on the gallery itself, and each person under it. It ranks them better, but cannot
        tell strangers from them. It needs a few people, most with several photos."""
        chosen = self._order[:_MOST_FITTED]
        people = self.owners[chosen[-1]] + 1
        if people < 3 or len(chosen) < 1.5 * people:
            return None
        weights = np.ones(self.vectors.shape[1], np.float32)
        weights[: self.embeddings.shape[1]] = self._trust_in_embedding()
        weighed = lda.fit(self.vectors[chosen] * weights, self.owners[chosen], _RIDGE)[0]
        projection = lda.Projection(weighed.axes * weights, weighed.origin)
        return projection, self._mean_of_each(normalise(projection(self.vectors)))

    def _trust_in_embedding(self) -> float:
        """From 0 to 1. Under light that it cannot cope with, it would drown the crops' own texture."""
        bars = self.thresholds(USUAL_STRANGER_RATE)[self.owners]
        scores = {n: self.likeness_to_own(n) for n in self._sample()}
        recognised = [score >= bars[n] for n, score in scores.items() if score is not None]
        return min(float(np.mean(recognised or [True])) / _USUALLY_RECOGNISED, 1)

    def _sample(self) -> Integers:
        return self._order[:: math.ceil(len(self._order) / _MOST_COMPARED)]
