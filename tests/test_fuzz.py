"""Whatever our own parsers are given, there is an answer or a FourlensError.

FUZZ_ROUNDS and FUZZ_SEED make the run longer or another. A failure names its round.
"""

import io
import json
import os
import random
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

import made
from fourlens import documents, faces, landcover
from fourlens.core import registry
from fourlens.core.fields import fields
from fourlens.errors import FourlensError
from fourlens.io.folders import gather
from fourlens.io.sources import Source
from fourlens.management import lifecycle
from fourlens.store import models
from fuzzing import WORDS, spoil_arrays, spoil_bytes, spoil_json, spoil_text

ROUNDS, SEED = int(os.environ.get("FUZZ_ROUNDS", 100)), os.environ.get("FUZZ_SEED", "0")
BANDS = made.land()[0]
SCENE, POINTS = made.geotiff(BANDS), made.points(each=4)
LABELS = made.table(POINTS)

# Absurd numbers overflow on their way to being refused.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def fuzz(attempt, rounds=ROUNDS):
    """Some rounds must get through, or only the first check would be tried."""
    failures, answered = {}, 0
    for number in range(rounds):
        try:
            with suppress(FourlensError):
                attempt(random.Random(f"{SEED} {number}"))
                answered += 1
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [
                f"{Path(f.filename).name}:{f.lineno}"
                for f in frames
                if "packages" not in f.filename
            ]
            fault = f"{type(error).__name__} at {own[-2:]}"
            failures.setdefault(fault, f"{fault} in round {number}: {str(error)[:200]!r}")
    assert not failures, "\n".join(failures.values())
    assert answered


def map_scene(files, **options):
    report = landcover.classify(files, landcover.ClassifyOptions(context="off", **options)).report
    return type(report).model_validate_json(report.model_dump_json())


def test_label_tables():
    in_metres = [(name, 500_005 + 10 * x, 3_999_995 - 10 * y) for name, x, y in POINTS]
    in_degrees = [(name, 15 + x / 9000, 36.1447 - y / 11_100) for name, x, y in POINTS]
    tables = [
        LABELS.content,
        b"# survey\r\n" + LABELS.content.replace(b",", b";"),
        made.table(in_metres, "class,x (m),y (m)").content.replace(b",", b"\t"),
        made.table(in_degrees, "class,lon,lat").content,
        made.table([(len(name), x, y) for name, x, y in POINTS], "code,col,row").content,
        "\n".join(f"{x},{y}" for _, x, y in POINTS[:4]).encode(),
    ]

    def attempt(rng):
        table = Source("field.csv", spoil_text(rng, rng.choice(tables)))
        map_scene(SCENE, labels=[table, LABELS][: rng.randint(1, 2)])

    fuzz(attempt)


def test_product_metadata():
    facts = {"SENSOR_ID": "OLI", "SPACECRAFT_ID": "LANDSAT_8", "SUN_ELEVATION": "41.5"}
    for n in (2, 3):
        facts[f"FILE_NAME_BAND_{n}"] = f"L_B0{n}.TIF"
        facts |= {f"REFLECTANCE_MULT_BAND_{n}": "2E-05", f"REFLECTANCE_ADD_BAND_{n}": "-0.1"}
    texts = {
        "L_MTL.txt": "\n".join(f'{key} = "{value}"' for key, value in facts.items()),
        "L_MTL.xml": "<L>{}</L>".format("".join(f"<{k}>{v}</{k}>" for k, v in facts.items())),
        "L_MTL.json": json.dumps({"LANDSAT_METADATA_FILE": {"ALL": facts}}),
        "MTD_MSIL2A.xml": '<?xml version="1.0" encoding="UTF-8"?><a><BOA_QUANTIFICATION_VALUE>10000'
        '</BOA_QUANTIFICATION_VALUE><BOA_ADD_OFFSET band_id="1">-1000</BOA_ADD_OFFSET><s>'
        "<SPECIAL_VALUE_TEXT>NODATA</SPECIAL_VALUE_TEXT><SPECIAL_VALUE_INDEX>0"
        "</SPECIAL_VALUE_INDEX></s></a>",
    }
    bands = [made.geotiff(BANDS[n], f"L_B0{n}.TIF") for n in (2, 3)]

    def attempt(rng):
        name, text = rng.choice(list(texts.items()))
        spoil = rng.choice((spoil_text, spoil_json)) if name.endswith("json") else spoil_text
        map_scene([Source(name, spoil(rng, text.encode())), *bands], labels=LABELS)

    fuzz(attempt)


