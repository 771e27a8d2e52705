import io
import os
import signal
import time
import zipfile

import pytest

import made
from fourlens import documents
from fourlens.io.sources import Source
from fourlens.jobs import submission
from fourlens.jobs.dispatcher import MOST_ATTEMPTS, Dispatcher
from fourlens.store import backups, jobs, models
from served import descendants, on_linux, processor_seconds, serving, until

PHOTO = made.saved(made.portrait()[0], "me.png")
MANY = [Source(f"{n}.png", page.content) for n, page in enumerate(made.pages() * 30)]


@pytest.fixture
def dispatcher():
    running = Dispatcher()
    running.start()
    yield running
    running.stop()


def post(client, route, *files, prefer="", **fields):
    data = {"file": list(map(made.upload, files)), **fields}
    return client.post(f"/api/v1/{route}", data=data, headers={"Prefer": prefer}, buffered=True)


def finished(client, reply):
    assert reply.status_code == 202, reply.text
    return until(
        lambda: (job := client.get(reply.location).json)["state"] not in jobs.UNFINISHED and job
    )


def busy(job_id):
    return until(
        lambda: (now := submission.report(jobs.find(job_id)).progress) and now.share and now
    )


def test_a_job_gives_the_answer_that_a_request_would(client, dispatcher):
    job = finished(
        client,
        post(
            client, "hair/segment", PHOTO, prefer="respond-async", output="mask", method="textbook"
        ),
    )
    assert 'download="me-mask.png"' in client.get(f"/jobs/{job['id']}").text
    result = client.get(f"/api/v1/jobs/{job['id']}/results/mask", buffered=True)
    assert result.data == post(client, "hair/segment", PHOTO, output="mask", method="textbook").data


def test_a_job_is_run_again_for_another_output_unless_it_teaches(client):
    job = post(client, "hair/segment", PHOTO, prefer="respond-async", method="textbook").json
    again = post(client, f"jobs/{job['id']}/again", output="svg")
    assert again.data == post(client, "hair/segment", PHOTO, output="svg", method="textbook").data
    job = post(client, "documents/train", *made.pages(), name="own").json
    assert post(client, f"jobs/{job['id']}/again").status_code == 409


def test_waiting_for_several_outputs_gives_the_zip_that_a_request_would(client, dispatcher):
    def contents(prefer):
        reply = post(client, "hair/segment", PHOTO, prefer=prefer, output="json,mask")
        archive = zipfile.ZipFile(io.BytesIO(reply.data))
        return [(name, archive.read(name)) for name in archive.namelist()]

    assert contents('Respond-Async, wait="90"') == contents("")
    assert len(jobs.every("done")) == 1


def test_a_model_taught_over_rest_answers_the_next_request(client, dispatcher):
    reply = post(
        client,
        "faces/train",
        *made.faces(),
        prefer="wait=90",
        name="123",
        cropped="true",
        method="textbook",
    )
    assert reply.json["people"] == 4
    reply = post(client, "faces/identify", made.saved(made.face(2, 9), "who.png"), model="123")
    assert [(face["box"], face["label"]) for face in reply.json["faces"]] == [
        ([0, 0, 84, 96], "person 2")
    ]


def test_a_failure_has_a_plain_reason(client, dispatcher):
    job = finished(
        client,
        post(client, "documents/train", *made.pages(["letter"]), name="m", password="secret"),
    )
    assert "password" not in jobs.find(job["id"]).options
    assert (job["state"], job["error"]["type"]) == ("failed", "urn:fourlens:unusable-examples")
    assert (
        "at least two types" in client.get(f"/api/v1/jobs/{job['id']}/results/json").json["detail"]
    )


def test_a_running_job_shows_its_progress_and_can_be_cancelled(client, dispatcher):
    job = post(client, "documents/sort", *MANY).json
    assert busy(job["id"]).seconds_left is not None
    assert client.post(f"/api/v1/jobs/{job['id']}/cancel").json["state"] == "cancelled"
    until(lambda: not dispatcher._groups)
    assert (jobs.find(job["id"]).state, list(jobs.find(job["id"]).results.glob("*"))) == (
        "cancelled",
        [],
    )


def test_a_job_that_keeps_crashing_fails_with_its_reason(client, dispatcher):
    reply, killed = post(client, "documents/sort", *MANY), set()
    for _ in range(MOST_ATTEMPTS):
        (group,) = until(lambda: dispatcher._groups - killed)
        killed.add(group)
        os.killpg(group, signal.SIGKILL)
    assert "died 3 times" in finished(client, reply)["error"]["detail"]


def test_a_job_runs_again_once_after_the_server_is_killed():
    with serving("healthz") as server:
        job = server.call("POST", "documents/sort", *MANY, text="false").json()
        busy(job["id"])
        server.kill()
    with serving("healthz") as server:
        until(lambda: jobs.find(job["id"]).state == "done")
        assert len(server.call("GET", f"jobs/{job['id']}/results/json").json()["documents"]) == len(
            MANY
        )
    assert jobs.find(job["id"]).attempts == 2


def test_a_job_runs_again_after_a_restore(client, dispatcher, tmp_path):
    reply = post(client, "documents/sort", *MANY[:90], text="false")
    until(lambda: submission.progress_path(jobs.find(reply.json["id"])).exists())
    (group,) = dispatcher._groups
    backups.back_up(tmp_path / "backup.zip")
    backups.restore(tmp_path / "backup.zip")
    assert finished(client, reply)["state"] == "done"
    assert len(client.get(f"{reply.location}/results/json", buffered=True).json["documents"]) == 90
    assert (processor_seconds(group), jobs.find(reply.json["id"]).attempts) == (None, 1)


