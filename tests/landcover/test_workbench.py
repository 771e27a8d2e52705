from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rasterio
import shapely
from shapely.affinity import affine_transform

import made
from fourlens.landcover.legend import format_colour

SCENES = "/api/v1/landcover/scenes"


def point(label, x):
    return {"label": label, "points": [[x, 5.5]]}


def add_scene(client):
    upload = made.upload(made.geotiff(made.land()[0]))
    return f"{SCENES}/{client.post(SCENES, data={'file': upload}).json['id']}"


@pytest.fixture
def scene(client):
    return add_scene(client)


def at_once(client, requests):
    def status(request):
        method, url, body = request
        with client.application.test_client().open(url, method=method, json=body) as reply:
            return reply.status_code

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(status, requests))


def test_put_replaces_the_labels(client, scene):
    client.put(f"{scene}/labels", json={"shapes": [point("water", 1)]})
    client.put(f"{scene}/labels", json={"shapes": [point("sand", 80)]})
    labels = client.get(f"{scene}/labels").json
    assert (labels["classes"], labels["shapes"]) == (["sand"], [point("sand", 80)])


def test_a_change_touches_only_what_it_names(client, scene):
    def changed(**parts):
        labels = change(client, scene, **parts)
        return labels["classes"], labels["shapes"]

    water, sand = point("water", 1), point("sand", 80)
    changed(add={"classes": ["snow"], "shapes": [water, water, sand]})
    assert changed(remove={"shapes": [water, sand, point("sand", 70)]}) == (
        ["snow", "water", "sand"],
        [water],
    )
    assert changed(remove={"classes": ["snow", "water"]}) == (["water", "sand"], [water])


def test_too_many_classes_change_nothing(client, scene):
    classes = [f"class {n}" for n in range(250)]
    client.put(f"{scene}/labels", json={"classes": classes})
    reply = client.post(f"{scene}/labels/changes", json={"add": {"classes": ["one more"]}})
    assert (reply.status_code, client.get(f"{scene}/labels").json["classes"]) == (413, classes)


def test_simultaneous_changes_are_all_kept(client, scene):
    changes = [{"add": {"shapes": [point("water", x)]}} for x in range(24)]
    assert set(at_once(client, [("POST", f"{scene}/labels/changes", c) for c in changes])) == {200}
    shapes = client.get(f"{scene}/labels").json["shapes"]
    assert sorted(shape["points"][0][0] for shape in shapes) == list(range(24))


def test_a_scene_is_deleted_once_whatever_else_is_under_way(client, home):
    labels = {"shapes": [point("water", 1), point("sand", 80)]}
    for _ in range(8):
        scene = add_scene(client)
        client.put(f"{scene}/labels", json=labels)
        others = [
            ("GET", f"{scene}/view?layer=map", None),
            ("PUT", f"{scene}/labels", labels),
            ("POST", f"{scene}/classify", None),
            ("GET", f"{scene}/labels/export?format=csv", None),
            ("POST", f"{scene}/labels/changes", {"add": labels}),
            ("GET", SCENES, None),
        ]
        statuses = at_once(client, [*others[:2], *[("DELETE", scene, None)] * 3, *others[2:]])
        assert sorted(statuses[2:5]) == [204, 404, 404]
        assert set(statuses) <= {200, 204, 404}
        assert list((home / "scenes").iterdir()) == []


def label(client, scene, **more):
    shapes = [{"label": name, "points": [[x + 0.5, y + 0.5]]} for name, x, y in made.points()]
    return client.put(f"{scene}/labels", json={"shapes": shapes, **more}).json


def change(client, scene, **parts):
    return client.post(f"{scene}/labels/changes", json=parts).json


def counts(labels):
    return Counter(shape["label"] for shape in labels["shapes"])


def test_a_change_that_arrives_twice_acts_once(client, scene):
    label(client, scene)
    parts = {"rename": {"sand": "dune"}, "add": {"shapes": [point("dune", 80)]}}
    once = change(client, scene, **parts)
    assert counts(once)["dune"] == 13
    assert change(client, scene, **parts) == once


def test_a_renamed_class_keeps_its_place_colour_and_prior(client, scene):
    before = label(client, scene, priors={"water": 0.2})
    after = change(client, scene, rename={"water": "lagoon"})
    assert (after["classes"], after["colours"]) == (["lagoon", "forest", "sand"], before["colours"])
    assert (after["priors"], counts(after)["lagoon"]) == ({"lagoon": 0.2}, 12)


@pytest.mark.parametrize(
    ("priors", "merged"), [({"water": 0.25, "sand": 0.5}, {"sand": 0.75}), ({"sand": 0.5}, {})]
)
def test_a_class_is_merged_by_the_name_of_another(client, scene, priors, merged):
    before = label(client, scene, priors=priors)
    after = change(client, scene, rename={"water": "sand"})
    assert (after["classes"], after["colours"]) == (["forest", "sand"], before["colours"][1:])
    assert (after["priors"], counts(after)["sand"]) == (merged, 24)


def test_a_new_class_does_not_take_a_colour_that_is_in_use(client, scene):
    label(client, scene)
    colours = change(client, scene, add={"classes": ["lake"]}, order=["lake"])["colours"]
    assert len(set(colours)) == 4


