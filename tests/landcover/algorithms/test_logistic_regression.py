import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from fourlens.landcover.algorithms.logistic_regression import fit_logistic
from fourlens.numeric.vectors import softmax


def test_it_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    classes, weights = rng.integers(3, size=300), rng.uniform(0.2, 2, 300)
    features = rng.normal(size=(3, 5))[classes] + rng.normal(4, 1, (300, 5))
    slopes, intercepts = fit_logistic(features, classes, weights, 3, ridge=10)
    peer = LogisticRegression(C=0.1, tol=1e-8, max_iter=1000).fit(features, classes, weights)
    assert softmax(features @ slopes + intercepts) == pytest.approx(
        peer.predict_proba(features), abs=5e-3
    )
