import io
import threading
import time

import numpy as np
import pytest

import made
from fourlens import landcover
from fourlens.errors import Busy, TooLarge
from fourlens.io.encoding import encode_png
from fourlens.runtime import admission

PHOTO = made.saved(made.portrait()[0], "me.png")


def test_large_pictures_take_turns_and_small_ones_pass():
    budget, inside, most = admission.Budget(1000, 20), [], []

    def work(size):
        with budget.request():
            admission.need_memory(size)
            inside.append(size)
            most.append(list(inside))
            time.sleep(0.1)
            inside.remove(size)

    threads = [threading.Thread(target=work, args=(size,)) for size in (700, 5000, 700, 10)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(most) == 4
    assert all(sum(size > 10 for size in together) <= 1 for together in most)
    assert [700, 10] in most


def test_a_stuck_request_makes_others_retry_and_not_hang(monkeypatch):
    monkeypatch.setattr(admission, "_PATIENCE_SECONDS", 0.01)
    budget = admission.Budget(1000, 20)
    with budget.request():
        admission.need_memory(900)
        with budget.request(), pytest.raises(Busy):
            admission.need_memory(900)


def test_overload_is_a_503_while_health_still_answers(client):
    budget = client.application.extensions["budget"] = admission.Budget(2**30, 1)
    with budget.request():
        reply = client.post("/api/v1/hair/segment", data={"file": made.upload(PHOTO)})
        assert (
            reply.status_code,
            reply.headers["Retry-After"],
            client.get("/healthz").status_code,
        ) == (503, "5", 200)


def test_an_upload_past_the_limit_is_refused_unread(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 100
    reply = client.post("/api/v1/hair/segment", data={"file": made.upload(PHOTO)})
    assert (reply.status_code, "FOURLENS_MAX_UPLOAD_MB" in reply.json["detail"]) == (413, True)


@pytest.mark.parametrize(
    ("route", "output"),
    [("faces/detect", "annotated"), ("hair/segment", "mask"), ("meanshift/segment", "json")],
)
def test_a_thin_picture_is_answered_up_to_the_longest_side(client, route, output):
    def status(*shape):
        picture = made.upload(made.saved(np.zeros(shape, np.uint8), "thin.png"))
        return client.post(f"/api/v1/{route}", data={"file": picture, "output": output}).status_code

    assert [status(1, 65_500), status(65_501, 1), status(1, 3_000_000)] == [200, 413, 413]


def test_a_map_that_is_too_wide_for_a_png_is_refused():
    with pytest.raises(TooLarge, match="a side of a PNG may be 1000000"):
        encode_png(np.zeros((1, 1_000_001), np.uint8))


def test_a_models_name_must_fit_a_folders(client):
    scene, labels = made.geotiff(made.land()[0]), made.table(made.points())
    longest, longer = "𠮷" * 63 + "吉", "𠮷" * 64
    landcover.train(scene, landcover.TrainOptions(name=longest, labels=labels))
    export = client.get(f"/api/v1/models/landcover/{longest}/export", buffered=True).data
    replies = (
        client.post("/api/v1/models", data={"file": (io.BytesIO(export), "m.zip"), "name": longer}),
        client.post("/api/v1/faces/enrol", data={"file": made.upload(PHOTO), "name": longer}),
        client.post("/api/v1/hair/segment", data={"file": made.upload(PHOTO), "model": longer}),
        client.delete(f"/api/v1/models/landcover/{longer}"),
    )
    assert [reply.status_code for reply in replies] == [422, 422, 404, 404]
