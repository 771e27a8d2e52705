"""A damaged record takes nothing else down, and there is a way out."""

import json
import re
import sqlite3
import time
from contextlib import closing

import pytest
import requests

import made
from fourlens import faces, landcover
from fourlens.errors import DamagedModel, StorageFailed, UnreadableFile
from fourlens.faces.galleries import storage
from fourlens.io.sources import Source
from fourlens.jobs import dispatcher
from fourlens.management import lifecycle
from fourlens.store import database, jobs, keys, models
from fourlens.store.database import transaction
from served import serving, until

PHOTO = made.saved(made.portrait()[0], "me.png")


def overwrite(path, start, content):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(content)


def spoil_header(home):
    overwrite(home / database.NAME, 0, b"x" * 100)


def spoil_photos(home):
    with closing(sqlite3.connect(home / database.NAME)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'photos'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    overwrite(home / database.NAME, (page - 1) * size, b"x" * size)


def test_a_server_says_that_its_database_is_damaged_and_recovers_after_a_restore(
    home, cli, tmp_path
):
    keys.create("kept")
    cli("backup", tmp_path / "backup.zip")
    with (tmp_path / "log").open("w") as log, serving(stderr=log) as server:

        def readiness():
            return requests.get(f"{server.url}/readyz", timeout=9)

        spoil_header(home)
        spoiled = time.monotonic()
        until(lambda: "Jobs are waiting" in (tmp_path / "log").read_text())
        assert (readiness().status_code, readiness().json()["status"]) == (503, "failing")
        problem = server.call("POST", "documents/sort", PHOTO).json()
        assert (problem["status"], problem["type"]) == (507, "urn:fourlens:storage-failed")
        assert "fourlens restore" in problem["detail"]
        assert server.call("POST", "hair/segment", PHOTO).ok
        cli("restore", tmp_path / "backup.zip", "--yes")
        assert (tmp_path / "log").read_text().count(
            "Jobs are waiting"
        ) <= 1 + time.monotonic() - spoiled
        until(lambda: readiness().ok)
        prefer = {"Prefer": "respond-async, wait=99"}
        assert server.call("POST", "meanshift/segment", PHOTO, headers=prefer).status_code == 200
    assert [name for name, *_ in keys.every()] == ["kept"]


def test_damage_deep_in_the_database_shows_once_it_is_met(home, client, cli, tmp_path):
    faces.train(made.faces(), faces.TrainOptions(name="g", cropped=True))
    cli("backup", tmp_path / "backup.zip")
    spoil_photos(home)
    assert client.get("/api/v1/faces/galleries/g").status_code == 507
    assert "fourlens restore" in client.get("/readyz").json["detail"]
    assert "is damaged" in cli("backup", tmp_path / "backup.zip", fails=True).output
    cli("restore", tmp_path / "backup.zip", "--yes")
    assert client.get("/readyz").status_code == 200
    assert len(faces.people("g").people) == 4


@pytest.mark.parametrize(
    ("start", "content"),
    [(18, b"x"), (44, b"xxxx"), (60, bytes(4))],
    ids=["write version", "schema format", "user version"],
)
def test_a_restore_mends_damage_that_sqlite_takes_for_another_fault(
    home, cli, tmp_path, start, content
):
    keys.create("kept")
    cli("backup", tmp_path / "backup.zip")
    overwrite(home / database.NAME, start, content)
    with pytest.raises(StorageFailed, match="fourlens restore"):
        keys.create("refused")
    cli("restore", tmp_path / "backup.zip", "--yes")
    keys.create("new")
    assert [name for name, *_ in keys.every()] == ["kept", "new"]


def test_a_restore_leaves_the_database_of_a_newer_release(home, cli, tmp_path):
    cli("backup", tmp_path / "backup.zip")
    with transaction(write=True) as db:
        db.execute("PRAGMA user_version = 999")
    before = (home / database.NAME).read_bytes()
    assert "newer" in cli("restore", tmp_path / "backup.zip", "--yes", fails=True).output
    assert (home / database.NAME).read_bytes() == before


@pytest.mark.parametrize("step", ["every", "move"])
def test_the_dispatcher_pauses_after_any_fault_and_goes_on(step, monkeypatch):
    job = jobs.create("faces/detect", None, {}, ["json"])
    jobs.move(job.id, ["open"], "queued")
    tried, proper = [], getattr(jobs, step)

    def fail_twice(*arguments):
        tried.append(time.monotonic())
        if len(tried) <= 2:
            raise (RuntimeError, StorageFailed)[len(tried) - 1]("no")
        return proper(*arguments)

    monkeypatch.setattr(jobs, step, fail_twice)
    monkeypatch.setattr(dispatcher, "_RETRY_SECONDS", 0.6)
    (running := dispatcher.Dispatcher()).start()
    try:
        until(lambda: not running.is_working())
        until(lambda: jobs.find(job.id).state != "queued" and running.is_working())
    finally:
        running.stop()
    assert min(tried[1] - tried[0], tried[2] - tried[1]) >= 0.6


def test_a_damaged_job_record_is_one_failed_job(client):
    bad, good = (jobs.create("faces/detect", None, {}, ["json"]) for _ in range(2))
    with transaction(write=True) as db:
        db.execute("UPDATE jobs SET options = '{', state = 'queued' WHERE id = ?", (bad.id,))
    listed = {job["id"]: job["state"] for job in client.get("/api/v1/jobs").json["jobs"]}
    assert (listed, jobs.every("queued")) == ({bad.id: "failed", good.id: "open"}, [])
    assert client.delete(f"/api/v1/jobs/{bad.id}").status_code == 204


def spoil_model(name="g", file="manifest.json", pipeline="faces"):
    (folder := models.own_folder(pipeline, name)).joinpath(file).write_text("{")
    models._built.cache_clear()
    storage._loaded.cache_clear()
    return folder


def identified(person):
    photo = made.saved(made.face(person, 9), "who.png")
    return (
        faces.identify(photo, faces.IdentifyOptions(model="g")).report.faces[0].candidates[0].label
    )


@pytest.mark.parametrize(
    ("file", "method"),
    [("manifest.json", "features"), ("features.npz", "features"), ("*.npz", "textbook")],
)
def test_a_damaged_gallery_is_trained_again_with_its_people(file, method):
    faces.train(made.faces(3), faces.TrainOptions(name="g", cropped=True, method=method))
    spoil_model(file=next(models.own_folder("faces", "g").glob(file)).name)
    assert faces.train(made.faces(4)[12:], faces.TrainOptions(name="g")).report.people == 4
    assert [identified(person) for person in (0, 3)] == ["person 0", "person 3"]
    assert models.find("faces", "g").manifest.method == method


def test_a_person_is_erased_from_a_damaged_gallery_with_what_was_fitted_on_them(client):
    faces.train(made.faces(), faces.TrainOptions(name="g", cropped=True, method="textbook"))
    job = jobs.create("faces/album", "g", {}, ["json"])
    jobs.move(job.id, ["open"], "done")
    job.results.mkdir(parents=True)
    (job.results / "json.json").write_text('{"faces": [{"label": "person 0"')
    folder = spoil_model()
    assert "person 0" in client.get("/faces/people?model=g").text
    assert client.delete("/api/v1/faces/galleries/g/people/person 0").status_code == 204
    assert (len(faces.people("g").people), identified(1)) == (3, "person 1")
    assert (folder.exists(), job.results.exists(), jobs.find(job.id).state) == (
        False,
        False,
        "failed",
    )


def test_a_gallery_of_a_newer_release_is_not_mended():
    faces.train(made.faces(), faces.TrainOptions(name="g", cropped=True))
    (spoil_model() / "manifest.json").write_text('{"format": 999}')
    with pytest.raises(DamagedModel, match="newer"):
        faces.train(made.faces(), faces.TrainOptions(name="g"))
    with pytest.raises(DamagedModel, match="newer"):
        faces.erase("g", person="person 0")
    assert models.versions("faces", "g") == [1]


@pytest.mark.parametrize("priors", [["water"], {"water": "much"}])
def test_a_manifest_with_a_value_of_the_wrong_type_is_damage(tmp_path, priors):
    scene = made.geotiff(made.land()[0])
    landcover.train(scene, landcover.TrainOptions(name="m", labels=made.table(made.points())))
    path = models.own_folder("landcover", "m") / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["options"]["priors"] = priors
    path.write_text(json.dumps(manifest))
    with pytest.raises(DamagedModel, match="do not fit together"):
        landcover.classify(scene, landcover.ClassifyOptions(model="m"))
    lifecycle.export("landcover", "m", tmp_path / "m.zip")
    with pytest.raises(UnreadableFile, match="not a usable fourlens model"):
        lifecycle.import_model(Source("m.zip", tmp_path / "m.zip"), "n")


def test_a_damaged_models_page_can_delete_it(client):
    for _ in range(3):
        models.save("m", models.Manifest(pipeline="hair", method="network", labels=[]), {})
    for version in (1, 3):
        spoil_model(f"m@{version}", pipeline="hair")

    def deletable():
        return re.findall(
            r'"DELETE" data-url="/api/v1/models/hair/(.*?)"', client.get("/models/hair/m").text
        )

    assert deletable() == ["m@3", "m"]
    assert client.delete("/api/v1/models/hair/m@3").status_code == 204
    assert deletable() == ["m", "m@1"]


def test_a_damaged_scene_is_listed_and_deleted(client, home):
    scenes = "/api/v1/landcover/scenes"
    scene = client.post(scenes, data={"file": made.upload(made.geotiff(made.land()[0]))}).json["id"]
    (home / "scenes" / scene / "scene.json").write_text("{")
    assert [one["name"] for one in client.get(scenes).json["scenes"]] == ["damaged"]
    assert client.get("/landcover/scenes").status_code == 200
    assert client.delete(f"{scenes}/{scene}").status_code == 204
