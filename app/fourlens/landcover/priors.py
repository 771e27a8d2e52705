"""How much of a scene each class covers."""

from collections.abc import Mapping

import numpy as np

from fourlens.arrays import Array
from fourlens.landcover.signatures import Signatures


def estimate(signatures: Signatures, scene: Array, rounds: int = 8) -> Array:
    """Priors from a `(pixels, bands)` sample of the scene, by expectation-maximisation.

    Many more `rounds` let one of two look-alike classes swallow the other.
    Saerens et al., "Adjusting the outputs of a classifier to new a priori probabilities", 2002.
    """
    equal = np.full(signatures.class_count, 1 / signatures.class_count)
    scene = scene[signatures.distances(scene).min(axis=1) < signatures.unlike_distance]
    if not len(scene):
        return equal
    densities = signatures.log_densities(scene)
    densities = np.exp(densities - densities.max(axis=1, keepdims=True))
    priors = equal
    for _ in range(rounds):
        shares = priors * (densities.T @ (1 / (densities @ priors))) / len(scene)
        priors = 0.98 * shares + 0.02 * equal  # a rare class may have missed the sample
    return priors


def completed(given: Mapping[int, float], others: Array) -> Array:
    """The `given` priors, with what they leave shared out in the proportions of `others`."""
    priors = others.copy()
    priors[list(given)] = 0
    if priors.any():
        priors *= (1 - sum(given.values())) / priors.sum()
    priors[list(given)] = list(given.values())
    return np.asarray(priors / priors.sum())
