"""Land cover: its operations, and scenes that are kept for labelling."""

from flask import Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from fourlens.core.fields import fields
from fourlens.core.operation import Operation
from fourlens.core.reports import Report
from fourlens.errors import UnusableExamples
from fourlens.io.encoding import encode_jpeg, encode_png
from fourlens.landcover import api
from fourlens.landcover.options import (
    ExportOptions,
    SampleExportOptions,
    SampleOptions,
    SceneOptions,
    ViewOptions,
)
from fourlens.landcover.reports import (
    Answer,
    AreaReport,
    ColouredLabels,
    KeptSampleReport,
    LabelChange,
    Labels,
    SceneReport,
)
from fourlens.landcover.workbench import kept_scenes, synthetic, views
from fourlens.landcover.workbench.kept_sample import KeptSample
from fourlens.runtime.admission import without_estimates
from fourlens.web import rest, uploads
from fourlens.web.declarations import Control, Download, Page, Tab
from fourlens.web.pages import pipeline_blueprint
from fourlens.web.rest import route

_CONTROLS = {
    name: Control(name.replace("_", " ").capitalize())
    for operation in api.PIPELINE.operations
    for name in ("file", *operation.options.model_fields)
}
blueprint = pipeline_blueprint(
    "landcover",
    [
        Page(
            api.CLASSIFY,
            "Map a scene",
            "Make the map",
            first_fields=["labels", "model", "method"],
            pictures=["preview", "sweep"],
            downloads=[
                Download("geotiff", "Map (GeoTIFF)", "map"),
                Download("qml", "QGIS style", "map", ahead=True),
            ],
        ),
        Tab("scenes", "Label a scene"),
        Page(api.TRAIN, "Save a model", "Train", first_fields=["labels", "name"]),
        Page(
            api.EVALUATE,
            "Judge a map",
            "Judge",
            first_fields=["labels", "test_labels", "model"],
            pictures=["chart"],
        ),
        Page(
            api.COMPARE,
            "Compare dates",
            "Compare",
            first_fields=["label", "model"],
            pictures=["png"],
            downloads=[Download("geotiff", "Change map (GeoTIFF)", "change")],
            pair=("The earlier map", "The later map"),
        ),
        Page(
            api.SAMPLE,
            "Draw a sample",
            "Draw",
            first_fields=["size"],
            downloads=[
                Download("csv", "Points (CSV)", "sample"),
                Download("gpkg", "Points (GeoPackage)", "sample"),
            ],
        ),
        Page(
            api.ESTIMATE,
            "Estimate areas",
            "Estimate",
            first_fields=["labels"],
            downloads=[Download("csv", "Areas (CSV)", "areas")],
        ),
        Page(
            api.RIVERS,
            "Trace rivers",
            "Trace",
            first_fields=["label"],
            pictures=["png"],
            downloads=[Download("gpkg", "Rivers (GeoPackage)", "rivers")],
        ),
    ],
    _CONTROLS,
)

_SCENE = "/landcover/scenes/<scene_id>"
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
    return kept_scenes.create(files, options).report


@route(blueprint, "GET /landcover/scenes", answer=Scenes)
def list_scenes() -> Scenes:
    """List the kept scenes."""
    return Scenes(scenes=kept_scenes.list_reports())


@route(blueprint, f"DELETE {_SCENE}")
def delete_scene(scene_id: str) -> None:
    """Delete a scene with its labels."""
    kept_scenes.find(scene_id).delete()


@route(blueprint, f"GET {_SCENE}/view", options=ViewOptions, suffixes=[".jpg", ".png"])
def view(scene_id: str, options: ViewOptions) -> Response:
    """Draw part of a scene, or of the map that its labels give."""
    with kept_scenes.using(scene_id) as kept, without_estimates():
        pixels = views.draw_view(kept, options)
    if options.layer == "scene":
        return rest.content(encode_jpeg(pixels, _VIEW_QUALITY), "view.jpg")
    return rest.content(encode_png(pixels), "view.png")


@route(blueprint, f"GET {_SCENE}/labels", answer=ColouredLabels)
def labels(scene_id: str) -> ColouredLabels:
    """Get a scene's labels, in pixels."""
    with kept_scenes.using(scene_id) as kept:
        return kept.labels()


@route(blueprint, f"PUT {_SCENE}/labels", answer=ColouredLabels, body=Labels)
def save_labels(scene_id: str) -> ColouredLabels:
    """Replace a scene's labels."""
    return kept_scenes.find(scene_id).save_labels(rest.json_body(Labels))


@route(blueprint, f"POST {_SCENE}/labels/changes", answer=ColouredLabels, body=LabelChange)
def change_labels(scene_id: str) -> ColouredLabels:
    """Add and remove some of a scene's labels, and keep the others."""
    return kept_scenes.find(scene_id).change_labels(rest.json_body(LabelChange))