def test_the_form_binder(client):
    """Opening a job binds and stores an operation's options, and runs nothing."""
    client.application.config["PROPAGATE_EXCEPTIONS"] = True
    operations = [one for name in registry.PIPELINES for one in registry.load(name).operations]

    def attempt(rng):
        operation, form = rng.choice(operations), MultiDict()
        known = fields(operation.options)
        needed = [name for name in known if known[name].required]
        others = rng.choices([*known, *known, "file", "output", "", "ü"], k=rng.randint(1, 2))
        for name in needed + others:
            choices = known[name].choices if name in known else []
            value = rng.choice([*WORDS, *choices * 20])
            if name in needed and rng.random() < 0.7:
                value = "m"
            is_file = name in known and known[name].kind == "file"
            if rng.random() < (0.8 if is_file else 0.05):
                value = FileStorage(io.BytesIO(b"1,2"), value)
            form.add(name, value)
        boundary, body = encode_multipart(form, "boundary")
        reply = client.post(
            f"/api/v1/jobs/open/{operation.name}",
            data=spoil_text(rng, body) if rng.random() < 0.2 else body,
            content_type=f"multipart/form-data; boundary={boundary}",
        )
        assert reply.status_code < 500, reply.text

    fuzz(attempt, 3 * ROUNDS)


def spoil_archive(rng, content):
    """The digests are mostly put right, so that the damage gets further than their check."""
    if rng.random() < 0.15:
        return spoil_bytes(rng, content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    ending = rng.choice((".json", ".json", ".npz", ".npz", ""))
    name = rng.choice([name for name in parts if name.endswith(ending)])
    spoil = {"json": spoil_json, ".npz": spoil_arrays}.get(name[-4:], spoil_bytes)
    parts[name] = rng.choice((spoil,) * 9 + (spoil_bytes,))(rng, parts[name])
    if name.startswith("model/"):
        manifest = json.loads(parts["manifest.json"])
        manifest["files"] |= models.digests({name.removeprefix("model/"): parts[name]})
        parts["manifest.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for part in parts.items():
            archive.writestr(*part)
    return file.getvalue()


def teach_land():
    labels = made.table(made.points())
    landcover.train(SCENE, landcover.TrainOptions(name="m", labels=labels, context="on"))
    return lambda: landcover.classify(SCENE, landcover.ClassifyOptions(model="n")).report


def teach_faces():
    faces.train(
        made.faces(3, 2), faces.TrainOptions(name="m", cropped=True, method="textbook", side=8)
    )
    photo = made.saved(made.face(0), "a.png")
    return lambda: faces.identify(photo, faces.IdentifyOptions(model="n"))


def teach_documents():
    documents.train(made.pages(each=2), documents.TrainOptions(name="m", method="features"))
    page = made.saved(made.page("table"), "a.png")
    return lambda: documents.classify(page, documents.ClassifyOptions(model="n", text=False))


@pytest.mark.parametrize(
    ("pipeline", "teach", "share"),
    [
        ("landcover", teach_land, 2),
        ("faces", teach_faces, 0.5),
        ("documents", teach_documents, 0.2),
    ],
)
def test_model_archives(pipeline, teach, share, client, tmp_path):
    """One that is taken in must also answer, and show its page."""
    client.application.config["PROPAGATE_EXCEPTIONS"] = True
    ask = teach()
    lifecycle.export(pipeline, "m", tmp_path / "m.zip")
    exported = (tmp_path / "m.zip").read_bytes()

    def attempt(rng):
        model = lifecycle.import_model(Source("m.zip", spoil_archive(rng, exported)), "n")
        try:
            client.get(f"/models/{pipeline}/n")
            ask()
        finally:
            lifecycle.delete(model.manifest.pipeline, "n")

    fuzz(attempt, int(share * ROUNDS))


@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
def test_zips(method, tmp_path):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("a/1.csv", "ü/2.csv"):
            archive.writestr(zipfile.ZipInfo(name), LABELS.content, method)

    def attempt(rng):
        (tmp_path / "a.zip").write_bytes(content := spoil_bytes(rng, file.getvalue()))
        for member in gather(rng.choice((Source("a.zip", content), tmp_path / "a.zip"))):
            member.read()

    fuzz(attempt, 3 * ROUNDS)
