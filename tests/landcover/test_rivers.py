import json

import numpy as np
import pyogrio
import pytest
import shapely
from affine import Affine

import made
import terrain
from fourlens import landcover
from fourlens.errors import InvalidOption

Y, X = np.indices((240, 240)) + 0.5


def river(points, width):
    line = shapely.linestrings(points)
    return shapely.contains_xy(line.buffer(width / 2, cap_style="flat"), X, Y)


def traced(water, profile=None, **options):
    land = terrain.class_map(water, ["land", "water"], **profile or {})
    return landcover.rivers(land, landcover.RiverOptions(**options))


@pytest.mark.parametrize("degrees", [0, 17, 45, 70, 90])
@pytest.mark.parametrize("width", [2, 3, 6, 11, 24])
def test_a_river_under_a_slanted_bridge_is_one_line_of_its_width(width, degrees):
    ahead = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    middle = np.array([120.2, 120.3])
    along, aside = (
        (np.dstack([X, Y]) - middle) @ ahead,
        (np.dstack([X, Y]) - middle) @ (-ahead[1], ahead[0]),
    )
    result = traced((abs(aside) < width / 2) & (abs(along + 0.4 * aside - 20) > 2))
    (reach,) = result.report.reaches
    assert reach.width == pytest.approx(10 * width, abs=7)
    assert reach.length == pytest.approx(2400 / abs(ahead).max(), rel=0.015)
    assert np.median(abs((result.lines[0] - middle) @ (-ahead[1], ahead[0]))) < 1


def test_a_meander_with_rough_banks_and_boats_has_no_spurs():
    x = np.linspace(15, 225, 400)
    course = np.column_stack([x, 120 + 45 * np.sin(x / 22)])
    rng = np.random.default_rng(0)
    distances = shapely.distance(shapely.linestrings(course[::5]), shapely.points(X, Y))
    water = distances < 7 + rng.normal(0, 0.7, X.shape)
    for column, row in course[50::70].astype(int):
        water[row - 1 : row + 2, column - 1 : column + 2] = False
    water |= rng.random(X.shape) < 0.002
    (reach,) = traced(water).report.reaches
    assert reach.width == pytest.approx(140, abs=10)
    assert reach.length == pytest.approx(10 * (shapely.linestrings(course).length + 14), rel=0.03)


def test_a_tributary_joins_across_its_bridge_and_a_pond_and_a_bay_are_left_out():
    water = river([(0, 150), (240, 150)], 20) | river([(100, 20), (100, 137)], 4)
    water |= np.hypot(X - 190, Y - 50) < 14
    water[160:169, 40:52] = True
    report = traced(water).report
    assert (report.rivers, report.unit) == (1, "m")
    found = np.array([(reach.length, reach.width) for reach in report.reaches])
    assert found[:, 1] == pytest.approx([200, 40, 211], abs=6)  # the bay widens one
    assert found[:, 0] == pytest.approx([1400, 1300, 1000], abs=25)
    assert traced(water, gap=0).report.rivers == 2


def test_rivers_that_run_side_by_side_stay_apart_and_an_island_parts_one():
    assert (
        traced(river([(0, 50), (240, 50)], 8) | river([(0, 61), (240, 61)], 8)).report.rivers == 2
    )
    water = river([(0, 120), (240, 120)], 30)
    water[114:126, 70:150] = False
    widths = sorted(reach.width for reach in traced(water).report.reaches)
    assert widths == pytest.approx([90, 90, 300, 300], abs=12)


def test_a_river_that_widens_gives_its_range():
    (reach,) = traced(abs(Y - 120) < 2 + X / 24).report.reaches
    assert (reach.narrowest, reach.width, reach.widest) == pytest.approx((50, 140, 225), abs=12)


def test_lengths_in_degrees_are_those_on_the_ground():
    """At 60° north, a pixel of 0.0001° is 5.58 m wide and 11.14 m high."""
    profile = {"crs": "EPSG:4326", "transform": Affine(1e-4, 0, 10, 0, -1e-4, 60.012)}
    for water, expected in (
        (abs(Y - 120) < 5, (1339, 111.4)),
        (abs(X - 120) < 5, (2674, 55.8)),
        (abs(X - Y) < 7.5, (2990, 74.8)),
    ):
        (reach,) = traced(water, profile).report.reaches
        assert (reach.length, reach.width) == pytest.approx(expected, rel=0.02)


def test_the_files_hold_the_lines_in_their_place(cli, tmp_path):
    made.written([terrain.class_map(abs(Y - 100) < 4.6, ["NonRiver", "River"])], tmp_path)
    for name in ("rivers.gpkg", "rivers.geojson"):
        cli("landcover", "rivers", tmp_path / "map.tif", "--out", tmp_path / name)
    facts, _, shapes, columns = pyogrio.raw.read(tmp_path / "rivers.gpkg")
    assert shapely.from_wkb(shapes[0]).bounds == pytest.approx(
        (500_000, 3_999_000, 502_400, 3_999_000), abs=11
    )
    assert (facts["crs"], dict(zip(facts["fields"], columns, strict=True))["width"]) == (
        "EPSG:32633",
        pytest.approx(100, abs=1),
    )
    (feature,) = json.loads((tmp_path / "rivers.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"][0][1] == pytest.approx(36.1357, abs=1e-3)


@pytest.mark.parametrize("water", [X < 0, X > 0, (X < 1) & (Y < 1)], ids=["none", "all", "a pixel"])
def test_a_map_without_rivers_has_no_lines(water, tmp_path):
    result = traced(water)
    result.write_geopackage(tmp_path / "none.gpkg")
    assert (result.report.reaches, pyogrio.read_info(tmp_path / "none.gpkg")["features"]) == ([], 0)


def test_the_class_is_asked_for_where_no_name_says_water():
    land = made.saved((abs(Y - 100) < 5).astype(np.uint8) * 255, "mask.png")
    with pytest.raises(InvalidOption, match="one of 0, 255"):
        landcover.rivers(land)
    report = landcover.rivers(land, landcover.RiverOptions(label="255")).report
    assert (report.unit, report.reaches[0].width) == ("pixels", 10)
