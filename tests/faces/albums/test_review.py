"""Edits to a finished album reach all that it offers, and its gallery."""

import csv
import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import made
from fourlens import faces
from fourlens.faces.albums import finished, review
from fourlens.io.sources import Source
from worked import done, queued, result

# Faces 0 to 2 are Collins, who is group 1, and 3 to 5 are Hopper.
PHOTOS = [Source(f"{n}.jpg", photo.content) for n, photo in enumerate(made.people(3))]


class Album:
    def __init__(self, client, job):
        self.client, self.job, self.url = client, job, f"/api/v1/faces/albums/{job.id}"

    def get(self, route):
        return self.client.get(f"{self.url}/{route}", buffered=True)

    def post(self, route, **fields):
        return self.client.post(f"{self.url}/{route}", data=fields)

    def people(self):
        return [(one["name"], one["faces"]) for one in self.get("groups").json["people"]]

    def labels(self):
        """Of each face, once it is known that every download agrees on them."""
        labels = [face["label"] for face in self.get("results/json").json["faces"]]
        rows = csv.DictReader(io.StringIO(self.get("results/csv").data.decode("utf-8-sig")))
        assert [row["label"] or None for row in rows] == labels
        with zipfile.ZipFile(io.BytesIO(self.get("results/xmp").data)) as archive:
            sidecars = [archive.read(name).decode() for name in archive.namelist()]
        for label, sidecar in zip(labels, sidecars, strict=True):
            assert re.findall(r'Name(?:="|>)([^"<\s][^"<]*)', sidecar) == ([label] if label else [])
        return labels


@pytest.fixture
def album(client):
    return Album(client, done("album", PHOTOS))


def enrolled(gallery="people"):
    return {p.name: [photo.file for photo in p.photos] for p in faces.people(gallery).people}


def test_a_name_reaches_the_downloads_and_follows_its_person(album, home):
    assert album.post("groups/1", person="Collins").json["enrolled"] == 3
    assert album.labels() == ["Collins"] * 3 + [None] * 3
    faces.rename("people", "Eileen", person="Collins")
    assert album.labels() == ["Eileen"] * 3 + [None] * 3
    faces.erase("people", person="Eileen")
    assert album.people() == [(None, [0, 1, 2]), (None, [3, 4, 5])]
    files = (path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(b"Collins" in content or b"Eileen" in content for content in files)


def test_those_whom_the_job_named_follow_a_rename_and_an_erasure(client):
    faces.train(made.people(), faces.TrainOptions(name="g"))
    album = Album(client, done("album", PHOTOS, model="g"))
    hopper = album.get("groups").json["people"][1]["group"]
    faces.rename("g", "Eileen", person="Collins")
    assert album.labels() == ["Eileen"] * 3 + ["Hopper"] * 3
    assert b"Collins" not in album.get("results/csv").data
    faces.erase("g", person="Eileen")
    assert album.get("groups").json == {
        "gallery": "g",
        "people": [{"group": hopper, "name": "Hopper", "faces": [3, 4, 5]}],
        "ungrouped": [0, 1, 2],
    }


def test_a_face_that_is_taken_out_is_no_longer_enrolled_and_can_go_back(album):
    album.post("groups/1", person="Collins")
    alone = album.post("groups", faces="1").json["group"]
    assert album.labels() == ["Collins", None, "Collins", None, None, None]
    assert enrolled() == {"Collins": ["0.jpg", "2.jpg"]}
    assert album.post(f"groups/{alone}/merge", into=1).status_code == 204
    assert album.people()[0] == ("Collins", [0, 1, 2])
    assert enrolled() == {"Collins": ["0.jpg", "2.jpg", "1.jpg"]}


def test_a_face_that_an_earlier_album_enrolled_leaves_the_gallery_too(album, client):
    album.post("groups/1", person="Collins")
    again = Album(client, done("album", PHOTOS, model="people"))
    again.post("groups", faces="0")
    assert again.labels()[:3] == [None, "Collins", "Collins"]
    assert enrolled() == {"Collins": ["1.jpg", "2.jpg"]}


def test_taking_out_spares_another_photo_of_the_same_file_name(client):
    faces.enrol(
        made.saved(made.astronaut()[:, ::-1], "0.jpg"),
        faces.EnrolOptions(name="g", person="Collins"),
    )
    album = Album(client, done("album", PHOTOS, model="g"))
    album.post("groups", faces="0")
    assert (album.labels()[:2], enrolled("g")) == ([None, "Collins"], {"Collins": ["0.jpg"]})


def test_groups_merge_unnamed_or_by_getting_one_name(album):
    part = album.post("groups", faces="0,1").json["group"]
    album.post("groups/2/merge", into=1)
    assert album.people() == [(None, [2, 3, 4, 5]), (None, [0, 1])]
    album.post("groups/1", person="Both")
    album.post(f"groups/{part}", person="Both")
    assert album.people() == [("Both", [0, 1, 2, 3, 4, 5])]
    album.post("groups", faces="0,1")
    assert album.get("groups").json["people"][0] == {
        "group": part,
        "name": "Both",
        "faces": [2, 3, 4, 5],
    }


def test_what_an_old_page_asks_for_is_refused_and_changes_nothing(album):
    part = album.post("groups", faces="0").json["group"]
    album.post(f"groups/{part}/merge", into=1)
    album.post("groups/1", person="Collins")
    replies = [
        album.post(f"groups/{part}", person="Gone"),
        album.post("groups/1", person="Another", move="false"),
        album.post("groups/1/merge", into=2),
        album.post("groups/2/merge", into=2),
        album.post("groups", faces="0,6"),
        album.post("groups", faces="-1"),
    ]
    assert [reply.status_code for reply in replies] == [404, 409, 409, 422, 404, 404]
    assert album.people() == [("Collins", [0, 1, 2]), (None, [3, 4, 5])]
    assert enrolled() == {"Collins": ["0.jpg", "1.jpg", "2.jpg"]}


def test_naming_a_group_again_corrects_its_name_as_in_the_first_release(album):
    album.post("groups/1", person="Colins")
    assert album.post("groups/1", person="Collins").status_code == 200
    assert album.labels()[:3] == ["Collins"] * 3
    assert list(enrolled()) == ["Collins"]


def test_a_new_name_wins_over_the_faces_that_stay_enrolled_under_the_old(album, monkeypatch):
    album.post("groups/1", person="Colins")
    monkeypatch.setattr(review, "_MOST_ENROLLED", 1)
    album.post("groups/1", person="Collins")
    assert album.people()[0] == ("Collins", [0, 1, 2])


def test_without_move_no_photo_is_taken_from_another_person(album):
    album.post("groups/2", person="Hopper")
    faces.enrol(PHOTOS[0], faces.EnrolOptions(name="people", person="Eileen"))
    replies = [
        album.post("groups/1", person="Collins", move="false"),
        album.post("groups/1/merge", into=2, move="false"),
    ]
    assert [(reply.status_code, reply.json["field"]) for reply in replies] == [(409, "move")] * 2
    assert (enrolled()["Eileen"], album.people()[0]) == (["0.jpg"], (None, [0, 1, 2]))


def test_the_jobs_own_results_show_the_edits(client):
    album = Album(client, done("album", PHOTOS, outputs=["csv", "xmp", "groups"]))
    album.post("groups/1", person="Collins")
    results = f"/api/v1/jobs/{album.job.id}/results"
    assert client.get(f"{results}/json").json["faces"][0]["label"] == "Collins"
    assert client.get(f"{results}/csv").data.count(b"Collins") == 3
    assert Image.open(io.BytesIO(client.get(f"{results}/groups").data)).format == "JPEG"


def test_edits_at_the_same_time_all_count(album):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda face: review.take_out(album.job.id, [face]), range(6)))
    assert album.people() == [(None, [face]) for face in range(6)]


