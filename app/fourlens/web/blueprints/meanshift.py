"""Regions: mean shift, with a slider for each parameter."""

from dataclasses import replace

from fourlens.io.encoding import encode_jpeg
from fourlens.meanshift import api
from fourlens.meanshift.result import Segmentation
from fourlens.numeric.resizing import downscale
from fourlens.web.common_controls import MEAN_SHIFT
from fourlens.web.declarations import Control, Download, Example, Page, Slider
from fourlens.web.pages import pipeline_blueprint

_SHOWN_SIDE = 1600  # half of a large screen
_SLIDERS = {
    "radius": Slider(1, 60, 1),
    "bandwidth": Slider(1, 60, 1),
    "spatial_weight": Slider(0.5, 40, 0.5),
    "grouping": Slider(0, 30, 0.5),
}
_CONTROLS = {
    "file": Control("Picture", ""),
    "merging": Control("Merging", "More gives fewer, larger regions.", slider=Slider(0, 10, 0.05)),
    "grid": Control(
        "Detail",
        "The side of the coarse grid. More finds smaller things.",
        slider=Slider(32, 640, 16),
        only_with=("mode", "fast"),
    ),
    "mode": Control(
        "Mode", "", choices={"fast": "Fast: a coarse grid", "exact": "Exact: every pixel"}
    ),
    **{name: replace(one, slider=_SLIDERS.get(name)) for name, one in MEAN_SHIFT.items()},
}


def _draw(found: Segmentation) -> dict[str, bytes]:
    layers = {"original": found.picture, "regions": found.painted()}
    return {name: encode_jpeg(downscale(pixels, _SHOWN_SIDE)) for name, pixels in layers.items()}


_PAGE = Page(
    api.SEGMENT,
    "Regions",
    "Find the regions",
    lead="Divide any picture into regions of like colour.",
    first_fields=["merging", "grid", *_SLIDERS],
    draw=_draw,
    downloads=[
        Download("png", "Picture", "regions"),
        Download("labels", "Region numbers (16-bit PNG)", "numbers"),
    ],
    example=Example({"file": ["coffee.jpg"]}, "By Rachel Michetti, CC0", {"merging": "0.5"}),
    live=True,
)

blueprint = pipeline_blueprint("meanshift", [_PAGE], _CONTROLS)
