import numpy as np
import pytest

from fourlens.landcover.algorithms.stratified_estimation import estimate


def test_the_example_of_olofsson_et_al():
    counts = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
    hectares = np.array([200_000, 150_000, 3_200_000, 6_450_000]) * 0.09
    found = estimate(counts, hectares)

    def shown(proportions, whole=1, digits=2):
        return [
            (round(p.value * whole, digits), round(p.margin * whole, digits)) for p in proportions
        ]

    areas = [(21_158, 6158), (11_686, 3756), (285_770, 15_510), (581_386, 16_282)]
    assert shown(found.shares, hectares.sum(), 0) == areas
    assert shown(found.users) == [(0.88, 0.07), (0.73, 0.10), (0.93, 0.04), (0.96, 0.02)]
    assert [value for value, _ in shown(found.producers)] == [0.75, 0.85, 0.93, 0.96]
    assert shown(found.producers)[0] == (0.75, 0.21)
    assert shown([found.overall]) == [(0.95, 0.02)]


def test_intervals_hold_the_truth_also_for_a_rare_class_that_the_map_often_misses():
    areas, sizes = np.array([0.6, 0.39, 0.01]), np.array([580, 370, 50])
    within = np.array([[0.8, 0.195, 0.005], [0.2, 0.795, 0.005], [0.1, 0.2, 0.7]])
    rng, truth = np.random.default_rng(0), areas @ within
    draws = [estimate(rng.multinomial(sizes, within), areas).shares for _ in range(2000)]
    low, high = np.array([[share.interval for share in shares] for shares in draws]).transpose(
        2, 0, 1
    )
    assert ((low <= truth) & (truth <= high)).mean(axis=0) == pytest.approx([0.95] * 3, abs=0.02)


def test_a_sample_with_no_error_does_not_prove_a_perfect_map():
    found = estimate(np.diag([50, 50]), np.array([1.0, 1.0]))
    low, high = found.overall.interval
    assert (found.overall.margin, high) == (0, 1)
    assert 0.96 < low < 0.99
