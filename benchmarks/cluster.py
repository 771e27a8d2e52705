"""A batch on one Dask worker and on two, and what 100,000 small files cost the scheduler and the client."""

from timing import data_folder, faster, seconds  # isort: skip

import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
from distributed import Client

from fourlens import documents, meanshift
from fourlens.io.folders import gather
from fourlens.io.sources import Source
from fourlens.jobs import batch, cluster
from fourlens.runtime.threads import spread
from serving import free_port, running

scans = list(gather(data_folder(__doc__) / "documents/rvl-cdip/test"))
address, quiet = (
    f"tcp://127.0.0.1:{free_port()}",
    ("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
)


def classify():
    operation, options = documents.api.CLASSIFY, documents.ClassifyOptions(text=False)
    with cluster.using(address, operation, options):
        return list(spread(batch.Step(operation.name, options), ((scan, "") for scan in scans)))


with ExitStack() as stack:
    scheduler = psutil.Process(
        stack.enter_context(running("dask", "scheduler", "--host", address, *quiet)).pid
    )
    times = []
    for count in (1, 2):
        worker = (
            "dask",
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            1,
            "--no-nanny",
            *quiet,
        )
        stack.enter_context(running(*worker, OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1"))
        with Client(address, timeout=60) as client:
            client.wait_for_workers(count, 60)
        times.append(seconds(classify, 3))
    faster(f"{len(scans)} pages on two workers", times[1], "on one", times[0], 1.8)

    (tiny := Path(stack.enter_context(tempfile.TemporaryDirectory()), "tiny.pgm")).write_bytes(
        b"P5 1 1 255 a"
    )
    operation, options = meanshift.api.SEGMENT, meanshift.SegmentOptions(merging=0)
    with cluster.using(address, operation, options):
        for done, row in enumerate(
            spread(
                batch.Step(operation.name, options), ((Source.of(tiny), "") for _ in range(100_000))
            ),
            1,
        ):
            assert row["count"] == 1
            if done in (10_000, 100_000):
                sizes = (
                    process.memory_info().rss >> 20 for process in (scheduler, psutil.Process())
                )
                print(
                    "after {} inputs: the scheduler holds {} MB, and the client {} MB".format(
                        done, *sizes
                    )
                )
