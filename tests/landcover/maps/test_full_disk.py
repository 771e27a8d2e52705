import tempfile

import numpy as np
import pyogrio
import pytest
import rasterio
from werkzeug.test import EnvironBuilder

import made
from disks import leave, mounted
from fourlens import landcover
from fourlens.errors import StorageFailed
from fourlens.landcover import api
from fourlens.landcover.maps import geotiff
from fourlens.runtime import scratch

DISK_BYTES = 2**22
PAGE = 4096


@pytest.fixture
def disk(tmp_path):
    with mounted(tmp_path / "disk", DISK_BYTES) as folder:
        yield folder


def speckled(side):
    """Its map hardly compresses."""
    bands = made.land(side, side)[0]
    bands[:, 60:] = (
        np.random.default_rng(0).permutation(bands[:, 60:].reshape(4, -1), 1).reshape(4, -1, side)
    )
    rows = [(name, column * side // 90, row) for name, column, row in made.points()]
    return made.geotiff(bands), made.table(rows)


def content(path):
    if path.suffix != ".tif":
        return pyogrio.raw.read(path)[2].tolist()
    with rasterio.open(path) as file:
        return file.read().tobytes(), file.read(out_shape=(1, 100, 100)).tobytes(), file.tags(1)


@pytest.mark.parametrize("full", ["target", "temporary folder"])
@pytest.mark.parametrize("name", ["tiled", "geotiff", "confidence", "geojson", "gpkg"])
def test_an_output_is_whole_or_fails(disk, tmp_path, monkeypatch, name, full):
    output = api.CLASSIFY.outputs[name]
    scene, labels = speckled(600 if output.suffix == ".tif" else 64)
    land = landcover.classify(scene, landcover.ClassifyOptions(labels=labels))
    output.save(land, whole := tmp_path / f"whole{output.suffix}")
    if full == "target":
        path, size = disk / whole.name, whole.stat().st_size
    else:
        path, size = tmp_path / f"map{output.suffix}", 2**20
        monkeypatch.setattr(tempfile, "tempdir", str(disk))
    failures = []
    for room in (0, PAGE, size // 2, size - 2 * PAGE, size - PAGE, DISK_BYTES):
        leave(disk, room)
        try:
            output.save(land, path)
        except StorageFailed:
            failures.append(room)
            assert not path.exists()
        else:
            assert content(path) == content(whole)
            path.unlink()
    assert DISK_BYTES not in failures
    assert failures or (name, full) == ("tiled", "temporary folder")


def test_a_disk_that_was_full_for_a_moment_is_noticed(disk):
    scene, labels = speckled(2100)
    land = landcover.classify(scene, landcover.ClassifyOptions(labels=labels))

    def pieces():
        leave(disk, 10 * PAGE)
        yield from ((piece.window, piece.classes) for piece in land.pieces())
        (disk / "ballast").unlink()

    with rasterio.Env(GDAL_CACHEMAX=2**20), pytest.raises(StorageFailed):
        geotiff.write_classes(disk / "map.tif", land.grid, land.legend, pieces(), cog=False)


def test_the_command_and_the_route_fail_on_a_full_disk(disk, tmp_path, monkeypatch, cli, client):
    scene, labels = speckled(600)
    made.written([scene, labels], tmp_path)
    leave(disk, 3 * PAGE)
    options = "--labels", tmp_path / labels.name, "--output", "tiled", "--out", disk / "map.tif"
    said = cli("landcover", "classify", tmp_path / scene.name, *options, fails=True).output
    assert "the disk is full" in said
    assert not (disk / "map.tif").exists()

    form = {"file": made.upload(scene), "labels": made.upload(labels), "output": "tiled"}
    request = EnvironBuilder("/api/v1/landcover/classify", method="POST", data=form).get_request()
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    monkeypatch.setattr(scratch, "IN_MEMORY", disk)
    assert client.open(request).status_code == 507
