import json

import numpy as np
import pytest
from affine import Affine

import made
from fourlens.errors import Mismatch, UnreadableFile
from fourlens.io.sources import Source
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.options import SceneOptions
from fourlens.landcover.reports import BandChoice
from fourlens.landcover.scenes.opening import open_scene
from terrain import classify, train

BANDS, TRUTH = made.land()
LABELS = made.table(made.points())
TITLE = "S2B_MSIL2A_20230122T231849_{}_R087_T33UBT_20230124T042703.SAFE"
METADATA = "<a><BOA_QUANTIFICATION_VALUE>10000</BOA_QUANTIFICATION_VALUE>{}</a>".format(
    "".join(f'<BOA_ADD_OFFSET band_id="{n}">-1000</BOA_ADD_OFFSET>' for n in range(13))
)
PICTURE = (BANDS[:3] // 16).astype(np.uint8)


def first_pixel(files, like=None, **options):
    scene = open_scene(files, SceneOptions(**options), like).scene
    return dict(zip(scene.band_names, scene.at(np.array([[0, 0]]))[0], strict=True))


def safe(title=None, ending="tif", metadata=False, columns=np.s_[0:90]):
    title = title or TITLE.format("N0400")
    write = made.geotiff if ending == "tif" else made.jpeg2000

    def band(values, name, metres):
        step = metres // 10
        place = made.UTM["transform"] @ Affine.translation(columns.start, 0) @ Affine.scale(step)
        path = f"{title}/GRANULE/L2A/IMG_DATA/R{metres}m/T33UBT_20230122T231849_{name}_{metres}m.{ending}"
        return write(values[..., columns][..., ::step, ::step], path, transform=place)

    flags = np.full(TRUTH.shape, 4, np.uint8)
    flags[-4:] = 9
    files = [
        band(b + 1000, n, 10) for b, n in zip(BANDS, ("B02", "B03", "B04", "B08"), strict=True)
    ]
    files += [band(BANDS[3] + 1000, name, 20) for name in ("B02", "B8A", "B11", "AOT", "WVP")]
    files += [band(PICTURE, "TCI", 10), band(flags, "SCL", 20), band(BANDS[0], "B01", 60)]
    return files + [Source(f"{title}/MTD_MSIL2A.xml", METADATA.encode())] * metadata


@pytest.mark.parametrize(("ending", "metadata"), [("tif", True), ("tif", False), ("jp2", False)])
@pytest.mark.parametrize("form", ["zip", "folder", "upload"])
def test_a_safe_folder_gives_reflectance_in_any_state(tmp_path, form, ending, metadata):
    files = safe(ending=ending, metadata=metadata)
    if form != "upload":
        files = [
            made.zipped(files)
            if form == "zip"
            else Source.of(next(made.written(files, tmp_path / "in").iterdir()))
        ]
    found = first_pixel(files)
    assert list(found) == ["B02", "B03", "B04", "B08", "B8A", "B11"]
    assert list(found.values())[:4] == pytest.approx(BANDS[:, 0, 0] / 10_000)
    assert classify(files, labels=LABELS).report.unobserved.pixels == 4 * 90


@pytest.mark.parametrize(("title", "scale"), [(TITLE.format("N0213"), 1e-4), ("renamed", 1)])
def test_an_offset_is_taken_off_only_where_the_name_tells_it(title, scale):
    assert first_pixel([made.zipped(safe(title))])["B02"] == pytest.approx(
        (BANDS[0, 0, 0] + 1000) * scale
    )


def test_a_folder_of_downloads_is_a_mosaic_or_several_dates(tmp_path):
    halves = [
        made.zipped(safe(metadata=True, columns=np.s_[n : n + 48]), f"{n}.zip") for n in (0, 42)
    ]
    land = classify(made.written(halves, tmp_path / "tiles"), labels=LABELS, bands="B02,B04,B08")
    assert (land.indices()[:-4] == TRUTH[:-4]).all()
    dates = made.zipped([*safe("a.SAFE", metadata=True), *safe("b.SAFE", metadata=True)])
    with pytest.raises(Mismatch, match=r"a\.SAFE and b\.SAFE do not lie side by side"):
        classify(dates, labels=LABELS)
    assert train(dates, LABELS).data["labels"]["used"]["water"] > 20


def test_loose_jp2_bands_have_fill_wherever_one_is_0():
    bands = BANDS.copy()
    bands[:, :3, :5] = bands[2, 30, 30:40] = 0
    files = [made.jpeg2000(b, f"T33UBT_20230122T231849_B0{n}.jp2") for n, b in enumerate(bands, 2)]
    land = classify(
        [*files, made.jpeg2000(PICTURE, "T33UBT_20230122T231849_TCI.jp2")], labels=LABELS
    )
    assert land.report.bands == ["B02", "B03", "B04", "B05"]
    assert (land.indices() == np.where(bands[2] == 0, UNOBSERVED, TRUTH)).all()


def named(names, pattern="{}.tif"):
    return [made.geotiff(BANDS[n % 4], pattern.format(name)) for n, name in enumerate(names)]


@pytest.mark.parametrize("pattern", ["{}.tif", "T33_{}_20m.tif"])
def test_b8a_follows_b08_unless_someone_chose_the_order(pattern):
    files = named(["B08", "B09", "B11", "B8A"], pattern)
    for given in (files, [made.zipped(files)]):
        assert list(first_pixel(given)) == ["B08", "B8A", "B09", "B11"]
    assert list(first_pixel(files[::-1])) == ["B8A", "B11", "B09", "B08"]


@pytest.mark.parametrize(
    ("trained", "used"),
    [
        (["B04", "B08", "B8A", "B11"], ["red", "nir", "nir08", "swir16"]),
        (["rededge1", "nir", "nir09", "swir22"], ["B05", "B08", "B09", "B12"]),
        (["red", "nir", "swir1", "swir2"], ["red", "nir08", "swir16", "swir22"]),
    ],
)
def test_a_catalogues_names_mean_the_same_bands(trained, used):
    train(named(trained), LABELS)
    land = classify(made.zipped([*named(used), made.geotiff(PICTURE, "visual.tif")]), model="m")
    assert land.report.bands == used
    assert (land.indices() == TRUTH).all()
    assert list(first_pixel(named(used), bands=trained[1])) == [used[1]]


@pytest.mark.parametrize(
    ("trained", "used"),
    [
        (["B02", "B03", "B04", "B08"], ["blue", "green", "red", "nir08"]),
        (["B1", "B2", "B3", "B4"], ["coastal", "blue", "green", "red"]),
    ],
    ids=["B8A is not B08", "Landsat's numbers tell no colour"],
)
def test_a_band_is_not_taken_for_another(trained, used):
    train(named(trained), LABELS)
    with pytest.raises(Mismatch, match="needs the bands"):
        classify(named(used), model="m")


@pytest.mark.parametrize("has_mask", [False, True])
def test_the_copernicus_browsers_raw_bands_are_told_from_its_pictures(has_mask):
    pattern = "2023-01-10-00_00_2023-01-10-23_59_Sentinel-2_L2A_{}.tiff"
    seen = np.where(np.indices(TRUTH.shape)[0] < 58, 1, 0).astype(np.uint16)
    files = [
        made.geotiff(np.array([band, seen]) if has_mask else band, pattern.format(f"{name}_(Raw)"))
        for band, name in zip(BANDS, ("B04", "B08", "B8A", "B11"), strict=True)
    ]
    files += [made.geotiff(PICTURE, pattern.format(name)) for name in ("True_color", "NDVI")]
    land = classify(made.zipped(files), labels=LABELS)
    assert land.report.bands == ["B04", "B08", "B8A", "B11"]
    assert land.report.unobserved.pixels == (180 if has_mask else 0)


def landsat(ending, sensor="OLI_TIRS", craft=8, numbers=(2, 3, 4, 5), **more):
    groups = {"PRODUCT_CONTENTS": {"PROCESSING_LEVEL": "L2SP"}, "LEVEL2": {}, "LEVEL1": {}}
    groups["IMAGE_ATTRIBUTES"] = {"SENSOR_ID": sensor, "SPACECRAFT_ID": f"LANDSAT_{craft}", **more}
    for n in numbers:
        groups["PRODUCT_CONTENTS"][f"FILE_NAME_BAND_{n}"] = f"L_SR_B{n}.TIF"
        groups["LEVEL2"] |= {
            f"REFLECTANCE_MULT_BAND_{n}": "2.75e-05",
            f"REFLECTANCE_ADD_BAND_{n}": "-0.2",
        }
        groups["LEVEL1"] |= {
            f"REFLECTANCE_MULT_BAND_{n}": "2E-05",
            f"FILE_NAME_BAND_{n}": f"L_B{n}.TIF",
        }
    pairs = [pair for group in groups.values() for pair in group.items()]
    text = {
        "json": json.dumps({"LANDSAT_METADATA_FILE": groups}, sort_keys=True),
        "xml": "<L><G>{}</G></L>".format("".join(f"<{k}>{v}</{k}>" for k, v in pairs)),
        "txt": "\n".join(f'{k} = "{v}"' for k, v in pairs),
    }[ending]
    return [Source(f"L_MTL.{ending}", text.encode()), *named(numbers, "L_SR_B{}.TIF")]


@pytest.mark.parametrize("endings", [["xml"], ["json"], ["json", "txt", "xml"]])
def test_landsats_metadata_is_read_in_each_of_its_forms(endings):
    files = [*(landsat(ending)[0] for ending in endings), *landsat("txt")[1:]]
    expected = dict(
        zip(("blue", "green", "red", "nir"), BANDS[:, 0, 0] * 2.75e-5 - 0.2, strict=True)
    )
    assert first_pixel(files) == first_pixel([made.zipped(files)]) == pytest.approx(expected)


@pytest.mark.parametrize("text", [b"", b"[1]", b'{"a": 1}', b'{"a": {"b": 1}}'])
def test_damaged_metadata_is_named(text):
    with pytest.raises(UnreadableFile, match=r"L_MTL\.json is damaged"):
        first_pixel([Source("L_MTL.json", text), *landsat("txt")[1:]])


@pytest.mark.parametrize(("craft", "numbers"), [(2, (4, 5, 6, 7)), (5, (1, 2, 3, 4))])
def test_mss_bands_have_their_own_colours(craft, numbers):
    assert list(first_pixel(landsat("xml", "MSS", craft, numbers))) == [
        "green",
        "red",
        "nir08",
        "nir09",
    ]
    lost = {f"PRESENT_BAND_{numbers[0]}": "M"}
    assert list(first_pixel(landsat("xml", "MSS", craft, numbers, **lost))) == [
        "red",
        "nir08",
        "nir09",
    ]


@pytest.mark.parametrize(
    ("files", "names", "expected"),
    [
        (
            landsat("txt", "MSS", 5, (1, 2, 3, 4)),
            ["blue", "green", "red", "nir"],
            BANDS[:, 0, 0] * 2.75e-5 - 0.2,
        ),
        (landsat("xml"), ["B2", "B3", "B4", "B5"], BANDS[:, 0, 0]),
        (named(["B04", "B08", "B8A", "B11"], "S2_{}_(Raw).tiff"), None, BANDS[[0, 2, 1, 3], 0, 0]),
    ],
    ids=["mss", "xml", "raw"],
)
def test_a_model_of_the_first_release_gets_the_bands_that_it_was_trained_on(files, names, expected):
    like = BandChoice(names=names, numbers=[1, 2, 3, 4], offered=4)
    assert list(first_pixel([made.zipped(files)], like).values()) == pytest.approx(expected)
