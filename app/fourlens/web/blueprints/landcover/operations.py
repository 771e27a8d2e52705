"""The blueprint, with its tabs and the page of each operation."""

from dataclasses import replace

from fourlens.io.encoding import encode_jpeg
from fourlens.landcover import api
from fourlens.landcover.change import CHANGE_COLOURS
from fourlens.landcover.legend import UNLIKE_COLOUR, format_colour
from fourlens.landcover.maps import previews
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.reference.sample import Sample
from fourlens.web.blueprints.landcover.controls import CONTROLS, MAP
from fourlens.web.declarations import Control, Download, Page, Tab
from fourlens.web.pages import pipeline_blueprint

MAP_DOWNLOADS = [
    Download("geotiff", "Map (GeoTIFF)", "map"),
    Download("qml", "QGIS style for it", "map", ahead=True),
    Download("confidence", "Confidence (GeoTIFF)", "confidence"),
    Download("gpkg", "Polygons (GeoPackage)", "polygons"),
    Download("geojson", "Polygons (GeoJSON)", "polygons"),
    Download("png", "Picture of the map", "map"),
]


def _draw_sweep(land: LandMap) -> dict[str, bytes]:
    """Each picture is named by its caption."""
    return {
        f"With a prior of {100 * prior:g}%, {label} covers {share:.1%}": encode_jpeg(mask)
        for label, prior, mask, share in previews.sweep_priors(land)
    }


def _draw_sample(sample: Sample) -> dict[str, bytes]:
    return {"points": encode_jpeg(previews.draw_points(sample.land, sample.pixels))}


_CLASSIFY = Page(
    api.CLASSIFY,
    "Map from files",
    "Make the map",
    lead="Map a scene from a file of labels, or with a saved model.",
    first_fields=["labels", "model"],
    pictures=["preview"],
    draw=_draw_sweep,
    downloads=[
        *MAP_DOWNLOADS,
        Download("mask", "Mask of one class", "mask"),
        Download("sweep", "Priors side by side", "priors"),
    ],
)
_TRAIN = Page(
    api.TRAIN,
    "Save a model",
    "Train",
    lead="Learn the classes from labelled scenes, to map other dates and places without labels.",
    first_fields=["labels", "name"],
    controls={"method": replace(CONTROLS["method"], unset="Robust")},
)
_JUDGE = Page(
    api.EVALUATE,
    "Judge a map",
    "Judge",
    lead="See how often a map is right, which classes it confuses, and which labels look wrong.",
    first_fields=["labels", "model"],
    controls={"model": Control("Saved model", "The labels then judge it, and teach nothing.")},
    pictures=["chart"],
)
_COMPARE = Page(
    api.COMPARE,
    "Compare dates",
    "Compare",
    lead="See what each class gained and lost between two maps.",
    first_fields=["label", "model"],
    controls={
        "file": Control("Maps", "GeoTIFFs of classes, or with a saved model, two scenes."),
        "label": Control("Class to show", "", unset="The first"),
        "model": Control("Saved model", "It maps both scenes."),
    },
    pictures=["png"],
    downloads=[
        Download("geotiff", "Change (GeoTIFF)", "change"),
        Download("png", "Picture of the change", "change"),
    ],
    pair=("Earlier", "Later"),
)
_SAMPLE = Page(
    api.SAMPLE,
    "Draw a sample",
    "Draw",
    lead="Draw random points from a map. Once you have labelled them, they correct its areas.",
    first_fields=["size"],
    controls={"file": MAP},
    draw=_draw_sample,
    downloads=[
        Download("csv", "Points (CSV)", "sample"),
        Download("gpkg", "Points (GeoPackage)", "sample"),
        Download("geojson", "Points (GeoJSON)", "sample"),
    ],
)
_ESTIMATE = Page(
    api.ESTIMATE,
    "Estimate areas",
    "Estimate",
    lead="Get areas that you can publish, with 95% intervals, from a map and its labelled sample.",
    first_fields=["labels"],
    controls={
        "file": MAP,
        "labels": Control("Labelled sample", "The map's points, each with its class filled in."),
    },
    downloads=[Download("csv", "Areas (CSV)", "areas")],
)
_RIVERS = Page(
    api.RIVERS,
    "Trace rivers",
    "Trace",
    lead="Turn a map's water into centre lines, with their lengths and widths.",
    first_fields=["label"],
    controls={"file": MAP, "label": Control("Class to trace", "", unset="The one named as water")},
    pictures=["png"],
    downloads=[
        Download("gpkg", "Rivers (GeoPackage)", "rivers"),
        Download("geojson", "Rivers (GeoJSON)", "rivers"),
        Download("png", "Picture of the rivers", "rivers"),
    ],
)

_LABELLER = Tab("scenes", "Label a scene")
_VIEWS = (_LABELLER, _CLASSIFY, _TRAIN, _JUDGE, _COMPARE, _SAMPLE, _ESTIMATE, _RIVERS)
blueprint = pipeline_blueprint("landcover", _VIEWS, CONTROLS)
_KEY_COLOURS = {"change_colours": CHANGE_COLOURS, "unlike_colour": format_colour(UNLIKE_COLOUR)}
blueprint.app_context_processor(lambda: _KEY_COLOURS)  # the pages of jobs draw these results too
