import numpy as np
import pytest

from fourlens.documents.algorithms import novelty


def test_limits_come_from_other_files_of_the_label_and_are_drawn_to_the_pooled_one():
    places = np.array([0, 0, 1, 1, 1.5, 6.5])
    labels, groups = np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 2, 3])
    limits = novelty.fit_limits(np.abs(places[:, None] - places), labels, groups)
    assert limits == pytest.approx([(4 * 1 + 3 * 5) / 7, 5])


def test_a_perfect_answer_is_wholly_familiar_with_any_number_of_labels():
    for count in (2, 9):
        assert novelty.measure_familiarity(np.eye(count)[0] - 1 / count) == pytest.approx(1)
    assert novelty.measure_familiarity(np.array([0.2, 0.2, -0.4])) == pytest.approx(0.12)


def test_labels_that_pass_for_one_another_raise_the_limit():
    labels, as_the_next = np.arange(4), np.roll(np.eye(4), 1, axis=1) - 0.25
    limits = [novelty.fit_familiarity_limit(k * as_the_next, labels, 0.3) for k in (0.1, 0.8)]
    assert limits[0] < 0.3 < limits[1]
    assert novelty.fit_familiarity_limit(0 * as_the_next[:1], labels[:1], 0.3) == 0.3
