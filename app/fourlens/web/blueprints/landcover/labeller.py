"""The labeller's pages: the kept scenes, one of them, and the parts that it fetches anew."""

from collections.abc import Callable

from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from fourlens.core.fields import fields
from fourlens.core.reports import Report
from fourlens.errors import TooLong, UnusableExamples
from fourlens.landcover.api import CLASSIFY
from fourlens.landcover.options import ImportOptions, SampleOptions, SceneOptions, TrainOptions
from fourlens.landcover.reports import SceneReport
from fourlens.landcover.workbench import kept_scenes, mapping
from fourlens.landcover.workbench.kept_sample import KeptSample
from fourlens.runtime.admission import without_estimates
from fourlens.web import load
from fourlens.web.blueprints.landcover.controls import CONTROLS
from fourlens.web.blueprints.landcover.operations import MAP_DOWNLOADS, blueprint
from fourlens.web.blueprints.landcover.scene_routes import SCENE
from fourlens.web.offers import REPORT, Offer, file_name

_LABEL_FORMS = {"geojson": "Labels (GeoJSON)", "csv": "Labelled pixels (CSV)"}


@blueprint.get("/landcover/scenes")
def scenes() -> str:
    return render_template(
        "landcover/scenes.html",
        scenes=kept_scenes.list_reports(),
        fields=fields(SceneOptions),
        controls=CONTROLS,
    )


@blueprint.post("/landcover/example")
def example() -> ResponseReturnValue:
    return redirect(url_for(".scene", scene_id=kept_scenes.example().report.id), 303)


@blueprint.get(SCENE)
def scene(scene_id: str) -> str:
    kept = kept_scenes.find(scene_id)
    return render_template(
        "landcover/labeller.html",
        scene=kept.report,
        has_sample=KeptSample(kept).exists,
        offers=_list_offers(kept.report),
        fields=fields(TrainOptions) | fields(ImportOptions) | fields(SampleOptions),
        controls=CONTROLS,
    )


@blueprint.get(f"{SCENE}/accuracy")
def scene_accuracy(scene_id: str) -> str:
    with kept_scenes.using(scene_id) as kept, without_estimates():
        return _render_part("accuracy", kept.report, lambda: mapping.judge_scene(kept))


@blueprint.get(f"{SCENE}/areas")
def scene_areas(scene_id: str) -> str:
    """As its sample estimates them, or without one, as they are counted on the map."""
    with kept_scenes.using(scene_id) as kept:
        if (sample := KeptSample(kept)).exists:
            return _render_part("estimated_areas", kept.report, sample.estimate)
        return _render_part("mapped_areas", kept.report, lambda: mapping.map_scene(kept).report)


def _render_part(name: str, scene: SceneReport, find_report: Callable[[], Report]) -> str:
    """Too few labels are no fault here, where they are still being made."""
    try:
        with load.admitted(), load.stoppable():
            return render_template(
                f"landcover/labeller/{name}.html", scene=scene, report=find_report()
            )
    except UnusableExamples as error:
        reason = str(error)
    except TooLong:
        reason = "This scene is too large to count here. Its report, under More, has the areas."
    return render_template("landcover/labeller/lacking.html", reason=reason)


def _list_offers(scene: SceneReport) -> list[Offer]:
    inputs, url = [f"{scene.name}.tif"], url_for(".api_classify_scene", scene_id=scene.id)
    maps = [
        Offer(
            one.title,
            file_name(inputs, one.noun, CLASSIFY.outputs[one.output].suffix),
            url,
            one.output,
        )
        for one in (*MAP_DOWNLOADS, REPORT)
    ]
    labels = [
        Offer(
            title,
            file_name(inputs, "labels", f".{form}"),
            url_for(".api_export_labels", scene_id=scene.id, format=form),
        )
        for form, title in _LABEL_FORMS.items()
    ]
    return [*maps, *labels]
