import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st

import made
from fourlens import landcover
from fourlens.errors import FourlensError, Mismatch, UnreadableFile, UnusableExamples
from fourlens.landcover.labels import tables
from fourlens.landcover.legend import REJECTED
from fourlens.sources import Source

BANDS, TRUTH = made.land()
SCENE = made.geotiff(BANDS)
ON_MAP = [(name, *(made.UTM["transform"] @ (x + 0.5, y + 0.5))) for name, x, y in made.points()]
BOXES = [
    (shapely.box(500_020 + 300 * stripe, top - 100, 500_120 + 300 * stripe, top), name, code)
    for stripe, (name, code) in enumerate(zip(made.SPECTRA, (40, 0, 700), strict=True))
    for top in (3_999_950, 3_999_700)
]


def mapped(labels, scene=SCENE, **options):
    return landcover.classify(scene, landcover.ClassifyOptions(labels=labels, **options))


def in_degrees(shape):
    return shapely.geometry.shape(rasterio.warp.transform_geom(made.UTM["crs"], 4326, shape))


@pytest.mark.parametrize(
    "text",
    [
        "class,col,row\nforêt,1200.5,7\nb,3,4",
        "Class;Col;Row\r\nforêt;1200,5;7\r\n;;\r\nb;3;4\r\n",
        "ROW\tCOL\tCLASS\n7\t1200.5\tforêt\n\n4\t3\tb",
        'Survey of May,,\n\n class , col (px) , row \nforêt,"1,200.5",7\nb , 3 , 4',
        "sep=;\nclass;col;row\nforêt;1.200,5;7\n# checked\nb;3;4",
        "```\nclass,col,row\n,px,px\nforêt,1200.5,7\nb,3,4\n```",
        "class col row\nforêt 1200.5  7\nb 3 4",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_reads_the_same_however_it_was_saved(text, encoding):
    table = tables.read(Source("points.csv", text.encode(encoding)))
    assert table.points.tolist() == [[1200.5, 7], [3, 4]]
    assert (table.system, list(table.columns.values())) == ("pixels", [["forêt", "b"]])


@pytest.mark.parametrize(
    "text",
    ["147,8\n154,260", "147;8\r\n154;260\r\n", "River\n147 8\n154 260", "147\t8\t\n154\t260"],
)
def test_bare_pairs_are_columns_and_rows(text):
    assert tables.read(Source("River", text.encode())).points.tolist() == [[147, 8], [154, 260]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class,col,row\na,1,2\na,x,2", "Line 3 of p.csv has 'x' for `col`"),
        ("class,col,row\na,1,5,2,5", "Line 2 of p.csv has 5 values"),
        ("class;col;row\na;1,234;56", "Line 2 of p.csv has 1,234, which could be thousands"),
        ("1,2\n3\n", "Line 2 of p.csv"),
        ("a,1,2\nb,3,4", "p.csv is not a points file"),
        ("class,col,row\n", "p.csv has no points"),
        ("", "p.csv has no points"),
    ],
)
def test_a_bad_table_names_its_line(text, message):
    with pytest.raises(FourlensError, match=message):
        tables.read(Source("p.csv", text.encode()))


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.lists(
        st.sampled_from(["col", "row", "class", "x", "y", *'1234,;.\t "\n\r-e#\0é']), max_size=30
    )
)
def test_any_text_gives_points_or_a_message(pieces):
    try:
        assert np.isfinite(tables.read(Source("p.csv", "".join(pieces).encode())).points).all()
    except FourlensError as error:
        assert "p.csv" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "labels",
    [
        made.table(made.points(), "label,x,y"),
        made.table(ON_MAP, "class,x,y"),
        made.table(
            [(n, *in_degrees(shapely.Point(x, y)).coords[0]) for n, x, y in ON_MAP], "class,lon,lat"
        ),
        [
            made.table([r[1:] for r in made.points() if r[0] == name], "", name)
            for name in made.SPECTRA
        ],
        made.geojson([(in_degrees(shapely.Point(x, y)), {"cover": n}) for n, x, y in ON_MAP]),
        made.geojson([(box, {"class": name}) for box, name, _ in BOXES]),
        [made.geojson([(in_degrees(box), {})], name=f"{name}.geojson") for box, name, _ in BOXES],
    ],
    ids=[
        "pixels",
        "map units",
        "degrees",
        "a file a class",
        "other crs",
        "undeclared crs",
        "a layer a class",
    ],
)
def test_every_kind_of_label_gives_the_map(labels):
    land = mapped(labels)
    assert land.legend.names == list(made.SPECTRA)
    assert (land.array() == TRUTH).all()


