import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rasterio.env import PROJDataFinder

import made

OWN = PROJDataFinder().search_wheel()
pytestmark = pytest.mark.skipif(not OWN, reason="rasterio uses the system's PROJ")


def test_a_map_is_the_same_beside_another_proj(tmp_path, cli):
    made.written([made.geotiff(made.land()[0]), made.table(made.points())], tmp_path)
    with closing(sqlite3.connect(shutil.copy(Path(OWN, "proj.db"), tmp_path))) as db, db:
        db.execute("UPDATE metadata SET value = 0 WHERE key = 'DATABASE.LAYOUT.VERSION.MINOR'")
    command = ["landcover", "classify", tmp_path / "scene.tif", "--labels", tmp_path / "points.csv"]
    command += ["--output", "geojson", "--output", "gpkg", "--output", "geotiff", "--out"]
    cli(*command, tmp_path / "alone")
    environment = os.environ | {"PROJ_DATA": str(tmp_path), "PROJ_LIB": str(tmp_path / "absent")}
    words = [sys.executable, "-m", "fourlens", *command, tmp_path / "beside"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert (done.returncode, "PROJ" in done.stderr) == (0, False), done.stderr
    for name in ("geojson.geojson", "geotiff.tif"):
        assert (tmp_path / "alone" / name).read_bytes() == (tmp_path / "beside" / name).read_bytes()


def test_a_folder_of_the_same_version_stays_in_use(monkeypatch):
    from fourlens.landcover import proj_data

    monkeypatch.setenv("PROJ_DATA", OWN)
    proj_data._ignore_other_versions()
    assert os.environ["PROJ_DATA"] == OWN
