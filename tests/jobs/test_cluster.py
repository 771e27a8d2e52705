"""On a real scheduler, with two worker processes on loopback."""

import json
import os
import signal
import sys
import threading
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client

import made
from fourlens import documents, faces, landcover
from served import free_port, running, until

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


@pytest.fixture
def cluster(tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    # The workers have a home of their own, so a model must travel.
    options = {"env": {**os.environ, "FOURLENS_HOME": str(tmp_path / "elsewhere")}, "cwd": tmp_path}
    dask, quiet = (
        (sys.executable, "-m", "dask"),
        ("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    with ExitStack() as stack:
        stack.enter_context(running(*dask, "scheduler", "--host", address, *quiet, **options))
        worker = (
            *dask,
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            "1",
            "--no-nanny",
            *quiet,
        )
        workers = [stack.enter_context(running(*worker, **options)) for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, 60)
        yield address, workers


def test_a_batch_equals_the_local_one_though_a_worker_is_killed(cli, cluster, tmp_path):
    address, workers = cluster
    documents.train(made.pages(), documents.TrainOptions(name="own"))
    documents.train(made.pages(each=4), documents.TrainOptions(name="own"))
    folder, far = made.written(made.pages(each=40), tmp_path / "in"), tmp_path / "far.jsonl"
    cli("documents", "classify", folder, "--model", "own", "--out", tmp_path / "near.jsonl")

    def kill_halfway():
        until(lambda: far.exists() and far.read_text().count("\n") > 30)
        os.kill(workers[0].pid, signal.SIGKILL)

    killer = threading.Thread(target=kill_halfway)
    killer.start()
    cli("documents", "classify", folder, "--model", "own", "--out", far, "--scheduler", address)
    killer.join()
    assert far.read_text() == (tmp_path / "near.jsonl").read_text()
    assert json.loads(far.read_text().splitlines()[-1])["model"] == "own@2"


def test_a_scene_is_shared_out_by_windows(cli, cluster, tmp_path):
    bands = made.land()[0]
    landcover.train(
        made.geotiff(bands), landcover.TrainOptions(name="m", labels=made.table(made.points()))
    )
    made.geotiff(np.tile(bands, (1, 35, 24)), tiled=True).copy_to(tmp_path / "large.tif")
    command = ("landcover", "classify", tmp_path / "large.tif", "--model", "m", "--out")
    near, far = (
        cli(*command, tmp_path / "near.tif"),
        cli(*command, tmp_path / "far.tif", "--scheduler", cluster[0]),
    )
    assert near.stdout == far.stdout
    assert (tmp_path / "near.tif").read_bytes() == (tmp_path / "far.tif").read_bytes()


def test_a_gallery_travels_whole(cli, cluster, tmp_path):
    faces.train(made.faces(), faces.TrainOptions(name="g", cropped=True))
    faces.erase("g", person="person 0")
    command = (
        "faces",
        "identify",
        made.written(made.faces(each=1), tmp_path / "in"),
        "--model",
        "g",
    )
    assert cli(*command, "--scheduler", cluster[0]).stdout == cli(*command).stdout
