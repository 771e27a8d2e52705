"""Saved models on other dates: teaching on several, batches and refusals."""

import csv
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import shapely
from affine import Affine

import made
import terrain
from fourlens import landcover
from fourlens.errors import Mismatch, UnusableExamples
from fourlens.landcover.model import Classifier
from fourlens.store import models
from terrain import WATER, classify, train

BANDS, TRUTH = made.land()
LABELS = made.table(made.points())
FARMS = np.repeat([0, 1, 2], [6, 60, 54])[None].repeat(100, axis=0)
FARM_LABELS = made.table(
    [(terrain.NAMES[FARMS[0, x]], x, y) for x in range(1, 120, 4) for y in range(5, 100, 9)]
)
NOVEMBER = [(400, 500, 350, 500), (500, 800, 600, 3000), (1000, 1300, 1500, 2200)]


def farmland(truth=FARMS, spectra=NOVEMBER, seed=0):
    means = np.array(spectra)[truth].transpose(2, 0, 1)
    return means * np.random.default_rng(seed).normal(1, 0.1, means.shape)


def april():
    """The fields are wet and dark, and a quarter of the scene is cloud and its shadow."""
    bands = farmland(spectra=[NOVEMBER[0], NOVEMBER[1], (500, 620, 450, 700)], seed=1)
    bands[:, :10] = farmland(spectra=[(2500,) * 4] * 3)[:, :10]
    bands[:, 10:25] *= 0.35
    return bands


def test_a_class_may_not_swallow_ground_that_is_unlike_it():
    train(made.geotiff(farmland()), FARM_LABELS)
    assert classify(made.geotiff(april()), model="m", force=True).report.classes[WATER].share > 0.25
    with pytest.raises(
        Mismatch, match=r"map \d\d% of the scene as 'water', against 5% in training"
    ):
        classify(made.geotiff(april()), model="m")


def test_a_true_flood_is_mapped():
    train(made.geotiff(farmland()), FARM_LABELS)
    flooded = np.where(np.arange(120) < 78, WATER, FARMS)
    assert (classify(made.geotiff(farmland(flooded, seed=1)), model="m").indices() == flooded).all()


def test_a_model_that_was_taught_on_both_seasons_maps_both():
    cloud = np.indices(FARMS.shape)[0] < 25
    dates = [
        made.geotiff(farmland(), "november.tif"),
        made.geotiff(np.where(cloud, np.nan, april()), "april.tif"),
    ]
    saved = train(dates, FARM_LABELS, separate=True)
    assert saved.data["labels"]["on_nodata"] == 90
    for date in dates:
        land = classify(date, model="m")
        assert len(land.report.bands) == 4
        assert (land.indices() == FARMS)[~cloud].mean() > 0.98
    judged = landcover.evaluate(dates[1], landcover.EvaluateOptions(model="m", labels=FARM_LABELS))
    assert judged.report.basis == "training labels"


def test_labels_that_are_named_after_a_scene_teach_it_alone():
    dates = [made.geotiff(BANDS, "dry.tif"), made.geotiff(BANDS[:, :, ::-1], "wet.tif")]
    mirrored = [(name, 89 - x, y) for name, x, y in made.points()]
    labels = [made.table(made.points(), name="dry.csv"), made.table(mirrored, name="WET.csv")]
    saved = train(dates, labels, separate=True)
    assert (saved.data["labels"]["used"], saved.scores["accuracy"]) == (
        dict.fromkeys(made.SPECTRA, 24),
        1,
    )
    with pytest.raises(UnusableExamples, match=r"No label lies on wet\.tif"):
        train(dates, labels[:1], separate=True)


def test_scenes_far_apart_each_take_the_labels_that_lie_on_them():
    places = [
        made.UTM["transform"],
        Affine(10, 0, 300_000, 0, -10, 5e6),
        Affine(10, 0, 7e5, 0, -10, 3e6),
    ]
    files = [
        made.table(
            [(n, *place @ (x, y)) for n, x, y in made.points()],
            "class,easting,northing",
            f"{i}.csv",
        )
        for i, place in enumerate(places)
    ]
    scenes = [made.geotiff(BANDS, f"site{i}.tif", transform=places[i]) for i in range(2)]
    labels = train(scenes, files[:2]).data["labels"]
    assert (labels["used"]["sand"], labels["off_scene"]) == (24, 0)
    judged = landcover.evaluate(scenes[1], landcover.EvaluateOptions(model="m", labels=files[1]))
    assert judged.report.basis == "training labels"
    with pytest.raises(Mismatch, match=r"2\.csv covers .* misses the scene"):
        train(scenes, files)


def test_a_polygon_is_held_back_on_all_of_its_dates():
    """Each polygon has a look of its own, so only a leak could get one right."""
    looks = np.repeat([1000, 2000, 3000, 4000], 10) + np.random.default_rng(0).normal(
        0, 5, (2, 10, 40)
    )
    boxes = [
        (shapely.box(500_000 + 100 * n, 3_999_900, 500_100 + 100 * n, 4e6), {"class": "abab"[n]})
        for n in range(4)
    ]
    dates = [made.geotiff(look, f"{n}.tif") for n, look in enumerate(looks)]
    options = landcover.EvaluateOptions(
        labels=made.geojson(boxes), method="textbook", separate=True
    )
    report = landcover.evaluate(dates, options).report
    assert (np.sum(report.confusion), report.accuracy <= 0.5) == (800, True)


