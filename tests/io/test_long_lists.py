"""Ten times the usual size takes about ten times as long."""

import io
import pickle
import resource
import tarfile
import time
import zipfile
from pathlib import PurePosixPath

import pytest

import made
from fourlens.errors import TooLarge
from fourlens.io.folders import gather
from fourlens.io.labels import group_by_label
from fourlens.io.names import TakenNames
from fourlens.io.sources import Source
from fourlens.landcover.labels.tables import read_table
from fourlens.landcover.scenes import members
from fourlens.runtime.scratch import Scratch


def files(count, pattern="a/{}.png"):
    return [Source(pattern.format(n), b"%d" % n * 99) for n in range(count)]


def tarred(sources):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for source in sources:
            archive.addfile(tarfile.TarInfo(source.name))
    return Source("files.tar", file.getvalue())


def read_zip(count):
    archive = made.zipped(files(count))
    return lambda: [(one.read(), one.stamp) for one in gather(archive)]


def read_two_zips_in_turn(count):
    archives = [made.zipped(files(count, label + "/{}.png"), f"{label}.zip") for label in "ab"]
    return lambda: [
        one.read() for pair in zip(*group_by_label(archives).values(), strict=True) for one in pair
    ]


def find_rasters(count):
    sources = files(count, "{}.dat") + files(count, "{}.hdr")
    return lambda: members.select_members(sources, PurePosixPath())


def read_long_title(count):
    table = Source("points.csv", b"(" * 10 * count + b"\n" + b"1,2\n" * count)
    return lambda: read_table(table).points


def claim_one_name(count):
    return lambda: list(map(TakenNames().claim, ["scan"] * count))


@pytest.mark.parametrize(
    "prepare", [read_zip, read_two_zips_in_turn, find_rasters, read_long_title, claim_one_name]
)
def test_time_grows_with_the_count(prepare):
    def seconds(count):
        work, start = prepare(count), time.thread_time()
        assert len(work()) >= count
        return time.thread_time() - start

    clock_step, pause_for_garbage = 0.01, 0.3
    assert seconds(5000) < 30 * (seconds(500) + clock_step) + pause_for_garbage


def test_zips_on_disk_hold_no_files_open_and_travel_without_their_index(tmp_path, monkeypatch):
    made.written([made.zipped(files(3), f"{n}.zip") for n in range(300)], tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        found = list(gather(sorted(tmp_path.glob("*.zip"))))
        assert [one.read() for one in found] == [one.content for one in files(3)] * 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert pickle.loads(pickle.dumps(found[0])).read() == found[0].read()
    monkeypatch.setattr(zipfile, "ZipFile", None)
    assert pickle.loads(pickle.dumps(found[1])).read() == found[1].read()


def test_folders_may_be_64_deep(client):
    assert list(group_by_label(made.zipped(files(2, "a/" * 63 + "b/{}.png")))) == ["b"]
    deep = files(1, "a/" * 15_000 + "{}.png")
    with pytest.raises(TooLarge, match="15000 folders deep; the limit is 64"):
        group_by_label(made.zipped(deep))
    with pytest.raises(TooLarge, match="folders deep"):
        members.list_members([tarred(deep)], Scratch())
    reply = client.post("/api/v1/faces/enrol", data={"file": made.upload(deep[0]), "name": "g"})
    assert reply.status_code == 413


def test_links_that_lead_back_are_not_followed(tmp_path):
    root = made.written(files(1), tmp_path / "root")
    for name in ("up", "again"):
        (root / "a" / name).symlink_to(root)
    (root / "b").symlink_to(root / "a")
    assert [one.name for one in gather(root)] == ["a/0.png", "b/0.png"]


def test_a_name_takes_the_first_free_number():
    taken = TakenNames(["A (3).pdf"])
    assert [taken.claim(stem, ".pdf") for stem in "aAa"] == ["a.pdf", "A (2).pdf", "a (4).pdf"]
