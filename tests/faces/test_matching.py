import numpy as np

from fourlens.faces import methods
from fourlens.faces.matching import EmbeddingMatcher
from fourlens.numeric.vectors import normalise


def test_strangers_before_the_gallerys_own_rig_are_not_named():
    calibration = methods.choose_embedding("features").calibration
    rng, width = np.random.default_rng(0), len(calibration.cohort.mean)
    rig = rng.normal(size=width)
    # Everyone shares the rig's look, which is stronger than their own.
    faces = 1.5 * rig + rng.normal(size=(220, 1, width)) + 0.3 * rng.normal(size=(220, 4, width))
    vectors = np.dstack([normalise(faces), normalise(rng.normal(size=(220, 4, 8)))])
    matcher = EmbeddingMatcher(
        np.vstack(vectors[:20, :3]), [f"{n // 3:02}" for n in range(60)], calibration
    )
    known, strangers = (
        [matcher.match(vector, 0.01) for vector in some] for some in np.split(vectors[:, 3], [20])
    )
    assert [(match.best, match.named) for match in known] == [(n, True) for n in range(20)]
    assert sum(match.named for match in strangers) <= 2


def test_crops_in_the_dark_are_ranked_by_their_texture():
    calibration = methods.choose_embedding("features").calibration
    rng, width = np.random.default_rng(0), len(calibration.cohort.mean)
    # The embedding says next to nothing of who it is.
    embeddings = 0.1 * rng.normal(size=(20, 1, width)) + rng.normal(size=(20, 4, width))
    textures = 0.2 * rng.normal(size=(20, 1, 8000)) + rng.normal(size=(20, 4, 8000))
    vectors = np.dstack([normalise(embeddings), normalise(textures)])
    matcher = EmbeddingMatcher(
        np.vstack(vectors[:, :3]), [f"{n // 3:02}" for n in range(60)], calibration
    )
    assert (
        sum(matcher.match(vector, 0.01).best == n for n, vector in enumerate(vectors[:, 3])) >= 19
    )


def test_people_who_look_alike_raise_the_threshold_and_one_misfiled_photo_does_not():
    calibration = methods.choose_embedding("features").calibration
    rng, width = np.random.default_rng(0), len(calibration.cohort.mean)

    def threshold(faces):
        names = [f"{number:02}" for number in range(len(faces))]
        return EmbeddingMatcher(normalise(faces), names, calibration).thresholds(0.01)[0]

    faces = rng.normal(size=(20, width))
    assert threshold(faces + rng.normal(size=width)) > threshold(faces) + 0.2
    assert threshold(faces[[0, 0, 1]]) == threshold(faces[:3])


def test_a_pair_of_unclear_faces_is_less_alike():
    calibration = methods.choose_embedding("features").calibration
    face = normalise(np.random.default_rng(0).normal(size=len(calibration.cohort.mean)))
    clear = calibration.clarity.clear_length * np.array([face, face])
    assert calibration.pair_likeness(clear) > 0.8
    assert calibration.pair_likeness(clear / 2) < calibration.pair_impostors.pair_threshold(0.01)
