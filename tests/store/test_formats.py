"""What each release stored opens whole. The zips here were written by that release's own code."""

import zipfile
from pathlib import Path

import pytest

import made
from fourlens import documents, faces, landcover
from fourlens.io.sources import Source
from fourlens.management import lifecycle
from fourlens.store import backups, jobs, keys

HERE = Path(__file__).parent
SCENE = made.geotiff(made.land()[0])


def check_land():
    found = landcover.classify(SCENE, landcover.ClassifyOptions(model="land"))
    assert [(c.label, c.pixels) for c in found.report.classes] == [(n, 1800) for n in made.SPECTRA]


def check_faces():
    photo = made.saved(made.face(2, 9), "a.png")
    (face,) = faces.identify(photo, faces.IdentifyOptions(model="crops")).report.faces
    assert face.label == "person 2"


def check_paper():
    page = made.saved(made.page("table", 50), "a.png")
    report = documents.classify(page, documents.ClassifyOptions(model="paper")).report
    assert report.candidates[0].label == "table"
    assert taught_further() == ["columns", "letter", "table"]


def taught_further():
    options = documents.TrainOptions(name="paper", add=True)
    return documents.train(made.pages(["columns"], 2), options).report.labels


def check_home(client, number):
    check_land(), check_faces(), check_paper()
    assert keys.scope_of(f"key-of-format-{number}") == "predict"
    (job,) = jobs.every()
    batch = client.get(f"/api/v1/documents/batches/{job.id}").json
    assert [document["label"] for document in batch["documents"]] == ["corrected"]
    (scene,) = client.get("/api/v1/landcover/scenes").json["scenes"]
    mapped = client.post(f"/api/v1/landcover/scenes/{scene['id']}/classify").json
    assert mapped["classes"][0]["area_km2"] == 0.18
    labels = client.get(f"/api/v1/landcover/scenes/{scene['id']}/labels").json
    assert labels["colours"] == [one["colour"] for one in mapped["classes"]]
    assert "100.0%" in client.get(f"/landcover/scenes/{scene['id']}/accuracy").text


@pytest.mark.parametrize("number", [1, 2])
def test_a_home_opens_whole(home, client, number):
    with zipfile.ZipFile(HERE / f"home-{number}.zip") as archive:
        archive.extractall(home)
    check_home(client, number)


def test_a_backup_of_format_1_gives_each_version_its_own_examples(client):
    """Version 2 added charts, and version 3 is version 1 again."""
    backups.restore(HERE / "backup-1.zip")
    check_home(client, 1)
    lifecycle.roll_back("documents", "paper@2")
    assert taught_further() == ["chart", "columns", "letter", "table"]


@pytest.mark.parametrize(
    ("pipeline", "check"),
    [("landcover", check_land), ("faces", check_faces), ("documents", check_paper)],
)
def test_an_export_of_format_1_imports(pipeline, check):
    with zipfile.ZipFile(HERE / "exports-1.zip") as archive:
        lifecycle.import_model(Source("old.zip", archive.read(f"{pipeline}.zip")), None)
    check()


def test_examples_of_a_version_deleted_under_format_1_do_not_return(home):
    with zipfile.ZipFile(HERE / "backup-1.zip") as archive:
        archive.extractall(home, [name for name in archive.namelist() if "paper/2/" not in name])
    assert taught_further() == ["columns", "letter", "table"]
