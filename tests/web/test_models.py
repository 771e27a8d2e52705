import io
import json
import zipfile

import pytest

import made
from fourlens import documents, faces, landcover
from fourlens.io.sources import Source
from fourlens.store import models

SCENE = made.geotiff(made.land()[0])


def teach_land(names=tuple(made.SPECTRA)):
    landcover.train(
        SCENE, landcover.TrainOptions(name="m", labels=made.table(made.points(names=names)))
    )


CASES = {
    "landcover": (teach_land, "classify", SCENE),
    "faces": (
        lambda: faces.train(made.people(), faces.TrainOptions(name="m")),
        "identify",
        made.people(3)[2],
    ),
    "documents": (
        lambda: documents.train(made.pages(), documents.TrainOptions(name="m")),
        "classify",
        made.pages(seed=9)[0],
    ),
}


def ask(client, pipeline):
    _, verb, file = CASES[pipeline]
    return client.post(
        f"/api/v1/{pipeline}/{verb}", data={"file": made.upload(file), "model": "m"}
    ).json


def bring(client, content, **fields):
    return client.post(
        "/api/v1/models", data={"file": made.upload(Source("m.zip", content)), **fields}
    )


@pytest.mark.parametrize("pipeline", CASES)
def test_an_exported_model_answers_the_same_on_another_machine(
    client, configure, tmp_path, pipeline
):
    CASES[pipeline][0]()
    before, exported = (
        ask(client, pipeline),
        client.get(f"/api/v1/models/{pipeline}/m/export", buffered=True),
    )
    assert ("personal-data" in exported.headers["Content-Disposition"]) == (pipeline == "faces")
    assert client.get(f"/models/{pipeline}/m").status_code == 200
    assert bring(client, exported.data).status_code == 409
    configure(home=tmp_path / "other")
    assert bring(client, exported.data).status_code == 201
    assert ask(client, pipeline) == before


def test_rolling_back_and_deleting(client):
    teach_land(), teach_land("abc")
    assert client.post("/api/v1/models/landcover/m@1/rollback").json["version"] == 3
    assert ask(client, "landcover")["classes"][0]["label"] == "water"
    client.delete("/api/v1/models/landcover/m@3")
    assert [
        version["version"] for version in client.get("/api/v1/models/landcover/m").json["versions"]
    ] == [2, 1]
    client.delete("/api/v1/models/landcover/m")
    assert {model["name"] for model in client.get("/api/v1/models").json["models"]} == {"starter"}


def forged(pipeline, files):
    manifest = {
        "pipeline": pipeline,
        "method": "network",
        "labels": [],
        "name": "x",
        "version": 1,
        "files": models.digests(files),
    }
    parts = {
        "manifest.json": json.dumps(manifest).encode(),
        "records.json": b"[]",
        **{f"model/{k}": v for k, v in files.items()},
    }
    return made.zipped([Source(*part) for part in parts.items()]).content


def with_external_data():
    import onnx

    graph = onnx.load_from_string(models.find("hair", "starter").read("network.onnx"))
    tensor = max(graph.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    onnx.external_data_helper.set_external_data(tensor, "README.md")
    tensor.ClearField("raw_data")
    return forged("hair", {"network.onnx": graph.SerializeToString()})


def pickled():
    import numpy as np

    file = io.BytesIO()
    np.savez(file, gain=np.array([print], object))
    return forged("landcover", {"arrays.npz": file.getvalue()})


@pytest.mark.parametrize(
    "content",
    [
        lambda: b"no zip",
        lambda: made.zipped([Source("a.txt", b"")]).content,
        lambda: forged("hair", {"network.onnx": b"nonsense"}),
        lambda: forged("hair", {"../../escape.json": b"{}"}),
        lambda: forged("../escape", {}),
        lambda: forged("meanshift", {}),
        with_external_data,
        pickled,
    ],
)
def test_a_bad_import_is_refused_and_leaves_nothing(client, home, content):
    reply = bring(client, content())
    assert (reply.status_code, reply.json["detail"][:30]) == (422, "m.zip is not a usable fourlens")
    assert [path.name for path in home.parent.rglob("*") if path.is_file()] in (
        [],
        ["fourlens.sqlite"],
    )


def test_a_backup_is_restored_under_a_running_service(client, cli, tmp_path):
    for teach, _, _ in CASES.values():
        teach()
    before = [ask(client, pipeline) for pipeline in CASES]
    cli("backup", tmp_path / "all.zip")
    faces.erase("m", person="Collins")
    teach_land("abc")
    client.delete("/api/v1/models/documents/m")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:5000])
    assert "Nothing was changed" in cli("restore", tmp_path / "cut.zip", "--yes", fails=True).stderr
    cli("restore", tmp_path / "all.zip", "--yes")
    assert [ask(client, pipeline) for pipeline in CASES] == before
    assert (
        "fourlens.sqlite"
        in zipfile.ZipFile(io.BytesIO((tmp_path / "all.zip").read_bytes())).namelist()
    )


def test_an_interrupted_restore_changes_nothing(cli, tmp_path, monkeypatch):
    cli("backup", tmp_path / "empty.zip")
    teach_land()

    def interrupted(path):
        if path == tmp_path / "home":
            raise KeyboardInterrupt

    monkeypatch.setattr("fourlens.store.home.flush", interrupted)
    cli("restore", tmp_path / "empty.zip", "--yes", fails=True)
    assert models.names("landcover") == ["m"]


def test_scores_that_cannot_be_shown_leave_a_page_to_delete_the_model_on(client):
    scores = {"confusion": 0.5, "overall_accuracy": "a", "curve": [0]}
    models.save(
        "m", models.Manifest(pipeline="hair", method="network", labels=[], scores=scores), {}
    )
    page, curve = client.get("/models/hair/m"), client.get("/api/v1/models/hair/m/curve")
    assert (page.status_code, 'data-method="DELETE"' in page.text, curve.status_code) == (
        409,
        True,
        409,
    )


@pytest.mark.parametrize(
    ("name", "value"), [("levels", 1.0), ("class_baselines", [[1.0]] * 3), ("whiteners", [[[1.0]]])]
)
def test_a_land_cover_model_whose_arrays_do_not_fit_is_damaged(client, name, value):
    teach_land()
    model = models.find("landcover", "m")
    models.save("m", model.manifest, {"arrays.npz": models.npz(**model.arrays() | {name: value})})
    assert ask(client, "landcover")["type"] == "urn:fourlens:damaged-model"
