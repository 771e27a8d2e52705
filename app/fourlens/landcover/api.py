"""What the land-cover pipeline offers to web, CLI and Python callers."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourlens.core.operation import TABLE, Operation, Output, Plain
from fourlens.core.pipeline import Pipeline
from fourlens.core.reports import Saved
from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.io.encoding import encode_png
from fourlens.io.sources import FilesLike, Source, as_sources
from fourlens.landcover import evaluation
from fourlens.landcover.algorithms.bayes_rule import BAND_TYPES, BayesRule
from fourlens.landcover.algorithms.context_rule import SCALES, ContextRule
from fourlens.landcover.algorithms.value_hash import hash_values
from fourlens.landcover.batches import find_batch
from fourlens.landcover.change import Change, compare_lands, detect_change
from fourlens.landcover.evaluation import Evaluation
from fourlens.landcover.legend import Legend
from fourlens.landcover.maps import geotiff, polygons, previews
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.maps.qgis_style import encode_qgis_style
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.model import Classifier
from fourlens.landcover.options import (
    ClassifyOptions,
    CompareOptions,
    EstimateOptions,
    EvaluateOptions,
    RiverOptions,
    SampleOptions,
    TrainOptions,
)
from fourlens.landcover.preparation import fit_to_labels, prepare
from fourlens.landcover.reference.answers import read_answers
from fourlens.landcover.reference.estimation import estimate_areas
from fourlens.landcover.reference.sample import Sample, Strata, draw_sample
from fourlens.landcover.reports import (
    AreaReport,
    ChangeReport,
    Judgement,
    MapReport,
    RiverReport,
    SampleReport,
)
from fourlens.landcover.river_lines import Rivers, trace_rivers
from fourlens.landcover.scenes.separation import separate_scenes
from fourlens.numeric.arrays import Mask, Pixels
from fourlens.store import models
from fourlens.store.records import Records


def classify(files: FilesLike, options: ClassifyOptions) -> LandMap:
    """Map a scene, from labels or with a saved model."""
    rejects = options.reject is not None
    prepared = prepare(as_sources(files), options, one_class_will_do=rejects)
    legend = prepared.classifier.legend
    if len(legend.names) == 1 and not rejects:
        raise UnusableExamples(
            f"There is only one class, {legend.names[0]!r}, so every pixel would get it. Label a second "
            "one, set `class_field` to the field that holds the classes, or set `reject`. In a raster, "
            "check that the other class's code is not its nodata value.",
            "labels",
        )
    if options.label:
        legend.index(options.label, "label")  # refuses an unknown one before the work is done
    (scene,), counts = prepared.scenes, None
    if prepared.labelled:
        scene = replace(scene, notes=[*scene.notes, *prepared.labelled.notes])
        counts = prepared.labelled.counts
    return LandMap(scene, prepared.classifier, prepared.priors, options, counts)


def train(files: FilesLike, options: TrainOptions) -> Plain[Saved]:
    """Learn classes from one or more labelled scenes, and save them for other scenes."""
    sources = as_sources(files)
    prepared = fit_to_labels(sources, options)
    assert prepared.labelled
    scores: dict[str, Any] = {}
    with suppress(UnusableExamples):  # too few labels to hold any back
        scores = evaluation.cross_validate(prepared).model_dump(exclude={"doubtful", "counts"})
    data = {"scene": [source.name for source in sources], "labels": prepared.labelled.counts}
    classifier = replace(prepared.classifier, footprints=prepared.find_footprints())
    return Plain(Saved.of(classifier.save(options.name, data, scores)))


def evaluate(files: FilesLike, options: EvaluateOptions) -> Evaluation:
    """Judge a map by cross-validation, or against labels that it has not seen."""
    prepared = prepare(as_sources(files), options)
    if options.test_labels or (options.model and options.labels):
        report = evaluation.judge_by_labels(
            prepared, options.test_labels or options.labels, options
        )
    elif prepared.labelled:
        report = evaluation.cross_validate(prepared)
    else:
        raise InvalidOption("Give `labels` to judge the model by.", "labels")
    return Evaluation(report, prepared.classifier, prepared.scenes[0].band_names)


def compare(files: FilesLike, options: CompareOptions | None = None) -> Change:
    """Measure what each class gained and lost between two dates' maps."""
    dates, options = as_sources(files), options or CompareOptions()
    if options.model and len(dates) != 2:
        dates = separate_scenes(dates)
    if len(dates) != 2:
        kind = "scenes" if options.model else "maps"
        raise InvalidOption(
            f"`file` takes two {kind}, the earlier first, not {len(dates)}.", "file"
        )
    if not options.model:
        return detect_change(dates[0], dates[1], options.label)
    chosen = CLASSIFY.pinned(ClassifyOptions(model=options.model, force=options.force))
    before, after = (classify(date, chosen) for date in dates)
    before.scene, after.scene = (
        replace(land.scene, name=date.name)
        for land, date in zip((before, after), dates, strict=True)
    )
    return compare_lands(before, replace(after, priors=before.priors), options.label)


def sample(files: FilesLike, options: SampleOptions | None = None) -> Sample:
    """Draw a stratified random sample from a map, to label for `estimate`."""
    land = StoredMap.open_one(as_sources(files))
    return draw_sample(Strata.of(land), options or SampleOptions())


def estimate(files: FilesLike, options: EstimateOptions) -> Plain[AreaReport]:
    """Give a map's areas and accuracies with 95% intervals, from its labelled sample."""
    land = StoredMap.open_one(as_sources(files))
    return Plain(estimate_areas(read_answers(Strata.of(land), options)))


