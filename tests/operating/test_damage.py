"""A damaged record takes nothing else down, and there is a way out."""

import sqlite3
import time
from contextlib import closing

import pytest
import requests

import made
from fourlens import faces
from fourlens.errors import StorageFailed
from fourlens.jobs import dispatcher
from fourlens.store import database, jobs, keys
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
