"""Multinomial logistic regression with a ridge penalty.

Hastie, Tibshirani and Friedman, "The Elements of Statistical Learning".
"""

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

_MOST_STEPS, _TOLERANCE = 100, 1e-6  # further steps change no class


def fit_logistic(
    features: Floats, classes: Integers, weights: Floats, class_count: int, ridge: float
) -> tuple[Floats, Floats]:
    """`(features, classes)` slopes and `(classes,)` intercepts, from `(n, features)` examples.

    They minimise the weighted log loss plus `ridge` times half the sum of the squared slopes.
    """
    from scipy.optimize import minimize  # slow to import

    centre = features.mean(axis=0, dtype=float)  # centred features converge sooner
    terms = np.vstack([(features - centre).T, np.ones(len(features))])
    own = classes, np.arange(len(classes))

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        numbers = flat.reshape(class_count, -1)
        slopes, scores = numbers[:, :-1], numbers @ terms
        scores -= scores.max(axis=0)
        errors = np.exp(scores)
        totals = errors.sum(axis=0)
        loss = weights @ (np.log(totals) - scores[own]) + ridge * np.square(slopes).sum() / 2
        errors *= weights / totals
        errors[own] -= weights
        gradient = errors @ terms.T
        gradient[:, :-1] += ridge * slopes
        return loss, gradient.ravel()

    limits = {"maxiter": _MOST_STEPS, "ftol": _TOLERANCE}
    start = np.zeros(class_count * len(terms))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=limits)
    numbers = found.x.reshape(class_count, -1).T
    return numbers[:-1], numbers[-1] - centre @ numbers[:-1]
