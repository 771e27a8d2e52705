import numpy as np

from fourlens.faces import methods
from fourlens.faces.albums.grouping import group_faces
from fourlens.numeric.vectors import normalise


def test_a_poor_photo_joins_its_persons_group_unless_that_is_in_its_photo_already():
    calibration = methods.choose_embedding("features").calibration
    centres = calibration.cohort.centres
    # Directions that are like no face of the cohort, so that a likeness is a cosine.
    person, *others = np.linalg.svd(centres)[2][len(centres) :]
    linked = calibration.impostors.linkage_threshold(0.01, 11)
    named = calibration.impostors.threshold(0.01, 1, np.array([8]))[0]
    share = np.sqrt(1.1 * linked)
    clear = [share * person + np.sqrt(1 - share**2) * other for other in others[:8]]
    mean = normalise(np.sum(clear, axis=0))
    poor = [1.1 * named * mean + np.sqrt(1 - (1.1 * named) ** 2) * other for other in others[8:10]]
    assert poor[0] @ clear[0] < linked
    faces = np.array([*clear, *poor, others[10]], np.float32)
    photos = np.array([*range(8), 8, 0, 9])
    assert group_faces(faces, photos, calibration, 0.01).tolist() == [1] * 9 + [2, 3]
