import pickle

import cloudpickle
import numpy as np
import pytest
import rasterio

import made
import terrain
from fourlens import landcover
from fourlens.errors import InvalidOption
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.maps import previews
from fourlens.landcover.scenes import margins
from fourlens.landcover.scenes import scene as scene_module
from fourlens.runtime import threads
from terrain import STREAMS, WATER, classify, train

TRUTH, PONDS = terrain.valley()
BANDS = terrain.optical(TRUTH)
SCENE, LABELS = made.geotiff(BANDS), terrain.clicks(TRUTH)


@pytest.mark.parametrize("seed", range(3))
def test_errors_halve_and_every_stream_and_pond_stays(seed):
    scene, labels = made.geotiff(terrain.optical(TRUTH, seed)), terrain.clicks(TRUTH, seed=seed)
    land, alone = classify(scene, labels=labels), classify(scene, labels=labels, context="off")
    assert (land.report.context, alone.report.context) == (True, False)
    assert (land.indices() != TRUTH).mean() < (alone.indices() != TRUTH).mean() / 2
    assert (land.indices()[TRUTH == WATER] == WATER).all()


@pytest.mark.parametrize("seed", range(3))
def test_streams_and_ponds_outlast_the_speckle_that_is_cleared_around_them(seed):
    truth, ponds = terrain.valley(pond=5)
    scene, truth = made.geotiff(terrain.radar(truth, seed)), truth.clip(0, 1)
    labels = terrain.clicks(truth, 60, seed)
    said, alone = (classify(scene, labels=labels, context=c).indices() for c in (None, "off"))
    assert (said != truth).mean() < 0.7 * (alone != truth).mean()
    for narrow in (ponds, STREAMS[2], STREAMS[3], STREAMS[5]):
        assert (said[narrow] == WATER).mean() > (alone[narrow] == WATER).mean() - 0.1


def test_it_stays_off_where_it_cannot_help():
    assert not classify(
        made.geotiff(made.land()[0]), labels=made.table(made.points())
    ).report.context
    # Neighbours that say nothing about a pixel.
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=(120, 120))
    rows = [(truth[y, x], x, y) for x, y in rng.integers(120, size=(600, 2))]
    scene = made.geotiff(rng.normal(2.0 * truth, 1))
    said, alone = (classify(scene, labels=made.table(rows), context=c) for c in (None, "off"))
    assert (said.array() == truth).mean() > (alone.array() == truth).mean() - 0.005


def test_a_rare_class_is_not_spread_because_it_has_as_many_labels():
    truth = np.ones((200, 200), int)
    truth[:40, :40] = WATER
    land = classify(
        made.geotiff(terrain.radar(truth)), labels=terrain.clicks(truth, 60), context="on"
    )
    assert land.report.classes[WATER].share == pytest.approx(0.04, abs=0.015)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_that_looks_like_a_common_one_keeps_some_ground(seed):
    """Orchards are scattered among crops, and are hardly greener."""
    rng = np.random.default_rng(seed)
    is_orchard = (TRUTH == terrain.CROP) & (rng.random(TRUTH.shape) < 0.05)
    bands = BANDS * np.where(is_orchard, 1.04, 1)
    names = np.where(is_orchard, "orchard", np.array(terrain.NAMES)[TRUTH])
    labels = made.table([(names[y, x], x, y) for x, y in rng.integers(200, size=(800, 2))])
    report = classify(made.geotiff(bands), labels=labels, context="on").report
    (orchard,) = (one for one in report.classes if one.label == "orchard")
    assert 0.1 < orchard.share / is_orchard.mean() < 1


def test_a_class_that_gets_no_pixel_is_named():
    report = classify(SCENE, labels=LABELS, priors="crop:0").report
    assert [note[:28] for note in report.notes] == ["No pixel is mapped as 'crop'"]


@pytest.mark.parametrize(
    "options", [{}, {"smooth": 2, "reject": 0.7}, {"bbox": "15.003,36.13,15.018,36.142"}]
)
@pytest.mark.parametrize(
    ("tiled", "values"), [(False, 1000), (False, 40_000), (True, 1000), (True, 20_000)]
)
def test_tiling_never_changes_the_map(monkeypatch, options, tiled, values):
    bands = BANDS.copy()
    bands[:, 30:60, 30:80] = 0
    layout = {"tiled": True, "blockxsize": 16, "blockysize": 16} if tiled else {}
    land = classify(made.geotiff(bands, nodata=0, **layout), labels=LABELS, context="on", **options)

    def read():
        planes = np.zeros((2, land.grid.height, land.grid.width), np.uint8)
        for piece in land.pieces(graded=True):
            planes[:, *piece.window.toslices()] = piece.classes, piece.confidence
        return planes, previews.draw_over_scene(land)

    expected = read()
    monkeypatch.setattr(scene_module, "_WINDOW_VALUES", values)
    monkeypatch.setattr(scene_module, "_SMALL_TILE", 20 if values < 2000 else 48)
    monkeypatch.setattr(margins, "_HELD_BYTES", 8000 if values < 2000 else 50_000)
    assert len(land.scene.windows()) > 2
    np.testing.assert_equal(read(), expected)