def rivers(files: FilesLike, options: RiverOptions | None = None) -> Rivers:
    """Trace the centre lines of a map's rivers, with their lengths and widths."""
    return trace_rivers(StoredMap.open_one(as_sources(files)), options or RiverOptions())


def warm_up() -> None:
    noise = np.random.default_rng(0).integers(256, size=(8, 8), dtype=np.uint8)
    labels = Source("points.csv", b"class,col,row\na,0,0\nb,1,1")
    land = classify(Source("noise.png", encode_png(noise)), ClassifyOptions(labels=[labels]))
    land.array()
    count = len(land.priors)
    idle = ContextRule(np.zeros(((1 + len(SCALES)) * count, count)), *np.zeros((2, count)))
    replace(land, classifier=replace(land.classifier, context=idle)).array()
    rule = BayesRule(land.classifier.signatures, land.priors)
    for stored in BAND_TYPES:
        rule.classify(noise[None].astype(stored))
        hash_values(noise[None].astype(stored), np.ones(1), np.zeros(1), count)


def try_out(model: models.Model) -> None:
    """Raises unless the model answers."""
    classifier = Classifier.load(model)
    middles = classifier.baseline.class_levels
    BayesRule(classifier.signatures, classifier.find_priors(middles, {})).classify(middles.T)
    Legend.of(dict(zip(classifier.legend.names, classifier.legend.codes, strict=True)))


def _as_png(draw: Callable[[Any], Pixels | Mask]) -> Callable[[Any], bytes]:
    return lambda result: encode_png(draw(result))


_SCENE = (
    "The scene: one file, or one for each band in order, or a Sentinel-2 zip or Landsat tar. "
    "Tiles that lie side by side are one scene."
)
_MAP = "A map of class codes, as a GeoTIFF."

CLASSIFY = Operation(
    "landcover/classify",
    classify,
    ClassifyOptions,
    MapReport,
    "files",
    _SCENE,
    {
        "geotiff": Output(
            ".tif", "Class codes as a cloud-optimised GeoTIFF.", write=geotiff.write_map
        ),
        "tiled": Output(
            ".tif",
            "The same without overviews, which is faster.",
            write=partial(geotiff.write_map, cog=False),
        ),
        "qml": Output(".qml", "The legend as a QGIS style.", encode_qgis_style),
        "confidence": Output(".tif", "Confidence from 0 to 100.", write=geotiff.write_confidence),
        "png": Output(".png", "The coloured map.", _as_png(previews.draw_map)),
        "mask": Output(".png", "255 where the class is `label`.", _as_png(previews.draw_mask)),
        "preview": Output(".png", "The map over the scene.", _as_png(previews.draw_over_scene)),
        "sweep": Output(".png", "Masks for several priors.", _as_png(previews.draw_sweep)),
        "geojson": Output(".geojson", "Polygons in degrees.", write=polygons.write_geojson),
        "gpkg": Output(".gpkg", "Polygons in a GeoPackage.", write=polygons.write_geopackage),
    },
    scope="predict",
    always_job=False,
    find_batch=find_batch,
)
TRAIN = Operation(
    "landcover/train",
    train,
    TrainOptions,
    Saved,
    "files",
    _SCENE,
    scope="full",
    always_job=True,
    teaches=True,
)
EVALUATE = Operation(
    "landcover/evaluate",
    evaluate,
    EvaluateOptions,
    Judgement,
    "files",
    _SCENE,
    {"chart": Output(".svg", "The class signatures.", Evaluation.chart)},
    scope="full",
    always_job=False,
)
COMPARE = Operation(
    "landcover/compare",
    compare,
    CompareOptions,
    ChangeReport,
    "files",
    "Two maps as GeoTIFFs, the earlier first; or with `model`, two scenes.",
    {
        "geotiff": Output(".tif", "1 gained, 2 lost, 3 kept.", write=Change.write_geotiff),
        "png": Output(".png", "The same in colour.", _as_png(Change.draw)),
    },
    scope="full",
    always_job=False,
)
SAMPLE = Operation(
    "landcover/sample",
    sample,
    SampleOptions,
    SampleReport,
    "files",
    _MAP,
    {
        "csv": Output(".csv", "The points, with an empty `class` column.", Sample.encode_csv),
        "gpkg": Output(".gpkg", "The same in a GeoPackage.", write=Sample.write_geopackage),
        "geojson": Output(".geojson", "The same in degrees.", write=Sample.write_geojson),
    },
    scope="full",
    always_job=False,
)
ESTIMATE = Operation(
    "landcover/estimate",
    estimate,
    EstimateOptions,
    AreaReport,
    "files",
    _MAP,
    {"csv": TABLE},
    scope="full",
    always_job=False,
)
RIVERS = Operation(
    "landcover/rivers",
    rivers,
    RiverOptions,
    RiverReport,
    "files",
    _MAP,
    {
        "gpkg": Output(".gpkg", "Centre lines in a GeoPackage.", write=Rivers.write_geopackage),
        "geojson": Output(".geojson", "The same in degrees.", write=Rivers.write_geojson),
        "png": Output(".png", "The lines over the water.", _as_png(Rivers.draw)),
    },
    scope="full",
    always_job=False,
)
PIPELINE = Pipeline(
    (CLASSIFY, TRAIN, EVALUATE, COMPARE, SAMPLE, ESTIMATE, RIVERS),
    Records("landcover"),
    warm_up,
    try_out,
)
