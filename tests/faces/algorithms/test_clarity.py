import numpy as np
import pytest

from fourlens.faces.algorithms.clarity import Clarity


def test_only_short_embeddings_count_less():
    portraits = np.eye(4) * 10
    faces = np.array([[5.0, 0], [6, 8], [0, 30]])
    assert Clarity.fit(portraits, 3).of(faces).ravel() == pytest.approx([1 / 8, 1, 1])
    assert Clarity.fit(portraits, 0).of(faces).ravel() == pytest.approx([1, 1, 1])