def test_naming_into_another_gallery_leaves_the_album_as_it_is(album):
    album.post("groups/1", person="Collins")
    album.post("groups/2", person="Hopper", name="navy")
    assert ([name for name, _ in album.people()], list(enrolled("navy"))) == (
        ["Collins", None],
        ["Hopper"],
    )


def test_an_album_that_is_not_finished_cannot_be_edited(client):
    assert Album(client, queued("album", PHOTOS)).post("groups", faces="0").status_code == 409


def test_a_face_is_shown_upright_and_not_its_neighbour(client):
    both = np.hstack([made.astronaut(), made.admiral()])
    files = [made.saved(both, "a.png"), made.saved(np.rot90(made.admiral()), "b.png")]
    album = Album(client, done("album", files))
    looks = [
        np.asarray(Image.open(io.BytesIO(album.get(f"faces/{n}").data)).resize((16, 16))).ravel()
        for n in range(3)
    ]
    collins, _, turned = np.corrcoef(looks)[1]
    assert collins < 0.6 < turned


def test_the_pages_of_a_large_album_leave_nobody_out(album, client):
    found = result(album.job)
    found.faces = [found.faces[0].model_copy(update={"group": n // 4 + 1}) for n in range(20_000)]
    found.groups = 5_000
    album.job.result().write_text(found.model_dump_json())
    wall = f"/faces/albums/{album.job.id}"
    last = client.get(f"{wall}?page=84").text
    assert ("4,981 to 5,000 of 5,000 people" in last, last.count('<li id="group-')) == (True, 20)
    assert "19,801 to 20,000 of 20,000 rows" in client.get(f"{wall}/list?page=100").text
    album.post("groups/5000/merge", into=1)
    assert len(finished.load(album.job.id).person(1).faces) == 8
    assert album.get("results/csv").data.count(b"\n") == 20_001
