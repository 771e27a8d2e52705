"""Shared by the benchmarks. Import it first: it holds every library to one core."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
ALL_CORES = dict(os.environ)
"""The environment as it was, for servers."""

for _name in (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "RAYON_NUM_THREADS",
):
    os.environ[_name] = "1"
os.environ |= {
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
os.environ.setdefault("FOURLENS_CORES", "1")
_home = tempfile.TemporaryDirectory()
os.environ["FOURLENS_HOME"] = _home.name


def data_folder(description):
    return arguments(description).data


def arguments(description, **paths):
    """The data folder, and an optional flag for each of `paths`, which gives its help."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data",
        type=lambda text: Path(text).resolve(),
        help="the data folder that docs/measurements.md describes",
    )
    for name, help_text in paths.items():
        parser.add_argument(f"--{name}", type=Path, help=help_text)
    return parser.parse_args()


def seconds(work, repeats=5, clock=time.perf_counter):
    """The median of several runs, after one that warms the caches."""
    work()
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times)


def seconds_each(work, items, repeats=3):
    return seconds(lambda: [work(item) for item in items], repeats) / len(items)


def faster(what, ours, peer, theirs, goal):
    line(f"{what}: {ours * 1e3:,.3f} ms; {peer}: {theirs * 1e3:,.3f} ms", theirs / ours, goal)


def line(what, ratio, goal, at_most=False):
    met = ratio <= goal if at_most else ratio >= goal
    print(
        f"{'ok   ' if met else 'SHORT'} {ratio:6.2f}x (goal {'<=' if at_most else '>='} {goal:g})  {what}",
        flush=True,
    )
