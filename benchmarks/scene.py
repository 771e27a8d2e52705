"""A large GeoTIFF from file to file, against reading it and against scikit-learn's QDA."""

from timing import faster, line, seconds  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import rasterio
from affine import Affine
from rasterio.windows import Window

from fourlens import landcover
from fourlens.landcover.maps.geotiff import write_map
from fourlens.landcover.scenes.grid import split_window

MEMORY = {"off": 200, "on": 300}
"""The most megabytes over idle, without and with the second step."""
PROFILE = {
    "crs": 32633,
    "transform": Affine(10, 0, 5e5, 0, -10, 4e6),
    "tiled": True,
    "compress": "deflate",
}


def make(path, side):
    """Patches of two classes with noise, and 150 labelled points spread over all of it."""
    rng = np.random.default_rng(0)
    truth = cv2.resize(rng.normal(size=(25, 25)), (2000, 2000), interpolation=cv2.INTER_CUBIC) > 0.7
    means = np.array([(900, 1100, 1000, 2800), (700, 750, 550, 400)])[truth.astype(int)]
    tile = (means * rng.normal(1, 0.08, means.shape)).astype("u2").transpose(2, 0, 1)
    repeated = np.tile(tile, (1, 2, 2))
    with rasterio.open(
        path, "w", "GTiff", side, side, 4, dtype="uint16", bigtiff="if_safer", zlevel=1, **PROFILE
    ) as out:
        for window in split_window(Window(0, 0, side, side), 1024, 1024):
            part = repeated[:, window.row_off % 2000 :, window.col_off % 2000 :]
            out.write(part[:, : window.height, : window.width], window=window)
    os.sync()  # else the disk is still being written while the scene is timed
    spots = rng.integers(side, size=(150, 2))
    classes = truth[spots[:, 1] % 2000, spots[:, 0] % 2000].astype(int)
    np.savetxt(
        path.with_suffix(".csv"),
        np.c_[classes, spots],
        "%d",
        ",",
        header="class,col,row",
        comments="",
    )
    return tile[:, spots[:, 1] % 2000, spots[:, 0] % 2000].T, classes


def train(path):
    labels = path.with_suffix(".csv")
    landcover.train(path, landcover.TrainOptions(name="m", labels=labels, context="on"))


def ours(path, cog=False, labels=False, context="off"):
    """Its classes are too clear for the second step to come on by itself."""
    teacher = {"labels": path.with_suffix(".csv")} if labels else {"model": "m"}
    options = landcover.ClassifyOptions(**teacher, context=context)
    write_map(landcover.classify(path, options), path.with_name("map.tif"), cog)


def windows(path):
    with rasterio.open(path) as scene:
        for window in split_window(Window(0, 0, scene.width, scene.height), 1024, 1024):
            yield window, scene.read(window=window)


def read(path):
    for _ in windows(path):
        pass


def with_qda(path, qda):
    with rasterio.open(
        path.with_name("qda.tif"), "w", "GTiff", 8000, 8000, 1, dtype="uint8", zlevel=1, **PROFILE
    ) as out:
        for window, bands in windows(path):
            out.write(
                qda.predict(bands.reshape(4, -1).T).reshape(bands.shape[1:]).astype("B"), 1, window
            )


def peak_mb():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def in_process(path, cores, context="off"):
    """Seconds with the file cached and not, and megabytes over idle, in a process of its own."""
    environment = {**os.environ, "FOURLENS_CORES": str(cores)}
    command = [sys.executable, __file__, path, context]
    return map(float, subprocess.check_output(command, env=environment).split())


def main():
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scene.tif")
        qda = QuadraticDiscriminantAnalysis().fit(*make(path, 8000))
        train(path)
        reading = seconds(lambda: read(path), 3, time.process_time)
        for what, options, goal in (
            ("a tiled GeoTIFF", {}, 1.5),
            ("a COG", {"cog": True}, 2),
            ("a tiled GeoTIFF, from 150 points", {"labels": True, "context": None}, 1.5),
            ("a tiled GeoTIFF, with the second step", {"context": "on"}, 3),
            ("the same, from 150 points", {"labels": True, "context": "on"}, 3),
        ):
            used = seconds(lambda: ours(path, **options), 3, time.process_time)
            line(
                f"8000² × 4 to {what}: {used:.2f} s of CPU; GDAL reads it in {reading:.2f} s",
                used / reading,
                goal,
                True,
            )
        faster(
            "the same",
            seconds(lambda: ours(path), 3),
            "scikit-learn QDA",
            seconds(lambda: with_qda(path, qda), 3),
            4,
        )
        (one, *_), small = in_process(path, 1), {c: list(in_process(path, 2, c)) for c in MEMORY}
        faster("on two cores", small["off"][0], "on one", one, 1.7)
        make(path, 25_300)
        for context, most in MEMORY.items():
            *shorter, less = small[context]
            *longer, more = in_process(path, 2, context)
            for size, used in (("", less), ("ten times the pixels, ", more)):
                what = f"{size}context={context}: {used:.0f} MB over idle, against {most}"
                line(what, used / most, 1, True)
            states = ("cached, as far as memory allows", "both from the disk")
            for state, short, long in zip(states, shorter, longer, strict=True):
                what = f"ten times the pixels, context={context}, {state}"
                line(f"{what}: {long:.1f} s against {short:.2f} s", long / short, 11, True)


def from_the_disk(path, context):
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    start = time.perf_counter()
    ours(path, context=context)
    return time.perf_counter() - start


def measure(path, context):
    landcover.api.warm_up()
    idle = peak_mb()
    train(path)
    cached = seconds(lambda: ours(path, context=context), 3)
    uncached = from_the_disk(path, context)
    ours(path, cog=True, context=context)
    print(cached, uncached, peak_mb() - idle)


if __name__ == "__main__":
    measure(Path(sys.argv[1]), sys.argv[2]) if sys.argv[1:] else main()