def test_a_clip_is_a_part_of_the_whole_map_and_gaps_sway_nothing():
    train(SCENE, LABELS)
    whole = classify(SCENE, model="m").indices()
    box = rasterio.warp.transform_bounds(
        made.UTM["crs"], 4326, 500_400, 3_998_500, 501_500, 3_999_500
    )
    part = classify(SCENE, model="m", bbox=box)
    seen = part.indices() != UNOBSERVED
    assert (part.indices() == whole[part.scene.extent.toslices()])[seen].all()

    hole = np.zeros(TRUTH.shape, bool)
    hole[105:150, 20:60] = True
    declared = classify(made.geotiff(np.where(hole, 0, BANDS), nodata=0), model="m").indices()
    masked = classify(SCENE, model="m", mask=made.saved(hole, "clouds.png")).indices()
    assert (declared == masked).all()
    assert ((masked == UNOBSERVED) == hole).all()


def test_a_saved_model_keeps_its_second_step():
    saved = train(SCENE, LABELS)
    assert saved.options["context"]
    for context in (None, "off"):
        expected = classify(SCENE, labels=LABELS, context=context).indices()
        assert (classify(SCENE, model="m", context=context).indices() == expected).all()
    train(SCENE, LABELS, context="off")
    with pytest.raises(InvalidOption, match="has no second step"):
        classify(SCENE, model="m", context="on")


@pytest.mark.parametrize("options", [{"method": "textbook"}, {"priors": "water:0.3"}])
def test_textbook_and_given_priors_leave_the_bayes_rule_alone(options):
    assert not classify(SCENE, labels=LABELS, **options).report.context
    with pytest.raises(InvalidOption, match="decides alone"):
        landcover.ClassifyOptions.parse({"labels": LABELS, "context": "on", **options})


def test_scores_are_those_of_the_map_with_its_second_step():
    said = classify(SCENE, labels=LABELS).indices()
    spots = np.random.default_rng(5).integers(200, size=(400, 2))
    taught = {tuple(map(int, row.split(",")[1:])) for row in LABELS.read().decode().split()[1:]}
    spots = np.array([spot for spot in spots if tuple(spot) not in taught])
    tests = made.table([(terrain.NAMES[TRUTH[y, x]], x, y) for x, y in spots])

    def judged(**options):
        return landcover.evaluate(SCENE, landcover.EvaluateOptions(labels=LABELS, **options)).report

    right = (said == TRUTH)[spots[:, 1], spots[:, 0]].mean()
    assert judged(test_labels=tests).accuracy == pytest.approx(right, abs=1e-4)
    assert judged().context
    assert judged().accuracy > judged(context="off").accuracy + 0.1


def test_the_workbench_shows_the_map_that_it_gives(client, home):
    scenes = "/api/v1/landcover/scenes"
    url = f"{scenes}/{client.post(scenes, data={'file': made.upload(SCENE)}).json['id']}"
    rows = (line.split(",") for line in LABELS.read().decode().split()[1:])
    shapes = [{"label": name, "points": [[int(x) + 0.5, int(y) + 0.5]]} for name, x, y in rows]
    client.put(f"{url}/labels", json={"shapes": shapes})

    def shown():
        view = made.opened(client.get(f"{url}/view?layer=map&window=50,30,100,90").data)
        drawn = made.opened(client.post(f"{url}/classify", data={"output": "png"}).data)
        assert (view == drawn[30:120, 50:150]).all(axis=2).mean() > 0.999  # but for magenta
        return client.post(f"{url}/classify").json["context"]

    assert shown()
    (record,) = home.glob("scenes/*/scene.json")  # as release 0.1.0 wrote it
    record.write_text(record.read_text().replace(',"context":null', ""))
    assert not shown()
    assert client.post(f"{url}/classify", data={"context": "on"}).json["context"]


def test_a_cluster_gives_the_same_map(monkeypatch, tmp_path):
    """There each window is read with its own margin, by work that has been pickled."""
    land = classify(made.written([SCENE], tmp_path) / SCENE.name, labels=LABELS)
    expected = land.indices()
    monkeypatch.setattr(scene_module, "_WINDOW_VALUES", 40_000)
    with threads.spreading(
        lambda work, windows: map(pickle.loads(cloudpickle.dumps(work)), windows)
    ):
        assert (land.indices() == expected).all()
