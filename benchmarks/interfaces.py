"""Each feature through Python, REST and the command line, on an input and on one ten times its size."""

from timing import ALL_CORES, data_folder, seconds  # isort: skip

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image

from fourlens import faces, landcover
from fourlens.core import registry
from fourlens.io.pages import open_pages
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from serving import serving

root, scratch = data_folder(__doc__), tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def photo(path, times):
    image, target = Image.open(path), folder / f"{path.stem}-{times}.jpg"
    scale = (1e6 * times / (image.width * image.height)) ** 0.5
    image.resize(
        (round(image.width * scale), round(image.height * scale)), Image.Resampling.BICUBIC
    ).save(target, quality=92)
    return target


def scene(times):
    with rasterio.open(root / "landcover/amazon-sentinel/sen2.tif") as source:
        bands = np.tile(source.read([2, 3, 4, 8]), (1, 4 * times, 4))
        profile = {
            **source.profile,
            "count": 4,
            "height": bands.shape[1],
            "width": bands.shape[2],
            "compress": "deflate",
        }
    with rasterio.open(folder / f"scene-{times}.tif", "w", **profile) as out:
        out.write(bands)
    return folder / f"scene-{times}.tif"


def stack(times):
    scans = [
        Image.open(path).convert("L")
        for path in sorted(root.glob("documents/tobacco-sample/*/*"))[::21]
    ]
    scans[0].save(folder / f"stack-{times}.pdf", save_all=True, append_images=(scans * times)[1:])
    return folder / f"stack-{times}.pdf"


def decode(path):
    if path.suffix == ".tif":
        with rasterio.open(path) as dataset:
            return dataset.read()
    if path.suffix == ".pdf":
        with open_pages(Source.of(path)) as pages:
            return [pages.grey(index, 1000) for index in range(len(pages))]
    return read_picture(Source.of(path))


portrait, party = (
    sorted((root / "hair/figaro/test/images").iterdir())[7],
    root / "faces/groups/2008_001322.jpg",
)
landcover.train(
    scene(1),
    landcover.TrainOptions(name="m", labels=root / "landcover/amazon-sentinel/polygons.geojson"),
)
faces.train(
    [Source(f"{p.parent.name}/{p.name}", p) for p in sorted(root.glob("faces/lfw10/*/*"))[:100]],
    faces.TrainOptions(name="m"),
)
CASES = [
    ("landcover/classify", scene, "geotiff", {"model": "m"}),
    ("landcover/classify", scene, "png", {"model": "m"}),
    ("faces/identify", lambda times: photo(party, times), "json", {"model": "m"}),
    ("documents/classify", stack, "json", {"text": False}),
    ("hair/segment", lambda times: photo(portrait, times), "json", {"quality": "fast"}),
    ("hair/segment", lambda times: photo(portrait, times), "mask", {}),
    ("hair/segment", lambda times: photo(portrait, times), "recoloured", {}),
    ("meanshift/segment", lambda times: photo(party, times), "png", {}),
]

print(
    "Milliseconds on one core. `output` is the work that only that output needs, with its encoding."
)
print(f"{'':38}{'full decode':>12}{'compute':>9}{'output':>8}{'Python':>8}{'REST':>8}{'CLI':>8}")
with serving(FOURLENS_CORES="1") as server:
    for name, make, form, fields in CASES:
        operation, totals = registry.operation(name), []
        options, output = operation.options.parse(fields), operation.outputs[form]
        for times in (1, 10):
            path, target = make(times), folder / f"out{output.suffix}"
            flags = [
                f"--{key}={value}"
                for key, value in {**fields, "output": form, "out": target}.items()
            ]
            command = [sys.executable, "-m", "fourlens", *name.split("/"), path, *flags]
            environment = {
                **ALL_CORES,
                "FOURLENS_HOME": os.environ["FOURLENS_HOME"],
                "FOURLENS_CORES": "1",
            }
            decoding = seconds(lambda: decode(path), 2)
            computing = seconds(lambda: operation.run([Source.of(path)], options), 2)
            totals.append(
                seconds(lambda: output.save(operation.run([Source.of(path)], options), target), 2)
            )
            rest = seconds(
                lambda: server.post(
                    name, path.read_bytes(), output=form, **fields
                ).raise_for_status(),
                1,
            )
            cli = seconds(
                lambda: subprocess.check_output(
                    command, env=environment, stderr=subprocess.DEVNULL
                ),
                1,
            )
            cells = np.multiply(
                [decoding, computing, max(totals[-1] - computing, 0), totals[-1], rest, cli], 1e3
            )
            growth = f"  {totals[1] / totals[0]:.1f} times" if times == 10 else ""
            print(
                f"{f'{name} {form} × {times}':38}"
                + "{:12.0f}{:9.0f}{:8.0f}{:8.0f}{:8.0f}{:8.0f}".format(*cells)
                + growth,
                flush=True,
            )
