"""Adaptive cohort normalisation of cosine scores.

Matějka et al., "Analysis of score normalization in multilingual speaker recognition", 2017. Faces of
one kind, such as children's or blurred ones, all match one another fairly well. So each face's
likeness to its nearest among a cohort of other faces is taken off its cosines.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.vectors import normalise

_NEAREST = 3
_WEIGHT = 0.4  # from 0.25 to 0.5 do about as well on people who were held back
_PEOPLE_A_CENTRE = 14
_FEWEST_PEOPLE = 8  # the mean of fewer could give one of them away


@dataclass(frozen=True)
class Cohort:
    mean: Floats
    """`(dimensions,)`: of everyday faces."""
    centres: Floats
    """`(centres, dimensions)`: kinds of face, each the mean of several people, after `centre`."""
    weight: Floats
    """`()`: how much of its likeness to the cohort is taken off for each of two faces."""

    @classmethod
    def fit(cls, embeddings: Floats, people: Integers) -> Self:
        """From `(faces, dimensions)` embeddings and whose they are, by k-means."""
        from sklearn.cluster import KMeans

        embeddings = normalise(embeddings)
        mean = embeddings.mean(axis=0)
        centred = normalise(embeddings - mean)
        groups = KMeans(len(set(people)) // _PEOPLE_A_CENTRE + 1, random_state=0).fit_predict(
            centred
        )
        large = [
            group
            for group in np.unique(groups)
            if len(set(people[groups == group])) >= _FEWEST_PEOPLE
        ]
        centres = [centred[groups == group].mean(axis=0) for group in large] or [
            np.zeros_like(mean)
        ]
        return cls(mean, normalise(np.array(centres)), np.array(_WEIGHT, np.float32))

    def centre(self, embeddings: Floats) -> Floats:
        """Without what all faces share, and of unit length."""
        return normalise(normalise(embeddings) - self.mean)

    def offsets(self, vectors: Floats) -> Floats:
        """What is taken off each centred vector's cosines, to give its likeness to others."""
        nearest = np.sort(vectors @ self.centres.T, axis=-1)[..., -_NEAREST:]
        return np.asarray(self.weight * nearest.mean(axis=-1))

    def likeness(self, one: Floats, other: Floats) -> float:
        return float(one @ other - self.offsets(one) - self.offsets(other))
