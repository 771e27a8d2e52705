import csv
import io
import json

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from affine import Affine

import made
import terrain
from fourlens import landcover
from fourlens.errors import Mismatch, UnusableExamples
from fourlens.io.sources import Source

NAMES = np.array(["water", "land"])
TRUTH = (np.indices((100, 200))[1] >= 60).astype(int)
SAID = np.where(np.random.default_rng(0).random(TRUTH.shape) < 0.4, 1, TRUTH)  # misses much water
MAP = terrain.class_map(SAID, NAMES)


def drawn(land=MAP, **options):
    return landcover.sample(land, landcover.SampleOptions(**{"size": 300, **options}))


def filled(sample, truth=TRUTH):
    rows = list(csv.DictReader(io.StringIO(sample.encode_csv().decode("utf-8-sig"))))
    for row, (x, y) in zip(rows, sample.pixels, strict=True):
        row["class"] = NAMES[truth[y, x]]
    return rows


def estimated(rows, land=MAP, **options):
    labels = rows
    if isinstance(rows, list):
        labels = made.table([row.values() for row in rows], ",".join(rows[0]), "sample.csv")
    return landcover.estimate(land, landcover.EstimateOptions(labels=labels, **options)).report


ROWS = filled(drawn())


def test_the_estimate_corrects_the_map_and_its_interval_holds_the_truth():
    water = estimated(ROWS).classes[0]
    assert water.mapped.area_km2 < 0.4 < water.area_km2.low < 0.6 < water.area_km2.high < 0.75
    assert water.users_accuracy.estimate == 1
    assert water.producers_accuracy.low < 0.6 < water.producers_accuracy.high


def test_the_example_of_olofsson_et_al_from_file_to_file():
    counts = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
    heights = [20, 15, 320, 645]  # of rows that each stand for 10,000 pixels of 30 m
    codes = np.repeat(range(4), heights)[:, None].repeat(400, axis=1)
    land = terrain.class_map(codes, "abcd", transform=Affine(150, 0, 470_000, 0, -150, 4e6))
    rows = [
        {"class": name, "col": column, "row": top}
        for top, own in zip(np.cumsum(heights) - 1, counts, strict=True)
        for column, name in enumerate(np.repeat(list("abcd"), own))
    ]
    report = estimated(rows, land, drawn_at_random=True)
    area = report.classes[0].area_km2
    assert (round(100 * area.estimate), round(100 * area.margin), report.counts) == (
        21_158,
        6158,
        counts,
    )


def test_points_lie_in_their_strata_and_tell_nothing_of_the_map():
    said = SAID.copy()
    said[:50] = 255
    sample = drawn(terrain.class_map(said, NAMES), size=200)
    assert (said[sample.pixels[:, 1], sample.pixels[:, 0]] == sample.strata).all()
    assert [(s.pixels, s.points) for s in sample.report.strata] == [
        ((said == 0).sum(), 50),
        ((said == 1).sum(), 150),
    ]
    assert b"water" not in sample.encode_csv()
    assert 3 < sample.strata[:20].sum() < 20


def test_the_files_layout_changes_no_point_and_a_seed_does():
    tiled = terrain.class_map(SAID, NAMES, tiled=True, blockxsize=16, blockysize=16)
    assert drawn(tiled).encode_csv() == drawn().encode_csv() != drawn(seed=1).encode_csv()


def test_rejected_ground_is_sampled_too(tmp_path):
    bands, truth = made.land()
    bands[:, :6] += 9000
    land = terrain.classify(
        made.geotiff(bands), labels=made.table([p for p in made.points() if p[2] > 6]), reject=0.1
    )
    strata = drawn(terrain.saved(land, tmp_path / "map.tif")).report.strata
    assert (strata[-1].label, strata[-1].pixels, strata[-1].points) == (
        "rejected",
        6 * truth.shape[1],
        50,
    )


def test_larger_pixels_count_for_more():
    """Half of the rows are water, but in the north, so it is much less than half of the ground."""
    truth = (np.indices((80, 50))[0] >= 40).astype(int)
    land = terrain.class_map(
        np.zeros_like(truth), NAMES, crs="EPSG:4326", transform=Affine(1, 0, 0, 0, -1, 80)
    )
    share = estimated(filled(drawn(land, size=900), truth), land).classes[0].share
    assert share.low < 1 - np.sin(np.radians(40)) / np.sin(np.radians(80)) < share.high < 0.42


@pytest.mark.parametrize("form", ["gpkg", "geojson"])
def test_a_sample_that_was_labelled_in_a_gis_gives_the_same(form, cli, tmp_path):
    made.written([MAP], tmp_path)
    path = tmp_path / f"sample.{form}"
    cli("landcover", "sample", tmp_path / "map.tif", "--size", 300, "--out", path)
    facts, _, shapes, columns = pyogrio.raw.read(path)
    columns[1] = np.array([row["class"] for row in ROWS], object)
    done = tmp_path / f"done.{form}"
    pyogrio.raw.write(
        done, shapes, columns, facts["fields"], geometry_type="Point", crs=facts["crs"]
    )
    printed = cli("landcover", "estimate", tmp_path / "map.tif", "--labels", done).stdout
    assert json.loads(printed) == estimated(ROWS).model_dump()


