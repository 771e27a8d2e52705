"""The REST routes of scenes that are kept for labelling."""

from flask import Response, request

from fourlens.core.operation import Operation
from fourlens.core.reports import Report
from fourlens.io.encoding import encode_jpeg, encode_png
from fourlens.io.spreadsheets import csv_bytes
from fourlens.landcover import api
from fourlens.landcover.options import (
    ExportOptions,
    ImportOptions,
    SampleExportOptions,
    SampleOptions,
    SceneOptions,
    ViewOptions,
)
from fourlens.landcover.reports import (
    Answer,
    AreaReport,
    ImportedLabels,
    KeptLabels,
    KeptSampleReport,
    LabelChange,
    SceneReport,
    UsedPriors,
)
from fourlens.landcover.workbench import kept_scenes, label_import, mapping, views
from fourlens.landcover.workbench.kept_sample import KeptSample
from fourlens.runtime.admission import without_estimates
from fourlens.web import rest, uploads
from fourlens.web.blueprints.landcover.operations import blueprint
from fourlens.web.offers import common_stem
from fourlens.web.rest import route

SCENE = "/landcover/scenes/<scene_id>"
_VIEW_QUALITY = 95  # of the JPEG: people zoom in to label single pixels


class Scenes(Report):
    scenes: list[SceneReport]


@route(
    blueprint,
    "POST /landcover/scenes",
    answer=SceneReport,
    options=SceneOptions,
    file_help=api.CLASSIFY.file_help,
    status=201,
)
def add_scene(options: SceneOptions) -> SceneReport:
    """Keep a scene, to view and label it."""
    api.CLASSIFY.check(files := uploads.sources("file"))
    name = common_stem([file.name for file in files]) if len(files) > 1 else ""
    return kept_scenes.create(name or files[0].path.stem, files, options).report


@route(blueprint, "GET /landcover/scenes", answer=Scenes)
def list_scenes() -> Scenes:
    """List the kept scenes."""
    return Scenes(scenes=kept_scenes.list_reports())


@route(blueprint, f"DELETE {SCENE}")
def delete_scene(scene_id: str) -> None:
    """Delete a scene with its labels."""
    kept_scenes.find(scene_id).delete()


@route(blueprint, f"GET {SCENE}/view", options=ViewOptions, suffixes=[".jpg", ".png"])
def view(scene_id: str, options: ViewOptions) -> Response:
    """Draw part of a scene, or of the map that its labels give."""
    with kept_scenes.using(scene_id) as kept, without_estimates():
        pixels = views.draw_view(kept, options)
    if options.layer == "scene":
        return rest.content(encode_jpeg(pixels, _VIEW_QUALITY), "view.jpg")
    return rest.content(encode_png(pixels), "view.png")


@route(blueprint, f"GET {SCENE}/labels", answer=KeptLabels)
def labels(scene_id: str) -> KeptLabels:
    """Get a scene's labels in pixels, with its classes' colours and priors."""
    with kept_scenes.using(scene_id) as kept:
        return kept.labels()


@route(blueprint, f"PUT {SCENE}/labels", answer=KeptLabels, body=KeptLabels)
def save_labels(scene_id: str) -> KeptLabels:
    """Replace a scene's labels."""
    return kept_scenes.find(scene_id).save_labels(rest.json_body(KeptLabels))


@route(blueprint, f"POST {SCENE}/labels/changes", answer=KeptLabels, body=LabelChange)
def change_labels(scene_id: str) -> KeptLabels:
    """Change some of a scene's labels, classes, colours or priors, and keep the others."""
    return kept_scenes.find(scene_id).change_labels(rest.json_body(LabelChange))


@route(blueprint, f"POST {SCENE}/labels/import", answer=ImportedLabels, options=ImportOptions)
def import_labels(scene_id: str, options: ImportOptions) -> ImportedLabels:
    """Add the labels of some files to a scene's."""
    with kept_scenes.using(scene_id) as kept:
        return label_import.import_labels(kept, options)


