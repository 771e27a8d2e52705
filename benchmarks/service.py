"""The server's own costs, against plain Flask apps."""

from timing import data_folder, faster, line, seconds, seconds_each  # isort: skip

import io
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import requests
from PIL import Image

from fourlens import faces, hair
from fourlens.io.sources import Source
from peers import KERAS_CALLS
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
        for upload, count in ((pages[0], 600), (large, 60)):
            each = seconds(
                lambda: [server.post("meanshift/segment", upload) for _ in range(count)],
                3,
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


def page_times(server):
    """For one page from request to answer, and for each of many when four are sent at a time."""

    def ask(page):
        server.post("documents/classify", page, http=requests, text=False).raise_for_status()

    with ThreadPoolExecutor(4) as pool:
        at_once = seconds(lambda: list(pool.map(ask, pages)), 3) / len(pages)
    return seconds_each(ask, pages), at_once


theirs = []
for call in KERAS_CALLS:
    with serving("keras", KERAS_CALL=call) as server:
        theirs.append(page_times(server))
with serving() as server:
    ours = page_times(server)
    kinds = "request to answer", "throughput, four at a time"
    for kind, one, best in zip(kinds, ours, np.min(theirs, axis=0), strict=True):
        faster(f"a page over REST, {kind}", one, "Flask with Keras at its fastest", best, 2)
    examples = [
        (f"{path.parent.name}/{copy}{path.name}", path.read_bytes())
        for copy in range(2)
        for path in root.glob("documents/rvl-cdip/test/*/*")
    ]
    job = server.post("documents/train", *examples, name="m", method="codebook")
    time.sleep(3)
    busy = seconds_each(lambda page: server.post("documents/classify", page, text=False), pages)
    assert server.http.get(server.url + job.headers["Location"]).json()["state"] == "running"
    line("predictions while a training job runs", busy / ours[0], 2, True)
