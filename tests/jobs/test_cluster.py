"""On a real scheduler, with two worker processes on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
from distributed import Client

import made
from fourlens import documents, faces, landcover
from served import free_port, running, until

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


@dataclass
class Cluster:
    address: str
    workers: list[subprocess.Popen]
    client: Client

    def tasks_done(self):
        """By each living worker, under its process id."""
        counts = self.client.run(
            lambda dask_worker: (os.getpid(), dask_worker.state.executed_count)
        )
        return dict(counts.values())


@pytest.fixture
def cluster(tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    # The workers have a home of their own, so a model must travel.
    options = {"env": {**os.environ, "FOURLENS_HOME": str(tmp_path / "elsewhere")}, "cwd": tmp_path}

    def dask(words):
        quiet = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        return running(sys.executable, "-m", "dask", *words.split(), *quiet, **options)

    worker = f"worker {address} --host 127.0.0.1 --nthreads 1 --no-nanny"
    with (
        dask(f"scheduler --host {address}"),
        dask(worker) as first,
        dask(worker) as second,
        Client(address, timeout=60, set_as_default=False) as client,
    ):
        client.wait_for_workers(2, 60)
        yield Cluster(address, [first, second], client)


def test_a_batch_equals_the_local_one_though_a_worker_is_killed(cli, cluster, tmp_path):
    victim, survivor = cluster.workers
    documents.train(made.pages(), documents.TrainOptions(name="own", text=False))
    documents.train(made.pages(each=4), documents.TrainOptions(name="own", text=False))
    folder, far = made.written(made.pages(each=40), tmp_path / "in"), tmp_path / "far.jsonl"
    cli("documents", "classify", folder, "--model", "own", "--out", tmp_path / "near.jsonl")

    def kill_halfway():
        until(lambda: far.exists() and far.read_text().count("\n") > 30)
        done = cluster.tasks_done()
        victim.kill()
        return done

    command = ("documents", "classify", folder, "--model", "own", "--out", far)
    with ThreadPoolExecutor(1) as thread:
        before_the_kill = thread.submit(kill_halfway)
        cli(*command, "--scheduler", cluster.address)
    assert before_the_kill.result()[victim.pid] > 0
    assert cluster.tasks_done()[survivor.pid] > before_the_kill.result()[survivor.pid]
    assert far.read_text() == (tmp_path / "near.jsonl").read_text()
    assert json.loads(far.read_text().splitlines()[-1])["model"] == "own@2"


def test_a_scene_is_shared_out_by_windows(cli, cluster, tmp_path):
    bands = made.land()[0]
    landcover.train(
        made.geotiff(bands), landcover.TrainOptions(name="m", labels=made.table(made.points()))
    )
    made.geotiff(np.tile(bands, (1, 35, 24)), tiled=True).copy_to(tmp_path / "large.tif")
    command = ("landcover", "classify", tmp_path / "large.tif", "--model", "m", "--out")
    near = cli(*command, tmp_path / "near.tif")
    far = cli(*command, tmp_path / "far.tif", "--scheduler", cluster.address)
    assert sum(cluster.tasks_done().values()) > 1
    assert near.stdout == far.stdout
    assert (tmp_path / "near.tif").read_bytes() == (tmp_path / "far.tif").read_bytes()


def test_a_gallery_travels_whole(cli, cluster, tmp_path):
    faces.train(made.faces(), faces.TrainOptions(name="g", cropped=True))
    faces.erase("g", person="person 0")
    folder = made.written(made.faces(each=1), tmp_path / "in")
    command = ("faces", "identify", folder, "--model", "g")
    assert cli(*command, "--scheduler", cluster.address).stdout == cli(*command).stdout
    assert sum(cluster.tasks_done().values()) > 0


def test_a_scheduler_without_workers_is_reported(cli, tmp_path, monkeypatch, caplog):
    address = f"tcp://127.0.0.1:{free_port()}"
    monkeypatch.setattr("fourlens.jobs.cluster._WORKER_SECONDS", 2)
    folder = made.written(made.pages(each=1), tmp_path / "in")
    words = f"-m dask scheduler --host {address} --no-dashboard --dashboard-address 127.0.0.1:0"
    with (
        running(sys.executable, *words.split(), cwd=tmp_path),
        Client(address, timeout=60, set_as_default=False),
    ):
        said = cli("documents", "classify", folder, "--scheduler", address, fails=True).output
    assert f"Start some with `dask worker {address}`" in said
    assert "has no workers. Waiting" in caplog.text
