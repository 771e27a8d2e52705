"""The server under load: many mixed requests, huge photos at once, and long PDFs."""

from timing import data_folder, line  # isort: skip

import io
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests
from PIL import Image

from serving import serving

root = data_folder(__doc__)
portraits = [path.read_bytes() for path in sorted((root / "faces/lfw-strangers").iterdir())[:9]]
band, points = io.BytesIO(), b"class,col,row\na,5,5\na,9,40\nb,60,60\nb,50,20"
Image.open(root / "landcover/hooghly/band4.jpg").resize((64, 64)).save(band, "TIFF")
good = [
    *(("faces/detect", portrait, {}) for portrait in portraits),
    *(
        ("hair/segment", portrait, {"quality": "fast", "output": "mask"})
        for portrait in portraits[:4]
    ),
    *(("meanshift/segment", portrait, {"grid": 48}) for portrait in portraits[:3]),
    ("documents/classify", portraits[0], {"text": False}),
    ("landcover/classify", band.getvalue(), {"labels": points, "method": "textbook"}),
]
bad = [("hair/segment", portraits[0][:900], {}), ("documents/classify", b"%PDF-1.4 cut", {})]
cases = good + bad


def ask(server, number):
    route, file, fields = cases[number]
    reply = server.post(route, file, http=requests, **fields)
    return reply.status_code, reply.content


with serving() as server, ThreadPoolExecutor(32) as pool:
    expected, rng, memory, outcomes = (
        [ask(server, n) for n in range(len(cases))],
        random.Random(0),
        [],
        Counter(),
    )
    for _ in range(10):
        drawn = rng.choices(range(len(cases)), k=2000)
        for number, answer in zip(drawn, pool.map(lambda n: ask(server, n), drawn), strict=True):
            outcomes[answer[0], "same" if answer == expected[number] else "DIFFERENT"] += 1
        memory.append(server.megabytes())
    print("20,000 requests from 32 clients:", dict(outcomes))
    line(
        f"memory after the first 4,000 and at the end: {memory[1]:.0f} and {memory[-1]:.0f} MB",
        memory[-1] / memory[1],
        1.05,
        True,
    )

huge = io.BytesIO()
Image.open(next((root / "hair/figaro/test/images").iterdir())).resize((6000, 8000)).save(
    huge, "JPEG"
)
for count, megabytes in ((1, 1500), (8, 2000)):
    with serving() as server, ThreadPoolExecutor(count) as pool:
        replies = pool.map(
            lambda _: server.post(
                "hair/segment", huge.getvalue(), http=requests, output="mask,cutout"
            ),
            range(count),
        )
        statuses, peak = [reply.status_code for reply in replies], server.peak_megabytes()
        line(
            f"{count} × 48 megapixels: {statuses}, {peak:.0f} MB against {megabytes}",
            peak / megabytes,
            1,
            True,
        )

peaks = []
scans = [
    Image.open(path).convert("L")
    for path in sorted(root.glob("documents/rvl-cdip/test/*/*"))[::7][:50]
]
for count in (100, 1000):
    pdf = io.BytesIO()
    scans[0].save(pdf, "PDF", save_all=True, append_images=(scans * 20)[1:count])
    with serving() as server:
        assert (
            len(server.post("documents/classify", pdf.getvalue(), text=False).json()["pages"])
            == count
        )
        peaks.append(server.peak_megabytes())
line(
    f"PDFs of 100 and 1,000 pages: {peaks[0]:.0f} and {peaks[1]:.0f} MB",
    peaks[1] / peaks[0],
    1.2,
    True,
)
