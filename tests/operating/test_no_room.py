"""A real server, whose home and temporary folder are really full."""

import os
import re
import shutil
import signal
import tempfile

import pytest
import requests

import made
import office
from disks import leave, mounted
from fourlens import faces, landcover
from fourlens.documents.text import ocr
from fourlens.errors import StorageFailed
from fourlens.io.sources import Source
from fourlens.store import jobs, keys, reserve
from fourlens.web import uploads
from served import answers, descendants, serving, until

PHOTO = made.saved(made.portrait()[0], "me.png")
SCENE, LABELS = made.geotiff(made.land()[0]), made.table(made.points())
SCAN = office.scan(office.paper("invoice"))


def check_predictions(server):
    assert requests.get(f"{server.url}/healthz", timeout=9).ok
    assert server.call("POST", "hair/segment", PHOTO, output="mask,cutout").ok
    assert server.call("POST", "landcover/classify", SCENE, model="m", output="geotiff").ok
    text = server.call("POST", "documents/classify", SCAN).json()["pages"][0]["read"]
    assert text == ("ocr" if ocr.is_installed() else None)


def test_predictions_and_deletes_work_and_writes_are_refused(tmp_path, configure):
    with mounted(tmp_path / "disk", 2**26) as disk, mounted(tmp_path / "tmp", 2**22) as temporary:
        configure(home=disk / "home", min_free_mb=0)
        landcover.train(SCENE, landcover.TrainOptions(name="m", labels=LABELS))
        faces.train(made.faces(), faces.TrainOptions(name="g", cropped=True))
        job = jobs.create("faces/detect", None, {}, ["json"])
        scene_part = {"files": {"file": (SCENE.name, SCENE.content)}, "timeout": 99}
        with serving(env=os.environ | {"TMPDIR": str(temporary)}) as server:
            scene = requests.post(f"{server.url}/api/v1/landcover/scenes", **scene_part).json()[
                "id"
            ]
            until(lambda: (disk / "home" / reserve.NAME).exists())
            leave(disk, 0), leave(temporary, 0)
            check_predictions(server)
            for reply in (
                server.call(
                    "POST", "faces/enrol", made.saved(made.face(7), "a.png"), name="g", person="a"
                ),
                server.call("POST", "documents/sort", PHOTO),
                server.call("POST", "landcover/scenes", SCENE),
                server.call("POST", "faces/detect", Source("large.png", bytes(2**24 + 1))),
            ):
                assert (reply.status_code, reply.json()["type"]) == (
                    507,
                    "urn:fourlens:storage-failed",
                )
            for route in (
                f"jobs/{job.id}",
                "faces/galleries/g/people/person 0",
                f"landcover/scenes/{scene}",
                "models/faces/g",
            ):
                leave(disk, 0)
                assert server.call("DELETE", route).status_code == 204, route

            # A worker that starts on the full disks serves too, and goes on with the counts.
            leave(disk, 0)
            worker = next(iter(descendants(server.process.pid)))
            os.kill(worker, signal.SIGKILL)
            until(lambda: worker not in descendants(server.process.pid))
            check_predictions(server)
            metrics = requests.get(f"{server.url}/metrics", timeout=9).text
            assert re.search(r'_count\{.*route="/api/v1/hair/segment",status="200"\} 2\.0', metrics)
            until(lambda: answers(f"{server.url}/readyz"))


def test_the_reserve_is_taken_back_after_it_was_used(tmp_path, configure):
    with mounted(tmp_path / "disk", 2**24) as disk:
        configure(home=disk / "home")
        for name in "ab":
            keys.create(name)
        reserve.keep()
        leave(disk, 0)
        with pytest.raises(StorageFailed):
            keys.create("c")
        for name in "ab":
            keys.revoke(name)
            assert shutil.disk_usage(disk).free == 0
        assert keys.every() == []


def test_an_upload_is_never_cut_short_in_silence(tmp_path):
    with mounted(tmp_path / "disk", 2**16) as disk, uploads._Spilled(disk / "upload", "w") as file:
        leave(disk, 4096)
        with pytest.raises(OSError, match="No space"):
            file.write(bytes(9000))


@pytest.mark.skipif(not ocr.is_installed(), reason="Tesseract is not installed")
def test_words_that_tesseract_could_not_write_are_no_empty_page(tmp_path, monkeypatch):
    with mounted(tmp_path / "disk", 2**20) as disk:
        monkeypatch.setattr(tempfile, "tempdir", str(disk))
        leave(disk, 0)
        with pytest.raises(StorageFailed, match="temporary folder is full"):
            ocr.recognise(made.page("letter")[:99], "eng")
