import numpy as np
import pytest

from fourlens.landcover.algorithms.value_hash import hash_values

BANDS = np.random.default_rng(0).integers(3000, size=(4, 200, 501), dtype=np.uint16)
ONES, ZEROS = np.ones(4), np.zeros(4)
HASHES = hash_values(BANDS, ONES, ZEROS, 256)


def test_it_depends_on_values_and_not_on_their_storage_or_place():
    assert (hash_values(BANDS.astype(np.float32), ONES, ZEROS, 256) == HASHES).all()
    assert (hash_values(2 * BANDS + 1000, ONES / 2, ZEROS - 500, 256) == HASHES).all()
    assert (hash_values(BANDS[:, 3:, 7:], ONES, ZEROS, 256) == HASHES[3:, 7:]).all()


@pytest.mark.parametrize("band", range(4))
def test_the_least_change_in_any_band_gives_another_hash_but_for_chance(band):
    changed = BANDS.copy()
    changed[band] += 1
    assert (hash_values(changed, ONES, ZEROS, 256) == HASHES).mean() < 1.5 / 256


def test_all_choices_are_about_equally_likely():
    counts = np.bincount(hash_values(BANDS, ONES, ZEROS, 36).ravel())
    assert counts == pytest.approx(np.full(36, HASHES.size / 36), rel=0.1)