def test_a_picture_has_shares_and_no_areas():
    land = made.saved(SAID.astype(np.uint8), "map.png")
    rows = [row | {"class": list(NAMES).index(row["class"])} for row in filled(drawn(land))]
    water = estimated(rows, land).classes[0]
    assert (water.area_km2, water.share) == (None, estimated(ROWS).classes[0].share)


def test_order_case_and_codes_change_nothing():
    spellings = {"water": "Water ", "land": "1"}
    rows = [row | {"class": spellings[row["class"]]} for row in ROWS[::-1]]
    assert estimated(rows) == estimated(ROWS)


def test_a_class_that_the_map_lacks_gets_an_area():
    report = estimated([row | {"class": "reeds"} for row in ROWS[:30]] + ROWS[30:])
    reeds = report.classes[2]
    assert (reeds.label, reeds.mapped.pixels, reeds.users_accuracy) == ("reeds", 0, None)
    assert reeds.share.estimate == pytest.approx(0.1, abs=0.01)
    assert "no class 'reeds'" in report.notes[0]


@pytest.mark.parametrize("gap", ["", "?", "NA"])
def test_stopping_early_and_a_few_gaps_are_allowed(gap):
    report = estimated(
        [row | {"class": gap} if n == 5 or n >= 150 else row for n, row in enumerate(ROWS)]
    )
    assert report.points == 149
    assert [note[:14] for note in report.notes] == ["1 points were ", "The first 150 "]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [{key: row[key] for key in ("class", "lon", "lat")} for row in ROWS],
            "no honest interval",
        ),
        ([row for row in ROWS if row["class"] == "land"], "a choice and no random sample"),
        ([*ROWS, ROWS[0] | {"point": 301}], "line 302 of sample.csv are not of this sample"),
        ([ROWS[0] | {"lon": float(ROWS[0]["lon"]) + 3e-4}, *ROWS[1:]], "not where it was drawn"),
        ([*ROWS, ROWS[0] | {"class": "snow"}], "Give it one class"),
        ([row | {"class": ""} for row in ROWS], "No point of the sample has a class"),
        (ROWS[:2], "each of its classes needs 2"),
    ],
    ids=["chosen", "picked", "added", "moved", "twice", "empty", "too few"],
)
def test_labels_that_are_no_random_sample_get_no_interval(rows, message):
    with pytest.raises(UnusableExamples, match=message):
        estimated(rows)


def test_polygons_are_never_a_random_sample():
    box = made.geojson([(shapely.box(500_000, 3_999_000, 502_000, 4e6), {"class": "land"})])
    with pytest.raises(UnusableExamples, match="Give single points"):
        estimated(box, drawn_at_random=True)


def test_a_sample_belongs_to_its_own_map():
    with pytest.raises(Mismatch, match="drawn from another map"):
        estimated(ROWS, terrain.class_map(TRUTH, NAMES))


def test_a_kept_scene_is_sampled_labelled_and_estimated(client):
    scenes, (bands, truth) = "/api/v1/landcover/scenes", made.land()
    url = f"{scenes}/{client.post(scenes, data={'file': made.upload(made.geotiff(bands))}).json['id']}"
    shapes = [{"label": name, "points": [[x, y]]} for name, x, y in made.points()]
    client.put(f"{url}/labels", json={"shapes": shapes})
    assert client.get(f"{url}/sample").status_code == 404
    sample = client.post(f"{url}/sample", data={"size": 30, "fewest": 10}).json
    assert client.post(f"{url}/sample").status_code == 409
    client.put(f"{url}/labels", json={})  # the sample stays that of the map as it was
    for number, (x, y) in enumerate(sample["pixels"], 1):
        answer = {"label": sample["classes"][truth[y, x]]}
        assert client.put(f"{url}/sample/points/{number}", json=answer).status_code == 204
    assert client.put(f"{url}/sample/points/31", json=answer).status_code == 404
    report = client.get(f"{url}/sample/estimate").json
    assert [one["area_km2"]["estimate"] for one in report["classes"]] == [0.18] * 3
    assert "18.00 ha ± 0.00 ha" in client.get(url.removeprefix("/api/v1") + "/areas").text

    with client.get(f"{url}/sample/export?format=geotiff") as reply:
        land = Source("map.tif", reply.data)
    points = Source("sample.csv", client.get(f"{url}/sample/export").data)
    assert estimated(points, land).model_dump() == report
    with rasterio.MemoryFile(land.content) as file, file.open() as dataset:
        assert (dataset.read(1) == truth + 1).all()
    assert client.delete(f"{url}/sample").status_code == 204
    assert client.get(f"{url}/sample/estimate").status_code == 404


@pytest.mark.parametrize(
    ("page", "shown"),
    [("sample", "1,000 points"), ("estimate", " ha ± "), ("rivers", "Mean width")],
)
def test_the_pages_show_their_results(client, page, shown):
    form = {"file": made.upload(MAP)}
    if page == "estimate":
        form["labels"] = made.upload(made.table([row.values() for row in ROWS], ",".join(ROWS[0])))
    assert (
        shown in client.post(f"/landcover/{page}", data=form, headers={"Accept": "text/html"}).text
    )
