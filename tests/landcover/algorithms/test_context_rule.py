import numpy as np
import pytest
from scipy import ndimage

from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.algorithms.context_rule import REACH, SCALES, ContextRule, shares_at
from fourlens.numeric.vectors import softmax


def made_planes(height, width):
    rng = np.random.default_rng(0)
    shape = height + 2 * REACH, width + 2 * REACH
    posteriors = np.moveaxis(rng.dirichlet([0.4] * 3, shape) * 255, 2, 0).round()
    planes = np.array([posteriors.argmax(axis=0), np.full(shape, 100), *posteriors], np.uint8)
    planes[:, rng.random(shape) < 0.2] = np.c_[[UNOBSERVED, UNOBSERVED, 0, 0, 0]]
    return planes, np.indices((height, width))[::-1].reshape(2, -1).T


@pytest.mark.parametrize("width", [3, 64, 70])
def test_shares_are_gaussian_means_of_the_observed_posteriors(width):
    planes, pixels = made_planes(9, width)
    shares = shares_at(planes, pixels)
    inner = np.s_[:, REACH:-REACH, REACH:-REACH]
    assert shares[:, 0] == pytest.approx(planes[2:][inner].reshape(3, -1).T / 255, abs=1e-6)
    for level, scale in enumerate(SCALES, 1):
        radius = int(np.ceil(2.5 * scale))
        means = ndimage.gaussian_filter(planes[2:] / 255, scale, radius=radius, axes=(1, 2))[inner]
        assert shares[:, level] == pytest.approx((means / means.sum(0)).reshape(3, -1).T, abs=1e-5)


@pytest.mark.parametrize("width", [3, 70])
def test_the_kernel_gives_the_class_and_probability_of_the_scores(width):
    planes, pixels = made_planes(11, width)
    rng = np.random.default_rng(1)
    rule = ContextRule(rng.normal(0, 0.4, (12, 3)), rng.normal(size=3), np.array([0.9, 2, 2]))
    chances = softmax(rule.scores(shares_at(planes, pixels)))
    classes, confidence = (plane.ravel() for plane in rule.classify(planes))
    seen = planes[0, REACH:-REACH, REACH:-REACH].ravel() != UNOBSERVED
    assert (classes == np.where(seen, chances.argmax(axis=1), UNOBSERVED)).all()
    assert confidence[seen] == pytest.approx(100 * chances.max(axis=1)[seen], abs=1)


def test_numbers_of_another_shape_are_refused():
    with pytest.raises(ValueError, match="not one for 3 classes"):
        ContextRule(np.zeros((8, 2)), np.zeros(2), np.zeros(2)).check_shapes(3)
