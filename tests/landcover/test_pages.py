"""What the pages of land cover's operations say of a result."""

import re

import numpy as np
import shapely

import made
import terrain
from fourlens.io.sources import Source
from fourlens.web.pages import PAGES

BANDS, TRUTH = made.land()
SCENE = made.geotiff(BANDS)


def shown(client, verb, *files, **fields):
    uploads = {k: v if isinstance(v, str) else made.upload(v) for k, v in fields.items()}
    reply = client.post(f"/landcover/{verb}", data={"file": [*map(made.upload, files)], **uploads})
    assert reply.status_code == 200
    return reply.text


def test_no_help_names_an_option_as_a_program_does(client):
    for name, page in PAGES.items():
        if page.operation.pipeline == "landcover":
            assert "<code>" not in client.get(f"/{name}").text, name


def test_judging_says_how_many_labels_it_dropped(client):
    bands = BANDS.copy()
    bands[:, 0, :2] = 0
    rows = [*made.points(), ("water", 0, 0), ("water", 1, 0), ("sand", 900, 0), ("", 5, 5)]
    place = made.UTM["transform"]
    points = [(shapely.Point(place @ (x + 0.5, y + 0.5)), {"class": name}) for name, x, y in rows]
    labels = made.geojson(points, made.UTM["crs"])
    assert (
        "Used 36 labelled pixels, and dropped 2 pixels on cloud or without data, "
        "1 label off the scene, 1 label without a class."
    ) in shown(client, "evaluate", made.geotiff(bands, nodata=0), labels=labels)


def test_every_doubtful_label_is_listed(client):
    wrong = [("water", 62 + n % 20, n // 20) for n in range(110)]
    page = shown(client, "evaluate", SCENE, labels=made.table([*made.points(900), *wrong]))
    assert "110 labels look wrong" in page
    assert page.count("of points.csv</td>") == 110


def test_a_cut_list_of_pairs_says_so(client):
    rows = [(f"c{n}", 5 * n + k, 7 * k) for n in range(15) for k in range(4)]
    page = shown(client, "evaluate", SCENE, labels=made.table(rows), context="off")
    assert "Of the 105 pairs of classes, the 100 most alike are listed." in page


def test_every_reach_is_listed(client):
    codes = np.ones((300, 80))
    codes[5::12, 5:75] = codes[6::12, 5:75] = 0
    page = shown(client, "rivers", terrain.class_map(codes, ["water", "land"]))
    assert page.count("<tr><td>") == 25


def test_each_picture_of_the_sweep_has_its_caption(client):
    page = shown(client, "classify", SCENE, labels=made.table(made.points()), label="sand")
    assert re.findall(r"<figcaption[^>]*>(With [^<]*)", page) == [
        f"With a prior of {prior}%, sand covers 33.3%" for prior in (30, 50, 70)
    ]


def test_a_sample_and_its_estimate_are_pictured(client):
    land = terrain.class_map(TRUTH, made.SPECTRA)
    assert 'alt="The map, with the sample' in shown(client, "sample", land, size="150")
    data = {"file": made.upload(land), "size": "150", "output": "csv"}
    points = client.post("/api/v1/landcover/sample", data=data).data
    labels = Source("sample.csv", points.replace(b",,", b",water,"))
    assert "<strong>water</strong> 54.00 ha" in shown(client, "estimate", land, labels=labels)
