import numpy as np
import pytest
import rasterio
from affine import Affine

import made
import terrain
from fourlens.errors import Mismatch
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from terrain import classify

BANDS, TRUTH = made.land()
LABELS = made.table(made.points())


def tile(left, right, name, bands=BANDS, top=0, bottom=None, **profile):
    place = made.UTM["transform"] @ Affine.translation(left, top)
    return made.geotiff(bands[..., top:bottom, left:right], name, transform=place, **profile)


def by_band(left, right, title, order=(0, 1, 2, 3)):
    return [tile(left, right, f"{title}_B0{n + 2}.tif", BANDS[n]) for n in order]


@pytest.mark.parametrize(
    "files",
    [
        [tile(45, 90, "east.tif"), tile(0, 45, "west.tif")],
        [
            tile(0, 55, "west.tif"),
            tile(40, 90, "ne.tif", bottom=35),
            tile(40, 90, "se.tif", top=30),
        ],
        [*by_band(0, 50, "T33A"), *by_band(45, 90, "T33B", (3, 1, 0, 2))],
        [made.zipped(by_band(0, 50, "A"), "a.zip"), made.zipped(by_band(45, 90, "B"), "b.zip")],
    ],
    ids=["touching", "overlapping", "a file a band", "zips"],
)
def test_tiles_give_the_whole_scenes_map(files):
    land = classify(files, labels=LABELS)
    assert (len(land.report.bands), land.grid.transform) == (4, made.UTM["transform"])
    assert (land.indices() == TRUTH).all()
    assert "one mosaic" in land.report.notes[0]


def test_the_second_step_sees_across_the_seam():
    truth, _ = terrain.valley()
    bands, labels = terrain.optical(truth), terrain.clicks(truth)
    land = classify([tile(0, 90, "a.tif", bands), tile(90, 200, "b.tif", bands)], labels=labels)
    assert land.report.context
    assert (land.indices() == classify(made.geotiff(bands), labels=labels).indices()).all()


def test_a_neighbour_fills_in_cloud_and_fill_and_the_rest_is_unobserved():
    west, flags = BANDS.copy(), np.full(TRUTH.shape, 4, np.uint8)
    west[:, :20, 35:], flags[40:50, 30:] = 0, 9
    files = [
        tile(0, 55, "west.tif", west),
        tile(0, 55, "west_SCL.tif", flags),
        tile(40, 90, "east.tif", bottom=55),
    ]
    expected = TRUTH.copy()
    expected[:20, 35:40] = expected[40:50, 30:40] = expected[55:, 55:] = UNOBSERVED
    assert (classify(files, labels=LABELS).indices() == expected).all()


def test_each_tile_keeps_its_own_offset():
    def calibrate(dataset):
        dataset.offsets = [-1000] * 4

    land = classify(
        [tile(0, 45, "a.tif"), tile(45, 90, "b.tif", BANDS + 1000, edit=calibrate)], labels=LABELS
    )
    assert (land.scene.at(np.array([[3, 3], [80, 3]])) == BANDS[:, 3, [3, 80]].T).all()


def test_a_tile_in_the_next_zone_lands_in_its_place():
    (x,), (y,) = rasterio.warp.transform(made.UTM["crs"], "EPSG:32634", [500_750], [3_999_700])
    sand = np.tile(BANDS[:, :, 60:], 1)[:, :30]
    east = made.geotiff(
        sand, "east.tif", crs="EPSG:32634", transform=Affine(10, 0, x - 150, 0, -10, y + 150)
    )
    rows = [row for row in made.points() if row[0] != "sand"] + [("sand", 75, 30), ("sand", 70, 25)]
    land = classify([tile(0, 58, "west.tif"), east], labels=made.table(rows))
    assert "east.tif was resampled" in land.report.notes[1]
    found = np.argwhere(land.indices() == 2)
    assert len(found) == pytest.approx(900, abs=15)
    assert found.mean(axis=0) + 0.5 == pytest.approx((30, 75), abs=0.2)


def test_tiles_far_apart_or_with_other_bands_are_refused():
    far = made.geotiff(BANDS, "far.tif", transform=Affine(10, 0, 300_000, 0, -10, 5e6))
    with pytest.raises(Mismatch, match="too far apart"):
        classify([made.geotiff(BANDS), far], labels=LABELS)
    with pytest.raises(Mismatch, match="tiles that each have the same bands"):
        classify([*by_band(0, 45, "A"), *by_band(45, 90, "B", (0, 1, 2))], labels=LABELS)


def test_files_of_one_place_are_still_a_stack():
    assert (
        len(classify([tile(0, 90, "a.tif"), tile(0, 90, "b.tif")], labels=LABELS).report.bands) == 8
    )


def test_a_kept_mosaic_maps_as_its_tiles_do(client):
    scenes = "/api/v1/landcover/scenes"
    files = [made.upload(tile(0, 45, "a.tif")), made.upload(tile(45, 90, "b.tif", bottom=50))]
    url = f"{scenes}/{client.post(scenes, data={'file': files}).json['id']}"
    shapes = [{"label": name, "points": [[x, y]]} for name, x, y in made.points()]
    client.put(f"{url}/labels", json={"shapes": shapes})
    report = client.post(f"{url}/classify").json
    assert [one["pixels"] for one in report["classes"]] == [1800, 1650, 1500]
