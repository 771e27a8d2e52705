import numpy as np

from fourlens.faces.algorithms.cohort_normalisation import Cohort
from fourlens.numeric.vectors import normalise


def faces(count, rng):
    """Different people. Every fourth is of one kind, and so like the others of it."""
    return normalise(
        rng.normal(size=(count, 64)) + np.outer(np.arange(count) % 4 == 0, np.ones(64))
    )


def test_people_of_one_kind_no_longer_match_better_than_others():
    rng = np.random.default_rng(0)
    cohort = Cohort.fit(faces(800, rng), np.arange(800))
    vectors = cohort.centre(faces(400, rng))

    def gap(score):
        of_kind, others = (
            [score(vectors[i], vectors[i + 4]) for i in range(n, 396, 4)] for n in (0, 1)
        )
        return np.mean(of_kind) - np.mean(others)

    assert gap(np.dot) > 0.25
    assert abs(gap(cohort.likeness)) < 0.3 * gap(np.dot)


def test_no_centre_gives_one_person_away():
    rng = np.random.default_rng(0)
    loner = normalise(np.r_[9, np.zeros(63)] + rng.normal(0, 0.1, (60, 64)))
    cohort = Cohort.fit(
        np.vstack([faces(300, rng), loner]), np.r_[np.arange(300), np.full(60, 300)]
    )
    assert (cohort.centres @ cohort.centre(loner[0])).max() < 0.7
