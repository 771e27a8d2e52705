import numpy as np
import pytest

from fourlens.landcover.algorithms.stratified_sampling import allocate, draw


def test_rare_strata_get_the_fewest_and_the_others_share_the_rest():
    pixels = np.array([6000, 3000, 200, 20, 0])
    assert allocate(pixels * 1.0, pixels, 370, 50).tolist() == [200, 100, 50, 20, 0]
    assert allocate(pixels * 1.0, pixels, 10, 50).tolist() == [50, 50, 50, 20, 0]


@pytest.mark.parametrize("across", [3, 400])
def test_a_pixels_chance_goes_with_its_area_and_none_comes_twice(across):
    counts, areas = np.array([[across, 1], [0, 5], [across, 0]]), np.array([1.0, 1, 3])
    firsts = [draw(counts, areas, np.array([1, 0]), seed)[0, 1] for seed in range(1000)]
    assert np.bincount(firsts) / 1000 == pytest.approx([0.25, 0, 0.75], abs=0.04)
    points = draw(counts, areas, np.array([6, 6]), 0)
    assert len(np.unique(points, axis=0)) == 12
    assert (points[:, 2] < counts[points[:, 1], points[:, 0]]).all()


def test_a_seed_always_gives_the_same_points():
    """A sample that somebody has labelled is checked by drawing it again."""
    points = draw(np.array([[100, 2], [50, 3]]), np.ones(2), np.array([2, 2]), 7)
    assert points.tolist() == [[1, 0, 1], [1, 1, 2], [0, 1, 34], [0, 0, 93]]
