import json

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine

import made
from fourlens import landcover
from fourlens.errors import InvalidOption
from fourlens.landcover.maps.polygons import write_geojson
from terrain import classify

BANDS, TRUTH = made.land()
(X,), (Y,) = rasterio.warp.transform(4326, 32760, [180], [-17])
PLACES = {  # the meridian runs through the middle of the forest
    "east of 180": ("EPSG:4326", Affine(1e-4, 0, 179.9955, 0, -1e-4, -17)),
    "west of -180": ("EPSG:4326", Affine(1e-4, 0, -180.0045, 0, -1e-4, -17)),
    "utm": ("EPSG:32760", Affine(10, 0, X - 450, 0, -10, Y)),
}


@pytest.fixture(params=PLACES)
def place(request):
    return dict(zip(("crs", "transform"), PLACES[request.param], strict=True))


def in_degrees(place, x, y):
    (lon,), (lat,) = rasterio.warp.transform(
        place["crs"], 4326, *np.c_[list(place["transform"] @ (x, y))]
    )
    return (lon + 180) % 360 - 180, lat


def mapped(place, files=None, **options):
    rows = [(name, *in_degrees(place, x + 0.5, y + 0.5)) for name, x, y in made.points()]
    options = {"labels": made.table(rows, "class,lon,lat"), **options}
    return classify(files or made.geotiff(BANDS, **place), **options)


def test_points_on_both_sides_teach(place):
    land = mapped(place)
    assert land.report.labels.off_scene == 0
    assert (land.indices() == TRUTH).all()


def test_geojson_is_cut_at_the_meridian_and_teaches_again(place, tmp_path):
    write_geojson(mapped(place), path := tmp_path / "map.geojson")
    features = json.loads(path.read_text())["features"]
    shapes = {f["properties"]["label"]: shapely.geometry.shape(f["geometry"]) for f in features}
    east, west = sorted(part.bounds for part in shapes["forest"].geoms)
    assert (east[0], west[2]) == (-180, 180)
    assert (east[2], west[0]) == pytest.approx((-179.9985, 179.9985), abs=2e-4)
    assert shapes["water"].bounds[0] > 179 > -179 > shapes["sand"].bounds[2]
    assert mapped(place, labels=path).report.labels.used == dict.fromkeys(made.SPECTRA, 1800)


def test_a_polygon_that_was_not_cut_and_the_whole_world_are_understood(place):
    corners = [in_degrees(place, x, y) for x, y in ((35, 10), (55, 10), (55, 50), (35, 50))]
    land = mapped(place, area=made.geojson([(shapely.Polygon(corners), {})]))
    assert [one.pixels for one in land.report.classes] == [0, 800, 0]
    if place["crs"] == "EPSG:4326":
        assert (mapped(place, bbox="-180,-90,180,90").indices() == TRUTH).all()


def test_a_box_may_cross_it(place):
    land = mapped(place, bbox="179.999,-17.004,-179.999,-17.001")
    assert [one.share for one in land.report.classes] == [0, 1, 0]
    assert land.grid.width == pytest.approx(22, abs=2)


def test_a_box_with_its_sides_swapped_is_still_refused():
    with pytest.raises(InvalidOption, match="west,south,east,north"):
        landcover.ClassifyOptions.parse({"bbox": "10,0,-10,5"})


def test_tiles_on_both_sides_are_one_mosaic():
    crs, transform = PLACES["east of 180"]
    tiles = [
        made.geotiff(BANDS[..., :45], "w.tif", crs=crs, transform=transform),
        made.geotiff(
            BANDS[..., 45:], "e.tif", crs=crs, transform=Affine(1e-4, 0, -180, 0, -1e-4, -17)
        ),
    ]
    assert (mapped({"crs": crs, "transform": transform}, tiles).indices() == TRUTH).all()