@pytest.mark.parametrize("form", ["gpkg", "shp", "loose", "zip"])
def test_gis_files_keep_their_names_and_ids(tmp_path, form):
    shapes, names, codes = zip(*BOXES, strict=True)
    path = tmp_path / ("labels.gpkg" if form == "gpkg" else "labels.shp")
    geometry = shapely.to_wkb([in_degrees(shape) for shape in shapes])
    columns = [np.array(names, object), np.array(codes)]
    pyogrio.raw.write(
        path, geometry, columns, ["cover", "code"], geometry_type="Polygon", crs="EPSG:4326"
    )
    parts = [Source(part.name, part.read_bytes()) for part in tmp_path.glob("labels.*")]
    land = mapped({"loose": parts, "zip": made.zipped(parts)}.get(form, path))
    assert dict(zip(land.legend.names, land.legend.codes, strict=True)) == {
        "water": 40,
        "forest": 0,
        "sand": 700,
    }
    assert land.report.labels.used == dict.fromkeys(made.SPECTRA, 200)
    if form == "loose":
        with pytest.raises(UnreadableFile, match=r"needs its \.dbf"):
            mapped([part for part in parts if part.path.suffix != ".dbf"])


def test_a_label_raster_on_another_grid():
    codes = np.zeros((30, 45), np.uint8)
    codes[5:9] = (TRUTH[0, ::2] + 1) * 10
    land = mapped(
        made.geotiff(codes, "labels.tif", transform=made.UTM["transform"] @ Affine.scale(2))
    )
    assert land.legend.codes == [10, 20, 30]
    assert (land.array() == TRUTH).all()


def test_labels_that_miss_the_scene_are_refused_with_both_extents():
    with pytest.raises(Mismatch, match=r"x 2 to 3, y 48 to 49.*x 500000 to 500900"):
        mapped(made.geojson([(shapely.box(2, 48, 3, 49), {"class": "a"})]))


def test_a_pixel_outside_is_refused_but_a_survey_may_reach_past_the_scene():
    with pytest.raises(Mismatch, match=r"90,5 on line 38 of points\.csv is outside"):
        mapped(made.table([*made.points(), ("sand", 90, 5)]))
    assert (
        mapped(made.table([*ON_MAP, ("sand", 6e5, 4e6)], "class,x,y")).report.labels.off_scene == 1
    )


def test_x_and_y_that_fit_both_ways_must_be_settled():
    scene = made.geotiff(BANDS, transform=Affine(1, 0, 0, 0, -1, 60))
    with pytest.raises(Mismatch, match="both as pixels and as map units"):
        mapped(made.table(made.points(), "class,x,y"), scene)
    assert (
        mapped(made.table(made.points(), "class,x,y"), scene, coordinates="pixels").array() == TRUTH
    ).all()


def test_one_id_for_two_names_is_refused_until_a_field_is_chosen():
    labels = made.geojson(
        [(box, {"class": name, "id": min(code, 40)}) for box, name, code in BOXES]
    )
    with pytest.raises(UnusableExamples, match="id 40 for both 'water' and 'sand'"):
        mapped(labels)
    assert mapped(labels, class_field="ID").legend.names == ["40", "0"]
    assert mapped(labels, class_field="class").legend.codes == [1, 2, 3]


def test_two_likely_class_fields_must_be_settled():
    labels = made.geojson(
        [(box, {"cover": name, "surveyor": "ab"[code > 0]}) for box, name, code in BOXES]
    )
    with pytest.raises(UnusableExamples, match="one of: cover, surveyor"):
        mapped(labels)


def test_another_spelling_does_not_make_a_class():
    assert mapped(
        made.table([("Water. ", 1, 1), ("ｗａｔｅｒ", 2, 2), *made.points()])
    ).legend.names == list(made.SPECTRA)


def test_one_class_needs_a_reject_threshold():
    water = made.table(made.points(30, ["water"]))
    with pytest.raises(UnusableExamples, match="only one class"):
        mapped(water)
    assert (mapped(water, reject=0.5).array() == np.where(TRUTH == 0, 0, REJECTED)).mean() > 0.999


def test_degrees_are_never_taken_for_pixels():
    rows = [(name, *in_degrees(shapely.Point(x, y)).coords[0]) for name, x, y in ON_MAP]
    with pytest.raises(Mismatch, match="both as pixels and as degrees"):
        mapped(made.table(rows, "class,X,Y"))
    assert (
        mapped(made.table([*rows, ("sand", 105, 1)], "class,X,Y"), coordinates="lonlat").array()
        == TRUTH
    ).all()
    with pytest.raises(UnusableExamples, match="All labels fall on the pixel 15,36"):
        mapped(
            made.geojson([(shapely.Point(x, y), {"class": n}) for n, x, y in rows]),
            made.saved(BANDS[3], "a.png"),
        )


def test_a_file_for_each_class_does_not_lose_it_to_another_column():
    files = [
        made.table(
            [(x, y, "ab"[x % 2]) for n, x, y in made.points() if n == name],
            "col,row,surveyor",
            f"{name}.csv",
        )
        for name in made.SPECTRA
    ]
    with pytest.raises(UnusableExamples, match="surveyor; or to `filename`"):
        mapped(files)
    assert mapped(files, class_field="filename").legend.names == list(made.SPECTRA)


def test_numbers_in_class_and_words_in_class_name_both_survive():
    land = mapped(
        made.geojson(
            [(box, {"class": code, "class_name": f"{name}, wet"}) for box, name, code in BOXES]
        ),
        priors="sand, wet:0.2",
    )
    assert (land.legend.names[0], land.legend.codes, land.priors[2]) == (
        "water, wet",
        [40, 0, 700],
        pytest.approx(0.2),
    )