def test_priors_over_one_are_refused(client, scene):
    label(client, scene)
    assert "add up to 1.2" in change(client, scene, priors={"water": 0.6, "sand": 0.6})["detail"]


def test_the_screen_has_the_colours_of_the_geotiff(client, scene):
    """A class with no labels is not in the GeoTIFF, and once moved the others' colours there."""
    label(client, scene, classes=["lake", "unused"])
    colours = change(client, scene, colours={"sand": "#123456"})["colours"][2:]
    screen = made.opened(client.get(f"{scene}/view?layer=map").data)[30, [15, 45, 75], :3]
    content = client.post(f"{scene}/classify", data={"output": "geotiff"}, buffered=True).data
    with rasterio.MemoryFile(content) as file, file.open() as out:
        stored = [out.colormap(1)[code][:3] for code in out.read(1)[30, [15, 45, 75]]]
    assert list(map(format_colour, screen)) == list(map(format_colour, stored)) == colours
    assert colours[2] == "#123456"


def test_kept_priors_count_unless_a_request_has_its_own(client, scene):
    def priors(**options):
        classes = client.post(f"{scene}/classify", data=options).json["classes"]
        return [one["prior"] for one in classes]

    label(client, scene, classes=["snow"], priors={"water": 0.1, "snow": 0.5})
    assert priors()[0] == client.get(f"{scene}/priors").json["priors"]["water"] == 0.1
    assert priors(priors="water:0.7")[0] == 0.7
    assert priors(context="on")[0] == pytest.approx(1 / 3, abs=0.02)
    change(client, scene, priors={"water": 0.1, "forest": 0.1, "sand": 0.3, "snow": 0.5})
    assert priors() == [0.2, 0.2, 0.6]


def imported(client, scene, source):
    return client.post(f"{scene}/labels/import", data={"labels": made.upload(source)}).json


def labelled_pixels(client, scene):
    rows = client.get(f"{scene}/labels/export?format=csv").data.decode("utf-8-sig").splitlines()
    return Counter(row.partition(",")[0] for row in rows[1:])


def test_imported_shapes_label_the_pixels_that_their_file_does(client, scene):
    ring = shapely.box(2, 2, 22, 22).difference(shapely.box(5, 5, 15, 15))
    parts = shapely.MultiPolygon([shapely.box(32, 2, 37, 7), shapely.box(40, 50, 45, 90)])
    features = [
        (ring, {"class": "WATER", "id": 3, "color": "#000000"}),
        (shapely.LineString([(62.5, 5.5), (81.5, 5.5)]), {"class": "sand", "id": 2}),
        (parts, {"class": "forest", "id": 1, "color": "#00FF00"}),
        (shapely.Point(500, 500), {"class": "forest", "id": 1}),
    ]
    place = made.UTM["transform"].to_shapely()
    file = made.geojson([(affine_transform(s, place), p) for s, p in features], made.UTM["crs"])
    (blue,) = change(client, scene, add={"classes": ["water"]})["colours"]

    assert imported(client, scene, file)["notes"] == [
        "Dropped 1 of 4: off the scene, or without a class."
    ]
    labels = client.get(f"{scene}/labels").json
    assert (labels["classes"], labels["colours"][:2]) == (
        ["water", "forest", "sand"],
        [blue, "#00ff00"],
    )
    assert labelled_pixels(client, scene) == {"water": 300, "forest": 75, "sand": 20}
    assert imported(client, scene, file)["added"]["shapes"] == []


def test_a_label_raster_is_imported_as_polygons(client, scene):
    codes = np.zeros((60, 90), np.uint8)
    codes[5:15, 5:15], codes[20:25, 35:45] = 4, 7
    added = imported(client, scene, made.geotiff(codes, "labels.tif", nodata=0))["added"]
    assert counts(added) == {"4": 1, "7": 1}
    assert labelled_pixels(client, scene) == {"4": 100, "7": 50}


def test_a_refusal_of_kept_labels_names_no_option(client, scene):
    assert "no labels yet" in client.post(f"{scene}/evaluate").json["detail"]
    change(client, scene, add={"shapes": [point("water", 1)]})
    assert client.get(f"{scene}/view?layer=map").json["detail"] == (
        "There is only one class, 'water', so every pixel would get it. Add some labels, or move them."
    )


def test_the_example_is_one_scene_however_often_it_is_asked_for(client):
    assert set(at_once(client, [("POST", "/landcover/example", None)] * 3)) == {303}
    assert len(client.get(SCENES).json["scenes"]) == 1


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ("B1 B2 B3 B4 B5 B6 B7 B8 B8A B9 B11 B12", [4, 3, 2]),
        ("B2 B3 B4 B8", [3, 2, 1]),
        ("1 2 3 4 5 6 7 8 9 10 11 12 13", [4, 3, 2]),
        ("B1 B2 B3 B4 B5 B7", [3, 2, 1]),
    ],
)
def test_a_scene_opens_in_true_colour(client, names, shown):
    def describe(dataset):
        dataset.descriptions = names.split()

    bands = np.resize(made.land()[0], (len(names.split()), 60, 90))
    upload = made.upload(made.geotiff(bands, edit=describe))
    assert client.post(SCENES, data={"file": upload}).json["shown_bands"] == shown
