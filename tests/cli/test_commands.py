import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import rasterio

import made
from fourlens.io.sources import Source

PHOTO, HAIR = made.portrait()


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from fourlens.cli import main; main(['--help'], "
        "standalone_mode=False); print(*sys.modules)"
    )
    words = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "landcover" in words
    assert not {"numpy", "pydantic", "flask"} & set(words)


def test_train_then_classify_to_a_file(cli, tmp_path):
    bands, truth = made.land()
    made.written([made.geotiff(bands), made.table(made.points())], tmp_path)
    assert (
        "Saved delta@1"
        in cli(
            "landcover", "train", "scene.tif", "--labels", "points.csv", "--name", "delta"
        ).stderr
    )
    report = json.loads(
        cli("landcover", "classify", "scene.tif", "--model", "delta", "--out", "maps/a.tif").stdout
    )
    assert [c["area_km2"] for c in report["classes"]] == [0.18] * 3
    with rasterio.open("maps/a.tif") as out:
        assert (out.read(1) == truth + 1).all()
    assert "landcover\tdelta\t1" in cli("models", "list").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.png"], "missing.png cannot be opened: No such file"),
        (["me.png", "--model", "nope"], "no hair model 'nope'"),
        (["me.png", "--size", "2"], "`size` cannot be '2': use 8 to 128"),
        (["me.png", "--out", "me.png"], "is one of the inputs"),
        (["me.png", "--out", "mask.gif"], "a file ending in"),
        (["me.png", "--out", "me.png/mask.png"], "me.png: "),
    ],
)
def test_bad_input_is_a_message_and_a_failure(cli, tmp_path, words, message):
    photo = made.saved(PHOTO, "me.png")
    made.written([photo], tmp_path)
    assert message in cli("hair", "segment", *words, fails=True).stderr
    assert (tmp_path / "me.png").read_bytes() == photo.content


def test_a_batch_goes_on_past_a_bad_file_and_resumes(cli, tmp_path):
    photos = [
        made.saved(PHOTO, "in/a.png"),
        made.saved(PHOTO[::2], "in/a.bmp"),
        made.saved(PHOTO, "in/sub/b.png"),
    ]
    made.written([*photos, Source("in/bad.png", b"?")], tmp_path)
    command = ("hair", "segment", "in", "--method", "textbook", "--out", "in/masks")
    assert "bad.png is not a picture" in cli(*command, fails=True).stderr
    out = tmp_path / "in/masks"
    rows = list(csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["height"], bool(row["error"])) for row in rows] == [
        ("120", False),
        ("240", False),
        ("", True),
        ("240", False),
    ]
    masks = {path: path.stat().st_mtime_ns for path in out.rglob("*.png")}
    assert sorted(path.relative_to(out).as_posix() for path in masks) == [
        "a (2).mask.png",
        "a.mask.png",
        "sub/b.mask.png",
    ]
    assert np.mean((made.opened((out / "sub/b.mask.png").read_bytes()) > 0) == HAIR) > 0.95

    made.saved(PHOTO, "bad.png").copy_to(tmp_path / "in/bad.png")
    with (out / "results.jsonl").open("a") as record:
        record.write('{"file": "cut off')
    cli(*command)
    assert {path: path.stat().st_mtime_ns for path in masks} == masks
    rows = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    assert len({row["file"] for row in rows}) == len(rows) == 4


def test_sidecars_beside_photos_are_no_bad_files(cli, tmp_path):
    photos = made.faces(2)
    made.written([*photos, Source("person 0/0.png.xmp", b"<x/>")], tmp_path / "people")
    assert len(cli("faces", "detect", "people").stdout.splitlines()) == len(photos)
    assert '"skipped": []' in cli("faces", "train", "people", "--name", "g", "--cropped").stdout


def test_a_batch_never_overwrites_someone_elses_table(cli, tmp_path):
    made.written([made.saved(PHOTO, "a.png"), Source("mine.jsonl", b'{"a": 1}\n')], tmp_path)
    assert (
        "not from a batch"
        in cli("faces", "detect", "*.png", "--out", "mine.jsonl", fails=True).stderr
    )
    assert (tmp_path / "mine.jsonl").read_text() == '{"a": 1}\n'


def test_a_batch_is_done_again_when_its_gallery_has_changed(cli, tmp_path):
    made.written(made.faces(2), tmp_path / "people")
    (tmp_path / "people/person 0/0.png").rename(
        tmp_path / os.fsdecode(b"people/person 0/caf\xe9.png")
    )
    cli("faces", "train", "people", "--name", "g", "--cropped")
    for name in ("person 1", "Renamed"):
        cli("faces", "rename", name, "--person", "person 1", "--model", "g")
        cli("faces", "identify", "people", "--model", "g", "--out", "who.csv")
        assert (tmp_path / "who.csv").read_text().count(f",{name},") >= 4
    assert (
        "another kind of batch"
        in cli("faces", "detect", "people", "--out", "who.csv", fails=True).stderr
    )


def test_endings_may_be_in_capitals(cli, tmp_path):
    photos = [made.saved(PHOTO, name) for name in ("A.PNG", "B.PNG")]
    made.written([made.zipped(photos, "S.ZIP"), photos[0]], tmp_path)
    command = ("hair", "segment", "--method", "textbook")
    assert len(cli(*command, "S.ZIP").stdout.splitlines()) == 2
    assert cli(*command, "A.PNG", "--out", "ONE.JSON").stdout == ""
    cli(*command, "S.ZIP", "--out", "TABLE.CSV")
    cli(*command, "S.ZIP", "--out", "LINES.JSONL")
    written = {path.name for path in tmp_path.glob("*.*")} - {"S.ZIP", "A.PNG"}
    assert written == {"ONE.JSON", "TABLE.CSV", "TABLE.jsonl", "LINES.JSONL"}


def test_labels_folders_may_be_given_one_by_one(cli, tmp_path):
    made.written(made.faces(3), tmp_path / "people")
    cli("faces", "train", "people/*", "--name", "g", "--cropped")
    found = cli("faces", "identify", "people/person 2/0.png", "--model", "g").stdout
    assert "person 2" in found
