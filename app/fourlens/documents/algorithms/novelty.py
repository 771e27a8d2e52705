"""Novelty detection: by the distance to the nearest example of a label, or by the best score.

Ramaswamy et al., "Efficient algorithms for mining outliers from large data sets", SIGMOD 2000; Vaze et
al., "Open-set recognition: a good closed-set classifier is all you need", ICLR 2022.
"""

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

_QUANTILE = 0.98  # so about one familiar page in fifty is taken for a novel one
_POOLED_EXAMPLES = 3  # the limit of all labels counts as this many examples, to steady a rare one
# A label that was left out has still shaped the features, so a really new one scores higher than it
# does. Together these let through about one example in sixteen of new labels.
_NOVEL_QUANTILE, _NOVEL_MARGIN = 0.97, 1.18
_USUAL_LABELS = 3  # the usual limit counts as this many labels that were left out


def fit_limits(distances: Floats, labels: Integers, groups: Integers) -> list[float]:
    """For each label, how far its examples lie from their nearest fellow in another group, at most.

    `distances` is `(examples, examples)`.
    """
    fellows = (labels[:, None] == labels) & (groups[:, None] != groups)
    nearest = np.where(fellows, distances, np.inf).min(axis=1)
    if not (has_fellow := np.isfinite(nearest)).any():  # then half the way to another label must do
        to_others = np.where(labels[:, None] != labels, distances, np.inf).min(axis=1)
        return [float(distance) / 2 for distance in to_others[np.argsort(labels)]]
    pooled = np.quantile(nearest[has_fellow], _QUANTILE)
    limits = []
    for label in np.unique(labels):
        own = nearest[(labels == label) & has_fellow]
        total = len(own) * np.quantile(own, _QUANTILE) if len(own) else 0
        limits.append(float((total + _POOLED_EXAMPLES * pooled) / (len(own) + _POOLED_EXAMPLES)))
    return limits


def measure_familiarity(scores: Floats) -> Floats:
    """The best of `(..., labels)` scores that add up to 0, plus its lead. 1 is a perfect answer's."""
    *_, second, best = np.sort(scores).T
    return np.asarray((2 * best - second) / (2 - 1 / scores.shape[-1]))


def fit_familiarity_limit(scores: Floats, labels: Integers, usual: float) -> float:
    """The familiarity that few examples of a label that was never learned would reach.

    `scores` are `(examples, labels)`, each with all of its own label left out. `usual` is the limit
    of most models.
    """
    if (left_out := len(set(labels))) < _USUAL_LABELS:
        return usual
    others = scores[labels[:, None] != np.arange(scores.shape[1])].reshape(len(scores), -1)
    familiarity = measure_familiarity(others - others.mean(axis=1, keepdims=True))
    measured = _NOVEL_MARGIN * float(np.quantile(familiarity, _NOVEL_QUANTILE))
    return (left_out * measured + _USUAL_LABELS * usual) / (left_out + _USUAL_LABELS)
