"""Pixels whose values are the same on two dates keep their class."""

from dataclasses import replace

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from affine import Affine

import made
import terrain
from fourlens import landcover
from fourlens.landcover.maps.geotiff import write_map
from fourlens.landcover.scenes.sampling import sample_scene
from terrain import WATER, classify, train


@pytest.fixture
def flood():
    truth, _ = terrain.valley()
    later, is_flooded = truth.copy(), np.indices(truth.shape)[1] < 70
    later[is_flooded] = WATER
    before = terrain.optical(truth)
    after = np.where(is_flooded, terrain.optical(later, 1), before)
    return (
        made.geotiff(before, "before.tif"),
        made.geotiff(after, "after.tif"),
        terrain.clicks(truth),
    )


def changed_columns(change):
    ((_, (before, after)),) = change.read_pairs()
    is_seen = after < len(change.names)
    return np.flatnonzero(((before != after) & is_seen).any(axis=0))


def test_a_flood_elsewhere_changes_no_pixels_class(flood, tmp_path):
    *dates, labels = flood
    train(dates[0], labels, context="off")
    maps = [terrain.saved(classify(date, model="m"), tmp_path / date.name) for date in dates]
    assert changed_columns(landcover.compare(maps)).tolist() == list(range(70))


def test_two_scenes_change_only_where_their_values_do_even_with_the_second_step(flood, tmp_path):
    *dates, labels = flood
    train(dates[0], labels, context="on")
    options = landcover.CompareOptions(model="m")
    assert changed_columns(landcover.compare(dates, options)).tolist() == list(range(70))
    with rasterio.MemoryFile(dates[1].content) as file, file.open() as dataset:
        moved = made.UTM["transform"] @ Affine.translation(10, 5)
        cut = made.geotiff(dataset.read()[:, 5:, 10:], "cut.tif", transform=moved)
    assert changed_columns(landcover.compare([dates[0], cut], options)).tolist() == list(
        range(10, 70)
    )


def swayed_columns(maps):
    """Those that differ between the maps themselves."""
    with rasterio.open(maps[0]) as before, rasterio.open(maps[1]) as after:
        return np.flatnonzero((before.read(1) != after.read(1)).any(axis=0))


@pytest.mark.parametrize("cog", [True, False])
@pytest.mark.parametrize("options", [{}, {"context": "off", "smooth": 3}])
def test_two_saved_maps_change_only_where_their_values_did(flood, tmp_path, cog, options):
    *dates, labels = flood
    train(dates[0], labels)
    maps = [tmp_path / date.name for date in dates]
    write_map(classify(dates[0], labels=labels, **options), maps[0], cog)
    write_map(classify(dates[1], model="m", **options), maps[1], cog)
    assert swayed_columns(maps).max() >= 70
    change = landcover.compare(maps)
    assert (changed_columns(change).tolist(), len(change.notes)) == (list(range(70)), 1)
    with rasterio.open(maps[0]) as dataset:
        assert (dataset.count, dataset.subdatasets) == (1, [])
        assert (dataset.tags(ns="IMAGE_STRUCTURE").get("LAYOUT") == "COG") == cog


def test_saved_maps_give_the_change_that_their_scenes_give(tmp_path):
    """Lone pixels stay dry, and the later scene is cut and stored otherwise."""
    truth, _ = terrain.valley()
    is_flooded = np.random.default_rng(0).random(truth.shape) < 0.8
    is_flooded[:, 120:] = False
    before = terrain.optical(truth)
    after = np.where(is_flooded, terrain.optical(np.full_like(truth, WATER), 1), before)
    moved = made.UTM["transform"] @ Affine.translation(10, 5)
    dates = [
        made.geotiff(before, "before.tif"),
        made.geotiff(after[:, 5:, 10:].astype(np.float32), "after.tif", transform=moved),
    ]
    train(dates[0], terrain.clicks(truth))
    maps = [terrain.saved(classify(date, model="m"), tmp_path / date.name) for date in dates]
    exact = landcover.compare(dates, landcover.CompareOptions(model="m")).report.classes
    assert landcover.compare(maps).report.classes == exact
    assert exact[WATER].gained.pixels == (is_flooded & (truth != WATER))[5:, 10:].sum()


def test_scenes_with_no_ground_in_common_keep_all_of_their_maps_change(tmp_path):
    truth, _ = terrain.valley()
    dates = [made.geotiff(terrain.radar(truth, seed), f"{seed}.tif") for seed in range(2)]
    train(dates[0], terrain.clicks(truth), context="on")
    lands = [classify(date, model="m") for date in dates]
    maps = [terrain.saved(land, tmp_path / f"{n}.tif") for n, land in enumerate(lands)]
    ((_, classes),) = landcover.compare(maps).read_pairs()
    assert (classes == [land.indices() for land in lands]).all()


def test_maps_that_cannot_tell_their_values_are_compared_as_they_are(flood, tmp_path):
    *dates, labels = flood
    train(dates[0], labels)
    maps = [terrain.saved(classify(date, model="m"), tmp_path / date.name) for date in dates]
    rasterio.shutil.copy(maps[1], copy := tmp_path / "copy.tif")
    smooth = terrain.saved(classify(dates[0], model="m", smooth=3), tmp_path / "smooth.tif")
    for pair in ([maps[0], copy], [maps[0], smooth]):
        change = landcover.compare(pair)
        assert changed_columns(change).tolist() == swayed_columns(pair).tolist()
        assert "as fourlens wrote them" in change.notes[-1]


def test_priors_that_an_old_model_estimates_anew_make_no_change(flood, tmp_path):
    *dates, labels = flood
    train(dates[0], labels, context="off")
    maps = []
    for date in dates:
        land = classify(date, model="m")
        old = replace(land.classifier, priors=None)
        priors = old.find_priors(sample_scene(land.scene), {})
        maps.append(
            terrain.saved(replace(land, classifier=old, priors=priors), tmp_path / date.name)
        )
    assert swayed_columns(maps).max() >= 70
    assert changed_columns(landcover.compare(maps)).tolist() == list(range(70))