@on_linux
def test_a_job_that_is_stuck_does_not_outlive_a_killed_server():
    with serving("healthz") as server:
        job = jobs.find(server.call("POST", "documents/sort", *MANY).json()["id"])
        until(submission.progress_path(job).exists)
        started = descendants(server.process.pid)
        (stuck,) = (pid for pid, words in started.items() if "popen_loky" in words)
        os.kill(stuck, signal.SIGSTOP)
        server.kill()
        until(lambda: all(processor_seconds(pid) is None for pid in started), 30)


def test_a_batch_is_uploaded_in_parts_reviewed_and_learned_from(client, dispatcher, configure):
    documents.train(made.pages(each=6), documents.TrainOptions(name="own"))
    job = post(client, "jobs/open/documents/sort", model="own").json["id"]
    files = [
        made.saved(made.page(kind, 50 + n), f"{n}.png")
        for n, kind in enumerate(["table", "chart", "chart"])
    ]
    for part in (files[:2], files[1:]):
        assert post(client, f"jobs/{job}/files", *part).status_code == 204
    assert client.get(f"/api/v1/jobs/{job}/files").json["files"] == ["0.png", "1.png", "2.png"]
    assert finished(client, post(client, f"jobs/{job}/start"))["to_review"] == 2

    configure(keep_jobs_hours=0)
    for number in (1, 2):
        jobs.expire()
        assert (
            client.put(
                f"/api/v1/documents/batches/{job}/{number}", data={"label": "chart"}
            ).status_code
            == 204
        )
    archive = zipfile.ZipFile(
        io.BytesIO(client.get(f"/api/v1/documents/batches/{job}?output=zip", buffered=True).data)
    )
    assert archive.namelist() == ["table/0.png", "chart/1.png", "chart/2.png", "sorted.csv"]
    finished(client, post(client, f"documents/batches/{job}/teach", name="own"))
    assert models.find("documents", "own").manifest.data["pages"] == {
        "chart": 2,
        "columns": 6,
        "letter": 6,
        "table": 6,
    }

    time.sleep(0.01)
    jobs.expire()
    assert (jobs.every(), list((jobs.home.root() / "jobs").iterdir())) == ([], [])


def test_an_albums_group_is_named_once(client, dispatcher):
    collins, _, *hoppers = made.people()
    post(client, "faces/enrol", collins, name="g", person="Collins")
    job = finished(client, post(client, "faces/album", *hoppers, model="g"))
    assert post(client, f"faces/albums/{job['id']}/groups/1", person="Hopper").json["enrolled"] == 2
    assert (
        post(client, "faces/identify", made.saved(made.admiral(), "a.png"), model="g").json[
            "faces"
        ][0]["label"]
        == "Hopper"
    )


def test_a_full_queue_and_a_full_disk_are_refused(client, configure):
    configure(max_queued_jobs=1)
    replies = [post(client, "documents/sort", PHOTO) for _ in range(2)]
    assert [(reply.status_code, "Retry-After" in reply.headers) for reply in replies] == [
        (202, False),
        (503, True),
    ]
    configure(min_free_mb=10**12)
    assert post(client, "documents/sort", PHOTO).status_code == 507


def test_open_jobs_take_no_place_in_the_queue_until_they_start(client, configure):
    configure(max_queued_jobs=1)
    opened = [post(client, "jobs/open/faces/detect").json["id"] for _ in range(3)]
    first = post(client, "documents/sort", PHOTO)
    assert first.status_code == 202
    post(client, f"jobs/{opened[0]}/files", PHOTO)
    assert post(client, f"jobs/{opened[0]}/start").status_code == 503
    post(client, f"jobs/{first.json['id']}/cancel")
    assert [post(client, f"jobs/{opened[0]}/start").status_code for _ in range(2)] == [202, 202]


def test_an_open_job_that_gets_no_file_goes_after_an_hour(client):
    empty, filled, fresh = (post(client, "jobs/open/faces/detect").json["id"] for _ in range(3))
    post(client, f"jobs/{filled}/files", PHOTO)
    queued = jobs.create("faces/train", "g", {}, ["json"]).id  # it needs no file
    jobs.move(queued, ["open"], "queued")
    with jobs.transaction(write=True) as db:
        db.execute("UPDATE jobs SET changed = changed - iif(id = ?, 50, 70) * 60", (fresh,))
    jobs.expire()
    assert [job.id for job in jobs.every()] == [filled, fresh, queued]
    assert "no file in its first hour" in post(client, f"jobs/{empty}/files", PHOTO).json["detail"]


def test_work_too_long_for_a_request_says_how_to_make_it_a_job(client, configure):
    configure(max_request_seconds=0.05)
    stack = made.stack([made.page("table")] * 3)
    assert "Prefer: respond-async" in post(client, "documents/classify", stack).json["detail"]
    assert client.post("/documents", data={"file": made.upload(stack)}).location.startswith(
        "/jobs/"
    )


def test_deleting_a_model_keeps_its_half_reviewed_batches(client, dispatcher):
    taught = finished(client, post(client, "documents/train", *made.pages(), name="own"))
    pages = [made.saved(made.page("chart", n), f"{n}.png") for n in range(2)]
    job = finished(client, post(client, "documents/sort", *pages, model="own"))["id"]
    client.put(f"/api/v1/documents/batches/{job}/0", data={"label": "chart"})
    client.delete("/api/v1/models/documents/own")
    documents = client.get(f"/api/v1/documents/batches/{job}").json["documents"]
    assert [document["label"] for document in documents] == ["chart", None]
    assert client.get(f"/api/v1/documents/batches/{job}/1/page").status_code == 200
    assert jobs.find(taught["id"]).files() == {"file": []}
