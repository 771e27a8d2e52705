"""The server's own costs, against plain Flask apps."""

from timing import data_folder, faster, line, seconds  # isort: skip

import io
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from PIL import Image

from fourlens import faces, hair
from fourlens.io.sources import Source
from serving import serving

root = data_folder(__doc__)
scans = sorted(root.glob("documents/rvl-cdip/test/*/*"))[::8]


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


pages = [saved(Image.open(path).convert("L"), quality=85) for path in scans]
group = Image.open(root / "faces/groups/2008_002470.jpg")
grainy = Image.blend(
    group.resize((4000, 3000), Image.Resampling.BICUBIC),
    Image.effect_noise((4000, 3000), 60).convert("RGB"),
    0.06,
)
large = saved(grainy, quality=92)

command = [Path(sys.executable).with_name("fourlens"), "--help"]
ours, click = (
    seconds(lambda: subprocess.check_output(words), 9)
    for words in (command, [sys.executable, "-c", "import click"])
)
line(f"--help: {ours * 1e3:.0f} ms; importing click: {click * 1e3:.0f} ms", ours / click, 3, True)

decoding = seconds(lambda: Image.open(io.BytesIO(large)).load())
for what, work, goal in (
    ("fast hair", lambda s: hair.segment(s, hair.SegmentOptions(quality="fast")), 1.5),
    ("faces", faces.detect, 4),
):
    ours = seconds(lambda: work(Source("a.jpg", large)).report.model_dump_json())
    line(
        f"12 megapixels through {what}: {ours * 1e3:.0f} ms; decoding: {decoding * 1e3:.0f} ms",
        ours / decoding,
        goal,
        True,
    )

used = {}
for peer in ("idle", "bare"):
    with serving(peer) as server:
        for upload, count in ((pages[0], 1500), (large, 150)):
            each = seconds(
                lambda: [server.post("meanshift/segment", upload) for _ in range(count)],
                1,
                lambda: sum(server.worker.cpu_times()[:2]),
            )
            used[peer, len(upload)] = each / count
for size in (len(pages[0]), len(large)):
    ours, bare = used["idle", size], used["bare", size]
    line(
        f"CPU around a request of {size >> 10} kB: {ours * 1e3:.2f} ms; bare Flask: {bare * 1e3:.2f} ms",
        ours / bare,
        1.2,
        True,
    )

figures = {}
for peer in (None, "keras"):
    with serving(peer) as server, ThreadPoolExecutor(4) as pool:
        memory = server.megabytes()
        each = seconds(
            lambda: list(
                pool.map(
                    lambda page: server.post(
                        "documents/classify", page, http=requests, text=False
                    ).raise_for_status(),
                    pages,
                )
            ),
            1,
        )
        figures[peer] = each / len(pages), server.start_seconds, memory
        if peer is None:
            usual = seconds(
                lambda: [server.post("documents/classify", page, text=False) for page in pages], 1
            )
            job = server.post(
                "documents/train",
                *(
                    (f"{p.parent.name}/{n}{p.name}", p.read_bytes())
                    for n, p in enumerate(sorted(root.glob("documents/rvl-cdip/test/*/*")))
                ),
                name="m",
                method="codebook",
            )
            time.sleep(3)
            busy = seconds(
                lambda: [server.post("documents/classify", page, text=False) for page in pages], 1
            )
            assert (
                server.http.get(server.url + job.headers["Location"]).json()["state"] == "running"
            )
            line("predictions while a training job runs", busy / usual, 2, True)
(ours, our_start, our_memory), (theirs, their_start, their_memory) = figures.values()
faster("a page over REST, four at a time", ours, "Flask with Keras", theirs, 2)
faster("start to ready", our_start, "Flask with Keras", their_start, 2)
line(
    f"idle memory: {our_memory:.0f} MB; Flask with Keras: {their_memory:.0f} MB",
    their_memory / our_memory,
    3,
)