@route(blueprint, f"GET {SCENE}/priors", answer=UsedPriors)
def show_priors(scene_id: str) -> UsedPriors:
    """Get the priors that a scene's map is made with."""
    with kept_scenes.using(scene_id) as kept, without_estimates():
        land = mapping.map_scene(kept, context="off")  # the second step does not change them
    return UsedPriors(priors=dict(zip(land.legend.names, land.priors.tolist(), strict=True)))


@route(
    blueprint, f"GET {SCENE}/labels/export", options=ExportOptions, suffixes=[".geojson", ".csv"]
)
def export_labels(scene_id: str, options: ExportOptions) -> Response:
    """Export a scene's labels."""
    with kept_scenes.using(scene_id) as kept:
        content = kept.csv() if options.format == "csv" else kept.geojson().read()
    return rest.content(content, f"labels.{options.format}", True)


@route(
    blueprint, f"POST {SCENE}/sample", answer=KeptSampleReport, options=SampleOptions, status=201
)
def draw_sample(scene_id: str, options: SampleOptions) -> KeptSampleReport:
    """Map a scene from its labels, keep that map, and draw a random sample from it."""
    with kept_scenes.using(scene_id) as kept:
        return KeptSample(kept).draw(options)


@route(blueprint, f"GET {SCENE}/sample", answer=KeptSampleReport)
def show_sample(scene_id: str) -> KeptSampleReport:
    """Get the points of a scene's sample, and the answers so far."""
    return KeptSample(kept_scenes.find(scene_id)).report()


@route(blueprint, f"DELETE {SCENE}/sample")
def delete_sample(scene_id: str) -> None:
    """Delete a scene's sample, with its answers."""
    KeptSample(kept_scenes.find(scene_id)).delete()


@route(blueprint, f"PUT {SCENE}/sample/points/<int:number>", body=Answer)
def answer_point(scene_id: str, number: int) -> None:
    """Say what one point of the sample is on the ground. They are numbered from 1."""
    KeptSample(kept_scenes.find(scene_id)).answer(number, rest.json_body(Answer).label)


@route(blueprint, f"GET {SCENE}/sample/estimate", answer=AreaReport)
def estimate_scene(scene_id: str) -> AreaReport:
    """Give the sampled map's areas and accuracies with 95% intervals, from the answers so far."""
    return KeptSample(kept_scenes.find(scene_id)).estimate()


@route(
    blueprint, f"GET {SCENE}/sample/export", options=SampleExportOptions, suffixes=[".csv", ".tif"]
)
def export_sample(scene_id: str, options: SampleExportOptions) -> Response:
    """Export a scene's sample, the map that it was drawn from, or the areas that it gives."""
    with kept_scenes.using(scene_id) as kept:
        if options.format == "csv":
            return rest.content(KeptSample(kept).csv(), "sample.csv", True)
        if options.format == "areas":
            return rest.content(csv_bytes(KeptSample(kept).estimate().rows()), "areas.csv", True)
        return rest.download(KeptSample(kept).map_path)


def _on_kept_scenes(operation: Operation) -> None:
    def run(scene_id: str) -> Response:
        with kept_scenes.using(scene_id) as kept, mapping.in_own_words(kept):
            own = mapping.kept_options(kept, request.values)
            options = uploads.options(operation.options, **own)
            return rest.respond(operation, [kept.source], options)

    run.__name__ = f"{operation.verb}_scene"
    summary = f"The same as {operation.name}, on a kept scene with its labels, colours and priors."
    route(
        blueprint,
        f"POST {SCENE}/{operation.verb}",
        summary=summary,
        answer=operation.report,
        operation=operation,
    )(run)


for _operation in (api.CLASSIFY, api.TRAIN, api.EVALUATE):
    _on_kept_scenes(_operation)
