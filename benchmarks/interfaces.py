"""Each feature through Python, REST and the command line, on an input and on one ten times its size."""

from timing import ALL_CORES, data_folder, seconds  # isort: skip

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pikepdf
import rasterio
from PIL import Image

from fourlens import faces, landcover
from fourlens.core import registry
from fourlens.documents.text.reader import Reader
from fourlens.io.folders import gather
from fourlens.io.pages import open_pages
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.landcover.maps.geotiff import write_map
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


def land_map(times, smooth=0):
    land = landcover.classify(scene(times), landcover.ClassifyOptions(model="m", smooth=smooth))
    write_map(land, path := folder / f"map-{times}-{smooth}.tif", cog=False)
    return path


def office_files(times):
    """Four that have their own words, or forty."""
    return born_digital[:: len(born_digital) // (4 * times)][: 4 * times]


def office_stack(times):
    with pikepdf.new() as joined:
        for path in office_files(times):
            with pikepdf.open(path) as one:
                joined.pages.extend(one.pages)
        joined.save(folder / f"office-{times}.pdf")
    return folder / f"office-{times}.pdf"


def has_words(path):
    with open_pages(Source.of(path)) as pages:
        return all(Reader("eng").trusts(pages.text(index)) for index in range(len(pages)))


def decode(path):
    if path.suffix == ".tif":
        with rasterio.open(path) as dataset:
            return dataset.read()
    if path.suffix == ".pdf":
        with open_pages(Source.of(path)) as pages:
            return [pages.grey(index, 1000) for index in range(len(pages))]
    return read_picture(Source.of(path))


def one(make, *given):
    return lambda times: [make(*given, times)]


portrait = sorted((root / "hair/figaro/test/images").iterdir())[7]
party = root / "faces/groups/2008_001322.jpg"
people = sorted(root.glob("faces/lfw10/*/*"))
born_digital = [path for path in sorted(root.glob("documents/modern/test/*/*")) if has_words(path)]
polygons = root / "landcover/amazon-sentinel/polygons.geojson"
landcover.train(scene(1), landcover.TrainOptions(name="m", labels=polygons))
faces.train(list(gather(root / "faces/lfw10"))[:100], faces.TrainOptions(name="m"))
CASES = [
    ("landcover/classify", one(scene), "geotiff", {"model": "m"}),
    ("landcover/classify", one(scene), "png", {"model": "m"}),
    ("landcover/classify", one(scene), "gpkg", {"model": "m"}),
    ("landcover/compare", lambda times: [land_map(times), land_map(times, 2)], "geotiff", {}),
    ("landcover/sample", one(land_map), "csv", {}),
    ("landcover/rivers", one(land_map), "gpkg", {"label": "water"}),
    ("faces/identify", one(photo, party), "json", {"model": "m"}),
    ("faces/verify", lambda times: [photo(path, times) for path in people[:2]], "json", {}),
    ("faces/album", lambda times: people[: 40 * times], "csv", {}),
    ("documents/classify", one(stack), "json", {"text": False}),
    ("documents/classify", one(office_stack), "text", {"split": "auto"}),
    ("documents/sort", office_files, "zip", {}),
    ("hair/segment", one(photo, portrait), "json", {"quality": "fast"}),
    ("hair/segment", one(photo, portrait), "mask", {}),
    ("hair/segment", one(photo, portrait), "cutout", {}),
    ("hair/segment", one(photo, portrait), "recoloured", {}),
    ("meanshift/segment", one(photo, party), "png", {}),
]
ONE_CORE = ALL_CORES | {"FOURLENS_HOME": os.environ["FOURLENS_HOME"], "FOURLENS_CORES": "1"}


def measure(server, name, paths, form, fields):
    """Each is a whole call, from the files to the output: a map is made only as it is written."""
    operation = registry.operation(name)
    options, output = operation.options.parse(fields), operation.outputs[form]
    target = folder / f"out{output.suffix}"
    flags = [f"--{key}={value}" for key, value in {**fields, "output": form, "out": target}.items()]
    flags = [flag.replace("--text=False", "--no-text") for flag in flags]
    command = [sys.executable, "-m", "fourlens", *name.split("/"), *paths, *flags]

    def over_rest():
        files = [(path.name, path.read_bytes()) for path in paths]
        reply = server.post(name, *files, headers={"Prefer": "wait=100"}, output=form, **fields)
        assert reply.status_code == 200, reply.text

    ways = (
        lambda: list(map(decode, paths)),
        lambda: output.save(operation.run(list(map(Source.of, paths)), options), target),
        over_rest,
        lambda: subprocess.check_output(command, env=ONE_CORE, stderr=subprocess.DEVNULL),
    )
    return [1e3 * seconds(way, 3) for way in ways]


print("Milliseconds on one core, small / large: a full decode, Python, REST and the command.")
with serving(FOURLENS_CORES="1") as server:
    for name, make, form, fields in CASES:
        small, large = (measure(server, name, make(times), form, fields) for times in (1, 10))
        cells = map("{:,.0f} / {:,.0f}".format, small, large)
        print(f"| {name} {form} {fields or ''} |", " | ".join(cells), "|", flush=True)