@route(
    blueprint, f"GET {_SCENE}/labels/export", options=ExportOptions, suffixes=[".geojson", ".csv"]
)
def export_labels(scene_id: str, options: ExportOptions) -> Response:
    """Export a scene's labels."""
    with kept_scenes.using(scene_id) as kept:
        content = kept.csv() if options.format == "csv" else kept.geojson().read()
    return rest.content(content, f"labels.{options.format}", True)


@route(
    blueprint, f"POST {_SCENE}/sample", answer=KeptSampleReport, options=SampleOptions, status=201
)
def draw_sample(scene_id: str, options: SampleOptions) -> KeptSampleReport:
    """Map a scene from its labels, keep that map, and draw a random sample from it."""
    with kept_scenes.using(scene_id) as kept:
        return KeptSample(kept).draw(options)


@route(blueprint, f"GET {_SCENE}/sample", answer=KeptSampleReport)
def show_sample(scene_id: str) -> KeptSampleReport:
    """Get the points of a scene's sample, and the answers so far."""
    return KeptSample(kept_scenes.find(scene_id)).report()


@route(blueprint, f"DELETE {_SCENE}/sample")
def delete_sample(scene_id: str) -> None:
    """Delete a scene's sample, with its answers."""
    KeptSample(kept_scenes.find(scene_id)).delete()


@route(blueprint, f"PUT {_SCENE}/sample/points/<int:number>", body=Answer)
def answer_point(scene_id: str, number: int) -> None:
    """Say what one point of the sample is on the ground. They are numbered from 1."""
    KeptSample(kept_scenes.find(scene_id)).answer(number, rest.json_body(Answer).label)


@route(blueprint, f"GET {_SCENE}/sample/estimate", answer=AreaReport)
def estimate_scene(scene_id: str) -> AreaReport:
    """Give the sampled map's areas and accuracies with 95% intervals, from the answers so far."""
    return KeptSample(kept_scenes.find(scene_id)).estimate()


@route(
    blueprint, f"GET {_SCENE}/sample/export", options=SampleExportOptions, suffixes=[".csv", ".tif"]
)
def export_sample(scene_id: str, options: SampleExportOptions) -> Response:
    """Export a scene's sample, or the map that it was drawn from."""
    with kept_scenes.using(scene_id) as kept:
        if options.format == "csv":
            return rest.content(KeptSample(kept).csv(), "sample.csv", True)
        return rest.download(KeptSample(kept).map_path)


def _on_kept_scenes(operation: Operation) -> None:
    def run(scene_id: str) -> Response:
        with kept_scenes.using(scene_id) as kept:
            options = uploads.options(operation.options, labels=[kept.geojson()])
            if not ({"context", "model"} & options.model_fields_set):
                options = options.model_copy(update={"context": kept.report.context})
            return rest.respond(operation, [kept.source], options)

    run.__name__ = f"{operation.verb}_scene"
    summary = (
        f"The same as {operation.name}, with the kept scene as `file` and its labels as `labels`."
    )
    route(
        blueprint,
        f"POST {_SCENE}/{operation.verb}",
        summary=summary,
        answer=operation.report,
        operation=operation,
    )(run)


for _operation in (api.CLASSIFY, api.TRAIN, api.EVALUATE):
    _on_kept_scenes(_operation)


@blueprint.get("/landcover/scenes")
def scenes() -> str:
    return render_template("landcover/scenes.html", scenes=kept_scenes.list_reports(), problem=None)


@blueprint.post("/landcover/scenes")
def upload() -> ResponseReturnValue:
    return redirect(url_for(".scene", scene_id=add_scene(uploads.options(SceneOptions)).id), 303)


@blueprint.post("/landcover/example")
def example() -> ResponseReturnValue:
    source, first_labels = synthetic.make_scene()
    kept = kept_scenes.create([source], SceneOptions())
    kept.save_labels(first_labels)
    return redirect(url_for(".scene", scene_id=kept.report.id), 303)


@blueprint.get(_SCENE)
def scene(scene_id: str) -> str:
    return render_template("landcover/scene.html", scene=kept_scenes.find(scene_id).report)


@blueprint.get(f"{_SCENE}/sample")
def scene_sample(scene_id: str) -> str:
    kept = kept_scenes.find(scene_id)
    sample, report, lacking = KeptSample(kept), None, None
    if is_drawn := sample.exists:
        try:
            report = sample.estimate()
        except UnusableExamples as error:
            lacking = str(error)
    return render_template(
        "landcover/scene_sample.html",
        scene=kept.report,
        is_drawn=is_drawn,
        report=report,
        lacking=lacking,
        fields=fields(SampleOptions),
        problem=None,
    )
