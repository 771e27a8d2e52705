"""Temperature scaling with one weight for each source of scores, and a threshold to reject below.

Guo et al., "On calibration of modern neural networks", ICML 2017; Chow, "On optimum recognition error
and reject tradeoff", IEEE Transactions on Information Theory 1970.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fourlens.numeric.arrays import Floats, Integers, Mask
from fourlens.numeric.vectors import softmax

# With fewer held-back pages, in all or of one label, the probabilities are mostly the prior's.
_ENOUGH_PAGES, _ENOUGH_OF_EACH_LABEL = 40, 5
_LEAST_THRESHOLD = 0.5  # a label must be likelier than all the others together
_LEAST_UNRELIABLE_THRESHOLD = 0.8  # a margin for probabilities that could not be measured
_PRIOR_STRENGTH = 8  # a weight is expected within about a third of its prior
_NEWTON_STEPS = 30  # near the optimum, each halves the error
_DAMPING = 0.5  # a whole step overshoots where the softmax is saturated


@dataclass(frozen=True)
class Calibration:
    weights: dict[str, float]
    """For each source of scores, what they are multiplied by before they are added."""
    threshold: float
    reliable: bool
    """Whether enough pages were held back to trust it."""

    def probabilities(self, scores: Mapping[str, Floats]) -> Floats:
        """`scores` are `(..., labels)` for each source."""
        weighted = [weight * scores[source] for source, weight in self.weights.items()]
        return softmax(np.sum(weighted, axis=0))


def calibrate(
    scores: Mapping[str, Floats], priors: Mapping[str, float], labels: Integers, precision: float
) -> Calibration:
    """`scores` are `(pages, labels)` for each source, on pages that it was not fitted on.

    The weights are drawn towards their `priors`, which decide when there are few pages. `precision`
    is how often a page above the threshold should be right.
    """
    if not len(labels):
        return Calibration(
            {source: priors[source] for source in scores}, _LEAST_UNRELIABLE_THRESHOLD, False
        )
    stack = np.stack(list(scores.values()), axis=-1)
    sizes = np.bincount(labels, minlength=stack.shape[1])
    weights = _fit_weights(stack, np.array([priors[source] for source in scores]), labels, sizes)
    probabilities = softmax(stack @ weights)
    right = probabilities.argmax(axis=1) == labels
    threshold = find_threshold(probabilities.max(axis=1), right, precision)
    reliable = len(labels) >= _ENOUGH_PAGES and int(sizes.min()) >= _ENOUGH_OF_EACH_LABEL
    if not reliable:  # a few examples can neither lower the bar nor raise it far
        all_pass = threshold <= probabilities.max(axis=1).min()
        threshold = 0 if all_pass else min(threshold, _passing(precision))
    return Calibration(
        weights=dict(zip(scores, weights.tolist(), strict=True)),
        threshold=max(threshold, _LEAST_THRESHOLD if reliable else _LEAST_UNRELIABLE_THRESHOLD),
        reliable=reliable,
    )


def find_threshold(confidence: Floats, right: Mask, precision: float) -> float:
    """The lowest probability above which pages are right at least as often as `precision`.

    That is judged half by what was observed and half by what the probabilities themselves promise:
    on a few hundred pages, one mistake more or less would otherwise move it far.
    """
    order = np.argsort(-confidence)
    observed = np.where(right[order], 1.0, 0.0)
    expected = np.cumsum((observed + confidence[order]) / 2) / np.arange(1, len(order) + 1)
    good = np.flatnonzero(expected >= precision)
    if len(good) == 0:
        return _passing(precision)
    return float(confidence[order][good[-1]])


def _passing(precision: float) -> float:
    """The probability at which a page that proved right would just pass."""
    return 2 * precision - 1


def _fit_weights(stack: Floats, prior: Floats, labels: Integers, sizes: Integers) -> Floats:
    """The most probable weights for `(pages, labels, sources)` scores, by Newton's method."""
    importance = len(labels) / np.count_nonzero(sizes) / sizes[labels]  # labels weigh the same
    of_true_label = stack[range(len(labels)), labels]
    pull = _PRIOR_STRENGTH / prior**2
    weights = prior / 2  # from below, where the softmax is not saturated
    for _ in range(_NEWTON_STEPS):
        probabilities = softmax(stack @ weights)
        expected = np.einsum("plk,pl->pk", stack, probabilities)
        spread = stack - expected[:, None]
        gradient = importance @ (expected - of_true_label) + pull * (weights - prior)
        hessian = np.einsum("p,pl,plj,plk->jk", importance, probabilities, spread, spread)
        step = np.linalg.solve(hessian + np.diag(pull), gradient)
        weights = np.maximum(weights - _DAMPING * step, 0)
    return weights
