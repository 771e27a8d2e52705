"""Work that was thought to be quick is stopped all the same."""

import json
import time
from types import SimpleNamespace

import numba
import numpy as np
import pytest

import heavy
import made
from fourlens import faces
from fourlens.errors import Busy, TooLong
from fourlens.faces.galleries import checks, intake, storage
from fourlens.io.sources import Source
from fourlens.landcover.maps import polygons
from fourlens.runtime import admission, deadline, progress, threads


def post(client, route, *files, **fields):
    data = {"file": list(map(made.upload, files)), **fields}
    return client.post(f"/api/v1/{route}", data=data, buffered=True)


def speckled_map(client, side, output):
    bands = made.land(side, 90)[0]
    bands[:, 60:] = (
        np.random.default_rng(0).permutation(bands[:, 60:].reshape(4, -1), 1).reshape(4, -1, 90)
    )
    labels = made.upload(made.table(made.points()))
    return post(
        client,
        "landcover/classify",
        made.geotiff(bands),
        labels=labels,
        output=output,
        context="off",
    )


@pytest.mark.parametrize(
    "loop",
    [
        lambda items: progress.track(items, ""),
        lambda items: threads.parallel_map(time.sleep, items),
    ],
)
def test_loops_stop_at_the_deadline(loop):
    with deadline.watching(lambda: False, 0.05), pytest.raises(TooLong):
        [time.sleep(0.01) for _ in loop([0.01] * 99)]


@pytest.mark.parametrize(("waited", "error"), [(5, TooLong), (19, Busy)])
def test_time_that_went_on_waiting_for_memory_is_no_sign_of_long_work(monkeypatch, waited, error):
    now = [time.monotonic()]
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: now[-1]))
    budget = admission.Budget(size=100, most_requests=2)
    budget._changed.wait_for = lambda *_: now.append(now[-1] + waited) or True
    with budget.request(), deadline.watching(lambda: False, 45):
        admission.need_memory(100)
        with budget.request():
            admission.need_memory(100)
        now.append(now[0] + 46)
        with pytest.raises(error):
            deadline.check()


def test_compiling_is_not_held_against_a_request(client):
    with deadline.watching(lambda: False, 0.5):
        time.sleep(0.5)
        with pytest.raises(TooLong):
            deadline.check()
        assert numba.njit(lambda: 1)() == 1
        deadline.check()


def test_a_speckled_map_is_refused_before_it_is_traced(client, monkeypatch):
    monkeypatch.setattr(polygons.features, "shapes", None)
    reply = speckled_map(client, 7000, "geojson")
    assert (reply.json["type"], "`smooth`" in reply.json["detail"]) == (
        "urn:fourlens:too-long",
        True,
    )


def test_a_smooth_map_with_slanting_edges_is_traced(client):
    rows, columns = np.indices((2000, 2000))
    is_odd = (rows + columns) // 20 % 2
    noise = np.random.default_rng(0).integers(0, 9, (4, 2000, 2000), np.uint8)
    bands = (50 + 100 * is_odd).astype(np.uint8) + noise
    points = [(("even", "odd")[is_odd[0, x]], x, 0) for x in range(200)]
    labels = made.upload(made.table(points))
    reply = post(client, "landcover/classify", made.geotiff(bands), labels=labels, output="geojson")
    assert reply.status_code == 200
    assert len(json.loads(reply.data)["features"]) == 200


def test_polygons_are_counted_as_they_are_traced():
    numbers = np.random.default_rng(0).choice(np.uint8([0, 1, 2, 250]), (40, 50))
    traced = list(polygons.features.shapes(numbers, numbers > 0))
    assert polygons._count_polygons(numbers) == len(traced)


@pytest.mark.parametrize("output", ["geojson", "gpkg"])
def test_tracing_is_stopped_where_its_estimate_was_wrong(client, monkeypatch, configure, output):
    monkeypatch.setattr(polygons, "need_time", lambda *_: None)
    configure(max_request_seconds=1)
    assert speckled_map(client, 7000, output).json["type"] == "urn:fourlens:too-long"


def test_a_deadline_ends_a_whole_file_and_not_one_page(client, configure):
    configure(max_request_seconds=0.5)
    reply = post(client, "documents/classify", heavy.pdf(heavy.PLAIN, heavy.SLOW), text="false")
    assert (reply.status_code, reply.json["type"]) == (413, "urn:fourlens:too-long")


def test_an_enrolment_is_refused_whole_or_finished(client, monkeypatch):
    faces.train(made.faces(2), faces.TrainOptions(name="g", cropped=True))
    photo = made.saved(made.face(7), "a.png")
    many = made.zipped([Source(f"a/{n}.png", photo.content) for n in range(3330)])
    assert "Enrolling 3330 photos" in post(client, "faces/enrol", many, name="g").json["detail"]

    def past_the_deadline(function):
        def slow(*arguments):
            result = function(*arguments)
            deadline._watch.get().seconds = 0
            return result

        return slow

    with monkeypatch.context() as patch:
        patch.setattr(intake, "recognise_enrolled", past_the_deadline(intake.recognise_enrolled))
        assert post(client, "faces/enrol", photo, name="g", person="a").status_code == 413
    assert len(faces.people("g").people) == 2
    monkeypatch.setattr(storage, "current", past_the_deadline(storage.current))
    monkeypatch.setattr(checks, "find_warnings", lambda *_: deadline.check() or [])
    assert post(client, "faces/enrol", photo, name="g", person="a").json["people"] == 3


def test_a_view_is_not_charged_for_its_whole_scene(client, configure):
    kept = post(client, "landcover/scenes", made.geotiff(made.land()[0])).json
    scene = f"/api/v1/landcover/scenes/{kept['id']}"
    shapes = [{"label": name, "points": [[x + 0.5, y + 0.5]]} for name, x, y in made.points()]
    assert client.put(f"{scene}/labels", data=json.dumps({"shapes": shapes})).status_code == 200
    configure(max_request_seconds=1e-6)
    assert client.get(f"{scene}/view?layer=map&window=0,0,8,8").status_code == 200
    assert client.post(f"{scene}/classify").status_code == 413
