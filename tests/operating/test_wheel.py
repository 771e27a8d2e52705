import os
import subprocess
import sys
from pathlib import Path

import requests

import made
from fourlens.core import registry
from served import serving

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_every_pipeline_from_an_empty_folder(tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT],
        check=True,
    )
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "from fourlens import settings; print(settings.RESOURCES, end='')"
    assert subprocess.check_output([sys.executable, "-c", where], text=True, **options) == str(
        site / "fourlens"
    )
    assert sum(path.stat().st_size for path in (site / "fourlens/models").rglob("*")) < 40e6

    photo = made.saved(made.astronaut(), "a.jpg").content
    with serving(**options) as server:
        for pipeline in registry.PIPELINES:
            files = {
                "file": photo,
                **(
                    {"labels": made.table(made.points()).content} if pipeline == "landcover" else {}
                ),
            }
            path = "landcover/classify" if pipeline == "landcover" else pipeline
            page = requests.post(f"{server.url}/{path}", files=files, timeout=99)
            assert '<img src="data:image/' in page.text
        assert requests.get(f"{server.url}/static/js/operation.js", timeout=9).ok
