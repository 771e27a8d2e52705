"""What the land-cover pipeline offers to web, CLI and Python callers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fourlens.admission import need_memory, need_time
from fourlens.arrays import Array
from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.imaging.encoding import png
from fourlens.landcover import bayes, change, geofiles, judging, previews
from fourlens.landcover.classifier import Classifier
from fourlens.landcover.labels.examples import Examples, collect
from fourlens.landcover.legend import Legend
from fourlens.landcover.maps import LandMap, MapReport
from fourlens.landcover.options import (
    ClassifyOptions,
    CompareOptions,
    EvaluateOptions,
    TrainOptions,
)
from fourlens.landcover.scenes.opening import open_scene
from fourlens.landcover.scenes.scene import Scene
from fourlens.operations import Operation, Output
from fourlens.sources import FilesLike, Source, listed
from fourlens.store import models


def classify(files: FilesLike, options: ClassifyOptions) -> LandMap:
    """Map a scene, from labels or with a saved model."""
    taught = _taught(listed(files), options, options.model, options.force)
    legend = taught.classifier.legend
    if len(legend.names) == 1 and options.reject is None:
        raise UnusableExamples(
            f"There is only one class, {legend.names[0]!r}, so every pixel would get it. Label a second "
            "one, set `class_field` to the field that holds the classes, or set `reject`.",
            "labels",
        )
    if options.label:
        legend.index(options.label, "label")
    counts = taught.examples.counts if taught.examples else None
    return LandMap(taught.scene, taught.classifier, taught.priors, options, counts)


def train(files: FilesLike, options: TrainOptions) -> models.Model:
    """Learn classes from a labelled scene, and save them for other scenes."""
    sources = listed(files)
    taught = _taught(sources, options)
    assert taught.examples
    try:
        scores = taught.cross_validated().model_dump(exclude={"doubtful", "counts"})
    except UnusableExamples:
        scores = {}
    data = {"scene": [source.name for source in sources], "labels": taught.examples.counts}
    return taught.classifier.save(options.name, data, scores)


def evaluate(files: FilesLike, options: EvaluateOptions) -> judging.Evaluation:
    """Judge a map by cross-validation, or against labels that it has not seen."""
    taught = _taught(listed(files), options, options.model, options.force)
    if tests := options.test_labels or (options.labels if options.model else None):
        report = judging.against(
            collect(tests, taught.scene, options), taught.classifier, taught.priors
        )
    elif taught.examples:
        report = taught.cross_validated()
    else:
        raise InvalidOption("Give `labels` to judge the model by.", "labels")
    return judging.Evaluation(report, taught.classifier, taught.scene.band_names)


def compare(files: FilesLike, options: CompareOptions | None = None) -> change.Change:
    """Measure what each class gained and lost between two dates' maps."""
    maps = listed(files)
    if len(maps) != 2:
        raise InvalidOption(f"`file` takes two maps, the earlier first, not {len(maps)}.", "file")
    return change.between(maps[0], maps[1], options.label if options else None)


def warm_up() -> None:
    noise = np.random.default_rng(0).integers(256, size=(8, 8), dtype=np.uint8)
    labels = Source("points.csv", b"class,col,row\na,0,0\nb,1,1")
    land = classify(Source("noise.png", png(noise)), ClassifyOptions(labels=[labels]))
    land.array()
    for stored in bayes.BAND_TYPES:
        bayes.Rule(land.classifier.signatures, land.priors).classify(noise[None].astype(stored))


def try_out(model: models.Model) -> None:
    """Raises unless the model answers."""
    classifier = Classifier.load(model)
    sample = classifier.class_levels
    bayes.Rule(classifier.signatures, classifier.priors(sample, {})).classify(sample.T)
    Legend.of(dict(zip(classifier.legend.names, classifier.legend.codes, strict=True)))


@dataclass(frozen=True)
class _Taught:
    scene: Scene
    sample: Array
    classifier: Classifier
    priors: Array
    examples: Examples | None

    def cross_validated(self) -> judging.Judgement:
        assert self.examples
        return judging.cross_validated(self.examples, self.classifier, self.sample, self.priors)


def _taught(
    files: Sequence[Source],
    options: ClassifyOptions | TrainOptions | EvaluateOptions,
    model: str | None = None,
    force: bool = False,
) -> _Taught:
    if not model and not options.labels:
        raise InvalidOption(
            "Give `labels` to learn the classes from, or a saved `model`.", "labels"
        )
    classifier = models.load("landcover", model, Classifier.load) if model else None
    scene, bands = open_scene(files, options, classifier.bands if classifier else None)
    width, height = scene.extent.width, scene.extent.height
    need_time(width * height * len(scene.bands) * 2e-8, f"Mapping {width} × {height} pixels")
    need_memory(min(width * height * len(scene.bands) * 16, 150 * 2**20))
    sample, examples = scene.sample(), None
    if classifier is None:
        examples = collect(options.labels, scene, options)
        classifier = Classifier.fit(options.method, examples, sample, bands, options.priors)
    elif not force:
        classifier.check(sample, scene.band_names)
    return _Taught(scene, sample, classifier, classifier.priors(sample, options.priors), examples)


_SCENE = "The scene: one file, or one for each band in order, or a Sentinel-2 zip or Landsat tar."

CLASSIFY = Operation(
    "landcover/classify",
    classify,
    ClassifyOptions,
    MapReport,
    "files",
    _SCENE,
    {
        "geotiff": Output(
            ".tif", "Class codes as a cloud-optimised GeoTIFF.", write=geofiles.write_map
        ),
        "tiled": Output(
            ".tif",
            "The same without overviews, which is faster.",
            write=partial(geofiles.write_map, cog=False),
        ),
        "qml": Output(".qml", "The legend as a QGIS style.", geofiles.qgis_style),
        "confidence": Output(".tif", "Confidence from 0 to 100.", write=geofiles.write_confidence),
        "png": Output(".png", "The coloured map.", lambda land: png(previews.coloured(land))),
        "mask": Output(
            ".png", "255 where the class is `label`.", lambda land: png(previews.mask(land))
        ),
        "preview": Output(
            ".png", "The map over the scene.", lambda land: png(previews.over_scene(land))
        ),
        "sweep": Output(
            ".png", "Masks for several priors.", lambda land: png(previews.sweep(land))
        ),
        "geojson": Output(".geojson", "Polygons in degrees.", write=geofiles.write_geojson),
        "gpkg": Output(".gpkg", "Polygons in a GeoPackage.", write=geofiles.write_geopackage),
    },
)
TRAIN = Operation("landcover/train", train, TrainOptions, models.Saved, "files", _SCENE)
EVALUATE = Operation(
    "landcover/evaluate",
    evaluate,
    EvaluateOptions,
    judging.Judgement,
    "files",
    _SCENE,
    {"chart": Output(".svg", "The class signatures.", judging.Evaluation.chart)},
)
COMPARE = Operation(
    "landcover/compare",
    compare,
    CompareOptions,
    change.ChangeReport,
    "files",
    "Two maps as GeoTIFFs, the earlier first.",
    {
        "geotiff": Output(".tif", "1 gained, 2 lost, 3 kept.", write=change.Change.write_geotiff),
        "png": Output(".png", "The same in colour.", lambda changed: png(changed.picture())),
    },
)
OPERATIONS = (CLASSIFY, TRAIN, EVALUATE, COMPARE)