@pytest.fixture
def first_release(home):
    with zipfile.ZipFile(Path(__file__).parents[1] / "store/home-1.zip") as archive:
        archive.extractall(home)


def test_a_model_of_the_first_release_still_estimates_its_priors(first_release):
    report = classify(made.geotiff(BANDS[:, :, 15:]), model="land").report
    assert [one.prior for one in report.classes] == pytest.approx([0.2, 0.4, 0.4], abs=0.01)
    assert not report.context


def test_a_model_of_the_first_release_is_refused_an_absurd_map_too(first_release):
    shaded = BANDS.copy()
    shaded[:, :, 30:70] = BANDS[:, :, :1] * np.array([1.2, 1.2, 1.2, 1.7])[:, None, None]
    shaded[:, :, 70:] = BANDS[:, :, 30:50]
    with pytest.raises(Mismatch, match="78% of the scene as 'water'"):
        classify(made.geotiff(shaded), model="land")


@pytest.fixture
def overlapping():
    """A model of two classes that overlap, as it is now and as release 0.1.0 stored it."""
    rng = np.random.default_rng(0)
    truth = (np.indices((100, 120))[1] >= 12).astype(int)
    ground = rng.normal([1000 + 100 * truth, np.full_like(truth, 1000)], 50)
    spots = rng.integers(100, size=(600, 2))
    train(made.geotiff(ground), made.table([(terrain.NAMES[truth[y, x]], x, y) for x, y in spots]))
    new = models.load("landcover", "m", Classifier.load)
    return new, replace(new, priors=None, baseline=replace(new.baseline, classes=None))


def check(classifier, means, spread):
    sample = np.random.default_rng(1).normal(means, spread, (5000, 2))
    return classifier.check_scene(sample, {}, ["1", "2"], rejects=False)


def test_priors_that_an_old_model_estimates_anew_may_not_swallow_the_scene(overlapping):
    """The ground of the common class has become darker, and is like neither."""
    new, old = overlapping
    assert check(new, (1035, 930), 20) == check(old, (1100, 1000), 50) == []
    with pytest.raises(Mismatch, match="estimates its priors anew"):
        check(old, (1035, 930), 20)


def test_an_old_model_maps_a_scene_that_truly_is_its_rare_class(overlapping):
    (note,) = check(overlapping[1], (1000, 1000), 50)
    assert "of the scene to 'water'" in note


def named(bands, pattern):
    names = ("B02", "B03", "B04", "B08")
    return [
        made.geotiff(band, pattern.format(name)) for band, name in zip(bands, names, strict=True)
    ]


def test_a_model_maps_a_folder_of_scenes_and_goes_on_where_it_stopped(cli, tmp_path):
    train(made.geotiff(BANDS), LABELS)
    cloud = made.geotiff(
        np.where(np.indices(TRUTH.shape)[0] < 6, 9, 4).astype("u1"), "T33_june_SCL.tif"
    )
    scenes = made.written(
        [
            made.geotiff(BANDS, "april.tif"),
            *named(BANDS, "T33_may_{}.tif"),
            *named(BANDS, "T33_june_{}.tif"),
            cloud,
            *(made.geotiff(band, f"july/{n}.tif") for n, band in enumerate(BANDS)),
            made.zipped(named(BANDS, "{}.tif"), "august.zip"),
            made.geotiff(BANDS + 1000, "offset.tif"),
        ],
        tmp_path / "scenes",
    )
    out = scenes / "maps"
    command = "landcover", "classify", scenes, "--model", "m", "--out", out
    assert "far from those" in cli(*command, fails=True).stderr
    maps = {path.name.partition(".")[0]: path for path in out.glob("*.geotiff.tif")}
    assert set(maps) == {"april", "T33_may", "T33_june", "july", "august"}
    for name, path in maps.items():
        with rasterio.open(path) as dataset:
            assert (dataset.read(1) == TRUTH + 1).mean() == (0.9 if name == "T33_june" else 1)

    stamps = {name: path.stat().st_mtime_ns for name, path in maps.items()}
    made.written(
        [made.geotiff(BANDS, "offset.tif"), named(made.land(seed=1)[0], "T33_may_{}.tif")[3]],
        scenes,
    )
    cli(*command)
    assert [name for name, path in maps.items() if path.stat().st_mtime_ns != stamps[name]] == [
        "T33_may"
    ]
    rows = list(csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines()))
    assert (
        sorted(row["area_km2"] for row in rows if row["label"] == "sand")
        == ["0.162"] + ["0.18"] * 5
    )


@pytest.mark.parametrize(
    "files",
    [
        [made.geotiff(band, f"{n}.tif") for n, band in enumerate(BANDS)],
        [made.geotiff(BANDS, "spring.tif"), made.geotiff(made.land(seed=1)[0], "summer.tif")],
    ],
    ids=["bands", "a stack of dates"],
)
def test_one_scene_in_a_folder_is_no_batch(cli, tmp_path, files):
    train(files, LABELS)
    cli(
        "landcover",
        "classify",
        made.written(files, tmp_path / "in"),
        "--model",
        "m",
        "--out",
        tmp_path / "out",
    )
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"geotiff.tif", "json.json"}
