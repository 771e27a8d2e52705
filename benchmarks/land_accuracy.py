"""Land cover beside a random forest, and how often its intervals hold the truth."""

from timing import data_folder, faster, seconds  # isort: skip

import json
import tempfile
from pathlib import Path

import numpy as np
import rasterio
from rasterio.features import rasterize
from sklearn.ensemble import RandomForestClassifier

from fourlens import landcover
from fourlens.io.sources import Source
from fourlens.landcover.maps.geotiff import write_map
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.reference.answers import Answers
from fourlens.landcover.reference.estimation import estimate_areas
from fourlens.landcover.reference.sample import Strata, draw_sample

DRAWS, SAMPLES, COPIES = 3, 1000, 4
POLYGON_DRAWS, POINTS_A_CLASS = 6, 8

root = data_folder(__doc__) / "landcover"
folder = root / "north-carolina"
files = sorted(folder.glob("lsat7_2000_[1-4]0.tif"))
work = Path((scratch := tempfile.TemporaryDirectory()).name)


def read(path):
    with rasterio.open(path) as dataset:
        return dataset.read(1, masked=True), dataset.profile


def read_all(path):
    with rasterio.open(path) as dataset:
        return dataset.read()


bands = np.ma.stack([read(path)[0] for path in files])
truth, profile = read(folder / "strata.tif")
truth = np.where(bands.mask.any(axis=0), 0, truth.filled(0)).astype(int)
rows, columns = np.indices(truth.shape)
teaches = (rows // 64 + columns // 64) % 2 == 0
tests = ~teaches & (truth > 0)


def draw(count, seed):
    """Random points in every other block of 64 pixels, as a file and as a forest."""
    y, x = np.random.default_rng(seed).permutation(np.argwhere(teaches & (truth > 0)))[:count].T
    return as_lessons(bands.data, truth, y, x)


def as_lessons(values, classes, y, x):
    lines = ["class,col,row", *map("{},{},{}".format, classes[y, x], x, y)]
    forest = RandomForestClassifier(100, random_state=0).fit(values[:, y, x].T, classes[y, x])
    return Source("points.csv", "\n".join(lines).encode()), forest


def compare_on_polygons(name, pattern):
    """A few points in half of each class's polygons teach, and the other polygons test."""
    paths = sorted((root / name).glob(pattern))
    values = np.vstack([read_all(path) for path in paths])
    shapes = json.loads((root / name / "polygons.geojson").read_text())["features"]
    outlines = ((shape["geometry"], number) for number, shape in enumerate(shapes, 1))
    numbers = rasterize(outlines, values.shape[1:], transform=read(paths[0])[1]["transform"])
    codes = np.array([0, *(shape["properties"]["id"] for shape in shapes)])
    classes, scores = codes[numbers], []
    for seed in range(POLYGON_DRAWS):
        rng, is_tested, points = np.random.default_rng(seed), numbers > 0, []
        for code in np.unique(codes[1:]):
            is_taught = np.isin(numbers, rng.permutation(np.flatnonzero(codes == code))[::2])
            is_tested &= ~is_taught
            points.append(rng.choice(np.argwhere(is_taught), POINTS_A_CLASS, replace=False))
        labels, forest = as_lessons(values, classes, *np.vstack(points).T)
        ours = landcover.classify(paths, landcover.ClassifyOptions(labels=labels)).array()
        said = ours[is_tested], forest.predict(values[:, is_tested].T)
        scores.append([np.mean(one == classes[is_tested]) for one in said])
    ours, peer = np.mean(scores, axis=0)
    print(
        f"{name}, {POINTS_A_CLASS} points a class: {ours:.1%}; random forest {peer:.1%}", flush=True
    )


def compare_accuracy():
    for count in (150, 1000, 5000):
        scores = []
        for seed in range(DRAWS):
            labels, forest = draw(count, seed)
            said = [
                landcover.classify(
                    files, landcover.ClassifyOptions(labels=labels, context=context)
                ).array()[tests]
                for context in (None, "off")
            ]
            said.append(forest.predict(bands.data[:, tests].T))
            scores.append([np.mean(one == truth[tests]) for one in said])
        ours, alone, peer = np.mean(scores, axis=0)
        print(
            f"{count} points: {ours:.1%}; the Bayes rule alone {alone:.1%}; random forest {peer:.1%}; "
            f"{1 - (1 - ours) / (1 - peer):.0%} less error",
            flush=True,
        )


def compare_speed():
    """From a file of the scene, repeated, and 1,000 points to a GeoTIFF. Both learn in that time."""
    repeated = np.tile(bands.filled(0).astype(np.uint8), (1, COPIES, COPIES))
    _, height, width = repeated.shape
    form = {"crs": profile["crs"], "transform": profile["transform"], "nodata": 0, "dtype": "uint8"}
    form |= {"tiled": True, "compress": "deflate", "zlevel": 1, "photometric": "minisblack"}
    with rasterio.open(path := work / "large.tif", "w", "GTiff", width, height, 4, **form) as out:
        out.write(repeated)
    options = landcover.ClassifyOptions(labels=draw(1000, 0)[0])

    def ours():
        land = landcover.classify(path, options)
        assert land.classifier.context
        write_map(land, work / "ours.tif", cog=False)

    def theirs():
        _, forest = draw(1000, 0)
        with rasterio.open(path) as scene:
            values = scene.read()
        said, is_seen = np.zeros((height, width), np.uint8), values.all(axis=0)
        said[is_seen] = forest.predict(values[:, is_seen].T)
        with rasterio.open(work / "theirs.tif", "w", "GTiff", width, height, 1, **form) as out:
            out.write(said, 1)

    what = f"{width} × {height} × 4, 7 classes, file to file"
    faster(what, seconds(ours, 3), "random forest", seconds(theirs, 3), 10)


def check_intervals():
    land = landcover.classify(files, landcover.ClassifyOptions(labels=draw(1000, 0)[0]))
    is_mapped = land.array() != land.report.nodata_code
    write_map(land, work / "map.tif", cog=False)
    strata = Strata.of(StoredMap.open(Source.of(work / "map.tif")))
    names = [str(code) for code in range(1, truth.max() + 1)]
    shares = np.array([np.mean(truth[is_mapped] == int(name)) for name in names])
    found = []
    for seed in range(SAMPLES):
        sample = draw_sample(strata, landcover.SampleOptions(seed=seed))
        # The few pixels that the truth leaves out are a class of their own.
        answers = [str(code) for code in truth[sample.pixels[:, 1], sample.pixels[:, 0]]]
        report = estimate_areas(Answers(sample.report.strata, sample.strata, answers, []))
        by_name = {one.label: one.share for one in report.classes}
        found.append([list(dict(by_name[n]).values()) if n in by_name else [0] * 4 for n in names])
    estimate, margin, low, high = np.transpose(found, (2, 0, 1))
    held = ((low <= shares) & (shares <= high)).mean(axis=0)
    by_margin = (np.abs(estimate - shares) <= margin).mean(axis=0)
    for name, share, one, other in zip(names, shares, held, by_margin, strict=True):
        print(
            f"class {name}, {share:.1%} of the ground: in its interval {one:.1%}; within ± {other:.1%}"
        )


compare_on_polygons("amazon-landsat", "*.TIF")
compare_on_polygons("amazon-sentinel", "sen2.tif")
compare_accuracy()
check_intervals()
compare_speed()
