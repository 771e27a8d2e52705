"""What starting costs: a command on one file, and a server's first answers and memory."""

from timing import ALL_CORES, data_folder, line, seconds  # isort: skip

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from serving import serving

LIBRARIES = "import numpy, cv2, onnxruntime, PIL.Image; from pydantic import BaseModel"
FIRST_STARTS = 3

root = data_folder(__doc__)
photo = root / "faces/groups/2008_002470.jpg"
page = min(root.glob("documents/rvl-cdip/test/letter/*"))
scene, labels = (
    root / "landcover/amazon-sentinel" / name for name in ("sen2.tif", "polygons.geojson")
)
REQUESTS = {
    "landcover/classify": (scene, {"output": "geotiff"}),
    "faces/detect": (photo, {}),
    "documents/classify": (page, {"text": False}),
    "hair/segment": (photo, {"output": "recoloured"}),
    "meanshift/segment": (photo, {"output": "png"}),
}


def running(*words):
    environment = ALL_CORES | {"FOURLENS_HOME": os.environ["FOURLENS_HOME"]}
    return seconds(lambda: subprocess.check_output(words, env=environment), 9)


def time_commands():
    fourlens = Path(sys.executable).with_name("fourlens")
    ours, click = running(fourlens, "--help"), running(sys.executable, "-c", "import click")
    line(
        f"--help: {ours * 1e3:.0f} ms; importing click: {click * 1e3:.0f} ms", ours / click, 3, True
    )
    importing = running(sys.executable, "-c", LIBRARIES)
    for words in (
        ("faces", "detect", photo),
        ("hair", "segment", photo),
        ("meanshift", "segment", photo),
        ("documents", "classify", page, "--no-text"),
    ):
        ours = running(fourlens, *words)
        what = f"{words[0]} {words[1]}: {ours:.2f} s; importing five libraries: {importing:.2f} s"
        line(what, ours / importing, 2, True)


def start_for_the_first_time():
    """Seconds and megabytes after the start, and after each first answer, with no kernel compiled."""
    with tempfile.TemporaryDirectory() as kernels, serving(NUMBA_CACHE_DIR=kernels) as server:
        figures = {"ready": (server.start_seconds, server.megabytes())}
        for route, (path, fields) in REQUESTS.items():
            taught = (labels.name, labels.read_bytes()) if path == scene else None
            start = time.perf_counter()
            server.post(route, path.read_bytes(), labels=taught, **fields).raise_for_status()
            figures[route] = time.perf_counter() - start, server.megabytes()
    return figures


time_commands()
starts = [start_for_the_first_time() for _ in range(FIRST_STARTS)]
for step in starts[0]:
    taken, memory = map(statistics.median, zip(*(one[step] for one in starts), strict=True))
    line(
        f"first start, {step}: {taken:.1f} s, against 10; {memory:.0f} MB by then",
        taken / 10,
        1,
        True,
    )
idle = statistics.median(one["ready"][1] for one in starts)
line(f"idle memory: {idle:.0f} MB, against 250", idle / 250, 1, True)
